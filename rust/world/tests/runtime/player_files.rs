//! What players and their tools do to a world's file: copying, replacing, damaging and deleting it.

use std::fs;
use std::path::Path;

use glam::{IVec2, IVec3};
use quarry_storage::{Base, Files, StorageErrorKind, delete_save, read_save_info};
use quarry_voxel::{Catalog, Cell};
use rusqlite::Connection;

use crate::disk::{Contents, Disk, contents_at, fixture, open, open_with, try_open};
use crate::rig::{EditShorthand, Rig};

const BRICK: Cell = Cell::full(6);

fn build(rig: &mut Rig, chunks: std::ops::Range<i32>) {
    let mut random = fastrand::Rng::with_seed(chunks.end as u64);
    for index in chunks {
        let types = Vec::from_iter((0..512).map(|_| random.u16(2..200)));
        rig.world.set_types(
            IVec3::new(index % 20 * 32, 64, index / 20 * 32),
            IVec3::splat(8),
            &types,
        );
    }
}

fn built(path: &Path, chunks: i32) -> Rig {
    let mut rig = Rig::flat(0.0).saved_at(path);
    build(&mut rig, 0..chunks);
    rig.world.game_data_mut().set("gold", Some(&[7; 900])).unwrap();
    rig.world.flush().unwrap();
    rig
}

#[test]
fn a_copy_of_the_one_file_has_each_save_even_if_another_program_has_opened_it() {
    let disk = Disk::new();
    let mut rig = built(&disk.path("w"), 3);
    for round in 0..4 {
        build(&mut rig, 0..round + 5);
        rig.world.flush().unwrap();
        let copy = disk.path(&round.to_string());
        fs::copy(disk.path("w"), &copy).unwrap();
        assert!(contents_at(&copy) == rig.contents());
        if cfg!(unix) && round == 1 {
            // SQLite's own tool does this on closing, once the copy above has dropped the locks.
            ["w-wal", "w-shm"].iter().for_each(|name| fs::remove_file(disk.path(name)).unwrap());
        }
    }
    assert!(disk.path("w-wal").exists() && rig.save_errors().is_empty());
}

#[cfg(unix)]
#[test]
fn a_file_that_replaces_an_open_world_is_one_error_and_is_left_whole() {
    type Replace = fn(&Path, &Path);
    let rename: Replace = |from, to| fs::rename(from, to).unwrap();
    let overwrite: Replace = |from, to| fs::write(to, fs::read(from).unwrap()).unwrap();
    for (replace, other) in
        [(rename, "older"), (rename, "same"), (rename, "text"), (overwrite, "older")]
    {
        let disk = Disk::new();
        let mut rig = built(&disk.path("w"), 30);
        fs::copy(disk.path("w"), disk.path("older")).unwrap();
        build(&mut rig, 30..40);
        rig.world.flush().unwrap();
        fs::copy(disk.path("w"), disk.path("same")).unwrap();
        fs::write(disk.path("text"), "Dear diary").unwrap();
        let bytes = fs::read(disk.path(other)).unwrap();
        build(&mut rig, 40..45);
        let expected = rig.contents();
        replace(&disk.path(other), &disk.path("w"));
        for _ in 0..2 {
            assert!(rig.world.flush().unwrap_err().message.contains("has been replaced"));
        }
        assert_eq!(rig.save_errors(), [StorageErrorKind::Unwritable]);
        assert!(rig.contents() == expected);
        rig.world.close(true).unwrap();
        drop(rig.saved_at(&disk.path("rescued")));
        assert!(fs::read(disk.path("w")).unwrap() == bytes, "{other}");
        assert!(!disk.names().iter().any(|name| name.starts_with("w-")), "{:?}", disk.names());
        // Overwriting destroys what only the old file held.
        let is_whole =
            contents_at_any(&disk.path("rescued")).chunks.ends_with(&expected.chunks[40..]);
        assert!(is_whole, "{other}");
    }
}

#[cfg(unix)]
#[test]
fn an_identical_file_that_replaces_a_world_before_its_first_save_is_noticed() {
    let disk = Disk::new();
    drop(built(&disk.path("w"), 3));
    let mut rig = open(&disk.path("w"));
    fs::copy(disk.path("w"), disk.path("same")).unwrap();
    fs::rename(disk.path("same"), disk.path("w")).unwrap();
    build(&mut rig, 0..5);
    let expected = rig.contents();
    assert!(rig.world.flush().is_err() && rig.contents() == expected);
}

