//! A chunk's types with the ring of cells around it: all that the blocky mesher reads.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, CellBox, Channel, SIDE, TypeId};

use crate::Neighborhood;
use crate::neighborhood::{extend_sides, prefetch};
use crate::palette::Palette;

/// How many cells beyond a chunk its mesh depends on, diagonals included.
pub const HALO: i32 = 1;
/// Cells along the side of a chunk with its halo.
pub const PADDED: usize = SIDE + 2 * HALO as usize;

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
        let strips = chunks.strips::<{ HALO as usize }>();
        prefetch(&strips, &[Channel::Type]);
        let padded = self.0.as_flattened_mut();
        dispatch!(level, _ => for strip in &strips {
            for (rows, target) in strip.layers() {
                strip.chunks.copy_types(rows, &mut padded[target..]);
            }
        });
    }

    /// Repeats the outermost cells of a world beyond its sides, so that those have no faces and cast
    /// no shade. `world` is relative to the chunk's corner, and must overlap the chunk.
    pub fn extend_sides(&mut self, world: CellBox) {
        extend_sides::<_, PADDED>(self.0.as_flattened_mut().as_flattened_mut(), world);
    }

    /// Turns the ground to air, and leaves what the smooth style draws as cubes.
    pub fn take_out_ground(&mut self, level: Level, table: &BlockTable) {
        let cells = self.0.as_flattened_mut().as_flattened_mut();
        dispatch!(level, simd => {
            let cubes = Palette::non_ground(simd, table, cells, PADDED);
            // The last run overlaps the one before it, which does no harm.
            for run in 0..cells.len().div_ceil(SIDE) {
                let start = (run * SIDE).min(cells.len() - SIDE);
                let run = &mut cells[start..][..SIDE];
                let types = u16x32::from_slice(simd, run);
                cubes.members(types).select(types, u16x32::splat(simd, AIR)).store_slice(run);
            }
        });
    }

    /// Returns the cells as one list: x fastest, then z, then y.
    #[inline(always)]
    pub(super) fn as_flattened(&self) -> &[TypeId] {
        self.0.as_flattened().as_flattened()
    }
}
