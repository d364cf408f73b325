//! A chunk's types with the ring of cells around it: all that the blocky mesher reads.

use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, CellBox, Form, SIDE, TypeId, row_index};

use crate::Neighborhood;
use crate::neighborhood::extend_sides;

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
        dispatch!(level, _ => self.gather_rows(chunks));
    }

    /// Repeats the outermost cells of a world beyond its sides, so that those have no faces and cast
    /// no shade. The world is measured from the chunk's corner, and has some of its cells.
    pub fn extend_sides(&mut self, world: CellBox) {
        extend_sides::<_, PADDED>(self.0.as_flattened_mut().as_flattened_mut(), world);
    }

    /// Turns the ground to air, and leaves what the smooth style draws as cubes.
    pub fn take_out_ground(&mut self, level: Level, blocks: &BlockTable) {
        let cells = self.0.as_flattened_mut().as_flattened_mut();
        let keep_cube = |id: &mut TypeId| *id *= TypeId::from(blocks.form(*id) != Form::Ground);
        let (runs, rest) = cells.as_chunks_mut::<SIDE>();
        rest.iter_mut().for_each(keep_cube);
        dispatch!(level, simd => for run in runs {
            if blocks.non_ground().candidates(u16x32::load_array_ref(simd, run)).any_true() {
                run.iter_mut().for_each(keep_cube);
            } else {
                *run = [AIR; SIDE];
            }
        });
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
