//! The world itself: its parts, and what it is asked to show.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use glam::{IVec3, Vec3Swizzles};
use quarry_mesh::MeshView;
use quarry_terrain::Generator;
use quarry_voxel::CellBox;

use crate::audit::Suspects;
use crate::collapse::Collapse;
use crate::collision::Plan;
use crate::far::{Far, MAX_FAR_DISTANCE};
use crate::job::Staged;
use crate::mover::Nearby;
use crate::pool::Pool;
use crate::region::{Interest, MAX_VIEW_DISTANCE, Region};
use crate::residency::Residency;
use crate::rings::Rings;
use crate::saving::Saver;
use crate::shared_chunk::Source;
use crate::slots::Slots;
use crate::stats::Counters;
use crate::store::Store;
use crate::style::{Layers, Style};
use quarry_storage::ChunkStorage;

/// Cells and meshes may take this much memory before views are drawn in.
const MEMORY_CEILING: u64 = 6 << 30;

/// Cells that can be read and edited anywhere, and meshes of them wherever there is an interest.
pub struct World<M: Staged> {
    pub(crate) pool: Pool<M>,
    pub(crate) store: Store,
    pub(crate) saver: Saver,
    pub(crate) slots: Slots,
    pub(crate) residency: Residency,
    pub(crate) rings: Rings,
    pub(crate) far: Far,
    pub(crate) collision: Plan,
    pub(crate) collapse: Collapse<M>,
    pub(crate) nearby: Nearby,
    /// Chunks of an earlier world that are still on screen.
    pub(crate) orphans: BTreeSet<[i32; 3]>,
    /// How many jobs in the pool were first wanted at each time.
    pub(crate) in_flight: BTreeMap<Duration, usize>,
    pub(crate) counters: Counters,
    pub(crate) suspects: Suspects,
    /// Whether there has been work since the last [`crate::Event::Settled`].
    pub(crate) was_busy: bool,
    pub(crate) memory_ceiling: u64,
    /// No anchor sees further than this.
    pub(crate) reach: i32,
    pub(crate) interests: Vec<Interest>,
    /// In cells: how far full detail reaches, and distant terrain. Either is off at zero.
    distances: [i32; 2],
}

impl<M: Staged> World<M> {
    /// A world with no interests and no threads.
    pub fn new(generator: Generator) -> Self {
        let shelves = ChunkStorage::new(&generator);
        Self {
            pool: Pool::default(),
            store: Store::new(Source::new(generator.into(), shelves), Style::Blocky, usize::MAX),
            saver: Saver::default(),
            slots: Slots::default(),
            residency: Residency::default(),
            rings: Rings::default(),
            far: Far::default(),
            collision: Plan::default(),
            collapse: Collapse::default(),
            nearby: Nearby::default(),
            orphans: BTreeSet::new(),
            in_flight: BTreeMap::new(),
            counters: Counters::default(),
            suspects: Suspects::default(),
            was_busy: true,
            memory_ceiling: MEMORY_CEILING,
            reach: MAX_VIEW_DISTANCE as i32,
            interests: Vec::new(),
            distances: [0; 2],
        }
    }

    /// Starts a new world, without the old one's edits or files. The old meshes go over the next frames.
    pub fn restart(&mut self, mut generator: Generator) {
        generator.inherit(self.generator());
        if self.shelves().is_saved() {
            // A failure is reported with the next `tend_files`.
            let _ = self.flush();
        }
        self.finish_save();
        self.start(generator.into());
    }

    pub(crate) fn start(&mut self, generator: Arc<Generator>) {
        let shelves = self.shelves().emptied(&generator);
        self.shelves().close();
        self.collision.clear(&mut self.store);
        self.collapse.clear();
        self.orphans.extend(self.slots.clear().iter().map(IVec3::to_array));
        self.store = Store::new(Source::new(generator, shelves), self.style(), self.store.limit());
        (self.residency, self.rings) = Default::default();
        self.far.restart(self.style());
        self.counters.accepted_revision = 0;
        self.was_busy = true;
        self.set_reach(MAX_VIEW_DISTANCE as i32);
    }

    /// Goes on with the same recipe and heights, under another catalog or between other sides, and
    /// keeps every edit. Types are matched by name, so the new catalog must have [`Self::edited_types`].
    pub fn adapt(&mut self, mut generator: Generator) {
        generator.inherit(self.generator());
        let shelves = self.shelves().adapted(&generator);
        self.set_source(generator.into(), shelves);
    }

    pub(crate) fn set_source(&mut self, generator: Arc<Generator>, shelves: ChunkStorage) {
        let old = self.store.source();
        if Arc::ptr_eq(&generator, &old.generator) && shelves.has_cells_of(&old.shelves) {
            self.far.archive.note_all();
        } else {
            self.far.outdate_all();
        }
        self.store.set_source(Source::new(generator, shelves));
        self.outdate_all();
        self.set_reach(self.reach);
    }

    fn outdate_all(&mut self) {
        self.collapse.start_over();
        self.slots.outdate_all(self.store.revision());
        self.collision.outdate_all(self.store.revision());
    }

    /// How its cells are drawn.
    pub fn style(&self) -> Style {
        self.store.style()
    }

    /// Draws the same cells another way. Each chunk keeps its old look until the new one is ready.
    pub fn set_style(&mut self, style: Style) {
        if style != self.style() {
            self.store.set_style(style);
            self.outdate_all();
            self.far.set_style(style);
            self.set_reach(self.reach);
            self.rings.skip_waits();
        }
    }

