//! What is drawn: the meshes of resident chunks, their LOD rings, and far terrain.
//!
//! A world with no view meshes nothing. The methods here are the view's steps of a frame, and
//! `World::update` gives their order. Each step does a little work even with no budget left, so that
//! none can starve.

mod audit;
mod dirty;
mod dispatcher;
mod far;
mod lod;
mod mesh_job;
mod relight;
mod states;

use std::collections::BTreeSet;
use std::time::Duration;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_jobs::{Finished, Scheduler};
use quarry_mesh::far::{Tile, TileKey};
use quarry_mesh::{HALO, MeshView};
use quarry_voxel::{CellBox, Style};

use crate::frame::{ColliderLink, Event, FrameBudget, MeshStatus};
use crate::geometry::{
    Layer, Layers, MeshLight, MeshOptions, SectionRequest, Staged, WorkerScratch, has_no_cubes,
};
use crate::light::{LightSwitch, Lighting};
use crate::map::{Cause, ChangeSet, ChunkSnapshot, Map};
use audit::AuditQueue;
pub use dispatcher::Lane;
use dispatcher::MeshDispatcher;
pub use far::{FarTerrain, MAX_FAR_DISTANCE};
pub use lod::LodCenter;
use lod::LodRings;
use mesh_job::{MeshInput, MeshJob};
use relight::RelightQueue;
pub use states::MeshTotals;
use states::{MeshStates, StartedGroup};

/// An edit of up to this many chunks is meshed at once, on the main thread.
const SMALL_EDIT: usize = 8;
/// How many jobs a step dispatches or shows whatever the budget.
const MIN_STEPS: usize = 16;

/// What the view's steps of a frame work with.
pub struct ViewContext<'a, 'frame, M> {
    pub map: &'a mut Map,
    pub lighting: &'a mut Lighting,
    pub colliders: &'a mut dyn ColliderLink<M>,
    pub budget: &'a mut FrameBudget<'frame, M>,
}

impl<M> ViewContext<'_, '_, M> {
    /// Returns whether meshing a chunk would wait for no cells.
    fn is_at_hand(&self, chunk: IVec3) -> bool {
        self.map.is_loaded_around(chunk) && self.lighting.is_ready(chunk, self.map)
    }
}

/// Counts of what the view has done since it was made.
#[derive(Clone, Copy, Default)]
pub struct ViewCounters {
    pub jobs_started: u64,
    pub stale_results: u64,
    pub upload_bytes: u64,
    /// The newest revision that a shown mesh has. A new world resets it.
    pub accepted_revision: u64,
    /// A moving average of the time from wanting a mesh to showing it.
    pub latency: Option<Duration>,
}

/// The meshes of a world.
pub struct View<M> {
    states: MeshStates,
    relights: RelightQueue,
    lod: LodRings,
    far: FarTerrain<M>,
    dispatcher: MeshDispatcher<M>,
    audits: AuditQueue,
    /// Chunks of an earlier world that are still drawn.
    orphans: BTreeSet<[i32; 3]>,
    counters: ViewCounters,
}

impl<M: Staged> View<M> {
    pub(crate) fn new(jobs: &Scheduler) -> Self {
        Self {
            states: MeshStates::default(),
            relights: RelightQueue::default(),
            lod: LodRings::default(),
            far: FarTerrain::new(jobs),
            dispatcher: MeshDispatcher::new(jobs),
            audits: AuditQueue::new(jobs),
            orphans: BTreeSet::new(),
            counters: ViewCounters::default(),
        }
    }

    /// Invalidates the meshes that read a changed cell. Each stays visible until it is rebuilt.
    pub(crate) fn on_change(&mut self, changes: &ChangeSet, map: &Map, now: Duration) {
        match changes.cause {
            Cause::Edit | Cause::Collapse | Cause::Flow | Cause::Reaction => {
                self.states.invalidate_changed(changes, now);
                self.audits.add_around(changes.change.bounds());
            }
            Cause::Style => {
                self.states.invalidate_all(changes.revision, now);
                self.lod.set_enabled(map.style() == Style::Blocky, now);
            }
            Cause::Source { .. } => self.states.invalidate_all(changes.revision, now),
            Cause::NewWorld => {
                self.orphans.extend(self.states.clear().iter().map(IVec3::to_array));
                self.lod.clear();
                self.counters.accepted_revision = 0;
            }
        }
        self.far.on_change(changes);
    }

