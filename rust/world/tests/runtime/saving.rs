//! What is saved, when, and what comes back.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use glam::IVec3;
use quarry_storage::{Base, Files, StorageErrorKind};
use quarry_terrain::{Generator, Raster, Recipe, Samples, Stage, TerrainSettings};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, Kind};
use quarry_world::SaveSettings;

use crate::disk::{Disk, bounded, open, open_with, peek, try_open};
use crate::rig::{EditShorthand, Rig, anchor, sphere};

/// Characters that mean something in a URI, as far as a file's name may have them.
const URI_CHARACTERS: &str = if cfg!(windows) { "#%41" } else { "?#%41" };
const BRICK: Cell = Cell::full(6);

/// Applies the same random edit to both worlds.
fn edit(random: &mut fastrand::Rng, rigs: [&mut Rig; 2]) {
    let center = [(); 3].map(|()| random.f64() * 80.0 - 24.0);
    let brush = sphere(center, random.f64() * 14.0, random.u16(..4) * 5);
    for rig in rigs {
        rig.world.brush(&brush).unwrap();
    }
}

#[test]
fn a_world_that_is_saved_and_reopened_at_random_follows_one_that_never_is() {
    let (disk, mut random) = (Disk::new(), fastrand::Rng::with_seed(1));
    let path = disk.path(&format!("new folder/世界 {URI_CHARACTERS}.quarry"));
    let (mut saved, mut plain) = (Rig::hills(40.0).saved_at(&path), Rig::hills(0.0));
    for _ in 0..150 {
        edit(&mut random, [&mut saved, &mut plain]);
        match random.u8(..12) {
            0 => {
                drop(saved);
                assert!(peek(&path).sample() == plain.sample());
                saved = open(&path);
            }
            1 | 2 => _ = saved.world.save().unwrap(),
            3 => saved.world.map_mut().set_memory_limit(random.usize(1..400_000)),
            4 => saved.world.set_interests(&[anchor(random.f64() * 300.0, 0.0, 40.0)]),
            _ => _ = saved.frame(20),
        }
        assert_eq!(saved.save_errors(), []);
    }
    saved.settle();
    saved.assert_current();
    assert!(saved.sample() == plain.sample());
}

#[test]
fn a_save_holds_all_that_came_before_it_and_a_closed_world_is_one_file() {
    let (disk, mut rig) = (Disk::new(), Rig::flat(0.0));
    assert_eq!(rig.world.save().err().unwrap().kind, StorageErrorKind::Unconfigured);
    rig = rig.saved_at(&disk.path("w"));
    for x in 0..3 {
        rig.world.set_cell(IVec3::new(x * 32, 5, 0), BRICK);
        let ticket = rig.world.save().unwrap();
        rig.until(|_| ticket.outcome() == Some(&Ok(())));
        assert!(peek(&disk.path("w")).sample() == rig.sample());
    }
    rig.world.close(false).unwrap();
    assert_eq!(disk.names(), ["w"]);
    assert_eq!(rig.world.map_mut().cell(IVec3::new(0, 5, 0)), Cell::EMPTY);
}

#[test]
fn edits_are_saved_after_the_interval_and_when_they_leave_view() {
    let disk = Disk::new();
    let mut rig = Rig::flat(40.0).saved_at(&disk.path("w")).settled();
    rig.world.flush().unwrap();
    let is_saved = |rig: &mut Rig| !rig.world.map().has_unsaved_edits();
    for is_autosave in [true, false] {
        let autosave = is_autosave.then_some(Duration::from_secs(5));
        rig.world.set_save_settings(SaveSettings { autosave, ..Default::default() });
        rig.world.set_cell(IVec3::new(0, 5, is_autosave.into()), BRICK);
        for _ in 0..300 {
            rig.frame(9);
            rig.save_errors();
            std::thread::sleep(Duration::from_micros(200));
        }
        assert!(!is_saved(&mut rig));
        if !is_autosave {
            rig.world.set_interests(&[anchor(900.0, 0.0, 40.0)]);
        }
        rig.until(is_saved);
        assert!(peek(&disk.path("w")).sample() == rig.sample());
    }
}

#[test]
fn another_catalog_changes_nothing() {
    let disk = Disk::new();
    let mut rig = Rig::hills(0.0).saved_at(&disk.path("w"));
    rig.world.brush(&sphere([0.0; 3], 9.0, 6)).unwrap();
    let all =
        |rig: &mut Rig| rig.world.map_mut().export(IVec3::splat(-96), IVec3::splat(192)).encode();
    let before = all(&mut rig);
    drop(rig);
    let mut types = Catalog::default().types().to_vec();
    types.reverse();
    types.iter_mut().for_each(|info| info.kind = Kind::Construction);
    types.insert(3, quarry_voxel::TypeInfo { name: "cheese".into(), ..Default::default() });
    let catalog = Catalog::new(types).unwrap();
    for round in 0..2 {
        let (mut rig, _) = open_with(Files::open(Some(&disk.path("w")), None), &catalog);
        assert!(all(&mut rig) == before);
        let old = rig.world.map_mut().cell(IVec3::X * 500);
        rig.world.set_cell(IVec3::X * 500, Cell::full(4));
        assert_eq!(old.type_id() == 4, round == 1);
    }
}

