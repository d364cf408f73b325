//! Keeping ground under physics bodies, with a stand-in for the engine's step.

use glam::{DAffine3, DVec3, IVec3};
use quarry_voxel::{Cell, CellBox, cell_at};
use quarry_world::{
    BodyGuard, BodyKind, BodySample, Correction, GridTransform, Ground, Map, TickPhase, TrackedBody,
};

use crate::rig::{EditShorthand, Rig};

const RADIUS: f64 = 0.25;
const TICK: f64 = 1.0 / 60.0;
const GRAVITY: DVec3 = DVec3::new(0.0, -10.0, 0.0);
const STONE: u16 = 2;

/// Flat ground at a height of 0, and the boxes whose colliders have been asked for.
struct Floor {
    rig: Rig,
    built: Vec<CellBox>,
}

impl Ground for Floor {
    fn cells(&mut self) -> &mut Map {
        self.rig.world.map_mut()
    }

    fn has_colliders(&mut self, cells: CellBox) -> bool {
        self.built.iter().any(|built| built.intersection(cells) == cells)
    }

    fn build_colliders(&mut self, cells: CellBox) {
        self.built.push(cells.grown(1));
    }
}

impl Floor {
    fn new() -> Self {
        Self { rig: Rig::flat(0.0), built: Vec::new() }
    }

    fn is_built_at(&mut self, point: DVec3) -> bool {
        self.has_colliders(CellBox::sized(cell_at(point), IVec3::ONE))
    }

    /// Runs the pass that follows whatever moves some bodies of one kind, each of which has a new sample.
    fn pass(
        &mut self,
        bodies: &mut [TrackedBody],
        samples: &[BodySample],
    ) -> Vec<Option<Correction>> {
        let is_rigid = bodies[0].kind() == BodyKind::Rigid;
        let phase = if is_rigid { TickPhase::BeforeScripts } else { TickPhase::AfterScripts };
        let mut guard = new_guard(phase, false);
        let each = bodies.iter_mut().zip(samples).map(|(body, &sample)| {
            let before = body.record(Some(sample), TICK);
            guard.guard_body(self, body, before, || GRAVITY)
        });
        each.collect()
    }

    /// Returns the height at which a new body ends, after it has been seen with each of some samples.
    fn height_after(&mut self, kind: BodyKind, [first, second]: [BodySample; 2]) -> f64 {
        let body = &mut [TrackedBody::new(kind)];
        assert!(self.pass(body, &[first])[0].is_none());
        second.core.y + self.pass(body, &[second])[0].map_or(0.0, |it| it.shift.y)
    }
}

fn new_guard(phase: TickPhase, is_rebuilt: bool) -> BodyGuard {
    BodyGuard::new(GridTransform::new(DAffine3::IDENTITY, 1.0).unwrap(), phase, TICK, is_rebuilt)
}

fn ball(core: DVec3, velocity: DVec3) -> BodySample {
    let size = DVec3::splat(2.0 * RADIUS);
    BodySample {
        low: core - RADIUS,
        size,
        core,
        radius: RADIUS,
        velocity,
        top_speed: velocity.length(),
    }
}

fn over_origin(height: f64) -> DVec3 {
    DVec3::new(0.5, height, 0.5)
}

#[test]
fn a_crowd_gets_its_colliders_in_turns_and_nobody_falls_meanwhile() {
    let mut floor = Floor::new();
    let starts = Vec::from_iter((0..40).map(|at| DVec3::new(20.0 * f64::from(at), 5.0, 0.0)));
    let mut bodies = Vec::from_iter(starts.iter().map(|_| TrackedBody::new(BodyKind::Rigid)));
    let mut samples = Vec::from_iter(starts.iter().map(|&at| ball(at, DVec3::ZERO)));
    let mut grounded = Vec::new();
    for _ in 0..3 {
        let had_ground = Vec::from_iter(starts.iter().map(|&at| floor.is_built_at(at)));
        let corrections = floor.pass(&mut bodies, &samples);
        for (at, sample) in samples.iter_mut().enumerate() {
            let core = sample.core + corrections[at].map_or(DVec3::ZERO, |it| it.shift);
            let velocity = corrections[at].and_then(|it| it.velocity).unwrap_or(sample.velocity);
            assert_eq!(core.distance(starts[at]) + velocity.length() > 1e-9, had_ground[at]);
            let velocity = velocity + GRAVITY * TICK;
            *sample = ball(core + velocity * TICK, velocity);
        }
        grounded.push(starts.iter().filter(|&&at| floor.is_built_at(at)).count());
    }
    assert_eq!(grounded, [16, 32, 40]);
}

