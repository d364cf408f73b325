//! Colliders: small sections of the surface, only where something may touch them.
//!
//! A new section is built on the main thread, since giving it to the engine there costs far more than
//! finding its triangles. A stale one is built by the job that remeshes its chunk, and changes with that mesh.

mod chunk;

use std::cmp::Reverse;

use glam::IVec3;
use quarry_mesh::collider;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use super::Zone;
use crate::frame::{ColliderLink, Event, FrameBudget, MeshStatus};
use crate::geometry::{
    Layer, SECTION, SectionCollider, SectionOptions, SectionRequest, Sections, WorkerScratch,
};
use crate::map::{Cause, ChangeSet, Map};
use chunk::{Build, ChunkColliders};

/// How many chunks may wait for a worker to load their cells. Those jobs pass all streaming.
const MAX_LOADS: usize = 8;
/// Whatever the budget, a frame builds this many sections, or fewer once one of them has triangles.
const MIN_SECTIONS: usize = 12;
/// Once a frame has given the engine this many triangles, the colliders that come with meshes wait for the budget.
const MAX_FRAME_TRIANGLES: usize = 16_000;

/// Which sections are wanted, which are built, and which of those are stale.
#[derive(Default)]
pub struct Colliders {
    /// The zones that were last planned for, unless that plan no longer holds.
    zones: Option<Vec<Zone>>,
    /// Each chunk here has its cells pinned.
    chunks: FxHashMap<IVec3, ChunkColliders>,
    /// Chunks that may have sections to build. The last is next.
    to_build: Vec<IVec3>,
    /// Chunks that may have sections to free.
    to_free: Vec<IVec3>,
    /// How many cells the skirts of floors slope down by.
    skirt_depth: f32,
    /// How many sections have triangles.
    count: usize,
    /// How many triangles the engine has been given since the last update.
    frame_triangles: usize,
    /// Whether the engine has still to be told to free every collider.
    must_report_clearing: bool,
}

impl Colliders {
    /// Invalidates the sections that read a changed cell.
    pub fn on_change(&mut self, changes: &ChangeSet) {
        match changes.cause {
            Cause::Flow => {}
            Cause::Edit | Cause::Collapse | Cause::Reaction if self.chunks.is_empty() => {}
            Cause::Edit | Cause::Collapse | Cause::Reaction => {
                let changed = changes.change.chunks.iter();
                for cells in changed.flat_map(|it| Layer::SOLID.map(|layer| layer.affected_by(it)))
                {
                    for chunk in cells.chunks().iter() {
                        self.invalidate(
                            chunk,
                            Sections::overlapping(chunk, cells),
                            changes.revision,
                        );
                    }
                }
            }
            Cause::Style | Cause::Source { .. } => {
                for chunk in Vec::from_iter(self.chunks.keys().copied()) {
                    self.invalidate(chunk, Sections::ALL, changes.revision);
                }
                // The world may have other bounds.
                self.zones = None;
            }
            Cause::NewWorld => self.forget_all(self.skirt_depth),
        }
    }

    fn invalidate(&mut self, chunk: IVec3, sections: Sections, revision: u64) {
        if let Some(state) = self.chunks.get_mut(&chunk).filter(|it| (it.built & sections).any()) {
            self.to_build.extend((!state.stale.any()).then_some(chunk));
            state.stale |= state.built & sections;
            state.changed_at = revision;
        }
    }

    /// Starts again with no colliders. The skirts of new ones will slope down by this many cells.
    pub fn reset(&mut self, skirt_depth: f32, map: &mut Map) {
        self.chunks.keys().for_each(|&chunk| map.unpin(chunk));
        self.forget_all(skirt_depth);
    }

    fn options(&self, map: &Map) -> SectionOptions {
        SectionOptions { skirt_depth: self.skirt_depth, has_walls: map.has_walls() }
    }

    fn forget_all(&mut self, skirt_depth: f32) {
        let must_report_clearing = self.must_report_clearing || self.count > 0;
        *self = Self { skirt_depth, must_report_clearing, ..Self::default() };
    }

    /// Tells the engine to free every collider, if they have been reset since it last heard.
    pub fn report_clearing<M>(&mut self, budget: &mut FrameBudget<M>) {
        if std::mem::take(&mut self.must_report_clearing) {
            budget.emit(Event::ClearColliders);
        }
    }

    fn state(&mut self, chunk: IVec3, map: &mut Map) -> &mut ChunkColliders {
        self.chunks.entry(chunk).or_insert_with(|| {
            map.pin(chunk);
            self.zones = None;
            ChunkColliders::default()
        })
    }

