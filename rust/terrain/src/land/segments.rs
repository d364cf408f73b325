//! Finding the pieces of a river or a road that are near some points.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{greater, lesser};

/// The side of a bucket, in cells.
const BUCKET: IVec2 = IVec2::splat(128);

/// A rectangle of cells, with both corners included.
#[derive(Clone, Copy)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    /// Returns the area within `margin` cells of the rectangle that has two opposite corners.
    pub fn around(first: IVec2, second: IVec2, margin: i32) -> Self {
        Self { min: first.min(second) - margin, max: first.max(second) + margin }
    }

    /// Returns the squares of a grid that the area overlaps.
    pub fn squares(self, side: IVec2) -> impl Iterator<Item = IVec2> {
        let [low, high] = [self.min, self.max].map(|it| it.div_euclid(side));
        (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
    }

    fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

/// Segments, each with the area that it affects.
pub struct SegmentIndex<T> {
    segments: Vec<(Area, T)>,
    buckets: FxHashMap<IVec2, Vec<u32>>,
}

impl<T> SegmentIndex<T> {
    pub fn new(segments: Vec<(Area, T)>) -> Self {
        let mut buckets = FxHashMap::<_, Vec<_>>::default();
        for (index, (area, _)) in (0..).zip(&segments) {
            area.squares(BUCKET).for_each(|bucket| buckets.entry(bucket).or_default().push(index));
        }
        Self { segments, buckets }
    }

    /// Returns the segments that affect an area, in their order.
    pub fn near(&self, area: Area) -> impl Iterator<Item = &T> {
        let listed = area.squares(BUCKET).filter_map(|bucket| self.buckets.get(&bucket)).flatten();
        let mut indices =
            Vec::from_iter(listed.filter(|&&it| self.segments[it as usize].0.overlaps(area)));
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|&index| &self.segments[index as usize].1)
    }

    /// Returns the most segments that are near any one place.
    pub fn most_crowded(&self) -> usize {
        self.buckets.values().map(Vec::len).max().unwrap_or(0)
    }
}

/// Returns how far along a segment its nearest point to (x, z) is, from 0 to 1, and the distance to that.
/// The segment starts at the origin.
#[inline(always)]
pub fn project(along: Vec2, x: f32, z: f32) -> (f32, f32) {
    let scale = 1.0 / (along.length_squared() + 1e-6);
    let share = lesser(greater((x * along.x + z * along.y) * scale, 0.0), 1.0);
    let [x, z] = [x - share * along.x, z - share * along.y];
    (share, (x * x + z * z).sqrt())
}

/// Rises from 0 to 1 as a value that is not negative does, with zero slope at both ends.
#[inline(always)]
pub fn eased(value: f32) -> f32 {
    let share = lesser(value, 1.0);
    share * share * (3.0 - 2.0 * share)
}
