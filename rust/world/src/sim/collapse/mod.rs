//! Structural collapse: checking changed cells for support, and finding the pieces that must fall.
//!
//! One check runs at a time. A cell is *pending* from its edit until its pieces have left the world, and
//! a save stores the pending cells with the edits.

mod check;
mod debris;

use std::collections::VecDeque;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{CancelSource, Finished, Limits, Queue, Scheduler};
use quarry_voxel::{CellBox, CellSet, MAX_PIECE_CHUNKS, Solver};
use rustc_hash::FxHashSet;

use super::pending::{self, PendingCells};
use crate::frame::FrameBudget;
use crate::geometry::Staged;
use crate::map::{Cause, ChangeSet, Map};
use crate::priority;
pub use check::Piece;
use check::{CheckJob, CheckResult, MapSnapshot};

/// After this many results in a row that edits have made stale, the main thread runs the check.
const MAX_RETRIES: u32 = 2;
/// The most chunks whose changes one check takes.
const MAX_CHUNKS_PER_CHECK: usize = 64;
/// The running check, and cancelled ones that no worker has reached.
const MAX_JOBS: usize = 64;

pub struct Collapse<M> {
    is_enabled: bool,
    max_debris: usize,
    /// The cells that no check has taken.
    pending: PendingCells,
    jobs: Queue<CheckJob<M>>,
    running: Option<RunningCheck>,
    /// Pieces that wait for a frame with time to detach them.
    pieces: VecDeque<Piece<M>>,
    /// The loose blocks of each accepted check that fall by themselves.
    falling: Vec<CellSet>,
    /// The chunks that the check of the waiting pieces read.
    read: FxHashSet<IVec3>,
    /// The chunks whose solid cells have changed since the last check's snapshot, while that matters.
    written: Option<FxHashSet<IVec3>>,
    needs_complete_snapshot: bool,
    retries: u32,
    stale_results: u64,
    /// Answers [`Self::support`] until the frame ends or the map changes.
    solver: Option<Solver>,
}

struct RunningCheck {
    changed: Arc<CellSet>,
    cancel: CancelSource,
}

