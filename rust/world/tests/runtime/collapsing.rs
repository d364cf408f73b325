//! Collapse: cells that lose their support fall.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{
    AIR, BlockTable, Catalog, Cell, CellBox, Edit, Kind, Solver, Style, TypeId, TypeInfo,
};
use quarry_world::{Interest, Zone};

use crate::disk::{Disk, open};
use crate::rig::{EditShorthand, Log, Rig, sphere};

const BEDROCK: TypeId = 1;
const STONE: TypeId = 2;
const BRICK: TypeId = 6;
const PLANKS: TypeId = 7;

fn cells(from: [i32; 3], size: [i32; 3]) -> CellBox {
    CellBox::sized(from.into(), size.into())
}

impl Rig {
    fn fill(&mut self, cells: CellBox, type_id: TypeId) -> &mut Self {
        self.world.set_types(cells.min, cells.size(), &vec![type_id; cells.volume() as usize]);
        self
    }

    fn collapsing(&mut self) -> &mut Self {
        self.world.set_collapse(true, 128);
        self
    }

    /// Settles the world, and returns the number of cells in each piece that fell.
    fn falls(&mut self) -> Vec<u64> {
        sizes(&self.settle())
    }
}

fn sizes(logs: &[Log]) -> Vec<u64> {
    let pieces = logs.iter().flat_map(|log| &log.detached);
    pieces.map(|(change, _)| change.removed.values().sum()).collect()
}

/// Returns, for each supported cell, how many more cells can follow it sideways. It applies the
/// rules to a whole world until nothing changes.
fn reference(
    world: &BTreeMap<[i32; 3], Cell>,
    catalog: &Catalog,
    floor: i32,
) -> BTreeMap<[i32; 3], i32> {
    let (mut left, mut has_changed) = (BTreeMap::new(), true);
    while std::mem::take(&mut has_changed) {
        for (&key, cell) in world {
            let (at, info) = (IVec3::from(key), catalog.get(cell.type_id()).unwrap());
            let offer = |step: IVec3| {
                let (from, other) = ((at + step).to_array(), *left.get(&(at + step).to_array())?);
                let (span, share) = (
                    i32::from(info.span).min(other),
                    f64::from(world[&from].density() - 127) / 128.0,
                );
                match step.y {
                    _ if info.kind == Kind::Terrain => Some(i32::MAX),
                    -1 => Some(other),
                    1 => Some(span - 1),
                    _ => Some((f64::from(span) * share) as i32 - 1),
                }
            };
            let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let best = if info.anchored || at.y == floor {
                Some(i32::MAX)
            } else {
                steps.filter_map(offer).max()
            };
            if let Some(best) = best.filter(|&best| best >= 0 && Some(&best) > left.get(&key)) {
                left.insert(key, best);
                has_changed = true;
            }
        }
    }
    left
}

/// Returns a small world across the corner of eight chunks, with spans of 0, 2 and 5.
fn tiny(threads: usize) -> (Rig, Catalog, CellBox) {
    let mut types = Catalog::default().types()[..2].to_vec();
    let built = |span: u8| TypeInfo {
        name: span.to_string(),
        kind: Kind::Construction,
        span,
        ..Default::default()
    };
    types.extend([0, 2, 5].map(built));
    let (catalog, bounds) = (Catalog::new(types).unwrap(), cells([-7, -6, -7], [14, 13, 14]));
    let mut rig = Rig::flat(0.0);
    rig.world
        .restart(Generator::new(&Recipe::flat(-4), &catalog, 0, bounds, Level::new()).unwrap());
    rig.world.set_interests(&[Interest::Area(bounds)]);
    rig.world.set_threads(threads).unwrap();
    rig.collapsing();
    (rig, catalog, bounds)
}

