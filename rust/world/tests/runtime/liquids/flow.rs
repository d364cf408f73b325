//! How liquids flow.

use fastrand::Rng;
use glam::IVec3;
use quarry_storage::{Base, Files};
use quarry_voxel::{AIR, CellBox, Liquid, TypeId};

use super::reference::Cave;
use super::*;
use crate::blocks::{BRICK, FENCE, FLOWER, PANE, SLAB, STONE};
use crate::disk::{Disk, open_with};
use crate::rig::anchor;

/// It lies across the corner of eight chunks.
const CAVE: CellBox = CellBox { min: IVec3::new(-9, -37, -9), max: IVec3::new(9, -27, 9) };

fn any_cell(rng: &mut Rng) -> IVec3 {
    IVec3::from([0, 1, 2].map(|axis| rng.i32(CAVE.min[axis]..CAVE.max[axis])))
}

/// Makes the same random edit in a world and in the reference.
fn edit_both(rig: &mut Rig, cave: &mut Cave, rng: &mut Rng, types: &[TypeId], largest: i32) {
    let size = IVec3::new(rng.i32(1..=largest), rng.i32(1..=largest.min(4)), rng.i32(1..=largest));
    let part = CellBox::sized(any_cell(rng) - size / 2, size).intersection(CAVE);
    let type_id = *rng.choice(types).unwrap();
    if type_id >= WATER && rng.bool() {
        let liquid = Liquid::new(type_id, rng.u8(..=Liquid::SOURCE));
        rig.pour(part.min, liquid);
        cave.pour(part.min, liquid);
    } else {
        rig.set_box(part, type_id);
        part.each(|at| cave.set(at, type_id));
    }
}

const ANY_TYPE: [TypeId; 12] =
    [AIR, AIR, AIR, STONE, SLAB, FENCE, FLOWER, PANE, WATER, WATER, LAVA, OIL];

fn random_cave(rng: &mut Rng, lava_period: u32) -> (Rig, Cave) {
    let mut rig = Rig::with_lava_period(45.0, lava_period);
    let mut cave = Cave::new(CAVE, lava_period);
    (0..rng.u8(10..40)).for_each(|_| edit_both(&mut rig, &mut cave, rng, &[AIR], 12));
    // Half of the caves are mostly flooded, so that what is dug later is a basin.
    if rng.bool() {
        let sea = CellBox::new(CAVE.min, CAVE.max - IVec3::Y * 2);
        rig.set_box(sea, WATER);
        sea.each(|at| cave.set(at, WATER));
    }
    (0..30).for_each(|_| edit_both(&mut rig, &mut cave, rng, &ANY_TYPE, 5));
    (rig, cave)
}

fn contents(rig: &mut Rig) -> Vec<(TypeId, Liquid)> {
    CAVE.iter().map(|at| (rig.type_at(at), rig.liquid_at(at))).collect()
}

#[track_caller]
fn assert_equal(rig: &mut Rig, cave: &Cave, seed: u64) {
    for (at, (found, expected)) in CAVE.iter().zip(contents(rig).iter().zip(&cave.cells)) {
        assert_eq!(found, expected, "at {at}, with seed {seed}");
    }
}

#[test]
fn each_step_equals_the_whole_grid_reference_through_random_edits() {
    let mut basin_cells = 0;
    let mut bricks = 0;
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let (mut rig, mut cave) = random_cave(&mut rng, WATER_PERIOD);
        for _ in 0..60 {
            (0..rng.u8(..2)).for_each(|_| edit_both(&mut rig, &mut cave, &mut rng, &ANY_TYPE, 3));
            rig.flow_once();
            cave = cave.stepped(WATER_PERIOD);
            assert_equal(&mut rig, &cave, seed);
            rig.frame(0);
        }
        basin_cells += cave.basin_cells;
        bricks += cave.cells.iter().filter(|it| it.0 == BRICK).count();
        rig.flow_to_rest();
        rig.assert_current();
    }
    assert!(basin_cells > 20 && bricks > 20, "{basin_cells} {bricks}");
}

