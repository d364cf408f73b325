//! Putting tiles on the screen, and taking them off.
//!
//! A worker meshes a tile that has no holes. One that has is meshed here, since those must change in the
//! same frame as the chunks that fill them.

use std::sync::Arc;

use quarry_mesh::MeshView;
use quarry_mesh::far::{Cover, FarMesh, Setting, Tile};
use quarry_voxel::CellBox;

use super::job::stand_in;
use super::key::CHUNK_LEVEL;
use super::{Far, TileKey};
use crate::frame::Spending;
use crate::job::{Summary, attempt};
use crate::{Event, Staged, World};

/// The most tiles that workers are meshing, or that wait to be shown.
const MAX_DRAWINGS: usize = 64;
/// The most tiles that a frame frees, but for those that another has just replaced.
const MAX_FREES: usize = 64;
/// No tile is meshed here after this share of the budget, since one with woods takes much of the rest.
const MESHING_SHARE: u32 = 60;
/// Likewise for a stand-in, which has none.
const STAND_IN_SHARE: u32 = 85;
/// After this many frames with no time for either, one is meshed all the same.
const PATIENCE: u32 = 3;
/// With more bare tiles than this, as after a teleport, coarser ones fill the horizon first.
const FEW_BARE: usize = 16;
/// A frame draws this many of those whatever the budget, which is enough to surround an anchor.
const MIN_STOPGAPS: usize = 4;

/// A tile for a worker to mesh. It comes back with its mesh, or with what a panic said.
pub struct Drawing<M> {
    key: TileKey,
    tile: Arc<Tile>,
    world: CellBox,
    is_smooth: bool,
    made: Result<Option<(M, Summary)>, String>,
}

impl<M: Staged> Drawing<M> {
    pub fn make(&mut self, mesh: &mut FarMesh) {
        let Self { key, tile, world, is_smooth, .. } = self;
        let setting = Setting { world: world.seen_from(key.corner()), is_smooth: *is_smooth };
        let failure =
            attempt(key.cells(*world).chunks().min, || mesh.mesh(tile, setting, |_| Cover::NONE));
        self.made = failure
            .map_or_else(|| Ok(Some((M::stage(mesh.view()), Summary::of(mesh.view())))), Err);
    }
}

impl<M: Staged> World<M> {
    /// Draws what it can of all that is new.
    pub(super) fn draw_tiles(&mut self, spending: &mut Spending<M>) {
        let mut steps = 0;
        while (steps == 0 || spending.within(90))
            && let Some(drawing) = self.pool.far().collect_drawing()
        {
            steps += 1;
            self.show_drawing(drawing, spending);
        }
        let mut here = Vec::from_iter(self.far.screen.overlapping.iter().copied());
        here.sort_unstable_by_key(TileKey::order);
        let (world, Far { plan, screen, meshing, .. }) = (self.bounds(), &self.far);
        let (mut away, mut bare) = (Vec::new(), Vec::new());
        for &key in plan.wanted.iter().filter(|key| !meshing.contains_key(key)) {
            match self.far.newer(key) {
                Some(_) if screen.has_holes(key) => {
                    here.extend((!screen.overlapping.contains(&key)).then_some(key))
                }
                Some(tile) => away.push((key, tile.clone())),
                None if screen.tile(key).is_none() && !screen.has_other_for(key, world) => {
                    bare.push(key)
                }
                None => {}
            }
        }
        for (key, tile) in away.into_iter().take(MAX_DRAWINGS - self.far.meshing.len()) {
            self.far.meshing.insert(key, tile.clone());
            let is_smooth = self.far.screen.is_smooth;
            self.pool.far().submit_drawing(Drawing { key, tile, world, is_smooth, made: Ok(None) });
        }
        self.pool.wake();
        if bare.len() > FEW_BARE && !self.fill_horizon(&bare, spending) {
            return;
        }
        let is_waiting = !here.is_empty() || !bare.is_empty();
        self.far.frames_waited =
            if is_waiting { self.far.frames_waited.saturating_add(1) } else { 0 };
        for (keys, share) in [(here, MESHING_SHARE), (bare, STAND_IN_SHARE)] {
            for key in keys {
                let has_time = self.far.frames_waited > PATIENCE || spending.within(share);
                if !has_time || !self.draw_tile(key, spending) {
                    break;
                }
                self.far.frames_waited = 0;
            }
        }
    }