#[test]
fn random_edits_leave_what_a_whole_world_solver_does_and_report_the_rest_on_any_threads() {
    let (mut random, mut fallen, mut strained) = (fastrand::Rng::with_seed(10), 0, 0);
    for round in 0..12 {
        let (mut rig, catalog, bounds) = tiny(round % 3);
        rig.world.set_style([Style::Blocky, Style::Smooth][round % 2]);
        let solid = |rig: &mut Rig| {
            let all = bounds.iter().map(|at| (at.to_array(), rig.world.map_mut().cell(at)));
            BTreeMap::from_iter(all.filter(|(_, cell)| cell.is_solid()))
        };
        for step in 0..25 {
            for _ in 0..if step == 0 { 70 } else { random.u8(1..5) } {
                let at = IVec3::new(random.i32(-7..7), random.i32(-5..7), random.i32(-7..7));
                let beam =
                    CellBox::sized(at, 1 + IVec3::AXES[random.usize(..3)] * random.i32(0..9));
                let type_id = random.choice([STONE, 3, 4, 4, 5, 5, 5, 5]).unwrap();
                match random.u8(..if step == 0 { 12 } else { 18 }) {
                    0 if random.bool() => _ = rig.world.set_cell(at, Cell::full(BEDROCK)),
                    1 | 2 => _ = rig.world.set_cell(at, Cell::new(random.u8(128..), type_id)),
                    12..15 => _ = rig.world.brush(&sphere(at.as_dvec3(), 2.0 * random.f64(), AIR)),
                    15.. => _ = rig.fill(beam, AIR),
                    _ => _ = rig.fill(beam, type_id),
                }
            }
            let mut expected = solid(&mut rig);
            let (held, mut gone) = (reference(&expected, &catalog, bounds.min.y), BTreeMap::new());
            for (key, cell) in &expected {
                let span = f64::from(catalog.get(cell.type_id()).unwrap().span.max(1));
                let share = |&left: &i32| {
                    if left == i32::MAX {
                        1.0
                    } else {
                        f64::from(left + 1).min(span) / (span + 1.0)
                    }
                };
                let support = held.get(key).map_or(0.0, share);
                assert_eq!(
                    rig.world.support((*key).into()),
                    support,
                    "round {round}, step {step}, {key:?}"
                );
                strained += usize::from(support > 0.0 && support < 1.0);
            }
            for (_, cell) in expected.extract_if(.., |key, _| !held.contains_key(key)) {
                *gone.entry(cell.type_id()).or_insert(0) += 1;
            }
            let mut reported = BTreeMap::new();
            for (change, _) in rig.settle().into_iter().flat_map(|log| log.detached) {
                change
                    .removed
                    .into_iter()
                    .for_each(|(id, count)| *reported.entry(id).or_insert(0) += count);
            }
            assert!(solid(&mut rig) == expected, "round {round}, step {step}");
            assert_eq!(reported, gone);
            fallen += gone.values().sum::<u64>();
        }
        rig.assert_current();
    }
    assert!(fallen > 1000 && strained > 5000, "{fallen} fell, and {strained} were strained");
}

#[test]
fn a_span_counts_cells_sideways_and_down_and_a_dug_cell_offers_less() {
    let mut rig = Rig::flat(0.0);
    rig.fill(cells([0, 0, 0], [1, 40, 1]), STONE).collapsing();
    assert_eq!(rig.fill(cells([1, 39, 0], [10, 1, 1]), BRICK).falls(), [2]);
    assert_eq!([1, 8].map(|x| rig.world.support(IVec3::new(x, 39, 0))), [8.0 / 9.0, 1.0 / 9.0]);
    assert_eq!(rig.fill(cells([8, 40, 0], [1, 30, 1]), BRICK).falls(), [0; 0]);
    assert_eq!(rig.fill(cells([5, 29, 0], [1, 10, 1]), BRICK).falls(), [7]);
    rig.world.set_cell(IVec3::new(0, 39, 0), Cell::new(191, STONE));
    assert_eq!(rig.falls(), [4 + 30 + 3]);
    // A brush makes construction in full cells.
    rig.world.brush(&sphere([0.5, 20.5, 1.5], 0.1, PLANKS)).unwrap();
    assert_eq!(rig.world.map_mut().cell(IVec3::new(0, 20, 1)), Cell::full(PLANKS));
}

