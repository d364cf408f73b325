//! The tiles that are drawn, each with a hole wherever near chunks or finer tiles are.
//!
//! A tile stays until all that takes its place is drawn, and a hole closes in the frame that its chunks go.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::MeshView;
use quarry_mesh::far::{Cover, FINEST, FarMesh, Setting, TEXELS, Tile};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::{FxHashMap, FxHashSet};

use super::key::{CHUNK_LEVEL, TileKey};
use crate::job::Summary;

#[derive(Default)]
pub struct Screen {
    shown: FxHashMap<TileKey, Shown>,
    /// For each column, the stretches of height in which near chunks are drawn.
    near: FxHashMap<IVec2, Vec<Range<i32>>>,
    /// How many of those each tile has.
    near_counts: FxHashMap<TileKey, usize>,
    /// Tiles with a hole that is too large, and those with one that is too small.
    pub gaping: FxHashSet<TileKey>,
    pub overlapping: FxHashSet<TileKey>,
    /// Coarse guesses that fill an empty horizon, until the stand-ins of its own tiles are drawn.
    pub stopgaps: FxHashSet<TileKey>,
    pub is_smooth: bool,
    mesh: FarMesh,
}

struct Shown {
    tile: Arc<Tile>,
    summary: Summary,
    /// Whether it may have holes for finer tiles.
    is_giving_way: bool,
}

impl Screen {
    pub fn tile(&self, key: TileKey) -> Option<&Arc<Tile>> {
        self.shown.get(&key).map(|shown| &shown.tile)
    }

    pub fn keys(&self) -> impl Iterator<Item = TileKey> {
        self.shown.keys().copied()
    }

    pub fn summaries(&self) -> impl Iterator<Item = Summary> {
        self.shown.values().map(|shown| shown.summary)
    }

    pub fn forget_near(&mut self) {
        self.near.clear();
        self.near_counts.clear();
    }

    /// Says which heights of a column near chunks now draw.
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
        if has_grown { &mut self.overlapping } else { &mut self.gaping }.extend(tiles);
    }

    /// Whether other tiles draw all of one's ground, and finely enough to fit around near chunks.
    pub fn has_other_for(&self, key: TileKey, world: CellBox) -> bool {
        let will_do = |it: &TileKey| {
            it.level <= CHUNK_LEVEL.max(key.level + 1) && self.shown.contains_key(it)
        };
        key.ancestors().any(|it| will_do(&it) && !self.stopgaps.contains(&it))
            || self.has_finer_for(key, world)
    }

    fn has_finer_for(&self, key: TileKey, world: CellBox) -> bool {
        let is_drawn = |it: TileKey| {
            self.shown.contains_key(&it)
                || it.cells(world).is_empty()
                || self.has_finer_for(it, world)
        };
        key.level > FINEST && key.children().all(is_drawn)
    }

    /// Whether any near chunk is within a tile.
    pub fn has_holes(&self, key: TileKey) -> bool {
        self.near_counts.contains_key(&key)
    }

    /// Takes a tile as drawn.
    pub fn insert(&mut self, key: TileKey, tile: Arc<Tile>, summary: Summary, is_giving_way: bool) {
        if self.shown.insert(key, Shown { tile, summary, is_giving_way }).is_none() {
            self.overlapping.extend(key.ancestors().filter(|it| self.shown.contains_key(it)));
        }
        self.gaping.remove(&key);
        self.overlapping.remove(&key);
    }

    /// Takes a tile as no longer drawn.
    pub fn remove(&mut self, key: TileKey) {
        self.shown.remove(&key);
        self.stopgaps.remove(&key);
        self.gaping.remove(&key);
        self.overlapping.remove(&key);
        self.gaping.extend(
            key.ancestors().filter(|it| self.shown.get(it).is_some_and(|it| it.is_giving_way)),
        );
    }

    /// A tile's mesh, as things stand.
    pub fn mesh(
        &mut self,
        key: TileKey,
        tile: &Tile,
        is_giving_way: bool,
        world: CellBox,
    ) -> MeshView<'_> {
        let Self { shown, near, mesh, is_smooth, .. } = self;
        let cover = |texel: IVec2| {
            let cell = key.corner().xz() + texel * (1 << key.level);
            let finer = || (FINEST..key.level).filter(|level| TEXELS << level >= 1 << key.level);
            if is_giving_way && finer().any(|level| shown.contains_key(&TileKey::over(cell, level)))
            {
                return Cover::Finer;
            }
            let (first, across) =
                (cell >> i32::from(CHUNK_LEVEL), 1 << key.level.saturating_sub(CHUNK_LEVEL));
            let mut columns =
                (1..across * across).map(|at| first + IVec2::new(at % across, at / across));
            let heights = near
                .get(&first)
                .filter(|&own| columns.all(|column| near.get(&column) == Some(own)));
            heights.map_or(Cover::NONE, |heights| Cover::Near(heights))
        };
        mesh.mesh(
            tile,
            Setting { world: world.seen_from(key.corner()), is_smooth: *is_smooth },
            cover,
        );
        mesh.view()
    }
}
