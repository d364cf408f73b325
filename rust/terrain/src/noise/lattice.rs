//! Values at every fourth cell of a chunk, and trilinear interpolation between them.

use fearless_simd::{f32x16, prelude::*};
use quarry_voxel::SIDE;

use super::lerp;

/// Cells from one point to the next.
pub const STEP: i32 = 4;
/// Points along each axis: from one step before the chunk to one step past its far wall.
pub const POINTS: usize = SIDE / STEP as usize + 3;

/// Points as `[y][z]`, with x in the first [`POINTS`] lanes.
pub struct Lattice<S: Simd>(pub [[f32x16<S>; POINTS]; POINTS]);

impl<S: Simd> Lattice<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self([[f32x16::splat(simd, value); POINTS]; POINTS])
    }

    /// Estimates each point's signed distance in cells from the isosurface at `level`, as the
    /// difference over the gradient. The result is invalid at the outermost points.
    #[inline(always)]
    pub fn distance(&self, y: usize, z: usize, level: f32) -> f32x16<S> {
        let row = self.0[y][z];
        let along_x = row.rotate_elements_left::<1>() - row.rotate_elements_right::<1>();
        let along_y = self.0[y + 1][z] - self.0[y - 1][z];
        let along_z = self.0[y][z + 1] - self.0[y][z - 1];
        let squared = along_x * along_x + along_y * along_y + along_z * along_z;
        (row - level) * (2 * STEP) as f32 / (squared + 1e-12).sqrt()
    }

    /// Returns the block of 4 x 4 cell rows that starts at a row of points, interpolated along x.
    #[inline(always)]
    pub fn block(&self, y: usize, z: usize) -> Block<S> {
        let below = &self.0[y];
        let above = &self.0[y + 1];
        Block([
            [along_x(below[z]), along_x(below[z + 1])],
            [along_x(above[z]), along_x(above[z + 1])],
        ])
    }
}

/// Interpolates a row of points to every cell along x, in two halves.
#[inline(always)]
fn along_x<S: Simd>(points: f32x16<S>) -> [f32x16<S>; 2] {
    let shares = f32x16::from_fn(points.token(), |x| (x as i32 % STEP) as f32 / STEP as f32);
    let before = fourfold(points.rotate_elements_left::<1>());
    let after = fourfold(points.rotate_elements_left::<2>());
    [lerp(before[0], after[0], shares), lerp(before[1], after[1], shares)]
}

/// Repeats each of the first eight lanes four times.
#[inline(always)]
fn fourfold<S: Simd>(points: f32x16<S>) -> [f32x16<S>; 2] {
    let twice = points.zip_low(points);
    [twice.zip_low(twice), twice.zip_high(twice)]
}

/// The rows of points around a block, as `[y][z]`.
pub struct Block<S: Simd>([[[f32x16<S>; 2]; 2]; 2]);

impl<S: Simd> Block<S> {
    /// Returns the values of one row of cells. Both coordinates are from 0 to 3.
    #[inline(always)]
    pub fn row(&self, y: usize, z: usize) -> [f32; SIDE] {
        let [below, above] = &self.0;
        let simd = below[0][0].token();
        let up = f32x16::splat(simd, y as f32 / STEP as f32);
        let across = f32x16::splat(simd, z as f32 / STEP as f32);
        let mut row = [0.0; SIDE];
        for (half, cells) in row.chunks_exact_mut(16).enumerate() {
            let low = lerp(below[0][half], below[1][half], across);
            let high = lerp(above[0][half], above[1][half], across);
            lerp(low, high, up).store_slice(cells);
        }
        row
    }
}
