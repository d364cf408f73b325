//! World files and exported regions. `docs/save-format.md` specifies both.
//!
//! Nothing outside this crate knows SQLite. A world opens [`Files`], and then loads and stores
//! whole chunks through [`ChunkStorage`].

mod chunk_storage;
mod database;
mod error;
mod files;
mod format;
mod lock_file;
mod sqlite;
mod transfer;
mod working_copies;

pub use chunk_storage::{ChunkStorage, ids_by_name};
pub use error::{StorageError, StorageErrorKind};
pub use files::{Base, Files};
pub use format::{Header, Malformed, RegionData, decode_anything};
pub use working_copies::WorkingCopies;
