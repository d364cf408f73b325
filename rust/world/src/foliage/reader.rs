//! The cells that a placement job reads, which need not be in the map.

use std::cell::RefCell;
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::Neighborhood;
use quarry_terrain::Generator;
use quarry_voxel::{CellBox, Chunk};
use rustc_hash::FxHashMap;

use crate::map::{ChunkSnapshot, ChunkSource, Map, SharedChunk};

/// A snapshot of the chunks that the map has in some box. It loads any other for itself, so that a forest on the
/// horizon does not fill the map's cache.
pub struct ChunkReader {
    source: Arc<ChunkSource>,
    chunks: RefCell<FxHashMap<IVec3, SharedChunk>>,
    /// Whether chunks are generated as they are for far terrain.
    is_distant: bool,
}

impl ChunkReader {
    /// Returns a reader for the instances in a box of chunks.
    pub fn new(map: &Map, chunks: CellBox, is_distant: bool) -> Self {
        let chunks = map.cache().handles_in(chunks.grown(1)).into();
        Self { source: map.source().clone(), chunks, is_distant }
    }

    /// Returns a reader for the instances in one chunk, which leaves all that it loads in the map.
    pub fn around(map: &mut Map, chunk: IVec3) -> Self {
        let chunks = map.snapshot(chunk).0.map(|it| (it.coordinate(), it));
        Self {
            source: map.source().clone(),
            chunks: FxHashMap::from_iter(chunks).into(),
            is_distant: false,
        }
    }

    /// Returns a reader that sees some chunks as they were before they were edited.
    pub fn with_earlier(&self, earlier: &FxHashMap<IVec3, SharedChunk>) -> Self {
        let mut chunks = self.chunks.borrow().clone();
        for (at, chunk) in &mut chunks {
            earlier.get(at).inspect(|&it| chunk.clone_from(it));
        }
        Self { source: self.source.clone(), chunks: chunks.into(), ..*self }
    }

    pub fn generator(&self) -> &Generator {
        &self.source.generator
    }

    pub fn chunk(&self, at: IVec3) -> Chunk {
        self.handle(at).cells().clone()
    }

    pub fn snapshot(&self, chunk: IVec3) -> ChunkSnapshot {
        ChunkSnapshot(Neighborhood::coordinates(chunk).map(|at| self.handle(at)))
    }

    fn handle(&self, at: IVec3) -> SharedChunk {
        let source = &self.source;
        let load = || match self.is_distant {
            true => {
                let cells =
                    source.storage.load(at).unwrap_or_else(|| source.distant_sweep().chunk(at));
                SharedChunk::with_cells(source, at, cells)
            }
            false => SharedChunk::unloaded(source, at),
        };
        self.chunks.borrow_mut().entry(at).or_insert_with(load).clone()
    }

    /// Returns the chunks of a box that may hold more than the generator gives them.
    pub fn edited_in(&self, chunks: CellBox) -> Vec<IVec3> {
        let known = self.chunks.borrow();
        let filled = known.iter().filter(|(_, it)| it.loaded().is_some_and(|it| !it.is_empty()));
        // A file that cannot be listed reports that when its chunks are read.
        let stored = self.source.storage.stored_chunks(Some(chunks)).unwrap_or_default();
        filled.map(|(&at, _)| at).chain(stored.iter().map(|it| it.at)).collect()
    }

    /// Frees the chunks that a pass along z has left behind when it reaches a row of columns.
    pub fn forget_before(&mut self, z: i32) {
        self.chunks.get_mut().retain(|at, _| at.z >= z - 1);
    }
}
