//! Failures and crashes at each read and write of a save, and reads that fail for a while.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec3;
use quarry_storage::StorageErrorKind;
use quarry_voxel::{Cell, Edit};
use quarry_world::{SaveMode, SaveSettings};
use rusqlite::Connection;
use rusqlite::ffi::{SQLITE_FULL, SQLITE_IOERR};

use crate::disk::{Contents, Disk, contents_at, fixture, open, try_open};
use crate::faulty_disk::{EIO, Faults, Operation};
use crate::rig::{EditShorthand, Rig};

const BRICK: Cell = Cell::full(6);

/// Changes cells, cell data and user data together.
fn play(rig: &mut Rig, step: u8) {
    for x in [0, i32::from(step) * 32] {
        let at = IVec3::new(x, 40, step.into());
        rig.world.set_cell(at, BRICK);
        rig.world.edit(Edit::SetData { at, data: Some(vec![step; 3000].into()) }).unwrap();
    }
    rig.world.game_data_mut().set("step", Some(&[step])).unwrap();
}

/// Returns the bytes of a world after each of two saves.
fn two_saves() -> [Vec<u8>; 2] {
    let disk = Disk::new();
    let mut rig = Rig::flat(0.0).saved_at(&disk.path("w"));
    [0, 1].map(|step| {
        play(&mut rig, step);
        rig.world.flush().unwrap();
        fs::read(disk.path("w")).unwrap()
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Once,
    /// Every operation fails from then on.
    Lasting,
    /// A read fails as it does on a bad disk, and a write as on a full one.
    Disguised,
}

/// Has the operation of some number fail, after copying the folder as a crash then would leave it.
fn fail_at(
    faults: &Faults,
    number: usize,
    failure: Failure,
    folders: [&Disk; 2],
) -> Arc<AtomicBool> {
    let [from, to] = folders.map(|disk| disk.path(""));
    let is_reached = Arc::new(AtomicBool::new(false));
    let flag = is_reached.clone();
    let mut count = 0;
    faults.set(move |operation| {
        count += 1;
        if count == number {
            flag.store(true, Relaxed);
            for file in fs::read_dir(&from).unwrap().flatten() {
                fs::copy(file.path(), to.join(file.file_name())).unwrap();
            }
        }
        let code = match (failure, operation) {
            (Failure::Disguised, Operation::Read) => EIO,
            (Failure::Disguised, _) => SQLITE_FULL,
            _ => SQLITE_IOERR,
        };
        (count == number || count > number && failure == Failure::Lasting).then_some(code)
    });
    is_reached
}

/// Saves a step on top of a file, or of none, once for each way in which each operation can fail.
fn check_each_failure(before: Option<&[u8]>, backup: &[u8]) {
    let contents_of = |bytes: &[u8]| {
        let disk = Disk::new();
        fs::write(disk.path("w"), bytes).unwrap();
        contents_at(&disk.path("w"))
    };
    let old = before.map(contents_of).unwrap_or_default();
    let restored = contents_of(backup);
    let mut failed_saves = 0;
    for failure in [Failure::Once, Failure::Lasting, Failure::Disguised] {
        for number in 1.. {
            let (disk, crash) = (Disk::new(), Disk::new());
            let path = disk.path("w");
            let faults = Faults::in_folder(&disk.path(""));
            before.inspect(|bytes| fs::write(&path, bytes).unwrap());
            let mut rig = Rig::flat(0.0);
            rig.world
                .set_save_settings(SaveSettings { mode: SaveMode::Manual, ..Default::default() });
            let mut rig = rig.reopened(&path);
            play(&mut rig, 2);
            let new = rig.contents();

            let is_reached = fail_at(&faults, number, failure, [&disk, &crash]);
            let outcome = rig.save_now();
            faults.clear();
            let alone = || contents_of(&fs::read(&path).unwrap());
            assert!(outcome.is_err() || alone() == new, "{number}: a save that succeeded");
            assert_eq!(rig.save_errors().is_empty(), outcome.is_ok(), "{number}: {outcome:?}");
            failed_saves += usize::from(outcome.is_err());
            assert!(rig.contents() == new, "{number}: the world in memory");
            assert_eq!(rig.save_now(), Ok(()), "{number}");
            assert!(alone() == new, "{number}: the next save");
            drop(rig);
            assert_eq!(disk.names(), ["w"], "{number}");
            if !is_reached.load(Relaxed) {
                break;
            } else if failure == Failure::Once {
                check_crash(&crash, [&old, &new], backup, &restored);
            }
        }
    }
    assert!(failed_saves > 30, "{failed_saves}");
}

/// Checks the files of a crash as they are, and with a backup copied over the world.
fn check_crash(crash: &Disk, allowed: [&Contents; 2], backup: &[u8], restored: &Contents) {
    let second = Disk::new();
    crash
        .names()
        .iter()
        .for_each(|name| _ = fs::copy(crash.path(name), second.path(name)).unwrap());
    assert!(allowed.contains(&&contents_at(&crash.path("w"))), "{:?}", second.names());
    fs::write(second.path("w"), backup).unwrap();
    assert!(contents_at(&second.path("w")) == *restored, "{:?}", second.names());
}

#[test]
fn no_failure_in_a_save_loses_anything() {
    let [first, second] = two_saves();
    check_each_failure(Some(&second), &first);
}

#[test]
fn no_failure_in_a_save_lets_its_log_into_a_backup_of_format_1() {
    check_each_failure(Some(&two_saves()[0]), &fs::read(fixture("edited")).unwrap());
}

#[test]
fn no_failure_in_a_first_save_loses_anything() {
    check_each_failure(None, &two_saves()[0]);
}

#[test]
fn no_failure_in_a_migration_loses_anything() {
    check_each_failure(Some(&fs::read(fixture("collapse")).unwrap()), &two_saves()[0]);
}

#[test]
fn a_failure_of_any_one_read_while_opening_and_loading_is_made_good_or_refuses_the_file() {
    let [_, bytes] = two_saves();
    for failure in [Failure::Once, Failure::Disguised] {
        for number in 1.. {
            let disk = Disk::new();
            let faults = Faults::in_folder(&disk.path(""));
            fs::write(disk.path("w"), &bytes).unwrap();
            let unused = Disk::new();
            let is_reached = fail_at(&faults, number, failure, [&disk, &unused]);
            let (mut rig, error) = try_open(&disk.path("w"));
            let loaded = rig.contents();
            faults.clear();
            assert_eq!((error, rig.save_errors()), (None, vec![]), "{number}");
            drop(rig);
            assert!(loaded == contents_at(&disk.path("w")) && loaded.chunks.len() == 2, "{number}");
            if !is_reached.load(Relaxed) {
                assert!(number > 8);
                break;
            }
        }
    }
}

/// Opens a world with a brick, and digs beside the brick while the file cannot be read.
fn edited_while_unreadable(path: &Path, faults: &Faults, code: i32) -> Rig {
    fs::write(path, &two_saves()[1]).unwrap();
    let mut rig = open(path);
    faults.set(move |operation| (operation == Operation::Read).then_some(code));
    assert_eq!(rig.world.map_mut().cell(IVec3::new(32, 40, 1)), Cell::EMPTY);
    rig.world.set_cell(IVec3::new(33, 40, 1), Cell::full(7));
    assert_eq!(rig.save_errors().len(), 1);
    rig
}

fn assert_has_both_edits(rig: &mut Rig) {
    let map = rig.world.map_mut();
    assert_eq!([32, 33].map(|x| map.cell(IVec3::new(x, 40, 1)).type_id()), [6, 7]);
    assert_eq!(map.data(IVec3::new(32, 40, 1)).unwrap().len(), 3000);
}

#[test]
fn a_chunk_that_could_not_be_read_comes_back_with_the_edits_made_meanwhile() {
    for (code, waits) in [(SQLITE_IOERR, true), (EIO, true), (EIO, false)] {
        let disk = Disk::new();
        let faults = Faults::in_folder(&disk.path(""));
        let mut rig = edited_while_unreadable(&disk.path("w"), &faults, code);
        assert!(rig.world.flush().is_err());
        assert_eq!(rig.save_errors(), [StorageErrorKind::Unwritable]);
        faults.clear();
        if waits {
            (0..70).for_each(|_| _ = rig.frame(9));
            assert_has_both_edits(&mut rig);
        }
        drop(rig);
        assert_has_both_edits(&mut open(&disk.path("w")));
    }
}

#[test]
fn a_record_that_failed_to_load_is_copied_before_it_is_replaced() {
    let disk = Disk::new();
    let faults = Faults::in_folder(&disk.path(""));
    let mut rig = edited_while_unreadable(&disk.path("w"), &faults, SQLITE_IOERR);
    // The disk recovers only once the save has begun.
    let caller = std::thread::current().id();
    let mut has_begun = false;
    faults.set(move |operation| {
        has_begun |= operation == Operation::Open || std::thread::current().id() != caller;
        (!has_begun).then_some(SQLITE_IOERR)
    });
    rig.world.flush().unwrap();
    drop(rig);
    let query = "SELECT max(length(record)) FROM damaged";
    let connection = Connection::open(disk.path("w")).unwrap();
    assert!(connection.query_row(query, [], |row| row.get::<_, u32>(0)).unwrap() > 3000);
}
