//! A chunk's types with the ring of cells around it: all that the blocky mesher reads.

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{AIR, CellBox, Chunk, SIDE, Transparency, TypeId, row_index};

use crate::Transparencies;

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

    /// Whether the chunk is of one solid type, and each of the six that face it hides all its faces.
    pub fn is_buried(&self, table: &Transparencies) -> bool {
        let own = self.0[Self::CENTER].uniform_type();
        let hides = |t| t != AIR && (Some(t) == own || table.get(t) == Transparency::Opaque);
        let hides = |at: usize| self.0[at].uniform_type().is_some_and(hides);
        [0, 1, 3, 9]
            .into_iter()
            .all(|step| hides(Self::CENTER - step) && hides(Self::CENTER + step))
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

    /// Repeats the outermost cells of a world beyond its sides, so that those have no faces and cast
    /// no shade. The world is measured from the chunk's corner, and has some of its cells.
    pub fn extend_sides(&mut self, world: CellBox) {
        let [first, last] = [world.min, world.max - 1]
            .map(|c| (c + HALO).clamp(IVec3::ZERO, IVec3::splat(PADDED as i32 - 1)).as_usizevec3());
        if [first.x, first.z, last.x, last.z] == [0, 0, PADDED - 1, PADDED - 1] {
            return;
        }
        for layer in self.0.iter_mut() {
            for z in 0..PADDED {
                let row = layer[z.clamp(first.z, last.z)];
                layer[z] = std::array::from_fn(|x| row[x.clamp(first.x, last.x)]);
            }
        }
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
