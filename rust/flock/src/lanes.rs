//! Eight vectors at once, one for each agent.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

pub const LANES: usize = 8;

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self([f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)])
    }

    /// Loads eight vectors, starting at index `at` of an array for each axis.
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[impl AsRef<[f32]>; 3], at: usize) -> Self {
        Self([load(simd, x.as_ref(), at), load(simd, y.as_ref(), at), load(simd, z.as_ref(), at)])
    }

    #[inline(always)]
    pub fn store(self, arrays: &mut [impl AsMut<[f32]>; 3], at: usize) {
        for (array, lanes) in arrays.iter_mut().zip(self.0) {
            lanes.store_slice(&mut array.as_mut()[at..at + LANES]);
        }
    }

    /// Combines two sets of vectors, axis by axis.
    #[inline(always)]
    pub fn with(self, other: Self, work: impl Fn(f32x8<S>, f32x8<S>) -> f32x8<S>) -> Self {
        let [x, y, z] = self.0;
        let [a, b, c] = other.0;
        Self([work(x, a), work(y, b), work(z, c)])
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x8<S> {
        let [x, y, z] = self.0;
        x * x + y * y + z * z
    }

    /// Clamps each vector's length to `limit`.
    #[inline(always)]
    pub fn clamp_length(self, limit: f32) -> Self {
        let length = self.length_squared().sqrt().max(limit.max(1e-20));
        self * (f32x8::splat(length.token(), limit) / length)
    }

    /// Clamps each vector to the box from `-half` to `half`.
    #[inline(always)]
    pub fn clamp_to_box(self, half: Self) -> Self {
        self.with(
            half,
            #[inline(always)]
            |own, half| own.max(-half).min(half),
        )
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[at..at + LANES])
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.with(other, f32x8::add)
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.with(other, f32x8::sub)
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        self.with(Self([factor; 3]), f32x8::mul)
    }
}

impl<S: Simd> Mul<f32> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * f32x8::splat(self.0[0].token(), factor)
    }
}
