//! Which commit a file holds, and whether the write-ahead log beside it is its own.
//!
//! SQLite finds a log by name, and would replay a crashed game's log into whatever file has taken
//! that name. So each commit has a random id, and stores it with that of the commit before. A log
//! belongs to a file only if it mentions the file's commit.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use rusqlite::Connection;

use super::fault::{Fault, retried};
use super::lock_file::sidecar_path;
use super::sqlite;

/// A stamp starts with these bytes, by which a log of format 2 can be told from one of format 1.
const MARKER: &[u8; 16] = b"Quarry commit id";
const LOG_HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;

pub(crate) type CommitId = [u8; 16];

/// The one row of a file's `stamp` table, which has a page to itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp {
    pub(crate) previous: CommitId,
    pub(crate) current: CommitId,
}

impl Stamp {
    pub(crate) fn read(connection: &Connection) -> Result<Self, Fault> {
        let mut query = connection.prepare_cached("SELECT stamp FROM stamp")?;
        let bytes: [u8; 48] = query.query_row([], |row| row.get(0))?;
        let ids = bytes.as_chunks().0;
        Ok(Self { previous: ids[1], current: ids[2] })
    }

    /// Reads the stamp in the file at a path, whatever its log and any open connection say.
    pub(crate) fn on_disk(path: &Path) -> Result<Self, Fault> {
        retried(|_| Self::read(&sqlite::open_alone(path)?))
    }

    /// Stores and returns the stamp of the commit that follows this one.
    pub(crate) fn write_next(self, connection: &Connection) -> Result<Self, Fault> {
        let current = connection.query_row("SELECT randomblob(16)", [], |row| row.get(0))?;
        let next = Self { previous: self.current, current };
        let bytes = [*MARKER, next.previous, next.current].concat();
        // An update overwrites the old stamp in place, so that the page mentions no older commit.
        if connection.execute("UPDATE stamp SET stamp = ?", [&bytes])? == 0 {
            connection.execute("INSERT INTO stamp VALUES (?)", [&bytes])?;
        }
        Ok(next)
    }
}

/// The state of the write-ahead log beside a world file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Log {
    /// There is none.
    Absent,
    /// It holds nothing, as between the saves of an open world.
    Empty,
    /// It holds a save of this file, which a crash interrupted.
    Own,
    /// It holds a save of a file that has since been replaced, or no complete save.
    Foreign,
}

impl Log {
    /// Examines the log beside a file of some format version.
    pub(crate) fn beside(path: &Path, version: u32) -> Result<Self, Fault> {
        let log = sidecar_path(path, "-wal");
        let Ok(metadata) = log.metadata() else { return Ok(Self::Absent) };
        if metadata.len() == 0 {
            return Ok(Self::Empty);
        }
        let is_own = if version < 2 {
            !mentions(&log, MARKER)?
        } else {
            match Stamp::on_disk(path) {
                Ok(stamp) => mentions(&log, &stamp.current)?,
                Err(fault @ Fault::Io(_)) => return Err(fault),
                // A power cut can tear the stamp's page, and only the log can then repair it.
                Err(_) => true,
            }
        };
        Ok(if is_own { Self::Own } else { Self::Foreign })
    }

    /// Deletes the log beside a file, and its index.
    pub(crate) fn remove(path: &Path) -> io::Result<()> {
        let remove = |suffix| match fs::remove_file(sidecar_path(path, suffix)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        };
        ["-wal", "-shm"].into_iter().try_for_each(remove)
    }
}

/// Returns whether some page in a log has these bytes.
fn mentions(log: &Path, bytes: &[u8; 16]) -> io::Result<bool> {
    let mut log = BufReader::new(File::open(log)?);
    let mut next = |count: usize| {
        let mut block = Vec::with_capacity(count);
        log.by_ref().take(count as u64).read_to_end(&mut block).map(|_| block)
    };
    let header = next(LOG_HEADER_BYTES)?;
    let page_bytes = header.as_chunks().0.get(2).map_or(0, |&it| u32::from_be_bytes(it));
    loop {
        let frame = next(FRAME_HEADER_BYTES + page_bytes.min(1 << 16) as usize)?;
        if frame.is_empty() || frame.windows(bytes.len()).any(|window| window == bytes) {
            return Ok(!frame.is_empty());
        }
    }
}
