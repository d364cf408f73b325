//! A set of the parts of one far tile.

use std::ops::{BitAnd, BitOr, Not};

use glam::{IVec2, Vec3Swizzles};
use quarry_mesh::far::TEXELS;
use quarry_voxel::CellBox;

use quarry_mesh::far::{CHUNK_LEVEL, TileKey};

/// A part is a column of chunks, or a texel if that is wider. There is a row of bits for each z.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DirtyMask(pub [u32; TEXELS as usize]);

impl DirtyMask {
    /// Returns the parts of a tile that have any of some cells.
    pub fn of(key: TileKey, cells: CellBox) -> Self {
        let cells = key.cells(cells);
        let mut mask = Self::default();
        if !cells.is_empty() {
            let part = |cell: glam::IVec3| {
                (cell - key.corner()).xz() >> i32::from(key.level.max(CHUNK_LEVEL))
            };
            let from: IVec2 = part(cells.min);
            let to: IVec2 = part(cells.max - 1) + 1;
            mask.0[from.y as usize..to.y as usize].fill(((1_u64 << to.x) - (1 << from.x)) as u32);
        }
        mask
    }

    /// Returns the parts of a tile that have any of some chunks.
    pub fn of_chunks(key: TileKey, chunks: impl IntoIterator<Item = glam::IVec3>) -> Self {
        let masks = chunks.into_iter().map(|at| Self::of(key, CellBox::of_chunk(at)));
        masks.fold(Self::default(), BitOr::bitor)
    }

    /// Returns the parts of the set that are in one row.
    pub fn row(self, z: usize) -> Self {
        Self(std::array::from_fn(|at| if at == z { self.0[at] } else { 0 }))
    }

    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// Returns the x and z of each part.
    pub fn iter(self) -> impl Iterator<Item = IVec2> {
        let rows = (0..).zip(self.0).filter(|&(_, row)| row != 0);
        rows.flat_map(|(z, row)| {
            (0..TEXELS).filter(move |x| row >> x & 1 == 1).map(move |x| IVec2::new(x, z))
        })
    }
}

impl BitOr for DirtyMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] | other.0[z]))
    }
}

impl BitAnd for DirtyMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & other.0[z]))
    }
}

impl Not for DirtyMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|row| !row))
    }
}
