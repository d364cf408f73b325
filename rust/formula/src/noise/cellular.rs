//! Cellular noise: distances to the nearest two of a jittered grid of points.

use fearless_simd::{f32x8, f64x8, prelude::*, u32x8};

use super::hashing::{Plane, Tables, hash, signed_fraction};
use super::{CellDistance, CellValue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cellular {
    pub distance: CellDistance,
    pub value: CellValue,
    /// The bits of the jitter, which is an `f32`.
    pub jitter: u32,
}

impl Cellular {
    /// Returns a value that the noise never exceeds. It is never below -1.
    pub fn highest(self) -> f32 {
        // Two corners of the grid are always within 1.25 of a sample.
        let reach = 1.25 + 0.44 * f32::from_bits(self.jitter).abs();
        let distance = match self.distance {
            CellDistance::Euclidean => reach,
            CellDistance::EuclideanSquared => reach * reach,
            CellDistance::Manhattan => 1.75 * reach,
            CellDistance::Hybrid => (1.75 + reach) * reach,
        };
        match self.value {
            CellValue::Value => 1.0,
            CellValue::Distance2Mul => distance * distance / 2.0 - 1.0,
            CellValue::Distance2Div => 0.0,
            _ => distance - 1.0,
        }
    }

    #[inline(always)]
    pub fn sample<S: Simd, const D: usize>(
        self,
        seed: u32,
        point: [f64x8<S>; 3],
        tables: &Tables,
    ) -> f32x8<S> {
        let simd = point[0].token();
        let jitter = f32::from_bits(self.jitter) * if D == 2 { 0.437_015_95 } else { 0.396_143_53 };
        let nearest =
            [Plane::nearest(point[0], 0), Plane::nearest(point[1], 1), Plane::nearest(point[2], 2)];
        let mut first = f32x8::splat(simd, f32::MAX);
        let mut second = first;
        let mut closest = u32x8::splat(simd, 0);
        for corner in 0..3_i32.pow(D as u32) {
            // The last axis runs fastest, which decides a tie.
            let digits = [corner / 9 - 1, corner / 3 % 3 - 1, corner % 3 - 1];
            let mut planes = nearest;
            let mut key = u32x8::splat(simd, seed);
            for (axis, &step) in digits[3 - D..].iter().enumerate() {
                planes[axis] = nearest[axis].stepped(step, axis);
                key ^= planes[axis].primed;
            }
            let hash = hash(key);
            let mut manhattan = f32x8::splat(simd, 0.0);
            let mut squared = manhattan;
            for (axis, plane) in planes[..D].iter().enumerate() {
                let way = tables.direction::<S, D>(hash, axis) * jitter - plane.offset;
                manhattan += way.abs();
                squared += way * way;
            }
            let distance = match self.distance {
                CellDistance::Euclidean | CellDistance::EuclideanSquared => squared,
                CellDistance::Manhattan => manhattan,
                CellDistance::Hybrid => manhattan + squared,
            };
            closest = distance.simd_lt(first).select(hash, closest);
            second = second.min(distance).max(first);
            first = first.min(distance);
        }
        if self.distance == CellDistance::Euclidean {
            [first, second] = [first.sqrt(), second.sqrt()];
        }
        match self.value {
            CellValue::Value => signed_fraction(closest),
            CellValue::Distance => first - 1.0,
            CellValue::Distance2 => second - 1.0,
            CellValue::Distance2Add => (second + first) * 0.5 - 1.0,
            CellValue::Distance2Sub => second - first - 1.0,
            CellValue::Distance2Mul => second * first * 0.5 - 1.0,
            CellValue::Distance2Div => first / second - 1.0,
        }
    }
}
