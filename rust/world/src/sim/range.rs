//! Where blocks are simulated: within some distance of any anchor.

use glam::{DVec3, IVec3};
use quarry_voxel::{CHUNK, CellBox, cell_at, chunk_of};

/// The furthest from an anchor that blocks are simulated, in cells.
pub const MAX_SIMULATION_DISTANCE: f64 = 512.0;

/// Spheres around the anchors, in cells.
#[derive(Clone, Default)]
pub struct Range {
    anchors: Vec<DVec3>,
    distance: f64,
}

/// All that decides [`Range::chunks`], which changes far less often than the anchors move.
#[derive(Default, PartialEq)]
pub struct RangeKey {
    anchor_chunks: Vec<IVec3>,
    distance: f64,
}

impl Range {
    pub fn set(&mut self, anchors: impl Iterator<Item = DVec3>, distance: f64) {
        self.anchors.clear();
        self.anchors.extend(anchors);
        self.distance = distance.min(MAX_SIMULATION_DISTANCE);
    }

    /// Returns whether a cell's centre is in range.
    pub fn contains(&self, cell: IVec3) -> bool {
        self.anchors.iter().any(|&anchor| self.is_near(anchor, cell.as_dvec3() + 0.5))
    }

    /// Returns whether any part of a chunk is in range.
    pub fn reaches(&self, chunk: IVec3) -> bool {
        let CellBox { min, max } = CellBox::of_chunk(chunk);
        self.anchors.iter().any(|&at| self.is_near(at, at.clamp(min.as_dvec3(), max.as_dvec3())))
    }

    /// Returns whether one anchor has every cell of a box in range.
    pub fn encloses(&self, cells: CellBox) -> bool {
        let [low, high] = [cells.min.as_dvec3() + 0.5, cells.max.as_dvec3() - 0.5];
        let farthest = |anchor: DVec3| DVec3::select(anchor.cmplt(low.midpoint(high)), high, low);
        self.anchors.iter().any(|&anchor| self.is_near(anchor, farthest(anchor)))
    }

    fn is_near(&self, anchor: DVec3, point: DVec3) -> bool {
        anchor.distance_squared(point) < self.distance * self.distance
    }

    /// Returns whether another range has the same distance, and its anchors in the same cells.
    pub fn is_like(&self, other: &Self) -> bool {
        let cell = |anchor: &DVec3| cell_at(*anchor);
        self.distance == other.distance
            && self.anchors.iter().map(cell).eq(other.anchors.iter().map(cell))
    }

    pub fn key(&self) -> RangeKey {
        let anchor_chunks = self.anchors.iter().map(|&anchor| chunk_of(cell_at(anchor))).collect();
        RangeKey { anchor_chunks, distance: self.distance }
    }
}

impl RangeKey {
    /// Returns the chunks of a world that may be in range, each with its squared distance in chunks
    /// from an anchor's. One that is near several anchors comes several times.
    pub fn chunks(&self, world: CellBox) -> impl Iterator<Item = (IVec3, i32)> {
        let reach = self.distance / f64::from(CHUNK);
        self.anchor_chunks.iter().flat_map(move |&center| {
            let around = CellBox::sized(center, IVec3::ONE).grown(reach.ceil() as i32);
            around.intersection(world.chunks()).iter().filter_map(move |chunk| {
                let gap = ((chunk - center).abs() - 1).max(IVec3::ZERO);
                (gap.as_dvec3().length() < reach).then(|| (chunk, chunk.distance_squared(center)))
            })
        })
    }
}
