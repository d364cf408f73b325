//! LOD rings: which stride a chunk gets, and when that changes.

use glam::IVec3;
use quarry_voxel::{Cell, CellBox, Style};
use quarry_world::Interest;

use crate::rig::{EditShorthand, FRAME, Log, Rig, Screen, anchor};

/// Returns a small world that is wholly in view, with full detail for 40 cells and stride 2 for 80.
fn ringed(x: f64) -> Rig {
    let mut rig = Rig::flat(0.0);
    rig.world.restart(crate::disk::bounded(&quarry_terrain::Recipe::default(), 256));
    rig.set_distances(40.0, 0.0);
    move_to(&mut rig, x);
    rig.settled()
}

fn move_to(rig: &mut Rig, x: f64) {
    rig.world.set_interests(&[anchor(x, 4.0, 400.0)]);
}

fn frames(rig: &mut Rig, millis: u128) -> Vec<IVec3> {
    (0..millis / FRAME.as_millis()).flat_map(|_| rig.frame(usize::MAX).meshed).collect()
}

fn column(screen: &Screen, x: i32, z: i32) -> Vec<[u64; 4]> {
    (-3..5).map(|y| screen[&[x, y, z]]).collect()
}

#[test]
fn rings_are_squares_around_the_nearest_anchor() {
    let mut rig = ringed(4.0);
    let rings = rig.screen.clone();
    // Each of these views has a single stride around the origin.
    let [one, two, four] = [(0.0, 4.0), (700.0, -1000.0), (1.0, -1000.0)].map(|(detail, x)| {
        rig.set_distances(detail, 0.0);
        rig.world.set_interests(&[anchor(x, 4.0, 1400.0)]);
        rig.settle();
        rig.screen.clone()
    });
    for (x, z) in (-4..4).flat_map(|x| (-4..4).map(move |z| (x, z))) {
        let gap = |at: i32| (at * 32 - 7).max(-at * 32 - 31);
        let expected = match gap(x).max(gap(z)) {
            ..=40 => &one,
            41..=80 => &two,
            _ => &four,
        };
        assert!(column(&rings, x, z) == column(expected, x, z), "column {x}, {z}");
        assert!(
            column(&one, x, z) != column(&two, x, z) && column(&two, x, z) != column(&four, x, z)
        );
    }

    let held = CellBox::of_chunk(IVec3::new(3, 0, -4));
    rig.world.set_interests(&[
        anchor(-1000.0, 4.0, 1400.0),
        anchor(-100.0, 100.0, 1.0),
        Interest::Area(held),
    ]);
    rig.settle();
    for (x, z, expected) in [(-4, 3, &one), (3, -4, &one), (2, -4, &four)] {
        assert!(column(&rig.screen, x, z) == column(expected, x, z), "column {x}, {z}");
    }
}

#[test]
fn a_change_waits_half_a_second_and_moving_within_the_ring_does_not_restart_that() {
    let mut rig = ringed(4.0);
    move_to(&mut rig, 20.0);
    assert_eq!(frames(&mut rig, 480), []);
    move_to(&mut rig, 4.0);
    assert!(rig.world.is_settled() && frames(&mut rig, 1000).is_empty());

    move_to(&mut rig, 28.0);
    assert!(frames(&mut rig, 320).is_empty() && !rig.world.is_settled());
    move_to(&mut rig, 36.0);
    assert_eq!(frames(&mut rig, 176), []);
    let meshed = frames(&mut rig, 64);
    assert!(meshed.contains(&IVec3::new(2, 0, 0)));
    // Its neighbour was at full detail, and stays so.
    assert!(!meshed.contains(&IVec3::new(1, 0, 0)));
    rig.settle();
    assert!(rig.screen == ringed(36.0).screen);
}

#[test]
fn a_change_keeps_to_the_budget_and_an_edit_passes_it() {
    let mut rig = ringed(-100.0);
    move_to(&mut rig, 100.0);
    (0..34).for_each(|_| _ = rig.frame(0));
    assert!(rig.world.stats().queue_depth > 100);
    let top =
        rig.world.map_mut().surface_height(glam::DVec3::new(100.5, 0.0, 4.5)).unwrap() as i32 - 1;
    let cell = IVec3::new(100, top, 4);
    rig.world.set_cell(cell, Cell::EMPTY);
    assert!(rig.frame(0).meshed.contains(&quarry_voxel::chunk_of(cell)));
    assert!(rig.settle().iter().all(|log: &Log| log.uploads <= 70));
    rig.assert_current();
}

#[test]
fn the_smooth_style_has_no_rings() {
    let (mut rig, mut plain) = (ringed(4.0).styled(Style::Smooth).settled(), ringed(4.0));
    plain.set_distances(0.0, 0.0);
    move_to(&mut plain, 4.0);
    assert!(rig.screen == plain.styled(Style::Smooth).settled().screen);
    move_to(&mut rig, 100.0);
    assert!(rig.world.is_settled());
    assert!(rig.styled(Style::Blocky).settled().screen == ringed(100.0).screen);
}

#[test]
fn an_area_is_ready_only_in_full_detail_and_does_not_wait_for_that() {
    let (mut rig, held) = (ringed(-100.0), CellBox::of_chunk(IVec3::new(3, 0, 0)));
    assert_eq!(rig.world.unready(held, u64::MAX, false).count(), 0);
    rig.world.set_interests(&[anchor(-100.0, 4.0, 400.0), Interest::Area(held)]);
    assert_eq!(rig.world.unready(held, u64::MAX, false).count(), 1);
    frames(&mut rig, 32);
    assert_eq!(rig.world.unready(held, u64::MAX, false).count(), 0);
}
