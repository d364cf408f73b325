//! Chunks coming and going.

use std::time::Duration;

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_terrain::Recipe;
use quarry_voxel::{AIR, CellBox, HORIZONTAL_LIMIT};
use quarry_world::{Interest, World, Zone};

use crate::rig::{EditShorthand, Rig, UPLOAD, anchor, generator, sphere};

#[test]
fn a_view_is_a_disc_that_reaches_as_far_up_and_down() {
    let center = DVec3::new(-45.5, 70.0, 13.0);
    let rig = Rig::new(&Recipe::flat(0), &[Interest::Anchor { center, radius: 100.0 }]).settled();
    for chunk in CellBox::sized(IVec3::splat(-8), IVec3::splat(16)).iter() {
        let cells = CellBox::of_chunk(chunk);
        let gap = center.clamp(cells.min.as_dvec3(), cells.max.as_dvec3()) - center;
        let distance = gap.xz().length().max(gap.y.abs());
        let in_world = (-3..5).contains(&chunk.y);
        assert!(rig.shows(chunk.into()) || distance >= 100.0 || !in_world, "{chunk} is missing");
        assert!(!rig.shows(chunk.into()) || distance < 112.0 && in_world, "{chunk} is not wanted");
    }
}

#[test]
fn chunks_load_once_from_near_to_far_and_it_settles_once() {
    let mut rig = Rig::flat(300.0);
    let logs = rig.settle();
    let loaded: Vec<_> = logs.iter().flat_map(|log| &log.loaded).collect();
    assert_eq!(loaded.len(), rig.screen.len());
    let distance = |chunk: &IVec3| (chunk.xz() * 32 + 16 - 4).as_dvec2().length() as u32;
    assert!(loaded.iter().map(|chunk| distance(chunk)).is_sorted());
    assert_eq!(logs.iter().position(|log| log.settled), Some(logs.len() - 1));
    assert!(!rig.frame(0).settled);
    let stats = rig.world.stats();
    assert_eq!((stats.queue_depth, stats.resident_chunks), (0, loaded.len()));
    // One quad for each column: the underside of the world has none.
    assert_eq!((stats.meshes, stats.triangles), (loaded.len() / 8, loaded.len() / 4));
}

#[test]
fn the_worlds_outer_sides_are_never_meshed() {
    let edge = f64::from(HORIZONTAL_LIMIT);
    let mut rig = Rig::new(&Recipe::flat(0), &[anchor(edge, -edge, 16.0)]).settled();
    assert_eq!(rig.screen.len(), 2);
    let mut bounds = Vec::new();
    rig.world.rebuild_octants(|_, [_, cubes, _], _| {
        bounds.extend(cubes.surfaces().map(|_| cubes.bounds.size()))
    });
    assert_eq!(bounds, [IVec3::new(32, 0, 32)]);
}

#[test]
fn any_number_of_workers_shows_what_no_threads_do() {
    let [none, one, many] = [0, 1, 5].map(|threads| {
        let mut rig = Rig::hills(96.0);
        rig.world.set_threads(threads).unwrap();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..60 {
            let center = [(); 3].map(|()| random.f64() * 120.0 - 60.0);
            rig.world.brush(&sphere(center, random.f64() * 20.0, random.u16(..2) * 6)).unwrap();
            rig.frame(if threads == 0 { 9 } else { 0 });
        }
        rig.settled().screen
    });
    assert!(none.len() > 200 && none == one && none == many);
}

#[test]
fn workers_can_be_replaced_and_dropped_in_mid_stream() {
    let mut rig = Rig::hills(128.0);
    for threads in [3, 1, 0, 4] {
        rig.world.set_threads(threads).unwrap();
        rig.frame(0);
    }
    rig.settled().assert_current();

    // Dropping joins the workers, whether they are busy or held up by results that nobody takes.
    for pause in [0, 300] {
        let mut rig = Rig::hills(1024.0);
        rig.world.set_threads(2).unwrap();
        rig.frame(0);
        std::thread::sleep(Duration::from_millis(pause));
        assert!(!rig.world.is_settled());
    }
}

