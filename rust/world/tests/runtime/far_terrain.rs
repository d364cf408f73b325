//! Far terrain: that it matches the cells or is sampled within a pixel of them, leaves no gap, and is stored.

use std::path::Path;

use glam::{DAffine3, DVec3, IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::far::{HEIGHT_STEPS, Texel, TileKey};
use quarry_storage::{Base, Files};
use quarry_terrain::{Raster, Recipe, Samples, Script, ScriptInput, Stage, TerrainSettings};
use quarry_voxel::{Brush, Catalog, Cell, CellBox, Chunk, Form, Shape, Stroke, Style};
use quarry_world::sampling_errors;

use crate::disk::{Disk, bounded, open, open_with, peek};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const BRICK: u16 = 6;
const SPOT: IVec2 = IVec2::new(-200, 70);

impl Rig {
    fn set_viewer(&mut self, x: f64, view: f64, far: f64) -> &mut Self {
        self.set_distances(0.0, far);
        self.world.set_interests(&[anchor(x, 0.0, view)]);
        self
    }

    /// Returns each drawn tile over a cell, with that cell's texel in it.
    fn tiles_over(&self, cell: IVec2) -> impl Iterator<Item = (TileKey, IVec2)> {
        let over = move |level: u8| TileKey { level, at: cell >> (5 + i32::from(level)) };
        let drawn = (2..10).map(over).filter(|key| self.tiles.contains_key(key));
        drawn.map(move |key| (key, (cell - key.corner().xz()) >> i32::from(key.level)))
    }

    fn texel_over(&self, cell: IVec2) -> (u8, Texel) {
        let (key, texel) = self.tiles_over(cell).next().expect("a tile is drawn there");
        (key.level, self.world.view().unwrap().tile(key).unwrap().get(texel).clone())
    }

    /// Returns how many meshes draw the ground of a flat world at a cell.
    fn layers(&self, cell: IVec2) -> usize {
        let has_ground = |&(key, texel): &(TileKey, IVec2)| {
            self.floors[&key][texel.y as usize] >> texel.x & 1 == 1
        };
        self.tiles_over(cell).filter(has_ground).count()
            + usize::from(self.shows([cell.x >> 5, -1, cell.y >> 5]))
    }

    /// Asserts that the texel over a cell has the mean ground height of its columns, and a proxy
    /// box around all that is above the ground. Returns its level.
    fn assert_matches_cells_at(&mut self, cell: IVec2) -> u8 {
        let (level, texel) = self.texel_over(cell);
        let first = IVec3::new(cell.x, 0, cell.y) & -(1 << level);
        let (mut tops, mut above) = (Vec::new(), CellBox::EMPTY);
        for line in CellBox::sized(first, IVec3::new(1 << level, 1, 1 << level)).iter() {
            for at in (-96..160).rev().map(|y| line.with_y(y)) {
                let cell = self.world.map_mut().cell(at);
                if cell.is_solid()
                    && self.world.map().generator().catalog().form(cell.type_id()) == Form::Ground
                {
                    tops.push(at.y + 1);
                    break;
                } else if cell.type_id() == BRICK {
                    above = above.union(CellBox::sized(at - first, IVec3::ONE));
                }
            }
        }
        let mean = f64::from(tops.iter().sum::<i32>()) / tops.len() as f64;
        assert!(
            (f64::from(texel.height) / f64::from(HEIGHT_STEPS) - mean).abs() < 0.51,
            "{texel:?} at {cell}"
        );
        assert_eq!(
            texel.tops.map(|y| Some(i32::from(y) + 1)),
            [tops.iter().copied().min(), tops.iter().copied().max()]
        );
        assert!(
            above.is_empty() || texel.boxes.iter().any(|it| it.cells.intersection(above) == above)
        );
        level
    }

    fn build_and_dig(&mut self) {
        self.world.brush(&sphere([f64::from(SPOT.x), 0.0, f64::from(SPOT.y)], 45.0, 0)).unwrap();
        self.world.set_types(IVec3::new(SPOT.x, -44, SPOT.y), IVec3::new(1, 190, 1), &[BRICK; 190]);
    }

    fn shows_tower(&self) -> bool {
        self.texel_over(SPOT).1.boxes.iter().any(|proxy| proxy.cells.max.y == 146)
    }

    fn generated(&self) -> u64 {
        self.world.map().generator().stage_runs()[0]
    }
}

fn small(recipe: &Recipe, side: i32) -> Rig {
    let mut rig = Rig::flat(0.0);
    rig.world.restart(bounded(recipe, side));
    rig
}

#[test]
fn a_tile_is_the_downsample_of_its_cells_at_every_level_before_and_after_edits() {
    let (mut rig, mut levels) = (small(&Recipe::default(), 512), Vec::new());
    for (round, x) in [0.0, 600.0, 1400.0, 3000.0, 6000.0, 12_000.0, 100.0].into_iter().enumerate()
    {
        rig.set_viewer(x, 8.0, 16_384.0).settle();
        rig.assert_matches_cells_at(SPOT);
        rig.build_and_dig();
        rig.world.brush(&sphere([-198.0, -42.0, 68.0], 5.0 + round as f64, 0)).unwrap();
        assert!(!rig.world.is_settled());
        let logs = rig.settle();
        assert!(logs.iter().all(|log| log.meshed.is_empty()), "a near chunk was meshed");
        levels.push(rig.assert_matches_cells_at(SPOT));
        assert!(rig.shows_tower());
    }
    assert_eq!(levels, [2, 3, 4, 5, 6, 7, 2]);
    rig.assert_current();
}

#[test]
fn no_frame_has_a_gap_at_any_speed_and_in_the_end_nothing_is_drawn_twice() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut rig = Rig::flat(0.0);
    let columns = |x: f64| {
        let all = CellBox::sized(IVec3::new(x as i32 / 32 - 9, 0, -9), IVec3::new(19, 1, 19));
        all.iter().map(|column| column.xz() * 32 + 17)
    };
    rig.set_viewer(0.0, 64.0, 1200.0).frame(0);
    assert!(columns(0.0).all(|cell| rig.layers(cell) > 0), "estimated tiles need no worker");
    let mut x = 0.0;
    for frame in 0..500 {
        x += if frame % 70 == 69 { 500.0 - f64::from(frame % 3) * 500.0 } else { 6.0 };
        rig.set_viewer(x, 64.0, 1200.0).frame([0, 30, 300][random.usize(..3)]);
        if frame == 250 {
            rig.world.set_style(Style::Smooth);
        }
        assert_eq!(columns(x).find(|&cell| rig.layers(cell) == 0), None, "on frame {frame}");
    }
    rig.settle();
    assert_eq!(columns(x).find(|&cell| rig.layers(cell) != 1), None);
    rig.assert_current();
    rig.set_viewer(x, 64.0, 0.0).settle();
    assert_eq!((rig.tiles.len(), rig.world.stats().far_triangles), (0, 0));
}

