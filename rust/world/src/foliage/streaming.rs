//! Foliage's part of a frame: jobs go out to the workers, and their results to the engine.

use std::sync::Arc;

use quarry_jobs::{Finished, Job, Limits, Queue, Scheduler, Step};
use quarry_voxel::CellBox;

use super::FoliageAccess;
use super::chunk_instances::{ChunkJob, Purpose};
use super::column::Column;
use super::layout::Layout;
use super::tile_job::TileJob;
use super::tiles::Need;
use crate::frame::{Event, FoliageEvent, FrameBudget};
use crate::priority;

/// Once this percentage of a frame's budget is spent, each step does only one piece of work.
const SHARE: u32 = 65;
/// A frame uploads this many instances whatever the budget, and each MultiMesh counts as this many more.
const MIN_UPLOAD: usize = 4000;
const UPLOAD_OVERHEAD: usize = 1000;

/// Frees columns on a worker. A dense one has megabytes, and giving those back to the system takes a millisecond.
struct Disposal(Vec<Arc<Column>>);

impl Job for Disposal {
    fn step(&mut self) -> Step {
        self.0.clear();
        Step::Done
    }
}

pub struct Queues {
    /// By [`Need`]. A job weighs as much as it has columns to place.
    tiles: [Queue<TileJob>; 3],
    chunks: Queue<ChunkJob>,
    disposal: Queue<Disposal>,
}

impl Queues {
    pub fn new(jobs: &Scheduler) -> Self {
        let tiles =
            [(priority::FAR_MESH, 1024), (priority::STREAMING, 128), (priority::URGENT, 32)];
        Self {
            tiles: tiles.map(|(priority, columns)| jobs.queue(priority, Limits::weight(columns))),
            chunks: jobs.queue(priority::URGENT, Limits::weight(256)),
            disposal: jobs.queue(priority::URGENT, Limits::weight(usize::MAX)),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.chunks.is_idle() && self.disposal.is_idle() && self.tiles.iter().all(Queue::is_idle)
    }
}

impl FoliageAccess<'_> {
    /// Runs foliage's part of a frame.
    pub(crate) fn update<M>(&mut self, budget: &mut FrameBudget<M>) {
        self.uproot();
        let world = self.sources.map.bounds();
        self.report_clearing(budget);
        for kind in &mut self.foliage.kinds {
            let id = kind.id;
            let emit = &mut |event: FoliageEvent| budget.emit(Event::Foliage(id, event));
            kind.plan(&self.foliage.viewers, world, emit);
        }
        self.dispatch(budget);
        self.collect(budget);
        self.upload(budget);
        let mut unused = Vec::new();
        for kind in &mut self.foliage.kinds {
            let emit = &mut |event: FoliageEvent| budget.emit(Event::Foliage(kind.id, event));
            kind.colliders.deliver(&kind.placer, emit);
            kind.scenes.deliver(&kind.placer, emit);
            kind.tiles.free_unwanted(&mut unused, emit);
        }
        let disposal = &mut self.foliage.queues.disposal;
        while disposal.collect().is_some() {}
        if !unused.is_empty() {
            disposal.submit(Disposal(unused));
        }
    }

    /// Has the engine free an earlier world's instances. This must come before any of the new one's.
    fn report_clearing<M>(&mut self, budget: &mut FrameBudget<M>) {
        if std::mem::take(&mut self.foliage.must_clear) {
            self.foliage
                .kinds
                .iter()
                .for_each(|kind| budget.emit(Event::Foliage(kind.id, FoliageEvent::Clear)));
        }
    }