#[test]
fn a_result_from_before_an_unload_is_rejected() {
    let mut rig = Rig::flat(20.0);
    rig.frame(usize::MAX);
    let finished = rig.world.stats().jobs_started;
    // The results stay uncollected only if nothing runs between, so leave and edit in one frame.
    rig.world.set_interests(&[]);
    rig.frame(0);
    assert_eq!((rig.world.stats().stale_results, rig.screen.len()), (finished, 0));

    // This time the old jobs finish after the chunks are back, with a hole in them.
    rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
    rig.frame(0);
    rig.world.set_interests(&[]);
    rig.frame(0);
    rig.world.brush(&sphere(DVec3::ZERO, 5.0, AIR)).unwrap();
    rig.world.set_interests(&[anchor(0.0, 0.0, 20.0)]);
    // Each chunk has a job that loads its cells, and one that meshes them.
    rig.frame(2 * finished as usize);
    assert!(rig.frame(0).meshed.is_empty());
    assert_eq!(rig.world.stats().stale_results, 2 * finished);
    rig.settled().assert_current();
}

#[test]
fn cancelled_jobs_generate_nothing() {
    let mut rig = Rig::hills(64.0);
    rig.frame(0);
    rig.world.set_interests(&[]);
    rig.frame(0);
    assert_eq!(rig.work(5), 5);
    assert_eq!(rig.world.stats().cell_bytes, 0);
}

#[test]
fn a_restart_replaces_every_chunk_and_forgets_the_edits() {
    let mut rig = Rig::new(&Recipe::flat(9), &[anchor(0.0, 0.0, 100.0)]).settled();
    rig.world.brush(&sphere(DVec3::ZERO, 40.0, AIR)).unwrap();
    rig.frame(3);
    let old = rig.screen.len();
    rig.world.restart(generator(&Recipe::default(), 11));
    let logs = rig.settle();
    assert_eq!(logs.iter().map(|log| log.unloaded.len()).sum::<usize>(), old);
    assert!(rig.screen == Rig::hills(100.0).settled().screen);
}

#[test]
fn hovering_at_a_border_loads_and_unloads_nothing() {
    for x in (0..64).step_by(8).map(f64::from) {
        let mut rig = Rig::flat(70.0);
        let mut visit = |step: i32| {
            let offset = f64::from(step % 2) * 2.0 - 1.0;
            rig.world.set_interests(&[anchor(x + offset, offset, 70.0)]);
            rig.settle().len()
        };
        assert!(visit(0) + visit(1) > 0);
        assert_eq!((2..8).map(visit).sum::<usize>(), 0);
    }
}

#[test]
fn what_a_living_anchor_or_an_area_needs_stays() {
    let (home, area) =
        (anchor(0.0, 0.0, 64.0), CellBox::sized(IVec3::new(-900, -5, 7), IVec3::splat(40)));
    let mut rig = Rig::new(&Recipe::flat(0), &[home, Interest::Area(area)]).settled();
    let needed = rig.screen.clone();
    assert_eq!(rig.world.unready(area, u64::MAX, false).count(), 0);
    for other in [Some(5000.0), Some(40.0), Some(0.0), None] {
        let others = other.map(|x| anchor(x, 0.0, 100.0));
        rig.world.set_interests(
            &[home, Interest::Area(area)].into_iter().chain(others).collect::<Vec<_>>(),
        );
        let logs = rig.settle();
        assert!(
            logs.iter().flat_map(|log| &log.unloaded).all(|c| !needed.contains_key(&c.to_array()))
        );
    }
    rig.world.set_interests(&[]);
    rig.settle();
    assert_eq!((rig.screen.len(), rig.world.stats().cell_bytes), (0, 0));
}

