//! The state of each resident chunk's meshes, and the rules for replacing them.
//!
//! A chunk has at most one job, and may wait in one dirty group for the next.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::Duration;

use glam::IVec3;
use quarry_jobs::CancelSource;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use super::dirty::{DirtyGroup, DirtyGroups};
use super::mesh_job::{MeshRequest, MeshResult};
use crate::frame::MeshStatus;
use crate::geometry::{Layer, Layers, MeshSummary, MeshTotals};
use crate::map::{Cause, ChangeSet};

#[derive(Default)]
pub struct MeshStates {
    states: FxHashMap<IVec3, MeshState>,
    dirty: DirtyGroups,
    /// Shown chunks whose cracks have changed.
    stale_cracks: BTreeSet<[i32; 3]>,
    totals: StateTotals,
}

struct MeshState {
    /// Replacing or dropping this cancels the chunk's job.
    cancel: CancelSource,
    /// The revision of the last edit that the chunk's meshes depend on.
    revision: u64,
    /// The layers that its next job builds.
    stale_layers: Layers,
    job: Option<JobKind>,
    shown: Option<Shown>,
    /// Whether the chunk has had damage since it became resident.
    may_have_cracks: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum JobKind {
    FirstMesh,
    Edit,
    /// The meshing of a chunk that was put off.
    Reveal,
    /// A remesh of unchanged cells, if their light has changed.
    Relight,
}

/// The meshes that the renderer has for a chunk.
#[derive(Clone, Copy)]
struct Shown {
    revision: u64,
    /// Whether meshing has been put off, so that there are none.
    is_deferred: bool,
    /// By layer.
    meshes: [MeshSummary; Layer::COUNT],
    light_hash: u64,
}

/// A chunk with more triangles of liquid than this takes too long to mesh on the main thread.
const FEW_LIQUID_TRIANGLES: usize = 2500;

/// Sums over all resident chunks.
#[derive(Clone, Copy, Default)]
pub struct StateTotals {
    pub meshes: MeshTotals,
    /// Chunks with a job that has not been cancelled.
    pub running: usize,
    /// How often an edit has reached a chunk that was dirty already.
    pub coalesced: u64,
}

/// The requests for a dirty group that has just been given a job.
pub struct StartedGroup {
    pub requests: Vec<MeshRequest>,
    /// When its oldest edit was made.
    pub since: Duration,
}

impl MeshState {
    fn start_job(&mut self, chunk: IVec3, kind: JobKind) -> MeshRequest {
        self.job = Some(kind);
        let layers = mem::take(&mut self.stale_layers);
        MeshRequest { chunk, layers, revision: self.revision, token: self.cancel.token() }
    }

    /// Cancels the running job, whose work falls to the next.
    fn cancel_job(&mut self) {
        self.job = None;
        self.cancel = CancelSource::default();
        self.stale_layers = Layers::ALL;
    }
}

impl MeshStates {
    /// Adds a chunk that has become resident, and returns the request for its first meshes.
    pub fn add(&mut self, chunk: IVec3, revision: u64) -> MeshRequest {
        let mut state = MeshState {
            cancel: CancelSource::default(),
            revision,
            stale_layers: Layers::ALL,
            job: None,
            shown: None,
            may_have_cracks: false,
        };
        let request = state.start_job(chunk, JobKind::FirstMesh);
        self.states.insert(chunk, state);
        self.totals.running += 1;
        request
    }

    /// Removes a chunk and cancels its job.
    pub fn remove(&mut self, chunk: IVec3) {
        let Some(state) = self.states.remove(&chunk) else { return };
        self.dirty.remove(chunk);
        self.stale_cracks.remove(&chunk.to_array());
        self.totals.running -= usize::from(state.job.is_some());
        state.shown.inspect(|shown| self.totals.meshes.subtract(&shown.meshes));
    }

    pub fn clear(&mut self) {
        Vec::from_iter(self.resident()).into_iter().for_each(|chunk| self.remove(chunk));
    }

    /// Invalidates the meshes and cracks that depend on the cells of an edit.
    pub fn invalidate_changed(&mut self, changes: &ChangeSet, now: Duration) {
        if self.states.is_empty() {
            return;
        }
        let mut affected = BTreeMap::<_, Layers>::new();
        for change in &changes.change.chunks {
            for layer in Layer::ALL {
                for chunk in layer.affected_by(change).chunks().iter() {
                    let stale = affected.entry(chunk.to_array()).or_default();
                    *stale |= layer.into();
                    *stale |= Layer::Liquid.into();
                }
            }
            // A running job may have missed the damage, so a chunk that is not shown yet is looked at once it is.
            if let Some(state) = self.states.get_mut(&change.chunk).filter(|_| change.cracks) {
                state.may_have_cracks = true;
                self.stale_cracks.extend(state.shown.map(|_| change.chunk.to_array()));
            }
        }
        let affected = affected.into_iter().map(|(chunk, layers)| (chunk.into(), layers));
        self.invalidate(affected, changes.revision, changes.cause == Cause::Flow, now);
    }

