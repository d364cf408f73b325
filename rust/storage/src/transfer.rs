//! Making a world file out of other databases, which may be damaged.

use std::collections::VecDeque;
use std::error::Error;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::Path;

use rusqlite::{Connection, Result};

use super::lock_file::beside;
use super::sqlite;

/// How many ranges of keys are tried in looking for sound pages among damaged ones.
const MAX_PROBES: usize = 4096;

/// Makes a new file, and has `fill` write into it. It appears whole, or not at all.
pub fn create(
    path: &Path,
    fill: impl FnOnce(&Connection) -> Result<(), Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    if path.symlink_metadata().is_ok() {
        return Err("another file has taken its place".into());
    }
    put(path, |draft| {
        let mut connection = sqlite::create(draft)?;
        let transaction = connection.transaction()?;
        fill(&transaction)?;
        transaction.commit()?;
        Ok(connection)
    })
}

/// Replaces a file, if there is one, with a compact copy of another, which a world may be writing.
pub fn replace(path: &Path, source: &Path) -> Result<(), Box<dyn Error>> {
    put(path, |draft| {
        let name = draft.to_str().ok_or("its path is not UTF-8")?;
        sqlite::open(source)?.execute("VACUUM INTO ?", [name])?;
        Ok(sqlite::open(draft)?)
    })
}

/// Has `make` write a file under another name, and then gives it this one.
fn put(
    path: &Path,
    make: impl FnOnce(&Path) -> Result<Connection, Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    let clear = |suffixes: [&str; 2]| suffixes.map(|suffix| fs::remove_file(beside(path, suffix)));
    let drafts = ["~draft", "~draft-journal"];
    _ = clear(drafts);
    let draft = &beside(path, drafts[0]);
    let outcome = (|| {
        let connection = make(draft)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.close().map_err(|(_, error)| error)?;
        File::options().write(true).open(draft)?.sync_all()?;
        // The log of the last world of this name would be replayed into this one.
        _ = clear(["-wal", "-shm"]);
        Ok(fs::rename(draft, path)?)
    })();
    // The new name must outlast a power cut too. Windows has no such call, and needs none.
    let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
    outcome.inspect_err(|_| _ = clear(drafts))
}

/// Copies every record, in place of any that is there.
pub fn copy(from: &Connection, to: &Connection) -> Result<()> {
    let mut keys = from.prepare("SELECT key FROM chunks")?;
    keys.query_map([], |row| row.get(0))?.try_for_each(|key| {
        let key = key?;
        sqlite::read_record(from, key)?.map_or(Ok(()), |it| sqlite::replace_record(to, &(key, it)))
    })
}

/// The same for the records that can be read. The others stay in their own file.
///
/// A damaged page ends a scan. So a range of keys is scanned from both ends, and what is left between
/// is halved and tried again.
pub fn salvage(from: &Connection, to: &Connection) -> Result<()> {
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
            sqlite::replace_record(to, &(key, record))?;
        }
        *keys = if order == "ASC" { key + 1..=*keys.end() } else { *keys.start()..=key - 1 };
    }
    Ok(true)
}
