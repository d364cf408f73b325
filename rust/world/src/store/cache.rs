//! Which chunks stay in memory.
//!
//! A chunk has an entry while a resident mesh *pins* it, while it is *modified* and not yet stored, or
//! for a while after it was read. Past the memory limit, the cells that were used longest ago go, even
//! pinned ones: they can be loaded again.

use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{CellBox, Chunk};
use rustc_hash::FxHashMap;

use crate::shared_chunk::{SharedChunk, Source};

/// How many chunks are kept only because they were read, and how many more start a trim.
const LOOSE_CHUNKS: usize = 2048;
const LOOSE_SLACK: usize = 256;

pub struct Cache {
    pub source: Arc<Source>,
    entries: FxHashMap<IVec3, Entry>,
    /// When each modified chunk was last written.
    modified: FxHashMap<IVec3, Moment>,
    now: Moment,
    /// The most bytes of cells.
    pub limit: usize,
    /// The next miss trims, past this many bytes or this many misses.
    trim_at: usize,
    misses: usize,
    /// Whether a modified chunk has left every view since the last [`Self::storing`].
    pub has_strays: bool,
    /// Whether one should have gone to make room.
    pub is_crowded: bool,
}

/// Counts uses.
pub type Moment = u64;

struct Entry {
    chunk: SharedChunk,
    pins: u8,
    used: Moment,
}

impl Cache {
    pub fn new(source: Arc<Source>, limit: usize) -> Self {
        Self {
            source,
            entries: FxHashMap::default(),
            modified: FxHashMap::default(),
            now: 0,
            limit,
            trim_at: 0,
            misses: 0,
            has_strays: false,
            is_crowded: false,
        }
    }

    /// Takes all cells from another source, but for the modified ones, which `convert` brings along.
    pub fn set_source(&mut self, source: Arc<Source>, convert: impl Fn(&Chunk) -> Chunk) {
        for (at, entry) in &mut self.entries {
            entry.chunk = if self.modified.contains_key(at) {
                SharedChunk::holding(&source, *at, convert(entry.chunk.cells()))
            } else {
                SharedChunk::new(&source, *at)
            };
        }
        self.source = source;
    }

    fn entry(&mut self, at: IVec3) -> &mut Entry {
        self.now += 1;
        let fresh = || Entry { chunk: SharedChunk::new(&self.source, at), pins: 0, used: 0 };
        let entry = self.entries.entry(at).or_insert_with(fresh);
        entry.used = self.now;
        entry
    }

    pub fn has(&self, at: IVec3) -> bool {
        self.entries.get(&at).is_some_and(|entry| entry.chunk.is_generated())
    }

    pub fn get(&mut self, at: IVec3) -> &SharedChunk {
        if !self.has(at) {
            self.misses += 1;
            if self.misses > LOOSE_SLACK || self.source.bytes() > self.trim_at.max(self.limit) {
                self.trim();
            }
        }
        &self.entry(at).chunk
    }

    /// Changes a chunk, which then stays until it is stored.
    pub fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk)) {
        self.entry(at).chunk.modify(change);
        self.modified.insert(at, self.now);
    }

    pub fn pin(&mut self, at: IVec3) -> SharedChunk {
        let entry = self.entry(at);
        entry.pins += 1;
        entry.chunk.clone()
    }

    pub fn unpin(&mut self, at: IVec3) {
        let Some(entry) = self.entries.get_mut(&at) else { return };
        entry.pins -= 1;
        if entry.pins == 0 && self.modified.contains_key(&at) {
            self.has_strays = true;
        } else if entry.pins == 0 {
            self.entries.remove(&at);
        }
    }

    /// The modified chunks.
    pub fn modified(&self) -> impl ExactSizeIterator<Item = (IVec3, &Chunk)> {
        self.modified.keys().map(|at| (*at, self.entries[at].chunk.cells()))
    }

    /// Those among some chunks. It looks through whichever are fewer.
    pub fn modified_in(&self, chunks: CellBox) -> Vec<(IVec3, &Chunk)> {
        let with_cells = |at: IVec3| (at, self.entries[&at].chunk.cells());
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

    pub fn storing(&mut self) -> Moment {
        (self.has_strays, self.is_crowded) = (false, false);
        self.now
    }

    /// Says that all that was written up to a moment is stored.
    pub fn stored(&mut self, moment: Moment) {
        for (at, _) in self.modified.extract_if(|_, written| *written <= moment) {
            if self.entries.get(&at).is_some_and(|entry| entry.pins == 0 && entry.used <= moment) {
                self.entries.remove(&at);
            }
        }
        self.trim_at = 0;
    }

    /// Lets go of what was used longest ago. It frees more than it must, so that it is seldom needed.
    pub fn trim(&mut self) {
        let bytes = self.source.bytes();
        let mut excess = if bytes > self.limit { bytes - self.limit / 8 * 7 } else { 0 };
        let is_loose = |at, entry: &Entry| entry.pins == 0 && !self.modified.contains_key(at);
        let mut loose = self.entries.iter().filter(|(at, entry)| is_loose(*at, entry)).count();
        let mut oldest_first = Vec::new();
        if excess > 0 || loose > LOOSE_CHUNKS {
            let entries = self.entries.iter().filter(|(at, it)| excess > 0 || is_loose(*at, it));
            oldest_first.extend(entries.map(|(&at, entry)| (entry.used, at)));
            oldest_first.sort_unstable_by_key(|&(used, _)| used);
        }
        for (_, at) in oldest_first {
            let entry = self.entries.get_mut(&at).expect("it was just listed");
            let freed = if entry.chunk.is_generated() { entry.chunk.cells().bytes() } else { 0 };
            if self.modified.contains_key(&at) {
                self.is_crowded |= excess > 0;
                continue;
            } else if entry.pins == 0 && (excess > 0 || loose > LOOSE_CHUNKS) {
                self.entries.remove(&at);
                loose -= 1;
            } else if excess > 0 && freed > 0 {
                entry.chunk = SharedChunk::new(&self.source, at);
            }
            excess = excess.saturating_sub(freed);
        }
        (self.misses, self.trim_at) = (0, self.source.bytes() + self.limit / 8);
    }
}
