//! The manual save mode, copies, announced saves, and the game data that goes with them.

use std::fs;

use glam::IVec3;
use quarry_storage::{Base, Files, StorageErrorKind};
use quarry_terrain::Recipe;
use quarry_voxel::{Catalog, Cell, CellBox, Edit, MAX_CELL_DATA_BYTES};
use quarry_world::{SaveMode, SaveSettings, TooLarge};

use crate::disk::{Disk, bounded, contents_at, open, open_with};
use crate::rig::{EditShorthand, Rig, anchor};

const BRICK: Cell = Cell::full(6);
const MANUAL: SaveSettings =
    SaveSettings { mode: SaveMode::Manual, autosave: None, is_announced: false };

fn set_data(rig: &mut Rig, at: IVec3, bytes: usize) -> Result<(), TooLarge> {
    rig.world.edit(Edit::SetData { at, data: Some(vec![1; bytes].into()) }).map(drop)
}

/// Edits more chunks than fit in memory.
fn overflow(rig: &mut Rig, y: i32) {
    rig.world.map_mut().set_memory_limit(100_000);
    (0..40).for_each(|x| set_data(rig, IVec3::new(x * 32, y, 0), 20_000).unwrap());
    assert!(rig.world.stats().cell_bytes < 400_000);
}

#[test]
fn in_the_manual_mode_only_a_save_changes_the_file_and_closing_discards_the_rest() {
    let disk = Disk::new();
    let path = disk.path("w");
    let mut rig = Rig::flat(40.0);
    rig.world.set_save_settings(SaveSettings { autosave: Some(Default::default()), ..MANUAL });
    let mut rig = rig.saved_at(&path).settled();
    overflow(&mut rig, 5);
    assert!(rig.world.flush().is_ok() && !path.exists());
    assert_eq!(rig.save_now(), Ok(()));
    let (saved, bytes) = (rig.contents(), fs::read(&path).unwrap());

    overflow(&mut rig, 6);
    rig.world.game_data_mut().set("gold", Some(&[1])).unwrap();
    rig.world.set_interests(&[anchor(900.0, 0.0, 40.0)]);
    (0..200).for_each(|_| _ = (rig.frame(99), rig.save_errors()));
    assert_eq!(rig.world.map_mut().find_data(CellBox::world(0, 9), Vec::new()).unwrap().len(), 80);
    rig.world.close(false).unwrap();
    assert!(rig.contents() == Default::default() && fs::read(&path).unwrap() == bytes);
    assert!(contents_at(&path) == saved && saved.chunks.len() == 40);
}

#[test]
fn a_save_point_is_the_moment_of_the_call_even_behind_other_saves() {
    let disk = Disk::new();
    let mut rig = Rig::flat(0.0);
    rig.world.set_save_settings(MANUAL);
    let mut rig = rig.saved_at(&disk.path("w"));
    for x in 0..5 {
        rig.world.set_cell(IVec3::new(x, 1, 0), BRICK);
        rig.world.game_data_mut().set("placed", Some(&[x as u8])).unwrap();
        rig.world.save().unwrap();
    }
    let saved = rig.contents();
    overflow(&mut rig, 5);
    rig.world.game_data_mut().set("placed", None).unwrap();
    drop(rig);
    assert!(contents_at(&disk.path("w")) == saved);
}

#[test]
fn a_due_save_waits_for_its_announcement_even_when_memory_is_full() {
    let disk = Disk::new();
    let mut rig = Rig::flat(0.0);
    rig.world.set_save_settings(SaveSettings { is_announced: true, ..Default::default() });
    let mut rig = rig.saved_at(&disk.path("w"));
    rig.world.flush().unwrap();
    let bytes = fs::read(disk.path("w")).unwrap();
    overflow(&mut rig, 5);
    rig.until(|rig| rig.world.is_save_due());
    (0..100).for_each(|_| _ = (rig.frame(9), rig.save_errors()));
    assert!(fs::read(disk.path("w")).unwrap() == bytes);
    rig.world.game_data_mut().set("gold", Some(&[1])).unwrap();
    rig.world.start_due_save();
    rig.until(|rig| !rig.world.has_unsaved_data());
    fs::copy(disk.path("w"), disk.path("copy")).unwrap();
    assert!(contents_at(&disk.path("copy")) == rig.contents());
}