#[test]
fn frames_and_queues_are_bounded() {
    let mut rig = Rig::hills(400.0);
    rig.budget = UPLOAD * 10;
    let mut held_up = false;
    for _ in 0..60 {
        assert!(rig.frame(usize::MAX).uploads <= 10 + 2, "a chunk's three surfaces go together");
        let stats = rig.world.stats();
        assert!(stats.jobs_started as usize - stats.resident_chunks <= 768);
        assert!(stats.result_bytes < 13 << 20);
        held_up |= stats.result_bytes >= 12 << 20;
    }
    assert!(held_up, "the results never filled their queue");
    rig.budget = Duration::from_secs(1);
    rig.settle();
    assert_eq!(rig.world.stats().jobs_started as usize, rig.screen.len(), "a result was dropped");
    rig.world.set_interests(&[]);
    assert_eq!(rig.frame(0).unloaded.len(), 128);
}

#[test]
fn a_budget_of_nothing_still_settles() {
    let mut rig = Rig::hills(40.0);
    rig.budget = Duration::ZERO;
    rig.settle();
    rig.world.brush(&sphere(DVec3::ZERO, 9.0, 6)).unwrap();
    rig.world.set_interests(&[anchor(60.0, 0.0, 40.0)]);
    rig.settled().assert_current();
}

#[test]
fn far_chunks_are_not_starved_by_an_anchor_that_always_has_nearer_ones() {
    let mut rig = Rig::flat(0.0);
    let furthest = [8, 0, 0];
    for frame in 1.. {
        let restless = anchor(f64::from(frame) * 1000.0, 9000.0, 200.0);
        rig.world.set_interests(&[anchor(0.0, 0.0, 256.0), restless]);
        rig.frame(400);
        if rig.shows(furthest) {
            break;
        }
        assert!(frame < 200, "the far chunk never came");
    }
}

#[test]
fn a_view_that_needs_too_much_memory_is_reduced() {
    let mut rig = Rig::hills(2048.0);
    rig.world.set_memory_ceiling(24 << 20);
    let reach = rig.settle().iter().filter_map(|log| log.view_limit).min().unwrap();
    assert!((65..256).contains(&reach), "{reach}");
    assert!(rig.shows([1, 0, 1]) && rig.world.stats().cell_bytes < 24 << 20);
}

#[test]
fn a_world_without_a_view_loads_and_collides_and_meshes_nothing() {
    let mut rig = Rig::flat(0.0);
    rig.world = World::without_view(generator(&Recipe::flat(0), 11));
    rig.world.set_interests(&[anchor(0.0, 0.0, 64.0)]);
    rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 16.0)]);
    let near = CellBox::sized(IVec3::splat(-32), IVec3::splat(64));
    assert_eq!(rig.world.unready(near, 0, false).count(), 8);
    rig.settle();
    assert!(near.chunks().iter().all(|chunk| rig.world.map().loaded_chunk(chunk).is_some()));

    let level = rig.colliders.clone();
    rig.world.brush(&sphere(DVec3::ZERO, 5.0, AIR)).unwrap();
    rig.settle();
    assert!(!level.is_empty() && rig.colliders != level);
    assert_eq!(rig.world.stale_colliders(), []);
    assert_eq!((rig.screen.len(), rig.world.stats().jobs_started), (0, 0));
}

#[test]
fn a_dig_after_a_teleport_generates_only_the_chunks_that_it_touches() {
    let mut rig = Rig::hills(100.0).settled();
    let generated = |rig: &Rig| rig.world.map().generator().stage_runs()[0];
    let before = generated(&rig);
    rig.world.set_interests(&[anchor(8016.0, 16.0, 100.0)]);
    rig.frame(0);
    assert!(!rig.world.brush(&sphere([8016.0, -48.0, 16.0], 9.0, 6)).unwrap().cells.is_empty());
    (0..3).for_each(|_| _ = rig.frame(0));
    assert_eq!(generated(&rig) - before, 1);
    rig.settled().assert_current();
}
