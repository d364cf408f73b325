//! A chunk's types with the ring of cells around it: all that the blocky mesher reads.

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{AIR, Chunk, SIDE, TypeId, row_index};

/// How many cells beyond a chunk its mesh depends on, diagonals included.
pub const HALO: i32 = 1;
/// Cells along the side of a chunk with its halo.
pub const PADDED: usize = SIDE + 2 * HALO as usize;

/// A chunk amid the 26 around it: x fastest, then z, then y.
#[derive(Clone, Copy)]
pub struct Neighborhood<'a>(pub [&'a Chunk; 27]);

impl Neighborhood<'_> {
    /// Where the chunk itself is in the list.
    pub const CENTER: usize = 13;

    /// The coordinates of a chunk's neighbourhood, in order.
    pub fn coordinates(chunk: IVec3) -> [IVec3; 27] {
        std::array::from_fn(|i| {
            chunk + IVec3::new(i as i32 % 3, i as i32 / 9, i as i32 / 3 % 3) - 1
        })
    }

    /// Whether the chunk and the six that face it are each solid with one type, so it has no faces.
    pub fn is_buried(&self) -> bool {
        let solid = |at: usize| self.0[at].uniform_type().is_some_and(|t| t != AIR);
        [0, 1, 3, 9]
            .into_iter()
            .all(|step| solid(Self::CENTER - step) && solid(Self::CENTER + step))
    }
}

/// The types of a chunk and its halo, as `[y][z][x]`. The chunk's first cell is at `[1][1][1]`.
#[derive(Clone)]
pub struct PaddedTypes(pub Box<[[[TypeId; PADDED]; PADDED]; PADDED]>);

impl Default for PaddedTypes {
    fn default() -> Self {
        Self(Box::new([[[AIR; PADDED]; PADDED]; PADDED]))
    }
}

impl PaddedTypes {
    /// Replaces every cell with those of a chunk and its neighbours.
    pub fn gather(&mut self, level: Level, chunks: &Neighborhood) {
        dispatch!(level, _ => self.gather_rows(chunks));
    }

    #[inline(always)]
    fn gather_rows(&mut self, chunks: &Neighborhood) {
        // Which of three chunks a padded coordinate falls in, and where.
        let split = |padded: usize| (padded.div_ceil(SIDE), (padded + SIDE - 1) % SIDE);
        for (y, layer) in self.0.iter_mut().enumerate() {
            for (z, types) in layer.iter_mut().enumerate() {
                let ((chunk_y, y), (chunk_z, z)) = (split(y), split(z));
                let (west, row) = (chunk_y * 9 + chunk_z * 3, row_index(y, z));
                types[0] = chunks.0[west].type_at(row, SIDE - 1);
                types[1..=SIDE].copy_from_slice(&chunks.0[west + 1].types(row));
                types[SIDE + 1] = chunks.0[west + 2].type_at(row, 0);
            }
        }
    }
}
