//! Damaged or foreign files, and writes that fail.

use std::fs;
use std::path::{Path, PathBuf};

use glam::IVec3;
use quarry_storage::{Base, Files, StorageErrorKind};
use quarry_voxel::{Catalog, Cell};
use rusqlite::Connection;

use crate::disk::{Disk, open, open_with, try_open};
use crate::rig::{EditShorthand, Rig, sphere};

const BRICK: Cell = Cell::full(6);

fn spot(index: i32) -> IVec3 {
    IVec3::new(index * 32, -40, 0)
}

/// Writes a file with a brick in each of 40 chunks, and returns its path.
fn bricks(disk: &Disk) -> PathBuf {
    let mut rig = Rig::hills(0.0).saved_at(&disk.path("w"));
    for index in 0..40 {
        rig.world.set_cell(spot(index), BRICK);
        rig.world.flush().unwrap();
    }
    disk.path("w")
}

fn count_bricks(rig: &mut Rig) -> usize {
    (0..40).filter(|&index| rig.world.map_mut().cell(spot(index)) == BRICK).count()
}

/// Moves a world with a new brick at (1, 1, 1) to a new file, and opens that afresh.
fn moved(mut rig: Rig, path: &Path) -> Rig {
    rig.world.close(true).unwrap();
    drop(rig.saved_at(path));
    let mut rig = open(path);
    assert_eq!(rig.world.map_mut().cell(IVec3::ONE), BRICK);
    rig
}

fn run(path: &Path, sql: &str) {
    Connection::open(path).unwrap().execute_batch(sql).unwrap();
}

fn replace_in_origin(path: &Path, old: &str, new: &str) {
    let connection = Connection::open(path).unwrap();
    let query = "SELECT part FROM header WHERE name = 'origin'";
    let part: Vec<u8> = connection.query_row(query, [], |row| row.get(0)).unwrap();
    let text = str::from_utf8(&part[..part.len() - 4]).unwrap().replace(old, new);
    let sum = crc32fast::hash(format!("origin{text}").as_bytes()).to_le_bytes();
    let update = "UPDATE header SET part = ? WHERE name = 'origin'";
    connection.execute(update, [[text.as_bytes(), &sum].concat()]).unwrap();
}

#[test]
fn a_file_that_cannot_be_opened_gets_one_error_and_is_left_alone() {
    let endless = "DROP TABLE header; CREATE VIEW header AS
        WITH RECURSIVE n(name, part) AS (SELECT 1, 1 UNION ALL SELECT 1, 1 FROM n) SELECT * FROM n";
    type Corrupt<'a> = &'a dyn Fn(&Path);
    let cases: [(&str, Corrupt); 9] = [
        ("not a Quarry world", &|path| fs::write(path, "Dear diary").unwrap()),
        ("not a Quarry world", &|path| run(path, "PRAGMA application_id = 7")),
        ("it needs format 3", &|path| run(path, "PRAGMA user_version = 3")),
        ("it needs generator 2", &|path| {
            replace_in_origin(path, "\"generator\":1", "\"generator\":2")
        }),
        ("hill_size is 0", &|path| replace_in_origin(path, "\"hill_size\":190", "\"hill_size\":0")),
        ("header has a bad checksum", &|path| run(path, "UPDATE header SET part = zeroblob(99)")),
        ("is damaged", &|path| run(path, endless)),
        ("header is missing", &|path| run(path, "DELETE FROM header WHERE name = 'state'")),
        ("is cut off", &|path| fs::write(path, &fs::read(path).unwrap()[..3000]).unwrap()),
    ];
    let whole = fs::read(bricks(&Disk::new())).unwrap();
    for (text, corrupt) in cases {
        let disk = Disk::new();
        let path = disk.path("w");
        fs::write(&path, &whole).unwrap();
        corrupt(&path);
        let before = fs::read(&path).unwrap();
        let (mut rig, error) = try_open(&path);
        assert!(error.as_ref().unwrap().message.contains(text), "{error:?}");
        rig.world.set_cell(IVec3::ONE, BRICK);
        assert_eq!((rig.world.save().err(), rig.save_errors()), (error, vec![]));
        drop(rig);
        assert!(fs::read(&path).unwrap() == before, "{text}");
        assert_eq!(disk.names(), ["w"]);
    }
}