    /// Covers some bare tiles with few, and returns whether time is left.
    fn fill_horizon(&mut self, bare: &[TileKey], spending: &mut Spending<M>) -> bool {
        let mut steps = 0;
        for &key in bare {
            let wide = key.ancestors().find(|it| it.level == CHUNK_LEVEL).unwrap_or(key);
            if self.far.screen.tile(wide).is_some() {
                continue;
            } else if steps >= MIN_STOPGAPS && !spending.within(STAND_IN_SHARE) {
                return false;
            } else if !self.draw_tile(wide, spending) {
                break;
            }
            self.far.screen.stopgaps.extend((wide != key).then_some(wide));
            steps += 1;
        }
        true
    }

    fn show_drawing(&mut self, drawing: Drawing<M>, spending: &mut Spending<M>) {
        let (Drawing { key, tile, is_smooth, made, .. }, far) = (drawing, &mut self.far);
        if !far.meshing.get(&key).is_some_and(|expected| Arc::ptr_eq(expected, &tile)) {
            return;
        }
        far.meshing.remove(&key);
        let fits =
            far.plan.wants(key) && !far.screen.has_holes(key) && is_smooth == far.screen.is_smooth;
        let made = made.unwrap_or_else(|message| {
            spending.emit(Event::Failed(&message));
            Some((M::stage(MeshView::default()), Summary::default()))
        });
        if let Some((mesh, summary)) = made.filter(|_| fits) {
            far.screen.insert(key, tile, summary, false);
            self.show_tile(key, mesh, summary, spending);
        }
    }

    /// Meshes the best that there is of a tile, and returns whether there was anything.
    pub(super) fn draw_tile(&mut self, key: TileKey, spending: &mut Spending<M>) -> bool {
        let known = self.far.newer(key).or(self.far.screen.tile(key)).cloned();
        let Some(tile) = known.or_else(|| stand_in(key, self.store.source()).map(Arc::new)) else {
            return false;
        };
        let (world, is_giving_way) = (self.bounds(), !self.far.plan.wants(key));
        let view = self.far.screen.mesh(key, &tile, is_giving_way, world);
        let (mesh, summary) = (M::stage(view), Summary::of(view));
        self.far.screen.insert(key, tile, summary, is_giving_way);
        self.show_tile(key, mesh, summary, spending);
        true
    }

    fn show_tile(&mut self, key: TileKey, mesh: M, summary: Summary, spending: &mut Spending<M>) {
        self.far.orphans.retain(|&orphan| orphan != key);
        self.counters.upload_bytes += summary.bytes as u64;
        spending.emit(Event::Tile(key, mesh));
    }

    /// Stops drawing tiles that are neither wanted nor standing in for any. Returns whether some are left.
    pub(super) fn retire_tiles(&mut self, spending: &mut Spending<M>) -> bool {
        let Far { plan, screen, orphans, .. } = &mut self.far;
        let mut gone = orphans.split_off(orphans.len().saturating_sub(MAX_FREES));
        let mut has_spare = !orphans.is_empty();
        for key in Vec::from_iter(screen.keys().filter(|&key| !plan.wants(key))) {
            let is_replaced = plan.all_at(key, &|it| screen.tile(it).is_some());
            let is_within_another = || key.ancestors().any(|it| plan.wants(it));
            if is_replaced && (gone.len() < MAX_FREES || is_within_another()) {
                screen.remove(key);
                gone.push(key);
            } else {
                has_spare = true;
            }
        }
        gone.into_iter()
            .for_each(|key| spending.emit(Event::Tile(key, M::stage(MeshView::default()))));
        has_spare
    }
}
