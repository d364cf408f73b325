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

use super::format::{Header, Malformed, Part, record, tile};
use super::lock_file::sidecar_path;
use super::{StorageError, StorageErrorKind};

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
pub(crate) type Row = (i64, Vec<u8>);
/// A far tile's key, its version, and its record.
pub(crate) type TileRow = (i64, i64, Vec<u8>);

/// Whether a file is as long as its SQLite header says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Integrity {
    Whole,
    Truncated,
}

/// Checks that a file is a world that this version can read, without modifying it.
pub(crate) fn inspect(path: &Path, name: &Path) -> Result<Integrity, StorageError> {
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => StorageErrorKind::Missing.of(name, "does not exist"),
        _ => StorageErrorKind::Unreadable.of(name, format_args!("cannot be read: {cause}")),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    let mut first = Vec::new();
    if metadata.is_file() {
        File::open(path)
            .and_then(|file| file.take(100).read_to_end(&mut first))
            .map_err(unreadable)?;
    }
    let field = |at: usize| first.get(at..)?.first_chunk().copied();
    let is_ours = first.starts_with(SQLITE_MAGIC) && field(68) == Some(*APPLICATION_ID);
    let number = |at| field(at).map_or(0, u32::from_be_bytes);
    if !is_ours {
        return Err(StorageErrorKind::Unrecognized.of(name, "is not a Quarry world"));
    }
    check_version(number(60), name)?;
    let page_bytes = u64::from(number(16) >> 16);
    // The newest pages are in the write-ahead log, if there is one, and SQLite then checks the
    // length itself.
    let is_short = metadata.len() < page_bytes * u64::from(number(28)) && !has_log(path);
    Ok(if is_short { Integrity::Truncated } else { Integrity::Whole })
}

fn check_version(version: u32, name: &Path) -> Result<(), StorageError> {
    if version > VERSION {
        return Err(
            StorageErrorKind::Unrecognized.of(name, Malformed::Newer("format", version, VERSION))
        );
    }
    Ok(())
}

fn has_log(path: &Path) -> bool {
    sidecar_path(path, "-wal").metadata().is_ok_and(|log| log.len() > 0)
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

/// Opens a connection whose commits are on disk when they return.
pub(crate) fn open(path: &Path) -> Result<Connection> {
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8388608",
    )?;
    Ok(connection)
}

/// Opens a connection that writes nothing, and reads as much as remains of a truncated file.
pub(crate) fn open_read_only(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
    if sidecar_path(path, "-wal").exists() {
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

/// Creates a database with empty tables. With an empty path, it is a temporary file that is deleted
/// on closing.
pub(crate) fn create(path: &Path) -> Result<Connection> {
    let connection =
        connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // Nothing relies on the file until it has been synced and renamed.
    connection.execute_batch("PRAGMA synchronous = OFF")?;
    connection.pragma_update(None, "application_id", i32::from_be_bytes(*APPLICATION_ID))?;
    connection.pragma_update(None, "user_version", VERSION)?;
    connection.execute_batch(SCHEMA)?;
    Ok(connection)
}

pub(crate) fn read_header(connection: &Connection, name: &Path) -> Result<Header, StorageError> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0));
    check_version(version.map_err(|cause| unreadable(name, &cause))?, name)?;
    Header::decode(|part| read_part(connection, part)).map_err(|cause| match cause {
        Malformed::Newer(..) => StorageErrorKind::Unrecognized.of(name, cause),
        _ => StorageErrorKind::Damaged.of(name, format_args!("is damaged: its header {cause}")),
    })
}

pub(crate) fn unreadable(name: &Path, cause: &rusqlite::Error) -> StorageError {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            StorageErrorKind::Damaged.of(name, format_args!("is damaged: {cause}"))
        }
        _ => StorageErrorKind::Unreadable.of(name, format_args!("cannot be read: {cause}")),
    }
}