    /// Whether some edited or stored chunk may have a type, by id.
    pub fn edited_types(&self) -> Vec<bool> {
        self.store.edited_types()
    }

    /// What makes its cells, and knows its types.
    pub fn generator(&self) -> &Generator {
        &self.store.source().generator
    }

    pub(crate) fn shelves(&self) -> &ChunkStorage {
        &self.store.source().shelves
    }

    /// The cells of the world. Outside them there is air.
    pub fn bounds(&self) -> CellBox {
        self.store.bounds()
    }

    /// Changes the number of workers. With none, jobs wait for [`Self::work`].
    pub fn set_threads(&mut self, count: usize) -> io::Result<()> {
        if count == self.pool.threads() { Ok(()) } else { self.pool.set_threads(count) }
    }

    /// Does one worker's next job on this thread, and returns whether there was one.
    pub fn work(&mut self) -> bool {
        self.pool.work()
    }

    /// Changes how many bytes of cells are kept in memory.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.store.set_limit(bytes);
    }

    /// Changes how many bytes cells and meshes may take before views are drawn in.
    pub fn set_memory_ceiling(&mut self, bytes: u64) {
        self.memory_ceiling = bytes;
    }

    /// Says how many cells from an anchor blocky chunks have full detail, and how far distant terrain reaches.
    /// Either is off at zero. They count from the next [`Self::set_interests`] on.
    pub fn set_distances(&mut self, detail: f64, far: f64) {
        self.distances = [detail, far].map(|cells| cells.min(MAX_FAR_DISTANCE).ceil() as i32);
    }

    /// Says where chunks are wanted from now on.
    pub fn set_interests(&mut self, interests: &[Interest]) {
        // Views that were drawn in get another chance when one of them is changed.
        let same_views = radii(interests).eq(radii(&self.interests));
        interests.clone_into(&mut self.interests);
        self.set_reach(if same_views { self.reach } else { MAX_VIEW_DISTANCE as i32 });
    }

    pub(crate) fn set_reach(&mut self, reach: i32) {
        self.reach = reach;
        let regions = self.interests.iter().filter_map(|&i| Region::new(i, self.bounds(), reach));
        let (regions, [detail, far]) = (Vec::from_iter(regions), self.distances);
        let has_rings = detail > 0 && self.style() == Style::Blocky;
        let cores = regions.iter().map(Region::core).filter(|_| has_rings);
        let centers = cores.map(|(cells, is_anchor)| (cells, if is_anchor { detail } else { 0 }));
        self.rings.set_centers(centers.collect(), self.slots.now);
        self.residency.set_regions(regions, self.slots.now);
        self.plan_far(far);
    }

    /// Whether all that is wanted is shown, with every edit, and nothing else is.
    pub fn is_settled(&self) -> bool {
        let planned = self.residency.has_arrivals() || self.residency.has_departures();
        !planned
            && self.orphans.is_empty()
            && self.slots.cracked.is_empty()
            && self.slots.totals.running + self.slots.dirty.len() == 0
            && self.rings.is_settled()
            && self.far.is_settled()
            && self.collision.is_settled()
            && self.collapse.is_settled()
    }

    /// How many edits have changed anything since the world started.
    pub fn revision(&self) -> u64 {
        self.store.revision()
    }

    /// The chunks of a box of cells that lack a mesh or a wanted collider with every edit so far.
    pub fn unready(&self, cells: CellBox) -> impl Iterator<Item = IVec3> {
        self.unready_as_of(cells, self.revision(), false)
    }

    /// The chunks of a box of cells that lack those up to a revision. With `needs_colliders`, they
    /// count whether or not a zone wants them yet.
    pub fn unready_as_of(
        &self,
        cells: CellBox,
        revision: u64,
        needs_colliders: bool,
    ) -> impl Iterator<Item = IVec3> {
        let chunks = cells.intersection(self.bounds()).chunks();
        let is_ready = move |chunk: IVec3| {
            self.slots.shows(chunk, revision)
                && !(self.slots.is_coarse(chunk) && self.rings.is_held(chunk.xz()))
                && self.has_colliders((chunk, cells), revision, needs_colliders)
        };
        chunks.iter().filter(move |&chunk| !is_ready(chunk))
    }

    /// Meshes every shown chunk again from its cells, in order, on this thread. Each comes with its
    /// meshes by layer, and its cracks.
    pub fn rebuild(&mut self, mut visit: impl FnMut(IVec3, [MeshView; 2], Option<Vec<u8>>)) {
        let mut chunks: Vec<_> = self.slots.shown().collect();
        chunks.sort_unstable_by_key(IVec3::to_array);
        for chunk in chunks {
            let (style, cracks, bench) = (self.style(), self.cracks(chunk), self.pool.bench());
            bench.mesh(
                &self.store.snapshot(chunk),
                (style, self.rings.stride(chunk)),
                Layers::BOTH,
            );
            visit(chunk, bench.meshes(), cracks);
        }
    }
}

impl<M: Staged> Drop for World<M> {
    fn drop(&mut self) {
        self.pool.stop();
        // An owner that wants to hear of a failure flushes first.
        let _ = self.flush();
        self.shelves().close();
    }
}

/// The radius of each anchor.
pub(crate) fn radii(interests: &[Interest]) -> impl Iterator<Item = f64> {
    interests.iter().filter_map(|interest| match interest {
        Interest::Anchor { radius, .. } => Some(*radius),
        Interest::Area(_) => None,
    })
}