#[test]
fn liquids_of_two_speeds_come_to_the_references_rest_on_any_number_of_threads() {
    for seed in 100..112 {
        let (mut rig, mut cave) = random_cave(&mut Rng::with_seed(seed), 2 * WATER_PERIOD);
        rig.world.set_threads(seed as usize % 4).unwrap();
        let moves = rig.flow_to_rest() as u32;
        for step in 1..2 * moves + 4 {
            cave = cave.stepped(step * WATER_PERIOD);
        }
        assert!(cave.cells == cave.stepped(0).cells, "seed {seed} is not at rest");
        assert_equal(&mut rig, &cave, seed);
    }
}

#[test]
fn flow_comes_to_the_pinned_rest() {
    let mut rig = random_cave(&mut Rng::with_seed(300), 2 * WATER_PERIOD).0;
    assert!(rig.flow_to_rest() > 3);
    let bytes = contents(&mut rig)
        .into_iter()
        .flat_map(|(type_id, liquid)| [type_id as u8, liquid.type_id() as u8, liquid.level()]);
    assert_eq!(crc32fast::hash(&Vec::from_iter(bytes)), 1_450_678_441);
}

#[test]
fn a_save_in_mid_flow_goes_on_as_if_it_had_not_been_closed() {
    for seed in 200..204 {
        let start = || random_cave(&mut Rng::with_seed(seed), 2 * WATER_PERIOD).0;
        let mut whole = start();
        whole.flow_to_rest();

        let disk = Disk::new();
        let mut rig = start().saved_at(&disk.path("w")).settled();
        (0..=seed % 4).for_each(|_| _ = rig.flow_once());
        // This step is under way when the world closes.
        rig.world.simulate(STEP);
        assert!(contents(&mut rig) != contents(&mut whole));
        drop(rig);
        let files = Files::open(Some(&disk.path("w")), None);
        let mut rig = open_with(files, &catalog(2 * WATER_PERIOD)).0;
        rig.world.set_interests(&[anchor(0.0, 0.0, 45.0)]);
        rig.flow_to_rest();
        assert!(contents(&mut rig) == contents(&mut whole), "seed {seed}");
    }
}

#[test]
fn an_edit_during_a_step_is_kept_and_the_flow_goes_on_around_it() {
    let mut rig = Rig::with_liquids(20.0);
    rig.pour([0, 0, 0], Liquid::source(WATER));
    rig.world.simulate(STEP);
    rig.put([1, 0, 0], STONE, 0);
    rig.pour([0, 0, 1], Liquid::source(OIL));
    rig.work(usize::MAX);
    rig.world.simulate(STEP);
    assert_eq!(
        [[1, 0, 0], [0, 0, 1]].map(|at| rig.liquid_at(at)),
        [Liquid::DRY, Liquid::source(OIL)]
    );
    rig.flow_to_rest();
    assert_eq!(rig.liquid_at([-3, 0, -3]), Liquid::new(WATER, 2));
}

#[test]
fn a_source_spreads_by_its_range_and_recedes_when_it_goes() {
    for (type_id, range) in [(WATER, 7), (LAVA, 3)] {
        let mut rig = Rig::with_liquids(20.0);
        let ground = cells([-9, 0, -9], [19, 1, 19]);
        rig.pour([0, 0, 0], Liquid::source(type_id));
        assert_eq!(rig.flow_to_rest(), range as usize);
        let expected = ground.iter().map(|at| at.abs().element_sum());
        let expected = expected
            .map(|away| Liquid::new(type_id, if away <= range { 8 - away as u8 } else { 0 }));
        assert!(expected.eq(rig.liquids_in(ground)));
        rig.pour([0, 0, 0], Liquid::DRY);
        rig.flow_to_rest();
        assert!(!rig.world.map_mut().chunk(IVec3::ZERO).has_liquid());
    }
}

#[test]
fn a_canal_from_the_sea_fills_to_sea_level_and_stays_when_it_is_dammed() {
    for (width, depth) in [(1, 1), (3, 4)] {
        let mut rig = Rig::with_liquids(64.0);
        let sea = cells([-30, -6, -15], [20, 6, 30]);
        let canal = cells([-10, -depth, 0], [45, depth, width]);
        rig.dig_lake(sea);
        assert_eq!(rig.flow_to_rest(), 0);
        rig.set_box(canal, AIR);
        rig.flow_to_rest();
        let is_full = |rig: &mut Rig, part| rig.liquids_in(part).iter().all(|it| it.is_source());
        assert!(is_full(&mut rig, canal), "{width} by {depth}");
        assert!(rig.liquids_in(cells([-31, 0, -16], [70, 1, 32])).iter().all(|it| !it.is_wet()));
        rig.set_box(cells([-10, -depth, 0], [1, depth, width]), BRICK);
        assert_eq!(rig.flow_to_rest(), 0);
        assert!(is_full(&mut rig, CellBox::new(canal.min + IVec3::X, canal.max)));
    }
}

