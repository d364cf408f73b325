//! Which tiles a kind of foliage is drawn in: the leaves of a quadtree whose tiles are about as wide as they are distant.

use glam::{DVec3, IVec3, Vec3Swizzles};
use quarry_mesh::far::TileKey;
use quarry_voxel::{CHUNK, CellBox, cell_at};
use rustc_hash::FxHashSet;

use super::FoliageSettings;
use super::column::NearHeights;

/// The level of the widest tiles, of 512 cells.
pub const COARSEST: u8 = 4;
/// Within this many cells of a viewer, caves have their foliage and all of it has its true light.
const NEAR_DISTANCE: f64 = 96.0;
/// A kind that is drawn no further than this counts as near wherever it is, and so is never placed twice.
const SHORT_VIEW: f64 = 256.0;
/// The narrowest tiles are twice as wide if they would have fewer instances than this, to save draw calls.
const FEW_INSTANCES: f32 = 64.0;

/// A place that foliage is wanted around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// In cells.
    pub center: DVec3,
    /// How many cells from it terrain is drawn. At zero it sees nothing, and only gets scenes.
    pub terrain_distance: f64,
}

impl Viewer {
    /// Returns the level distance to the nearest point of a tile.
    pub fn distance_to(&self, key: TileKey) -> f64 {
        let low = key.corner().xz().as_dvec2();
        self.center.xz().distance(self.center.xz().clamp(low, low + f64::from(key.side())))
    }

    /// Returns the y of the chunks within a distance of its height.
    pub fn heights(&self, distance: f64) -> std::ops::Range<i32> {
        let chunk_at = |y: f64| cell_at(DVec3::splat(y)).y.div_euclid(CHUNK);
        chunk_at(self.center.y - distance)..chunk_at(self.center.y + distance) + 1
    }

    /// Returns whether terrain is drawn under all of a tile, or under the middle of the narrowest.
    fn has_terrain_under(&self, key: TileKey) -> bool {
        let half = f64::from(key.side()) / 2.0;
        let furthest = (key.corner().xz().as_dvec2() + half - self.center.xz()).abs() + half;
        (furthest - f64::from(CHUNK) / 2.0).length() <= self.terrain_distance.max(CHUNK.into())
    }
}

/// Finds the tiles that some viewers want.
pub struct Layout<'a> {
    pub settings: &'a FoliageSettings,
    pub viewers: &'a [Viewer],
    pub world: CellBox,
}

impl Layout<'_> {
    /// Returns the wanted tiles, nearest first.
    pub fn tiles(&self) -> Vec<TileKey> {
        let distance = self.settings.view_distance;
        let around = |viewer: &Viewer| {
            let cells = CellBox::sized(cell_at(viewer.center), IVec3::ONE);
            TileKey::covering(cells.grown(distance as i32 + 1), COARSEST)
        };
        let mut open = Vec::from_iter(FxHashSet::from_iter(self.seeing().flat_map(around)));
        let is_sparse = self.settings.placement.per_cell * ((CHUNK * CHUNK) as f32) < FEW_INSTANCES;
        let finest = u8::from(is_sparse && !self.settings.has_scene);
        let mut tiles = Vec::new();
        while let Some(key) = open.pop() {
            let nearest = self.distance_to(key);
            let side = f64::from(key.side());
            let has_terrain = self.seeing().any(|viewer| viewer.has_terrain_under(key));
            let is_too_wide =
                nearest < side.max(self.settings.lod_distance) || side > distance / 4.0;
            let is_in_sight =
                self.seeing().any(|it| it.distance_to(key) < distance.min(it.terrain_distance));
            if !is_in_sight || key.cells(self.world).is_empty() {
                continue;
            } else if key.level > finest && is_too_wide || key.level > 0 && !has_terrain {
                open.extend(quarry_mesh::far::QUARTERS.map(|quarter| key.child(quarter)));
            } else if has_terrain {
                tiles.push((nearest as u32, key));
            }
        }
        tiles.sort_unstable_by_key(|(distance, key)| (*distance, key.order()));
        tiles.into_iter().map(|(_, key)| key).collect()
    }

    fn seeing(&self) -> impl Iterator<Item = &Viewer> {
        self.viewers.iter().filter(|it| it.terrain_distance > 0.0 && self.settings.is_drawn)
    }

    /// Returns the level distance from the nearest viewer to a tile.
    fn distance_to(&self, key: TileKey) -> f64 {
        self.seeing().map(|viewer| viewer.distance_to(key)).fold(f64::MAX, f64::min)
    }

    /// Returns the chunks of a tile that the viewers near it need searched.
    pub fn near_heights(&self, key: TileKey) -> NearHeights {
        let distance = NEAR_DISTANCE.min(self.settings.view_distance);
        let reach = if self.settings.view_distance <= SHORT_VIEW { SHORT_VIEW } else { distance };
        let near = self.seeing().filter(|viewer| viewer.distance_to(key) < reach);
        let chunks = self.world.chunks();
        let heights = near.map(|viewer| viewer.heights(distance));
        let all = heights.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        Some(all.start.max(chunks.min.y)..all.end.min(chunks.max.y))
    }

    /// Returns the distance from the nearest viewer to a tile whose instances stand between two heights, and
    /// whether that is near enough for full detail.
    pub fn sight_of(&self, key: TileKey, [low, high]: [f64; 2]) -> (f64, bool) {
        let offsets = self.seeing().map(|viewer| {
            let rise = (low - viewer.center.y).max(viewer.center.y - high).max(0.0);
            glam::DVec2::new(viewer.distance_to(key), rise)
        });
        offsets.fold((f64::MAX, false), |(distance, is_near), offset| {
            (
                distance.min(offset.length()),
                is_near || offset.max_element() < self.settings.lod_distance,
            )
        })
    }
}
