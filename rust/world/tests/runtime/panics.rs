//! A panic in any kind of job is reported, and the worker goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec3;
use quarry_terrain::{Recipe, Script, Stage};
use quarry_voxel::{AIR, Cell, Chunk};

use crate::baking::bake;
use crate::disk::{Disk, bounded};
use crate::rig::{EditShorthand, Rig, anchor};

/// Returns a world of stone below y = 0 with one worker, whose generator panics while the flag is set.
fn fragile() -> (Rig, Arc<AtomicBool>) {
    let is_broken = Arc::new(AtomicBool::new(false));
    let flag = is_broken.clone();
    let script = Script::new("fragile".into(), move |input| {
        assert!(!flag.load(Relaxed), "the generator broke");
        Some(Chunk::filled(Cell::full(if input.chunk.y < 0 { 2 } else { AIR })))
    });
    let mut rig = Rig::flat(0.0);
    rig.world.restart(bounded(&Recipe { stages: vec![Stage::Script(script)] }, 512));
    rig.world.set_threads(1).unwrap();
    rig.failures = Some(Vec::new());
    (rig, is_broken)
}

/// Breaks the generator until the world has reported a panic of each activity, and then repairs it.
fn expect_panics(rig: &mut Rig, is_broken: &AtomicBool, activities: &[&str]) {
    is_broken.store(true, Relaxed);
    rig.until(|rig| {
        let failures = rig.failures.as_deref().unwrap_or_default();
        activities.iter().all(|activity| {
            failures.iter().any(|it| it.starts_with(activity) && it.ends_with("generator broke"))
        })
    });
    is_broken.store(false, Relaxed);
}

fn assert_worker_goes_on(rig: &mut Rig) {
    rig.world.set_interests(&[anchor(-200.0, -200.0, 20.0)]);
    rig.settle();
    assert_ne!(rig.screen[&[-7, -1, -7]], [0; 4]);
}

#[test]
fn while_loading_and_meshing() {
    let (mut rig, is_broken) = fragile();
    rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
    expect_panics(&mut rig, &is_broken, &["loading cells", "meshing chunk"]);
    assert_worker_goes_on(&mut rig);
}

#[test]
fn while_building_far_tiles() {
    let (mut rig, is_broken) = fragile();
    rig.set_distances(0.0, 2000.0);
    rig.world.set_interests(&[anchor(900.0, 0.0, 8.0)]);
    expect_panics(&mut rig, &is_broken, &["building a far tile"]);
    assert_worker_goes_on(&mut rig);
}

#[test]
fn while_checking_for_collapse() {
    let (mut rig, is_broken) = fragile();
    rig.world.set_collapse(true, 8);
    rig.world.set_cell(IVec3::new(0, -1, 0), Cell::EMPTY);
    expect_panics(&mut rig, &is_broken, &["a collapse check"]);
    assert_worker_goes_on(&mut rig);
}

#[test]
fn while_baking() {
    let (disk, (rig, is_broken)) = (Disk::new(), fragile());
    let mut rig = rig.saved_at(&disk.path("w"));
    rig.world.flush().unwrap();
    is_broken.store(true, Relaxed);
    let mut broken = rig.world.bake().unwrap();
    let error = loop {
        rig.frame(0);
        match rig.world.advance_bake(&mut broken) {
            Ok(progress) => assert_eq!(progress, 0.0),
            Err(error) => break error,
        }
    };
    assert!(error.message.ends_with("a bake panicked: the generator broke"), "{error:?}");
    assert_eq!(rig.save_errors().len(), 1);
    is_broken.store(false, Relaxed);
    bake(&mut rig).unwrap();
}