#[test]
fn a_bucket_fills_no_room_and_a_pond_floods_no_plain() {
    let mut rig = Rig::with_liquids(64.0);
    rig.set_box(cells([20, -3, 20], [5, 3, 5]), AIR);
    rig.pour([20, -1, 20], Liquid::source(WATER));
    rig.set_box(cells([0, 0, 0], [6, 2, 6]), WATER);
    rig.flow_to_rest();
    let sources = rig
        .liquids_in(cells([-30, -3, -30], [60, 6, 60]))
        .iter()
        .filter(|it| it.is_source())
        .count();
    assert_eq!(sources, 1 + 6 * 2 * 6);
}

#[test]
fn nothing_passes_a_diagonal_wall() {
    let mut rig = Rig::with_liquids(20.0);
    (-12..12).for_each(|along| rig.put([along, 0, along], BRICK, 0));
    rig.pour([1, 0, 0], Liquid::source(WATER));
    rig.pour([0, 0, 1], Liquid::source(LAVA));
    rig.flow_to_rest();
    for at in cells([-9, 0, -9], [19, 1, 19]).iter().filter(|at| at.x != at.z) {
        assert_eq!(rig.type_at(at), AIR);
        assert_ne!(rig.liquid_at(at).type_id(), if at.x > at.z { LAVA } else { WATER }, "at {at}");
    }
}

#[test]
fn a_flow_waits_at_the_edge_of_the_range_loads_nothing_and_goes_on_after_a_save() {
    let disk = Disk::new();
    let mut rig = Rig::with_liquids(80.0).saved_at(&disk.path("w")).settled();
    rig.pour([61, 0, 0], Liquid::source(WATER));
    let loaded = |rig: &Rig| {
        cells([-8, -4, -8], [16, 10, 16])
            .iter()
            .filter(|&at| rig.world.map().loaded_chunk(at).is_some())
            .count()
    };
    let before = loaded(&rig);
    rig.flow_to_rest();
    assert_eq!((rig.liquid_at([63, 0, 0]).level(), rig.liquid_at([64, 0, 0]).level()), (6, 0));
    assert_eq!(loaded(&rig), before);
    rig.world.set_interests(&[anchor(-900.0, 0.0, 20.0)]);
    assert_eq!(rig.flow_to_rest(), 0);
    drop(rig);

    let mut rig = open_with(Files::open(Some(&disk.path("w")), None), &catalog(WATER_PERIOD)).0;
    rig.world.set_interests(&[anchor(60.0, 0.0, 20.0)]);
    rig.flow_to_rest();
    assert_eq!((rig.liquid_at([68, 0, 0]).level(), rig.liquid_at([69, 0, 0]).level()), (1, 0));
}

#[test]
fn liquid_at_rest_starts_no_job_and_leaves_nothing_to_save() {
    let disk = Disk::new();
    let mut rig = Rig::with_liquids(20.0).saved_at(&disk.path("w")).settled();
    rig.pour([0, 9, 0], Liquid::source(WATER));
    rig.flow_to_rest();
    rig.save_now().unwrap();
    for _ in 0..20 {
        rig.world.simulate(STEP);
        assert_eq!(rig.work(usize::MAX), 0);
        assert!(rig.world.is_settled() && !rig.world.has_unsaved_data());
    }
}

#[test]
fn nothing_flows_while_the_game_is_paused() {
    let mut rig = Rig::with_liquids(20.0);
    rig.pour([0, 0, 0], Liquid::source(WATER));
    rig.world.simulate(STEP);
    for _ in 0..9 {
        assert!(rig.world.simulate(SimulationStep { seconds: 0.0, ..STEP }).flowed.is_empty());
        rig.frame(usize::MAX);
    }
    assert!(rig.world.is_settled());
    assert_eq!(rig.flow_to_rest(), 7);
}

