//! What blocks do by themselves: they fall, and get random ticks.

use std::collections::{BTreeMap, HashMap};

use glam::IVec3;
use quarry_storage::Files;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, Catalog, CellBox, CellState, Edit, MAX_CELL_DATA_BYTES, Style, TypeId};
use quarry_world::{Simulated, SimulationStep};

use crate::blocks::*;
use crate::disk::{Disk, open_with};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

/// Long enough for blocks to fall a cell.
const STEP: SimulationStep = SimulationStep { seconds: 0.1, distance: 64.0, tick_interval: 0.0 };

impl Rig {
    fn step(&mut self, step: SimulationStep) -> Simulated {
        let simulated = self.world.simulate(step);
        self.frame(usize::MAX);
        simulated
    }

    /// Lets time pass until the world has settled, and returns in how many steps something fell.
    fn land(&mut self) -> usize {
        let mut moves = 0;
        for _ in 0..2000 {
            moves += usize::from(!self.step(STEP).changed.is_empty());
            if self.world.is_settled() {
                return moves;
            }
        }
        panic!("it does not settle");
    }

    /// Returns the blocks of a column from the ground up, each with its height.
    fn column(&mut self, x: i32, z: i32) -> Vec<(i32, CellState)> {
        let cells = (0..64).map(|y| IVec3::new(x, y, z));
        let states = cells.map(|at| (at.y, self.world.map_mut().chunk(at >> 5).state(at)));
        states.filter(|(_, state)| state.cell.is_solid()).collect()
    }

    fn count(&mut self, cells: CellBox, type_id: TypeId) -> usize {
        cells.iter().filter(|&at| self.type_at(at) == type_id).count()
    }
}

/// Returns a column after each block that falls has dropped as far as it can, one block at a time.
fn dropped(column: Vec<(i32, CellState)>) -> Vec<(i32, CellState)> {
    let mut landed: Vec<(i32, CellState)> = Vec::new();
    for (mut y, state) in column {
        if [SAND, GRAVEL, ANVIL].contains(&state.cell.type_id()) {
            while landed.pop_if(|(_, it)| it.cell.type_id() == FLOWER).is_some() {}
            y = landed.last().map_or(0, |(top, _)| top + 1);
        }
        landed.push((y, state));
    }
    landed
}

#[test]
fn falling_blocks_land_where_a_plain_drop_puts_them_with_every_channel() {
    for (seed, style) in [(1, Style::Blocky), (2, Style::Smooth)] {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::with_blocks(50.0).styled(style);
        let cells = CellBox::sized(IVec3::new(-4, 0, -4), IVec3::new(8, 40, 8));
        for at in cells.iter() {
            let type_id =
                *[SAND, SAND, GRAVEL, ANVIL, FLOWER, SLAB].get(random.usize(..24)).unwrap_or(&AIR);
            rig.put(at, type_id, random.u8(..24));
            if type_id == ANVIL {
                rig.world.strike(at, random.f64());
                rig.world.apply(&Edit::SetData { at, data: Some([random.u8(..)].into()) }).unwrap();
            }
        }
        let columns = Vec::from_iter((-4..4).flat_map(|x| (-4..4).map(move |z| (x, z))));
        let expected = Vec::from_iter(columns.iter().map(|&(x, z)| dropped(rig.column(x, z))));
        assert!(rig.land() > 10);
        for (&(x, z), expected) in columns.iter().zip(expected) {
            assert_eq!(rig.column(x, z), expected);
        }
        rig.assert_current();
    }
}

#[test]
fn a_block_falls_a_cell_at_a_time_and_not_while_the_game_is_paused() {
    let mut rig = Rig::with_blocks(20.0);
    rig.put([0, 5, 0], SAND, 0);
    (0..9).for_each(|_| _ = rig.step(SimulationStep { seconds: 0.0, ..STEP }));
    assert!(rig.world.is_settled() && rig.type_at([0, 5, 0]) == SAND);
    assert_eq!(rig.step(STEP).changed, CellBox::sized(IVec3::Y * 4, IVec3::new(1, 2, 1)));
    assert!(!rig.world.is_settled());
    assert_eq!((rig.land(), rig.type_at([0, 0, 0])), (4, SAND));
    rig.world.brush(&sphere([0.0, -2.0, 0.0], 3.0, AIR)).unwrap();
    rig.put([0, -1, 0], STONE, 0);
    rig.put([0, 0, 0], SAND, 0);
    assert_eq!(rig.land(), 0);
    rig.put([0, -1, 0], AIR, 0);
    assert_eq!((rig.land(), rig.type_at([0, -5, 0])), (5, SAND));
}

#[test]
fn more_blocks_than_a_tick_takes_all_land() {
    let mut rig = Rig::with_blocks(1.0);
    let sheet = CellBox::sized(IVec3::new(-40, 3, -40), IVec3::new(80, 1, 80));
    rig.world.set_types(sheet.min, sheet.size(), &[SAND; 6400]);
    assert!(rig.land() > 3);
    assert_eq!(rig.count(sheet.seen_from(IVec3::Y * 3), SAND), 6400);
}

