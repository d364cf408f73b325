//! Light in a running world: against a plain flood of the whole of it, and against a full rebuild.

#[path = "../../../light/tests/reference/mod.rs"]
mod reference;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use glam::{DVec3, IVec3, Vec3};
use quarry_light::{Light, Optics, VertexLight};
use quarry_mesh::SurfaceKind;
use quarry_storage::{Base, Files};
use quarry_terrain::{Generator, Recipe, Script, Stage};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Cell, CellBox, Chunk, Style, TypeId};
use quarry_world::Interest;
use reference::PlainFlood;

use crate::blocks::*;
use crate::disk::Disk;
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const GLASS: TypeId = 8;
const LEAVES: TypeId = 9;
const TORCH: TypeId = SPIKE;
const LAMP: TypeId = MUD;
const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];

fn optics() -> Arc<[Optics]> {
    let each = (1..=MUD).map(|type_id| match type_id {
        TORCH => Optics { emission: [14, 11, 7], ..Optics::PLAIN },
        LAMP => Optics { emission: [4, 9, 15], ..Optics::PLAIN },
        GLASS => Optics { filter: [15, 4, 0], ..Optics::PLAIN },
        _ => Optics::PLAIN,
    });
    each.collect()
}

impl Rig {
    fn lit(recipe: &Recipe, bounds: CellBox, interest: Interest) -> Self {
        let mut rig = Self::new(recipe, &[interest]);
        rig.world.restart(Generator::new(recipe, &catalog(), 11, bounds, Level::new()).unwrap());
        rig.world.set_light(true, &optics());
        rig
    }

    fn lit_flat(radius: f64) -> Self {
        Self::lit(&Recipe::flat(0), CellBox::world(-96, 160), anchor(0.0, 0.0, radius))
    }

    fn fill_box(&mut self, min: [i32; 3], size: [i32; 3], type_id: TypeId) {
        let size = IVec3::from(size);
        self.world.set_types(min.into(), size, &vec![type_id; size.element_product() as usize]);
    }

    fn edit_at_random(&mut self, random: &mut Rng, within: CellBox) {
        let at = [0, 1, 2].map(|axis| random.i32(within.min[axis]..within.max[axis]));
        match random.u8(..16) {
            0..3 => {
                _ = self.world.brush(&sphere(IVec3::from(at).as_dvec3(), random.f64() * 5.0, AIR))
            }
            3 => self.fill_box(at, [2, random.i32(1..60), 2], AIR),
            4..7 => {
                let type_id = [STONE, BRICK, GLASS, LEAVES, SLAB][random.usize(..5)];
                self.fill_box(at, [random.i32(1..12), 1, random.i32(1..12)], type_id);
            }
            7 => self.put(at, [TORCH, LAMP][random.usize(..2)], 0),
            _ => self.put(at, [AIR, AIR, STONE, BRICK, FENCE, RAMP][random.usize(..6)], 0),
        }
    }

    /// Floods a whole world, with room over its top.
    fn flooded(&mut self) -> PlainFlood {
        let bounds = self.world.map().bounds();
        let mut plain = PlainFlood::new(&catalog(), &optics());
        plain.load(
            CellBox::new(bounds.min, bounds.max + IVec3::Y * 16),
            |cell| self.type_at(cell),
            |_| true,
        );
        plain.flood();
        plain
    }

    /// Returns the light at each corner of the triangles whose centres are in a box of points.
    fn vertex_lights(&mut self, low: [f32; 3], high: [f32; 3]) -> Vec<VertexLight> {
        let mut lights = Vec::new();
        self.world.rebuild_octants(|octant, meshes, _| {
            for surface in meshes.iter().flat_map(|mesh| mesh.surfaces()) {
                for triangle in surface.indices() {
                    let center = octant.corner().as_vec3()
                        + triangle.iter().map(|&it| surface.position(it)).sum::<Vec3>() / 3.0;
                    if center.cmpge(low.into()).all() && center.cmple(high.into()).all() {
                        lights.extend(triangle.map(|vertex| surface.light(vertex).unwrap()));
                    }
                }
            }
        });
        assert!(!lights.is_empty());
        lights
    }
}

