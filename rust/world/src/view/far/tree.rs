//! Which far tiles are wanted: the leaves of a quadtree that is split wherever a viewer is near.

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::far::{COARSEST, FINEST, TileKey};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashSet;

use crate::interest::InterestVolume;

/// The furthest that distant terrain reaches, in cells.
pub const MAX_FAR_DISTANCE: f64 = 65_536.0;
/// Only this many viewers get distant terrain, which bounds its memory.
const MAX_VIEWERS: usize = 8;
/// A tile is split in four within this many of its own sides. So a texel is never wider than about a
/// seventieth of its distance, and each level has about as many tiles.
pub const SPLIT: f64 = 2.25;
/// The tree stays as it is until a viewer has moved this many cells, so that hovering changes nothing.
const HYSTERESIS: i32 = CHUNK;

#[derive(Default)]
pub struct TileTree {
    viewers: Vec<IVec2>,
    radius: i32,
    /// No near chunk is further than this from a viewer.
    near_reach: i32,
    world: CellBox,
    /// The leaves, nearest first.
    wanted: Vec<TileKey>,
    leaves: FxHashSet<TileKey>,
    /// The ancestors of the leaves.
    branches: FxHashSet<TileKey>,
}

impl TileTree {
    /// Builds the tree again if enough has changed, and returns whether it did.
    pub fn update(&mut self, views: &[InterestVolume], radius: i32, world: CellBox) -> bool {
        let anchors =
            views.iter().filter(|it| it.is_anchor()).take(if radius > 0 { MAX_VIEWERS } else { 0 });
        let viewers = Vec::from_iter(anchors.clone().map(|it| it.core().min.xz()));
        // A coarse octant reaches up to half as far again as its view.
        let near_reach = anchors.map(|it| it.radius() * 3 / 2).max().unwrap_or(0);
        let is_close =
            |(new, old): (&IVec2, &IVec2)| new.chebyshev_distance(*old) < HYSTERESIS as u32;
        let has_stayed =
            viewers.len() == self.viewers.len() && viewers.iter().zip(&self.viewers).all(is_close);
        if has_stayed
            && radius == self.radius
            && near_reach == self.near_reach
            && world == self.world
        {
            return false;
        }
        *self = Self { viewers, radius, near_reach, world, ..Self::default() };
        let reach = |viewer: &IVec2| {
            let cells = CellBox::sized(world.min.with_xz(*viewer), glam::IVec3::ONE);
            TileKey::covering(cells.grown(radius + 2 * HYSTERESIS), COARSEST)
        };
        let roots = FxHashSet::from_iter(self.viewers.iter().flat_map(reach));
        roots.into_iter().for_each(|root| self.visit(root));
        let mut wanted = Vec::from_iter(self.leaves.iter().copied());
        wanted.sort_by_cached_key(|key| (self.distance(*key) as u32, key.order()));
        self.wanted = wanted;
        true
    }

    /// Returns whether a tile is beyond the hand-over from near chunks.
    pub fn is_distant(&self, key: TileKey) -> bool {
        self.distance(key) > f64::from(self.near_reach)
    }

    /// Returns how many cells a tile is from the nearest viewer.
    pub fn distance(&self, key: TileKey) -> f64 {
        let from = key.corner().xz().as_dvec2();
        let side = f64::from(key.side());
        let viewers = self.viewers.iter().map(|viewer| viewer.as_dvec2());
        viewers
            .map(|viewer| viewer.distance(viewer.clamp(from, from + side)))
            .fold(f64::MAX, f64::min)
    }

    fn visit(&mut self, key: TileKey) {
        let distance = self.distance(key);
        if key.cells(self.world).is_empty()
            || distance > f64::from(self.radius + 3 * HYSTERESIS / 2)
        {
            return;
        }
        if key.level > FINEST && distance < SPLIT * f64::from(key.side()) {
            self.branches.insert(key);
            key.children().for_each(|child| self.visit(child));
        } else {
            self.leaves.insert(key);
        }
    }

    pub fn is_on(&self) -> bool {
        self.radius > 0
    }

    /// Returns the wanted tiles, nearest first.
    pub fn wanted(&self) -> &[TileKey] {
        &self.wanted
    }

    pub fn wants(&self, key: TileKey) -> bool {
        self.leaves.contains(&key)
    }

    /// Returns whether a predicate holds for every wanted tile that overlaps `key`.
    pub fn all_overlapping(&self, key: TileKey, holds: &impl Fn(TileKey) -> bool) -> bool {
        if self.branches.contains(&key) {
            return key.children().all(|child| self.all_overlapping(child, holds));
        }
        key.ancestors().chain([key]).find(|&it| self.wants(it)).is_none_or(holds)
    }
}
