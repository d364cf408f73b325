//! Where and when there are colliders.

use std::time::Duration;

use glam::{DVec3, IVec3, Vec3};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, CellBox, Style};
use quarry_world::Zone;

use crate::disk::bounded;
use crate::rig::{EditShorthand, Rig, anchor, sphere};

fn around(center: IVec3, reach: i32) -> CellBox {
    CellBox::sized(center, IVec3::ONE).grown(reach)
}

#[test]
fn colliders_are_only_near_their_zones_and_need_no_mesh() {
    let mut rig = Rig::flat(0.0);
    for x in [0.0, 3.0, 500.0] {
        let center = DVec3::new(x, 5.0, 0.0);
        rig.world.set_zones(&[Zone::anchor(center, 32.0)]);
        rig.settle();
        (0..20).for_each(|_| _ = rig.frame(9));
        let points = rig.colliders.iter().flat_map(|((chunk, _), triangles)| {
            triangles
                .iter()
                .flatten()
                .map(|point| (IVec3::from(*chunk) * 32).as_dvec3() + point.as_dvec3())
        });
        assert!(points.into_iter().all(|point| point.distance(center) < 32.0 + 26.0));
        assert!(rig.world.has_colliders(around(center.as_ivec3(), 17)) && rig.screen.is_empty());
        assert_eq!(rig.world.stats().colliders, rig.colliders.len());
    }
    rig.world.set_zones(&[]);
    (0..20).for_each(|_| _ = rig.frame(9));
    assert_eq!(rig.colliders.len(), 0);
}

#[test]
fn a_frame_generates_no_cells_for_colliders_and_building_them_waits_for_nothing() {
    let (mut rig, cells) = (Rig::flat(0.0), around(IVec3::new(900, 0, 32), 2));
    rig.world.set_zones(&[Zone::body(cells)]);
    (0..5).for_each(|_| _ = rig.frame(0));
    assert_eq!((rig.colliders.len(), rig.world.stats().cell_bytes), (0, 0));
    assert!(!rig.world.has_colliders(cells) && rig.world.is_settled());
    rig.build_colliders(cells);
    assert!(rig.world.has_colliders(cells) && rig.colliders.len() == 2);
}

#[test]
fn a_collider_changes_in_the_frame_of_its_mesh_and_at_its_revision() {
    // With workers that are always an edit behind, and on the main thread.
    for (style, budget) in [(Style::Blocky, 0), (Style::Smooth, 0), (Style::Smooth, 2000)] {
        let settled = |edits: u32| {
            let mut rig = Rig::flat(40.0).styled(style);
            (1..=edits)
                .for_each(|step| _ = rig.world.brush(&sphere([0.0; 3], f64::from(step), AIR)));
            rig.world.set_zones(&[Zone::area(around(IVec3::ZERO, 12))]);
            rig.settled()
        };
        let history = Vec::from_iter((0..=6).map(settled).map(|rig| (rig.screen, rig.colliders)));
        let mut rig = settled(0);
        rig.budget = Duration::from_micros(budget);
        for step in 1..=6 {
            rig.world.brush(&sphere([0.0; 3], f64::from(step), AIR)).unwrap();
            let log = rig.frame(1);
            assert!(history.iter().any(|(screen, colliders)| *screen == rig.screen && *colliders == rig.colliders));
            assert_eq!(log.woken.is_empty(), log.meshed.is_empty());
        }
        assert!(rig.settled().colliders == history[6].1);
    }
}

#[test]
fn building_colliders_on_edited_ground_brings_its_mesh_too() {
    let (mut rig, cells) = (Rig::flat(40.0).settled(), around(IVec3::ZERO, 2));
    rig.build_colliders(cells);
    rig.world.brush(&sphere([0.0; 3], 1.5, 6)).unwrap();
    assert!(!rig.world.has_colliders(cells));
    assert_eq!(rig.build_colliders(cells).meshed.len(), 8);
    rig.assert_current();
}