/// Builds a slab of 41 x 41 on a pillar that crosses chunks, beside a wall whose anchor floats in
/// the air.
fn slab_on_pillar(mut rig: Rig) -> Rig {
    rig.fill(cells([0, 0, 0], [1, 40, 1]), BRICK).fill(cells([-20, 40, -20], [41, 1, 41]), STONE);
    rig.fill(cells([2, 10, 0], [1, 20, 1]), BEDROCK).fill(cells([3, 10, 0], [4, 20, 1]), BRICK);
    rig.collapsing();
    rig.settled()
}

const CUT: CellBox = CellBox { min: IVec3::new(0, 5, 0), max: IVec3::new(1, 6, 1) };
const SLAB_CELLS: u64 = 34 + 41 * 41;

#[test]
fn a_piece_leaves_the_cells_the_meshes_and_the_colliders_in_one_frame_and_looks_as_it_did() {
    for style in [Style::Blocky, Style::Smooth] {
        let mut rig = slab_on_pillar(Rig::flat(64.0).styled(style));
        rig.world.set_zones(&[Zone::area(cells([-8, 0, -8], [16, 48, 16]))]);
        rig.settle();
        let (screen, wall) = (
            rig.screen.clone(),
            rig.world.map_mut().export(IVec3::new(2, 0, 0), IVec3::new(5, 39, 1)).encode(),
        );
        rig.fill(CUT, AIR).frame(1);
        // A job for a neighbour of the piece is under way.
        rig.fill(cells([-40, 33, -40], [81, 1, 1]), BEDROCK).world.set_collapse(true, 128);
        rig.budget = std::time::Duration::ZERO;
        let log = std::iter::repeat_with(|| rig.frame(1))
            .take(99)
            .find(|it| !it.detached.is_empty())
            .unwrap();
        let (change, debris) = &log.detached[0];
        assert_eq!(change.removed, [(STONE, 41 * 41), (BRICK, 34)].into());
        let rebuilt = rig.rebuilt();
        assert!(
            change
                .cells
                .grown(1)
                .chunks()
                .iter()
                .map(<[i32; 3]>::from)
                .all(|at| rebuilt[&at] == rig.screen[&at])
        );
        assert_eq!(rig.world.stale_colliders(), []);
        assert_eq!(
            rig.world.map_mut().export(IVec3::new(2, 0, 0), IVec3::new(5, 39, 1)).encode(),
            wall
        );
        let debris = debris.as_ref().unwrap();
        assert_eq!(debris.boxes.iter().map(|it| it.volume()).sum::<u64>(), SLAB_CELLS);
        // That chunk had nothing else in it.
        let corner =
            debris.meshes.iter().find(|(corner, _)| *corner == IVec3::new(-32, 32, -32)).unwrap();
        assert!(screen[&[-1, 1, -1]].contains(&corner.1.hash));
        rig.budget = std::time::Duration::from_millis(2);
        rig.settled().assert_current();
    }
}

#[test]
fn a_prop_that_comes_in_time_saves_a_piece_and_a_busy_digger_does_not() {
    let mut rig = slab_on_pillar(Rig::flat(0.0));
    rig.fill(CUT, AIR).frame(usize::MAX);
    assert_eq!(rig.fill(CUT, PLANKS).falls(), [0; 0]);
    assert!(rig.world.stats().stale_results > 0);
    rig.fill(CUT, AIR);
    let logs =
        Vec::from_iter((0..4).map(|x| rig.fill(cells([x, -1, 9], [1; 3]), AIR).frame(usize::MAX)));
    assert_eq!(sizes(&logs), [SLAB_CELLS]);
}

#[test]
fn what_floats_stands_until_it_is_touched_and_for_ever_if_it_is_too_large() {
    let mut rig = Rig::flat(0.0);
    rig.fill(cells([0, 9, 0], [128, 64, 128]), STONE).fill(cells([0, 8, 0], [2, 1, 1]), STONE);
    rig.fill(cells([-9, 9, 0], [3; 3]), STONE)
        .collapsing()
        .fill(cells([-9, -1, 0], [3, 1, 3]), AIR);
    assert_eq!(rig.falls(), [0; 0]);
    assert_eq!(rig.fill(cells([-9, 9, 0], [1; 3]), AIR).falls(), [26]);
    assert_eq!(rig.fill(cells([-9, 60, 0], [9, 1, 1]), BRICK).falls(), [1]);
    assert_eq!(
        rig.fill(cells([-8, 60, 0], [8, 1, 1]), AIR).fill(cells([0, 8, 0], [1; 3]), AIR).falls(),
        [0; 0]
    );
    assert_eq!(rig.fill(cells([1, 8, 0], [1; 3]), AIR).falls(), [1 << 20]);
}

