//! Joining, with what a client has or lacks, and joining again.

use glam::{DVec3, IVec3};
use quarry_net::{EditError, Server};
use quarry_storage::Files;
use quarry_terrain::{Recipe, Script, Stage};
use quarry_voxel::{AIR, Catalog, Cell, CellBox, Kind, Style, TypeInfo};
use quarry_world::{World, Zone};

use crate::rig::{Rig, SETTINGS, block, carve, generator, sphere};

fn hills() -> Rig {
    Rig::new(generator(&Recipe::default(), &Catalog::default()))
}

#[test]
fn no_ground_is_meshed_or_collided_with_until_its_edits_are_known() {
    for shares_seed in [true, false] {
        let mut rig = Rig::flat();
        rig.server.settings.shares_seed = shares_seed;
        for x in [0.0, 900.0] {
            rig.world.apply(&carve([x, -2.0, 0.0], 6.0)).unwrap();
        }
        let id = rig.connect([0.0; 3]);
        rig.player(id).has_view = true;
        for x in [0.0, 900.0] {
            rig.player(id).position.x = x;
            for _ in 0..180 {
                rig.player(id).world().set_zones(&[Zone::anchor(DVec3::X * x, 8.0)]);
                rig.frame();
            }
            assert!(rig.player(id).world().is_settled());
        }
        let used = std::mem::take(&mut rig.player(id).used);
        assert!([0, 28].iter().all(|&x| used.iter().any(|it| it.0 == IVec3::new(x, -1, 0))));
        assert!(used.iter().all(|(at, cells)| cells == rig.world.map_mut().chunk(*at)));
    }
}

#[test]
fn far_edits_come_only_for_distant_terrain_and_after_the_near_ones() {
    let mut rig = Rig::flat();
    let xs = [0, 600, 300];
    for x in xs {
        rig.world.apply(&block([x, -1, 0], AIR)).unwrap();
    }
    let [near, far] = [rig.join([0.0; 3]), rig.connect([0.0; 3])];
    rig.player(far).has_view = true;
    rig.player(far).far = 512.0;
    rig.settle();
    assert_eq!(xs.map(|x| rig.player(near).cell([x, -1, 0]).is_solid()), [false, true, true]);
    assert_eq!(xs.map(|x| rig.player(far).cell([x, -1, 0]).is_solid()), [false; 3]);
    rig.world.apply(&block([601, -1, 0], AIR)).unwrap();
    rig.until(|rig| !rig.player(far).cell([601, -1, 0]).is_solid());
}

#[test]
fn a_server_that_restarts_from_its_save_gives_every_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.quarry");
    let mut rig = hills();
    rig.world.open(Files::open(Some(&path), None));
    let id = rig.join([0.0; 3]);
    rig.player(id).edit(carve([0.0, -20.0, 0.0], 4.0)).unwrap();
    rig.world.apply(&carve([450.0, -20.0, 0.0], 4.0)).unwrap();
    rig.settle();

    rig.world = World::without_view(generator(&Recipe::default(), &Catalog::default()));
    rig.world.open(Files::open(Some(&path), None));
    rig.server = Server::new(SETTINGS);
    rig.player(id).view = 500.0;
    rig.until(|rig| rig.player(id).joins == 2);
    rig.settle();
    rig.assert_agree();
    assert!([0, 450].iter().all(|&x| !rig.player(id).cell([x, -20, 0]).is_solid()));
}

#[test]
fn clients_follow_the_server_to_another_style_and_another_world() {
    let mut rig = hills();
    let id = rig.join([0.0; 3]);
    rig.player(id).edit(carve([0.0, -20.0, 0.0], 4.0)).unwrap();
    rig.settle();
    rig.world.set_style(Style::Smooth);
    rig.until(|rig| rig.player(id).joins == 2);
    assert_eq!(rig.player(id).world().map().style(), Style::Smooth);
    rig.assert_agree();
    rig.world.restart(generator(&Recipe::flat(3), &Catalog::default()));
    rig.player(id).edit(carve([0.0, -20.0, 0.0], 6.0)).unwrap();
    rig.until(|rig| rig.player(id).joins == 3);
    rig.settle();
    rig.assert_agree();
    assert!(rig.world.map().edited_chunks().unwrap().is_empty());
}

