//! What is drawn: the meshes of chunks and coarse octants, what is culled of those, and far terrain.
//!
//! A world with no view meshes nothing. The methods here are the view's steps of a frame, and
//! `World::update` gives their order. Each step does a little work even with no budget left, so that
//! none can starve.

mod audit;
mod culling;
mod dirty;
mod dispatcher;
mod edits;
mod far;
mod lod;
mod mesh_job;
mod relight;
mod states;
mod status;

use std::time::Duration;

use glam::{IVec2, IVec3};
use quarry_jobs::{Finished, Scheduler};
use quarry_mesh::far::{Tile, TileKey};
use quarry_mesh::lod::Octant;
use quarry_mesh::{HALO, MeshView};
use quarry_voxel::CellBox;

use crate::frame::{ColliderLink, FrameBudget};
use crate::geometry::{
    Layer, Layers, MeshExtras, MeshLight, MeshOptions, OctantBuilder, SectionRequest, Staged,
    WorkerScratch,
};
use crate::interest::InterestVolume;
use crate::light::{LightSwitch, Lighting};
use crate::map::{Cause, ChangeSet, ChunkSnapshot, Map, RecentChunks};
use audit::AuditQueue;
use culling::Culling;
pub use culling::{Camera, Observers};
pub use dispatcher::Lane;
use dispatcher::MeshDispatcher;
pub use far::{FarTerrain, MAX_FAR_DISTANCE, TileService, sampling_errors};
use lod::{CoarseOctants, Layout, LodPlan, LodTree};
use mesh_job::{MeshInput, MeshJob};
use relight::RelightQueue;
use states::{MeshStates, StartedGroup};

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
    fn can_mesh_now(&self, chunk: IVec3) -> bool {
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
    tree: LodTree,
    plan: LodPlan,
    coarse: CoarseOctants<M>,
    layout: Layout,
    culling: Culling,
    far: FarTerrain<M>,
    dispatcher: MeshDispatcher<M>,
    audits: AuditQueue,
    /// The columns that have come into view or left it since these were last taken.
    seen_columns: Vec<IVec2>,
    counters: ViewCounters,
}

impl<M: Staged> View<M> {
    pub(crate) fn new(jobs: &Scheduler) -> Self {
        Self {
            states: MeshStates::default(),
            relights: RelightQueue::default(),
            tree: LodTree::default(),
            plan: LodPlan::default(),
            coarse: CoarseOctants::new(jobs),
            layout: Layout::default(),
            culling: Culling::default(),
            far: FarTerrain::new(jobs),
            dispatcher: MeshDispatcher::new(jobs),
            audits: AuditQueue::new(jobs),
            seen_columns: Vec::new(),
            counters: ViewCounters::default(),
        }
    }

    /// Invalidates the meshes that read a changed cell. Each stays visible until it is rebuilt.
    pub(crate) fn on_change(&mut self, changes: &ChangeSet, now: Duration) {
        match changes.cause {
            Cause::Edit | Cause::Collapse | Cause::Flow | Cause::Reaction => {
                self.states.invalidate_changed(changes, now);
                for change in &changes.change.chunks {
                    self.coarse.invalidate(Octant::from(change.chunk).chunks(), changes.revision);
                }
                self.audits.add_around(changes.change.bounds());
            }
            Cause::Style | Cause::Source { .. } => self.invalidate_all(changes.revision, now),
            Cause::NewWorld => {
                self.states.clear();
                self.tree.clear();
                self.plan = LodPlan::default();
                self.coarse.clear();
                self.layout.abandon();
                self.culling.clear();
                self.seen_columns.clear();
                self.counters.accepted_revision = 0;
            }
        }
        self.far.on_change(changes);
    }

    fn invalidate_all(&mut self, revision: u64, now: Duration) {
        self.states.invalidate_all(revision, now);
        self.coarse.invalidate_all(revision, |it| self.tree.turn(it));
    }

    /// Has the chunks that read the light of some cells checked, and remeshed if that has changed.
    pub(crate) fn invalidate_light(&mut self, cells: CellBox, revision: u64) {
        let chunks = cells.grown(HALO).chunks();
        let may_draw =
            |&chunk: &IVec3| self.states.has_job(chunk) || self.states.needs_relight(chunk);
        self.states
            .within(chunks)
            .into_iter()
            .filter(may_draw)
            .for_each(|chunk| self.relights.push(chunk));
        self.coarse.invalidate_light(chunks, revision);
    }

    /// Follows a change to the settings of light. Each mesh stays visible until it is rebuilt.
    pub(crate) fn on_light_switch(&mut self, switch: LightSwitch, map: &Map, now: Duration) {
        match switch {
            LightSwitch::Same => {}
            LightSwitch::Changed => {
                self.states.resident().for_each(|chunk| self.relights.push(chunk));
                self.coarse.invalidate_all(map.revision(), |it| self.tree.turn(it));
            }
            LightSwitch::Toggled => self.invalidate_all(map.revision(), now),
        }
    }

    /// Sets how many cells from an anchor chunks have full detail, and how far distant terrain
    /// reaches. Either is off at zero. They count from the next [`crate::World::set_interests`] on.
    pub fn set_distances(&mut self, detail: f64, far: f64) {
        let whole = |cells: f64| cells.min(MAX_FAR_DISTANCE).ceil() as i32;
        self.tree.set_distance(whole(detail));
        self.far.set_distance(whole(far));
    }

    /// Returns how far from an anchor the view needs chunks to be resident.
    pub(crate) fn cell_reach(&self) -> i32 {
        self.tree.cell_reach()
    }

