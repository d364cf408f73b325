//! Liquids that flow: which cells are awake, when the next step is due, and the step that is under way.
//!
//! A step reads a snapshot on the workers, and all of it is written in one edit. Its clock never skips a step,
//! so slow workers make liquids slow, and change nothing else.

mod job;
mod spills;

use std::mem;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{Finished, Limits, Queue, Scheduler};
use quarry_liquid::{Cells, ChunkStep, Searched, Waker};
use quarry_storage::PendingFlow;
use quarry_voxel::simd::Level;
use quarry_voxel::{
    Bits, CHUNK, Cell, CellBox, CellList, CellSet, ChunkChange, Edit, FLOW_TICKS_PER_SECOND,
    LiquidWrite, cell_in_chunk, chunk_of,
};
use rustc_hash::FxHashSet;

use super::pending::to_boxes;
use super::range::Range;
use crate::map::{Cause, ChangeSet, Map};
use crate::priority;
use job::{FlowJob, FlowSnapshot};
use spills::Spills;

const CHUNKS_PER_JOB: usize = 8;
/// The most ticks that liquids make up for after a slow frame.
const MAX_LAG: f64 = 15.0;
/// The most ticks for which the flow in a save waits for the world to load.
const MAX_LOADING_WAIT: f64 = 300.0;

pub struct Liquids {
    jobs: Queue<FlowJob>,
    /// The cells to look at in the next step that reaches them.
    awake: CellSet,
    /// The cells that were out of range when they were looked at. They wake when the range moves.
    dormant: CellSet,
    spills: Spills,
    /// The range as of the last frame.
    last_range: Range,
    /// Whether chunks were on their way in the last frame.
    was_streaming: bool,
    running: Option<RunningStep>,
    /// The tick of the last step that was written.
    tick: u64,
    /// The ticks of game time since the last step began.
    waited: f64,
    /// Whether time is passing, and a step is under way or has cells to look at.
    is_flowing: bool,
    /// Whether no step has begun since a save was opened.
    is_restored: bool,
    /// Whether the last step searched for a basin far from its awake chunks, as the next one then may.
    searches_far: bool,
    flowed_cells: u64,
    /// The messages of panics, until a step ends.
    failures: Vec<String>,
}

struct RunningStep {
    snapshot: Arc<FlowSnapshot>,
    jobs_left: usize,
    results: Vec<ChunkStep>,
    /// The chunks that have been edited since the snapshot.
    edited: FxHashSet<IVec3>,
}

/// What a finished step writes.
pub struct Flowed {
    pub liquids: Edit,
    /// The blocks that liquids have made, if they have made any.
    pub reactions: Option<Edit>,
    /// The messages of panics.
    pub failures: Vec<String>,
}