/// A world that is 72 cells a side, and ends within chunks.
const SMALL: CellBox = CellBox { min: IVec3::new(-36, -64, -36), max: IVec3::new(36, 70, 36) };

#[test]
fn queries_equal_a_flood_of_the_whole_world_through_10_000_edits() {
    let mut random = Rng::with_seed(1);
    for (round, radius) in [0.0, 20.0, 0.0, 20.0].into_iter().enumerate() {
        let mut rig = Rig::lit(&Recipe::default(), SMALL, anchor(0.0, 0.0, radius));
        rig.world.set_light(round != 2, &optics());
        for edit in 1..=2500 {
            rig.edit_at_random(&mut random, SMALL);
            // Asking between edits leaves answers behind, which must not go stale.
            if edit % 10 == 0 {
                rig.world.light_at(IVec3::from([0; 3].map(|_| random.i32(-36..36))));
                rig.frame(random.usize(..20));
            }
            if [20, 40, 100, 2500].contains(&edit) {
                let plain = rig.flooded();
                CellBox::new(SMALL.min, SMALL.max + IVec3::Y * 16).each(|cell| {
                    assert_eq!(
                        rig.world.light_at(cell),
                        plain.light(cell),
                        "{cell}, round {round}, edit {edit}"
                    );
                });
            }
        }
    }
}

#[test]
fn random_edits_match_a_full_rebuild_in_both_styles_and_in_lod_rings() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let mut rig = Rig::lit(&Recipe::flat(0), CellBox::world(-64, 96), anchor(0.0, 0.0, 40.0))
            .styled(STYLES[seed as usize % 2]);
        rig.set_distances(if seed < 4 { 0.0 } else { 4.0 }, 0.0);
        for step in 0..150 {
            rig.world.set_interests(&[anchor(f64::from(step / 50 * 30), 0.0, 40.0)]);
            rig.edit_at_random(
                &mut random,
                CellBox::new(IVec3::new(10, -50, -20), IVec3::new(50, 80, 20)),
            );
            (0..random.usize(..3)).for_each(|_| _ = rig.frame(random.usize(..40)));
            if step % 15 == 14 {
                rig.settle();
                rig.assert_current();
            }
        }
    }
}

#[test]
fn each_corner_of_a_merged_face_has_the_mean_of_the_open_cells_before_it() {
    let mut random = Rng::with_seed(3);
    let mut rig = Rig::lit(&Recipe::default(), SMALL, Interest::Area(SMALL));
    (0..600).for_each(|_| rig.edit_at_random(&mut random, SMALL));
    rig.settle();
    let plain = rig.flooded();
    let expected = |front: IVec3, towards: [IVec3; 2]| {
        let sides = towards.map(|step| front + step);
        let between = (front + towards[0] + towards[1], sides.iter().any(|&it| plain.is_open(it)));
        let cells = [(front, true), (sides[0], true), (sides[1], true), between];
        let open = cells.into_iter().filter(|&(cell, is_seen)| is_seen && plain.is_open(cell));
        let lights = Vec::from_iter(open.map(|(cell, _)| plain.light(cell)));
        let sum = |channel: usize| {
            lights
                .iter()
                .map(|it| [it.sky, it.block[0], it.block[1], it.block[2]][channel])
                .sum::<u8>()
        };
        [0, 1, 2, 3].map(|channel| sum(channel) as usize * 4 / lights.len()).map(|it| it as u8)
    };
    let mut faces = 0;
    let mut quads = 0;
    rig.world.rebuild_octants(|octant, [_, cubes, _], _| {
        for surface in cubes.surfaces().filter(|it| matches!(it.kind, SurfaceKind::Cubes(_))) {
            for first in (0..surface.vertices).step_by(4) {
                let corners = [0, 1, 2, 3]
                    .map(|at| octant.corner() + surface.position(first + at).as_ivec3());
                let normal = (corners[2] - corners[0]).cross(corners[1] - corners[0]).signum();
                let [low, high] = [corners[0].min(corners[2]), corners[0].max(corners[2])];
                quads += 1;
                for front in
                    CellBox::new(low + normal.min(IVec3::ZERO), high + normal.max(IVec3::ZERO))
                        .iter()
                {
                    faces += 1;
                    for (vertex, corner) in (first..).zip(corners) {
                        let outwards = (2 * corner - low - high).signum();
                        let steps = IVec3::AXES
                            .map(|axis| axis * outwards)
                            .into_iter()
                            .filter(|it| *it != IVec3::ZERO);
                        let towards = Vec::from_iter(steps).try_into().unwrap();
                        let found = surface.light(vertex).unwrap().quarters();
                        // A mean of three cells is rounded either way.
                        let mut pairs = found.into_iter().zip(expected(front, towards));
                        assert!(
                            pairs.all(|(found, expected)| found.abs_diff(expected) <= 1),
                            "{front} {normal}"
                        );
                    }
                }
            }
        }
    });
    assert!(quads > 10_000 && faces > quads + 5000, "{faces} faces in {quads} quads");
}