    /// Moves the levels of detail and the far tiles to where the views are.
    pub(crate) fn set_views(&mut self, views: &[InterestVolume], map: &Map, now: Duration) {
        let was_on = self.tree.is_on();
        if self.tree.update(views) {
            self.plan.invalidate(was_on || self.tree.is_on());
        }
        // Chunks have no skirts from the time that it was off.
        if self.tree.is_on() && !was_on {
            self.states.invalidate_all(map.revision(), now);
        }
        self.far.set_viewers(views, map.bounds(), self.layout.columns());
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
        if self.note_resident(cells.center().coordinate()) {
            self.start_first_mesh(cells, since, map, lighting);
        }
    }

    fn start_first_mesh(
        &mut self,
        cells: ChunkSnapshot,
        since: Duration,
        map: &mut Map,
        lighting: &mut Lighting,
    ) {
        let chunk = cells.center().coordinate();
        let request = self.states.add(chunk, map.revision());
        let light = lighting.snapshot_for_mesh(chunk, map).map(MeshLight::from);
        let input = MeshInput {
            cells,
            light,
            colliders: SectionRequest::default(),
            extras: self.extras(chunk),
        };
        self.counters.jobs_started += 1;
        self.dispatcher
            .submit(Lane::Streaming, MeshJob::new(vec![request], vec![input], map, since));
    }

    /// Frees one octant of an earlier world, and returns whether there was one.
    pub(crate) fn remove_orphan(&mut self, budget: &mut FrameBudget<M>) -> bool {
        self.layout.free_next_orphan(budget)
    }

    /// Returns the columns that have been in view since the last call.
    pub(crate) fn take_seen_columns(&mut self) -> Vec<IVec2> {
        std::mem::take(&mut self.seen_columns)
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
        context.budget.report(outcome.failure("meshing"));
        let latency = context.budget.start().saturating_sub(job.since);
        for (request, result) in job.into_results() {
            if !self.states.accept(&request, &result) {
                self.counters.stale_results += 1;
                continue;
            }
            context.budget.count_upload(result.surfaces(), result.bytes());
            self.counters.count_upload(request.revision, result.bytes());
            self.counters.count_latency(latency);
            context.budget.report(result.failure);
            for collider in result.colliders {
                context.colliders.accept(collider, request.revision, context.budget);
            }
            self.set_meshes(request.chunk.into(), result.meshes, result.borders, context);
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
                extras: self.extras(request.chunk),
            }
        }));
        MeshJob::new(group.requests, inputs, context.map, group.since)
    }

    /// Closes each hole in far terrain that has lost its near chunks, whatever the budget.
    pub(crate) fn close_far_holes(&mut self, context: &mut ViewContext<M>) {
        self.far.close_holes(
            &|column| self.layout.heights(column).to_vec(),
            context.map,
            context.budget,
        );
    }

    /// Gives far terrain the time that is left of the frame.
    pub(crate) fn update_far(&mut self, context: &mut ViewContext<M>) {
        self.far.update(
            &|column| self.layout.heights(column).to_vec(),
            context.map,
            context.budget,
        );
    }

    /// Reports finished audits, and starts another if the world `is_idle`.
    pub(crate) fn audit(&mut self, is_idle: bool, context: &mut ViewContext<M>) {
        context.budget.report(self.audits.collect());
        if is_idle
            && let Some(chunk) = self.audits.pop()
            && let Some(shown) = self.states.current_meshes(chunk)
        {
            let options = full_rebuild(context.map);
            let light = context.lighting.snapshot_for_mesh(chunk, context.map).map(MeshLight::from);
            self.audits.submit(context.map.snapshot(chunk), options, light, shown);
        }
    }

    /// Meshes every drawn octant again from its cells, in order, on this thread.
    pub(crate) fn rebuild(
        &self,
        map: &mut Map,
        lighting: &mut Lighting,
        mut visit: impl FnMut(Octant, [MeshView; Layer::COUNT], Option<Vec<u8>>),
    ) {
        let mut octants = Vec::from_iter(self.layout.cut().iter());
        octants.sort_unstable_by_key(Octant::order);
        let recent = RecentChunks::default();
        for octant in octants {
            if octant.level > 0 {
                let (built, _) =
                    OctantBuilder::new(octant, None, recent.clone(), map, lighting).finish();
                visit(octant, built.meshes.each_ref().map(|it| it.view()), None);
                continue;
            }
            let cracks = map.cracks(octant.at);
            if self.states.is_deferred(octant.at) {
                visit(octant, Default::default(), cracks);
                continue;
            }
            let cells = map.snapshot(octant.at);
            let light = lighting.snapshot_for_mesh(octant.at, map).map(MeshLight::from);
            WorkerScratch::with(|scratch| {
                visit(octant, scratch.mesh(&cells, full_rebuild(map), light.as_ref()).views, cracks)
            });
        }
    }

    /// Returns the texels that a far tile is drawn from, if it is drawn.
    pub fn tile(&self, key: TileKey) -> Option<&Tile> {
        self.far.visible_tile(key)
    }

    /// Returns the distant terrain.
    pub fn far(&self) -> &FarTerrain<M> {
        &self.far
    }

    /// Returns the distant terrain, for changing it.
    pub fn far_mut(&mut self) -> &mut FarTerrain<M> {
        &mut self.far
    }
}

fn full_rebuild(map: &Map) -> MeshOptions {
    MeshOptions {
        style: map.style(),
        layers: Layers::ALL,
        world: map.bounds(),
        extras: MeshExtras::default(),
    }
}

impl ViewCounters {
    fn count_upload(&mut self, revision: u64, bytes: usize) {
        self.accepted_revision = self.accepted_revision.max(revision);
        self.upload_bytes += bytes as u64;
    }

    fn count_latency(&mut self, latency: Duration) {
        self.latency = Some(self.latency.map_or(latency, |mean| (mean * 15 + latency) / 16));
    }
}
