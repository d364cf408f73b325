//! A saved world under a later recipe and a later catalog.

use std::path::Path;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::far::{Tile, TileKey};
use quarry_storage::{Base, ChunkStorage, Files, SaveContents};
use quarry_terrain::{Generator, Raster, Recipe, Samples, Stage, TerrainSettings};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, CellBox, Kind, Transparency, TypeInfo};
use quarry_world::{Frame, UpgradeError};

use crate::disk::{Disk, fixture, open_with};
use crate::rig::{EditShorthand, Rig, anchor, generator};
use crate::session::Node;

/// Returns the height of flat ground at the middle of each of some columns along x.
fn heights<const N: usize>(node: &mut Node, columns: [i32; N]) -> [i32; N] {
    let map = node.world().map_mut();
    columns.map(|x| {
        (0..40).take_while(|&y| map.cell(IVec3::new(x * 32, y, 9)).is_solid()).count() as i32
    })
}

fn opened(path: &Path) -> Node {
    let mut node = Node::new();
    node.definition.recipe = Recipe::flat(0);
    node.switch_to(Some(path));
    node.follow().unwrap();
    node
}

fn visit(node: &mut Node, column: i32) {
    let world = node.world();
    world.set_interests(&[anchor(f64::from(column * 32 + 16), 16.0, 20.0)]);
    while world.run_next_job() || !world.is_settled() {
        let clock = &Default::default;
        world.update(Frame { clock, budget: Duration::from_secs(1), on_event: &mut |_| {} });
    }
}

#[test]
fn each_upgrade_reaches_only_land_that_nobody_has_been_near() {
    let disk = Disk::new();
    let path = disk.path("w");
    let columns = [0, 2, 3, 20, 40, 41, 42, 60];
    let mut node = opened(&path);
    visit(&mut node, 0);
    node.world().set_cell(IVec3::new(40 * 32, 90, 0), Cell::full(6));
    drop(node);

    let mut node = opened(&path);
    assert!(node.session.upgrade(&Recipe::flat(5)).unwrap());
    assert_eq!(heights(&mut node, columns), [0, 0, 5, 5, 0, 0, 5, 5]);
    visit(&mut node, 20);
    // Nobody sees the second of these, so it is not kept.
    for height in [7, 9] {
        assert!(node.session.upgrade(&Recipe::flat(height)).unwrap());
    }
    drop(node);

    let mut node = opened(&path);
    assert!(!node.session.upgrade(&Recipe::flat(9)).unwrap());
    assert_eq!(heights(&mut node, columns), [0, 0, 9, 5, 0, 0, 9, 9]);
    let map = node.world().map();
    assert_eq!(
        (map.generator().blueprint().old_land.len(), map.edited_chunks().unwrap().len()),
        (2, 1)
    );
    let overview = map.generator().overview(quarry_terrain::OverviewRequest {
        first: IVec2::ZERO,
        spacing: 32,
        detail: None,
    });
    assert_eq!([0, 20, 30].map(|x| overview.points[x].ground.height), [0.0, 5.0, 9.0]);
}

#[test]
fn old_land_keeps_every_cell_and_its_height_map_and_new_land_is_that_of_a_new_world() {
    let disk = Disk::new();
    let height_map = Some(Raster::new(2, Samples::Words(vec![0, 9000, 65_535, 700])));
    let mut old = Recipe::default();
    old.stages[0] = Stage::Terrain(TerrainSettings { height_map, ..Default::default() });
    let mut rig = Rig::new(&old, &[anchor(0.0, 0.0, 40.0)]).saved_at(&disk.path("w")).settled();
    rig.world.flush().unwrap();
    drop(rig);
    assert!(opened(&disk.path("w")).session.upgrade(&Recipe::default()).unwrap());
    let mut node = opened(&disk.path("w"));
    for (recipe, x) in [(&old, -2), (&Recipe::default(), 4)] {
        let plain = generator(recipe, 11);
        for at in CellBox::sized(IVec3::new(x, -3, -1), IVec3::new(4, 8, 2)).iter() {
            assert!(*node.world().map_mut().chunk(at) == plain.chunk(at), "{at}");
        }
    }
}

#[test]
fn in_a_world_of_format_1_the_surroundings_of_edits_count_as_visited() {
    let disk = Disk::new();
    std::fs::copy(fixture("collapse"), disk.path("w")).unwrap();
    let mut node = opened(&disk.path("w"));
    let edited = node.world().map().edited_chunks().unwrap();
    node.session.upgrade(&Recipe::flat(33)).unwrap();
    drop(node);
    let mut node = opened(&disk.path("w"));
    let land = &node.world().map().generator().blueprint().old_land[0].columns;
    let east = edited.into_iter().max_by_key(|at| at.x).unwrap().xz();
    assert_eq!([9, 10].map(|x| land.contains(east + IVec2::X * x)), [true, false]);
}

