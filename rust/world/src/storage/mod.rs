//! Cells at rest: world files, and the bytes of exported regions. `docs/save-format.md` specifies both.
//!
//! Nothing outside this module knows SQLite. The rest of the crate opens [`Files`], and then loads and
//! stores whole chunks through [`Shelves`].

mod claim;
mod database;
mod drafts;
mod error;
mod files;
mod format;
mod shelves;
mod sqlite;
mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use drafts::Drafts;
pub use error::{Fault, StorageError};
pub use files::{Base, Files};
pub use format::{Excerpt, Header, Malformed, decode_anything};
pub use shelves::{Shelves, ids_by_name};

/// Every value behind a lock here is whole between statements, so a panic elsewhere spoils none.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
