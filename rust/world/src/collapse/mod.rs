//! Structural collapse: which changes still have to be checked, and taking out what a check finds loose.
//!
//! One check runs at a time. Cells stay *owed* a check from their edit until their pieces have left the world.

mod check;
mod debris;
mod owed;

use std::mem;

use glam::IVec3;
use quarry_voxel::{Bits, CHUNK, Cell, CellBox, MAX_PIECE_CHUNKS, Solver};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::collision::each;
use crate::frame::Spending;
use crate::job::{Errand, Job};
use crate::pool::Lane;
use crate::{Change, Event, Staged, World};
pub use check::{CellSet, Check, Finding};
use check::{Piece, Snapshot};
pub use debris::Debris;
pub use owed::{Changes, Collapse};

/// A snapshot has every modified chunk while there are no more than this. Past that, only on a second try.
const FEW_MODIFIED: usize = 256;
/// A snapshot has the chunks within this many cells of a change, and this many below it.
const MARGIN: i32 = 12;
const DEPTH: i32 = 256;
/// After this many findings in a row that edits have outdated, the main thread does the check.
const PATIENCE: u32 = 2;

impl<M: Staged> World<M> {
    /// Says whether edits from now on bring down what they leave loose, and how many pieces of one get a body.
    pub fn set_collapse(&mut self, is_on: bool, max_debris: usize) {
        if !is_on {
            self.collapse.start_over();
        }
        (self.collapse.changes.is_on, self.collapse.max_debris) = (is_on, max_debris);
    }

    /// 1 for a grounded cell, towards 0 for one at the end of a span, and 0 for a loose one or for air.
    pub fn support(&mut self, cell: IVec3) -> f64 {
        if !self.cell(cell).is_solid() {
            return 0.0;
        }
        let (revision, kept) = (self.revision(), &mut self.collapse.solver);
        kept.take_if(|(at, solver)| *at != revision || solver.chunks().len() > MAX_PIECE_CHUNKS);
        let fresh =
            || (revision, Solver::new(self.store.source().members.clone(), self.store.bounds()));
        let (_, solver) = kept.get_or_insert_with(fresh);
        solver.support(cell, &mut |at| Some(self.store.read(at).clone()))
    }

    /// Takes out the pieces that have been found, and starts the next check.
    pub(crate) fn tend_collapse(&mut self, spending: &mut Spending<M>) {
        let collapse = &mut self.collapse;
        collapse.solver = None;
        // A check that found nothing needs no such care, since each later edit gets one of its own.
        let written = collapse.changes.written.iter().flatten();
        if !collapse.pieces.is_empty() && { written }.any(|chunk| collapse.read.contains(chunk)) {
            collapse.start_over();
            collapse.setbacks += 1;
            self.counters.stale_results += 1;
        }
        if self.collapse.setbacks >= PATIENCE
            && let Some(check) = self.next_check(true)
        {
            let changed = check.changed.clone();
            let finding = check.run(self.pool.bench());
            self.collapse.receive(&changed, Some(finding));
            self.collapse.setbacks = 0;
        }
        while let Some(piece) = self.collapse.pieces.pop_front() {
            self.detach(piece, spending);
            self.collapse.setbacks = 0;
            if !self.collapse.pieces.is_empty() && !spending.within(100) {
                return;
            }
        }
        if self.pool.has_room(Lane::Edit)
            && let Some(check) = self.next_check(self.collapse.needs_all_chunks)
        {
            self.submit(
                Lane::Edit,
                Job::errand(Errand::Check(check.into()), self.style(), self.slots.now),
            );
        }
    }

    fn next_check(&mut self, needs_all_chunks: bool) -> Option<Check> {
        let Collapse { changes, running: running @ None, max_debris, .. } = &mut self.collapse
        else {
            return None;
        };
        changes.written = None;
        if !changes.is_on || changes.owed.is_empty() {
            return None;
        }
        let changed = running.insert(changes.take().into()).clone();
        changes.written = Some(FxHashSet::default());

        let is_complete = needs_all_chunks || self.store.modified().len() <= FEW_MODIFIED;
        let mut wanted =
            Vec::from_iter(self.store.modified().take_while(|_| is_complete).map(|(at, _)| at));
        for (&at, bits) in changed.iter() {
            let near = bits.bounds(IVec3::from(at) * CHUNK).grown(MARGIN);
            let below = CellBox::new(near.min - IVec3::Y * DEPTH, near.max);
            wanted.extend(below.intersection(self.store.bounds()).chunks().iter());
        }
        let chunks = FxHashMap::from_iter(wanted.into_iter().map(|at| (at, self.store.share(at))));
        let snapshot = Snapshot { source: self.store.source().clone(), chunks, is_complete };
        Some(Check { changed, snapshot, style: self.store.style(), max_debris: *max_debris })
    }

    /// Takes a piece out of the cells, the meshes and the colliders, all in this frame.
    fn detach(&mut self, Piece { cells, debris }: Piece<M>, spending: &mut Spending<M>) {
        // It held nothing up, so its going changes no finding.
        let (changes, mut change) = (mem::take(&mut self.collapse.changes), Change::default());
        let mut chunks = Vec::new();
        for (&at, bits) in &cells {
            let part = self.erase(bits.bounds(IVec3::from(at) * CHUNK), bits);
            chunks.extend(part.cells.grown(2).chunks().iter().map(<[i32; 3]>::from));
            change.cells = change.cells.union(part.cells);
            part.removed
                .into_iter()
                .for_each(|(id, count)| *change.removed.entry(id).or_default() += count);
        }
        self.collapse.changes = changes;
        chunks.sort_unstable();
        chunks.dedup();
        self.slots.interrupt(chunks.iter().map(|&at| at.into()));
        for chunk in chunks.into_iter().map(IVec3::from) {
            self.mesh_now(chunk, spending);
            let stale = self.collision.entries.get(&chunk).map_or(0, |entry| entry.stale);
            each(stale).for_each(|tile| self.build(chunk, tile, spending));
        }
        spending.emit(Event::Detached(change, debris));
    }

    fn erase(&mut self, bounds: CellBox, bits: &Bits) -> Change {
        self.write_part(bounds, |at, old, _| if bits.contains(at) { Cell::EMPTY } else { old })
    }
}
