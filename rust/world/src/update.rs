//! One frame: show what is finished, hand out more work, and let go of what is not wanted.
//!
//! Edits go first. Every other step then gets a small fixed allowance even if the budget is spent,
//! so that none can starve.

use std::time::Duration;

use glam::{IVec3, Vec3Swizzles};

use crate::frame::Spending;
use crate::job::{Done, Job, Part, Stamp};
use crate::pool::Lane;
use crate::shared_chunk::SharedChunk;
use crate::world::radii;
use crate::{Event, Frame, Staged, World};

/// An edit of up to this many chunks is meshed at once, on the main thread.
const SMALL_EDIT: usize = 8;
/// Jobs that are handed out, and chunks that are let go, in a frame whatever the budget.
const MIN_STEPS: usize = 16;
/// The most meshes that a frame frees. Freeing many at once stalls Vulkan.
const MAX_FREES: usize = 128;
/// Memory pressure never draws a view in closer than this.
const MIN_REACH: i32 = 64;

impl<M: Staged> World<M> {
    /// Runs one frame.
    pub fn update(&mut self, frame: Frame<M>) {
        let mut spending = Spending::new(frame);
        self.slots.now = spending.start;
        self.was_busy |= !self.is_settled();

        self.report_clearing(&mut spending);
        self.show_finished(Lane::Edit, &mut spending);
        self.tend_collapse(&mut spending);
        self.mesh_small_edits(&mut spending);
        self.show_cracks(&mut spending);
        self.hand_out_edits(&spending);
        self.let_go(&mut spending);
        self.close_far_holes(&mut spending);
        self.save_when_due(spending.start);
        if self.keep_within_memory(&mut spending) {
            self.hand_out_loads(&spending);
        }
        self.hand_out_rings(&spending);
        self.pool.wake();
        self.tend_colliders(40, &mut spending);
        self.show_finished(Lane::Load, &mut spending);
        self.pool.wake();
        if spending.within(90) {
            self.tend_colliders(90, &mut spending);
        }
        self.show_cracks(&mut spending);
        self.tend_far(&mut spending);
        if self.is_settled() {
            self.hand_out_audit();
        }
        self.pool.wake();

        if self.was_busy && self.is_settled() {
            self.was_busy = false;
            spending.emit(Event::Settled);
        }
    }

    fn show_finished(&mut self, lane: Lane, spending: &mut Spending<M>) {
        let (uploads, mut steps) = (spending.uploads, 0);
        while (spending.uploads == uploads && steps < MIN_STEPS || spending.can_upload())
            && let Some(done) = self.pool.collect(lane)
        {
            steps += 1;
            if let Some(count) = self.in_flight.remove(&done.since).filter(|&count| count > 1) {
                self.in_flight.insert(done.since, count - 1);
            }
            self.show(done, spending);
        }
    }

    /// Shows all parts of a job, whatever the budget, so that they change together.
    fn show(&mut self, done: Done<M>, spending: &mut Spending<M>) {
        if let Some(message) = &done.failure {
            spending.emit(Event::Failed(message));
        }
        if let Some((changed, finding)) = done.checked {
            self.collapse.receive(&changed, finding);
        }
        for part in done.parts {
            if let Some(is_first) = self.slots.accept(&part) {
                let (bytes, Part { stamp, meshes, summaries, shapes, .. }) = (part.bytes(), part);
                if self.orphans.remove(&stamp.chunk.to_array()) {
                    spending.emit(Event::Unloaded(stamp.chunk));
                }
                spending.emit(Event::Meshes(stamp.chunk, meshes));
                for shape in shapes {
                    self.renew(stamp.chunk, shape, stamp.revision, spending);
                }
                if is_first {
                    self.far.note(stamp.chunk.xz());
                    spending.emit(Event::Loaded(stamp.chunk));
                }
                spending.uploads += summaries.iter().map(|mesh| mesh.surfaces).sum::<usize>();
                spending.bytes += bytes;
                self.counters.accept(
                    stamp.revision,
                    bytes,
                    spending.start.saturating_sub(done.since),
                );
            } else {
                self.counters.stale_results += 1;
            }
        }
    }

    fn show_cracks(&mut self, spending: &mut Spending<M>) {
        let mut steps = 0;
        while (steps < SMALL_EDIT || spending.within(100))
            && let Some(chunk) = self.slots.cracked.pop_first().map(IVec3::from)
        {
            steps += 1;
            spending.emit(Event::Cracks(chunk, self.cracks(chunk)));
        }
    }

    fn mesh_small_edits(&mut self, spending: &mut Spending<M>) {
        let mut cursor = 0;
        // The next one can take a good part of the budget, so it must start early.
        while spending.within(50)
            && let Some((stamps, since)) = self
                .slots
                .start_group(&mut cursor, |group| !group.bulk && group.chunks.len() <= SMALL_EDIT)
        {
            let job = self.snapshot(stamps, since);
            let done = job.run(self.pool.bench());
            self.show(done, spending);
        }
    }

