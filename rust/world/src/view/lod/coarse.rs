//! The state of each coarse octant's meshes, and the jobs that build them.

use glam::IVec3;
use quarry_jobs::{CancelSource, CancelToken, Finished, Job, Limits, Queue, Scheduler, Step};
use quarry_mesh::lod::{MAX_LEVEL, Octant};
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame::FrameBudget;
use crate::geometry::{
    Borders, Layer, MeshSummary, MeshTotals, OctantBuilder, OctantMeshes, OctantParts, Staged,
};
use crate::light::Lighting;
use crate::map::{Map, WeakRecentChunks};
use crate::priority;

/// The most queued work, in columns of chunks. A running job holds the cells of all of its own.
const MAX_COLUMNS: usize = 1024;
/// How many jobs a frame dispatches whatever the budget.
const MIN_STEPS: usize = 2;
/// Octants wait for arriving chunks for at most this many frames.
const MAX_FRAMES_WAITED: u64 = 30;
/// The most edited octants that are shown in one frame.
const MAX_ROUND: usize = 27;

pub struct CoarseOctants<M> {
    states: FxHashMap<Octant, State>,
    /// The octants that are to be built anew. The last is next.
    waiting: Vec<Octant>,
    edited: FxHashSet<Octant>,
    jobs: Queue<CoarseJob<M>>,
    /// Edited octants are built in rounds, and those of a round are shown together, so that no gap opens between them.
    round: Vec<CoarseJob<M>>,
    round_size: usize,
    /// Only queued jobs keep these alive, so the last of them frees the cells on its worker.
    recent: WeakRecentChunks,
    /// For how many frames in a row chunks have been arriving.
    frames_waited: u64,
    totals: MeshTotals,
}

#[derive(Default)]
struct State {
    /// Replacing or dropping this cancels the octant's job.
    cancel: CancelSource,
    has_job: bool,
    /// The revision of the last edit that its meshes depend on, and of the last that they have.
    revision: u64,
    shown_revision: Option<u64>,
    /// The chunks that have changed since its last job began.
    stale: FxHashSet<IVec3>,
    /// Only an octant that has been edited keeps these.
    parts: Option<OctantParts>,
    meshes: [MeshSummary; Layer::COUNT],
}

struct CoarseJob<M> {
    octant: Octant,
    builder: OctantBuilder,
    token: CancelToken,
    revision: u64,
    is_edit: bool,
    result: Option<(CoarseResult<M>, Option<OctantParts>)>,
}

/// The meshes of an octant, on their way to the renderer.
pub struct CoarseResult<M> {
    pub octant: Octant,
    pub meshes: [Option<M>; Layer::COUNT],
    pub summaries: [MeshSummary; Layer::COUNT],
    pub borders: Borders,
    pub revision: u64,
}

impl<M: Staged> Job for CoarseJob<M> {
    fn step(&mut self) -> Step {
        if self.builder.step() {
            return Step::More;
        }
        let (OctantMeshes { meshes, borders }, parts) = self.builder.finish();
        let views = meshes.each_ref().map(|mesh| mesh.view());
        let result = CoarseResult {
            octant: self.octant,
            meshes: views.map(|view| Some(M::stage(view))),
            summaries: views.map(MeshSummary::of),
            borders,
            revision: self.revision,
        };
        self.result = Some((result, self.is_edit.then_some(parts)));
        Step::Done
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }

    fn weight(&self) -> usize {
        self.builder.columns()
    }
}

