//! The cells that are owed a check, wherever they are: waiting, with a worker, or in pieces.

use std::collections::VecDeque;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, Solver};
use rustc_hash::FxHashSet;

use super::check::{CellSet, Finding, Piece};

/// The most chunks whose changes one check takes.
const MAX_CHANGED_CHUNKS: usize = 64;
/// Past this many, a save has one box around each further chunk's changes.
const EXACT_BOXES: usize = 4096;

/// The cells that edits have changed.
#[derive(Default)]
pub struct Changes {
    pub(super) is_on: bool,
    /// Those that no check has taken.
    pub(super) owed: CellSet,
    pub(super) last_taken: [i32; 3],
    /// The chunks whose solid cells have changed since the last snapshot, while that matters.
    pub(super) written: Option<FxHashSet<IVec3>>,
}

impl Changes {
    /// Notes some rows of a chunk, each with a bit for its solid cells that changed.
    pub fn note(&mut self, chunk: IVec3, rows: impl Iterator<Item = (usize, u32)>) {
        let mut rows = rows.filter(|&(_, bits)| self.is_on && bits != 0).peekable();
        if rows.peek().is_some() {
            self.written.iter_mut().for_each(|written| _ = written.insert(chunk));
            let owed = self.owed.entry(chunk.into()).or_default();
            rows.for_each(|(row, bits)| owed.0[row] |= bits);
        }
    }

    /// Some for one check. Chunks take turns, so that none waits for ever.
    pub(super) fn take(&mut self) -> CellSet {
        let after = self.owed.range((Excluded(self.last_taken), Unbounded));
        let keys = after.chain(self.owed.range(..=self.last_taken)).take(MAX_CHANGED_CHUNKS);
        let keys = Vec::from_iter(keys.map(|(&key, _)| key));
        self.last_taken = keys.last().copied().unwrap_or_default();
        keys.iter().filter_map(|key| self.owed.remove_entry(key)).collect()
    }

    pub(super) fn add(&mut self, cells: &CellSet) {
        cells.iter().for_each(|(&at, bits)| self.owed.entry(at).or_default().add(bits));
    }
}

pub struct Collapse<M> {
    pub changes: Changes,
    pub(super) max_debris: usize,
    /// The changes that a worker has. Its finding counts only while it comes with these.
    pub(super) running: Option<Arc<CellSet>>,
    /// Pieces that wait for their frame, and the chunks that their check read.
    pub(super) pieces: VecDeque<Piece<M>>,
    pub(super) read: FxHashSet<IVec3>,
    pub(super) needs_all_chunks: bool,
    pub(super) setbacks: u32,
    /// For questions, until the frame ends or the revision does.
    pub(super) solver: Option<(u64, Solver)>,
}

impl<M> Default for Collapse<M> {
    fn default() -> Self {
        let (changes, running, pieces, read, solver) = Default::default();
        Self {
            changes,
            max_debris: 0,
            running,
            pieces,
            read,
            needs_all_chunks: false,
            setbacks: 0,
            solver,
        }
    }
}

impl<M> Collapse<M> {
    pub fn is_settled(&self) -> bool {
        !self.changes.is_on || self.is_paid()
    }

    /// Whether no cell is owed a check.
    pub fn is_paid(&self) -> bool {
        self.changes.owed.is_empty() && self.running.is_none() && self.pieces.is_empty()
    }

    /// Gives up the check and the pieces that are under way. Their cells are owed another.
    pub fn start_over(&mut self) {
        self.running.take().inspect(|cells| self.changes.add(cells));
        self.pieces.drain(..).for_each(|piece| self.changes.add(&piece.cells));
        self.changes.written = None;
    }

    /// For a new world.
    pub fn clear(&mut self) {
        let changes = Changes { is_on: self.changes.is_on, ..Changes::default() };
        *self = Self { changes, max_debris: self.max_debris, ..Self::default() };
    }

    /// Boxes that hold all cells that are owed a check, for a save.
    pub fn owed(&self) -> Vec<CellBox> {
        let sets =
            self.running.as_deref().into_iter().chain(self.pieces.iter().map(|it| &it.cells));
        let chunks = sets.chain([&self.changes.owed]).flatten();
        let mut boxes = Vec::new();
        for (corner, bits) in chunks.map(|(&at, bits)| (IVec3::from(at) * CHUNK, bits)) {
            let is_exact = boxes.len() < EXACT_BOXES;
            boxes.extend(if is_exact {
                bits.clone().into_boxes(corner)
            } else {
                vec![bits.bounds(corner)]
            });
        }
        boxes
    }

    /// Takes on one of those, which lies in one chunk.
    pub fn owe(&mut self, cells: CellBox) {
        let bits = self.changes.owed.entry(cells.chunks().min.into()).or_default();
        cells.each(|cell| bits.insert(cell));
    }

    /// Takes what a worker has found for some changes. With no finding, its job panicked.
    pub fn receive(&mut self, changed: &Arc<CellSet>, finding: Option<Finding<M>>) {
        if self.running.take_if(|running| Arc::ptr_eq(running, changed)).is_none() {
            return;
        }
        self.needs_all_chunks = matches!(finding, Some(Finding::Nothing));
        match finding {
            Some(Finding::Nothing) => self.changes.add(changed),
            Some(Finding::Pieces { pieces, read }) => {
                (self.pieces, self.read) = (pieces.into(), read)
            }
            None => {}
        }
    }
}
