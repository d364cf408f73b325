//! Telling a world file from other files, and connecting to one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags, Result};

use super::{Malformed, StorageError, StorageErrorKind};

/// The version of the format. Each earlier one must still open.
pub(crate) const VERSION: u32 = 2;
const APPLICATION_ID: &[u8; 4] = b"QRRY";
const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

const SCHEMA: &str = "
    CREATE TABLE stamp (stamp BLOB NOT NULL);
    CREATE TABLE header (name TEXT PRIMARY KEY, part BLOB NOT NULL);
    CREATE TABLE chunks (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE damaged (key INTEGER NOT NULL, record BLOB);
    CREATE TABLE tiles (key INTEGER PRIMARY KEY, version INTEGER NOT NULL, record BLOB NOT NULL);";

/// SQLite refuses a longer value before it allocates. The longest part is the largest height map.
const MAX_PART_BYTES: i32 = 257 << 20;

/// What the first bytes of a world file say.
pub(crate) struct Inspection {
    pub(crate) version: u32,
    /// Whether the file is shorter than it should be.
    pub(crate) is_short: bool,
}

/// Checks that a file is a world of any version, without modifying it.
pub(crate) fn inspect(path: &Path, name: &Path) -> Result<Inspection, StorageError> {
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => StorageErrorKind::Missing.of(name, "does not exist"),
        _ => StorageErrorKind::Unreadable.of(name, format_args!("cannot be read: {cause}")),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    let mut first = Vec::new();
    if metadata.is_file() {
        let file = File::open(path).map_err(unreadable)?;
        file.take(100).read_to_end(&mut first).map_err(unreadable)?;
    }
    let field = |at: usize| first.get(at..)?.first_chunk().copied();
    let is_ours = first.starts_with(SQLITE_MAGIC) && field(68) == Some(*APPLICATION_ID);
    let number = |at| field(at).map_or(0, u32::from_be_bytes);
    if !is_ours {
        return Err(StorageErrorKind::Unrecognized.of(name, "is not a Quarry world"));
    }
    let page_bytes = u64::from(number(16) >> 16);
    let is_short = metadata.len() < page_bytes * u64::from(number(28));
    Ok(Inspection { version: number(60), is_short })
}

/// Fails if a file's format is from a later version of Quarry.
pub(crate) fn check_version(version: u32) -> Result<(), Malformed> {
    if version <= VERSION { Ok(()) } else { Err(Malformed::Newer("format", version, VERSION)) }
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
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON;
         PRAGMA wal_autocheckpoint = 0",
    )?;
    Ok(connection)
}

/// Opens a connection that writes nothing, and reads the file together with its log.
pub(crate) fn open_read_only(path: &Path) -> Result<Connection> {
    connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

/// Opens a connection that reads the file alone, as much as remains of it. It needs no lock and no
/// log, so the file may be in a read-only folder.
pub(crate) fn open_alone(path: &Path) -> Result<Connection> {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}"));
    let uri = format!("file:{}?immutable=1", String::from_iter(escaped));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = connect(uri.as_ref(), flags)?;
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