    /// Has the chunks that read the light of some cells checked, and remeshed if that has changed.
    pub(crate) fn invalidate_light(&mut self, cells: CellBox) {
        let chunks = cells.grown(HALO).chunks();
        for column in CellBox::new(chunks.min.with_y(0), chunks.max.with_y(1)).iter() {
            let resident = self.lod.chunks(column.xz()).filter(|&chunk| chunks.contains(chunk));
            let may_draw =
                |&chunk: &IVec3| self.states.has_job(chunk) || self.states.needs_relight(chunk);
            resident.filter(may_draw).for_each(|chunk| self.relights.push(chunk));
        }
    }

    /// Follows a change to the settings of light. Each mesh stays visible until it is rebuilt.
    pub(crate) fn on_light_switch(&mut self, switch: LightSwitch, map: &Map, now: Duration) {
        match switch {
            LightSwitch::Same => {}
            LightSwitch::Changed => {
                self.states.resident().for_each(|chunk| self.relights.push(chunk))
            }
            LightSwitch::Toggled => self.states.invalidate_all(map.revision(), now),
        }
    }

    /// Sets how many cells from an anchor blocky chunks have full detail, and how far distant terrain
    /// reaches. Either is off at zero. They count from the next [`crate::World::set_interests`] on.
    pub fn set_distances(&mut self, detail: f64, far: f64) {
        let whole = |cells: f64| cells.min(MAX_FAR_DISTANCE).ceil() as i32;
        self.lod.set_distance(whole(detail));
        self.far.set_distance(whole(far));
    }

    /// Moves the LOD rings and the far tiles to where the viewers are.
    pub(crate) fn set_viewers(
        &mut self,
        centers: impl Iterator<Item = LodCenter> + Clone,
        viewers: impl Iterator<Item = IVec2>,
        map: &Map,
        now: Duration,
    ) {
        self.lod.set_centers(centers, now);
        self.far.set_viewers(viewers, map.bounds(), self.states.shown());
    }

    /// Returns whether another chunk may be added now.
    pub(crate) fn has_room(&self) -> bool {
        self.dispatcher.has_room(Lane::Streaming)
    }

    /// Starts meshing a chunk that has become resident, and has been wanted since some time.
    pub(crate) fn add_chunk(
        &mut self,
        cells: ChunkSnapshot,
        since: Duration,
        map: &mut Map,
        lighting: &mut Lighting,
    ) {
        let chunk = cells.center().coordinate();
        let stride = self.lod.add(chunk);
        let request = self.states.add(chunk, map.revision(), stride);
        let light = lighting.snapshot_for_mesh(chunk, map).map(MeshLight::from);
        let input = MeshInput { cells, light, colliders: SectionRequest::default() };
        self.counters.jobs_started += 1;
        self.dispatcher
            .submit(Lane::Streaming, MeshJob::new(vec![request], vec![input], map, since));
    }

    /// Drops a chunk that is no longer resident, and returns whether it had meshes to free.
    pub(crate) fn remove_chunk(&mut self, chunk: IVec3, budget: &mut FrameBudget<M>) -> bool {
        self.lod.remove(chunk);
        self.far.note_near_change(chunk.xz());
        let was_shown = self.states.remove(chunk);
        if was_shown {
            budget.emit(Event::Unloaded(chunk));
        }
        was_shown
    }

    /// Frees one chunk of an earlier world, and returns whether there was one.
    pub(crate) fn remove_orphan(&mut self, budget: &mut FrameBudget<M>) -> bool {
        self.orphans
            .pop_first()
            .inspect(|&chunk| budget.emit(Event::Unloaded(chunk.into())))
            .is_some()
    }