#[test]
fn the_file_has_the_height_map_and_every_number_exactly() {
    let (disk, mut rig) = (Disk::new(), Rig::flat(0.0));
    let height_map = Some(Raster::new(2, Samples::Words(vec![0, 9, 65_535, 700])));
    let settings = TerrainSettings { height_map, warp: 1e-7 / 3.0, ..Default::default() };
    let recipe =
        Recipe { stages: vec![Stage::Caves(Default::default()), Stage::Terrain(settings)] };
    let bounds = bounded(&recipe, 77).bounds();
    rig.world
        .restart(Generator::new(&recipe, &Catalog::default(), !0, bounds, Level::new()).unwrap());
    let blueprint = rig.world.map().generator().blueprint().clone();
    drop(rig.saved_at(&disk.path("w")));
    let header = open(&disk.path("w")).world.map().header().unwrap();
    assert_eq!((header.blueprint, header.bounds), (blueprint, bounds));
}

#[test]
fn an_enlarged_world_keeps_what_it_had() {
    let (disk, mut rig, mut large) = (Disk::new(), Rig::flat(0.0), Rig::hills(0.0));
    rig.world.restart(bounded(&Recipe::default(), 40));
    rig = rig.saved_at(&disk.path("w"));
    for rig in [&mut rig, &mut large] {
        rig.world.brush(&sphere([15.0, 0.0, 0.0], 3.0, 6)).unwrap();
    }
    rig.world.flush().unwrap();
    rig.world.adapt(bounded(&Recipe::default(), 400));
    drop(rig);
    assert!(open(&disk.path("w")).sample() == large.sample());
}

#[test]
fn a_players_chunk_hides_the_bases_which_is_never_written() {
    let disk = Disk::new();
    let base_name = format!("base {URI_CHARACTERS}é");
    let (base, save) = (disk.path(&base_name), disk.path("save"));
    let mut author = Rig::hills(0.0).saved_at(&base);
    for x in [0, 1, 40] {
        author.world.set_cell(IVec3::new(x, 90, 0), BRICK);
    }
    drop(author);
    let bytes = fs::read(&base).unwrap();
    let mut types = Catalog::default().types().to_vec();
    types.rotate_left(2);
    for catalog in [Catalog::new(types).unwrap(), Catalog::default()] {
        let mut stream = File::open(&base).unwrap();
        let is_first = !save.exists();
        let from = if is_first { Base::Stream(&base, &mut stream) } else { Base::File(&base) };
        let (mut rig, error) = open_with(Files::open(Some(&save), Some(from)), &catalog);
        if is_first {
            rig.world.set_cell(IVec3::new(0, 90, 0), Cell::EMPTY);
        }
        let brick = catalog.find("brick").unwrap();
        let row = [0, 1, 40].map(|x| rig.world.map_mut().cell(IVec3::new(x, 90, 0)).type_id());
        assert_eq!((row, error), ([0, brick, brick], None));
        assert!(rig.sample() == Rig::hills(0.0).sample());
    }
    assert!(fs::read(&base).unwrap() == bytes);
    assert_eq!(disk.names(), [&base_name, "save"]);
    let both = Files::open(Some(&base), Some(Base::File(&base)));
    assert!(both.error().unwrap().message.contains("both the base and the save"));
}

#[test]
fn a_second_world_is_refused_the_same_file() {
    let disk = Disk::new();
    let mut first = Rig::flat(0.0).saved_at(&disk.path("w"));
    for name in ["w", "x/../w"] {
        let (mut second, error) = try_open(&disk.path(name));
        assert_eq!(error.as_ref().unwrap().kind, StorageErrorKind::InUse);
        second.world.set_cell(IVec3::ONE, BRICK);
        assert_eq!(second.world.save().err(), error);
        first.world.set_cell(IVec3::ZERO, BRICK);
        first.world.flush().unwrap();
    }
    let expected = first.sample();
    drop(first);
    assert!(open(&disk.path("w")).sample() == expected);
}

/// The fixture file never changes. It has a height map, a type of its own, edits, and ground left
/// to generate.
#[test]
fn a_world_of_format_1_opens_whole() {
    let (disk, root) = (Disk::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    fs::copy(root.join("../../tests/fixtures/format_1.quarry"), disk.path("w")).unwrap();
    let files = Files::open(Some(&disk.path("w")), None);
    let catalog = Catalog::new(files.types()).unwrap();
    let (mut rig, error) = open_with(files, &catalog);
    let mut hasher = crc32fast::Hasher::new();
    for at in rig.world.map().bounds().iter() {
        let cell = rig.world.map_mut().cell(at);
        hasher.update(&[cell.density(), cell.type_id() as u8]);
    }
    assert_eq!((error, rig.save_errors(), hasher.finalize()), (None, vec![], 0xe70813bd));
}
