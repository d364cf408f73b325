//! What edits, regions and queries make of liquids.

use glam::{DVec3, IVec3};
use quarry_storage::RegionData;
use quarry_voxel::{AIR, Edit, Liquid, Style};

use super::*;
use crate::blocks::{BRICK, FENCE, PANE, SLAB, STONE};
use crate::rig::sphere;

#[test]
fn filling_with_a_liquid_changes_no_block_and_wets_the_cells_that_can_hold_it() {
    for style in [Style::Blocky, Style::Smooth] {
        let mut rig = Rig::with_liquids(20.0).styled(style);
        rig.world.brush(&sphere([0.0; 3], 4.0, AIR)).unwrap();
        (0..)
            .zip([SLAB, FENCE, PANE, BRICK])
            .for_each(|(x, type_id)| rig.put([x, 1, 0], type_id, 0));
        let around = cells([-8; 3], [16; 3]);
        let blocks =
            |rig: &mut Rig| Vec::from_iter(around.iter().map(|at| rig.world.map_mut().cell(at)));
        let before = blocks(&mut rig);
        let change = rig.world.brush(&sphere([0.0; 3], 6.0, WATER)).unwrap();
        assert!(change.cells.is_empty() && change.added.is_empty() && blocks(&mut rig) == before);
        for at in around.iter() {
            let is_wet = (at.as_dvec3() + 0.5).length() < 6.0
                && [AIR, SLAB, FENCE].contains(&rig.type_at(at));
            assert_eq!(rig.liquid_at(at).is_source(), is_wet, "at {at}");
        }
        rig.world.brush(&sphere([0.0; 3], 7.0, STONE)).unwrap();
        assert!(around.iter().all(|at| !rig.liquid_at(at).is_wet() || rig.type_at(at) != STONE));
    }
}

#[test]
fn a_region_carries_liquids_and_their_absence_and_turns_them() {
    let mut rig = Rig::with_liquids(20.0);
    let part = cells([-3, 0, -3], [9, 2, 7]);
    let dry = rig.world.map_mut().export(part.min, part.size()).encode();
    rig.put([1, 0, 0], SLAB, 0);
    rig.pour([0, 1, 0], Liquid::source(LAVA));
    rig.flow_to_rest();
    let liquids = rig.liquids_in(part);
    let wet = rig.world.map_mut().export(part.min, part.size()).encode();
    let import = |rig: &mut Rig, bytes: &[u8], from: IVec3| {
        let array = rig.world.map().import(RegionData::decode(bytes).unwrap(), from).unwrap();
        rig.world.edit(Edit::SetCells(array)).unwrap();
    };
    let moved = CellBox::sized(IVec3::new(28, 31, 28), part.size());
    import(&mut rig, &wet, moved.min);
    assert_eq!(rig.liquids_in(moved), liquids);
    import(&mut rig, &dry, part.min);
    assert!(rig.liquids_in(part).iter().all(|it| !it.is_wet()));
}

#[test]
fn a_ray_passes_liquid_unless_it_asks_for_it() {
    let mut rig = Rig::with_liquids(20.0);
    rig.set_box(cells([-4, -3, -4], [8, 3, 8]), AIR);
    rig.set_box(cells([-4, -3, -4], [8, 3, 8]), WATER);
    let [above, below] = [5.0, -9.0].map(|y| DVec3::new(0.5, y, 0.5));
    let map = rig.world.map_mut();
    assert_eq!(map.cast_ray(above, below).unwrap().position.y, -3.0);
    let hit = map.liquids().cast_ray(above, below).unwrap();
    assert_eq!((hit.position.y, hit.cell, hit.type_id), (-0.125, IVec3::NEG_Y, WATER));
    assert!(map.liquids().cast_ray(above, above.with_y(-0.1)).is_none());
    assert_eq!(map.liquids().sample(above.with_y(-2.5)).unwrap().depth, 2.375);
    assert_eq!(map.liquids().sample(above.with_y(-0.1)), None);
    assert_eq!(map.liquids().submersion(above.with_y(-1.125), 2.0).share, 0.5);
}

#[test]
fn a_point_just_over_a_smooth_seabed_is_in_the_water() {
    let mut rig = Rig::with_liquids(20.0).styled(Style::Smooth);
    rig.world.brush(&sphere([0.0; 3], 7.3, AIR)).unwrap();
    rig.world.brush(&sphere([0.0; 3], 9.0, WATER)).unwrap();
    let mut is_wet = |y| rig.world.map_mut().liquids().sample(DVec3::new(0.5, y, 0.5)).is_some();
    assert_eq!([-6.9, -7.2, -7.6].map(&mut is_wet), [true, true, false]);
}
