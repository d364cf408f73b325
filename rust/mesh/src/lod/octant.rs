//! Where an octant is, in the octree of all chunks.

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, SIDES};

/// The coarsest level. Its halo of two texels is as deep as a chunk.
pub const MAX_LEVEL: u8 = 4;

/// A cube of chunks that is drawn as one. At level 0 it is a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Octant {
    /// The octant is 2^level chunks a side.
    pub level: u8,
    /// Its position, counted in octants of its level.
    pub at: IVec3,
}

impl From<IVec3> for Octant {
    fn from(chunk: IVec3) -> Self {
        Self { level: 0, at: chunk }
    }
}

impl Octant {
    /// Returns the octant of a level that contains a chunk.
    #[inline]
    pub fn over(chunk: IVec3, level: u8) -> Self {
        Self { level, at: chunk >> i32::from(level) }
    }

    /// Returns the octants of a level that overlap a box of chunks.
    pub fn covering(chunks: CellBox, level: u8) -> impl Iterator<Item = Self> {
        let [first, last] = [chunks.min, chunks.max - 1].map(|it| Self::over(it, level).at);
        let all = if chunks.is_empty() { chunks } else { CellBox::new(first, last + 1) };
        all.iter().map(move |at| Self { level, at })
    }

    /// Returns how many chunks it has along a side, which is also how many cells a texel has.
    #[inline]
    pub fn scale(self) -> i32 {
        1 << self.level
    }

    /// Returns the cell that its meshes are relative to.
    #[inline]
    pub fn corner(self) -> IVec3 {
        self.at << (i32::from(self.level) + CHUNK.ilog2() as i32)
    }

    /// Returns the box of its chunks.
    #[inline]
    pub fn chunks(self) -> CellBox {
        let min = self.at << i32::from(self.level);
        CellBox { min, max: min + self.scale() }
    }

    /// Returns the box of its cells.
    #[inline]
    pub fn cells(self) -> CellBox {
        CellBox { min: self.corner(), max: self.corner() + CHUNK * self.scale() }
    }

    /// Returns the octant of the next level that contains it.
    #[inline]
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at >> 1 }
    }

    /// Returns every coarser octant that contains it, finest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        (self.level + 1..=MAX_LEVEL).map(move |level| Self::over(self.chunks().min, level))
    }

    /// Returns the eight octants that make it up, or none at level 0.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let count = if self.level == 0 { 0 } else { 8 };
        let offset = |index: i32| IVec3::new(index & 1, index >> 2, index >> 1 & 1);
        (0..count).map(move |it| Self { level: self.level - 1, at: self.at * 2 + offset(it) })
    }

    /// Returns the octant of its level on one of its [`SIDES`].
    #[inline]
    pub fn beside(self, side: usize) -> Self {
        Self { at: self.at + SIDES[side], ..self }
    }

    /// Returns whether one of its [`SIDES`] is part of its parent's.
    pub fn is_outer_side(self, side: usize) -> bool {
        self.beside(side).parent() != self.parent()
    }

    /// Returns a sort key that puts octants in a fixed order.
    pub fn order(&self) -> (u8, [i32; 3]) {
        (self.level, self.at.to_array())
    }
}
