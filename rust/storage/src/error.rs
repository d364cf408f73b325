//! Why a world could not be opened, read or saved.

use std::fmt::Display;
use std::path::Path;

/// The kind of a [`StorageError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageErrorKind {
    /// There is no such file.
    Missing,
    /// The file is not a Quarry world, or is from a newer version.
    Unrecognized,
    /// The file is truncated or corrupt.
    Damaged,
    /// Another world has the file open.
    InUse,
    /// The file cannot be read.
    Unreadable,
    /// The file cannot be written.
    Unwritable,
    /// The world is not set up for what was asked.
    Unconfigured,
    /// A script stage failed, so some chunks were not stored.
    Script,
    /// The world was closed before the work was done.
    Closed,
}

/// A failure to open, read or save a world.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct StorageError {
    /// The kind of failure.
    pub kind: StorageErrorKind,
    /// A sentence that names the cause, without a full stop.
    pub message: String,
}

impl StorageErrorKind {
    /// Returns an error of this kind with a message.
    pub fn because(self, message: impl Display) -> StorageError {
        StorageError { kind: self, message: message.to_string() }
    }

    /// Returns an error whose message is a file's name followed by `predicate`, such as `is a
    /// folder`.
    pub fn of(self, file: &Path, predicate: impl Display) -> StorageError {
        self.because(format_args!("\"{}\" {predicate}", file.display()))
    }
}
