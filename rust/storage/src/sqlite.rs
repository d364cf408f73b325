//! The SQLite side of a world file: telling one from other files, connections, and its tables.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Result, params};

use super::format::{Header, Malformed, record, tile};
use super::lock_file::beside;
use super::{Fault, StorageError};

/// The version of the format. Each earlier one must still open.
const VERSION: u32 = 1;
const APPLICATION_ID: &[u8; 4] = b"QRRY";
const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

const SCHEMA: &str = "
    CREATE TABLE header (name TEXT PRIMARY KEY, part BLOB NOT NULL);
    CREATE TABLE chunks (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE damaged (key INTEGER NOT NULL, record BLOB);
    CREATE TABLE tiles (key INTEGER PRIMARY KEY, version INTEGER NOT NULL, record BLOB NOT NULL);";

/// SQLite refuses a longer value before it allocates. The longest part is the largest height map.
const MAX_PART_BYTES: i32 = 129 << 20;
const MAX_RECORD_BYTES: i32 = 1 << 20;

/// A chunk's key, and its record.
pub type Row = (i64, Vec<u8>);
/// A tile's key, its version stamp, and its record.
pub type TileRow = (i64, i64, Vec<u8>);

/// What a file's first bytes say of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Whole,
    CutOff,
}

/// Tells a world that this version can read from any other file, and changes neither.
pub fn inspect(path: &Path, name: &Path) -> Result<Condition, StorageError> {
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => Fault::Missing.of(name, "does not exist"),
        _ => Fault::Unreadable.of(name, format_args!("cannot be read: {cause}")),
    };
    let (facts, mut first) = (path.metadata().map_err(unreadable)?, Vec::new());
    if facts.is_file() {
        File::open(path)
            .and_then(|file| file.take(100).read_to_end(&mut first))
            .map_err(unreadable)?;
    }
    let field = |at: usize| first.get(at..)?.first_chunk().copied();
    let is_ours = first.starts_with(SQLITE_MAGIC) && field(68) == Some(*APPLICATION_ID);
    let number = |at| field(at).map_or(0, u32::from_be_bytes);
    if !is_ours {
        return Err(Fault::Unrecognized.of(name, "is not a Quarry world"));
    }
    check_version(number(60), name)?;
    let page_bytes = u64::from(number(16) >> 16);
    // The newest pages are in the log, if there is one, and SQLite then judges for itself.
    let is_short = facts.len() < page_bytes * u64::from(number(28)) && !has_log(path);
    Ok(if is_short { Condition::CutOff } else { Condition::Whole })
}

fn check_version(version: u32, name: &Path) -> Result<(), StorageError> {
    if version > VERSION {
        return Err(Fault::Unrecognized.of(name, Malformed::Newer("format", version, VERSION)));
    }
    Ok(())
}

fn has_log(path: &Path) -> bool {
    beside(path, "-wal").metadata().is_ok_and(|log| log.len() > 0)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // Files come from anywhere, and must not get to run statements of their own.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_PART_BYTES)?;
    connection.busy_timeout(Duration::from_secs(1))?;
    Ok(connection)
}

/// A connection whose commits are on disk when they return.
pub fn open(path: &Path) -> Result<Connection> {
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8388608",
    )?;
    Ok(connection)
}

/// A connection that writes nothing, and reads what there is of a file that is cut off.
pub fn open_read_only(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
    if beside(path, "-wal").exists() {
        return connect(path, flags);
    }
    // An immutable file gets no lock and no log, so it may be in a read-only folder.
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}"));
    let uri = format!("file:{}?immutable=1", String::from_iter(escaped));
    let connection = connect(uri.as_ref(), flags | OpenFlags::SQLITE_OPEN_URI)?;
    // This is what lets a file be shorter than it says.
    connection.execute_batch("PRAGMA writable_schema = ON")?;
    Ok(connection)
}

/// A new database with empty tables. With no path, its file has no name and goes when it is closed.
pub fn create(path: &Path) -> Result<Connection> {
    let connection =
        connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // Nothing counts on it until it is synced and renamed.
    connection.execute_batch("PRAGMA synchronous = OFF")?;
    connection.pragma_update(None, "application_id", i32::from_be_bytes(*APPLICATION_ID))?;
    connection.pragma_update(None, "user_version", VERSION)?;
    connection.execute_batch(SCHEMA)?;
    Ok(connection)
}