#[test]
fn roofing_a_deep_shaft_darkens_all_of_it_and_opening_it_lights_it() {
    for style in STYLES {
        let view = Interest::Anchor { center: DVec3::Y * -190.0, radius: 16.0 };
        let mut rig = Rig::lit(&Recipe::flat(0), CellBox::world(-256, 64), view).styled(style);
        rig.fill_box([-2, -200, -2], [4, 200, 4], AIR);
        for (roof, light) in
            [(AIR, VertexLight::DAY), (BRICK, VertexLight::DARK), (GLASS, VertexLight::DAY)]
        {
            rig.fill_box([-2, -1, -2], [4, 1, 4], roof);
            rig.settle();
            rig.assert_current();
            assert!(
                rig.vertex_lights([-9.0, -210.0, -9.0], [9.0; 3]).iter().all(|&it| it == light)
            );
            assert!(
                (-200..-2).all(|y| 4 * u32::from(rig.world.light_at(IVec3::Y * y).sky) == light.0)
            );
        }
    }
}

#[test]
fn a_lamp_at_a_corner_of_eight_chunks_lights_them_alike_in_any_order_of_loading() {
    let screens = (0..8).map(|order| {
        let mut rig = Rig::lit_flat(0.0);
        let mut chunks =
            Vec::from_iter(CellBox::sized(IVec3::new(-1, -2, -1), IVec3::splat(2)).iter());
        Rng::with_seed(order).shuffle(&mut chunks);
        rig.fill_box([-6, -38, -6], [12, 12, 12], AIR);
        for count in 1..=8 {
            if count == order + 1 {
                rig.put([0, -32, 0], LAMP, 0);
            }
            let areas =
                chunks[..count as usize].iter().map(|&it| Interest::Area(CellBox::of_chunk(it)));
            rig.world.set_interests(&Vec::from_iter(areas));
            rig.frame(order as usize % 3);
        }
        rig.settle();
        rig.assert_current();
        assert_eq!(rig.world.light_at(IVec3::new(-1, -33, -1)).block, [1, 6, 12]);
        rig.screen
    });
    let screens = Vec::from_iter(screens);
    assert!(screens[0].len() == 8 && screens.iter().all(|screen| *screen == screens[0]));
}

