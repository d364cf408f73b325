//! The sole right to write a world file, among all worlds and processes.
//!
//! It is a lock on an empty file beside the world's, which the OS releases if the process dies. The
//! world's own file cannot be locked so, since SQLite locks parts of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use fs4::{FileExt, TryLockError};

use super::{StorageError, StorageErrorKind};

/// The suffixes of a world's sidecar files. A world may not have such a name, since another world
/// would delete it.
const RESERVED: [&str; 5] = ["-wal", "-shm", "-journal", "-lock", "~draft"];

pub(crate) struct LockFile {
    /// The path of the world's file, with links resolved.
    pub(crate) path: PathBuf,
    lock: File,
}

/// Returns the path of a sidecar file, such as `world.quarry-wal`.
pub(crate) fn sidecar_path(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Returns whether a new world may be created at a path. An empty file counts as none, since
/// a failed sync or copy can leave one.
pub fn is_vacant(path: &Path) -> bool {
    path.metadata().map_or_else(|_| !path.is_symlink(), |file| file.is_file() && file.len() == 0)
}

impl LockFile {
    /// Locks a world file that need not exist yet, and creates its parent folders.
    pub(crate) fn take(path: &Path) -> Result<Self, StorageError> {
        let ends_with = |end: &str| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes());
        if let Some(end) = RESERVED.into_iter().find(|end| ends_with(end)) {
            return Err(
                StorageErrorKind::Unreadable.of(path, format_args!("must not end in {end}"))
            );
        } else if path.is_dir() || ends_with("/") {
            return Err(StorageErrorKind::Unreadable.of(path, "is a folder, and a world is a file"));
        }
        Self::try_take(path).map_err(|error| match error {
            TryLockError::WouldBlock => {
                StorageErrorKind::InUse.of(path, "is in use by another world")
            }
            TryLockError::Error(cause) => {
                StorageErrorKind::Unwritable.of(path, format_args!("cannot be written: {cause}"))
            }
        })
    }

    fn try_take(path: &Path) -> Result<Self, TryLockError> {
        let path = resolve(path).map_err(TryLockError::Error)?;
        let name = sidecar_path(&path, "-lock");
        let lock = File::options().create(true).append(true).read(true).open(&name);
        let lock = lock.map_err(TryLockError::Error)?;
        FileExt::try_lock(&lock)?;
        // The last owner may have removed it between those two steps.
        if !name.exists() {
            return Err(TryLockError::WouldBlock);
        }
        let lock_file = Self { path, lock };
        // SQLite would open a read-only file with no error, and could then never write it.
        if lock_file.path.is_file() {
            File::options().write(true).open(&lock_file.path).map_err(TryLockError::Error)?;
        }
        Ok(lock_file)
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
        // If removal fails, the next lock reuses the file. A file that is not empty is not
        // Quarry's, and is kept.
        if self.lock.metadata().is_ok_and(|lock| lock.len() == 0) {
            let _ = fs::remove_file(sidecar_path(&self.path, "-lock"));
        }
    }
}