impl<M: Staged> CoarseOctants<M> {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            states: FxHashMap::default(),
            waiting: Vec::new(),
            edited: FxHashSet::default(),
            jobs: jobs.queue(priority::COARSE, Limits::weight(MAX_COLUMNS)),
            round: Vec::new(),
            round_size: 0,
            recent: WeakRecentChunks::default(),
            frames_waited: 0,
            totals: MeshTotals::default(),
        }
    }

    /// Adds the wanted octants that it lacks, and puts all that wait in the order of a key.
    pub fn want<K: Ord>(
        &mut self,
        wanted: impl Iterator<Item = Octant>,
        revision: u64,
        order: impl Fn(Octant) -> K,
    ) {
        for octant in wanted {
            self.states.entry(octant).or_insert_with(|| {
                self.waiting.push(octant);
                State { revision, ..State::default() }
            });
        }
        self.waiting.sort_by_cached_key(|&it| std::cmp::Reverse(order(it)));
    }

    pub fn octants(&self) -> impl Iterator<Item = Octant> {
        self.states.keys().copied()
    }

    /// Removes an octant, and cancels its job.
    pub fn remove(&mut self, octant: Octant) {
        if let Some(state) = self.states.remove(&octant) {
            self.totals.subtract(&state.meshes);
            self.edited.remove(&octant);
            self.waiting.retain(|&it| it != octant);
        }
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.waiting.clear();
        self.edited.clear();
        self.recent = WeakRecentChunks::default();
        self.totals = MeshTotals::default();
    }

    /// Invalidates the octants that read the cells of some chunks.
    pub fn invalidate(&mut self, chunks: CellBox, revision: u64) {
        // An octant's ground depends on the chunks around it, and so do the faces of a chunk's blocks.
        self.mark_stale(chunks.grown(1), chunks, revision);
    }

    /// Invalidates the octants that have the light of some chunks.
    pub fn invalidate_light(&mut self, chunks: CellBox, revision: u64) {
        // Smooth ground takes light from the next chunk along each axis.
        self.mark_stale(CellBox::new(chunks.min - 1, chunks.max), chunks, revision);
    }

    /// Marks the chunks of one box in the octants that have them, and those of another in the halos of those.
    fn mark_stale(&mut self, own: CellBox, in_halos: CellBox, revision: u64) {
        self.recent = WeakRecentChunks::default();
        if self.states.is_empty() {
            return;
        }
        for octant in (1..=MAX_LEVEL).flat_map(|level| Octant::covering(own, level)) {
            if let Some(state) = self.states.get_mut(&octant) {
                state.stale.extend(own.intersection(octant.chunks()).iter());
                state.stale.extend(in_halos.intersection(octant.chunks().grown(1)).iter());
                state.revision = revision;
                self.edited.insert(octant);
            }
        }
    }

    /// Has every octant built anew. Its meshes stay visible until then.
    pub fn invalidate_all<K: Ord>(&mut self, revision: u64, order: impl Fn(Octant) -> K) {
        for state in self.states.values_mut() {
            *state = State {
                revision,
                shown_revision: state.shown_revision,
                meshes: state.meshes,
                ..State::default()
            };
        }
        self.edited.clear();
        self.recent = WeakRecentChunks::default();
        self.waiting = self.states.keys().copied().collect();
        self.want([].into_iter(), revision, order);
    }

    /// Starts a round of edited octants if none is running, and then builds others while there is room and time.
    /// Those wait while chunks `are_arriving`, since they would load the same cells again.
    pub fn dispatch(
        &mut self,
        are_arriving: bool,
        map: &mut Map,
        lighting: &Lighting,
        budget: &FrameBudget<M>,
    ) {
        if self.round_size == 0 && !self.edited.is_empty() {
            let is_idle = |it: &Octant| !self.states[it].has_job && !self.waiting.contains(it);
            let mut round = Vec::from_iter(self.edited.iter().copied().filter(is_idle));
            round.sort_unstable_by_key(Octant::order);
            round.truncate(MAX_ROUND);
            self.round_size = round.len();
            round.into_iter().for_each(|octant| self.submit(octant, true, map, lighting));
        }
        let mut steps = 0;
        self.frames_waited = if are_arriving { self.frames_waited + 1 } else { 0 };
        while self.jobs.has_room()
            && (!are_arriving || self.frames_waited > MAX_FRAMES_WAITED)
            && (steps < MIN_STEPS || budget.within(60))
            && let Some(octant) = self.waiting.pop_if(|it| map.require_known(it.chunks()))
        {
            steps += 1;
            self.submit(octant, false, map, lighting);
        }
    }

    fn submit(&mut self, octant: Octant, is_edit: bool, map: &Map, lighting: &Lighting) {
        let state = self.states.get_mut(&octant).expect("each listed octant has a state");
        self.edited.remove(&octant);
        state.has_job = true;
        let stale = Vec::from_iter(std::mem::take(&mut state.stale));
        let builder = OctantBuilder::new(
            octant,
            state.parts.take().map(|parts| (parts, stale)),
            self.recent.revive(),
            map,
            lighting,
        );
        let token = state.cancel.token();
        self.jobs.submit(CoarseJob {
            octant,
            builder,
            token,
            revision: state.revision,
            is_edit,
            result: None,
        });
    }

    /// Returns the results that are to be shown together, or `None` if no job has ended.
    pub fn collect(&mut self, budget: &mut FrameBudget<M>) -> Option<Vec<CoarseResult<M>>> {
        let Finished { job, outcome } = self.jobs.collect()?;
        budget.report(outcome.failure("meshing a coarse octant"));
        if !job.is_edit {
            return Some(self.accept(job).into_iter().collect());
        }
        self.round.push(job);
        if self.round.len() < self.round_size {
            return Some(Vec::new());
        }
        self.round_size = 0;
        Some(
            std::mem::take(&mut self.round)
                .into_iter()
                .filter_map(|job| self.accept(job))
                .collect(),
        )
    }

    /// Takes a job's result, unless it was cancelled. One that panicked leaves its octant empty.
    fn accept(&mut self, job: CoarseJob<M>) -> Option<CoarseResult<M>> {
        let state = self.states.get_mut(&job.octant).filter(|it| it.cancel.issued(&job.token))?;
        let empty = || CoarseResult {
            octant: job.octant,
            meshes: Layer::ALL.map(|_| Some(M::stage(Default::default()))),
            summaries: Default::default(),
            borders: Borders::default(),
            revision: job.revision,
        };
        let (result, parts) = job.result.unwrap_or_else(|| (empty(), None));
        self.totals.subtract(&state.meshes);
        self.totals.add(&result.summaries);
        state.meshes = result.summaries;
        state.has_job = false;
        state.shown_revision = Some(job.revision);
        state.parts = parts;
        Some(result)
    }

    /// Returns whether an octant has meshes with every edit to it up to a revision.
    pub fn shows(&self, octant: Octant, revision: u64) -> bool {
        self.states
            .get(&octant)
            .is_some_and(|it| it.shown_revision >= Some(it.revision.min(revision)))
    }

    pub fn totals(&self) -> MeshTotals {
        self.totals
    }

    /// Returns how many octants wait for meshes or are getting them.
    pub fn unfinished(&self) -> usize {
        if self.is_idle() {
            0
        } else {
            self.waiting.len()
                + self.edited.len()
                + self.states.values().filter(|it| it.has_job).count()
        }
    }

    /// Returns whether no job is left to start or collect, not even a cancelled one.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.edited.is_empty() && self.jobs.is_idle()
    }
}
