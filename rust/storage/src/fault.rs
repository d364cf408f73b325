//! Why one read or write of a database failed.

use std::io;
use std::path::Path;

use rusqlite::ErrorCode;

use super::{Malformed, StorageError, StorageErrorKind};

/// How many times in a row a read is tried.
pub(crate) const ATTEMPTS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The system refused, which says nothing about the file.
    #[error("{0}")]
    Io(String),
    /// The database's structure is broken. SQLite also says so after the system's `EIO`, which may pass.
    #[error("{0}")]
    Corrupt(String),
    /// A value was read, and is wrong.
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

impl Fault {
    /// Returns the error for a file that could not be read.
    pub(crate) fn reading(&self, file: &Path) -> StorageError {
        match self {
            Self::Io(_) => {
                StorageErrorKind::Unreadable.of(file, format_args!("cannot be read: {self}"))
            }
            Self::Corrupt(_) => {
                StorageErrorKind::Damaged.of(file, format_args!("is damaged: {self}"))
            }
            Self::Malformed(Malformed::Newer(..)) => StorageErrorKind::Unrecognized.of(file, self),
            Self::Malformed(_) => {
                StorageErrorKind::Damaged.of(file, format_args!("is damaged: its header {self}"))
            }
        }
    }

    /// Returns the error for a file that could not be written.
    pub(crate) fn writing(&self, file: &Path) -> StorageError {
        StorageErrorKind::Unwritable.of(file, format_args!("cannot be written: {self}"))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, TooBig, Unknown};
        match error.sqlite_error_code() {
            // The statements are fixed, so a missing table or a value of the wrong type is damage too.
            None
            | Some(DatabaseCorrupt | NotADatabase | TooBig | ConstraintViolation | Unknown) => {
                Self::Corrupt(error.to_string())
            }
            Some(_) => Self::Io(error.to_string()),
        }
    }
}

/// Makes up to [`ATTEMPTS`] attempts at a read, and tells each whether it is the last.
pub(crate) fn retried<T>(mut read: impl FnMut(bool) -> Result<T, Fault>) -> Result<T, Fault> {
    (1..ATTEMPTS).find_map(|_| read(false).ok()).map_or_else(|| read(true), Ok)
}
