//! The shapes in which chunks are wanted.

use std::ops::Range;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, cell_at, chunk_of};

/// The furthest that an anchor can see, in cells.
pub const MAX_VIEW_DISTANCE: f64 = 2048.0;
/// The most cells of the world that one area can hold.
pub const MAX_AREA_CELLS: u64 = 1 << 30;

/// Anchors count as boxes of this side, so that the plan changes only when one leaves its box.
const SNAP: i32 = 8;
/// A chunk stays until it is this far outside a view, so that hovering at a border unloads nothing.
const MARGIN: i32 = 16;

/// A reason to load chunks. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interest {
    /// A disc around a point, reaching as far up and down.
    Anchor {
        /// The point.
        center: DVec3,
        /// The disc's radius, up to [`MAX_VIEW_DISTANCE`].
        radius: f64,
    },
    /// A box, of up to [`MAX_AREA_CELLS`].
    Area(CellBox),
}

/// The chunks of a world that are within `radius` of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterestVolume {
    core: CellBox,
    radius: i32,
    margin: i32,
    /// The chunks of the whole world.
    world: CellBox,
    /// The box of chunks around the volume.
    chunks: CellBox,
}

impl InterestVolume {
    /// Returns the volume of an interest, unless that wants nothing. An anchor sees no further than `reach`.
    pub fn new(interest: Interest, bounds: CellBox, reach: i32) -> Option<Self> {
        let (core, radius, margin) = match interest {
            Interest::Anchor { center, radius } if radius > 0.0 && center.is_finite() => {
                let core = CellBox::sized(cell_at(center) & -SNAP, IVec3::splat(SNAP));
                (core, (radius.ceil() as i32).min(reach), MARGIN)
            }
            Interest::Anchor { .. } => return None,
            Interest::Area(cells) => (cells.intersection(bounds), 0, 0),
        };
        (!core.is_empty()).then(|| Self::around(core, radius, margin, bounds.chunks()))
    }

    fn around(core: CellBox, radius: i32, margin: i32, world: CellBox) -> Self {
        let chunks = core.grown(radius).chunks().intersection(world);
        Self { core, radius, margin, world, chunks }
    }

    /// Returns the box that the volume is centred on.
    pub fn core(&self) -> CellBox {
        self.core
    }

    /// Returns whether the volume is an anchor's, and not an area's.
    pub fn is_anchor(&self) -> bool {
        self.radius > 0
    }

    /// Returns how many cells it reaches beyond its core.
    pub fn radius(&self) -> i32 {
        self.radius
    }

    /// Returns whether it has any of a box of chunks.
    pub fn overlaps(&self, chunks: CellBox) -> bool {
        let shared = chunks.intersection(self.chunks);
        let nearest = || chunk_of(self.core.min).clamp(shared.min, shared.max - 1).xz();
        !shared.is_empty() && !self.heights(nearest()).is_empty()
    }

    /// Returns the volume within which chunks stay once they are loaded.
    pub fn with_margin(self) -> Self {
        Self::around(self.core, self.radius + self.margin, self.margin, self.world)
    }

    /// Returns a box of chunks around the volume.
    pub fn chunks(&self) -> CellBox {
        self.chunks
    }

    /// Returns the heights of its chunks in one column.
    pub fn heights(&self, column: IVec2) -> Range<i32> {
        let first = column * CHUNK;
        let (before, after) = (self.core.min.xz() - first - CHUNK, first - self.core.max.xz());
        let gap = (before.max(after) + 1).max(IVec2::ZERO).as_i64vec2();
        let chunks = self.chunks();
        let is_in_world = chunks.contains(IVec3::new(column.x, chunks.min.y, column.y));
        if !is_in_world || gap.length_squared() > i64::from(self.radius).pow(2) {
            return 0..0;
        }
        chunks.min.y..chunks.max.y
    }

    /// Returns the offset in cells from the volume's centre to a chunk's.
    pub fn offset(&self, chunk: IVec3) -> DVec3 {
        let middle = (self.core.min.as_dvec3() + self.core.max.as_dvec3()) / 2.0;
        (chunk.as_dvec3() + 0.5) * f64::from(CHUNK) - middle
    }
}