#[test]
fn a_check_that_goes_beyond_its_snapshot_sees_edits_that_are_not_stored() {
    let mut rig = Rig::flat(0.0);
    (0..300).for_each(|at| _ = rig.fill(cells([32 * at, -1, 500], [1; 3]), AIR));
    rig.fill(cells([0, 20, 0], [200, 1, 1]), STONE)
        .fill(cells([199, 0, 0], [1, 20, 1]), STONE)
        .collapsing();
    assert_eq!(rig.fill(cells([0, 20, 0], [1; 3]), AIR).falls(), [0; 0]);
    assert_eq!(rig.fill(cells([199, 0, 0], [1; 3]), AIR).falls(), [199 + 19]);
}

#[test]
fn a_save_at_any_step_reopens_to_the_same_end() {
    for frames in 0..4 {
        let disk = Disk::new();
        let mut rig = slab_on_pillar(Rig::flat(0.0).saved_at(&disk.path("world")));
        rig.fill(cells([30, 9, 30], [2; 3]), BEDROCK).fill(CUT, AIR);
        let early = sizes(&Vec::from_iter((0..frames).map(|frame| rig.frame(frame.min(1) * 99))));
        drop(rig);
        // With collapse off, the check is still pending the next time.
        assert_eq!(open(&disk.path("world")).fill(cells([99; 3], [1; 3]), STONE).falls(), [0; 0]);
        let late = open(&disk.path("world")).collapsing().falls();
        assert_eq!([early, late].concat(), [SLAB_CELLS]);
        // Once the check has run, the file says so: this block, in the same box, stays.
        open(&disk.path("world")).fill(cells([0, 5, 0], [1; 3]), STONE);
        assert_eq!(open(&disk.path("world")).collapsing().falls(), [0; 0]);
    }
}

#[test]
fn a_search_through_construction_stays_within_a_span() {
    let mut rig = Rig::flat(0.0);
    rig.fill(cells([-300, 20, -300], [600, 1, 600]), BRICK)
        .fill(cells([0, 0, 0], [1, 20, 1]), BRICK);
    let catalog = rig.world.map().generator().catalog().clone();
    let mut solver = Solver::new(BlockTable::of(&catalog).into(), rig.world.map().bounds(), true);
    let supports = [3, 9].map(|x| {
        solver.support(IVec3::new(x, 20, 0), &mut |at| Some(rig.world.map_mut().chunk(at).clone()))
    });
    assert_eq!(supports, [6.0 / 9.0, 0.0]);
    assert!(solver.chunks().len() <= 16, "it read {} chunks", solver.chunks().len());
    // All but the diamond around the post goes, as one piece.
    assert_eq!(rig.collapsing().fill(cells([9, 20, 0], [1; 3]), PLANKS).falls(), [600 * 600 - 145]);
    rig.world.set_collapse(false, 0);
    rig.fill(cells([-520, 40, -520], [1040, 1, 1040]), BRICK).collapsing();
    assert_eq!(rig.fill(cells([0, 40, 0], [1; 3]), AIR).falls(), [0; 0]);
}

#[test]
fn a_cloud_of_crumbs_goes_a_chunk_at_a_time() {
    let (mut rig, cloud) = (Rig::flat(0.0), cells([0, 32, 0], [64; 3]));
    let checkerboard = |at: IVec3| if at.element_sum() % 2 == 0 { STONE } else { AIR };
    rig.collapsing().world.apply(&Edit::paste(cloud, checkerboard)).unwrap();
    let falls = rig.falls();
    assert_eq!((falls.len(), falls.iter().sum::<u64>()), (256 + 8, cloud.volume() / 2));
}