#[test]
fn near_work_and_edits_hardly_wait_for_far_terrain() {
    let settle_near = |far: f64| {
        let mut rig = Rig::flat(0.0);
        (0..3).for_each(|_| _ = rig.set_viewer(0.0, 8.0, far).frame(90));
        rig.set_viewer(0.0, 100.0, far);
        rig.world.brush(&sphere([0.0, 0.0, 0.0], 40.0, 0)).unwrap();
        Vec::from_iter((0..20).flat_map(|_| rig.frame(25).meshed))
    };
    // Only the edited columns of far tiles take turns with near work, and few.
    let [with_far, alone] = [4096.0, 0.0].map(settle_near);
    assert!(alone.starts_with(&with_far) && 100 * with_far.len() >= 97 * alone.len());
}

#[test]
fn each_doubling_adds_about_as_many_tiles() {
    let count = |far: f64| {
        let mut rig = Rig::flat(0.0);
        rig.set_viewer(77.0, 8.0, far);
        (0..30).for_each(|_| _ = rig.frame(0));
        rig.tiles.len()
    };
    let counts = [2048.0, 4096.0, 8192.0, 16_384.0, 32_768.0, 65_536.0].map(count);
    assert!(counts.windows(2).all(|pair| (70..100).contains(&(pair[1] - pair[0]))), "{counts:?}");
}

