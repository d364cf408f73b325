//! Erosion as a filter of each point alone, with no simulation.
//!
//! An octave is a pattern of stripes that run down the slope, each anchored at a point of a jittered grid
//! and blended with its neighbours. Its walls add to the slope that the next, finer octave follows, and so
//! small gullies branch off large ones.

use glam::IVec2;
use quarry_formula::sin_turns;

use super::{greater, lesser};
use crate::noise::Seed;

/// How far to either side of a point its slope is measured, in cells. Gullies ignore smaller bumps.
pub const SLOPE_REACH: f32 = 12.0;
/// The distance between the gullies of each octave, as a power of two.
const SPACING_BITS: [i32; 4] = [6, 5, 4, 3];
/// The depth of a gully over its spacing, at full strength on a steep slope.
const DEPTH: f32 = 0.24;
/// The slope from which gullies have their full depth.
const STEEP: f32 = 0.6;
/// How far a grid point's stripe reaches, in squares. Jitter is at most a quarter, so 3 x 3 squares hold it.
const RADIUS: f32 = 1.25;

type Lanes = [f32; 16];

pub struct Erosion {
    strength: f32,
    seed: u32,
}

impl Erosion {
    /// Returns the filter for a strength, unless that is zero.
    pub fn new(strength: f32, seed: Seed) -> Option<Self> {
        (strength > 0.0).then(|| Self { strength, seed: seed.bits() })
    }

    /// Returns how far the land is lowered at some offsets from a cell, given its slopes along x and z.
    #[inline(always)]
    pub fn depths(
        &self,
        origin: IVec2,
        offsets: [Lanes; 2],
        [mut along_x, mut along_z]: [Lanes; 2],
    ) -> Lanes {
        let mut depths = [0.0; 16];
        let mut strengths = [0.0; 16];
        for lane in 0..16 {
            // Level ground has no direction to drain in, and is left alone.
            let steepness = lesser(length(along_x[lane], along_z[lane]) / STEEP, 1.0);
            strengths[lane] = self.strength
                * DEPTH
                * steepness
                * (2.0 - steepness)
                * lesser(steepness * 4.0, 1.0);
        }
        for bits in SPACING_BITS {
            let mut across = [[0.0; 16]; 2];
            for lane in 0..16 {
                let slope = length(along_x[lane], along_z[lane]) + 1e-6;
                across[0][lane] = -along_z[lane] / slope;
                across[1][lane] = along_x[lane] / slope;
            }
            let [cosines, sines] = self.stripes(bits, origin, offsets, across);
            for lane in 0..16 {
                // The cubic term straightens a wave's sides, which leaves crests and beds sharper.
                let wave = cosines[lane] * (0.7 + 0.3 * cosines[lane] * cosines[lane]);
                depths[lane] += strengths[lane] * (1 << bits) as f32 * (1.0 - wave) / 2.0;
                let wall = -3.0 * strengths[lane] * sines[lane];
                along_x[lane] += wall * across[0][lane];
                along_z[lane] += wall * across[1][lane];
                // Finer gullies fade out along the crests and beds of coarser ones, which stay unbroken.
                strengths[lane] *= 0.55 + 0.45 * sines[lane].abs();
            }
        }
        depths
    }

    /// Returns the cosine and the sine of the phase of one octave's stripes, which rises along `across`.
    #[inline(always)]
    fn stripes(
        &self,
        bits: i32,
        origin: IVec2,
        offsets: [Lanes; 2],
        across: [Lanes; 2],
    ) -> [Lanes; 2] {
        let mut squares = [[0; 16]; 2];
        let mut fractions = [[0.0; 16]; 2];
        for axis in 0..2 {
            for lane in 0..16 {
                let point = ((origin[axis] & ((1 << bits) - 1)) as f32 + offsets[axis][lane])
                    / (1 << bits) as f32;
                squares[axis][lane] = (origin[axis] >> bits) + point.floor() as i32;
                fractions[axis][lane] = point - point.floor();
            }
        }
        let [mut cosines, mut sines, mut total] = [[0.0; 16]; 3];
        for neighbor in 0..9 {
            let step = [neighbor % 3 - 1, neighbor / 3 - 1];
            for lane in 0..16 {
                let random =
                    self.hash(bits, squares[0][lane] + step[0], squares[1][lane] + step[1]);
                let anchor = |axis: usize| {
                    step[axis] as f32 + 0.25 + f32::from((random >> (16 * axis)) as u16) / 131_072.0
                };
                let x = fractions[0][lane] - anchor(0);
                let z = fractions[1][lane] - anchor(1);
                let room = greater(1.0 - (x * x + z * z) / (RADIUS * RADIUS), 0.0);
                let weight = room * room * room;
                let phase = f64::from(x * across[0][lane] + z * across[1][lane]);
                cosines[lane] += weight * sin_turns(phase + 0.25) as f32;
                sines[lane] += weight * sin_turns(phase) as f32;
                total[lane] += weight;
            }
        }
        for lane in 0..16 {
            // Stripes that are out of step weaken each other. That is undone, short of where they cancel.
            let magnitude = greater(length(cosines[lane], sines[lane]), 0.5 * total[lane]);
            cosines[lane] /= magnitude;
            sines[lane] /= magnitude;
        }
        [cosines, sines]
    }

    #[inline(always)]
    fn hash(&self, octave: i32, x: i32, z: i32) -> u32 {
        let mix = |bits: u32, key: i32| {
            let bits = (bits ^ key as u32).wrapping_mul(0x9e37_79b1);
            bits ^ bits >> 15
        };
        mix(mix(mix(self.seed, x), z), octave)
    }
}

#[inline(always)]
fn length(x: f32, z: f32) -> f32 {
    (x * x + z * z).sqrt()
}