#[test]
fn a_file_that_is_cut_off_is_read_as_far_as_it_goes() {
    let disk = Disk::new();
    let path = bricks(&disk);
    let whole = fs::read(&path).unwrap();
    for (length, least) in [(whole.len() - 1, 36), (whole.len() / 2, 12)] {
        fs::write(&path, &whole[..length]).unwrap();
        let (mut rig, error) = try_open(&path);
        assert!(error.unwrap().message.contains("is cut off"));
        let count = count_bricks(&mut rig);
        assert!(count >= least);
        rig.world.set_cell(IVec3::ONE, BRICK);
        assert!(rig.world.save().is_err() && rig.save_errors().is_empty());
        assert_eq!(count_bricks(&mut moved(rig, &disk.path(&least.to_string()))), count);
        assert!(fs::read(&path).unwrap() == whole[..length]);
    }
}

#[test]
fn bad_records_are_reported_once_and_outlast_edits_to_their_chunks() {
    let disk = Disk::new();
    let path = bricks(&disk);
    for (index, record) in ["substr(record, 2)", "zeroblob(2000000)", "42"].iter().enumerate() {
        let key = format!("SELECT key FROM chunks ORDER BY key LIMIT 1 OFFSET {index}");
        run(&path, &format!("UPDATE chunks SET record = {record} WHERE key = ({key})"));
    }
    let mut rig = open(&path);
    assert_eq!(count_bricks(&mut rig), 37);
    let errors = rig.world.poll_saves();
    assert!(errors[0].message.ends_with("the chunk at (0, -64, 0) has a bad checksum"));
    (0..40).for_each(|index| _ = rig.world.set_cell(spot(index), BRICK));
    assert_eq!((errors.len(), rig.world.flush(), rig.save_errors()), (1, Ok(()), vec![]));
    drop(rig);
    assert_eq!(count_bricks(&mut open(&path)), 40);
    let count =
        Connection::open(&path)
            .unwrap()
            .query_row("SELECT count(*) FROM damaged", [], |it| it.get(0));
    assert_eq!(count, Ok(3));
}

#[test]
fn random_damage_to_a_file_never_panics_and_never_gives_other_cells() {
    let (disk, mut random) = (Disk::new(), fastrand::Rng::with_seed(5));
    let whole = fs::read(bricks(&disk)).unwrap();
    let (mut plain, mut reported) = (Rig::hills(0.0), 0);
    for round in 0..60 {
        let (mut bytes, path) = (whole.clone(), disk.path(&round.to_string()));
        for _ in 0..4 {
            let reach = if random.bool() { 64 } else { 4096 };
            bytes[random.usize(..whole.len() / 4096) * 4096 + random.usize(..reach)] =
                random.u8(..);
        }
        fs::write(&path, bytes).unwrap();
        let (mut rig, error) = try_open(&path);
        for at in (0..40).map(spot).filter(|_| error.is_none()) {
            assert!(
                [BRICK, plain.world.map_mut().cell(at)].contains(&rig.world.map_mut().cell(at))
            );
        }
        rig.world.brush(&sphere([0.0; 3], 3.0, 0)).unwrap();
        reported += usize::from(error.is_some() || !rig.save_errors().is_empty());
    }
    assert!(reported > 30, "{reported}");
}

#[test]
fn edits_wait_in_memory_until_a_path_can_be_written() {
    let disk = Disk::new();
    fs::create_dir(disk.path("folder")).unwrap();
    assert!(try_open(&disk.path("folder")).1.unwrap().message.contains("is a folder"));
    fs::write(disk.path("a"), "").unwrap();
    let (mut rig, error) = try_open(&disk.path("a/w"));
    assert_eq!(error.as_ref().unwrap().kind, StorageErrorKind::Unwritable);
    rig.world.set_cell(IVec3::ONE, BRICK);
    assert_eq!(rig.world.save().err(), error);
    fs::remove_file(disk.path("a")).unwrap();
    drop(rig);
    assert_eq!(open(&disk.path("a/w")).world.map_mut().cell(IVec3::ONE), BRICK);
}

