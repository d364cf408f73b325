//! Which tiles are wanted: a tree that is split wherever an anchor is near.

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::far::FINEST;
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::FxHashSet;

use super::key::{COARSEST, TileKey};

/// The furthest that distant terrain reaches, in cells.
pub const MAX_FAR_DISTANCE: f64 = 65_536.0;
/// Only this many anchors get any, which bounds its memory.
const MAX_EYES: usize = 8;
/// A tile gives way to four within this many of its own sides. So a texel is never wider than about a
/// seventieth of its distance, and each level has about as many tiles.
const SPLIT: f64 = 2.25;
/// The plan stands until an anchor has moved this far, so that hovering changes nothing.
const SLACK: i32 = CHUNK;

#[derive(Default)]
pub struct Plan {
    eyes: Vec<IVec2>,
    radius: i32,
    world: CellBox,
    /// The nearest first.
    pub wanted: Vec<TileKey>,
    leaves: FxHashSet<TileKey>,
    /// The ancestors of those.
    forks: FxHashSet<TileKey>,
}

impl Plan {
    /// Plans anew if enough has changed, and returns whether it did.
    pub fn update(
        &mut self,
        eyes: impl Iterator<Item = IVec2>,
        radius: i32,
        world: CellBox,
    ) -> bool {
        let eyes = Vec::from_iter(eyes.take(if radius > 0 { MAX_EYES } else { 0 }));
        let is_close = |(new, old): (&IVec2, &IVec2)| new.chebyshev_distance(*old) < SLACK as u32;
        let has_stayed = eyes.len() == self.eyes.len() && eyes.iter().zip(&self.eyes).all(is_close);
        if has_stayed && radius == self.radius && world == self.world {
            return false;
        }
        *self = Self { eyes, radius, world, ..Self::default() };
        let reach = |eye: &IVec2| {
            let cells = CellBox::sized(world.min.with_xz(*eye), glam::IVec3::ONE);
            TileKey::covering(cells.grown(radius + 2 * SLACK), COARSEST)
        };
        let roots = FxHashSet::from_iter(self.eyes.iter().flat_map(reach));
        roots.into_iter().for_each(|root| self.visit(root));
        let mut wanted = Vec::from_iter(self.leaves.iter().copied());
        wanted.sort_by_cached_key(|key| (self.distance(*key) as u32, key.order()));
        self.wanted = wanted;
        true
    }

    fn distance(&self, key: TileKey) -> f64 {
        let (from, side) = (key.corner().xz().as_dvec2(), f64::from(key.side()));
        let eyes = self.eyes.iter().map(|eye| eye.as_dvec2());
        eyes.map(|eye| eye.distance(eye.clamp(from, from + side))).fold(f64::MAX, f64::min)
    }

    fn visit(&mut self, key: TileKey) {
        let distance = self.distance(key);
        if key.cells(self.world).is_empty() || distance > f64::from(self.radius + 3 * SLACK / 2) {
            return;
        }
        if key.level > FINEST && distance < SPLIT * f64::from(key.side()) {
            self.forks.insert(key);
            key.children().for_each(|child| self.visit(child));
        } else {
            self.leaves.insert(key);
        }
    }

    pub fn is_on(&self) -> bool {
        self.radius > 0
    }

    pub fn wants(&self, key: TileKey) -> bool {
        self.leaves.contains(&key)
    }

    /// Whether something holds for every wanted tile that overlaps one.
    pub fn all_at(&self, key: TileKey, holds: &impl Fn(TileKey) -> bool) -> bool {
        if self.forks.contains(&key) {
            return key.children().all(|child| self.all_at(child, holds));
        }
        key.ancestors().chain([key]).find(|&it| self.wants(it)).is_none_or(holds)
    }
}
