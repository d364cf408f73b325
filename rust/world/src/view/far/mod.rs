//! Far terrain: tiles of height texels, from the near chunks out to the horizon.
//!
//! The [`tree`] says which tiles are wanted, the [`cache`] gets their texels, and [`visible`] knows what
//! is drawn. Workers turn to all this only when they have nothing nearer to do, and a frame gives it
//! the time that is left.

mod cache;
mod drawing;
mod job;
mod mask;
mod sampling;
mod service;
mod tree;
mod verify;
mod visible;

use std::ops::Range;
use std::sync::Arc;

use glam::IVec2;
use quarry_jobs::{Limits, Queue, Scheduler};
use quarry_mesh::far::{FINEST, Tile, TileKey};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame::FrameBudget;
use crate::geometry::{MeshSummary, Staged};
use crate::interest::InterestVolume;
use crate::map::{Cause, ChangeSet, Map};
use crate::priority;
use cache::{MAX_UNSAVED, TileCache, TileWork};
use job::{TileJob, TileMeshJob};
pub use service::TileService;
pub use tree::MAX_FAR_DISTANCE;
use tree::TileTree;
pub use verify::sampling_errors;
use visible::VisibleTiles;

/// How many unwanted tiles are kept for later while far terrain is on.
const SPARE_TILES: usize = 512;
/// How many are kept while it is off, when only a bake makes any, or while a server has to keep them current.
const FEW_SPARE_TILES: usize = 64;
/// How many jobs a frame dispatches, or tiles it halves, whatever the budget.
const MIN_STEPS: usize = 4;
/// The most queued work for each worker, in columns of chunks: about a tenth of a second.
const COLUMNS_PER_WORKER: usize = 384;
/// The most edited columns that pass those.
const MAX_EDITED_COLUMNS: usize = 32;
/// A tile this near to a viewer, in cells, makes room for near chunks in the frame that they come.
const CLOSE_RANGE: f64 = 64.0;
/// The most tiles that workers are meshing, or that wait to be shown.
const MAX_MESH_JOBS: usize = 64;

/// Returns the heights of the near chunks that are shown in a column, in order.
type ShownHeights<'a> = &'a dyn Fn(IVec2) -> Vec<i32>;

pub struct FarTerrain<M> {
    /// How many cells it reaches. At zero it is off.
    distance: i32,
    tree: TileTree,
    cache: TileCache,
    visible: VisibleTiles,
    tile_jobs: Queue<TileJob>,
    edit_jobs: Queue<TileJob>,
    mesh_jobs: Queue<TileMeshJob<M>>,
    /// The tiles that workers are meshing.
    meshing: FxHashMap<TileKey, Arc<Tile>>,
    /// Columns that have gained or lost a near chunk since the holes were last updated.
    changed_columns: FxHashSet<IVec2>,
    /// Tiles of an earlier world that are still drawn.
    orphans: Vec<TileKey>,
    /// For how many frames tiles have waited for time to be meshed on the main thread.
    frames_waited: u32,
    /// Whether anything may be left to do.
    is_busy: bool,
    /// Whether the cache was over its limit after the last frame.
    has_excess_tiles: bool,
    upload_bytes: u64,
}

impl<M: Staged> FarTerrain<M> {
    pub(super) fn new(jobs: &Scheduler) -> Self {
        Self {
            distance: 0,
            tree: TileTree::default(),
            cache: TileCache::default(),
            visible: VisibleTiles::default(),
            tile_jobs: jobs.queue(priority::FAR_DATA, Limits::weight(COLUMNS_PER_WORKER)),
            edit_jobs: jobs.queue(priority::COARSE, Limits::weight(MAX_EDITED_COLUMNS)),
            mesh_jobs: jobs.queue(priority::FAR_MESH, Limits::weight(MAX_MESH_JOBS)),
            meshing: FxHashMap::default(),
            changed_columns: FxHashSet::default(),
            orphans: Vec::new(),
            frames_waited: 0,
            is_busy: false,
            has_excess_tiles: false,
            upload_bytes: 0,
        }
    }