#[test]
fn a_new_world_or_size_shows_what_a_fresh_one_would() {
    let mut rig = small(&Recipe::flat(9), 700);
    (0..3).for_each(|_| _ = rig.set_viewer(0.0, 40.0, 600.0).frame(200));
    rig.world.restart(bounded(&Recipe::default(), 500));
    (0..6).for_each(|_| _ = rig.frame(200));
    rig.world.adapt(bounded(&Recipe::default(), 301));
    let mut fresh = small(&Recipe::default(), 301);
    fresh.set_viewer(0.0, 40.0, 600.0).settle();
    assert!(rig.settled().tiles == fresh.tiles);
}

fn tiles_in(path: &Path) -> i64 {
    let connection = rusqlite::Connection::open(path).unwrap();
    connection.query_row("SELECT count(*) FROM tiles", [], |row| row.get(0)).unwrap()
}

/// Places the viewer so far away that no near chunk is wanted.
fn from_afar(mut rig: Rig, x: f64) -> Rig {
    rig.set_viewer(x, 8.0, 8192.0);
    rig.settled()
}

#[test]
fn a_saved_world_loads_its_tiles_and_never_one_that_an_edit_has_made_stale() {
    let (disk, path) = (Disk::new(), |disk: &Disk| disk.path("w"));
    let rig = from_afar(small(&Recipe::default(), 512), 600.0).saved_at(&path(&disk));
    let before = rig.tiles.clone();
    drop(rig);
    let mut rig = from_afar(open(&path(&disk)), 600.0);
    assert!(rig.tiles == before && rig.generated() == 0);

    // A tile that has an edit is not stored before that edit is.
    rig.build_and_dig();
    rig.settle();
    assert!(rig.shows_tower() && from_afar(peek(&path(&disk)), 600.0).tiles == before);
    let after = rig.tiles.clone();
    drop(rig);
    let rig = from_afar(open(&path(&disk)), 600.0);
    assert!(rig.tiles == after && rig.generated() == 0);
    drop(rig);

    // This edit is made and saved with far terrain off.
    open(&path(&disk)).world.set_cell(IVec3::new(SPOT.x, 145, SPOT.y), Cell::EMPTY);
    let mut rig = from_afar(open(&path(&disk)), 600.0);
    assert!(!rig.shows_tower());
    rig.assert_current();
}

#[test]
fn a_bake_makes_every_tile_and_a_player_edits_them_over_it() {
    let (disk, mut rig) = (Disk::new(), small(&Recipe::default(), 512));
    rig = rig.saved_at(&disk.path("base"));
    crate::baking::bake(&mut rig).unwrap();
    drop(rig);
    assert_eq!(tiles_in(&disk.path("base")), 16 + 7 * 4);
    let (save, base) = (disk.path("save"), disk.path("base"));
    let play =
        || open_with(Files::open(Some(&save), Some(Base::File(&base))), &Catalog::default()).0;
    let mut rig = from_afar(play(), 6000.0);
    assert!(rig.work(usize::MAX) == 0 && rig.world.stats().cell_bytes == 0);
    rig.build_and_dig();
    drop(rig);
    for x in [6000.0, 1400.0, 0.0] {
        let mut rig = from_afar(play(), x);
        assert!(rig.shows_tower());
        rig.assert_matches_cells_at(SPOT);
    }
}

#[test]
fn tiles_that_are_damaged_or_of_another_version_are_made_again() {
    let disk = Disk::new();
    let expected = from_afar(small(&Recipe::default(), 256).saved_at(&disk.path("w")), 400.0).tiles;
    for change in
        ["version = version + 1", "record = substr(record, 2)", "record = 7", "key = -key"]
    {
        let connection = rusqlite::Connection::open(disk.path("w")).unwrap();
        assert!(connection.execute(&format!("UPDATE tiles SET {change}"), []).unwrap() > 0);
        drop(connection);
        let mut rig = from_afar(open(&disk.path("w")), 400.0);
        assert!(
            rig.tiles == expected && rig.generated() > 0 && rig.save_errors().is_empty(),
            "{change}"
        );
    }
}

