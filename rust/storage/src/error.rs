//! Why a world could not be opened, read or saved.

use std::fmt::Display;
use std::path::Path;

/// The sort of thing that went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// There is no such file.
    Missing,
    /// The file is no world, or is from a newer version.
    Unrecognized,
    /// It is cut off, or part of it is damaged.
    Damaged,
    /// Another world has it open.
    InUse,
    /// It cannot be reached.
    Unreadable,
    /// It cannot be written.
    Unwritable,
    /// The world is not set up for what was asked.
    Unconfigured,
    /// A script stage failed, so some chunks were not stored.
    Script,
    /// The world was closed before the work was done.
    Closed,
}

/// A fault, and a sentence that names its cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct StorageError {
    /// Its sort.
    pub fault: Fault,
    /// The sentence, without a full stop.
    pub message: String,
}

impl Fault {
    /// An error of this sort.
    pub fn because(self, message: impl Display) -> StorageError {
        StorageError { fault: self, message: message.to_string() }
    }

    /// An error that goes on from a file's name, as in `is a folder`.
    pub fn of(self, file: &Path, predicate: impl Display) -> StorageError {
        self.because(format_args!("\"{}\" {predicate}", file.display()))
    }
}