#[test]
fn a_failed_save_is_reported_once_and_the_next_has_all_of_it() {
    let disk = Disk::new();
    let (path, mut rig) = (bricks(&disk), open(&disk.path("w")));
    let other = Connection::open(&path).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    rig.world.set_cell(IVec3::ONE, BRICK);
    assert!(rig.world.flush().is_err() && rig.world.close(false).is_err());
    assert_eq!(rig.save_errors(), [StorageErrorKind::Unwritable]);
    drop(other);
    rig.world.close(false).unwrap();
    assert_eq!(open(&path).world.map_mut().cell(IVec3::ONE), BRICK);
}

#[cfg(unix)]
#[test]
fn a_world_whose_file_is_deleted_goes_whole_into_a_new_one() {
    let disk = Disk::new();
    let mut rig = open(&bricks(&disk));
    fs::remove_file(disk.path("w")).unwrap();
    rig.world.set_cell(IVec3::ONE, BRICK);
    assert!(rig.world.close(false).unwrap_err().message.contains("moved or deleted"));
    assert_eq!(count_bricks(&mut moved(rig, &disk.path("recovered"))), 40);
}

#[test]
fn a_file_with_damaged_pages_is_written_anew_with_all_that_can_be_read() {
    let disk = Disk::new();
    let path = bricks(&disk);
    let mut bytes = fs::read(&path).unwrap();
    let has_header = |page: &[u8]| page.windows(6).any(|it| it == b"origin" || it == b"\"name\"");
    let has_chunks = |page: &&mut [u8]| page[0] == 13 && !has_header(page);
    bytes.chunks_mut(4096).skip(8).filter(has_chunks).step_by(5).for_each(|page| page.fill(0));
    fs::write(&path, &bytes).unwrap();
    let mut rig = open(&path);
    let count = count_bricks(&mut rig);
    assert!((20..38).contains(&count), "{count}");
    (0..40).for_each(|index| _ = rig.world.set_cell(spot(index) + 1, BRICK));
    assert_eq!((rig.world.flush(), rig.save_errors()), (Ok(()), vec![StorageErrorKind::Damaged]));
    drop(rig);
    let mut rig = open(&path);
    assert_eq!((count_bricks(&mut rig), rig.save_errors()), (count, vec![]));
    assert!((0..40).all(|index| rig.world.map_mut().cell(spot(index) + 1) == BRICK));
    assert!(fs::read(disk.path("w.1.bak")).unwrap() == bytes);
}

#[test]
fn a_file_that_could_only_be_read_takes_the_edits_once_it_can_be_written() {
    let disk = Disk::new();
    let path = bricks(&disk);
    // This stands in for a read-only folder, which root could write to.
    fs::create_dir(disk.path("w-lock")).unwrap();
    let (mut rig, error) = try_open(&path);
    assert_eq!((error.unwrap().kind, count_bricks(&mut rig)), (StorageErrorKind::Unwritable, 40));
    rig.world.map_mut().set_memory_limit(200_000);
    (0..60).for_each(|index| _ = rig.world.set_cell(spot(index) + 1, BRICK));
    assert!(rig.world.save().is_err());
    fs::remove_dir(disk.path("w-lock")).unwrap();
    drop(rig);
    let mut rig = open(&path);
    assert!(
        count_bricks(&mut rig) == 40
            && (0..60).all(|at| rig.world.map_mut().cell(spot(at) + 1) == BRICK)
    );
}

#[test]
fn no_world_has_a_name_that_another_would_delete() {
    let disk = Disk::new();
    for name in ["w-wal", "w-shm", "w-lock", "w~draft", "w~draft-journal"] {
        assert!(try_open(&disk.path(name)).1.unwrap().message.contains("must not end in"));
    }
}

#[test]
fn nothing_is_saved_over_a_base_that_is_missing() {
    let disk = Disk::new();
    let files = Files::open(Some(&disk.path("w")), Some(Base::File(&disk.path("base"))));
    let (mut rig, error) = open_with(files, &Catalog::default());
    rig.world.set_cell(IVec3::ONE, BRICK);
    assert_eq!(
        (error.as_ref().unwrap().kind, rig.world.save().err()),
        (StorageErrorKind::Missing, error.clone())
    );
    drop(rig);
    assert_eq!(disk.names(), [""; 0]);
}