pub(crate) fn read_part(connection: &Connection, name: &str) -> Option<Vec<u8>> {
    connection.query_row("SELECT part FROM header WHERE name = ?", [name], |row| row.get(0)).ok()
}

pub(crate) fn write_part(connection: &Connection, part: &Part) -> Result<()> {
    connection
        .execute("REPLACE INTO header VALUES (?, ?)", params![part.name, part.bytes])
        .map(drop)
}

/// Reads a chunk's record. One that is too long, or is not a blob, is returned empty, which fails
/// the checksum.
pub(crate) fn read_record(connection: &Connection, key: i64) -> Result<Option<Vec<u8>>> {
    let mut query = connection.prepare_cached(
        "SELECT iif(typeof(record) = 'blob' AND length(record) <= ?, record, x'')
         FROM chunks WHERE key = ?",
    )?;
    query.query_row(params![MAX_RECORD_BYTES, key], |row| row.get(0)).optional()
}

pub(crate) fn has_record(connection: &Connection, key: i64) -> Result<bool> {
    connection.prepare_cached("SELECT 1 FROM chunks WHERE key = ?")?.exists([key])
}

/// Stores a record unless the chunk has one.
pub(crate) fn add_record(connection: &Connection, key: i64, record: &[u8]) -> Result<()> {
    let mut statement = connection.prepare_cached("INSERT OR IGNORE INTO chunks VALUES (?, ?)")?;
    statement.execute(params![key, record]).map(drop)
}

/// Replaces a chunk's record. If the old one is damaged, it is moved to the `damaged` table.
pub(crate) fn replace_record(connection: &Connection, key: i64, record: &[u8]) -> Result<()> {
    if read_record(connection, key)?.is_some_and(|old| !record::is_intact(key, &old)) {
        connection.execute("INSERT INTO damaged SELECT * FROM chunks WHERE key = ?", [key])?;
    }
    let mut statement = connection.prepare_cached("REPLACE INTO chunks VALUES (?, ?)")?;
    statement.execute(params![key, record]).map(drop)
}

/// Returns the keys of the stored chunks in a range.
pub(crate) fn keys_in(connection: &Connection, keys: &RangeInclusive<i64>) -> Result<Vec<i64>> {
    let mut query =
        connection.prepare_cached("SELECT key FROM chunks WHERE key BETWEEN ? AND ?")?;
    query.query_map([keys.start(), keys.end()], |row| row.get(0))?.collect()
}

/// Reads a far tile's record, if it has this version.
pub(crate) fn read_tile(
    connection: &Connection,
    key: i64,
    version: i64,
) -> Result<Option<Vec<u8>>> {
    let mut query = connection.prepare_cached(
        "SELECT record FROM tiles WHERE key = ? AND version = ? AND length(record) <= ?",
    )?;
    query.query_row(params![key, version, MAX_RECORD_BYTES], |row| row.get(0)).optional()
}

/// Deletes every far tile over the edited chunks, and then stores `new` tiles that include those
/// edits.
///
/// Tiles can be rebuilt, so corruption among them must not fail a save.
pub(crate) fn update_tiles(
    connection: &Connection,
    edited: impl Iterator<Item = i64>,
    new: &[TileRow],
) -> Result<()> {
    let stale = BTreeSet::from_iter(edited.flat_map(|key| tile::keys_over(record::chunk_at(key))));
    let run = |statement: &str, values: &[&dyn rusqlite::ToSql]| {
        let result = connection.prepare_cached(statement).and_then(|mut it| it.execute(values));
        match result.as_ref().err().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseCorrupt) => Ok(()),
            _ => result.map(drop),
        }
    };
    stale.iter().try_for_each(|key| run("DELETE FROM tiles WHERE key = ?", &[key]))?;
    new.iter().try_for_each(|(key, version, it)| {
        run("REPLACE INTO tiles VALUES (?, ?, ?)", &[key, version, it])
    })
}
