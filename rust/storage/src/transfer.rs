//! Making a world file out of other databases, which may be damaged.

use std::collections::VecDeque;
use std::error::Error;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::Path;

use rusqlite::{Connection, Result};

use super::lock_file::sidecar_path;
use super::sqlite;

/// How many ranges of keys [`salvage`] tries in looking for intact pages among damaged ones.
const MAX_PROBES: usize = 4096;

/// Creates a world file atomically, with the contents that `fill` writes.
pub(crate) fn create(
    path: &Path,
    fill: impl FnOnce(&Connection) -> Result<(), Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    if path.symlink_metadata().is_ok() {
        return Err("another file has taken its place".into());
    }
    write_atomically(path, |temporary| {
        let mut connection = sqlite::create(temporary)?;
        let transaction = connection.transaction()?;
        fill(&transaction)?;
        transaction.commit()?;
        Ok(connection)
    })
}

/// Replaces a file, if there is one, with a compact copy of another, which a world may be writing.
pub(crate) fn replace(path: &Path, source: &Path) -> Result<(), Box<dyn Error>> {
    write_atomically(path, |temporary| {
        let name = temporary.to_str().ok_or("its path is not UTF-8")?;
        sqlite::open(source)?.execute("VACUUM INTO ?", [name])?;
        Ok(sqlite::open(temporary)?)
    })
}

/// Has `make` write a temporary file, and then renames it to `path`.
fn write_atomically(
    path: &Path,
    make: impl FnOnce(&Path) -> Result<Connection, Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    let clear =
        |suffixes: [&str; 2]| suffixes.map(|suffix| fs::remove_file(sidecar_path(path, suffix)));
    let temporary_suffixes = ["~draft", "~draft-journal"];
    _ = clear(temporary_suffixes);
    let temporary = &sidecar_path(path, temporary_suffixes[0]);
    let result = (|| {
        let connection = make(temporary)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.close().map_err(|(_, error)| error)?;
        File::options().write(true).open(temporary)?.sync_all()?;
        // The log of the last world of this name would be replayed into this one.
        _ = clear(["-wal", "-shm"]);
        Ok(fs::rename(temporary, path)?)
    })();
    // The new name must outlast a power cut too. Windows has no such call, and needs none.
    let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
    result.inspect_err(|_| _ = clear(temporary_suffixes))
}

/// Copies every record, in place of any that is there.
pub(crate) fn copy(from: &Connection, to: &Connection) -> Result<()> {
    let mut keys = from.prepare("SELECT key FROM chunks")?;
    keys.query_map([], |row| row.get(0))?.try_for_each(|key| {
        let key = key?;
        sqlite::read_record(from, key)?.map_or(Ok(()), |it| sqlite::replace_record(to, key, &it))
    })
}

/// Copies the readable records of a damaged database.
///
/// A damaged page ends a scan. So a range of keys is scanned from both ends, and what is left
/// between is halved and tried again.
pub(crate) fn salvage(from: &Connection, to: &Connection) -> Result<()> {
    let mut ranges = VecDeque::from([0..=i64::MAX - 1]);
    for _ in 0..MAX_PROBES {
        let Some(mut keys) = ranges.pop_front() else { break };
        if !scan(from, to, &mut keys, "ASC")? && !scan(from, to, &mut keys, "DESC")? {
            let (first, last) = keys.into_inner();
            let middle = first.midpoint(last);
            ranges.extend([first..=middle, middle + 1..=last].into_iter().filter(|_| first < last));
        }
    }
    Ok(())
}

/// Copies records from one end of a range, which it shortens. Returns whether it reached the other.
fn scan(
    from: &Connection,
    to: &Connection,
    keys: &mut RangeInclusive<i64>,
    order: &str,
) -> Result<bool> {
    let query = format!("SELECT key FROM chunks WHERE key BETWEEN ? AND ? ORDER BY key {order}");
    let Ok(mut query) = from.prepare_cached(&query) else { return Ok(true) };
    for key in query.query_map([keys.start(), keys.end()], |row| row.get(0))? {
        let Some(key) = key.ok().filter(|key| keys.contains(key)) else { return Ok(false) };
        if let Ok(Some(record)) = sqlite::read_record(from, key) {
            sqlite::replace_record(to, key, &record)?;
        }
        *keys = if order == "ASC" { key + 1..=*keys.end() } else { *keys.start()..=key - 1 };
    }
    Ok(true)
}
