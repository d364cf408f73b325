//! Which chunks stay in memory.
//!
//! A chunk has an entry while a mesh or collider *pins* it, while it is *modified* and not yet stored,
//! or for a while after it was read. Past the memory limit, the least recently used cells are dropped,
//! even pinned ones, since they can be loaded again.

use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{CellBox, Chunk, ChunkAccess};
use rustc_hash::FxHashMap;

use super::{ChunkSource, SharedChunk};

/// How many chunks are kept only because they were read.
const MAX_UNPINNED: usize = 2048;
/// The cache is trimmed after this many misses.
const MISSES_PER_TRIM: usize = 256;

/// A reading of the cache's clock, which ticks at each use of an entry.
type Tick = u64;

/// Identifies the moment at which a save took its chunks.
#[derive(Clone, Copy)]
pub struct SaveToken(Tick);

pub struct ChunkCache {
    source: Arc<ChunkSource>,
    entries: FxHashMap<IVec3, Entry>,
    /// When each modified chunk was last written.
    modified: FxHashMap<IVec3, Tick>,
    /// If they are kept, the chunks that have been written since these were last taken, as they were before.
    earlier: Option<FxHashMap<IVec3, SharedChunk>>,
    /// A second record of the written chunks as they were before, for a reader that takes them at other times.
    journal: Option<FxHashMap<IVec3, Chunk>>,
    now: Tick,
    /// The most bytes of cells.
    limit: usize,
    /// A miss trims the cache once it holds this many bytes, if that is over the limit too.
    next_trim_bytes: usize,
    misses: usize,
    has_unpinned_edits: bool,
    is_full_of_edits: bool,
}

struct Entry {
    chunk: SharedChunk,
    pins: u8,
    last_used: Tick,
}

impl Entry {
    fn replace_chunk(&mut self, chunk: SharedChunk) {
        std::mem::replace(&mut self.chunk, chunk).cancel_request();
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.chunk.cancel_request();
    }
}

impl ChunkAccess for ChunkCache {
    fn read(&mut self, at: IVec3) -> &Chunk {
        self.get(at).cells()
    }

    fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk)) {
        if let Some((earlier, entry)) = self.earlier.as_mut().zip(self.entries.get(&at)) {
            earlier.entry(at).or_insert_with(|| entry.chunk.clone());
        }
        if let Some((journal, entry)) = self.journal.as_mut().zip(self.entries.get(&at)) {
            journal.entry(at).or_insert_with(|| entry.chunk.cells().clone());
        }
        self.entry(at).chunk.modify(change);
        self.modified.insert(at, self.now);
    }
}

impl ChunkCache {
    pub(super) fn new(source: Arc<ChunkSource>, limit: usize) -> Self {
        Self {
            source,
            entries: FxHashMap::default(),
            modified: FxHashMap::default(),
            earlier: None,
            journal: None,
            now: 0,
            limit,
            next_trim_bytes: 0,
            misses: 0,
            has_unpinned_edits: false,
            is_full_of_edits: false,
        }
    }

    pub(super) fn source(&self) -> &Arc<ChunkSource> {
        &self.source
    }

    /// Drops all cells for those of another source, but for modified chunks, which `convert` carries over.
    pub(super) fn set_source(
        &mut self,
        source: Arc<ChunkSource>,
        convert: impl Fn(&Chunk) -> Chunk,
    ) {
        for (&at, entry) in &mut self.entries {
            entry.replace_chunk(if self.modified.contains_key(&at) {
                SharedChunk::with_cells(&source, at, convert(entry.chunk.cells()))
            } else {
                SharedChunk::unloaded(&source, at)
            });
        }
        self.source = source;
        self.earlier.iter_mut().for_each(FxHashMap::clear);
    }

    /// Returns an empty cache with the same settings.
    pub(super) fn emptied(&self, source: Arc<ChunkSource>) -> Self {
        Self {
            earlier: self.earlier.as_ref().map(|_| FxHashMap::default()),
            ..Self::new(source, self.limit)
        }
    }

    pub(super) fn keep_earlier(&mut self, is_kept: bool) {
        self.earlier = is_kept.then(|| self.take_earlier());
    }

    pub(super) fn take_earlier(&mut self) -> FxHashMap<IVec3, SharedChunk> {
        self.earlier.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn keep_journal(&mut self, is_kept: bool) {
        self.journal = is_kept.then(FxHashMap::default);
    }

    pub(super) fn take_journal(&mut self) -> FxHashMap<IVec3, Chunk> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }

    fn entry(&mut self, at: IVec3) -> &mut Entry {
        self.now += 1;
        let new =
            || Entry { chunk: SharedChunk::unloaded(&self.source, at), pins: 0, last_used: 0 };
        let entry = self.entries.entry(at).or_insert_with(new);
        entry.last_used = self.now;
        entry
    }

    /// Returns a chunk's cells if they are loaded, without counting that as a use.
    pub(super) fn peek(&self, at: IVec3) -> Option<&Chunk> {
        self.entries.get(&at)?.chunk.loaded()
    }

    /// Returns a handle on a chunk if it is loaded, without counting that as a use.
    pub(super) fn peek_handle(&self, at: IVec3) -> Option<&SharedChunk> {
        Some(&self.entries.get(&at)?.chunk).filter(|chunk| chunk.loaded().is_some())
    }

    pub(super) fn is_pinned(&self, at: IVec3) -> bool {
        self.entries.get(&at).is_some_and(|entry| entry.pins > 0)
    }

    pub(super) fn get(&mut self, at: IVec3) -> &SharedChunk {
        if self.peek(at).is_none() {
            self.misses += 1;
            let is_full = self.source.bytes() > self.next_trim_bytes.max(self.limit);
            if is_full || self.misses > MISSES_PER_TRIM {
                self.trim();
            }
        }
        &self.entry(at).chunk
    }