    /// Shows the finished jobs of one lane, as far as the budget allows.
    pub(crate) fn show_finished(&mut self, lane: Lane, context: &mut ViewContext<M>) {
        let uploads = context.budget.uploads();
        let mut steps = 0;
        while (context.budget.uploads() == uploads && steps < MIN_STEPS
            || context.budget.can_upload())
            && let Some(finished) = self.dispatcher.collect(lane)
        {
            steps += 1;
            self.show(finished, context);
        }
    }

    /// Shows all chunks of a job, whatever the budget, so that they change together.
    fn show(
        &mut self,
        Finished { job, outcome }: Finished<MeshJob<M>>,
        context: &mut ViewContext<M>,
    ) {
        let budget = &mut *context.budget;
        budget.report(outcome.failure("meshing"));
        let latency = budget.start().saturating_sub(job.since);
        for (request, result) in job.into_results() {
            let chunk = request.chunk;
            let Some(is_first) = self.states.accept(&request, &result) else {
                self.counters.stale_results += 1;
                continue;
            };
            budget.count_upload(result.surfaces(), result.bytes());
            self.counters.count_shown(request.revision, result.bytes(), latency);
            budget.report(result.failure);
            if self.orphans.remove(&chunk.to_array()) {
                budget.emit(Event::Unloaded(chunk));
            }
            budget.emit(Event::Meshes(chunk, result.meshes));
            for collider in result.colliders {
                context.colliders.accept(collider, request.revision, budget);
            }
            if is_first {
                self.far.note_near_change(chunk.xz());
                budget.emit(Event::Loaded(chunk));
            }
        }
    }

    /// Sends the cracks that have changed.
    pub(crate) fn show_cracks(&mut self, context: &mut ViewContext<M>) {
        let mut steps = 0;
        while (steps < SMALL_EDIT || context.budget.within(100))
            && let Some(chunk) = self.states.pop_stale_cracks()
        {
            steps += 1;
            context.budget.emit(Event::Cracks(chunk, context.map.cracks(chunk)));
        }
    }

    /// Meshes small edits on this thread, so that they show in this frame. An edit whose surroundings
    /// are not loaded is left to the workers.
    pub(crate) fn mesh_small_edits(&mut self, context: &mut ViewContext<M>) {
        let mut cursor = 0;
        // One edit can take a good part of the budget, so it must start early.
        while context.budget.within(50)
            && let Some(group) = self.states.start_group(&mut cursor, &self.lod, |group| {
                let is_small = !group.is_bulk && group.chunks.len() <= SMALL_EDIT;
                is_small && group.chunks.iter().all(|&chunk| context.is_at_hand(chunk))
            })
        {
            let job = self.job_for(group, context);
            self.show(Finished::run_here(job), context);
        }
    }

    /// Remeshes a stale chunk on this thread with the rest of its edit, unless a job for it is running.
    pub(crate) fn remesh_now(&mut self, chunk: IVec3, context: &mut ViewContext<M>) {
        if matches!(self.mesh_status(chunk), MeshStatus::Stale(_))
            && let Some(group) =
                self.states.start_group(&mut 0, &self.lod, |it| it.chunks.contains(&chunk))
        {
            let job = self.job_for(group, context);
            self.show(Finished::run_here(job), context);
        }
    }

    /// Cancels the jobs that would keep [`Self::remesh_now`] from these chunks.
    pub(crate) fn cancel_jobs(&mut self, chunks: &[IVec3], now: Duration) {
        self.states.cancel_edit_jobs(chunks, now);
    }

    /// Dispatches the remaining edits to the workers.
    pub(crate) fn dispatch_edits(&mut self, context: &mut ViewContext<M>) {
        let mut cursor = 0;
        let mut steps = 0;
        while self.dispatcher.has_room(Lane::Edits)
            && (steps < MIN_STEPS || context.budget.within(100))
            && let Some(group) = self.states.start_group(&mut cursor, &self.lod, |_| true)
        {
            steps += 1;
            let job = self.job_for(group, context);
            self.dispatcher.submit(Lane::Edits, job);
        }
    }

