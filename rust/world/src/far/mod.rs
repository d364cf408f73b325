//! Distant terrain, a frame at a time.
//!
//! The [`plan`] says which tiles are wanted, the [`archive`] gets their texels, and the [`screen`] knows what is
//! drawn. Workers turn to all this only when they have nothing nearer to do, and a frame gives it what time is left.

mod archive;
mod drawing;
mod job;
use quarry_mesh::far as key;
mod lane;
mod marks;
mod plan;
mod screen;
mod verify;

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_mesh::far::Tile;
use quarry_voxel::{CHUNK, CellBox, cell_at};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame::Spending;
use crate::{Event, Interest, Staged, Style, World};
pub use archive::MAX_UNSAVED;
use archive::{Archive, Means};
use job::Job;
pub use key::{COARSEST, TileKey};
pub use lane::Lane;
pub use plan::MAX_FAR_DISTANCE;
use plan::Plan;
use screen::Screen;

/// Tiles that are kept in memory for later, while there is distant terrain and while there is none.
const SPARE_TILES: [usize; 2] = [512, 64];
/// Jobs that are handed out, or tiles that are halved, in a frame whatever the budget.
const MIN_STEPS: usize = 4;

#[derive(Default)]
pub struct Far {
    plan: Plan,
    pub archive: Archive,
    pub screen: Screen,
    /// The tiles that workers are meshing.
    meshing: FxHashMap<TileKey, Arc<Tile>>,
    /// Columns that have gained or lost a near chunk since the screen was told.
    changed: FxHashSet<IVec2>,
    /// Tiles of an earlier world that are still drawn.
    orphans: Vec<TileKey>,
    /// How long tiles have been waiting for spare time to be meshed in.
    frames_waited: u32,
    /// Whether anything may be left to do.
    is_busy: bool,
}

impl Far {
    pub fn is_on(&self) -> bool {
        self.plan.is_on() || self.is_busy
    }

    pub fn is_settled(&self) -> bool {
        !self.is_busy
    }

    /// A near chunk of this column has come or gone.
    pub fn note(&mut self, column: IVec2) {
        if self.is_on() {
            self.is_busy |= self.changed.insert(column);
        }
    }

    /// These cells have changed.
    pub fn outdate(&mut self, cells: CellBox, revision: u64) {
        self.archive.outdate(cells, revision);
        self.is_busy |= self.plan.is_on() && !cells.is_empty();
    }

    /// Any cell may have. What is drawn stays until it has been made again.
    pub fn outdate_all(&mut self) {
        (self.archive, self.is_busy) = (Archive::default(), self.is_on());
        self.meshing.clear();
    }

    pub fn set_style(&mut self, style: Style) {
        self.screen.is_smooth = style == Style::Smooth;
        self.screen.overlapping = self.screen.keys().collect();
        self.is_busy = self.is_on();
    }

    /// Begins a new world. The old one's tiles go over the next frames.
    pub fn restart(&mut self, style: Style) {
        let orphans = Vec::from_iter(self.orphans.drain(..).chain(self.screen.keys()));
        *self = Self { is_busy: !orphans.is_empty(), orphans, ..Self::default() };
        self.set_style(style);
    }

    /// The wanted tiles that are not drawn with every edit.
    pub fn lacking(&self) -> impl Iterator<Item = &TileKey> {
        let wanted = if self.is_busy { &self.plan.wanted[..] } else { &[] };
        wanted.iter().filter(|&&key| !self.archive.is_current(key) || self.newer(key).is_some())
    }

    /// True data that is not what is drawn.
    fn newer(&self, key: TileKey) -> Option<&Arc<Tile>> {
        self.archive
            .whole(key)
            .filter(|new| self.screen.tile(key).is_none_or(|old| !Arc::ptr_eq(old, new)))
    }
}