    /// Plans which sections to build and free, if the zones have changed.
    pub fn set_zones(&mut self, zones: &[Zone], map: &mut Map) {
        if self.zones.as_deref() == Some(zones) {
            return;
        }
        for state in self.chunks.values_mut() {
            state.wanted = Sections::NONE;
            state.ahead = Sections::NONE;
            state.kept = Sections::NONE;
            state.rank = i64::MAX;
        }
        let world = map.bounds();
        for &zone in zones {
            for (chunk, sections) in zone.sections(0, world) {
                let state = self.state(chunk, map);
                *if zone.is_for_body() { &mut state.ahead } else { &mut state.wanted } |= sections;
                state.rank = state.rank.min(zone.rank(chunk));
            }
        }
        for (chunk, sections) in zones.iter().flat_map(|zone| zone.sections(SECTION, world)) {
            self.chunks.entry(chunk).and_modify(|state| state.kept |= sections);
        }
        let chunks_where = |is: fn(&ChunkColliders) -> bool| {
            Vec::from_iter(self.chunks.iter().filter(|(_, it)| is(it)).map(|(&chunk, _)| chunk))
        };
        self.to_free = chunks_where(|it| !it.kept.any() || (it.built & !it.kept).any());
        self.to_build = chunks_where(|it| it.work().any());
        self.to_build.sort_unstable_by_key(|at| Reverse((self.chunks[at].rank, at.to_array())));
        self.zones = Some(zones.into());
    }

    /// Frees unwanted sections and builds wanted ones, until this percentage of the budget is spent.
    pub fn update<M>(
        &mut self,
        percent: u32,
        mesh_status: &dyn Fn(IVec3) -> MeshStatus,
        map: &mut Map,
        budget: &mut FrameBudget<M>,
    ) {
        let mut steps = 0;
        while (steps == 0 || budget.within(percent))
            && let Some(chunk) = self.to_free.pop()
        {
            steps += 1;
            self.free_unkept(chunk, map, budget);
        }
        self.frame_triangles = 0;
        let mut built = 0;
        let mut loads = 0;
        for at in (0..self.to_build.len()).rev() {
            let chunk = self.to_build[at];
            let mut work = Sections::NONE;
            if let Some(state) = self.chunks.get_mut(&chunk) {
                work = state.work();
                if work.any() && !can_build(chunk, state, mesh_status(chunk), &mut loads, map) {
                    continue;
                }
            }
            for section in work.iter() {
                let is_guaranteed = built < MIN_SECTIONS && self.frame_triangles == 0;
                if !is_guaranteed && !budget.within(percent) {
                    return;
                }
                built += 1;
                self.build(chunk, section, map, budget);
            }
            self.chunks.entry(chunk).and_modify(|state| state.loading.clear());
            self.to_build.remove(at);
        }
    }

    /// Returns whether every collider that something in these cells could touch is built, with every edit.
    pub fn covers(&self, cells: CellBox, map: &Map) -> bool {
        let is_ready = |(chunk, sections)| {
            self.chunks.get(&chunk).is_some_and(|it| !it.unready(sections).any())
        };
        !self.must_report_clearing && Zone::area(cells).sections(0, map.bounds()).all(is_ready)
    }

    /// Keeps the sections that something in these cells could touch until the zones next change.
    /// Returns those that are missing or stale, by chunk.
    pub fn require(&mut self, cells: CellBox, map: &mut Map) -> Vec<(IVec3, Sections)> {
        let needed = Zone::area(cells).sections(0, map.bounds());
        let unready = needed.filter(|&(chunk, sections)| {
            let state = self.state(chunk, map);
            state.kept |= sections;
            state.unready(sections).any()
        });
        unready.collect()
    }

    /// Builds whichever of a chunk's sections are missing or stale on this thread, whatever the budget.
    pub fn build_now<M>(
        &mut self,
        chunk: IVec3,
        sections: Sections,
        map: &mut Map,
        budget: &mut FrameBudget<M>,
    ) {
        let unready = self.chunks.get(&chunk).map_or(Sections::NONE, |it| it.unready(sections));
        unready.iter().for_each(|section| self.build(chunk, section, map, budget));
    }

    /// Returns the sections of a chunk that are built, and lack an edit.
    pub fn stale(&self, chunk: IVec3) -> Sections {
        self.chunks.get(&chunk).map_or(Sections::NONE, |state| state.stale)
    }

    /// Returns whether a chunk has the colliders of some cells, with every edit up to a revision. Unless
    /// they `are_required`, only those that a zone wants count.
    pub fn is_ready(
        &self,
        chunk: IVec3,
        cells: CellBox,
        revision: u64,
        are_required: bool,
    ) -> bool {
        self.chunks.get(&chunk).map_or(!are_required, |state| {
            let counted = if are_required { Sections::ALL } else { state.wanted | state.built };
            let sections = Sections::overlapping(chunk, cells) & counted;
            let is_recent = |section: usize| state.builds[section].revision >= revision.max(1);
            !(sections & !state.built).any() && (sections & state.stale).iter().all(is_recent)
        })
    }

    /// Returns whether anchors and areas have all the colliders that they want, with every edit.
    pub fn is_settled(&self) -> bool {
        let mut queued = self.to_build.iter().filter_map(|chunk| self.chunks.get(chunk));
        !self.must_report_clearing && !queued.any(|it| it.unready(it.wanted | it.built).any())
    }