#[test]
fn types_are_matched_by_name() {
    let mut rig = hills();
    rig.world.apply(&block([1, 50, 1], rig.type_id("glass"))).unwrap();
    let mut types = Catalog::default().types().to_vec();
    types.retain(|it| it.name != "glass");
    types.push(TypeInfo { name: "cheese".into(), kind: Kind::Construction, ..TypeInfo::default() });
    types.reverse();
    let id = rig.connect_with([0.0; 3], Catalog::new(types).unwrap());
    rig.settle();
    assert!(rig.player(id).down.bytes < 10_000);
    let [brick, cheese] = ["brick", "cheese"].map(|name| rig.player(id).type_id(name));
    assert_eq!(
        rig.player(id).edit(block([2, 50, 1], cheese)),
        Err(EditError::UnknownType("cheese".into()))
    );
    rig.player(id).edit(block([2, 50, 1], brick)).unwrap();
    rig.settle();
    rig.assert_agree();
    assert_eq!(rig.world.map_mut().cell(IVec3::new(2, 50, 1)).type_id(), rig.type_id("brick"));
}

#[test]
fn a_client_that_generates_other_cells_is_sent_every_chunk() {
    let mut rig = hills();
    let mut types = Catalog::default().types().to_vec();
    // Its generator turns all stone into water.
    types[1].kind = Kind::Liquid;
    let id = rig.connect_with([0.0; 3], Catalog::new(types).unwrap());
    rig.until(|rig| rig.player(id).joins == 1);
    assert!(rig.player(id).world().map().generator().blueprint().recipe == Recipe::empty());
}

#[test]
fn what_a_script_makes_is_sent_as_a_difference() {
    let mut script = Script::new("res://beacons.gd".into(), |mut input| {
        input.cells.set_row(0, &[Cell::full(6); 32]);
        Some(input.cells)
    });
    script.traits.heights = Some(32..33);
    let mut recipe = Recipe::default();
    recipe.stages.push(Stage::Script(script));
    let mut rig = Rig::new(generator(&recipe, &Catalog::default()));
    let id = rig.join([0.0, 20.0, 0.0]);
    rig.assert_agree();
    assert_eq!(rig.player(id).cell([5, 32, 0]).type_id(), 6);
    assert_eq!(rig.differences(id, CellBox::new(IVec3::splat(-2), IVec3::splat(2)).iter()), []);
    assert!(rig.player(id).down.bytes < 10_000);
}

#[test]
fn a_secret_seed_is_not_sent_and_nor_is_land_far_from_a_clients_anchor() {
    let mut rig = hills();
    rig.server.settings.shares_seed = false;
    let id = rig.connect([0.0; 3]);
    rig.server.set_anchor(id, Some(DVec3::ZERO));
    rig.player(id).view = 2000.0;
    rig.settle();
    rig.assert_agree();
    let blueprint = rig.player(id).world().map().generator().blueprint().clone();
    assert!(blueprint.seed != 11 && blueprint.recipe == Recipe::empty());
    assert_eq!(blueprint.foliage_seed(), rig.world.map().generator().blueprint().foliage_seed());
    assert!(rig.player(id).world().is_settled());
    rig.player(id).position.x = 1000.0;
    rig.settle();
    assert_eq!([200, 1000].map(|x| rig.player(id).cell([x, -60, 0])), [Cell::EMPTY; 2]);
}

#[test]
fn a_client_without_the_seed_is_sent_the_horizon_that_it_would_have_built() {
    let horizon = |shares_seed| {
        let mut rig = hills();
        rig.server.settings.shares_seed = shares_seed;
        let id = rig.connect([0.0; 3]);
        rig.server.set_anchor(id, Some(DVec3::ZERO));
        rig.player(id).has_view = true;
        rig.player(id).far = 1500.0;
        rig.settle();
        let triangles = |rig: &mut Rig| rig.player(id).world().stats().far_triangles;
        let before = triangles(&mut rig);
        for x in [300.0, 1400.0] {
            rig.world.apply(&sphere([x, 40.0, 0.0], 14.0, 6, 1.0)).unwrap();
        }
        rig.run(6.0);
        assert!(rig.player(id).world().is_settled());
        [before, triangles(&mut rig)]
    };
    let [built, sent] = [true, false].map(horizon);
    assert!(built[0] > 100_000 && built[1] != built[0]);
    assert_eq!(sent, built);
}