    pub fn invalidate_all(&mut self, revision: u64, now: Duration) {
        let all = Vec::from_iter(self.states.keys().map(|&chunk| (chunk, Layers::ALL)));
        self.invalidate(all.into_iter(), revision, false, now);
    }

    fn invalidate(
        &mut self,
        chunks: impl Iterator<Item = (IVec3, Layers)>,
        revision: u64,
        mut is_bulk: bool,
        now: Duration,
    ) {
        let mut resident = Vec::new();
        for (chunk, layers) in chunks {
            let Some(state) = self.states.get_mut(&chunk) else { continue };
            state.revision = revision;
            state.stale_layers |= layers;
            // Such a job may be far back in the streaming queue, and would hold up the rest of the edit.
            if matches!(state.job, Some(JobKind::FirstMesh | JobKind::Reveal | JobKind::Relight)) {
                state.cancel_job();
                self.totals.running -= 1;
            }
            let liquid = state.shown.map(|it| it.meshes[Layer::Liquid as usize].triangles);
            is_bulk |= liquid > Some(FEW_LIQUID_TRIANGLES);
            resident.push(chunk);
        }
        self.totals.coalesced += self.dirty.add(&resident, is_bulk, now) as u64;
    }

    /// Cancels the jobs that keep the groups of these chunks from starting. Their chunks are dirty again.
    pub fn cancel_edit_jobs(&mut self, chunks: &[IVec3], now: Duration) {
        for chunk in chunks.iter().copied().chain(self.dirty.grouped_with(chunks)) {
            if let Some(state) =
                self.states.get_mut(&chunk).filter(|it| it.job == Some(JobKind::Edit))
            {
                state.cancel_job();
                self.totals.running -= 1;
                self.dirty.add(&[chunk], false, now);
            }
        }
    }

    /// Starts the oldest dirty group from `cursor` on that has no job running and `is_wanted`.
    pub fn start_group(
        &mut self,
        cursor: &mut u64,
        mut is_wanted: impl FnMut(&DirtyGroup) -> bool,
    ) -> Option<StartedGroup> {
        let is_idle = |chunk: &IVec3| self.states.get(chunk).is_some_and(|it| it.job.is_none());
        let group = self.dirty.take(cursor, |it| it.chunks.iter().all(is_idle) && is_wanted(it))?;
        self.totals.running += group.chunks.len();
        let start = |&chunk| Some(self.states.get_mut(&chunk)?.start_job(chunk, JobKind::Edit));
        Some(StartedGroup {
            requests: group.chunks.iter().filter_map(start).collect(),
            since: group.since,
        })
    }

    /// Starts the job that meshes a deferred chunk, unless an edit's job will. With `replaces`, that cancels an
    /// earlier job of the kind.
    pub fn start_reveal(&mut self, chunk: IVec3, replaces: bool) -> Option<MeshRequest> {
        let state = self.states.get_mut(&chunk).filter(|_| !self.dirty.contains(chunk))?;
        match state.job {
            None => self.totals.running += 1,
            Some(JobKind::Reveal) if replaces => state.cancel_job(),
            Some(_) => return None,
        }
        Some(state.start_job(chunk, JobKind::Reveal))
    }

    /// Returns whether a chunk that has no job needs one when its light changes: it draws something, and
    /// waits for no other.
    pub fn needs_relight(&self, chunk: IVec3) -> bool {
        !self.dirty.contains(chunk) && self.shown_light(chunk).0 != Layers::default()
    }

    /// Starts the job that brings an idle chunk's light up to date.
    pub fn start_relight(&mut self, chunk: IVec3) -> Option<MeshRequest> {
        let state = self.states.get_mut(&chunk)?;
        self.totals.running += 1;
        Some(state.start_job(chunk, JobKind::Relight))
    }

    /// Returns the layers in which a chunk draws anything, and the hash of their light.
    pub fn shown_light(&self, chunk: IVec3) -> (Layers, u64) {
        let Some(shown) = self.states.get(&chunk).and_then(|state| state.shown) else {
            return Default::default();
        };
        let mut layers = Layers::default();
        for layer in Layer::ALL.into_iter().filter(|&it| shown.meshes[it as usize].surfaces > 0) {
            layers |= layer.into();
        }
        (layers, shown.light_hash)
    }