#[test]
fn after_random_edits_moves_and_restarts_every_collider_equals_a_fresh_one() {
    for seed in 0..4 {
        let (mut random, mut rig) = (fastrand::Rng::with_seed(seed), Rig::flat(20.0));
        for _ in 0..300 {
            let at = IVec3::from([(); 3].map(|()| random.i32(-2..3) * 8 + random.i32(-2..2)));
            match random.u8(..40) {
                0 => rig.world.set_style([Style::Blocky, Style::Smooth][random.usize(..2)]),
                1 => rig.world.reset_colliders(random.f32() / 10.0),
                2 if seed == 0 => rig.world.restart(bounded(&Recipe::flat(3), 40)),
                3 => rig.world.adapt(bounded(&Recipe::flat(3), random.i32(10..60))),
                4..6 => rig.world.set_interests(&[anchor(f64::from(at.x) * 4.0, 0.0, 20.0)]),
                6..11 => rig.world.set_zones(&[
                    Zone::anchor(at.as_dvec3() * 2.0, 14.0),
                    Zone::body(around(-at, 3)),
                ]),
                11..15 => _ = rig.build_colliders(around(at, 3)),
                _ => {
                    _ = rig.world.brush(&sphere(
                        at.as_dvec3(),
                        random.f64() * 5.0,
                        random.u16(..3) * 3,
                    ))
                }
            }
            rig.budget = Duration::from_micros(random.u64(..3) * 200);
            if random.bool() {
                rig.frame(random.usize(..4));
            }
        }
        rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 30.0)]);
        let mut rig = rig.settled();
        assert!(rig.colliders.len() > 3 && rig.colliders.len() == rig.world.stats().colliders);
        rig.assert_current();
    }
}

#[test]
fn a_worlds_colliders_cover_its_ground_once_and_wall_it_in() {
    for style in [Style::Blocky, Style::Smooth] {
        let mut rig = Rig::flat(0.0).styled(style);
        rig.world.restart(bounded(&Recipe::flat(0), 22));
        rig.world.reset_colliders(0.25);
        rig.build_colliders(CellBox::new(IVec3::new(-99, -7, -99), IVec3::new(99, 200, 99)));
        let (mut floor, mut walls, mut skirts) = (0.0, 0.0, 0.0);
        for ((chunk, _), triangles) in &rig.colliders {
            for &[a, b, c] in triangles {
                let (facing, middle) = (
                    (c - a).cross(b - a) / 2.0,
                    (a + b + c) / 3.0 + IVec3::from(*chunk).as_vec3() * 32.0,
                );
                match facing.normalize().y {
                    0.0 => walls -= facing.dot(middle * Vec3::new(1.0, 0.0, 1.0)) / 11.0,
                    _ if middle.y >= 0.0 => floor += facing.y,
                    _ => skirts += facing.y,
                }
            }
        }
        assert_eq!(
            [floor, walls, skirts].map(f32::round),
            [22.0 * 22.0, 4.0 * 22.0 * 208.0, 4.0 * 22.0 - f32::from(style == Style::Smooth) * 2.0]
        );
    }
}

#[test]
fn a_shape_from_before_a_reset_does_not_count_as_current() {
    for (skirt_depth, radius) in [(0.0, 3.0), (0.1, 0.0)] {
        let (mut rig, zone) = (Rig::flat(40.0), [Zone::area(around(IVec3::new(4, -4, 4), 1))]);
        rig.world.set_zones(&zone);
        let mut rig = rig.settled();
        rig.budget = Duration::ZERO;
        rig.world.brush(&sphere([4.0, 0.0, 4.0], 2.0, AIR)).unwrap();
        rig.frame(0);
        rig.world.reset_colliders(skirt_depth);
        rig.world.brush(&sphere([4.0, 0.0, 4.0], radius, AIR)).unwrap();
        rig.world.set_zones(&zone);
        rig.frame(0);
        rig.settled().assert_current();
    }
}
