//! Putting a whole file in place atomically, and keeping a copy of the one that it replaces.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::Connection;

use super::fault::Fault;
use super::lock_file::sidecar_path;
use super::stamp::Log;

/// The suffixes of a draft, and of SQLite's files beside it.
const SUFFIXES: [&str; 4] = ["~draft", "~draft-journal", "~draft-wal", "~draft-shm"];

/// A complete world file under a temporary name. It is deleted unless it is published.
pub(crate) struct Draft<'a> {
    target: &'a Path,
}

impl<'a> Draft<'a> {
    /// Has `make` write a database at a temporary path beside `target`, whose lock the caller holds.
    pub(crate) fn write(
        target: &'a Path,
        make: impl FnOnce(&Path) -> Result<Connection, Fault>,
    ) -> Result<Self, Fault> {
        Self::remove(target);
        let draft = Self { target };
        let connection = make(&draft.path())?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.close().map_err(|(_, error)| error)?;
        File::options().write(true).open(draft.path())?.sync_all()?;
        Ok(draft)
    }

    pub(crate) fn path(&self) -> PathBuf {
        sidecar_path(self.target, SUFFIXES[0])
    }

    /// Renames the draft to its target. No connection to the old file may be open.
    pub(crate) fn publish(self) -> io::Result<()> {
        fs::rename(self.path(), self.target)?;
        // The new name must outlast a power cut too. Windows has no such call, and needs none.
        let _ = self.target.parent().map(|folder| File::open(folder)?.sync_all());
        // Until the rename, the log held the old file's last save. If it stays, its stamp gives it away.
        let _ = Log::remove(self.target);
        Ok(())
    }

    /// Deletes what an interrupted draft has left beside a file.
    pub(crate) fn remove(target: &Path) {
        SUFFIXES.iter().for_each(|suffix| _ = fs::remove_file(sidecar_path(target, suffix)));
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        Self::remove(self.target);
    }
}

/// A file's length and modification time, which show when something else has changed it.
pub(crate) type FileSignature = (u64, SystemTime);

pub(crate) fn signature(path: &Path) -> Option<FileSignature> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Copies a world to the first free name like `world.quarry.1.bak`, and returns that.
pub(crate) fn back_up(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| sidecar_path(path, &format!(".{number}.bak")));
    let backup = names.find(|name| !name.exists()).expect("the names are endless");
    let copied = copy_with_log(path, &backup).and_then(|copy| copy.sync_all());
    copied.inspect_err(|_| _ = fs::remove_file(&backup))?;
    Ok(backup)
}

/// Copies a world with its log, and without its permissions: version control may keep files
/// read-only. Returns the copy of the file itself.
pub(crate) fn copy_with_log(from: &Path, to: &Path) -> io::Result<File> {
    let from = fs::canonicalize(from)?;
    let copy = |suffix| {
        let mut copy = File::create(sidecar_path(to, suffix))?;
        io::copy(&mut File::open(sidecar_path(&from, suffix))?, &mut copy).map(|_| copy)
    };
    if sidecar_path(&from, "-wal").metadata().is_ok_and(|log| log.len() > 0) {
        copy("-wal")?;
    }
    copy("")
}
