//! Strips of values, as SIMD vectors of eight.

use fearless_simd::{f32x8, f64x8, prelude::*};

/// The points that are evaluated at once: four rows of a chunk with its halo, one after another.
pub const LANES: usize = 144;
/// The vectors in a strip.
pub const VECTORS: usize = LANES / 8;

/// A node's value at each of those points.
pub type Strip = [f64; LANES];

/// Returns the eight values from some index on.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[first..first + 8])
}

#[inline(always)]
pub fn store<S: Simd>(vector: f32x8<S>, values: &mut [f32], first: usize) {
    vector.store_slice(&mut values[first..first + 8]);
}

/// Returns one vector of a strip.
#[inline(always)]
pub fn load_wide<S: Simd>(simd: S, strip: &Strip, vector: usize) -> f64x8<S> {
    f64x8::load_array_ref(simd, &strip.as_chunks().0[vector])
}

/// Stores one vector of a strip, at its full precision.
#[inline(always)]
pub fn store_wide<S: Simd>(values: f32x8<S>, strip: &mut Strip, vector: usize) {
    let (low, high) = values.widen();
    low.combine(high).store_array(&mut strip.as_chunks_mut().0[vector]);
}

#[inline(always)]
pub fn narrowed<S: Simd>(values: f64x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    low.narrow(high)
}