#[test]
fn no_light_shows_through_a_wall_of_one_cell() {
    for (style, wall) in STYLES.into_iter().flat_map(|style| [(style, STONE), (style, BRICK)]) {
        let mut rig = Rig::lit_flat(40.0).styled(style);
        rig.fill_box([-6, -30, -3], [13, 4, 6], AIR);
        rig.fill_box([0, -30, -3], [1, 4, 6], wall);
        rig.put([1, -29, 0], TORCH, 0);
        rig.put([-1, -30, 0], SLAB, 0);
        rig.settle();
        assert!(
            rig.vertex_lights([-8.0, -32.0, -5.0], [0.1, -24.0, 5.0])
                .iter()
                .all(|&it| it == VertexLight::DARK)
        );
        assert!(
            rig.vertex_lights([0.9, -30.1, -3.1], [5.0, -25.9, 3.1])
                .iter()
                .all(|&it| it != VertexLight::DARK)
        );
    }
}

#[test]
fn a_tall_world_reads_only_the_chunks_that_can_hide_the_sky() {
    let disk = Disk::new();
    let open = || {
        let mut rig =
            Rig::lit(&Recipe::default(), CellBox::world(-32_768, 32_768), anchor(0.0, 0.0, 0.0));
        rig.world.open(Files::open(Some(&disk.path("tall")), None));
        rig
    };
    let sky = |rig: &mut Rig, y| rig.world.light_at(IVec3::Y * y).sky;
    let mut rig = open();
    assert_eq!([-30_000, 200, 20_000].map(|y| sky(&mut rig, y)), [0, 15, 15]);
    rig.fill_box([-20, 30_000, -20], [40, 1, 40], BRICK);
    assert_eq!([200, 20_000, 30_001].map(|y| sky(&mut rig, y)), [0, 0, 15]);
    drop(rig);
    let mut rig = open();
    assert_eq!(sky(&mut rig, 200), 0);
    let runs = rig.world.map().generator().stage_runs();
    assert!(runs.iter().all(|&runs| runs < 400), "{runs:?}");
}

#[test]
fn a_tall_world_is_shaded_by_a_bases_edit_and_by_a_script_within_its_heights() {
    let disk = Disk::new();
    let tower = CellBox::sized(IVec3::new(0, -32, 0), IVec3::new(32, 8192, 32));
    let mut rig = Rig::lit(&Recipe::flat(0), tower, anchor(0.0, 0.0, 0.0));
    rig.world.open(Files::open(Some(&disk.path("tall")), None));
    rig.put([5, 5000, 5], BRICK, 0);
    crate::baking::bake(&mut rig).unwrap();
    drop(rig);
    let mut rig = Rig::lit(&Recipe::flat(0), tower, anchor(0.0, 0.0, 0.0));
    rig.world.open(Files::open(None, Some(Base::File(&disk.path("tall")))));
    assert_eq!([4, 5].map(|x| rig.world.light_at(IVec3::new(x, 0, 5)).sky), [15, 14]);
    let stored = rig.world.map().edited_chunks().unwrap();
    assert!(stored.is_empty(), "the edit is the base's");

    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let mut script = Script::new("island".into(), move |input| {
        counter.fetch_add(1, Relaxed);
        Some(if input.chunk.y == 20 { Chunk::filled(Cell::full(STONE)) } else { input.cells })
    });
    script.traits.heights = Some(640..641);
    let mut recipe = Recipe::flat(0);
    recipe.stages.push(Stage::Script(script));
    let mut rig = Rig::lit(&recipe, CellBox::world(-32_768, 32_768), anchor(0.0, 0.0, 0.0));
    assert_eq!([0, 672].map(|y| rig.world.light_at(IVec3::Y * y).sky), [0, 15]);
    assert_eq!(calls.load(Relaxed), 9);
}

#[test]
fn an_edit_across_two_chunks_shades_the_ground_after_its_column_was_forgotten() {
    let mut rig = Rig::lit_flat(0.0);
    assert_eq!(rig.world.light_at(IVec3::Y).sky, 15);
    (1..60).for_each(|step| _ = rig.world.light_at(IVec3::new(step * 128, 1, 0)));
    rig.world.light_at(IVec3::Y * 150);
    rig.fill_box([-20, 95, -20], [40, 2, 40], BRICK);
    assert_eq!(rig.world.light_at(IVec3::Y).sky, 0);
}