#[test]
fn a_world_that_was_not_read_whole_replaces_no_backup_and_is_repaired_once() {
    let disk = Disk::new();
    let copy = |rig: &mut Rig, name| rig.copy_now(&disk.path(name));
    let good = built(&disk.path("backup"), 5).contents();
    fs::write(disk.path("w"), "Dear diary").unwrap();
    assert_eq!(copy(&mut try_open(&disk.path("w")).0, "backup"), Err(StorageErrorKind::Damaged));
    fs::copy(disk.path("backup"), disk.path("w")).unwrap();
    let statement = "DELETE FROM chunks WHERE key = (SELECT min(key) FROM chunks)";
    Connection::open(disk.path("w")).unwrap().execute_batch(statement).unwrap();
    let mut rig = open(&disk.path("w"));
    assert_eq!(copy(&mut rig, "backup"), Err(StorageErrorKind::Damaged));
    assert!(contents_at(&disk.path("backup")) == good);
    for _ in 0..3 {
        assert_eq!((rig.save_now(), copy(&mut rig, "later")), (Ok(()), Ok(())));
    }
    drop(rig);
    assert_eq!(disk.names(), ["backup", "later", "w", "w.1.bak"]);
    let mut rig = open(&disk.path("w"));
    assert!(rig.contents().chunks[1..] == good.chunks[1..]);
    assert!(rig.world.poll_saves()[0].message.ends_with("is missing"));
}

#[cfg(unix)]
#[test]
fn a_world_whose_file_is_overwritten_reports_it_and_rescues_all_that_is_in_memory() {
    for (is_emptied, moves) in [(true, true), (true, false), (false, true), (false, false)] {
        let disk = Disk::new();
        let older = built(&disk.path("backup"), 2).contents();
        drop(built(&disk.path("w"), 9));
        let mut rig = open(&disk.path("w"));
        let expected = rig.contents();
        let bytes = if is_emptied { Vec::new() } else { fs::read(disk.path("backup")).unwrap() };
        fs::write(disk.path("w"), bytes).unwrap();
        assert!(rig.save_now().is_err());
        if moves {
            rig.world.close(true).unwrap();
            rig = rig.saved_at(&disk.path("rescued"));
            rig.world.flush().unwrap();
        } else {
            assert_eq!(rig.copy_now(&disk.path("backup")), Err(StorageErrorKind::Damaged));
            assert_eq!(rig.copy_now(&disk.path("rescued")), Ok(()));
        }
        assert!(rig.save_errors().contains(&StorageErrorKind::Damaged));
        drop(rig);
        assert!(contents_at(&disk.path("rescued")) == expected);
        assert!(contents_at(&disk.path("backup")) == older);
    }
}

/// Returns the contents of a world that may be damaged.
fn contents_at_any(path: &Path) -> Contents {
    try_open(path).0.contents()
}

#[test]
fn an_empty_file_is_a_new_world() {
    let disk = Disk::new();
    fs::write(disk.path("w"), "").unwrap();
    assert!(read_save_info(&disk.path("w")).unwrap().is_none());
    let expected = built(&disk.path("w"), 2).contents();
    assert!(contents_at(&disk.path("w")) == expected);
}

#[test]
fn no_flipped_bit_in_a_page_header_loses_anything_unreported() {
    let disk = Disk::new();
    let expected = built(&disk.path("whole"), 60).contents();
    let whole = fs::read(disk.path("whole")).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let mut losses = 0;
    for round in 0..400 {
        let page = random.usize(..whole.len() / 4096) * 4096;
        let mut bytes = whole.clone();
        bytes[page + random.usize(..if page == 0 { 116 } else { 16 })] ^= 1 << random.u8(..8);
        let path = disk.path(&round.to_string());
        fs::write(&path, bytes).unwrap();
        let (mut rig, error) = try_open(&path);
        let is_whole = rig.try_contents().is_some_and(|it| it == expected);
        let is_reported = error.is_some() || !rig.save_errors().is_empty();
        assert!(is_whole || is_reported, "round {round}");
        losses += usize::from(!is_whole);
        if round % 8 == 0 && error.is_none() {
            build(&mut rig, 55..70);
            let saved = rig.contents().chunks.split_off(55);
            if rig.world.flush().is_ok() {
                drop(rig);
                assert!(contents_at_any(&path).chunks.ends_with(&saved), "round {round}");
            }
        }
    }
    assert!(losses > 80, "{losses}");
}