    /// Brings light up to date after edits: on this thread for a small one while there is time, and else on workers.
    pub(crate) fn relight(&mut self, context: &mut ViewContext<M>) {
        let waiting = self.relights.len();
        // Many would fill the lane of edits, and keep the next dig waiting.
        let is_small = waiting + self.dispatcher.count(Lane::Edits) <= MIN_STEPS;
        let lane = if is_small { Lane::Edits } else { Lane::Streaming };
        for steps in 0..waiting {
            if !self.dispatcher.has_room(lane) || steps >= MIN_STEPS && !context.budget.within(60) {
                return;
            }
            let Some(chunk) = self.relights.pop() else { return };
            if self.states.has_job(chunk) {
                // That job may have taken its snapshot before the edit.
                self.relights.push(chunk);
            } else if self.states.needs_relight(chunk)
                && let Some(request) = self.states.start_relight(chunk)
            {
                let job = self.job_for(
                    StartedGroup { requests: vec![request], since: context.budget.start() },
                    context,
                );
                if is_small && context.budget.within(50) && context.is_at_hand(chunk) {
                    self.show(Finished::run_here(job), context);
                } else {
                    self.dispatcher.submit(lane, job);
                }
            }
        }
    }

    /// Dispatches jobs for the chunks whose LOD ring has changed.
    pub(crate) fn dispatch_lod_changes(&mut self, context: &mut ViewContext<M>) {
        let now = context.budget.start();
        self.lod.advance(now);
        for steps in 0..self.lod.due_count() {
            if !self.has_room() || steps >= MIN_STEPS && !context.budget.within(60) {
                return;
            }
            let Some(chunk) = self.lod.pop_due() else { return };
            let stride = self.lod.stride(chunk);
            if self.states.has_job(chunk) {
                self.lod.retry_later(chunk);
            } else if context.map.loaded_chunk(chunk).is_some_and(has_no_cubes) {
                self.states.keep_at_stride(chunk, stride);
            } else if let Some(request) = self.states.start_lod_change(chunk, stride) {
                let job =
                    self.job_for(StartedGroup { requests: vec![request], since: now }, context);
                self.dispatcher.submit(Lane::Streaming, job);
            }
        }
    }

    /// Snapshots the cells for some chunks' meshes, and for the colliders that must change with them.
    fn job_for(&mut self, group: StartedGroup, context: &mut ViewContext<M>) -> MeshJob<M> {
        self.counters.jobs_started += group.requests.len() as u64;
        let inputs = Vec::from_iter(group.requests.iter().map(|request| {
            let light =
                context.lighting.snapshot_for_mesh(request.chunk, context.map).map(|snapshot| {
                    let (shown, shown_hash) = self.states.shown_light(request.chunk);
                    MeshLight { snapshot, shown, shown_hash }
                });
            MeshInput {
                cells: context.map.snapshot(request.chunk),
                light,
                colliders: context.colliders.stale_sections(request.chunk, context.map),
            }
        }));
        MeshJob::new(group.requests, inputs, context.map, group.since)
    }

    /// Closes each hole in far terrain that has lost its near chunks, whatever the budget.
    pub(crate) fn close_far_holes(&mut self, context: &mut ViewContext<M>) {
        let shown = |column| shown_heights(&self.lod, &self.states, column);
        self.far.close_holes(&shown, context.map, context.budget);
    }

    /// Gives far terrain the time that is left of the frame.
    pub(crate) fn update_far(&mut self, context: &mut ViewContext<M>) {
        let shown = |column| shown_heights(&self.lod, &self.states, column);
        self.far.update(&shown, context.map, context.budget);
    }

    /// Reports finished audits, and starts another if the world `is_idle`.
    pub(crate) fn audit(&mut self, is_idle: bool, context: &mut ViewContext<M>) {
        context.budget.report(self.audits.collect());
        if is_idle
            && let Some(chunk) = self.audits.pop()
            && let Some(shown) = self.states.current_meshes(chunk)
        {
            let options = self.full_rebuild(chunk, context.map);
            let light = context.lighting.snapshot_for_mesh(chunk, context.map).map(MeshLight::from);
            self.audits.submit(context.map.snapshot(chunk), options, light, shown);
        }
    }

