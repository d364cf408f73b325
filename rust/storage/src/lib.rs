//! World files and exported regions. `docs/save-format.md` specifies both.
//!
//! Nothing outside this crate knows SQLite. A world opens [`Files`], and then loads and stores
//! whole chunks through [`ChunkStorage`].

mod chunk_storage;
mod database;
mod draft;
mod error;
mod fault;
mod files;
mod format;
mod incidents;
mod lock_file;
mod packed_base;
mod slots;
mod sqlite;
mod stamp;
mod tables;
mod working_copies;
mod world_file;

pub use chunk_storage::{ChunkStorage, Recovered, SaveContents, StoredChunk, ids_by_name};
pub use error::{StorageError, StorageErrorKind};
pub use files::{Base, Files};
pub use format::tile::{decode as decode_tile, encode as encode_tile};
pub use format::{ChunkRecord, Header, Malformed, RegionData, decode_anything};
pub use format::{
    MAX_USER_KEY_BYTES, MAX_USER_KEYS, MAX_USER_VALUE_BYTES, PendingFlow, UserData, WorldState,
};
pub use format::{RemovedFoliage, RemovedSector, SectorChange};
pub use lock_file::is_vacant;
pub use slots::{SaveInfo, delete_save, read_save_info};
pub use working_copies::WorkingCopies;