impl Liquids {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            jobs: jobs.queue(priority::URGENT, Limits::weight(usize::MAX)),
            awake: CellSet::new(),
            dormant: CellSet::new(),
            spills: Spills::default(),
            was_streaming: false,
            failures: Vec::new(),
            last_range: Default::default(),
            running: None,
            tick: 0,
            waited: 0.0,
            is_flowing: false,
            is_restored: false,
            searches_far: false,
            flowed_cells: 0,
        }
    }

    /// Wakes the cells that read those which an edit has changed, if there is liquid among them.
    pub fn on_change(&mut self, changes: &ChangeSet, map: &Map) {
        if changes.is_global()
            && let Some(step) = self.running.take()
        {
            self.give_back(&step.snapshot);
        }
        if changes.cause == Cause::NewWorld {
            self.awake.clear();
            self.dormant.clear();
            self.spills = Spills::default();
        }
        self.is_flowing &= map.blocks().has_liquids() && self.has_pending();
        if !map.blocks().has_liquids() {
            return;
        }
        for change in changes.change.chunks.iter().filter(|_| changes.cause != Cause::Flow) {
            self.running.iter_mut().for_each(|step| _ = step.edited.insert(change.chunk));
            self.wake_around(change, map);
        }
        let reshapes =
            |it: &&ChunkChange| changes.cause != Cause::Flow || !it.liquid.sources.is_empty();
        let chunks = changes
            .change
            .chunks
            .iter()
            .filter(reshapes)
            .map(|it| CellBox::sized(it.chunk, IVec3::ONE));
        if let Some(chunks) = chunks.reduce(CellBox::union) {
            self.wake_spills(|searched| !searched.chunks.intersection(chunks).is_empty());
        }
    }

    fn wake_around(&mut self, change: &ChunkChange, map: &Map) {
        let blocks = change.ground.union(change.cubes);
        let mut near = blocks.grown(1).intersection(map.bounds()).chunks().iter();
        if change.liquid.cells.is_empty() && !near.any(|at| map.may_have_liquid(at)) {
            return;
        }
        let mut waker = Waker::new(change.chunk);
        waker.wake_around(&change.liquid.rows);
        waker.wake_around(&change.solid_rows);
        waker.wake_around(&change.turned_rows);
        self.wake(waker.finish(), map);
        self.is_flowing |=
            self.last_range.reaches(change.chunk) && map.is_loaded_around(change.chunk);
    }

    fn wake(&mut self, cells: Vec<(IVec3, Bits)>, map: &Map) {
        let world = map.bounds().chunks();
        for (at, cells) in cells.into_iter().filter(|(at, _)| world.contains(*at)) {
            self.awake.entry(at.into()).and_modify(|awake| awake.add(&cells)).or_insert(cells);
        }
    }

    /// Wakes the cells of a step that will not be written.
    fn give_back(&mut self, snapshot: &FlowSnapshot) {
        snapshot.awake.iter().for_each(|(&at, cells)| add(&mut self.awake, at, cells));
    }

    fn wake_spills(&mut self, test: impl Fn(&Searched) -> bool) {
        for cell in self.spills.take(test) {
            self.awake.entry(chunk_of(cell).into()).or_default().insert(cell);
        }
    }

    /// Collects the jobs of the running step. Once all have ended, returns what must be written before the next.
    pub fn collect(&mut self, map: &mut Map) -> Option<Flowed> {
        while let Some(Finished { job, outcome }) = self.jobs.collect() {
            self.failures.extend(outcome.failure("stepping liquids"));
            if let Some(step) =
                self.running.as_mut().filter(|it| Arc::ptr_eq(&it.snapshot, &job.snapshot))
            {
                step.jobs_left -= 1;
                step.results.extend(job.results);
            }
        }
        let RunningStep { snapshot, mut results, edited, .. } =
            self.running.take_if(|step| step.jobs_left == 0)?;
        self.searches_far = snapshot.wanted_far();
        if snapshot.fell_short() {
            // The step is due again at once.
            self.waited += (snapshot.tick - self.tick) as f64;
            self.give_back(&snapshot);
            return None;
        }
        self.tick = snapshot.tick;
        results.sort_unstable_by_key(|result| result.chunk.to_array());
        let mut outdated = CellBox::EMPTY;
        let mut writes = Vec::new();
        let mut reactions = Vec::new();
        for mut result in results {
            if edited.contains(&result.chunk) {
                add(
                    &mut self.awake,
                    result.chunk.into(),
                    &snapshot.awake[&result.chunk.to_array()],
                );
                leave_edited_cells(&mut result, &snapshot, map);
            }
            self.spills.add(&result);
            // Its searches may have read what has been edited since.
            if edited.iter().any(|&at| result.searched.chunks.contains(at)) {
                outdated = outdated.union(result.searched.chunks);
            }
            self.flowed_cells += result.changes.len() as u64;
            writes.push(result.write);
            reactions.extend(
                result.reactions.into_iter().map(|(at, product)| (at, Cell::full(product).into())),
            );
            self.wake(result.awake, map);
            result.dormant.inspect(|cells| add(&mut self.dormant, result.chunk.into(), cells));
        }
        self.wake_spills(|searched| !searched.chunks.intersection(outdated).is_empty());
        let reactions = (!reactions.is_empty()).then(|| Edit::SetList(CellList::new(reactions)));
        Some(Flowed {
            liquids: Edit::Flow(writes),
            reactions,
            failures: mem::take(&mut self.failures),
        })
    }

    /// Lets some game time pass, and starts a step if one is due. `is_streaming` says whether more chunks are on their way.
    pub fn advance(&mut self, seconds: f64, range: &Range, is_streaming: bool, map: &Map) {
        self.follow(range, is_streaming);
        if self.running.is_none() && self.awake.is_empty() && self.dormant.is_empty() {
            self.tick = 0;
        }
        let next_of = |period: u32| (self.tick + 1).next_multiple_of(period.into());
        let Some(next) = map.blocks().flows().map(|flow| next_of(flow.period)).min() else {
            return;
        };
        let in_range = || self.awake.keys().copied().filter(|&at| range.reaches(at.into()));
        let is_ready = |at: &[i32; 3]| map.is_loaded_around((*at).into());
        let has_work = self.running.is_some() || in_range().any(|at| is_ready(&at));
        self.is_flowing = has_work && seconds > 0.0;
        self.waited =
            if has_work { self.waited + seconds * f64::from(FLOW_TICKS_PER_SECOND) } else { 0.0 };
        let wait = (next - self.tick) as f64;
        // A save goes on as it would have only if all that it reads has loaded.
        let is_incomplete = self.is_restored && is_streaming && self.waited < MAX_LOADING_WAIT;
        if self.is_flowing && self.running.is_none() && self.waited >= wait && !is_incomplete {
            let chunks = Vec::from_iter(in_range().filter(is_ready));
            self.waited = (self.waited - wait).min(MAX_LAG);
            self.start_step(next, &chunks, range, map);
        }
    }

    /// Wakes the cells that a move of the range may have brought into it, or new chunks into a basin.
    fn follow(&mut self, range: &Range, is_streaming: bool) {
        if !range.is_like(&self.last_range) {
            mem::take(&mut self.dormant)
                .iter()
                .for_each(|(&at, cells)| add(&mut self.awake, at, cells));
            self.last_range = range.clone();
        }
        // The running step may be about to report spills that missed those chunks.
        if self.running.is_none()
            && mem::replace(&mut self.was_streaming, is_streaming)
            && !is_streaming
        {
            self.wake_spills(|searched| searched.met_unloaded);
        }
        self.was_streaming |= is_streaming;
    }

    fn start_step(&mut self, tick: u64, chunks: &[[i32; 3]], range: &Range, map: &Map) {
        let awake = chunks.iter().filter_map(|at| self.awake.remove_entry(at)).collect();
        let snapshot = Arc::new(FlowSnapshot::new(tick, awake, self.searches_far, range, map));
        for part in chunks.chunks(CHUNKS_PER_JOB) {
            self.jobs.submit(FlowJob {
                snapshot: snapshot.clone(),
                chunks: part.into(),
                results: Vec::new(),
            });
        }
        let jobs_left = chunks.len().div_ceil(CHUNKS_PER_JOB);
        self.running = Some(RunningStep {
            snapshot,
            jobs_left,
            results: Vec::new(),
            edited: FxHashSet::default(),
        });
        self.is_restored = false;
    }

    /// Returns how often a step has changed a cell.
    pub fn flowed_cells(&self) -> u64 {
        self.flowed_cells
    }

    pub fn is_settled(&self) -> bool {
        !self.is_flowing
    }

    /// Returns whether any cell's liquid may yet change, in range or not.
    pub fn has_pending(&self) -> bool {
        self.running.is_some()
            || !self.awake.is_empty()
            || !self.dormant.is_empty()
            || !self.spills.is_empty()
    }

    /// Returns what a save needs, to go on from the last step that was written.
    pub fn pending(&self) -> PendingFlow {
        let running = self.running.as_ref().map(|step| &step.snapshot.awake);
        let mut cells = to_boxes([&self.awake, &self.dormant].into_iter().chain(running));
        cells.extend(self.spills.cells().map(|cell| CellBox::sized(cell, IVec3::ONE)));
        PendingFlow { tick: self.tick, cells }
    }

    /// Goes on from what a save stored.
    pub fn restore(&mut self, PendingFlow { tick, cells }: &PendingFlow) {
        for part in cells {
            let awake = self.awake.entry(part.chunks().min.into()).or_default();
            part.each(|cell| awake.insert(cell));
        }
        if !cells.is_empty() {
            self.tick = *tick;
            self.is_restored = true;
        }
    }
}

fn add(set: &mut CellSet, chunk: [i32; 3], cells: &Bits) {
    set.entry(chunk).or_default().add(cells);
}

/// Takes out of a chunk's step the cells that have been edited since its snapshot.
fn leave_edited_cells(step: &mut ChunkStep, snapshot: &FlowSnapshot, map: &mut Map) {
    let now = map.chunk(step.chunk);
    let then = snapshot.chunk(step.chunk).unwrap_or(now);
    let is_unedited = |cell: IVec3| {
        now.placed(cell) == then.placed(cell) && now.liquid(cell) == then.liquid(cell)
    };
    step.changes
        .retain(|&(number, _)| is_unedited(step.chunk * CHUNK + cell_in_chunk(number.into())));
    step.reactions.retain(|&(cell, _)| is_unedited(cell));
    step.write = LiquidWrite::new(Level::new(), step.chunk, now, &step.changes);
}