impl<M: Staged> Collapse<M> {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            is_enabled: false,
            max_debris: 0,
            pending: PendingCells::default(),
            jobs: jobs.queue(priority::URGENT, Limits::weight(MAX_JOBS)),
            running: None,
            pieces: VecDeque::new(),
            falling: Vec::new(),
            read: FxHashSet::default(),
            written: None,
            needs_complete_snapshot: false,
            retries: 0,
            stale_results: 0,
            solver: None,
        }
    }

    /// Sets whether edits from now on bring down what they leave loose, and how many pieces of one check get a body.
    pub fn configure(&mut self, is_enabled: bool, max_debris: usize) {
        if !is_enabled {
            self.abandon_check();
        }
        self.is_enabled = is_enabled;
        self.max_debris = max_debris;
    }

    /// Makes the solid cells that an edit changed pending.
    pub fn on_change(&mut self, changes: &ChangeSet) {
        self.solver.take_if(|_| changes.cause != Cause::Flow);
        match changes.cause {
            Cause::Edit | Cause::Reaction if self.is_enabled => {
                for change in changes.change.chunks.iter().filter(|it| !it.solid_rows.is_empty()) {
                    self.written.iter_mut().for_each(|written| _ = written.insert(change.chunk));
                    // A crust of lava on water would sink and form again for ever.
                    if changes.cause == Cause::Edit {
                        self.pending.add_change(change);
                    }
                }
            }
            // A loose piece held nothing up, so its going changes no result.
            Cause::Edit | Cause::Collapse | Cause::Flow | Cause::Reaction => {}
            Cause::Style | Cause::Source { .. } => self.abandon_check(),
            Cause::NewWorld => {
                self.abandon_check();
                self.pending = PendingCells::default();
                self.needs_complete_snapshot = false;
                self.retries = 0;
            }
        }
    }

    /// Cancels the running check and drops its pieces. Their cells are pending again.
    fn abandon_check(&mut self) {
        self.running.take().inspect(|check| self.pending.add(&check.changed));
        self.pieces.drain(..).for_each(|piece| self.pending.add(&piece.cells));
        self.written = None;
    }

    /// Collects the running check, and drops its pieces if an edit has since reached what it read.
    pub fn collect(&mut self, map: &mut Map, budget: &mut FrameBudget<M>) {
        self.solver = None;
        while let Some(finished) = self.jobs.collect() {
            self.accept(finished, budget);
        }
        // A check that found nothing needs no such care, since each later edit gets a check of its own.
        let mut written = self.written.iter().flatten();
        if !self.pieces.is_empty() && written.any(|chunk| self.read.contains(chunk)) {
            self.abandon_check();
            self.retries += 1;
            self.stale_results += 1;
        }
        if self.retries >= MAX_RETRIES
            && let Some(job) = self.next_check(true, map)
        {
            self.accept(Finished::run_here(job), budget);
            self.retries = 0;
        }
    }

    fn accept(
        &mut self,
        Finished { job, outcome }: Finished<CheckJob<M>>,
        budget: &mut FrameBudget<M>,
    ) {
        budget.report(outcome.failure("a collapse check"));
        if self.running.take_if(|check| check.cancel.issued(&job.token)).is_none() {
            return;
        }
        self.needs_complete_snapshot =
            matches!(job.result, Some(CheckResult::NeedsCompleteSnapshot));
        match job.result {
            Some(CheckResult::NeedsCompleteSnapshot) => self.pending.add(&job.changed),
            Some(CheckResult::Pieces { pieces, falling, read }) => {
                self.falling.push(falling);
                self.pieces = pieces.into();
                self.read = read;
            }
            None => {}
        }
    }

    /// Takes the loose blocks that fall by themselves.
    pub fn take_falling(&mut self) -> Vec<CellSet> {
        std::mem::take(&mut self.falling)
    }

    /// Takes out the next loose piece, which the caller must erase in this frame.
    pub fn pop_piece(&mut self) -> Option<Piece<M>> {
        self.pieces.pop_front().inspect(|_| self.retries = 0)
    }

    /// Dispatches the next check to a worker, once the last one's pieces are gone.
    pub fn dispatch(&mut self, map: &mut Map) {
        if self.pieces.is_empty()
            && self.jobs.has_room()
            && let Some(job) = self.next_check(self.needs_complete_snapshot, map)
        {
            self.jobs.submit(job);
        }
    }

    fn next_check(&mut self, must_be_complete: bool, map: &mut Map) -> Option<CheckJob<M>> {
        if self.running.is_some() {
            return None;
        }
        self.written = None;
        if !self.is_enabled || self.pending.is_empty() {
            return None;
        }
        self.written = Some(FxHashSet::default());
        let changed = self.pending.take(MAX_CHUNKS_PER_CHECK).into();
        let check = RunningCheck { changed, cancel: CancelSource::default() };
        let check = self.running.insert(check);
        Some(CheckJob {
            changed: check.changed.clone(),
            snapshot: Some(MapSnapshot::around(&check.changed, must_be_complete, map)),
            max_debris: self.max_debris,
            token: check.cancel.token(),
            result: None,
        })
    }

    /// Returns how well a cell is held: 1 if it is grounded, towards 0 at the end of a span, and 0 if it
    /// is loose or air.
    pub fn support(&mut self, cell: IVec3, map: &mut Map) -> f64 {
        let type_id = map.cell(cell).type_id();
        if !map.blocks().supports(type_id) {
            return 0.0;
        }
        self.solver.take_if(|solver| solver.chunks().len() > MAX_PIECE_CHUNKS);
        let solver = self.solver.get_or_insert_with(|| check::solver_for(map.source()));
        solver.support(cell, &mut |at| Some(map.chunk(at).clone()))
    }

    /// Returns whether any cell is pending, whether or not collapse is enabled.
    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty() || self.running.is_some() || !self.pieces.is_empty()
    }

    /// Returns boxes that hold every pending cell, for a save.
    pub fn pending_boxes(&self) -> Vec<CellBox> {
        let running = self.running.iter().map(|check| &*check.changed);
        let pieces = self.pieces.iter().map(|piece| &piece.cells);
        pending::to_boxes(running.chain(pieces).chain([self.pending.cells()]))
    }

    /// Makes the boxes that a save stored pending again.
    pub fn restore_pending(&mut self, boxes: &[CellBox]) {
        boxes.iter().for_each(|&cells| self.pending.add_box(cells));
    }

    pub fn is_settled(&self) -> bool {
        !self.is_enabled || !self.has_pending()
    }

    /// Returns whether no check is left to collect, not even a cancelled one, and no solver to drop.
    pub fn is_idle(&self) -> bool {
        self.jobs.is_idle() && self.solver.is_none()
    }

    /// Returns how many checks have been thrown away because of later edits.
    pub fn stale_results(&self) -> u64 {
        self.stale_results
    }
}
