//! Encoding a world's chunks, and giving them to its files.

use std::path::Path;
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::far::{Tile, TileKey};
use quarry_voxel::Chunk;

use super::{ChunkStorage, SaveContents};
use crate::database::Batch;
use crate::format::manifest::Entry;
use crate::format::record;
use crate::format::tile;
use crate::tables::TileRow;
use crate::{ChunkRecord, StorageError, StorageErrorKind};

impl ChunkStorage {
    /// Encodes a chunk with the writable database's type ids.
    pub fn encode(&self, at: IVec3, cells: &Chunk, is_edited: bool) -> ChunkRecord {
        let key = record::key(at);
        let bytes = record::encode(key, cells, &self.stored_ids);
        let entry = Entry { checksum: None, is_edited, has_data: cells.has_data() };
        ChunkRecord { key, bytes, entry }
    }

    fn encode_edits(&self, chunks: Vec<(IVec3, Chunk)>) -> Vec<ChunkRecord> {
        chunks.into_iter().map(|(at, cells)| self.encode(at, &cells, true)).collect()
    }

    /// Freezes the stored type ids, so that a new catalog cannot change them. Call this before
    /// another thread encodes chunks.
    pub fn freeze_type_ids(&self) {
        self.writable.database.freeze_type_ids();
    }

    /// Stores edited chunks in a temporary file, from which the next save takes them.
    pub fn spill(&self, chunks: Vec<(IVec3, Chunk)>) -> Result<(), StorageError> {
        self.writable.database.spill(&self.encode_edits(chunks))
    }

    /// Stores some contents, and all that has been spilled, in the save file.
    pub fn save(&self, contents: SaveContents) -> Result<(), StorageError> {
        self.with_batch(contents, |batch| self.writable.database.save(batch))
    }

    /// Writes the file that [`Self::save`] would leave to another path, and changes nothing here.
    pub fn copy_to(&self, path: &Path, contents: SaveContents) -> Result<(), StorageError> {
        if self.databases().any(|mapped| mapped.database.is_at(path)) {
            return Err(StorageErrorKind::InUse.of(path, "is in use by this world"));
        }
        // A file that merely cannot be written has been read like any other.
        let is_whole = self.refusal().is_none_or(|it| it.kind == StorageErrorKind::Unwritable);
        self.with_batch(contents, |batch| self.writable.database.copy_to(path, batch, is_whole))
    }

    fn with_batch<T>(&self, contents: SaveContents, commit: impl FnOnce(Batch) -> T) -> T {
        let SaveContents { chunks, tiles, state } = contents;
        let version = self.writable.tile_versions.current();
        let row = |(key, texels): (TileKey, Arc<Tile>)| {
            let record = tile::encode(key, self.bounds, &texels, &self.stored_ids);
            TileRow { key: tile::key(key), version, record }
        };
        // A tile may have been built from the stand-in for a chunk that could not be read.
        let tiles =
            if self.has_unread() { Vec::new() } else { tiles.into_iter().map(row).collect() };
        commit(Batch { chunks: &self.encode_edits(chunks), tiles: &tiles, state: Some(&state) })
    }

    /// Stores generated chunks in the save file, where it has no record yet. No edit goes with them.
    pub fn add_generated(&self, chunks: &[ChunkRecord]) -> Result<(), StorageError> {
        self.writable.database.save(Batch { chunks, tiles: &[], state: None })
    }
}