#[test]
fn a_crust_of_lava_on_a_lake_comes_to_rest_with_collapse_on() {
    let mut rig = Rig::with_liquids(20.0);
    rig.dig_lake(cells([-10, -6, -10], [20, 6, 20]));
    rig.world.set_collapse(true, 8);
    rig.pour([0, 2, 0], Liquid::source(LAVA));
    assert!(rig.flow_to_rest() < 20);
    assert_eq!(rig.type_at([0, 0, 0]), BRICK);
}

#[test]
fn a_save_with_flow_settles_under_a_catalog_with_no_liquid() {
    let disk = Disk::new();
    let mut rig = Rig::with_liquids(20.0).saved_at(&disk.path("w"));
    rig.pour([0, 0, 0], Liquid::source(WATER));
    drop(rig);
    let mut types = catalog(WATER_PERIOD).types().to_vec();
    types
        .iter_mut()
        .filter(|it| it.kind == Kind::Liquid)
        .for_each(|it| it.kind = Kind::Construction);
    let mut rig =
        open_with(Files::open(Some(&disk.path("w")), None), &Catalog::new(types).unwrap()).0;
    rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
    assert_eq!((rig.flow_to_rest(), rig.liquid_at([0, 0, 0])), (0, Liquid::source(WATER)));
}

#[test]
fn a_spring_in_a_base_flows_in_the_game() {
    let disk = Disk::new();
    let mut author = Rig::with_liquids(20.0).saved_at(&disk.path("base"));
    author.pour([0, 5, 0], Liquid::source(WATER));
    drop(author);
    let files = Files::open(Some(&disk.path("w")), Some(Base::File(&disk.path("base"))));
    let mut rig = open_with(files, &catalog(WATER_PERIOD)).0;
    rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
    rig.flow_to_rest();
    assert_eq!(rig.liquid_at([3, 0, 0]).level(), 4);
}

#[test]
fn a_basin_fills_once_its_far_end_has_loaded_or_been_closed() {
    for is_closed_later in [false, true] {
        let mut rig = Rig::with_liquids(if is_closed_later { 160.0 } else { 20.0 });
        let disk = Disk::new();
        rig.set_box(cells([-10, -1, 0], [140, 1, 1]), AIR);
        if is_closed_later {
            rig.set_box(cells([130, -9, -9], [20, 9, 20]), AIR);
        }
        rig.dig_lake(cells([-30, -1, -15], [20, 1, 30]));
        if !is_closed_later {
            drop(rig.saved_at(&disk.path("w")));
            rig = open_with(Files::open(Some(&disk.path("w")), None), &catalog(WATER_PERIOD)).0;
            rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
        }
        rig.flow_to_rest();
        assert!(!rig.liquid_at([20, -1, 0]).is_wet());
        if is_closed_later {
            rig.put([129, -1, 0], BRICK, 0);
        }
        rig.world.set_interests(&[anchor(0.0, 0.0, 160.0)]);
        rig.world.simulate(STEP);
        rig.flow_to_rest();
        assert!(rig.liquid_at([60, -1, 0]).is_source(), "{is_closed_later}");
    }
}

#[test]
fn the_side_of_the_world_closes_a_basin() {
    let mut rig = Rig::with_liquids(40.0);
    let bounds = cells([-30, -96, -30], [60, 256, 60]);
    rig.world.restart(
        Generator::new(&Recipe::flat(0), &catalog(WATER_PERIOD), 1, bounds, Level::new()).unwrap(),
    );
    rig.dig_lake(cells([-10, -1, -10], [10, 1, 20]));
    rig.set_box(cells([0, -1, 0], [30, 1, 1]), AIR);
    rig.flow_to_rest();
    assert!(rig.liquid_at([29, -1, 0]).is_source());
}

#[test]
fn an_edit_far_from_any_liquid_loads_no_neighbour_and_wakes_nothing() {
    let mut rig = Rig::with_liquids(20.0);
    rig.pour([0, 0, 0], Liquid::source(WATER));
    rig.flow_to_rest();
    rig.put([320, 0, 320], BRICK, 0);
    assert!(rig.world.map().loaded_chunk(IVec3::new(9, 0, 10)).is_none());
    rig.world.simulate(STEP);
    assert_eq!(rig.work(usize::MAX), 0);
}