    fn full_rebuild(&self, chunk: IVec3, map: &Map) -> MeshOptions {
        let stride = self.lod.stride(chunk);
        MeshOptions { style: map.style(), stride, layers: Layers::ALL, world: map.bounds() }
    }

    /// Meshes every shown chunk again from its cells, in order, on this thread.
    pub(crate) fn rebuild(
        &self,
        map: &mut Map,
        lighting: &mut Lighting,
        mut visit: impl FnMut(IVec3, [MeshView; Layer::COUNT], Option<Vec<u8>>),
    ) {
        let mut chunks = Vec::from_iter(self.states.shown());
        chunks.sort_unstable_by_key(IVec3::to_array);
        for chunk in chunks {
            let cracks = map.cracks(chunk);
            let cells = map.snapshot(chunk);
            let options = self.full_rebuild(chunk, map);
            let light = lighting.snapshot_for_mesh(chunk, map).map(MeshLight::from);
            WorkerScratch::with(|scratch| {
                visit(chunk, scratch.mesh(&cells, options, light.as_ref()).views, cracks)
            });
        }
    }

    /// Returns the texels that a far tile is drawn from, if it is drawn.
    pub fn tile(&self, key: TileKey) -> Option<&Tile> {
        self.far.visible_tile(key)
    }

    pub(crate) fn far(&self) -> &FarTerrain<M> {
        &self.far
    }

    pub(crate) fn far_mut(&mut self) -> &mut FarTerrain<M> {
        &mut self.far
    }

    pub(crate) fn mesh_status(&self, chunk: IVec3) -> MeshStatus {
        self.states.status(chunk)
    }

    /// Returns whether a chunk is shown with every edit up to a revision, and in full detail if an area holds it.
    pub(crate) fn is_ready(&self, chunk: IVec3, revision: u64) -> bool {
        let lacks_detail = || self.states.is_coarse(chunk) && self.lod.is_in_area(chunk.xz());
        self.states.shows(chunk, revision) && !lacks_detail()
    }

    /// Returns whether every resident chunk and wanted tile is shown as it should be, and nothing else is.
    pub(crate) fn is_settled(&self) -> bool {
        self.orphans.is_empty()
            && self.states.is_settled()
            && self.relights.is_empty()
            && self.lod.is_settled()
            && self.far.is_settled()
    }

    /// Returns whether no job is left to collect, not even a cancelled one, and no audit is left to start.
    pub(crate) fn is_idle(&self) -> bool {
        self.dispatcher.is_idle() && self.audits.is_idle() && self.far.is_idle()
    }

    pub(crate) fn totals(&self) -> MeshTotals {
        self.states.totals()
    }

    pub(crate) fn counters(&self) -> ViewCounters {
        self.counters
    }

    /// Returns how many chunks and tiles wait for a mesh or are getting one.
    pub(crate) fn queue_depth(&self) -> usize {
        self.states.unfinished()
            + self.relights.len()
            + self.lod.due_count()
            + self.far.unfinished()
    }

    /// Returns when the mesh that has waited longest was first wanted.
    pub(crate) fn waiting_since(&self) -> Option<Duration> {
        let running = self.dispatcher.oldest().filter(|_| self.totals().running > 0);
        running.into_iter().chain(self.states.dirty_since()).min()
    }

    /// Returns the memory of the meshes that wait to be shown.
    pub(crate) fn result_bytes(&self) -> usize {
        self.dispatcher.result_bytes()
    }
}

/// Returns the heights of the chunks of a column that are shown, in order.
fn shown_heights(lod: &LodRings, states: &MeshStates, column: IVec2) -> Vec<i32> {
    lod.chunks(column).filter(|&chunk| states.shows(chunk, 0)).map(|chunk| chunk.y).collect()
}

impl ViewCounters {
    fn count_shown(&mut self, revision: u64, bytes: usize, latency: Duration) {
        self.accepted_revision = self.accepted_revision.max(revision);
        self.upload_bytes += bytes as u64;
        self.latency = Some(self.latency.map_or(latency, |mean| (mean * 15 + latency) / 16));
    }
}
