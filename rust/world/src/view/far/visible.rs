//! The far tiles that are drawn, each with a hole wherever near chunks or finer tiles are.
//!
//! A tile stays until all that takes its place is drawn, and a hole closes in the frame that its chunks go.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::MeshView;
use quarry_mesh::far::{Cover, FINEST, FarMesh, TEXELS, Tile};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::{FxHashMap, FxHashSet};

use super::job::setting;
use crate::geometry::MeshSummary;
use crate::map::Map;
use quarry_mesh::far::{CHUNK_LEVEL, TileKey};

#[derive(Default)]
pub struct VisibleTiles {
    shown: FxHashMap<TileKey, Shown>,
    /// For each column, the stretches of height in which near chunks are drawn.
    near: FxHashMap<IVec2, Vec<Range<i32>>>,
    /// How many columns with near chunks each tile has.
    near_counts: FxHashMap<TileKey, usize>,
    /// Tiles with a hole that is too large, which must be remeshed in this frame.
    pub with_gaps: FxHashSet<TileKey>,
    /// Tiles with a hole that is too small, which are remeshed when there is time.
    pub with_overlaps: FxHashSet<TileKey>,
    /// Coarse estimates that fill an empty horizon, until the estimates of the wanted tiles are drawn.
    pub fillers: FxHashSet<TileKey>,
    mesh: FarMesh,
}

struct Shown {
    tile: Arc<Tile>,
    summary: MeshSummary,
    /// Whether the tile is no longer wanted, and so may have holes for finer tiles.
    is_being_replaced: bool,
}

impl VisibleTiles {
    pub fn tile(&self, key: TileKey) -> Option<&Arc<Tile>> {
        self.shown.get(&key).map(|shown| &shown.tile)
    }

    pub fn keys(&self) -> impl Iterator<Item = TileKey> {
        self.shown.keys().copied()
    }

    pub fn summaries(&self) -> impl Iterator<Item = MeshSummary> {
        self.shown.values().map(|shown| shown.summary)
    }

    pub fn forget_near(&mut self) {
        self.near.clear();
        self.near_counts.clear();
    }

    /// Sets the ranges of height in which near chunks draw a column.
    pub fn set_near(&mut self, column: IVec2, new: Vec<Range<i32>>) {
        let old = if new.is_empty() {
            self.near.remove(&column)
        } else {
            self.near.insert(column, new.clone())
        };
        let old = old.unwrap_or_default();
        if old == new {
            return;
        }
        for key in TileKey::all_over(column * CHUNK) {
            let count = self.near_counts.remove(&key).unwrap_or(0);
            let count = count + usize::from(old.is_empty()) - usize::from(new.is_empty());
            self.near_counts.extend((count > 0).then_some((key, count)));
        }
        let has_grown = old
            .iter()
            .all(|old| new.iter().any(|new| new.start <= old.start && old.end <= new.end));
        // The walls around a near column depend on the one beyond.
        let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| column + step);
        let columns = beside.into_iter().filter(|it| self.near.contains_key(it)).chain([column]);
        let tiles = columns
            .flat_map(|it| TileKey::all_over(it * CHUNK))
            .filter(|key| self.shown.contains_key(key));
        if has_grown { &mut self.with_overlaps } else { &mut self.with_gaps }.extend(tiles);
    }

    /// Returns whether other tiles draw all of a tile's ground, and finely enough to fit around near chunks.
    pub fn is_covered(&self, key: TileKey, world: CellBox) -> bool {
        let is_fine_enough = |it: &TileKey| {
            it.level <= CHUNK_LEVEL.max(key.level + 1) && self.shown.contains_key(it)
        };
        key.ancestors().any(|it| is_fine_enough(&it) && !self.fillers.contains(&it))
            || self.is_covered_by_finer(key, world)
    }

    fn is_covered_by_finer(&self, key: TileKey, world: CellBox) -> bool {
        let is_drawn = |it: TileKey| {
            self.shown.contains_key(&it)
                || it.cells(world).is_empty()
                || self.is_covered_by_finer(it, world)
        };
        key.level > FINEST && key.children().all(is_drawn)
    }

    /// Returns whether any near chunk is within a tile.
    pub fn has_holes(&self, key: TileKey) -> bool {
        self.near_counts.contains_key(&key)
    }

    /// Records that a tile has been drawn.
    pub fn insert(
        &mut self,
        key: TileKey,
        tile: Arc<Tile>,
        summary: MeshSummary,
        is_being_replaced: bool,
    ) {
        if self.shown.insert(key, Shown { tile, summary, is_being_replaced }).is_none() {
            self.with_overlaps.extend(key.ancestors().filter(|it| self.shown.contains_key(it)));
        }
        self.with_gaps.remove(&key);
        self.with_overlaps.remove(&key);
    }

    /// Records that a tile is no longer drawn.
    pub fn remove(&mut self, key: TileKey) {
        self.shown.remove(&key);
        self.fillers.remove(&key);
        self.with_gaps.remove(&key);
        self.with_overlaps.remove(&key);
        self.with_gaps.extend(
            key.ancestors().filter(|it| self.shown.get(it).is_some_and(|it| it.is_being_replaced)),
        );
    }

    /// Meshes a tile, with holes for the near chunks and finer tiles that are drawn now.
    pub fn mesh(
        &mut self,
        key: TileKey,
        tile: &Tile,
        is_being_replaced: bool,
        map: &Map,
    ) -> MeshView<'_> {
        let Self { shown, near, mesh, .. } = self;
        let cover = |texel: IVec2| {
            let cell = key.corner().xz() + texel * (1 << key.level);
            let finer = || (FINEST..key.level).filter(|level| TEXELS << level >= 1 << key.level);
            if is_being_replaced
                && finer().any(|level| shown.contains_key(&TileKey::over(cell, level)))
            {
                return Cover::Finer;
            }
            let first = cell >> i32::from(CHUNK_LEVEL);
            let across = 1 << key.level.saturating_sub(CHUNK_LEVEL);
            let mut columns =
                (1..across * across).map(|at| first + IVec2::new(at % across, at / across));
            let heights = near
                .get(&first)
                .filter(|&own| columns.all(|column| near.get(&column) == Some(own)));
            heights.map_or(Cover::NONE, |heights| Cover::Near(heights))
        };
        mesh.mesh(tile, setting(key, map), map.blocks(), cover);
        mesh.view()
    }
}