    /// Meshes the group of a dirty chunk, unless a job for it is running.
    pub(crate) fn mesh_now(&mut self, chunk: IVec3, spending: &mut Spending<M>) {
        if let Some((stamps, since)) =
            self.slots.start_group(&mut 0, |group| group.chunks.contains(&chunk))
        {
            let done = self.snapshot(stamps, since).run(self.pool.bench());
            self.show(done, spending);
        }
    }

    fn hand_out_edits(&mut self, spending: &Spending<M>) {
        let (mut cursor, mut steps) = (0, 0);
        while self.pool.has_room(Lane::Edit)
            && (steps < MIN_STEPS || spending.within(100))
            && let Some((stamps, since)) = self.slots.start_group(&mut cursor, |_| true)
        {
            steps += 1;
            let job = self.snapshot(stamps, since);
            self.submit(Lane::Edit, job);
        }
    }

    fn hand_out_loads(&mut self, spending: &Spending<M>) {
        let mut steps = 0;
        while self.pool.has_room(Lane::Load)
            && (steps < MIN_STEPS || spending.within(60))
            && let Some((chunk, since)) = self.residency.admit()
        {
            steps += 1;
            self.counters.jobs_started += 1;
            let stamp = self.slots.admit(chunk, self.store.revision());
            let parts =
                vec![(Stamp { stride: self.rings.stride(chunk), ..stamp }, self.store.pin(chunk))];
            self.submit(Lane::Load, self.job(parts, since));
        }
    }

    fn hand_out_rings(&mut self, spending: &Spending<M>) {
        self.rings.advance(&self.residency, spending.start);
        for steps in 0..self.rings.due.len() {
            let has_room =
                self.pool.has_room(Lane::Load) && (steps < MIN_STEPS || spending.within(60));
            let Some(chunk) = self.rings.due.pop_front_if(|_| has_room) else { return };
            if self.slots.is_busy(chunk) {
                self.rings.due.push_back(chunk);
            } else if self.slots.shows(chunk, 0)
                && let Some(stamp) = self.slots.start_ring(chunk, self.rings.stride(chunk))
            {
                let job = self.snapshot(vec![stamp], spending.start);
                self.submit(Lane::Load, job);
            }
        }
    }

    fn snapshot(&mut self, stamps: Vec<Stamp>, since: Duration) -> Job {
        self.counters.jobs_started += stamps.len() as u64;
        let with_cells = |stamp: Stamp| {
            let cells = self.store.snapshot(stamp.chunk);
            let tiles = self.collision.entries.get(&stamp.chunk).map_or(0, |entry| entry.stale);
            (Stamp { tiles, stride: self.rings.stride(stamp.chunk), ..stamp }, cells)
        };
        let parts = stamps.into_iter().map(with_cells).collect();
        self.job(parts, since)
    }

    fn job(&self, parts: Vec<(Stamp, [SharedChunk; 27])>, since: Duration) -> Job {
        Job { parts, style: self.style(), since, sink: self.collision.sink, errand: None }
    }

    pub(crate) fn submit(&mut self, lane: Lane, job: Job) {
        *self.in_flight.entry(job.since).or_default() += 1;
        self.pool.submit(lane, job);
    }

    fn let_go(&mut self, spending: &mut Spending<M>) {
        // Distant terrain must take their place at once, so it gets one block of columns at a time.
        let (mut steps, mut frees, block) = (0, 0, self.residency.next_block());
        while frees < MAX_FREES && (steps < MIN_STEPS || spending.within(35)) {
            steps += 1;
            let chunk = if let Some(orphan) = self.orphans.pop_first() {
                orphan.into()
            } else if (!self.far.is_on() || self.residency.next_block() == block)
                && let Some(chunk) = self.residency.evict()
            {
                self.store.unpin(chunk);
                self.far.note(chunk.xz());
                if self.residency.heights(chunk.xz()).is_empty() {
                    self.rings.forget(chunk.xz());
                }
                if !self.slots.remove(chunk) {
                    continue;
                }
                chunk
            } else {
                break;
            };
            frees += 1;
            spending.emit(Event::Unloaded(chunk));
        }
    }

    /// Draws views in while cells and meshes take too much. Returns whether more may be loaded.
    fn keep_within_memory(&mut self, spending: &mut Spending<M>) -> bool {
        let bytes = (self.store.source().bytes() + self.slots.totals.bytes) as u64;
        let furthest = (radii(&self.interests).fold(0.0, f64::max) as i32).min(self.reach);
        if bytes <= self.memory_ceiling || furthest <= MIN_REACH {
            return true;
        }
        if !self.residency.has_departures() {
            // One step may stay within the margin and free nothing, and the world would seem settled.
            let mut reach = furthest;
            while reach > MIN_REACH && !self.residency.has_departures() {
                reach = (reach * 7 / 8).max(MIN_REACH);
                self.set_reach(reach);
            }
            spending.emit(Event::ViewLimited(self.reach));
        }
        false
    }
}
