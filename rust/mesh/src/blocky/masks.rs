//! Step one: from types to rows of bits, laid out for each axis in turn.

use std::ops::{BitAnd, BitXor, Shl, Shr};

use bytemuck::Zeroable;
use fearless_simd::{mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, SIDE};

use crate::{PADDED, PaddedTypes};

/// The bit rows for faces along one axis, as `[n][v]`.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct AxisMasks {
    /// The cells of the chunk whose type is that of the cell at `u - 1`.
    pub same_u: [[u32; SIDE]; SIDE],
    /// Those whose type is that of the cell at `v - 1`. The first row has none.
    pub same_v: [[u32; SIDE]; SIDE],
    /// The opaque cells, with the halo: 34 bits in each of 34 x 34 rows.
    pub solid: [[u64; PADDED]; PADDED],
}

#[derive(Zeroable)]
pub struct Masks {
    /// By the axis of the normal.
    pub axes: [AxisMasks; 3],
}

impl Masks {
    /// Fills the y and z axes, whose bits run along x as the types do. The x axis gets its
    /// comparisons too, still to be turned. Returns whether any cell may be see-through.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, simd: S, cells: &PaddedTypes, table: &BlockTable) -> bool {
        let mut in_doubt = mask16x32::splat(simd, false);
        let [along_x, along_y, along_z] = &mut self.axes;
        let cells = &*cells.0;
        for y in 0..PADDED {
            for z in 0..PADDED {
                let row = &cells[y][z];
                let (before, after) = (load(simd, row, 0), load(simd, row, 2));
                let solid = before.simd_ne(AIR).to_bitmask() | after.simd_ne(AIR).to_bitmask() << 2;
                in_doubt |=
                    table.see_through().candidates(before) | table.see_through().candidates(after);
                along_y.solid[y][z] = solid;
                along_z.solid[z][y] = solid;

                let (own_y, own_z) = (y.wrapping_sub(1), z.wrapping_sub(1));
                if own_y >= SIDE || own_z >= SIDE {
                    continue;
                }
                let own = load(simd, row, 1);
                let same_x = own.simd_eq(before).to_bitmask() as u32;
                let same_y = own.simd_eq(load(simd, &cells[y - 1][z], 1)).to_bitmask() as u32;
                let same_z = own.simd_eq(load(simd, &cells[y][z - 1], 1)).to_bitmask() as u32;
                along_y.same_u[own_y][own_z] = same_x;
                along_y.same_v[own_y][own_z] = same_z;
                along_z.same_u[own_z][own_y] = same_x;
                along_z.same_v[own_z][own_y] = same_y;
                along_x.same_u[own_z][own_y] = same_z;
            }
        }
        in_doubt.any_true()
    }

    /// Fills the x axis, by exchanging layers and bits of the z axis, which completes the masks.
    #[inline(always)]
    pub fn turn_for_x(&mut self) {
        let [along_x, _, along_z] = &mut self.axes;
        along_x.same_v = along_z.same_v;
        transpose(&mut along_x.same_u, |mask| mask as u32);
        transpose(&mut along_x.same_v, |mask| mask as u32);

        // 34 x 34 bits are a 32 x 32 block, two more bits in each of its layers, which are turned
        // with it into the high halves, and two more layers, which are added bit by bit.
        along_x.solid = along_z.solid;
        transpose(&mut along_x.solid[..SIDE], |mask| mask);
        let [.., last, halo] = &along_z.solid;
        for x in (0..PADDED).rev() {
            let block = along_x.solid[x % SIDE];
            for y in 0..PADDED {
                let first_32 = block[y] >> (x / SIDE * SIDE) & 0xffff_ffff;
                along_x.solid[x][y] =
                    first_32 | (last[y] >> x & 1) << 32 | (halo[y] >> x & 1) << 33;
            }
        }
        for axis in &mut self.axes {
            for layer in &mut axis.same_v {
                layer[0] = 0;
            }
        }
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &[u16; PADDED], from: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &row[from..from + SIDE])
}

/// Exchanges the layer index with the bit index, in each 32 bits of each lane, by swapping ever
/// smaller blocks across the diagonal.
#[inline(always)]
fn transpose<T, const LANES: usize>(layers: &mut [[T; LANES]], narrow: impl Fn(u64) -> T)
where
    T: Copy + BitAnd<Output = T> + BitXor<Output = T>,
    T: Shl<usize, Output = T> + Shr<usize, Output = T>,
{
    for size in [16, 8, 4, 2, 1] {
        // `size` ones, then `size` zeros, and so on.
        let low_blocks = narrow(u64::MAX / ((1 << size) + 1));
        for pair in layers.chunks_exact_mut(2 * size) {
            let (first, second) = pair.split_at_mut(size);
            for (a, b) in first.iter_mut().zip(second) {
                for lane in 0..LANES {
                    let swapped = (a[lane] >> size ^ b[lane]) & low_blocks;
                    a[lane] = a[lane] ^ swapped << size;
                    b[lane] = b[lane] ^ swapped;
                }
            }
        }
    }
}
