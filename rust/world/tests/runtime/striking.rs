//! Strikes, and the damage that they leave.

use glam::{DAffine3, DVec3, IVec3};
use quarry_storage::RegionData;
use quarry_voxel::{AIR, Brush, Cell, Shape, Stroke, Style};

use crate::disk::{Disk, open};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

const AT: IVec3 = IVec3::new(5, -9, 5);
/// Stone takes 5 strikes, and brick takes 6.
const STONE: Cell = Cell::full(2);
const BRICK: Cell = Cell::full(6);

#[test]
fn only_the_strike_that_breaks_a_cube_remeshes() {
    for (style, cell, stages) in [
        (Style::Blocky, Cell::new(130, 2), &[4, 7, 10, 13][..]),
        (Style::Blocky, BRICK, &[3, 6, 9, 11, 14]),
        (Style::Smooth, BRICK, &[3, 6, 9, 11, 14]),
    ] {
        let mut rig = Rig::flat(20.0).styled(style);
        rig.world.set_cell(AT, cell);
        rig = rig.settled();
        for &stage in stages {
            assert!(rig.world.strike(AT, 1.0).removed.is_empty());
            assert_eq!((rig.frame(0).meshed.len(), rig.world.map_mut().cell(AT)), (0, cell));
            assert_eq!(
                rig.world.map_mut().cracks(IVec3::NEG_Y).unwrap()[(23 * 32 + 5) * 32 + 5],
                stage
            );
            rig.assert_current();
        }
        assert_eq!(rig.world.strike(AT, 1.0).removed, [(cell.type_id(), 1)].into());
        assert_eq!((rig.frame(0).meshed.len(), rig.world.map_mut().cell(AT)), (1, Cell::EMPTY));
        assert_eq!(
            (rig.world.map_mut().cracks(IVec3::NEG_Y), rig.world.map_mut().damage(AT)),
            (None, 0.0)
        );
        rig.assert_current();
    }
}

#[test]
fn smooth_ground_recedes_and_shows_no_cracks() {
    let mut rig = Rig::flat(20.0).styled(Style::Smooth);
    let top = IVec3::new(5, 0, 5);
    rig.world.set_cell(top, STONE);
    rig = rig.settled();
    let mut heights = Vec::new();
    while rig.world.map_mut().cell(top).is_solid() {
        heights.push(rig.world.map_mut().surface_height(DVec3::splat(5.5)).unwrap());
        rig.world.strike(top, 1.0);
        assert_eq!(rig.frame(0).cracked, []);
        rig.assert_current();
    }
    assert!(heights.len() == 5 && heights.is_sorted_by(|a, b| a > b), "{heights:?}");
    assert_eq!(rig.world.map_mut().cell(top), Cell::EMPTY);
}

#[test]
fn bedrock_and_air_take_none() {
    for style in [Style::Blocky, Style::Smooth] {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.world.set_cell(AT, Cell::full(1));
        for at in [AT, AT.with_y(-96), AT.with_y(-97), AT.with_y(9)] {
            assert_eq!(
                (rig.world.strike(at, 1e9), rig.world.map_mut().damage(at)),
                Default::default()
            );
        }
    }
}

#[test]
fn a_new_cell_is_whole_and_a_worn_one_is_not() {
    let center = AT.as_dvec3() + 0.5;
    let brush = |stroke, strength| {
        Brush::new(Shape::sphere(DAffine3::IDENTITY, center, 3.0), stroke, strength)
    };
    let damage_after = |edit: &dyn Fn(&mut Rig)| {
        let mut rig = Rig::flat(0.0);
        rig.world.strike(AT, 2.0);
        edit(&mut rig);
        (rig.world.map_mut().damage(AT) * 5.0).round()
    };
    assert_eq!(damage_after(&|rig| _ = rig.world.set_cell(AT, STONE)), 0.0);
    assert_eq!(damage_after(&|rig| _ = rig.world.set_types(AT, IVec3::ONE, &[2])), 0.0);
    for (brush, left) in [
        (brush(Stroke::Fill(2), 1.0), 0.0),
        (brush(Stroke::Paint(3), 1.0), 0.0),
        (brush(Stroke::Paint(2), 1.0), 2.0),
        (brush(Stroke::Fill(AIR), 0.1), 2.0),
        (sphere(center + DVec3::X * 2.0, 1.0, 2), 2.0),
    ] {
        assert_eq!(damage_after(&|rig| _ = rig.world.brush(&brush)), left, "{brush:?}");
    }
    let smoothed_over = |rig: &mut Rig| {
        rig.world.set_style(Style::Smooth);
        rig.world.strike(AT, 1.0);
        rig.world.brush(&brush(Stroke::Smooth, 1.0)).unwrap();
    };
    assert_eq!(damage_after(&smoothed_over), 0.0);
    let dug_and_refilled =
        |rig: &mut Rig| [AIR, 2].map(|id| rig.world.brush(&sphere(center, 3.0, id)));
    assert_eq!(damage_after(&|rig| _ = dug_and_refilled(rig)), 0.0);
    assert_eq!(damage_after(&|rig| rig.world.set_style(Style::Smooth)), 2.0);
}

#[test]
fn damage_alone_is_saved_and_shown_again() {
    let disk = Disk::new();
    for (name, style) in [("blocky", Style::Blocky), ("smooth", Style::Smooth)] {
        // Too weak to take a whole step of density, in a chunk that has only stone.
        let deep = AT.with_y(-40);
        let mut rig = Rig::flat(64.0).styled(style).saved_at(&disk.path(name));
        rig.world.strike(deep, 0.01);
        rig.settle();
        let (shown, damage) = (rig.screen.clone(), rig.world.map_mut().damage(deep));
        assert!(damage > 0.0 && rig.world.map_mut().cell(deep) == STONE);
        drop(rig);
        let mut rig = open(&disk.path(name)).styled(style);
        rig.world.set_interests(&[anchor(0.0, 0.0, 64.0)]);
        assert_eq!(rig.world.map_mut().damage(deep), damage);
        assert!(rig.settled().screen == shown);
    }
}

#[test]
fn a_region_carries_its_damage() {
    let mut rig = Rig::flat(0.0);
    let (from, size, offset) =
        (AT - IVec3::new(9, 2, 3), IVec3::new(12, 4, 7), IVec3::new(25, -30, 1));
    rig.world.strike(AT, 1.5);
    rig.world.strike(AT + offset - 1, 1.0);
    let copy = RegionData::decode(&rig.world.map_mut().export(from, size).encode()).unwrap();
    let import = rig.world.map().import(copy, from + offset).unwrap();
    rig.world.apply(&quarry_voxel::Edit::SetCells(import)).unwrap();
    let damages = [AT, AT + offset, AT + offset - 1]
        .map(|at| (rig.world.map_mut().damage(at) * 10.0).round());
    assert_eq!(damages, [3.0, 3.0, 0.0]);
}
