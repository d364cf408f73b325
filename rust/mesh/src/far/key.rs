//! Where a tile is, in the tree of all tiles.

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox};

use super::{FINEST, TEXELS};

/// The coarsest level of the mip chain.
pub const COARSEST: u8 = 9;
/// The level whose texels are as wide as chunks. Coarser levels are made from the level
/// before, and not from cells.
pub const CHUNK_LEVEL: u8 = CHUNK.ilog2() as u8;
/// The offsets of a tile's four children.
pub const QUARTERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// Identifies a tile of distant terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileKey {
    /// The tile's level. Its texels are 2^level cells a side.
    pub level: u8,
    /// The tile's x and z, counted in tiles of its level.
    pub at: IVec2,
}

impl TileKey {
    /// Returns the tile of a level that contains a cell, given the cell's x and z.
    pub fn over(cell: IVec2, level: u8) -> Self {
        Self { level, at: cell >> (TEXELS << level).ilog2() as i32 }
    }

    /// Returns the tile of every level that contains a cell, finest first.
    pub fn all_over(cell: IVec2) -> impl Iterator<Item = Self> {
        (FINEST..=COARSEST).map(move |level| Self::over(cell, level))
    }

    /// Returns the tiles of a level that overlap a box of cells, row by row.
    pub fn covering(cells: CellBox, level: u8) -> impl Iterator<Item = Self> {
        let [first, last] = [cells.min, cells.max - 1].map(|cell| Self::over(cell.xz(), level).at);
        let rows = (first.y..=last.y).filter(move |_| !cells.is_empty());
        rows.flat_map(move |z| {
            (first.x..=last.x).map(move |x| Self { level, at: IVec2::new(x, z) })
        })
    }

    /// Returns the number of cells along the tile's side.
    pub fn side(self) -> i32 {
        TEXELS << self.level
    }

    /// Returns the cell that the tile's mesh is relative to.
    pub fn corner(self) -> IVec3 {
        IVec3::new(self.at.x, 0, self.at.y) * self.side()
    }

    /// Returns the cells of a world that the tile covers.
    pub fn cells(self, world: CellBox) -> CellBox {
        let from = self.corner();
        let to = self.corner() + self.side();
        CellBox::new(from.with_y(world.min.y), to.with_y(world.max.y)).intersection(world)
    }

    /// Returns the finer tile that covers one of this tile's [`QUARTERS`].
    pub fn child(self, quarter: IVec2) -> Self {
        Self { level: self.level - 1, at: self.at * 2 + quarter }
    }

    /// Returns the four tiles that make up this one, or none at the finest level.
    pub fn children(self) -> impl Iterator<Item = Self> {
        QUARTERS.into_iter().filter(move |_| self.level > FINEST).map(move |it| self.child(it))
    }

    /// Returns every coarser tile that contains this one, finest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        Self::all_over(self.corner().xz()).filter(move |other| other.level > self.level)
    }

    /// Returns a sort key that puts tiles in a fixed order.
    pub fn order(&self) -> (u8, i32, i32) {
        (self.level, self.at.y, self.at.x)
    }
}
