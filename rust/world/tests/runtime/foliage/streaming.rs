//! What is drawn, and what gets colliders and scenes, as anchors move.

use super::*;

#[test]
fn a_forest_thins_out_to_its_view_distance_and_ends_with_the_terrain() {
    let forest = FoliageSettings {
        view_distance: 1100.0,
        lod_distance: 80.0,
        has_distant_mesh: true,
        ..settings(0.01)
    };
    let mut rig = Rig::flat(128.0).planted(&forest).settled();
    let distances = |rig: &Rig| Vec::from_iter(rig.foliage.drawn().map(|it| it.position.length()));
    let furthest = distances(&rig).into_iter().fold(0.0, f64::max);
    assert!((100.0..128.0 + 32.0).contains(&furthest), "{furthest}");

    rig.set_distances(0.0, 2000.0);
    rig.world.set_interests(&[anchor(0.0, 0.0, 128.0)]);
    rig.settle();
    let density = |from: f64| {
        let count =
            distances(&rig).into_iter().filter(|it| (from..from + 100.0).contains(it)).count();
        count as f64 / (std::f64::consts::TAU * (from + 50.0) * 100.0) / 0.01
    };
    let densities = [200.0, 600.0, 950.0, 1500.0].map(density);
    assert!(
        densities[0] > 0.95 && densities[1] < 0.8 && densities[2] > 0.1 && densities[3] == 0.0,
        "{densities:?}"
    );
    assert!(rig.foliage.parts.len() < 200);
    assert!(rig.foliage.drawn().all(|it| it.is_distant == (it.position.length() > 80.0)
        || it.position.length() < 180.0 && !it.is_distant));
    rig.assert_draws(around(200));
}

#[test]
fn a_flight_leaves_what_a_fresh_world_would_draw_and_hovering_uploads_nothing() {
    let grass = FoliageSettings { view_distance: 160.0, ..settings(0.3) };
    let mut rig = Rig::hills(160.0).planted(&grass);
    let at = |step: i32| Interest::Anchor {
        center: DVec3::new(-9.0, 2.0, 5.0) * f64::from(step),
        radius: 160.0,
    };
    for step in (0..30).rev() {
        rig.world.set_interests(&[at(step)]);
        rig.frame(step as usize % 7 * 20);
    }
    rig.settle();
    rig.assert_draws(CellBox::new(IVec3::splat(-30), IVec3::splat(30)));
    let uploads = rig.foliage.uploads;
    for step in 0..20 {
        rig.world.set_interests(&[anchor(f64::from(step % 2) * 3.0, 0.0, 160.0)]);
        rig.frame(usize::MAX);
    }
    assert_eq!(rig.foliage.uploads, uploads);
    rig.world.set_interests(&[]);
    rig.settle();
    assert!(rig.foliage.parts.is_empty());
}

#[test]
fn a_dense_tile_is_drawn_in_parts() {
    let mut rig = Rig::flat(32.0)
        .planted(&FoliageSettings { view_distance: 60.0, ..settings(30.0) })
        .settled();
    assert!(rig.foliage.parts.values().all(|part| part.instances.len() < 7000));
    rig.assert_draws(around(12));
}

#[test]
fn a_body_gets_colliders_at_once_and_scenes_stay_near_anchors() {
    let trees = FoliageSettings {
        is_drawn: false,
        has_scene: true,
        collider_reach: Some(6),
        ..settings(0.02)
    };
    let mut rig = Rig::flat(0.0).planted(&trees).settled();
    let scenes = BTreeSet::from_iter(rig.foliage.scenes.values().map(|it| foot(it.translation)));
    assert!(scenes.is_superset(&rig.feet(around(22))) && scenes.is_subset(&rig.feet(around(65))));
    assert!(rig.foliage.parts.is_empty() && rig.foliage.colliders.is_empty());

    let body = CellBox::sized(IVec3::new(5000, 0, 0), IVec3::splat(2));
    assert!(!rig.world.has_colliders(body));
    rig.build_colliders(body);
    let near = rig.feet(body.grown(6));
    assert!(
        rig.world.has_colliders(body)
            && !near.is_empty()
            && rig.foliage.collider_feet().is_superset(&near)
    );

    rig.world.set_zones(&[Zone::anchor(DVec3::ZERO, 8.0)]);
    rig.world.set_interests(&[]);
    rig.settle();
    assert!(rig.foliage.scenes.is_empty() && rig.foliage.collider_feet().is_disjoint(&near));
}

#[test]
fn colliders_that_a_body_needs_before_a_new_worlds_first_frame_stay() {
    let mut rig =
        Rig::flat(0.0).planted(&FoliageSettings { collider_reach: Some(1), ..settings(0.1) });
    let body = CellBox::sized(IVec3::ZERO, IVec3::ONE).grown(6);
    for seed in [1, 2] {
        rig.world.restart(generator(&Recipe::flat(0), seed));
        rig.world.set_zones(&[Zone::body(body)]);
        rig.build_colliders(body);
        rig.settle();
        let colliders = rig.foliage.collider_feet();
        assert!(
            colliders.is_superset(&rig.feet(body)) && colliders.is_subset(&rig.feet(around(64)))
        );
    }
}
