//! The noises that interpolate over a square or cubic grid: Perlin, value, cubic value and the grid warp.

use fearless_simd::{f32x8, f64x8, prelude::*, u32x8};

use super::hashing::{Offset, Plane, hash};

/// Returns the weights of two corners, by Hermite's cubic.
#[inline(always)]
pub fn hermite<S: Simd>(t: f32x8<S>) -> [f32x8<S>; 2] {
    let far = t * t * (t * -2.0 + 3.0);
    [-far + 1.0, far]
}

/// Returns the weights of two corners, by Perlin's quintic.
#[inline(always)]
pub fn quintic<S: Simd>(t: f32x8<S>) -> [f32x8<S>; 2] {
    let far = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    [-far + 1.0, far]
}

/// Returns the weights of four corners in a line, scaled so that their overshoot stays within 1.
#[inline(always)]
pub fn cubic<S: Simd>(t: f32x8<S>) -> [f32x8<S>; 4] {
    let rest = -t + 1.0;
    let [before, after] = [t * rest * rest, t * t * rest];
    let scale = 2.0 / 3.0;
    [before * -scale, (rest + before) * scale, (t + after) * scale, after * -scale]
}

/// Sums `term` over the `TAPS` nearest corners on each of `D` axes. It gets a corner's hash and the
/// offset from it.
#[inline(always)]
pub fn interpolate<S: Simd, const D: usize, const TAPS: usize>(
    seed: u32,
    point: [f64x8<S>; 3],
    weigh: impl Fn(f32x8<S>) -> [f32x8<S>; TAPS],
    term: impl Fn(u32x8<S>, Offset<S>) -> f32x8<S>,
) -> f32x8<S> {
    let below = [Plane::below(point[0], 0), Plane::below(point[1], 1), Plane::below(point[2], 2)];
    let weights = [weigh(below[0].offset), weigh(below[1].offset), weigh(below[2].offset)];
    let step = |tap: usize| tap as i32 + 1 - TAPS as i32 / 2;
    let mut sum = f32x8::splat(point[0].token(), 0.0);
    for k in 0..if D == 3 { TAPS } else { 1 } {
        let z = below[2].stepped(step(k), 2);
        for j in 0..TAPS {
            let y = below[1].stepped(step(j), 1);
            let key = if D == 3 { y.primed ^ z.primed } else { y.primed } ^ seed;
            let weight = if D == 3 { weights[1][j] * weights[2][k] } else { weights[1][j] };
            for (i, &weight_x) in weights[0].iter().enumerate() {
                let x = below[0].stepped(step(i), 0);
                sum +=
                    weight * weight_x * term(hash(key ^ x.primed), [x.offset, y.offset, z.offset]);
            }
        }
    }
    sum
}