    /// Returns whether there is nothing to free or build, not even ahead of a body.
    pub fn is_idle(&self) -> bool {
        self.to_build.is_empty() && self.to_free.is_empty()
    }

    /// Returns how many sections have triangles.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Builds every collider again, and returns the cells of the sections that come out different.
    pub fn verify(&self, map: &mut Map) -> Vec<CellBox> {
        let mut different = Vec::new();
        for (&chunk, state) in &self.chunks {
            let differs =
                |&at: &usize| self.collider(chunk, at, map).hash() != state.builds[at].hash;
            different
                .extend(state.built.iter().filter(differs).map(|at| Sections::cells(chunk, at)));
        }
        different
    }

    fn collider(&self, chunk: IVec3, section: usize, map: &mut Map) -> SectionCollider {
        let options = self.options(map);
        WorkerScratch::with(|scratch| {
            let gather = |grid: &mut _, cells| map.gather(grid, cells);
            SectionCollider::build(chunk, section, options, &mut scratch.grid, gather)
        })
    }

    fn build<M>(
        &mut self,
        chunk: IVec3,
        section: usize,
        map: &mut Map,
        budget: &mut FrameBudget<M>,
    ) {
        let collider = self.collider(chunk, section, map);
        self.install(collider, map.revision(), budget);
    }

    /// Gives the engine a collider that was built from the cells of some revision, unless it has a later one.
    fn install<M>(
        &mut self,
        collider: SectionCollider,
        revision: u64,
        budget: &mut FrameBudget<M>,
    ) {
        let SectionCollider { chunk, section, .. } = collider;
        let Some(state) = self.chunks.get_mut(&chunk) else { return };
        let old = state.builds[section];
        if revision < old.revision {
            return;
        }
        let hash = collider.hash();
        let was_built = state.built.has(section);
        let bit = Sections::one(section);
        state.builds[section] = Build { revision, hash };
        state.built |= bit;
        state.stale =
            if revision >= state.changed_at { state.stale & !bit } else { state.stale | bit };
        if hash != old.hash {
            self.count = self.count + usize::from(hash != 0) - usize::from(old.hash != 0);
            self.frame_triangles += collider.triangles.len();
            budget.emit(Event::Collider(chunk, section, &collider.triangles));
            if was_built {
                budget.emit(Event::WakeBodies(Sections::cells(chunk, section).grown(1)));
            }
        }
    }

    fn free_unkept<M>(&mut self, chunk: IVec3, map: &mut Map, budget: &mut FrameBudget<M>) {
        let Some(state) = self.chunks.get_mut(&chunk) else { return };
        for section in (state.built & !state.kept).iter() {
            if std::mem::take(&mut state.builds[section]).hash != 0 {
                self.count -= 1;
                budget.emit(Event::Collider(chunk, section, &[]));
            }
        }
        state.built &= state.kept;
        state.stale &= state.kept;
        if !state.kept.any() {
            self.chunks.remove(&chunk);
            map.unpin(chunk);
        }
    }
}

impl<M> ColliderLink<M> for Colliders {
    fn stale_sections(&self, chunk: IVec3, map: &Map) -> SectionRequest {
        SectionRequest { sections: self.stale(chunk), options: self.options(map) }
    }

    fn accept(&mut self, collider: SectionCollider, revision: u64, budget: &mut FrameBudget<M>) {
        // A section that was freed meanwhile has missed edits, and another skirt depth means another cell size.
        let is_built =
            self.chunks.get(&collider.chunk).is_some_and(|it| it.built.has(collider.section));
        if is_built
            && collider.skirt_depth == self.skirt_depth
            && self.frame_triangles < MAX_FRAME_TRIANGLES
        {
            self.install(collider, revision, budget);
        }
    }
}

/// Returns whether a chunk's work can be done on this thread now, with no cell being loaded and no mesh
/// left behind. If not, this dispatches a job for it. `loads` counts the chunks that wait for cells.
fn can_build(
    chunk: IVec3,
    state: &mut ChunkColliders,
    mesh: MeshStatus,
    loads: &mut usize,
    map: &mut Map,
) -> bool {
    if let MeshStatus::Stale(revision) = mesh {
        state.defer_to_mesh_job(revision);
        return false;
    }
    if !map.require_known(CellBox::sized(chunk, IVec3::ONE)) {
        return false;
    }
    if state.loading.is_empty() {
        // Only a body's ground is worth passing the job that is to load it anyway.
        if *loads >= MAX_LOADS || mesh == MeshStatus::Loading && !state.ahead.any() {
            return false;
        }
        let cells = state.work().iter().map(|section| Sections::cells(chunk, section));
        let read = collider::cells_read(cells.fold(CellBox::EMPTY, CellBox::union));
        let Some(missing) = map.load_urgently(read.intersection(map.bounds()).chunks()) else {
            return false;
        };
        state.loading = missing;
    }
    let is_loaded = state.loading.iter().all(|chunk| chunk.loaded().is_some());
    *loads += usize::from(!is_loaded);
    is_loaded
}
