//! Which chunks of a client's map have the server's cells.
//!
//! Any chunk can be read, but no mesh, collider or walker uses one until it is known.

use std::ops::Range;
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::CellBox;
use rustc_hash::FxHashSet;

use super::Map;

/// What a client knows of its server's chunks.
#[derive(Clone)]
pub struct KnownCells {
    /// Until the server has named every edited chunk, any may be one.
    is_listed: bool,
    /// At these heights, a chunk is known only once it has been `received`. At any other it is, unless it is `missing`.
    asked_heights: Range<i32>,
    received: FxHashSet<IVec3>,
    missing: FxHashSet<IVec3>,
    /// Whether far tiles come from the server too.
    has_remote_tiles: bool,
}

impl KnownCells {
    /// Knows nothing yet. Each chunk at some heights must come from the server, edited or not.
    pub fn new(asked_heights: Range<i32>, has_remote_tiles: bool) -> Self {
        Self {
            is_listed: false,
            asked_heights,
            received: FxHashSet::default(),
            missing: FxHashSet::default(),
            has_remote_tiles,
        }
    }

    /// Returns whether a chunk of the world is one that the server has to send.
    pub fn lacks(&self, at: IVec3) -> bool {
        if self.asked_heights.contains(&at.y) {
            !self.received.contains(&at)
        } else {
            self.missing.contains(&at)
        }
    }

    /// Returns whether it has every chunk of a box in the world.
    pub fn has_all(&self, chunks: CellBox) -> bool {
        self.is_listed
            && (self.missing.is_empty() && self.asked_heights.is_empty()
                || !chunks.iter().any(|at| self.lacks(at)))
    }

    /// Returns the edited chunks that it lacks.
    pub fn missing(&self) -> impl Iterator<Item = IVec3> {
        self.missing.iter().copied()
    }

    /// Returns those of a box of chunks that must come from the server, edited or not.
    pub fn asked_in(&self, chunks: CellBox) -> CellBox {
        chunks.intersection(CellBox::new(
            chunks.min.with_y(self.asked_heights.start),
            chunks.max.with_y(self.asked_heights.end),
        ))
    }
}

/// A client's part of a map.
pub(super) struct RemoteCells {
    known: Arc<KnownCells>,
    /// The chunks that something has waited for since these were last taken.
    awaited: FxHashSet<IVec3>,
}

impl Map {
    /// Makes it a client's, until it starts a new world.
    pub fn await_cells(&mut self, known: KnownCells) {
        self.remote = Some(RemoteCells { known: known.into(), awaited: FxHashSet::default() });
    }

    /// Returns what it knows of its server's chunks, if it is a client's.
    pub fn known_cells(&self) -> Option<&Arc<KnownCells>> {
        self.remote.as_ref().map(|it| &it.known)
    }

    /// Returns whether it is a client's. Nothing falls, flows or collapses in one.
    pub fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    /// Returns whether it is a client's that cannot build its own far tiles.
    pub fn has_remote_tiles(&self) -> bool {
        self.known_cells().is_some_and(|it| it.has_remote_tiles)
    }

    /// Records that the server has named every edited chunk.
    pub fn finish_listing(&mut self) {
        self.remote.iter_mut().for_each(|it| Arc::make_mut(&mut it.known).is_listed = true);
    }

    /// Records that a chunk has come from the server, or has to.
    pub fn set_known(&mut self, at: IVec3, is_known: bool) {
        let Some(known) = self.remote.as_mut().map(|it| Arc::make_mut(&mut it.known)) else {
            return;
        };
        let is_asked = known.asked_heights.contains(&at.y);
        let set = if is_asked { &mut known.received } else { &mut known.missing };
        _ = if is_asked == is_known { set.insert(at) } else { set.remove(&at) };
    }

    /// Returns whether a chunk may be used.
    pub fn is_known(&self, at: IVec3) -> bool {
        self.known_cells().is_none_or(|it| it.has_all(CellBox::sized(at, IVec3::ONE)))
    }

    /// Returns whether a box of chunks and those around it may be used. If not, it has them asked for.
    pub(crate) fn require_known(&mut self, chunks: CellBox) -> bool {
        let Some(RemoteCells { known, awaited }) = &mut self.remote else { return true };
        let chunks = chunks.grown(1).intersection(self.cache.source().generator.bounds().chunks());
        let has_all = known.has_all(chunks);
        if !has_all && known.is_listed {
            awaited.extend(chunks.iter().filter(|&at| known.lacks(at)));
        }
        has_all
    }

    /// Returns the chunks that something has waited for since the last call.
    pub fn take_awaited(&mut self) -> Vec<IVec3> {
        self.remote.iter_mut().flat_map(|it| it.awaited.drain()).collect()
    }
}