#[test]
fn a_block_of_terrain_keeps_its_height_though_its_sides_are_those_of_chunks() {
    let mut rig = small(&Recipe::flat(0), 512);
    let shape = Shape::cuboid(
        DAffine3::IDENTITY,
        DVec3::new(-224.0, 0.0, 64.0),
        DVec3::new(32.0, 146.0, 32.0),
    );
    rig.world.brush(&Brush::new(shape, Stroke::Fill(2), 1.0)).unwrap();
    assert!(from_afar(rig, 3000.0).shows_tower());
}

#[test]
fn an_anchor_has_ground_around_it_on_the_frame_of_a_teleport_with_no_budget_at_all() {
    let mut rig = Rig::flat(0.0);
    rig.set_viewer(0.0, 64.0, 1000.0).settle();
    rig.budget = std::time::Duration::ZERO;
    rig.set_viewer(9000.0, 64.0, 1000.0).frame(0);
    let around = CellBox::sized(IVec3::new(-8, 0, -8), IVec3::new(17, 1, 17));
    assert!(around.iter().all(|it| rig.layers(it.xz() * 60 + IVec2::X * 9000) == 1));
    rig.settled().assert_current();
}

#[test]
fn tiles_follow_the_settings_of_a_script() {
    let scripted = |height: i32| {
        let fill = move |input: ScriptInput| {
            Some(Chunk::filled(Cell::full(if input.chunk.y < height { 2 } else { 0 })))
        };
        let script = Script::new("fill".into(), fill).with_settings(height as u64);
        bounded(&Recipe { stages: vec![Stage::Script(script)] }, 512)
    };
    let (disk, mut rig) = (Disk::new(), Rig::flat(0.0));
    rig.world.restart(scripted(1));
    let mut rig = from_afar(rig.saved_at(&disk.path("w")), 900.0);
    rig.world.flush().unwrap();
    rig.world.adapt(scripted(2));
    assert_eq!(rig.settled().texel_over(SPOT).1.tops, [63; 2]);
}

#[test]
fn distant_tiles_are_sampled_but_for_their_edits_and_become_true_ones_when_near() {
    let disk = Disk::new();
    let mut rig = small(&Recipe::default(), 1024).saved_at(&disk.path("w"));
    rig.build_and_dig();
    drop(rig);
    let mut rig = from_afar(open(&disk.path("w")), 3400.0);
    assert!(rig.generated() < 400, "{} chunks for 1,024 columns", rig.generated());
    assert!(rig.assert_matches_cells_at(SPOT) >= 4 && rig.shows_tower());
    let rig = &mut from_afar(rig, 1000.0);
    rig.assert_matches_cells_at(IVec2::new(300, -90));
}

#[test]
fn a_sampled_tile_is_within_a_pixel_of_the_true_one() {
    let rig = Rig::hills(0.0);
    for level in [4, 5] {
        let mut errors = sampling_errors(TileKey { level, at: IVec2::new(3, -2) }, rig.world.map());
        errors.sort_by(f64::total_cmp);
        assert!(errors.len() == 1024 && errors[512] > 0.0, "it is sampled");
        assert!(errors[1013] < 1.0, "{} pixels at level {level}", errors[1013]);
    }
}

#[test]
fn a_step_far_beyond_the_worlds_heights_is_sampled_within_them() {
    let pixels = Samples::Floats([0.0, -9999.0, 0.2, 9999.0].into());
    let terrain = TerrainSettings {
        height_map: Some(Raster::new(2, pixels)),
        height_map_height: 4096.0,
        height_map_scale: 40.0,
        ..Default::default()
    };
    let stages = vec![Stage::Terrain(terrain), Stage::Caves(Default::default())];
    let rig = Rig::new(&Recipe { stages }, &[]);
    let mut errors = sampling_errors(TileKey { level: 4, at: IVec2::ZERO }, rig.world.map());
    errors.sort_by(f64::total_cmp);
    assert!(errors[1000] < 1.0, "{} pixels", errors[1000]);
}