    /// Invalidates the tiles over changed cells. Old meshes stay visible until they are rebuilt.
    pub(super) fn on_change(&mut self, changes: &ChangeSet) {
        match changes.cause {
            Cause::Edit | Cause::Collapse | Cause::Flow | Cause::Reaction => {
                // Of liquids, only sources are seen from afar.
                let sources = changes.change.chunks.iter().map(|it| it.liquid.sources);
                for cells in sources.chain([changes.change.cells]).filter(|it| !it.is_empty()) {
                    self.cache.invalidate(cells, changes.revision);
                    self.is_busy |= self.tree.is_on();
                }
            }
            Cause::Style => {
                self.visible.with_overlaps = self.visible.keys().collect();
                self.is_busy = self.is_on();
            }
            Cause::Source { keeps_cells: true } => self.cache.mark_all_unsaved(),
            Cause::Source { keeps_cells: false } => {
                self.cache = TileCache::default();
                self.meshing.clear();
                self.is_busy = self.is_on();
            }
            // The old world's tiles are freed over the next frames.
            Cause::NewWorld => {
                self.orphans.extend(std::mem::take(&mut self.visible).keys());
                self.tree = TileTree::default();
                self.cache = TileCache::default();
                self.meshing.clear();
                self.changed_columns.clear();
                self.is_busy = !self.orphans.is_empty();
            }
        }
    }

    /// Returns how many cells it reaches.
    pub fn distance(&self) -> i32 {
        self.distance
    }

    pub(super) fn set_distance(&mut self, cells: i32) {
        self.distance = cells;
    }

    /// Sizes the job queue for a number of workers.
    pub fn set_workers(&mut self, count: usize) {
        self.tile_jobs.set_max_weight(COLUMNS_PER_WORKER * count.clamp(1, 16));
    }

    /// Moves the tree of wanted tiles with the viewers. `near` lists the columns that have near chunks.
    pub(super) fn set_viewers(
        &mut self,
        views: &[InterestVolume],
        world: CellBox,
        near: impl Iterator<Item = IVec2>,
    ) {
        let was_on = self.is_on();
        if self.tree.update(views, self.distance, world) && (was_on || self.distance > 0) {
            self.is_busy = true;
        }
        if self.is_on() && !was_on {
            self.visible.forget_near();
            self.changed_columns.extend(near);
        }
    }

    /// Returns whether any tile is wanted, or still drawn.
    pub fn is_on(&self) -> bool {
        self.tree.is_on() || self.is_busy
    }

    pub(super) fn is_settled(&self) -> bool {
        !self.is_busy
    }

    /// Returns whether no tile is being built or dropped. Meshes that are no longer wanted wait for the next busy frame.
    pub(super) fn is_idle(&self) -> bool {
        self.tile_jobs.is_idle() && self.edit_jobs.is_idle() && !self.has_excess_tiles
    }

    /// Records that a near chunk of a column has been shown or unloaded.
    pub(super) fn note_near_change(&mut self, column: IVec2) {
        if self.is_on() {
            self.is_busy |= self.changed_columns.insert(column);
        }
    }

    /// Remeshes every tile with a hole that has lost its near chunks, whatever the budget.
    pub(super) fn close_holes(
        &mut self,
        near: ShownHeights,
        map: &Map,
        budget: &mut FrameBudget<M>,
    ) {
        for column in self.changed_columns.drain() {
            self.visible.set_near(column, height_ranges(&near(column), map.bounds()));
        }
        // Left for later, its ground would show inside any hole that is dug there.
        let close = self
            .visible
            .with_overlaps
            .iter()
            .filter(|&&it| it.level == FINEST && self.tree.distance(it) < CLOSE_RANGE);
        self.visible.with_gaps.extend(close);
        while let Some(&key) = self.visible.with_gaps.iter().next() {
            self.draw_here(key, map, budget);
        }
    }

    /// Collects finished jobs, and spends the rest of the frame on the wanted tiles.
    pub(super) fn update(&mut self, near: ShownHeights, map: &Map, budget: &mut FrameBudget<M>) {
        while let Some(finished) = self.edit_jobs.collect().or_else(|| self.tile_jobs.collect()) {
            budget.report(finished.outcome.failure("building a far tile"));
            self.cache.accept(finished);
        }
        if self.is_busy {
            self.close_holes(near, map, budget);
            if !map.has_remote_tiles() {
                self.build_wanted(map, budget);
            }
            self.draw_new(map, budget);
            let has_unwanted = self.free_unwanted(budget);
            self.close_holes(near, map, budget);
            let is_drawing = !self.visible.with_overlaps.is_empty() || !self.meshing.is_empty();
            self.is_busy = has_unwanted || is_drawing || self.unfinished_tiles().next().is_some();
        }
        let keeps_many = self.tree.is_on() && !map.has_remote_tiles();
        let spare = if keeps_many { SPARE_TILES } else { FEW_SPARE_TILES };
        let can_save = map.storage().keeps_tiles();
        self.has_excess_tiles =
            self.cache.trim(self.tree.wanted().len() + spare, |key| self.tree.wants(key), can_save);
    }