impl<M: Staged> World<M> {
    pub(crate) fn plan_far(&mut self, radius: i32) {
        let eyes = self.interests.iter().filter_map(|interest| match *interest {
            Interest::Anchor { center, radius } if radius > 0.0 && center.is_finite() => {
                Some(cell_at(center).xz())
            }
            _ => None,
        });
        let (was_on, world) = (self.far.is_on(), self.bounds());
        if self.far.plan.update(eyes, radius, world) && (was_on || radius > 0) {
            self.far.is_busy = true;
        }
        if self.far.is_on() && !was_on {
            self.far.screen.forget_near();
            self.far.changed.extend(self.slots.shown().map(|chunk| chunk.xz()));
        }
    }

    /// Closes every hole that has lost its chunks, whatever the budget.
    pub(crate) fn close_far_holes(&mut self, spending: &mut Spending<M>) {
        for column in std::mem::take(&mut self.far.changed) {
            let heights = self.near_heights(column);
            self.far.screen.set_near(column, heights);
        }
        while let Some(&key) = self.far.screen.gaping.iter().next() {
            self.draw_tile(key, spending);
        }
    }

    /// The stretches of a column that near chunks draw. One that reaches an end of the world goes on for ever.
    fn near_heights(&self, column: IVec2) -> Vec<Range<i32>> {
        let is_shown = |y: &&i32| self.slots.shows(IVec3::new(column.x, **y, column.y), 0);
        let shown = Vec::from_iter(self.residency.heights(column).iter().filter(is_shown).copied());
        let stretch = |run: &[i32]| {
            let (start, end) = (run[0] * CHUNK, (run[run.len() - 1] + 1) * CHUNK);
            let start = if start <= self.bounds().min.y { i32::MIN } else { start };
            start..if end >= self.bounds().max.y { i32::MAX } else { end }
        };
        shown.chunk_by(|low, high| low + 1 == *high).map(stretch).collect()
    }

    /// The far part of a frame. It comes last, and has the time that is left.
    pub(crate) fn tend_far(&mut self, spending: &mut Spending<M>) {
        while let Some(job) = self.pool.far().collect() {
            job.failure.iter().for_each(|message| spending.emit(Event::Failed(message)));
            self.far.archive.accept(job);
        }
        if self.far.is_busy {
            self.close_far_holes(spending);
            self.fetch_tiles(spending);
            self.draw_tiles(spending);
            let has_spare = self.retire_tiles(spending);
            self.close_far_holes(spending);
            let is_drawing =
                !self.far.screen.overlapping.is_empty() || !self.far.meshing.is_empty();
            self.far.is_busy = has_spare || is_drawing || self.far.lacking().next().is_some();
        }
        let (can_save, Far { plan, archive, .. }) = (self.shelves().keeps_tiles(), &mut self.far);
        archive.trim(
            plan.wanted.len() + SPARE_TILES[usize::from(!plan.is_on())],
            |key| plan.wants(key),
            can_save,
        );
    }

    fn fetch_tiles(&mut self, spending: &Spending<M>) {
        let (Self { far, pool, store, .. }, makes_all) = (self, false);
        let lane = pool.far();
        let can_go_on = &|steps| lane.has_room() && (steps < MIN_STEPS || spending.within(70));
        let mut means =
            Means { store, can_go_on, steps: 0, queue: &|job| lane.submit(job), makes_all };
        // Loading is far quicker than surveying, so it goes first.
        far.plan.wanted.iter().for_each(|&key| far.archive.open(key, &mut means));
        for &key in far.plan.wanted.iter().take_while(|_| lane.has_room()) {
            far.archive.advance(key, &mut means);
        }
    }

    /// Works on a tile and all finer ones in it, for storing. Returns whether it is up to date, or has been
    /// edited since some revision: a game that edits it on every frame must not hold a bake up for ever.
    pub(crate) fn bake_tile(&mut self, key: TileKey, revision: u64) -> bool {
        let lane = self.pool.far();
        let (can_go_on, queue) = (&|_| lane.has_room(), &|job| lane.submit(job));
        let mut means = Means { store: &self.store, can_go_on, steps: 0, queue, makes_all: true };
        self.far.archive.advance(key, &mut means);
        self.pool.wake();
        self.far.archive.is_current(key) || self.far.archive.is_edited_since(key, revision)
    }
}
