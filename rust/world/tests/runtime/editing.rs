//! How edits reach the screen.

use std::time::Duration;

use glam::{DAffine3, DVec3, IVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quarry_voxel::{AIR, Brush, Cell, Shape, Stroke, Style};

use crate::rig::{EditShorthand, Rig, anchor, sphere};

const BRICK: Cell = Cell::full(6);

/// One thing that a game does between frames.
#[derive(Clone, Debug)]
enum Action {
    MoveAnchor(f64),
    Brush(Brush),
    Strike(IVec3, f64),
    SetCell(IVec3, Cell),
    Frame { budget_micros: u64, jobs: usize },
}

/// Returns cells at and beside chunk borders, where an edit reaches its neighbours' meshes.
fn cell_near_borders() -> impl Strategy<Value = IVec3> {
    let coordinate = (-2..3, -3..3).prop_map(|(chunk, offset)| chunk * 32 + offset);
    prop::array::uniform3(coordinate).prop_map(IVec3::from)
}

fn action() -> impl Strategy<Value = Action> {
    let type_id = || prop_oneof![Just(AIR), 2..9_u16];
    let radius = prop_oneof![6 => 0.0..20.0, 1 => Just(45.0)];
    let stroke = prop_oneof![
        Just(Stroke::Smooth),
        (2..9_u16).prop_map(Stroke::Paint),
        Just(Stroke::Fill(AIR))
    ];
    let capsule = |(at, stroke): (IVec3, Stroke)| {
        let shape = Shape::capsule(DAffine3::IDENTITY, at.as_dvec3(), at.as_dvec3() + 5.0, 4.0);
        Action::Brush(Brush::new(shape, stroke, 0.3))
    };
    prop_oneof![
        1 => (-50.0..50.0).prop_map(Action::MoveAnchor),
        7 => (cell_near_borders(), radius, type_id())
            .prop_map(|(at, radius, id)| Action::Brush(sphere(at.as_dvec3(), radius, id))),
        2 => (cell_near_borders(), stroke).prop_map(capsule),
        4 => (cell_near_borders(), 0.0..6.0).prop_map(|(at, power)| Action::Strike(at, power)),
        12 => (cell_near_borders(), any::<u8>(), type_id())
            .prop_map(|(at, density, id)| Action::SetCell(at, Cell::new(density, id))),
        13 => (0..3_u64, 0..12_usize)
            .prop_map(|(share, jobs)| Action::Frame { budget_micros: share * 200, jobs }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn after_any_sequence_of_edits_and_frames_every_mesh_equals_a_rebuild(
        style in prop_oneof![Just(Style::Blocky), Just(Style::Smooth)],
        actions in prop::collection::vec(action(), 1..600),
    ) {
        let mut rig = Rig::hills(48.0).styled(style);
        for action in actions {
            match action {
                Action::MoveAnchor(x) => rig.world.set_interests(&[anchor(x, 0.0, 48.0)]),
                Action::Brush(brush) => _ = rig.world.brush(&brush).unwrap(),
                Action::Strike(at, power) => _ = rig.world.strike(at, power),
                Action::SetCell(at, cell) => _ = rig.world.set_cell(at, cell),
                Action::Frame { budget_micros, jobs } => {
                    rig.budget = Duration::from_micros(budget_micros);
                    rig.frame(jobs);
                }
            }
        }
        rig.settled().assert_current();
    }
}

#[test]
fn an_edit_invalidates_the_chunks_that_read_its_cell() {
    let mut rig = Rig::flat(64.0).settled();
    for (at, chunks) in
        [([5, 5, 5], 1), ([1, 30, 1], 1), ([0, 5, 5], 2), ([31, 31, 5], 4), ([-1, 0, -32], 8)]
    {
        rig.world.set_cell(at.into(), BRICK);
        assert_eq!(rig.frame(0).meshed.len(), chunks, "at {at:?}");
        rig.assert_current();
    }
    rig.world.set_cell(IVec3::splat(5), Cell::new(200, BRICK.type_id()));
    assert!(rig.world.is_settled(), "cubes do not show density");
}

#[test]
fn a_thousand_edits_to_a_chunk_make_bounded_work() {
    let mut rig = Rig::flat(20.0).settled();
    let before = rig.world.stats();
    // With no budget the edits go to the workers, which here never get to them.
    rig.budget = Duration::ZERO;
    for i in 0..1000 {
        rig.world.set_cell(IVec3::new(1 + i % 30, 1 + i / 900, 1 + i / 30 % 30), BRICK);
        rig.frame(0);
    }
    rig.settle();
    let after = rig.world.stats();
    assert_eq!((after.jobs_started - before.jobs_started, after.coalesced_edits), (2, 998));
    assert_eq!(after.accepted_revision, 1000);
    rig.assert_current();
}

#[test]
fn a_dig_shows_at_once_while_thousands_of_chunks_wait() {
    let mut rig = Rig::flat(1024.0);
    rig.frame(80);
    rig.frame(0);
    assert!(rig.world.stats().queue_depth > 20_000);
    rig.world.brush(&sphere([0.0; 3], 3.0, AIR)).unwrap();
    assert_eq!(rig.frame(0).meshed.len(), 8);
    rig.assert_current();
    // Where no cells are loaded yet, it goes to a worker, ahead of the chunks' first jobs.
    rig.world.brush(&sphere([96.0, 0.0, 0.0], 3.0, AIR)).unwrap();
    assert_eq!([1, 0].map(|jobs| rig.frame(jobs).meshed.len()), [0, 8]);
    rig.assert_current();
    // So does a larger one.
    rig.world.brush(&sphere([16.0, -16.0, 16.0], 30.0, AIR)).unwrap();
    rig.frame(1);
    assert_eq!(rig.frame(0).meshed.len(), 27);
}

#[test]
fn the_screen_is_always_the_world_at_some_recent_moment() {
    // Digging every frame, over the same 8 or 27 chunks, with workers that are slow or quick.
    for (radius, budget, jobs) in [(2.0, 2000, 0), (2.0, 0, 1), (22.0, 2000, 1)] {
        let mut rig = Rig::flat(64.0).settled();
        rig.budget = Duration::from_micros(budget);
        let center =
            if radius < 16.0 { DVec3::new(0.0, -32.0, 0.0) } else { DVec3::new(16.0, -48.0, 16.0) };
        let mut history = vec![rig.rebuilt()];
        for step in 1..30 {
            rig.world.brush(&sphere(center, radius + f64::from(step) * 0.4, AIR)).unwrap();
            history.push(rig.rebuilt());
            rig.frame(jobs);
            assert!(history.iter().rev().take(2).any(|past| *past == rig.screen), "at step {step}");
        }
    }
}

#[test]
fn edits_that_share_a_chunk_show_together() {
    let mut rig = Rig::flat(100.0).settled();
    rig.budget = Duration::ZERO;
    for x in [0, 64, 32] {
        rig.world.set_cell(IVec3::new(x, 5, 5), BRICK);
    }
    rig.frame(1);
    assert_eq!(rig.frame(0).meshed.len(), 4);
}

#[test]
fn endless_digging_does_not_halt_streaming() {
    let mut rig = Rig::flat(128.0).settled();
    rig.world.set_interests(&[anchor(0.0, 0.0, 128.0), anchor(5000.0, 0.0, 1.0)]);
    for frame in 0.. {
        rig.world.brush(&sphere([0.0, -40.0, 0.0], 50.0, frame % 2 * 6)).unwrap();
        rig.frame(4);
        if rig.shows([156, 0, 0]) {
            break;
        }
        assert!(frame < 20, "nothing was loaded");
    }
}

#[test]
fn a_hole_is_still_there_after_going_far_away() {
    let mut rig = Rig::hills(40.0).settled();
    let untouched = rig.screen.clone();
    rig.world.brush(&sphere([0.0, -20.0, 0.0], 12.0, AIR)).unwrap();
    rig.settle();
    let dug = rig.screen.clone();
    for x in [4000.0, 0.0] {
        rig.world.set_interests(&[anchor(x, 0.0, 40.0)]);
        rig.settle();
    }
    assert!(rig.screen == dug && dug != untouched);
}