#[test]
fn a_dig_does_not_wait_for_a_whole_view_to_be_relit() {
    let mut rig =
        Rig::lit(&Recipe::default(), CellBox::world(-96, 160), anchor(0.0, 0.0, 128.0)).settled();
    rig.world.set_light(true, &Arc::default());
    rig.frame(0);
    rig.fill_box([-34, -40, -34], [40, 2, 40], AIR);
    rig.frame(2);
    assert!(rig.frame(0).meshed.contains(&IVec3::new(-1, -2, -1)));
    rig.settle();
    rig.assert_current();
}

#[test]
fn the_generators_ceiling_is_above_all_that_it_makes() {
    let generator =
        Generator::new(&Recipe::default(), &catalog(), 5, CellBox::world(-96, 512), Level::new())
            .unwrap();
    for column in CellBox::sized(IVec3::ZERO, IVec3::new(12, 1, 12)).iter().map(|it| it * 3) {
        let ceiling = generator.ceiling(glam::Vec3Swizzles::xz(column));
        let highest = (-3..16).rev().find_map(|y| {
            let cells = generator.chunk(column.with_y(y));
            (0..1024)
                .rfind(|&row| cells.types(row) != [AIR; 32])
                .map(|row| 32 * y + row as i32 / 32)
        });
        assert!((1..96).contains(&(ceiling - highest.unwrap())), "{ceiling} over {highest:?}");
    }
}

#[test]
fn a_dig_shows_in_the_next_frame_and_only_chunks_whose_light_changed_are_remeshed() {
    let mut rig = Rig::lit_flat(70.0);
    rig.fill_box([20, -20, 10], [24, 3, 3], AIR);
    rig.fill_box([25, -20, 33], [3, 3, 3], AIR);
    rig.settle();
    let uploaded = |rig: &mut Rig| {
        let before = rig.screen.clone();
        let log = rig.frame(0);
        assert!(rig.world.is_settled());
        rig.assert_current();
        let changed = Vec::from_iter(
            rig.screen.iter().filter(|(at, it)| before[*at] != **it).map(|(at, _)| *at),
        );
        assert_eq!(log.layers[1], changed.len());
        changed
    };
    rig.put([25, -20, 12], TORCH, 0);
    assert_eq!(uploaded(&mut rig), [[0, -1, 0], [1, -1, 0]]);
    rig.put([26, -21, 35], AIR, 0);
    assert_eq!(uploaded(&mut rig), [[0, -1, 1]]);

    // A buried chunk has had no light solved, and a player who digs in every frame is never kept waiting.
    for x in 0..40 {
        rig.put([x, -60, 5], if x % 4 == 0 { TORCH } else { AIR }, 0);
        assert!(rig.frame(0).meshed.contains(&IVec3::new(x / 32, -2, 0)));
    }
}

#[test]
fn changing_the_settings_relights_and_turning_light_off_gives_the_unlit_meshes() {
    let build = |mut rig: Rig| {
        rig.put([0, 0, 0], TORCH, 0);
        rig.settled()
    };
    let unlit = build(Rig::with_blocks(40.0)).screen;
    let mut rig = build(Rig::lit_flat(40.0));
    let before = rig.screen.clone();
    rig.world.set_light(true, &optics());
    assert!(rig.world.is_settled());
    rig.world.set_light(true, &Arc::default());
    rig.settle();
    rig.assert_current();
    assert!(rig.screen != before && rig.world.light_at(IVec3::ZERO) == Light::DAY);
    rig.world.set_light(false, &optics());
    rig.settle();
    assert!(rig.screen == unlit && rig.world.light_at(IVec3::ZERO).block == [14, 11, 7]);
}