    /// Starts jobs for as long as there is room and time, and at least one of each sort for each kind.
    fn dispatch<M>(&mut self, budget: &FrameBudget<M>) {
        let queues = &mut self.foliage.queues;
        let mut tiles = Vec::new();
        for (index, kind) in self.foliage.kinds.iter_mut().enumerate() {
            for chunks in [&mut kind.colliders, &mut kind.scenes] {
                while let Some(chunk) = chunks.next_stale().filter(|_| queues.chunks.has_room()) {
                    queues.chunks.submit(chunks.start(
                        kind.id,
                        chunk,
                        &kind.placer,
                        &mut self.sources,
                    ));
                    if !budget.within(SHARE) {
                        break;
                    }
                }
            }
            tiles.extend(
                kind.tiles.stale().into_iter().enumerate().map(|(turn, it)| (turn, index, it)),
            );
        }
        // Kinds take turns, so that all of them fill in from near to far.
        tiles.sort_by_key(|&(turn, _, (_, need))| (need != Need::Edited, turn));
        for (turn, index, (key, need)) in tiles {
            let queue = &mut queues.tiles[need as usize];
            if queue.has_room() && (turn == 0 || need == Need::Edited || budget.within(SHARE)) {
                let kind = &mut self.foliage.kinds[index];
                queue.submit(kind.tiles.start(kind.id, key, &kind.placer, &mut self.sources));
            }
        }
    }

    fn collect<M>(&mut self, budget: &mut FrameBudget<M>) {
        let foliage = &mut *self.foliage;
        while let Some(Finished { job, outcome }) = foliage.queues.chunks.collect() {
            budget.report(outcome.failure("placing foliage"));
            if let Some(kind) = foliage.kinds.iter_mut().find(|kind| kind.id == job.kind) {
                kind.instances_for(job.purpose).finish(job);
            }
        }
        let world = self.sources.map.bounds();
        while let Some(Finished { job, outcome }) =
            foliage.queues.tiles.iter_mut().rev().find_map(Queue::collect)
        {
            budget.report(outcome.failure("placing foliage"));
            if let Some(kind) = foliage.kinds.iter_mut().find(|kind| kind.id == job.kind) {
                let viewers = kind.viewers.as_deref().unwrap_or_default();
                let layout = Layout { settings: &kind.settings, viewers, world };
                kind.tiles
                    .finish(job, &layout, &mut |event| budget.emit(Event::Foliage(kind.id, event)));
            }
            if !budget.within(SHARE) {
                break;
            }
        }
    }

    /// Uploads MultiMeshes for as long as there is time. Kinds take turns.
    fn upload<M>(&mut self, budget: &mut FrameBudget<M>) {
        let world = self.sources.map.bounds();
        let kinds = &mut self.foliage.kinds;
        let mut idle_turns = 0;
        let mut uploaded = 0;
        while idle_turns < kinds.len() {
            self.foliage.turn = (self.foliage.turn + 1) % kinds.len();
            let kind = &mut kinds[self.foliage.turn];
            let layout = Layout {
                settings: &kind.settings,
                viewers: kind.viewers.as_deref().unwrap_or_default(),
                world,
            };
            let count = kind
                .tiles
                .upload_next(&layout, &mut |event| budget.emit(Event::Foliage(kind.id, event)));
            idle_turns = if count.is_some() { 0 } else { idle_turns + 1 };
            uploaded += count.map_or(0, |count| count + UPLOAD_OVERHEAD);
            if uploaded >= MIN_UPLOAD && !budget.within(SHARE) {
                break;
            }
        }
    }

    /// Builds every collider that something in these cells could touch, whatever the budget.
    pub(crate) fn build_colliders<M>(&mut self, cells: CellBox, budget: &mut FrameBudget<M>) {
        self.report_clearing(budget);
        let world = self.sources.map.bounds();
        for kind in &mut self.foliage.kinds {
            for chunk in kind.chunks_touching(cells, world).iter() {
                if !kind.colliders.has(chunk) {
                    let job = kind.colliders.start(kind.id, chunk, &kind.placer, &mut self.sources);
                    let Finished { job, outcome } = Finished::run_here(job);
                    budget.report(outcome.failure("placing foliage"));
                    kind.instances_for(Purpose::Colliders).finish(job);
                }
            }
            kind.colliders
                .deliver(&kind.placer, &mut |event| budget.emit(Event::Foliage(kind.id, event)));
        }
    }
}
