//! The limit on cells in memory.

use glam::IVec3;
use quarry_terrain::Recipe;
use quarry_voxel::{Catalog, Cell};

use crate::disk::{Disk, open};
use crate::rig::{EditShorthand, Rig};

const LIMIT: usize = 1_000_000;
const BRICK: Cell = Cell::full(6);

fn spot(index: i32) -> IVec3 {
    IVec3::new(index % 20 * 32, -40, index / 20 * 32)
}

#[test]
fn edits_past_the_limit_spill_with_no_frames_and_go_into_a_new_file() {
    let (disk, mut rig) = (Disk::new(), Rig::hills(0.0));
    rig.world.map_mut().set_memory_limit(LIMIT);
    for index in 0..400 {
        rig.world.set_cell(spot(index), BRICK);
        assert!(rig.world.stats().cell_bytes < 2 * LIMIT);
    }
    // Spilled chunks follow their types' names too.
    let mut types = Catalog::default().types().to_vec();
    types.reverse();
    let (reversed, generator) = (Catalog::new(types).unwrap(), rig.world.map().generator());
    let (blueprint, bounds) = (generator.blueprint().clone(), generator.bounds());
    let level = quarry_voxel::simd::Level::new();
    rig.world.adapt(
        quarry_terrain::Generator::from_blueprint(blueprint, &reversed, bounds, level).unwrap(),
    );
    assert!((0..400).all(
        |index| Some(rig.world.map_mut().cell(spot(index)).type_id()) == reversed.find("brick")
    ));
    drop(rig.saved_at(&disk.path("w")));
    let mut rig = open(&disk.path("w"));
    assert!((0..400).all(|index| rig.world.map_mut().cell(spot(index)) == BRICK));
}

#[test]
fn a_view_that_needs_more_than_the_limit_is_shown_all_the_same() {
    let mut rig = Rig::hills(100.0);
    rig.world.map_mut().set_memory_limit(LIMIT);
    rig.settle();
    rig.frame(0);
    assert!(rig.world.stats().cell_bytes <= LIMIT);
    let free = Rig::hills(100.0).settled();
    assert!(free.world.stats().cell_bytes > 4 * LIMIT && free.screen == rig.screen);
}

#[test]
fn the_cells_that_were_used_longest_ago_go_first() {
    let mut rig = Rig::new(&Recipe { stages: Recipe::default().stages[..3].into() }, &[]);
    rig.world.map_mut().set_memory_limit(LIMIT);
    let runs = |rig: &mut Rig, index| {
        let before = rig.world.map().generator().stage_runs()[2];
        rig.world.map_mut().cell(spot(index));
        rig.world.map().generator().stage_runs()[2] - before
    };
    runs(&mut rig, 0);
    assert!((1..300).all(|index| [index, 0].map(|index| runs(&mut rig, index)) == [1, 0]));
    assert_eq!([299, 1].map(|index| runs(&mut rig, index)), [0, 1]);
}