    pub(super) fn pin(&mut self, at: IVec3) -> SharedChunk {
        let entry = self.entry(at);
        entry.pins += 1;
        entry.chunk.clone()
    }

    pub(super) fn unpin(&mut self, at: IVec3) {
        let Some(entry) = self.entries.get_mut(&at) else { return };
        entry.pins -= 1;
        if entry.pins == 0 && self.modified.contains_key(&at) {
            self.has_unpinned_edits = true;
        } else if entry.pins == 0 {
            self.entries.remove(&at);
        }
    }

    /// Returns the pinned chunks column by column, which is the cheapest order to generate them in.
    pub(super) fn pinned(&self) -> Vec<SharedChunk> {
        let pinned = self.entries.values().filter(|entry| entry.pins > 0);
        let mut chunks = Vec::from_iter(pinned.map(|entry| entry.chunk.clone()));
        chunks.sort_by_cached_key(|it| glam::Vec3Swizzles::zxy(it.coordinate()).to_array());
        chunks
    }

    /// Returns the chunks that have edits that are not stored.
    pub fn modified(&self) -> impl ExactSizeIterator<Item = (IVec3, &Chunk)> {
        self.modified.keys().map(|at| (*at, self.entries[at].chunk.cells()))
    }

    /// Marks as modified each loaded chunk that `is_edited` picks, so that it is kept and stored again.
    pub(super) fn mark_modified(&mut self, is_edited: impl Fn(IVec3, &Chunk) -> bool) {
        self.now += 1;
        for (&at, entry) in &self.entries {
            if !self.modified.contains_key(&at)
                && entry.chunk.loaded().is_some_and(|it| is_edited(at, it))
            {
                self.modified.insert(at, self.now);
            }
        }
    }

    pub(super) fn is_modified(&self, at: IVec3) -> bool {
        self.modified.contains_key(&at)
    }

    /// Returns copies of the modified chunks within a box of chunks.
    pub fn modified_in(&self, chunks: CellBox) -> FxHashMap<IVec3, Chunk> {
        let with_cells = |at: IVec3| (at, self.entries[&at].chunk.cells().clone());
        // Iterate over the box or the modified chunks, whichever has fewer.
        if chunks.volume() < self.modified.len() as u64 {
            chunks.iter().filter(|at| self.modified.contains_key(at)).map(with_cells).collect()
        } else {
            self.modified
                .keys()
                .copied()
                .filter(|&at| chunks.contains(at))
                .map(with_cells)
                .collect()
        }
    }

    /// Returns a handle on each chunk that the cache has within a box of chunks, loaded or not.
    pub fn handles_in(&self, chunks: CellBox) -> FxHashMap<IVec3, SharedChunk> {
        let handle = |(&at, entry): (&IVec3, &Entry)| (at, entry.chunk.clone());
        if chunks.volume() < self.entries.len() as u64 {
            chunks.iter().filter_map(|at| self.entries.get_key_value(&at)).map(handle).collect()
        } else {
            self.entries.iter().filter(|(at, _)| chunks.contains(**at)).map(handle).collect()
        }
    }

    /// Returns whether a modified chunk has left every view since the last save began.
    pub fn has_unpinned_edits(&self) -> bool {
        self.has_unpinned_edits
    }

    /// Returns whether, since the last save began, a chunk would have been dropped if it were not modified.
    pub fn is_full_of_edits(&self) -> bool {
        self.is_full_of_edits
    }

    pub(super) fn begin_save(&mut self) -> SaveToken {
        self.has_unpinned_edits = false;
        self.is_full_of_edits = false;
        SaveToken(self.now)
    }

    pub(super) fn finish_save(&mut self, SaveToken(begun): SaveToken) {
        for (at, _) in self.modified.extract_if(|_, written| *written <= begun) {
            if self.entries.get(&at).is_some_and(|it| it.pins == 0 && it.last_used <= begun) {
                self.entries.remove(&at);
            }
        }
        self.next_trim_bytes = 0;
    }

    pub(super) fn trim_if_over_limit(&mut self) {
        if self.source.bytes() > self.limit {
            self.trim();
        }
    }

    /// Drops the least recently used cells. It frees more than it must, so that it is seldom needed.
    fn trim(&mut self) {
        let bytes = self.source.bytes();
        let mut excess = if bytes > self.limit { bytes - self.limit / 8 * 7 } else { 0 };
        let is_spare = |at, entry: &Entry| entry.pins == 0 && !self.modified.contains_key(at);
        let mut spare = self.entries.iter().filter(|(at, entry)| is_spare(*at, entry)).count();
        let mut oldest_first = Vec::new();
        if excess > 0 || spare > MAX_UNPINNED {
            let entries = self.entries.iter().filter(|(at, it)| excess > 0 || is_spare(*at, it));
            oldest_first.extend(entries.map(|(&at, entry)| (entry.last_used, at)));
            oldest_first.sort_unstable_by_key(|&(last_used, _)| last_used);
        }
        for (_, at) in oldest_first {
            let entry = self.entries.get_mut(&at).expect("it was just listed");
            let freed = entry.chunk.loaded().map_or(0, Chunk::bytes);
            if self.modified.contains_key(&at) {
                self.is_full_of_edits |= excess > 0;
                continue;
            } else if entry.pins == 0 && (excess > 0 || spare > MAX_UNPINNED) {
                self.entries.remove(&at);
                spare -= 1;
            } else if excess > 0 && freed > 0 {
                entry.replace_chunk(SharedChunk::unloaded(&self.source, at));
            }
            excess = excess.saturating_sub(freed);
        }
        self.misses = 0;
        self.next_trim_bytes = self.source.bytes() + self.limit / 8;
    }
}