pub fn read_header(connection: &Connection, name: &Path) -> Result<Header, StorageError> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0));
    check_version(version.map_err(|cause| unreadable(name, &cause))?, name)?;
    Header::decode(|part| read_part(connection, part)).map_err(|cause| match cause {
        Malformed::Newer(..) => Fault::Unrecognized.of(name, cause),
        _ => Fault::Damaged.of(name, format_args!("is damaged: its header {cause}")),
    })
}

pub fn unreadable(name: &Path, cause: &rusqlite::Error) -> StorageError {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Fault::Damaged.of(name, format_args!("is damaged: {cause}"))
        }
        _ => Fault::Unreadable.of(name, format_args!("cannot be read: {cause}")),
    }
}

pub fn read_part(connection: &Connection, name: &str) -> Option<Vec<u8>> {
    connection.query_row("SELECT part FROM header WHERE name = ?", [name], |row| row.get(0)).ok()
}

pub fn write_part(connection: &Connection, (name, part): &(String, Vec<u8>)) -> Result<()> {
    connection.execute("REPLACE INTO header VALUES (?, ?)", params![name, part]).map(drop)
}

/// A record that is too long, or is not bytes, comes back empty, which no checksum passes.
pub fn read_record(connection: &Connection, key: i64) -> Result<Option<Vec<u8>>> {
    let mut query = connection.prepare_cached(
        "SELECT iif(typeof(record) = 'blob' AND length(record) <= ?, record, x'')
         FROM chunks WHERE key = ?",
    )?;
    query.query_row(params![MAX_RECORD_BYTES, key], |row| row.get(0)).optional()
}

pub fn has_record(connection: &Connection, key: i64) -> Result<bool> {
    connection.prepare_cached("SELECT 1 FROM chunks WHERE key = ?")?.exists([key])
}

/// Stores a record unless the chunk has one.
pub fn add_record(connection: &Connection, (key, record): (&i64, &Vec<u8>)) -> Result<()> {
    let mut statement = connection.prepare_cached("INSERT OR IGNORE INTO chunks VALUES (?, ?)")?;
    statement.execute(params![key, record]).map(drop)
}

/// Stores a record in place of the chunk's old one, which is set aside if it is damaged.
pub fn replace_record(connection: &Connection, (key, record): &Row) -> Result<()> {
    if read_record(connection, *key)?.is_some_and(|old| !record::is_intact(*key, &old)) {
        connection.execute("INSERT INTO damaged SELECT * FROM chunks WHERE key = ?", [key])?;
    }
    let mut statement = connection.prepare_cached("REPLACE INTO chunks VALUES (?, ?)")?;
    statement.execute(params![key, record]).map(drop)
}

/// The keys of the chunks that are stored in some range.
pub fn keys_in(connection: &Connection, keys: &RangeInclusive<i64>) -> Result<Vec<i64>> {
    let mut query =
        connection.prepare_cached("SELECT key FROM chunks WHERE key BETWEEN ? AND ?")?;
    query.query_map([keys.start(), keys.end()], |row| row.get(0))?.collect()
}

/// A tile's record, if it has this stamp.
pub fn read_tile(connection: &Connection, key: i64, stamp: i64) -> Result<Option<Vec<u8>>> {
    let mut query = connection.prepare_cached(
        "SELECT record FROM tiles WHERE key = ? AND version = ? AND length(record) <= ?",
    )?;
    query.query_row(params![key, stamp, MAX_RECORD_BYTES], |row| row.get(0)).optional()
}

/// Removes every tile over some edited chunks, and then stores some that have those edits.
///
/// Tiles can be made again, so damage among them must not stand in the way of a save.
pub fn renew_tiles(
    connection: &Connection,
    edited: impl Iterator<Item = i64>,
    new: &[TileRow],
) -> Result<()> {
    let outdated =
        BTreeSet::from_iter(edited.flat_map(|key| tile::keys_over(record::chunk_at(key))));
    let run = |statement: &str, values: &[&dyn rusqlite::ToSql]| {
        let outcome = connection.prepare_cached(statement).and_then(|mut it| it.execute(values));
        match outcome.as_ref().err().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseCorrupt) => Ok(()),
            _ => outcome.map(drop),
        }
    };
    outdated.iter().try_for_each(|key| run("DELETE FROM tiles WHERE key = ?", &[key]))?;
    new.iter().try_for_each(|(key, stamp, it)| {
        run("REPLACE INTO tiles VALUES (?, ?, ?)", &[key, stamp, it])
    })
}
