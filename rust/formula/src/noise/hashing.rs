//! From a point to the corners of its lattice cell, and from a corner to its gradient, value or direction.
//!
//! A closure in a kernel has to be inlined to use the processor's vectors. It can only be marked so as an
//! argument, which is why some pass through `identity`.

use std::sync::LazyLock;

use fastnoise_lite::{DomainWarpType, FastNoiseLite};
use fearless_simd::{f32x8, f64x8, prelude::*, u32x8, u64x4};

use crate::lanes::narrowed;
use crate::ops::{ROUNDER, sin_turns};

/// What a corner's coordinates are multiplied by before they are hashed.
pub const PRIMES: [u32; 3] = [501_125_321, 1_136_930_381, 1_720_413_743];
const MULTIPLIER: u32 = 0x27d4_eb2d;

/// The way from a corner to a point. In two dimensions the third axis is unused.
pub type Offset<S> = [f32x8<S>; 3];

/// A plane of the lattice, across one axis.
#[derive(Clone, Copy)]
pub struct Plane<S: Simd> {
    /// Its coordinate, times the axis's prime.
    pub primed: u32x8<S>,
    /// The point's coordinate, from the plane.
    pub offset: f32x8<S>,
}

impl<S: Simd> Plane<S> {
    /// Returns the plane that is nearest to a coordinate.
    #[inline(always)]
    pub fn nearest(coordinate: f64x8<S>, axis: usize) -> Self {
        let rounded = coordinate + ROUNDER;
        let (low, high) = rounded.to_bits().split();
        Self {
            primed: low.narrow(high) * PRIMES[axis],
            offset: narrowed(coordinate - (rounded - ROUNDER)),
        }
    }

    /// Returns the plane below a coordinate.
    #[inline(always)]
    pub fn below(coordinate: f64x8<S>, axis: usize) -> Self {
        let Self { primed, offset } = Self::nearest(coordinate - 0.5, axis);
        Self { primed, offset: offset + 0.5 }
    }

    /// Returns the plane that is some steps further along the axis.
    #[inline(always)]
    pub fn stepped(self, steps: i32, axis: usize) -> Self {
        Self {
            primed: self.primed + PRIMES[axis].wrapping_mul(steps as u32),
            offset: self.offset - steps as f32,
        }
    }

    /// Returns `chosen` in the lanes of a mask, and this plane in the others.
    #[inline(always)]
    pub fn or(self, mask: fearless_simd::mask32x8<S>, chosen: Self) -> Self {
        Self {
            primed: mask.select(chosen.primed, self.primed),
            offset: mask.select(chosen.offset, self.offset),
        }
    }
}

/// Hashes the exclusive or of a seed and a corner's primed coordinates.
#[inline(always)]
pub fn hash<S: Simd>(key: u32x8<S>) -> u32x8<S> {
    key * MULTIPLIER
}

/// Returns the bits of a hash as a number from -1 to 1.
#[inline(always)]
pub fn signed_fraction<S: Simd>(hash: u32x8<S>) -> f32x8<S> {
    hash.cast_signed().to_float::<f32x8<S>>() * (1.0 / 2_147_483_648.0)
}

/// Returns a corner's value in value noise.
#[inline(always)]
pub fn value<S: Simd>(hash: u32x8<S>) -> f32x8<S> {
    let squared = hash * hash;
    signed_fraction(squared ^ squared << 19)
}

/// Returns the dot product of an offset and one of the 12 gradients that point at a cube's edges.
#[inline(always)]
fn spatial_slope<S: Simd>(hash: u32x8<S>, [x, y, z]: Offset<S>) -> f32x8<S> {
    // The 64 gradients are 16 groups of four, which leave out x, y and z in turn and run through the
    // signs of the other two. The last group is a mixture, and is looked up as the ones that it repeats.
    let splat = |bits| u32x8::splat(hash.token(), bits);
    let index = (hash >> 2).cast_signed() & 63;
    let index = index.simd_gt(59).select(splat(0x3918) >> (hash & 12) & 15, index.cast_unsigned());
    let is_left_out =
        |groups: u32| (splat(groups.reverse_bits()) << (index >> 2)).cast_signed().simd_lt(0);
    let first = is_left_out(0b001_001_001_001_001).select(y, x);
    let second = is_left_out(0b100_100_100_100_100).select(y, z);
    f32x8::from_bits(first.to_bits() ^ index << 31)
        + f32x8::from_bits(second.to_bits() ^ index >> 1 << 31)
}

