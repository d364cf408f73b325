//! Carving a shape out of a chunk, given its signed distance at each lattice point.

use fearless_simd::prelude::*;
use quarry_voxel::{AIR, Chunk, RAMP_REACH, SIDE, SOLID, density_at, row_index};

use crate::noise::{Lattice, POINTS, STEP};

/// Distances are clamped to this. Two lattice points then differ by less than 1.5 cells for each
/// cell between them, so the density never jumps, whatever the noise does.
pub const MAX_DISTANCE: f32 = 2.95;

/// Carves a shape out of `cells`. Its `distances` are negative inside it, and within
/// [`MAX_DISTANCE`] of zero.
#[inline(always)]
pub fn carve<S: Simd>(distances: &Lattice<S>, cells: &mut Chunk) {
    let mut near = [[false; POINTS]; POINTS];
    for (near, row) in near.as_flattened_mut().iter_mut().zip(distances.0.as_flattened()) {
        let own_lanes = (1 << (POINTS - 1)) - 2;
        *near = row.simd_lt(RAMP_REACH).to_bitmask() & own_lanes != 0;
    }
    if !near.as_flattened().contains(&true) {
        return;
    }
    let step = STEP as usize;
    let mut cells = cells.edit();
    for j in 1..POINTS - 2 {
        for k in 1..POINTS - 2 {
            let is_near = near[j][k] | near[j][k + 1] | near[j + 1][k] | near[j + 1][k + 1];
            if !is_near || cells.is_block_empty((j - 1) * step, (k - 1) * step) {
                continue;
            }
            let block = distances.block(j, k);
            for (y, z) in (0..step * step).map(|at| (at / step, at % step)) {
                let distances = block.row(y, z);
                let row = row_index((j - 1) * step + y, (k - 1) * step + z);
                let (mut densities, mut types) = cells.get(row);
                for x in 0..SIDE {
                    densities[x] = densities[x].min(density_at(distances[x]));
                    types[x] = if densities[x] >= SOLID { types[x] } else { AIR };
                }
                cells.set(row, densities, &types);
            }
        }
    }
}