#[test]
fn an_upgrade_over_a_base_lasts_and_spares_the_authored_land() {
    let disk = Disk::new();
    opened(&disk.path("base")).world().set_cell(IVec3::new(0, 90, 0), Cell::full(6));
    for round in 0..2 {
        let mut node = Node::new();
        node.session.release_files(None).unwrap();
        node.session
            .open_files(Files::open(Some(&disk.path("w")), Some(Base::File(&disk.path("base")))));
        node.follow().unwrap();
        assert_eq!(node.session.upgrade(&Recipe::flat(5)).unwrap(), round == 0);
        assert_eq!(heights(&mut node, [0, 9]), [0, 5]);
        drop(node);
        // The game's next version ships a base that has been upgraded more often than the save.
        for height in [6, 7] {
            assert!(opened(&disk.path("base")).session.upgrade(&Recipe::flat(height)).unwrap());
        }
    }
}

#[test]
fn a_bad_upgrade_changes_nothing() {
    let disk = Disk::new();
    let mut node = Node::new();
    node.follow().unwrap();
    assert!(matches!(node.session.upgrade(&Recipe::flat(5)), Err(UpgradeError::NoFile)));
    let mut node = opened(&disk.path("w"));
    assert!(matches!(
        node.session.upgrade(&Recipe { stages: vec![] }),
        Err(UpgradeError::Recipe(_))
    ));
    assert_eq!(heights(&mut node, [9]), [0]);
}

fn changed(change: impl FnOnce(&mut Vec<TypeInfo>)) -> Catalog {
    let mut types = Catalog::default().types().to_vec();
    change(&mut types);
    Catalog::new(types).unwrap()
}

#[test]
fn renamed_types_keep_their_cells_and_the_recipe_keeps_its_ground() {
    let disk = Disk::new();
    let types = |rig: &mut Rig| rig.world.map_mut().export(IVec3::splat(-96), IVec3::splat(192));
    let mut rig = Rig::hills(0.0).saved_at(&disk.path("base"));
    rig.world.set_cell(IVec3::ONE, Cell::full(6));
    let mut expected = types(&mut rig);
    expected.names.iter_mut().for_each(|name| name.insert_str(0, "new_"));
    drop(rig);
    let catalog = changed(|types| {
        for info in types {
            info.former_names.push(info.name.clone());
            info.name.insert_str(0, "new_");
        }
    });
    let base = disk.path("base");
    for (save, base) in
        [("over", Some(&base)), ("over", Some(&base)), ("base", None), ("base", None)]
    {
        let files = Files::open(Some(&disk.path(save)), base.map(|it| Base::File(it)));
        let (mut rig, error) = open_with(files, &catalog);
        assert!(error.is_none() && types(&mut rig).encode() == expected.encode());
        rig.world.set_cell(IVec3::ONE, Cell::full(7));
        rig.world.set_cell(IVec3::ONE, Cell::full(6));
    }
}

#[test]
fn far_tiles_outlast_a_new_type_and_not_a_change_to_an_old_one() {
    let disk = Disk::new();
    let key = TileKey { level: 2, at: IVec2::splat(9) };
    let storage = |catalog: &Catalog, files: Files| {
        let bounds = CellBox::world(-96, 160);
        let generator = Generator::new(&Recipe::flat(0), catalog, 1, bounds, Level::new()).unwrap();
        ChunkStorage::new(&generator).with_files(files, &generator)
    };
    let save = |storage: &ChunkStorage, tiles| {
        storage.save(SaveContents { chunks: vec![], tiles, state: Default::default() }).unwrap();
    };
    let path = disk.path("w");
    save(
        &storage(&Catalog::default(), Files::open(Some(&path), None)),
        vec![(key, Tile::new(2).into())],
    );
    let fence = TypeInfo { name: "fence".into(), kind: Kind::Construction, ..Default::default() };
    let added = changed(|types| types.insert(0, fence));
    let cutout = changed(|types| types[5].transparency = Transparency::Cutout);
    assert!(storage(&added, Files::open(None, Some(Base::File(&path)))).tile(key).is_some());
    assert!(storage(&cutout, Files::open(None, Some(Base::File(&path)))).tile(key).is_none());
    for _ in 0..2 {
        let storage = storage(&added, Files::open(Some(&path), None));
        assert!(storage.tile(key).is_some());
        save(&storage, vec![]);
    }
}
