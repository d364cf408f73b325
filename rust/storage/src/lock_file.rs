//! The sole right to write a world file, among all worlds and processes.
//!
//! It is a lock on an empty file beside the world's, which the system lets go of if the process dies.
//! The world's own file cannot be locked so, since SQLite locks parts of it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{Fault, StorageError};

/// The endings of the files that go with a world's. Another world would delete one of such a name.
const RESERVED: [&str; 5] = ["-wal", "-shm", "-journal", "-lock", "~draft"];

pub struct LockFile {
    /// Of the world's file, with links followed.
    pub path: PathBuf,
    lock: File,
}

/// A file that goes with another, such as `world.quarry-wal`.
pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

impl LockFile {
    /// Claims a file that need not exist yet, and makes the folders above it.
    pub fn take(path: &Path) -> Result<Self, StorageError> {
        let ends_with = |end: &str| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes());
        if let Some(end) = RESERVED.into_iter().find(|end| ends_with(end)) {
            return Err(Fault::Unreadable.of(path, format_args!("must not end in {end}")));
        } else if path.is_dir() || ends_with("/") {
            return Err(Fault::Unreadable.of(path, "is a folder, and a world is a file"));
        }
        Self::try_take(path).map_err(|error| match error {
            TryLockError::WouldBlock => Fault::InUse.of(path, "is in use by another world"),
            TryLockError::Error(cause) => {
                Fault::Unwritable.of(path, format_args!("cannot be written: {cause}"))
            }
        })
    }

    fn try_take(path: &Path) -> Result<Self, TryLockError> {
        let path = resolve(path).map_err(TryLockError::Error)?;
        let name = beside(&path, "-lock");
        let lock = File::options().create(true).append(true).read(true).open(&name);
        let lock = lock.map_err(TryLockError::Error)?;
        lock.try_lock()?;
        // The last owner may have removed it between those two steps.
        if !name.exists() {
            return Err(TryLockError::WouldBlock);
        }
        let claim = Self { path, lock };
        // SQLite would open a read-only file without a word, and could then never write it.
        if claim.path.is_file() {
            File::options().write(true).open(&claim.path).map_err(TryLockError::Error)?;
        }
        Ok(claim)
    }
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let (folder, name) =
        path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    fs::create_dir_all(folder)?;
    path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name)))
}

impl Drop for LockFile {
    fn drop(&mut self) {
        // If it stays, the next claim uses it. One that holds anything is somebody's own.
        if self.lock.metadata().is_ok_and(|lock| lock.len() == 0) {
            let _ = fs::remove_file(beside(&self.path, "-lock"));
        }
    }
}