#[test]
fn damage_to_the_manifest_or_to_user_data_is_reported_and_repaired_with_a_backup() {
    for (name, keeps_gold) in [("manifest", true), ("sector/0,0", true), ("user/gold", false)] {
        for statement in ["DELETE FROM header", "UPDATE header SET part = substr(part, 2)"] {
            let disk = Disk::new();
            let path = disk.path("w");
            let mut expected = built(&path, 20).contents();
            let statement = format!("{statement} WHERE name = '{name}'");
            Connection::open(&path).unwrap().execute_batch(&statement).unwrap();
            let damaged = fs::read(&path).unwrap();
            expected.user_data.retain(|_| keeps_gold);
            let mut rig = open(&path);
            assert!(rig.contents() == expected, "{statement}");
            assert_eq!(rig.save_now(), Ok(()));
            assert_eq!(rig.save_errors(), [StorageErrorKind::Damaged]);
            drop(rig);
            assert!(
                contents_at(&path) == expected
                    && fs::read(disk.path("w.1.bak")).unwrap() == damaged
            );
        }
    }
}

#[test]
fn a_world_of_format_1_is_migrated_by_its_first_save_and_never_as_a_base() {
    let disk = Disk::new();
    let original = fs::read(fixture("edited")).unwrap();
    let version = |name| fs::read(disk.path(name)).unwrap()[63];
    ["w", "base"].iter().for_each(|name| fs::write(disk.path(name), &original).unwrap());
    let tiles = || {
        let connection = Connection::open(disk.path("w")).unwrap();
        connection.query_row("SELECT count(*) FROM tiles", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    let before = (contents_at(&disk.path("w")), tiles());
    assert!(fs::read(disk.path("w")).unwrap() == original && !before.0.chunks.is_empty());
    assert_eq!(open(&disk.path("w")).save_now(), Ok(()));
    assert!((contents_at(&disk.path("w")), tiles()) == before && version("w") == 2);

    let files = Files::open(Some(&disk.path("over")), Some(Base::File(&disk.path("base"))));
    let catalog = Catalog::new(files.types()).unwrap();
    let (mut rig, _) = open_with(files, &catalog);
    rig.world.set_cell(IVec3::ONE, BRICK);
    drop(rig);
    assert!(fs::read(disk.path("base")).unwrap() == original);
    assert_eq!(disk.names(), ["base", "over", "w"]);
}

#[test]
fn the_log_of_a_crashed_format_1_game_is_part_of_its_world() {
    let (live, crash) = (Disk::new(), Disk::new());
    fs::copy(fixture("edited"), live.path("w")).unwrap();
    let count = contents_at(&live.path("w")).chunks.len();
    let game = Connection::open(live.path("w")).unwrap();
    game.execute_batch("DELETE FROM chunks WHERE key = (SELECT min(key) FROM chunks)").unwrap();
    live.names().iter().for_each(|name| _ = fs::copy(live.path(name), crash.path(name)).unwrap());
    assert_eq!(open(&crash.path("w")).save_now(), Ok(()));
    assert_eq!(crash.names(), ["w"]);
    assert_eq!(contents_at(&crash.path("w")).chunks.len(), count - 1);
}

#[test]
fn a_slot_is_described_while_it_is_open_and_deleted_only_once_it_is_closed() {
    let disk = Disk::new();
    let path = disk.path("w");
    let rig = built(&path, 2);
    let info = read_save_info(&path).unwrap().unwrap();
    assert_eq!((info.seed, info.size, info.user_data["gold"].len()), (11, IVec2::ZERO, 900));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    assert!(info.saved_at.abs_diff(now) < 100 && info.damage.is_none());
    assert_eq!(delete_save(&path).unwrap_err().kind, StorageErrorKind::InUse);
    drop(rig);
    for name in ["w-wal", "w-shm", "w-lock", "w~draft"] {
        fs::write(disk.path(name), "").unwrap();
    }
    fs::write(disk.path("diary"), "Dear diary").unwrap();
    assert_eq!(delete_save(&path), Ok(()));
    assert_eq!(delete_save(&path).unwrap_err().kind, StorageErrorKind::Missing);
    assert_eq!(delete_save(&disk.path("diary")).unwrap_err().kind, StorageErrorKind::Unrecognized);
    assert_eq!(disk.names(), ["diary"]);
    let released = read_save_info(&fixture("edited")).unwrap().unwrap();
    assert_eq!((released.seed as i64, released.size), (-77, IVec2::new(200, 160)));
}