#[test]
fn a_block_out_of_range_waits_for_an_anchor_even_in_a_save() {
    let disk = Disk::new();
    let files = || Files::open(Some(&disk.path("w")), None);
    let mut rig = Rig::with_blocks(20.0);
    rig.world.open(files());
    rig.put([70, 9, 0], SAND, 0);
    assert_eq!(rig.land(), 0);
    drop(rig);
    for moves in [9, 0] {
        let mut rig = open_with(files(), &catalog()).0;
        rig.world.set_interests(&[anchor(20.0, 0.0, 20.0)]);
        assert_eq!((rig.land(), rig.type_at([70, 0, 0])), (moves, SAND));
    }
}

#[test]
fn a_block_with_data_does_not_overfill_the_chunk_below() {
    let mut rig = Rig::with_blocks(1.0);
    let data = || Some(vec![1; MAX_CELL_DATA_BYTES].into());
    for at in (0..7).map(|x| IVec3::new(x, 5, 5)).chain([IVec3::Y * 34]) {
        rig.put(at, if at.y == 5 { BRICK } else { ANVIL }, 0);
        rig.world.apply(&Edit::SetData { at, data: data() }).unwrap();
    }
    rig.land();
    assert!(matches!(&rig.column(0, 0)[..], [(32, state)] if state.data == data()));
}

#[test]
fn collapse_leaves_sand_to_fall_by_itself() {
    let mut rig = Rig::with_blocks(20.0);
    rig.world.set_types(IVec3::ZERO, IVec3::new(1, 9, 1), &[BRICK; 9]);
    rig.world.set_types(
        IVec3::new(-2, 9, -2),
        IVec3::new(5, 2, 5),
        &[[BRICK; 25], [SAND; 25]].concat(),
    );
    rig.world.set_collapse(true, 8);
    rig.put([0, 0, 0], AIR, 0);
    rig.land();
    let ground = CellBox::sized(IVec3::new(-2, 0, -2), IVec3::new(5, 1, 5));
    assert_eq!((rig.count(ground, SAND), rig.count(ground.grown(12), BRICK)), (25, 0));
}

#[test]
fn collapse_releases_sand_that_was_held_from_the_side() {
    let mut rig = Rig::with_blocks(20.0);
    let restart = |rig: &mut Rig, catalog: &Catalog| {
        let generator =
            Generator::new(&Recipe::flat(0), catalog, 11, rig.world.map().bounds(), Level::new());
        rig.world.adapt(generator.unwrap());
    };
    // While no type falls, the sand stays where it is put, as generated sand does.
    let mut still = catalog().types().to_vec();
    still.iter_mut().for_each(|it| it.falls = false);
    let still = Catalog::new(still).unwrap();
    restart(&mut rig, &still);
    rig.world.set_types(IVec3::ZERO, IVec3::new(1, 9, 1), &[BRICK; 9]);
    rig.put([1, 8, 0], SAND, 0);
    restart(&mut rig, &catalog());
    assert_eq!(rig.land(), 0);
    rig.world.set_collapse(true, 8);
    rig.put([0, 0, 0], AIR, 0);
    rig.land();
    assert_eq!(rig.type_at([1, 0, 0]), SAND);

    // A world whose types stop falling in mid-air settles, though it is no longer simulated.
    rig.world.set_collapse(false, 8);
    rig.put([5, 30, 0], SAND, 0);
    rig.step(STEP);
    restart(&mut rig, &still);
    rig.settle();
}

#[test]
fn each_ticking_cell_in_range_ticks_at_the_mean_interval_and_no_other() {
    let mut rig = Rig::with_blocks(60.0).settled();
    let field = CellBox::sized(IVec3::new(-10, 0, -10), IVec3::new(20, 1, 20));
    rig.world.set_types(field.min, field.size(), &[FLOWER; 400]);
    rig.put([45, 0, 0], FLOWER, 0);
    let step = SimulationStep { seconds: 0.1, distance: 40.0, tick_interval: 2.0 };
    let run = |rig: &mut Rig, step| {
        let mut counts = HashMap::<IVec3, u32>::new();
        for _ in 0..4000 {
            let mut ticked: BTreeMap<_, _> = rig.world.simulate(step).ticked;
            ticked
                .remove(&FLOWER)
                .into_iter()
                .flatten()
                .for_each(|at| *counts.entry(at).or_default() += 1);
            assert!(ticked.is_empty());
        }
        counts
    };
    // Each count has a mean of 200 and a deviation of 14, so these bounds are seven deviations wide.
    let counts = run(&mut rig, step);
    assert!(
        counts.len() == 400
            && counts.iter().all(|(&at, count)| field.contains(at) && (100..300).contains(count))
    );
    assert!((78_000..82_000).contains(&counts.values().sum::<u32>()));

    rig.world.set_types(field.min, field.size(), &[SLAB; 400]);
    rig.put([3, 40, 3], FLOWER, 0);
    rig.put([3, 31, 3], FLOWER, 0);
    assert_eq!(Vec::from_iter(run(&mut rig, step).into_keys()), [IVec3::new(3, 31, 3)]);
    rig.world.set_interests(&[anchor(40.0, 0.0, 60.0)]);
    assert_eq!(Vec::from_iter(run(&mut rig, step).into_keys()), [IVec3::new(45, 0, 0)]);
    assert!(run(&mut rig, SimulationStep { tick_interval: 0.0, ..step }).is_empty());
    let always = run(&mut rig, SimulationStep { tick_interval: 1e-300, ..step });
    assert_eq!(Vec::from_iter(always.into_values()), [4000]);
}