#[test]
fn a_copy_has_everything_and_leaves_the_world_and_other_files_alone() {
    let disk = Disk::new();
    let copy = |rig: &mut Rig, name| rig.copy_now(&disk.path(name));
    let mut rig = Rig::flat(0.0);
    rig.world.set_save_settings(MANUAL);
    rig.world.set_cell(IVec3::ONE, BRICK);
    assert_eq!(copy(&mut rig, "copy"), Ok(()));
    assert!(contents_at(&disk.path("copy")) == rig.contents());
    let mut rig = rig.saved_at(&disk.path("w"));
    rig.save_now().unwrap();
    let saved = rig.contents();
    overflow(&mut rig, 40);
    rig.world.game_data_mut().set("gold", Some(&[1])).unwrap();
    fs::write(disk.path("diary"), "Dear diary").unwrap();
    assert_eq!(copy(&mut rig, "copy"), Ok(()));
    assert_eq!(copy(&mut rig, "w"), Err(StorageErrorKind::InUse));
    assert_eq!(copy(&mut rig, "diary"), Err(StorageErrorKind::Unrecognized));
    assert!(contents_at(&disk.path("copy")) == rig.contents());
    drop(rig);
    assert!(contents_at(&disk.path("w")) == saved);
    assert_eq!(disk.names(), ["copy", "diary", "w"]);
}

#[test]
fn baked_and_authored_chunks_are_not_edited_and_only_chunks_with_data_are_read_to_find_it() {
    let (disk, mut rig) = (Disk::new(), Rig::flat(0.0));
    rig.world.restart(bounded(&Recipe::flat(0), 256));
    let mut rig = rig.saved_at(&disk.path("base"));
    let [authored, hidden, own] = [-70, 3, 90].map(|x| IVec3::new(x, 4, -1));
    [authored, hidden].into_iter().for_each(|at| set_data(&mut rig, at, 9).unwrap());
    rig.world.game_data_mut().set("spawn", Some(&[4])).unwrap();
    let mut bake = rig.world.bake().unwrap();
    rig.until(|rig| rig.world.advance_bake(&mut bake).unwrap() == 1.0);
    assert_eq!(
        rig.world.map().edited_chunks().unwrap(),
        [[-3, 0, -1], [0, 0, -1]].map(IVec3::from)
    );
    drop((bake, rig));

    for round in 0..2 {
        let files = Files::open(Some(&disk.path("w")), Some(Base::File(&disk.path("base"))));
        let (mut rig, _) = open_with(files, &Catalog::default());
        if round == 0 {
            rig.world.set_cell(hidden, BRICK);
            set_data(&mut rig, own, 1).unwrap();
        }
        assert_eq!(rig.world.game_data().get("spawn").unwrap()[..], [4]);
        let map = rig.world.map_mut();
        assert_eq!(map.find_data(map.bounds(), Vec::new()).unwrap(), [authored, own]);
        assert_eq!(map.edited_chunks().unwrap(), [[0, 0, -1], [2, 0, -1]].map(IVec3::from));
        assert_eq!(map.bounds().chunks().iter().filter_map(|at| map.loaded_chunk(at)).count(), 3);
    }
}

#[test]
fn a_cell_and_a_chunk_hold_data_up_to_their_limits_by_any_route() {
    let disk = Disk::new();
    let mut rig = Rig::flat(0.0).saved_at(&disk.path("w"));
    let at = |x| IVec3::new(x, 1, 0);
    let too_large = MAX_CELL_DATA_BYTES + 1;
    assert_eq!(set_data(&mut rig, at(0), too_large), Err(TooLarge::CellData(too_large)));
    for x in [0, 1, 2, 3, 4, 5, 6, 7, 7] {
        assert_eq!(set_data(&mut rig, at(x), MAX_CELL_DATA_BYTES - 8), Ok(()));
    }
    assert!(matches!(set_data(&mut rig, at(8), 0), Err(TooLarge::ChunkData(_))));
    for (x, fits) in [(0, true), (20, false), (40, true)] {
        let region = rig.world.map_mut().export(at(1), IVec3::new(2, 1, 1));
        let edit = quarry_voxel::Edit::SetCells(rig.world.map().import(region, at(x)).unwrap());
        assert_eq!(rig.world.edit(edit).is_ok(), fits);
    }
    let expected = rig.contents();
    drop(rig);
    assert!(open(&disk.path("w")).contents() == expected && expected.chunks.len() == 2);
}
