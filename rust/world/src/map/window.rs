//! A box of chunks at one moment, for a job that reads too many for the map's cache to keep.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use glam::IVec3;
use parking_lot::Mutex;
use quarry_mesh::Neighborhood;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use super::{ChunkSnapshot, ChunkSource, Map, SharedChunk};

/// How many chunks [`RecentChunks`] keeps: those of a large window.
const MAX_RECENT: usize = 700;

/// The last chunks that windows have asked for and the map lacked, so that windows side by side load their shared
/// rim once. It must be replaced whenever a cell changes.
#[derive(Clone, Default)]
pub struct RecentChunks(Arc<Mutex<Recent>>);

#[derive(Default)]
struct Recent {
    chunks: FxHashMap<IVec3, SharedChunk>,
    oldest_first: VecDeque<IVec3>,
}

/// A handle on [`RecentChunks`] that does not keep them in memory.
#[derive(Default)]
pub struct WeakRecentChunks(Weak<Mutex<Recent>>);

impl WeakRecentChunks {
    /// Returns the chunks, or starts on new ones if they are gone.
    pub fn revive(&mut self) -> RecentChunks {
        let recent = self.0.upgrade().unwrap_or_default();
        self.0 = Arc::downgrade(&recent);
        RecentChunks(recent)
    }
}

impl RecentChunks {
    fn share(&self, at: IVec3, source: &Arc<ChunkSource>) -> SharedChunk {
        let Recent { chunks, oldest_first } = &mut *self.0.lock();
        let new = || {
            oldest_first.push_back(at);
            SharedChunk::unloaded(source, at)
        };
        let chunk = chunks.entry(at).or_insert_with(new).clone();
        oldest_first
            .pop_front_if(|_| chunks.len() > MAX_RECENT)
            .inspect(|it| _ = chunks.remove(it));
        chunk
    }
}

/// Handles on the chunks that the map had in a box. Any other chunk is loaded by the window.
pub struct ChunkWindow {
    source: Arc<ChunkSource>,
    chunks: FxHashMap<IVec3, SharedChunk>,
    modified: Vec<IVec3>,
    recent: RecentChunks,
}

impl ChunkWindow {
    /// Returns the window of a box of chunks, and loads nothing.
    pub fn new(map: &Map, chunks: CellBox, recent: RecentChunks) -> Self {
        let chunks = map.cache().handles_in(chunks);
        let modified = chunks.keys().copied().filter(|&at| map.cache().is_modified(at)).collect();
        Self { source: map.source().clone(), chunks, modified, recent }
    }

    pub fn source(&self) -> &Arc<ChunkSource> {
        &self.source
    }

    /// Returns the chunks that had edits that were not stored.
    pub fn modified(&self) -> &[IVec3] {
        &self.modified
    }

    /// Returns a handle on a chunk, without loading it.
    pub fn share(&mut self, at: IVec3) -> &SharedChunk {
        self.chunks.entry(at).or_insert_with(|| {
            let is_in_world = self.source.generator.bounds().chunks().contains(at);
            if is_in_world {
                self.recent.share(at, &self.source)
            } else {
                SharedChunk::unloaded(&self.source, at)
            }
        })
    }

    /// Returns handles on a chunk and its neighbours, without loading them.
    pub fn snapshot(&mut self, chunk: IVec3) -> ChunkSnapshot {
        ChunkSnapshot(Neighborhood::coordinates(chunk).map(|at| self.share(at).clone()))
    }

    /// Drops every handle, and with them the cells that nothing else holds.
    pub fn clear(&mut self) {
        self.chunks = FxHashMap::default();
        self.recent = RecentChunks::default();
    }
}