    fn build_wanted(&mut self, map: &Map, budget: &FrameBudget<M>) {
        let has_time = &|steps| steps < MIN_STEPS || budget.within(70);
        let mut work = TileWork {
            map,
            queue: &mut self.tile_jobs,
            is_distant: &|key| self.tree.is_distant(key),
            has_time,
            steps: 0,
            builds_all_levels: false,
        };
        self.tree
            .wanted()
            .iter()
            .for_each(|&key| self.cache.advance_edited(key, &mut work, &mut self.edit_jobs));
        // Loading is far quicker than downsampling, so it goes first.
        self.tree.wanted().iter().for_each(|&key| self.cache.open(key, &mut work));
        for &key in self.tree.wanted() {
            if !work.queue.has_room() {
                break;
            }
            self.cache.advance(key, &mut work);
        }
    }

    /// Returns the wanted tiles that it has no texels for, nearest first.
    pub fn missing_tiles(&self) -> impl Iterator<Item = TileKey> {
        self.tree.wanted().iter().copied().filter(|&key| self.cache.complete(key).is_none())
    }

    /// Takes a tile that a server has built, if it wants that or has an earlier one.
    pub fn receive_tile(&mut self, key: TileKey, tile: Tile) {
        if self.tree.wants(key) || self.cache.complete(key).is_some() {
            self.cache.receive(key, tile);
            self.is_busy = true;
        }
    }

    /// Works on a tile and all finer ones in it, for a bake. Returns whether it is current, or has been
    /// edited since some revision: a game that edits it on every frame must not hold a bake up for ever.
    pub fn bake_tile(&mut self, key: TileKey, revision: u64, map: &Map) -> bool {
        let mut work = TileWork {
            map,
            queue: &mut self.tile_jobs,
            is_distant: &|_| false,
            has_time: &|_| true,
            steps: 0,
            builds_all_levels: true,
        };
        self.cache.advance(key, &mut work);
        self.cache.is_current(key) && !self.cache.is_sampled(key)
            || self.cache.is_edited_since(key, revision)
    }

    /// Returns the unsaved tiles as a share of the most that stay in memory for a save.
    pub fn unsaved_share(&self) -> f64 {
        self.cache.unsaved_count() as f64 / MAX_UNSAVED as f64
    }

    /// Returns the unsaved tiles, for a save that has every edit so far.
    pub fn take_unsaved(&mut self) -> Vec<(TileKey, Arc<Tile>)> {
        self.cache.take_unsaved()
    }

    /// Returns the wanted tiles that are not drawn with every edit.
    fn unfinished_tiles(&self) -> impl Iterator<Item = &TileKey> {
        let wanted = if self.is_busy { self.tree.wanted() } else { &[] };
        let is_too_near = |key| self.cache.is_sampled(key) && !self.tree.is_distant(key);
        wanted.iter().filter(move |&&key| {
            !self.cache.is_current(key) || self.undrawn(key).is_some() || is_too_near(key)
        })
    }

    pub(super) fn unfinished(&self) -> usize {
        self.unfinished_tiles().count()
    }

    /// Returns a tile's cached texels, if they are complete and are not what is drawn.
    fn undrawn(&self, key: TileKey) -> Option<&Arc<Tile>> {
        let is_new =
            |new: &&Arc<Tile>| self.visible.tile(key).is_none_or(|old| !Arc::ptr_eq(old, new));
        self.cache.complete(key).filter(is_new)
    }

    pub(super) fn visible_tile(&self, key: TileKey) -> Option<&Tile> {
        self.visible.tile(key).map(AsRef::as_ref)
    }

    /// Returns the summary of each drawn tile's mesh.
    pub fn summaries(&self) -> impl Iterator<Item = MeshSummary> {
        self.visible.summaries()
    }

    /// Returns the bytes of all tiles' meshes that have ever been shown.
    pub fn upload_bytes(&self) -> u64 {
        self.upload_bytes
    }
}

/// Returns the ranges of cells' heights that some chunks of a column cover, given their y in order.
/// A range that reaches an end of the world goes on for ever.
fn height_ranges(chunks: &[i32], world: CellBox) -> Vec<Range<i32>> {
    let range = |run: &[i32]| {
        let start = run[0] * CHUNK;
        let end = (run[run.len() - 1] + 1) * CHUNK;
        let start = if start <= world.min.y { i32::MIN } else { start };
        start..if end >= world.max.y { i32::MAX } else { end }
    };
    chunks.chunk_by(|low, high| low + 1 == *high).map(range).collect()
}