    /// Takes a job's result, unless it was cancelled or is older than what is shown. Returns whether it did.
    ///
    /// A result that a later edit has made stale is taken, and the chunk stays dirty. Such a result
    /// comes two frames after its own edit at the soonest, and turning it down would let a player
    /// who digs every frame see nothing change.
    pub fn accept<M>(&mut self, request: &MeshRequest, result: &MeshResult<M>) -> bool {
        let state =
            self.states.get_mut(&request.chunk).filter(|it| it.cancel.issued(&request.token));
        let Some(state) =
            state.filter(|it| it.shown.is_none_or(|shown| shown.revision <= request.revision))
        else {
            return false;
        };
        self.totals.running -= usize::from(state.job.take().is_some());
        let built = result.summaries;
        let kept = state.shown.map_or(built, |shown| shown.meshes);
        let meshes = std::array::from_fn(
            |layer| if result.meshes[layer].is_some() { built } else { kept }[layer],
        );
        let shown = Shown {
            revision: request.revision,
            is_deferred: result.is_deferred,
            meshes,
            light_hash: result.light_hash,
        };
        let old = state.shown.replace(shown);
        // A new style or catalog changes which cells are cubes, and so which have cracks.
        state.may_have_cracks |= result.has_damage;
        if state.may_have_cracks && request.layers.has(Layer::Cubes) {
            self.stale_cracks.insert(request.chunk.to_array());
        }
        if result.is_deferred {
            state.stale_layers = Layers::ALL;
        }
        old.inspect(|old| self.totals.meshes.subtract(&old.meshes));
        self.totals.meshes.add(&meshes);
        true
    }

    pub fn pop_stale_cracks(&mut self) -> Option<IVec3> {
        self.stale_cracks.pop_first().map(IVec3::from)
    }

    /// Returns whether a chunk is shown with every edit to it up to a revision.
    pub fn shows(&self, chunk: IVec3, revision: u64) -> bool {
        self.states.get(&chunk).is_some_and(|state| {
            state.shown.is_some_and(|shown| shown.revision >= state.revision.min(revision))
        })
    }

    pub fn status(&self, chunk: IVec3) -> MeshStatus {
        match self.states.get(&chunk) {
            Some(MeshState { job: Some(JobKind::FirstMesh), .. }) => MeshStatus::Loading,
            Some(&MeshState { shown: Some(shown), revision, .. }) if shown.revision < revision => {
                MeshStatus::Stale(revision)
            }
            _ => MeshStatus::Idle,
        }
    }

    /// Returns whether the meshing of a chunk has been put off.
    pub fn is_deferred(&self, chunk: IVec3) -> bool {
        self.states.get(&chunk).and_then(|it| it.shown).is_some_and(|it| it.is_deferred)
    }

    pub fn contains(&self, chunk: IVec3) -> bool {
        self.states.contains_key(&chunk)
    }

    /// Returns the chunks that it has in a box.
    pub fn within(&self, chunks: CellBox) -> Vec<IVec3> {
        // Iterate over the box or the states, whichever has fewer.
        if chunks.volume() < self.states.len() as u64 {
            return chunks.iter().filter(|&chunk| self.contains(chunk)).collect();
        }
        let mut found = Vec::from_iter(self.resident().filter(|&chunk| chunks.contains(chunk)));
        found.sort_unstable_by_key(IVec3::to_array);
        found
    }

    pub fn has_job(&self, chunk: IVec3) -> bool {
        self.states.get(&chunk).is_some_and(|state| state.job.is_some())
    }

    /// Returns what a chunk shows, by layer, unless that is deferred or an edit has made it stale.
    pub fn current_meshes(&self, chunk: IVec3) -> Option<[MeshSummary; Layer::COUNT]> {
        let shown = self.states.get(&chunk)?.shown?;
        (!shown.is_deferred && self.shows(chunk, u64::MAX)).then_some(shown.meshes)
    }

    /// Returns every resident chunk.
    pub fn resident(&self) -> impl Iterator<Item = IVec3> {
        self.states.keys().copied()
    }

    pub fn totals(&self) -> StateTotals {
        self.totals
    }

    /// Returns how many chunks are dirty, plus how many have a job.
    pub fn unfinished(&self) -> usize {
        self.dirty.len() + self.totals.running
    }

    /// Returns when the oldest edit that has no job was made.
    pub fn dirty_since(&self) -> Option<Duration> {
        self.dirty.waiting_since()
    }

    pub fn is_settled(&self) -> bool {
        self.unfinished() == 0 && self.stale_cracks.is_empty()
    }
}
