//! Step one: from types to rows of bits, laid out for each axis in turn.

use std::ops::{BitAnd, BitXor, Shl, Shr};

use bytemuck::Zeroable;
use fearless_simd::{mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, SIDE, TypeId};

use crate::palette::{FirstCells, Palette, TypeClass, occupied};
use crate::{PADDED, PaddedTypes};

/// Stands in for the layer below the lowest.
static AIR_LAYER: [[TypeId; PADDED]; PADDED] = [[AIR; PADDED]; PADDED];

/// A set of the cells of a chunk and its halo: 34 bits in each of 34 x 34 rows.
pub type PaddedBits = [[u64; PADDED]; PADDED];

/// The bit rows for faces along one axis, as `[n][v]`. Air has no faces, so its bits in `same_u` and
/// `same_v` are never used, and may be stale.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct AxisMasks {
    /// The cells of the chunk whose type is that of the cell at `u - 1`.
    pub same_u: [[u32; SIDE]; SIDE],
    /// The cells whose type is that of the cell at `v - 1`. The first row has none.
    pub same_v: [[u32; SIDE]; SIDE],
    /// The opaque cubes.
    pub solid: PaddedBits,
}

/// The bit rows of a chunk, for faces along all three axes.
#[derive(Zeroable)]
pub struct Masks {
    /// Indexed by the axis of the normal.
    pub axes: [AxisMasks; 3],
}

impl Masks {
    /// Fills the y and z axes, whose bits run along x as the types do, taking every block as opaque.
    /// The x axis gets its comparisons too, still to be transposed. Returns the types that are no opaque cubes.
    #[inline(always)]
    pub fn scan<'a, S: Simd>(
        &mut self,
        simd: S,
        cells: &PaddedTypes,
        table: &'a BlockTable,
    ) -> Palette<'a> {
        let has_see_through_types = table.has_see_through();
        let mut firsts = FirstCells::new();
        let [along_x, along_y, along_z] = &mut self.axes;
        for y in 0..PADDED {
            let layer_below = if y == 0 { &AIR_LAYER } else { &cells.ids[y - 1] };
            let mut previous_row = PaddedRow::load(simd, &AIR_LAYER[0]);
            for (z, row_below) in layer_below.iter().enumerate() {
                let row = PaddedRow::load(simd, &cells.ids[y][z]);
                let solid = row.occupied_bits();
                along_y.solid[y][z] = solid;
                along_z.solid[z][y] = solid;

                let previous = std::mem::replace(&mut previous_row, row);
                if solid == 0 {
                    continue;
                }

                let own = load(simd, &cells.ids[y][z], 1);
                let same_x = own.simd_eq(row.start).to_bitmask();
                let same_y = own.simd_eq(load(simd, row_below, 1)).to_bitmask();
                let same_z = row.equal_bits(previous);
                if has_see_through_types {
                    let repeats = (same_x | same_y) << 1 | same_z;
                    firsts.push((y * PADDED + z) * PADDED, solid & !repeats);
                }

                let own_y = y.wrapping_sub(1);
                let own_z = z.wrapping_sub(1);
                if own_y < SIDE && own_z < SIDE {
                    along_y.same_u[own_y][own_z] = same_x as u32;
                    along_y.same_v[own_y][own_z] = (same_z >> 1) as u32;
                    along_z.same_u[own_z][own_y] = same_x as u32;
                    along_z.same_v[own_z][own_y] = same_y as u32;
                    along_x.same_u[own_z][own_y] = (same_z >> 1) as u32;
                }
            }
        }
        firsts.palette(table, TypeClass::SeeThrough, cells.as_flattened())
    }

    /// Fills the x axis, by exchanging layers and bits of the z axis, which completes the masks.
    #[inline(always)]
    pub fn transpose_for_x(&mut self) {
        let [along_x, _, along_z] = &mut self.axes;
        along_x.same_v = along_z.same_v;
        transpose(&mut along_x.same_u, |mask| mask as u32);
        transpose(&mut along_x.same_v, |mask| mask as u32);

        // 34 x 34 bits are a 32 x 32 block, two more bits in each of its layers, which are
        // transposed with it into the high halves, and two more layers, added bit by bit.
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

/// The 34 types of a padded row, as two vectors that overlap.
#[derive(Clone, Copy)]
pub struct PaddedRow<S: Simd> {
    start: u16x32<S>,
    end: u16x32<S>,
}

impl<S: Simd> PaddedRow<S> {
    #[inline(always)]
    pub fn load(simd: S, row: &[TypeId; PADDED]) -> Self {
        Self { start: load(simd, row, 0), end: load(simd, row, PADDED - SIDE) }
    }

    /// Returns a bit for each cell that holds a block of any type.
    #[inline(always)]
    fn occupied_bits(self) -> u64 {
        join_bits(occupied(self.start), occupied(self.end))
    }

    /// Returns a bit for each cell whose type is in a palette.
    #[inline(always)]
    pub fn member_bits(self, palette: &Palette) -> u64 {
        join_bits(palette.members(self.start), palette.members(self.end))
    }

    /// Returns a bit for each cell that has the same type in another row.
    #[inline(always)]
    fn equal_bits(self, other: Self) -> u64 {
        join_bits(self.start.simd_eq(other.start), self.end.simd_eq(other.end))
    }
}

/// Returns the 34 bits of a padded row, given the masks of its two vectors.
#[inline(always)]
fn join_bits<S: Simd>(start: mask16x32<S>, end: mask16x32<S>) -> u64 {
    start.to_bitmask() | end.to_bitmask() << (PADDED - SIDE)
}

/// Loads 32 types of a padded row, starting at `from`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &[u16; PADDED], from: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &row[from..from + SIDE])
}

/// Exchanges the layer index with the bit index, in each 32 bits of each lane, by swapping ever
/// smaller blocks across the diagonal.
#[inline(always)]
pub fn transpose<T, const LANES: usize>(layers: &mut [[T; LANES]], narrow: impl Fn(u64) -> T)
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