#[test]
fn a_body_that_steps_into_the_ground_is_put_back_and_one_that_is_placed_there_is_not() {
    let step = |speed: f64| {
        [ball(over_origin(10.0), DVec3::ZERO), ball(over_origin(-2.0), DVec3::NEG_Y * speed)]
    };
    let heights = |speed| {
        [BodyKind::Rigid, BodyKind::Character, BodyKind::Area]
            .map(|kind| (Floor::new().height_after(kind, step(speed)) * 10.0).floor())
    };
    assert_eq!(heights(12.0 / TICK), [2.0, 2.0, -20.0]);
    assert_eq!(heights(0.0), [-20.0; 3]);
}

#[test]
fn an_edit_lifts_a_body_that_it_buries_and_leaves_an_area() {
    for (kind, is_lifted) in
        [(BodyKind::Rigid, true), (BodyKind::Character, true), (BodyKind::Area, false)]
    {
        let mut floor = Floor::new();
        let body = &mut [TrackedBody::new(kind)];
        let sample = [ball(over_origin(0.7), DVec3::ZERO)];
        floor.pass(body, &sample);
        floor.rig.world.set_cell(IVec3::ZERO, Cell::full(STONE));
        assert!(body[0].may_be_buried(floor.cells().version()));
        let lift = floor.pass(body, &sample)[0].map(|it| it.shift.y);
        assert_eq!(lift.is_some_and(|it| (0.54..0.6).contains(&it)), is_lifted, "{lift:?}");
        assert!(!body[0].may_be_buried(floor.cells().version()));
    }
}

#[test]
fn a_characters_speed_is_measured_from_its_places_unless_it_is_teleported() {
    let mut floor = Floor::new();
    let body = &mut [TrackedBody::new(BodyKind::Character)];
    let speeds = [0.0, 0.25, 100.0].map(|x| {
        floor.pass(body, &[ball(DVec3::new(x, 1.0, 0.0), DVec3::ZERO)]);
        body[0].measured_velocity().x.round()
    });
    assert_eq!(speeds, [0.0, 15.0, 0.0]);
    assert!(floor.is_built_at(DVec3::new(100.0, 0.0, 0.0)));
}

#[test]
fn after_scripts_a_rigid_body_is_looked_at_only_if_it_or_the_colliders_have_changed() {
    for (height, is_rebuilt, is_guarded) in
        [(5.0, false, false), (5.1, false, true), (5.0, true, true)]
    {
        let mut floor = Floor::new();
        let bodies = &mut [TrackedBody::new(BodyKind::Rigid)];
        floor.pass(bodies, &[ball(over_origin(5.0), DVec3::ZERO)]);
        floor.built.clear();
        let before = bodies[0].record(Some(ball(over_origin(height), DVec3::ZERO)), TICK);
        let mut guard = new_guard(TickPhase::AfterScripts, is_rebuilt);
        assert!(guard.guard_body(&mut floor, &mut bodies[0], before, || GRAVITY).is_none());
        assert_eq!(floor.is_built_at(over_origin(height)), is_guarded);
    }
}

#[test]
fn an_anchor_gets_colliders_within_its_distance_and_three_metres() {
    let reaches = [0.0, 1.0, 32.0].map(|distance| {
        let mut floor = Floor::new();
        new_guard(TickPhase::BeforeScripts, false).guard_anchor(
            &mut floor,
            over_origin(0.5),
            distance,
        );
        floor.built.first().map(|cells| cells.grown(-1).max.x - 1)
    });
    assert_eq!(reaches, [None, Some(1), Some(3)]);
}
