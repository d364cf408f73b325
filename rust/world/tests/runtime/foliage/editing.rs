//! What edits, removals and saves do to instances.

use super::*;

#[test]
fn digging_one_cell_removes_only_what_stood_on_it_for_good() {
    for style in STYLES {
        let mut rig = Rig::flat(48.0).styled(style).planted(&settings(6.0)).settled();
        let before = rig.feet(around(8));
        let cell = IVec3::new(-1, -1, 0);
        let ground = rig.world.map_mut().cell(cell);
        rig.world.set_cell(cell, Cell::EMPTY);
        let after = rig.feet(around(8));
        let gone = &before - &after;
        assert!(after.is_subset(&before) && rig.removed_feet() == gone);
        // Smooth ground sinks as far as the centres of the cells around.
        let reach = if style == Style::Smooth { 256 } else { 128 };
        let offset = |foot: &Foot| (foot[0] + 128).abs().max((foot[2] - 128).abs());
        assert!(
            gone.iter().all(|it| offset(it) <= reach) && after.iter().all(|it| offset(it) >= 128)
        );
        assert!(gone.len() >= 6);

        for refill in [(cell - IVec3::Y, Cell::EMPTY), (cell - IVec3::Y, ground), (cell, ground)] {
            rig.world.set_cell(refill.0, refill.1);
            rig.settle();
            assert_eq!((rig.feet(around(8)), rig.removed_feet().len()), (after.clone(), 0));
            rig.assert_draws(around(8));
        }
        rig.world.foliage().restore(ID, around(8));
        rig.settle();
        assert_eq!(rig.feet(around(8)), before);
        rig.assert_draws(around(8));
    }
}

#[test]
fn random_edits_move_nothing_report_each_loss_and_reach_the_screen() {
    for style in STYLES {
        let mut rng = Rng::with_seed(5);
        let mut rig = Rig::hills(64.0).styled(style);
        rig.world.set_light(true, &Default::default());
        let solid = FoliageSettings { collider_reach: Some(2), ..settings(0.8) };
        let mut rig = rig.planted(&solid);
        rig.world
            .set_zones(&[Zone::area(CellBox::new(IVec3::new(-8, -8, -8), IVec3::new(8, 40, 8)))]);
        rig.settle();
        let mut before = rig.feet(around(24));
        let start = before.len();
        for _ in 0..40 {
            for _ in 0..rng.usize(1..3) {
                let spot = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 24.0;
                let center =
                    spot.with_y(rig.world.map_mut().surface_height(spot).unwrap() - rng.f64());
                let type_id = [AIR, AIR, STONE, 6][rng.usize(..4)];
                rig.world.brush(&sphere(center, 1.0 + 2.0 * rng.f64(), type_id)).unwrap();
            }
            rig.frame(rng.usize(..6));
            let after = rig.feet(around(24));
            assert!(after.is_subset(&before), "a solid instance has moved or sprouted");
            assert_eq!(rig.removed_feet(), &before - &after);
            before = after;
        }
        assert!(before.len() < start - 100);
        rig.settle();
        let middle = CellBox::new(IVec3::new(-16, -8, -16), IVec3::new(16, 40, 16));
        rig.assert_draws(middle);
        let colliders = rig.foliage.collider_feet();
        assert!(
            colliders.is_superset(&rig.feet(middle)) && colliders.is_subset(&rig.feet(around(33)))
        );
        for drawn in Vec::from_iter(rig.foliage.drawn()).iter().filter(|_| style == Style::Blocky) {
            let cell = cell_at(drawn.position);
            let is_clear =
                (drawn.position - drawn.position.round()).xz().abs().min_element() > 1e-3;
            assert!(
                !is_clear || !middle.contains(cell) || drawn.sky == rig.world.light_at(cell).sky
            );
        }
    }
}

#[test]
fn in_the_editor_instances_follow_the_ground_and_an_undo_brings_them_back() {
    let mut rig = Rig::flat(48.0).planted(&settings(2.0)).settled();
    rig.world.foliage().set_keeps_removals(false);
    let before = rig.feet(around(8));
    let cell = IVec3::NEG_Y;
    let ground = rig.world.map_mut().cell(cell);
    rig.world.set_cell(cell, Cell::EMPTY);
    rig.settle();
    assert_eq!(rig.feet(around(8)).iter().filter(|it| it[1] == -256).count(), 2);
    rig.world.set_cell(cell, ground);
    assert_eq!((rig.feet(around(8)), rig.removed_feet().len()), (before, 0));
}

#[test]
fn removals_last_through_a_save_a_copy_and_a_base() {
    let disk = Disk::new();
    let grass = settings(3.0);
    let mut rig = Rig::flat(0.0).saved_at(&disk.path("world")).planted(&grass);
    rig.save_now().unwrap();
    let all = rig.feet(around(8));
    let is_left = |it: &DAffine3| it.translation.x < -2.0;
    assert!(rig.world.foliage().remove(ID, around(4), &is_left).unwrap() > 20);
    assert!(rig.world.has_unsaved_data());
    let ground = rig.world.map_mut().cell(IVec3::new(5, -1, 5));
    rig.world.set_cell(IVec3::new(5, -1, 5), Cell::EMPTY);
    rig.copy_now(&disk.path("copy")).unwrap();
    rig.world.set_cell(IVec3::new(5, -1, 5), ground);
    let left = rig.feet(around(8));
    assert_eq!(rig.removed_feet(), &all - &left);
    drop(rig);

    assert_eq!(peek(&disk.path("world")).planted(&grass).feet(around(8)), left);
    assert_eq!(open(&disk.path("copy")).planted(&grass).feet(around(8)), left);
    let mut rig = open(&disk.path("world")).planted(&grass);
    assert_eq!(rig.feet(around(8)), left);
    let mut other = grass.clone();
    other.placement.name = "Flowers".into();
    rig.world.foliage().set_kind(ID, &other);
    assert!(rig.feet(around(8)).len() == 3 * 16 * 16 && rig.feet(around(8)).is_disjoint(&all));
    rig.world.foliage().set_kind(ID, &grass);
    rig.world.foliage().restore(ID, around(8));
    drop(rig);
    assert_eq!(open(&disk.path("world")).planted(&grass).feet(around(8)), all);
}

#[test]
fn a_raised_meadow_grows_again_and_a_removed_instance_is_restored_by_its_foot() {
    let mut rig = Rig::flat(0.0).planted(&settings(2.0)).settled();
    rig.world.set_types(IVec3::ZERO, IVec3::new(4, 1, 4), &[STONE; 16]);
    assert_eq!(rig.feet(CellBox::sized(IVec3::Y, IVec3::splat(4))).len(), 32);

    let mut rig = Rig::hills(0.0).styled(Style::Smooth).planted(&settings(0.2));
    let before = rig.instances(around(12));
    rig.world.foliage().remove(ID, around(12), &|it| before.contains(it)).unwrap();
    for instance in &before {
        rig.world.foliage().restore(ID, CellBox::sized(cell_at(instance.translation), IVec3::ONE));
    }
    assert_eq!(rig.instances(around(12)), before);
}
