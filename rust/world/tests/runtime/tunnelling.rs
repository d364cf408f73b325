//! Putting back bodies that have passed through the ground.

use glam::{DAffine3, DVec3};
use quarry_voxel::Style;
use quarry_world::{BodySample, Correction, GridTransform};

use crate::rig::Rig;

const RADIUS: f64 = 0.25;
const TICK: f64 = 1.0 / 60.0;
/// The height of the flat ground, in metres.
const GROUND: f64 = 10.0;

fn grid(cell_size: f64) -> GridTransform {
    GridTransform::new(DAffine3::from_translation(DVec3::Y * GROUND), cell_size).unwrap()
}

/// Returns a ball before and after a step between two heights above the ground.
fn fall(from: f64, to: f64) -> [BodySample; 2] {
    let velocity = DVec3::Y * (to - from) / TICK;
    [from, to].map(|height| {
        let core = DVec3::new(0.3, GROUND + height, 0.3);
        let size = DVec3::splat(2.0 * RADIUS);
        let top_speed = velocity.length();
        BodySample { low: core - RADIUS, size, core, radius: RADIUS, velocity, top_speed }
    })
}

/// Returns the heights above the ground at which a character and a rigid body are put back.
fn corrected(style: Style, cell_size: f64, [before, after]: [BodySample; 2]) -> [Option<f64>; 2] {
    let mut rig = Rig::flat(0.0).styled(style);
    [Correction::of_character, Correction::of_rigid_body].map(|correct| {
        let correction = correct(rig.world.map_mut(), &grid(cell_size), &before, &after)?;
        Some(after.core.y + correction.shift.y - GROUND)
    })
}

#[test]
fn a_character_ends_on_the_ground_and_a_rigid_body_just_in_it() {
    for style in [Style::Blocky, Style::Smooth] {
        for (cell_size, depth) in [(1.0, 0.1), (1.0, 40.0), (0.25, 3.0)] {
            let heights = corrected(style, cell_size, fall(3.0, -depth)).map(Option::unwrap);
            let shares = heights.map(|height| (height / RADIUS * 10.0).round() / 10.0);
            assert_eq!(shares, [1.0, 0.9], "{style:?}, cells of {cell_size} m, {depth} m deep");
        }
    }
}

#[test]
fn a_body_that_lands_or_stays_in_the_air_is_left_to_the_engine() {
    for to in [2.0, RADIUS, RADIUS * 0.8] {
        assert_eq!(corrected(Style::Blocky, 1.0, fall(3.0, to)), [None, None], "at {to}");
    }
}

#[test]
fn a_rigid_body_that_is_pushed_in_from_the_surface_is_lifted_and_stopped() {
    let [before, after] = fall(0.005, -1.0);
    let mut rig = Rig::flat(0.0);
    let correction = Correction::of_rigid_body(rig.world.map_mut(), &grid(1.0), &before, &after);
    let correction = correction.unwrap();
    assert_eq!(correction.velocity, Some(DVec3::ZERO));
    assert!((after.core.y + correction.shift.y - GROUND - RADIUS).abs() < 0.01);
}

#[test]
fn a_jump_that_no_speed_explains_is_a_teleport() {
    let [before, after] = fall(3.0, -3.0);
    assert!(before.can_reach(&after, TICK));
    let [before, after] = [before, after].map(|it| BodySample { top_speed: 5.0, ..it });
    assert!(!before.can_reach(&after, TICK));
}
