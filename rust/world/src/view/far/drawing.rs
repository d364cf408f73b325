//! Showing far tiles, and freeing them.
//!
//! A worker meshes a tile that has no holes. A tile with holes is meshed on the main thread, since they
//! must change in the same frame as the chunks that fill them.

use std::sync::Arc;

use quarry_jobs::Finished;
use quarry_mesh::MeshView;
use quarry_mesh::far::{CHUNK_LEVEL, TileKey};

use super::FarTerrain;
use super::job::{TileMeshJob, setting};
use super::sampling::estimate;
use crate::frame::{Event, FrameBudget};
use crate::geometry::{MeshSummary, Staged};
use crate::map::Map;

/// The most tiles that a frame frees, but for those that a coarser one has just replaced.
const MAX_FREES: usize = 64;
/// No tile is meshed on the main thread after this percentage of the budget, since a forest takes much of the rest.
const MESHING_PERCENT: u32 = 60;
/// No estimate is meshed after this percentage of the budget. An estimate has no trees, and is quick.
const ESTIMATE_PERCENT: u32 = 85;
/// After this many frames with no time for either, one tile is meshed all the same.
const MAX_FRAMES_WAITED: u32 = 3;
/// With more uncovered tiles than this, as after a teleport, coarser estimates fill the horizon first.
const FEW_UNCOVERED: usize = 16;
/// A frame draws this many of those fillers whatever the budget, which is enough to surround a viewer.
const MIN_FILLERS: usize = 4;

impl<M: Staged> FarTerrain<M> {
    /// Draws or dispatches what it can of the tiles that have changed, and of those that nothing covers.
    pub(super) fn draw_new(&mut self, map: &Map, budget: &mut FrameBudget<M>) {
        self.show_finished(map, budget);
        let mut with_holes = Vec::from_iter(self.visible.with_overlaps.iter().copied());
        with_holes.sort_unstable_by_key(TileKey::order);
        let mut uncovered = Vec::new();
        let world = map.bounds();
        for &key in self.tree.wanted() {
            match self.undrawn(key).cloned() {
                _ if self.meshing.contains_key(&key) => {}
                Some(_) if self.visible.has_holes(key) => {
                    with_holes.extend((!self.visible.with_overlaps.contains(&key)).then_some(key));
                }
                Some(tile) if self.mesh_jobs.has_room() => {
                    self.meshing.insert(key, tile.clone());
                    self.mesh_jobs.submit(TileMeshJob {
                        key,
                        tile,
                        setting: setting(key, map),
                        blocks: map.source().blocks.clone(),
                        mesh: None,
                    });
                }
                None if self.visible.tile(key).is_none()
                    && !self.visible.is_covered(key, world) =>
                {
                    uncovered.push(key);
                }
                _ => {}
            }
        }
        if uncovered.len() > FEW_UNCOVERED && !self.fill_horizon(&uncovered, map, budget) {
            return;
        }
        let is_waiting = !with_holes.is_empty() || !uncovered.is_empty();
        self.frames_waited = if is_waiting { self.frames_waited.saturating_add(1) } else { 0 };
        for (keys, percent) in [(with_holes, MESHING_PERCENT), (uncovered, ESTIMATE_PERCENT)] {
            for key in keys {
                let has_time = self.frames_waited > MAX_FRAMES_WAITED || budget.within(percent);
                if !has_time || !self.draw_here(key, map, budget) {
                    break;
                }
                self.frames_waited = 0;
            }
        }
    }

    /// Covers many tiles with a few coarse estimates, and returns whether time is left.
    fn fill_horizon(
        &mut self,
        uncovered: &[TileKey],
        map: &Map,
        budget: &mut FrameBudget<M>,
    ) -> bool {
        let mut steps = 0;
        for &key in uncovered {
            let coarse = key.ancestors().find(|it| it.level == CHUNK_LEVEL).unwrap_or(key);
            if self.visible.tile(coarse).is_some() {
                continue;
            } else if steps >= MIN_FILLERS && !budget.within(ESTIMATE_PERCENT) {
                return false;
            } else if !self.draw_here(coarse, map, budget) {
                break;
            }
            self.visible.fillers.extend((coarse != key).then_some(coarse));
            steps += 1;
        }
        true
    }

    /// Shows the meshes that workers have made, if they still fit.
    fn show_finished(&mut self, map: &Map, budget: &mut FrameBudget<M>) {
        let mut steps = 0;
        while (steps == 0 || budget.within(90))
            && let Some(Finished { job, outcome }) = self.mesh_jobs.collect()
        {
            steps += 1;
            budget.report(outcome.failure("meshing a far tile"));
            let TileMeshJob { key, tile, setting: used, mesh, .. } = job;
            if !self.meshing.get(&key).is_some_and(|expected| Arc::ptr_eq(expected, &tile)) {
                continue;
            }
            self.meshing.remove(&key);
            if self.tree.wants(key) && !self.visible.has_holes(key) && used == setting(key, map) {
                let empty = || (M::stage(MeshView::default()), MeshSummary::default());
                let (mesh, summary) = mesh.unwrap_or_else(empty);
                self.visible.insert(key, tile, summary, false);
                self.upload(key, mesh, summary, budget);
            }
        }
    }

    /// Meshes the best texels that there are for a tile on this thread, and returns whether there were any.
    pub(super) fn draw_here(
        &mut self,
        key: TileKey,
        map: &Map,
        budget: &mut FrameBudget<M>,
    ) -> bool {
        let known = self.undrawn(key).or(self.visible.tile(key)).cloned();
        let Some(tile) = known.or_else(|| estimate(key, map.source()).map(Arc::new)) else {
            return false;
        };
        let is_being_replaced = !self.tree.wants(key);
        let view = self.visible.mesh(key, &tile, is_being_replaced, map);
        let mesh = M::stage(view);
        let summary = MeshSummary::of(view);
        self.visible.insert(key, tile, summary, is_being_replaced);
        self.upload(key, mesh, summary, budget);
        true
    }

    fn upload(&mut self, key: TileKey, mesh: M, summary: MeshSummary, budget: &mut FrameBudget<M>) {
        self.orphans.retain(|&orphan| orphan != key);
        self.upload_bytes += summary.bytes as u64;
        budget.emit(Event::Tile(key, mesh));
    }

    /// Frees tiles that are neither wanted nor standing in for any. Returns whether unwanted ones are left.
    pub(super) fn free_unwanted(&mut self, budget: &mut FrameBudget<M>) -> bool {
        let Self { tree, visible, orphans, .. } = self;
        let mut freed = orphans.split_off(orphans.len().saturating_sub(MAX_FREES));
        let mut has_unwanted = !orphans.is_empty();
        for key in Vec::from_iter(visible.keys().filter(|&key| !tree.wants(key))) {
            let is_replaced = tree.all_overlapping(key, &|it| visible.tile(it).is_some());
            let is_within_another = || key.ancestors().any(|it| tree.wants(it));
            if is_replaced && (freed.len() < MAX_FREES || is_within_another()) {
                visible.remove(key);
                freed.push(key);
            } else {
                has_unwanted = true;
            }
        }
        for key in freed {
            budget.emit(Event::Tile(key, M::stage(MeshView::default())));
        }
        has_unwanted
    }
}
