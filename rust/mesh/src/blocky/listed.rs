//! The faces of chunks that the masks alone cannot mesh: those with see-through cells, and those on
//! the edge of the world.
//!
//! The masks first count every type as solid. See-through cells are taken out of them here, and the
//! faces of each surface are then listed for the merge step.

use bytemuck::Zeroable;
use fearless_simd::Simd;
use fearless_simd::prelude::*;
use quarry_voxel::{BlockTable, CellBox, ROWS, SIDE, Transparency};

use super::masks::{Masks, load};
use crate::{PADDED, PaddedTypes};

#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Listed {
    /// For each direction, bit rows numbered `n * 32 + v`.
    pub faces: [[u32; ROWS]; 6],
    /// For each transparency, its cells in each padded row, as `[y][z]`.
    cells: [[[u64; PADDED]; PADDED]; 3],
}

impl Listed {
    /// Sorts the solid cells by transparency, and leaves the opaque ones in the y and z masks.
    #[inline(always)]
    pub fn sort<S: Simd>(
        &mut self,
        simd: S,
        types: &PaddedTypes,
        table: &BlockTable,
        masks: &mut Masks,
    ) {
        let [_, along_y, along_z] = &mut masks.axes;
        for y in 0..PADDED {
            for z in 0..PADDED {
                let row = &types.0[y][z];
                let mut doubtful = table.see_through().candidates(load(simd, row, 0)).to_bitmask()
                    | table.see_through().candidates(load(simd, row, 2)).to_bitmask() << 2;
                let mut sorted = [along_y.solid[y][z] & !doubtful, 0, 0];
                while doubtful != 0 {
                    let x = doubtful.trailing_zeros();
                    sorted[table.transparency(row[x as usize]) as usize] |= 1 << x;
                    doubtful &= doubtful - 1;
                }
                (along_y.solid[y][z], along_z.solid[z][y]) = (sorted[0], sorted[0]);
                (0..3).for_each(|kind| self.cells[kind][y][z] = sorted[kind]);
            }
        }
    }

    /// Lists the faces of one transparency's cells within a box, and returns whether there are any.
    /// A face is hidden by an opaque cell, or by one of its own type.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        types: &PaddedTypes,
        kind: Transparency,
        own: CellBox,
    ) -> bool {
        self.faces.as_flattened_mut().fill(0);
        let (own_cells, opaque) =
            (&self.cells[kind as usize], &self.cells[Transparency::Opaque as usize]);
        let within = own.x_bits();
        let mut any = 0;
        for y in own.min.y as usize..own.max.y as usize {
            for z in own.min.z as usize..own.max.z as usize {
                let cells = (own_cells[y + 1][z + 1] >> 1) as u32 & within;
                if cells == 0 {
                    continue;
                }
                let row = load(simd, &types.0[y + 1][z + 1], 1);
                let ahead = [(2, 1, 1), (0, 1, 1), (1, 2, 1), (1, 0, 1), (1, 1, 2), (1, 1, 0)];
                for (direction, (i, j, k)) in ahead.into_iter().enumerate() {
                    let same = row.simd_eq(load(simd, &types.0[y + j][z + k], i)).to_bitmask();
                    let mut shown = cells & !(same | opaque[y + j][z + k] >> i) as u32;
                    any |= shown;
                    let faces = &mut self.faces[direction];
                    match direction / 2 {
                        1 => faces[y * SIDE + z] = shown,
                        2 => faces[z * SIDE + y] = shown,
                        _ => {
                            while shown != 0 {
                                faces[shown.trailing_zeros() as usize * SIDE + y] |= 1 << z;
                                shown &= shown - 1;
                            }
                        }
                    }
                }
            }
        }
        any != 0
    }
}
