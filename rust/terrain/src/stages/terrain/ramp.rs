//! From heights to density.
//!
//! Dividing a height by its gradient gives a distance, but one that jumps where the slope does. So
//! this finds the surfaces one and two cells above and below the ground, each grown from the last,
//! and density runs evenly between them. Each of those clears its neighbours' last one, so two
//! cells side by side differ by one cell's worth at most, even at a sheer drop.

use quarry_voxel::{SIDE, density_at};

use super::{Map, extremes, greater, lesser};
use crate::land::{HALO, PADDED_SIDE, PaddedMap};

#[derive(bytemuck::Zeroable)]
pub struct Ramp {
    pub height: Map,
    /// The height from each surface to the next: two going up from the ground, and two going down.
    steps: [Map; 4],
    /// For each z, the heights below which every cell is full, and above which each is empty.
    pub spans: [[f32; 2]; SIDE],
}

/// The ramp of one z, ready for reading rows.
pub struct Profile<'a> {
    height: &'a [f32; SIDE],
    up: &'a [f32; SIDE],
    down: &'a [f32; SIDE],
    /// The reciprocal of each step.
    rates: [[f32; SIDE]; 4],
}

impl Ramp {
    #[inline(always)]
    pub fn fill(&mut self, heights: &PaddedMap) {
        let mut next = [[0.0; PADDED_SIDE]; PADDED_SIDE];
        for (steps, sign) in self.steps.chunks_exact_mut(2).zip([1.0, -1.0]) {
            for z in 1..PADDED_SIDE - 1 {
                for x in 1..PADDED_SIDE - 1 {
                    next[z][x] = heights[z][x] + sign * step(heights, z, x, sign);
                }
            }
            for (z, j) in (0..SIDE).zip(HALO..) {
                for x in 0..SIDE {
                    steps[0][z][x] = (next[j][x + HALO] - heights[j][x + HALO]) * sign;
                    steps[1][z][x] = step(&next, j, x + HALO, sign);
                }
            }
        }
        for z in 0..SIDE {
            self.height[z].copy_from_slice(&heights[z + HALO][HALO..][..SIDE]);
            let mut lows = self.height[z];
            let mut highs = self.height[z];
            for x in 0..SIDE {
                highs[x] += self.steps[0][z][x] + self.steps[1][z][x];
                lows[x] -= self.steps[2][z][x] + self.steps[3][z][x];
            }
            self.spans[z] = extremes(lows, highs);
        }
    }

    /// Returns the cosine of the ground's slope.
    #[inline(always)]
    pub fn flatness(&self, z: usize, x: usize) -> f32 {
        2.0 / (self.steps[0][z][x] + self.steps[2][z][x])
    }

    /// Returns the height from the ground down to the surface that is one cell inside it.
    #[inline(always)]
    pub fn skin_depth(&self, z: usize, x: usize) -> f32 {
        self.steps[2][z][x]
    }

    #[inline(always)]
    pub fn profile(&self, z: usize) -> Profile<'_> {
        let mut rates = [[0.0; SIDE]; 4];
        for (rates, steps) in rates.iter_mut().zip(&self.steps) {
            (0..SIDE).for_each(|x| rates[x] = 1.0 / steps[z][x]);
        }
        Profile { height: &self.height[z], up: &self.steps[0][z], down: &self.steps[2][z], rates }
    }
}

/// Returns the height from a surface to the one a cell further up, or down if `sign` is -1. Only
/// neighbours that lie that way count, and it is never less than the height to any of them.
#[inline(always)]
fn step(heights: &PaddedMap, z: usize, x: usize, sign: f32) -> f32 {
    let own = heights[z][x];
    let rise = |a: f32, b: f32| greater(greater((a - own) * sign, (b - own) * sign), 0.0);
    let along_x = rise(heights[z][x - 1], heights[z][x + 1]);
    let along_z = rise(heights[z - 1][x], heights[z + 1][x]);
    (1.0 + along_x * along_x + along_z * along_z).sqrt()
}

impl Profile<'_> {
    /// Returns the densities of the row whose centres are at this height.
    #[inline(always)]
    pub fn at(&self, center: f32) -> [u8; SIDE] {
        let [first_up, second_up, first_down, second_down] = &self.rates;
        let mut densities = [0; SIDE];
        for x in 0..SIDE {
            let below = self.height[x] - center;
            let inside = (below * first_down[x]).clamp(0.0, 1.0)
                + greater((below - self.down[x]) * second_down[x], 0.0);
            let outside = (below * first_up[x]).clamp(-1.0, 0.0)
                + lesser((below + self.up[x]) * second_up[x], 0.0);
            densities[x] = density_at(inside + outside);
        }
        densities
    }
}
