//! Each agent's transform, in a MultiMesh's buffer layout.

use fearless_simd::{f32x4, f32x8, prelude::*};
use glam::Vec3;

use crate::STEP;
use crate::agents::Block;
use crate::lanes::{LANES, Vectors};
use crate::rules::length_and_direction;

/// The floats in one transform: three rows, each of the basis and then of the origin.
pub const FLOATS_PER_AGENT: usize = 12;

/// Writes a block's transforms at the agents' ids, as they were `lag` steps ago. An agent's -z is
/// its heading, and its x is level.
#[inline(always)]
pub fn write<S: Simd>(
    simd: S,
    block: &Block,
    lag: f32,
    size: Vec3,
    out: &mut [[f32; FLOATS_PER_AGENT]],
) {
    let zero = f32x8::splat(simd, 0.0);
    let half = Vectors::splat(simd, size / 2.0);
    for first in (0..block.count).step_by(LANES) {
        let velocity = Vectors::load(simd, &block.velocities, first);
        let mut origin = Vectors::load(simd, &block.positions, first);
        if lag > 0.0 {
            origin = (origin - velocity * (lag * STEP)).clamp_to_box(half);
        }
        let [x, y, z] = length_and_direction(velocity, Vectors::splat(simd, Vec3::NEG_Z)).1.0;
        let [right_x, _, right_z] =
            length_and_direction(Vectors([-z, zero, x]), Vectors::splat(simd, Vec3::X)).1.0;
        let up = [-right_z * y, right_z * x - right_x * z, right_x * y];
        let [at_x, at_y, at_z] = origin.0;
        let rows = [
            by_agent([right_x, up[0], -x, at_x]),
            by_agent([zero, up[1], -y, at_y]),
            by_agent([right_z, up[2], -z, at_z]),
        ];
        for (lane, &id) in block.ids[first..block.count].iter().take(LANES).enumerate() {
            for (row, of_each) in out[id as usize].as_chunks_mut().0.iter_mut().zip(&rows) {
                *row = of_each[lane];
            }
        }
    }
}

/// Turns four vectors into four floats for each lane.
#[inline(always)]
fn by_agent<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [[f32; 4]; LANES] {
    let [a, b, c, d] = [a.split(), b.split(), c.split(), d.split()];
    let mut rows = [[0.0; 4]; LANES];
    let (first, last) = rows.as_flattened_mut().split_at_mut(2 * LANES);
    f32x4::store_four_interleaved([a.0, b.0, c.0, d.0], first);
    f32x4::store_four_interleaved([a.1, b.1, c.1, d.1], last);
    rows
}