/// The lookups of the noises.
pub struct Tables {
    /// The gradients of 2D noise, each as the bits of two `f32`s.
    gradients: [u64; 128],
    /// Random unit vectors in 2D, by axis.
    planar_directions: [[f32; 256]; 2],
    /// Random unit vectors in 3D, by axis.
    spatial_directions: [[f32; 256]; 3],
}

pub static TABLES: LazyLock<Tables> = LazyLock::new(Tables::new);

impl Tables {
    fn new() -> Self {
        // The gradients go five times round in steps of 15 degrees, and then once in steps of 45.
        let gradients = std::array::from_fn(|index| {
            let step = if index < 120 { index } else { 3 * (index - 120) + 1 };
            bytemuck::cast(
                [0.0, 0.25].map(|phase| sin_turns((step as f64 + 0.5) / 24.0 + phase) as f32),
            )
        });
        let mut tables = Self {
            gradients,
            planar_directions: [[0.0; 256]; 2],
            spatial_directions: [[0.0; 256]; 3],
        };
        // The random directions are private to `fastnoise-lite`. But its grid warp moves the origin by
        // exactly the one that its seed hashes to, and these seeds reach them all.
        let mut warp = FastNoiseLite::new();
        warp.set_domain_warp_type(Some(DomainWarpType::BasicGrid));
        warp.set_fractal_octaves(Some(1));
        for seed in 0..1024 {
            warp.set_seed(Some(seed));
            let hash = MULTIPLIER.wrapping_mul(seed as u32) as usize;
            let planar: [f64; 2] = warp.domain_warp_2d(0.0, 0.0).into();
            for (table, value) in tables.planar_directions.iter_mut().zip(planar) {
                table[hash >> 1 & 255] = value as f32;
            }
            let spatial: [f64; 3] = warp.domain_warp_3d(0.0, 0.0, 0.0).into();
            for (table, value) in tables.spatial_directions.iter_mut().zip(spatial) {
                table[hash >> 2 & 255] = value as f32;
            }
        }
        tables
    }

    /// Returns the dot product of an offset and a corner's gradient, in `D` dimensions.
    #[inline(always)]
    pub fn slope<S: Simd, const D: usize>(&self, hash: u32x8<S>, offset: Offset<S>) -> f32x8<S> {
        if D == 3 {
            return spatial_slope(hash, offset);
        }
        let mut pairs = [[0; 4]; 2];
        for (pair, index) in pairs.as_flattened_mut().iter_mut().zip((hash >> 1 & 127).to_array()) {
            *pair = self.gradients[index as usize & 127];
        }
        let low: f32x8<S> = u64x4::load_array(hash.token(), pairs[0]).bitcast();
        let high: f32x8<S> = u64x4::load_array(hash.token(), pairs[1]).bitcast();
        let (x, y) = low.deinterleave(high);
        offset[0] * x + offset[1] * y
    }

    /// Returns one axis of a corner's random direction, in `D` dimensions.
    #[inline(always)]
    pub fn direction<S: Simd, const D: usize>(&self, hash: u32x8<S>, axis: usize) -> f32x8<S> {
        let table =
            if D == 2 { &self.planar_directions[axis] } else { &self.spatial_directions[axis] };
        let mut values = [0.0; 8];
        for (value, index) in values.iter_mut().zip((hash >> (D as u32 - 1) & 255).to_array()) {
            *value = table[index as usize & 255];
        }
        f32x8::load_array(hash.token(), values)
    }
}
