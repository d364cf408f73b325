//! Reading and writing, with no frames at all.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, IVec3};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, Cell, CellBox, Change, HORIZONTAL_LIMIT, TypeId};
use quarry_world::World;

use crate::rig::{Digest, EditShorthand, generator, sphere};

const BEDROCK: TypeId = 1;
const STONE: TypeId = 2;

fn flat() -> World<Digest> {
    World::new(generator(&Recipe::flat(0), 0))
}

fn types(world: &mut World<Digest>, from: IVec3, size: IVec3) -> Vec<TypeId> {
    let mut types = vec![AIR; size.element_product() as usize];
    world.map_mut().read_types(from, size, &mut types);
    types
}

#[test]
fn edits_do_to_the_world_what_they_do_to_a_map_of_cells() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut world = World::new(generator(&Recipe::default(), 5));
    let all = CellBox::sized(IVec3::new(-24, -16, -24), IVec3::splat(48));
    let mut model: HashMap<_, _> = all.iter().map(|at| (at, world.map_mut().cell(at))).collect();
    for round in 0..120 {
        let at = all.min + IVec3::from([(); 3].map(|()| random.i32(12..36)));
        let (type_id, before) = (random.u16(..2) * random.u16(..600), model.clone());
        let change = match round % 3 {
            0 => {
                model.insert(at, Cell::new(random.u8(..), type_id));
                world.set_cell(at, model[&at])
            }
            1 => {
                let size = IVec3::from([(); 3].map(|()| random.i32(0..9)));
                let types: Vec<_> = (0..size.element_product()).map(|_| random.u16(..4)).collect();
                model.extend(
                    CellBox::sized(at, size).iter().zip(types.iter().map(|&t| Cell::full(t))),
                );
                world.set_types(at, size, &types)
            }
            _ => {
                let brush = sphere(at.as_dvec3() + random.f64(), random.f64() * 8.0, type_id);
                let info = world.map().generator().catalog().get(type_id);
                let is_built =
                    info.is_some_and(|info| info.kind == quarry_voxel::Kind::Construction);
                for (&at, cell) in &mut model {
                    let is_full = is_built && brush.holds(at);
                    *cell = if is_full { Cell::full(type_id) } else { brush.apply(at, *cell) };
                }
                world.brush(&brush).unwrap()
            }
        };
        let mut expected = Change::default();
        for (&at, new) in model.iter().filter(|(at, new)| before[at] != **new) {
            expected.cells = expected.cells.union(CellBox::sized(at, IVec3::ONE));
            if before[&at].type_id() != new.type_id() {
                *expected.removed.entry(before[&at].type_id()).or_default() += 1;
                *expected.added.entry(new.type_id()).or_default() += 1;
            }
        }
        _ = (expected.removed.remove(&AIR), expected.added.remove(&AIR));
        assert_eq!(Change { chunks: Vec::new(), ..change }, expected);
    }
    assert!(all.iter().all(|at| world.map_mut().cell(at) == model[&at]));
    assert!(
        types(&mut world, all.min, all.size())
            .into_iter()
            .eq(all.iter().map(|at| model[&at].type_id()))
    );
}

#[test]
fn a_shape_moved_by_whole_chunks_into_negative_space_is_identical() {
    let mut world = flat();
    let [near, far] = [IVec3::new(30, -3, 1), IVec3::new(30 - 96, -3, 1 - 320_000)].map(|at| {
        world.brush(&sphere(at.as_dvec3() + 0.25, 6.5, AIR)).unwrap();
        CellBox::sized(at - 10, IVec3::splat(20))
            .iter()
            .map(|at| world.map_mut().cell(at))
            .collect::<Vec<_>>()
    });
    assert_eq!(near, far);
}

#[test]
fn bedrock_and_the_outside_never_change() {
    let mut world = flat();
    let change = world.brush(&sphere([0.0, -96.0, 0.0], 5.0, AIR)).unwrap();
    assert_eq!(
        (change.cells.min.y, change.removed.keys().collect::<Vec<_>>()),
        (-95, vec![&STONE])
    );
    for at in [
        [0, -96, 0],
        [0, -97, 0],
        [0, 160, 0],
        [HORIZONTAL_LIMIT, -1, 0],
        [i32::MIN; 3],
        [i32::MAX; 3],
    ] {
        assert_eq!(world.set_cell(at.into(), Cell::full(6)), Change::default());
        assert_eq!(
            world.map_mut().cell(at.into()).type_id(),
            if at[1] == -96 { BEDROCK } else { AIR }
        );
    }
    assert_eq!(types(&mut world, IVec3::new(0, -97, 0), IVec3::new(1, 3, 1)), [AIR, BEDROCK, AIR]);
    assert_eq!(types(&mut world, IVec3::MAX, IVec3::splat(2)), [AIR; 8]);
}

#[test]
fn digging_and_refilling_balances() {
    let mut world = flat();
    for _ in 0..10 {
        let dug = world.brush(&sphere([0.5, -20.5, 0.5], 5.0, AIR)).unwrap();
        let filled = world.brush(&sphere([0.5, -20.5, 0.5], 5.0, STONE)).unwrap();
        // The whole-number points within 5 of the origin.
        assert_eq!(dug.removed, BTreeMap::from([(STONE, 515)]));
        assert_eq!((dug.added, filled.added), (filled.removed, dug.removed));
    }
}

#[test]
fn a_brush_past_the_limit_changes_nothing() {
    let mut world = flat();
    for radius in [257.0, 1e30] {
        assert!(world.brush(&sphere(DVec3::ZERO, radius, AIR)).is_err());
    }
    assert_eq!(world.map_mut().cell(IVec3::NEG_Y).type_id(), STONE);
}

#[test]
fn the_surface_and_rays_follow_edits() {
    let mut world = flat();
    world.set_cell(IVec3::new(-1, 159, -33), Cell::full(6));
    assert_eq!(world.map_mut().surface_height(DVec3::new(-0.5, 0.0, -32.5)), Some(160.0));
    assert_eq!(world.map_mut().surface_height(DVec3::new(0.0, 0.0, -32.5)), Some(0.0));
    assert_eq!(world.map_mut().surface_height(DVec3::X * f64::from(HORIZONTAL_LIMIT)), None);
    let hit = world
        .map_mut()
        .cast_ray(DVec3::new(-0.5, 159.5, 4000.0), DVec3::new(-0.5, 159.5, -4000.0))
        .unwrap();
    assert_eq!((hit.position.z, hit.normal, hit.type_id), (-32.0, DVec3::Z, 6));
}

#[test]
fn reading_far_and_wide_keeps_edits_and_little_else() {
    let mut world = flat();
    world.set_cell(IVec3::ZERO, Cell::full(6));
    let mut read = |range: std::ops::Range<i32>| {
        range.for_each(|i| assert!(world.map_mut().cell(IVec3::new(i * 32, -1, 64)).is_solid()));
        world.stats().cell_bytes
    };
    assert!(read(0..2500) * 9 / 8 > read(2500..8000));
    assert_eq!(world.map_mut().cell(IVec3::ZERO), Cell::full(6));
}
