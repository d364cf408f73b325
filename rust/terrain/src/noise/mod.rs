//! Noise fields. Each is defined as a sum of octaves of the `noise` crate's Perlin noise, evaluated
//! here many points at a time, and tested against that crate.
//!
//! A point is an origin in whole cells plus a small offset. Only the offset is an `f32`, so ground
//! at the world's limit is as good as at its centre.

mod lattice;
mod planar;
mod spatial;

use fearless_simd::{Simd, f32x16};
use glam::{DVec3, IVec3, Vec3};
use noise::permutationtable::{NoiseHasher, PermutationTable};

pub use lattice::{Lattice, POINTS, STEP};
pub use planar::PlanarField;
pub use spatial::SpatialField;

/// Perlin noise repeats after this many units.
const PERIOD: f64 = 256.0;
/// The ratio of each octave's frequency to the last. At exactly 2 they would all repeat together.
const LACUNARITY: f64 = 2.031_737;

/// A hash that derives independent seeds and random numbers. All 64 bits of the initial seed
/// matter.
#[derive(Clone, Copy)]
pub struct Seed(u64);

impl Seed {
    pub fn new(seed: u64) -> Self {
        Self(seed).with(0)
    }

    /// Derives a seed from `key`, by the SplitMix64 mixing function.
    pub fn with(self, key: u64) -> Self {
        let mut bits = self.0.wrapping_add(key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }

    /// Derives a seed from a position.
    pub fn at(self, place: IVec3) -> Self {
        let [x, y, z] = place.to_array().map(|coordinate| u64::from(coordinate as u32));
        self.with(x << 32 | z).with(y)
    }

    /// Returns 32 random bits.
    pub fn bits(self) -> u32 {
        self.0 as u32
    }

    /// Returns one of four independent random numbers in `0.0..1.0`, chosen by `index`.
    pub fn unit(self, index: u32) -> f32 {
        f32::from((self.0 >> (16 * index)) as u16) / 65_536.0
    }

    /// Returns the first three numbers of [`Self::unit`] as a vector.
    pub fn unit_vec3(self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|index| self.unit(index)))
    }

    /// Returns a random number in `0.0..1.0`, at full precision.
    fn fraction(self) -> f64 {
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// The definition of a field: the weighted sum of `Perlin::new(seed)` over its octaves.
pub struct Fractal {
    /// The seed of the `noise` crate's generator.
    pub seed: u32,
    /// The octaves, from the coarsest to the finest.
    pub octaves: Vec<Octave>,
}

/// One term of a field: `weight * perlin(cell * frequency + offset)`. A planar field's axes are x,
/// z.
pub struct Octave {
    /// The frequency on each axis.
    pub frequency: DVec3,
    /// The offset in noise space. Perlin noise is zero at lattice points, and this moves them off
    /// the origin and apart.
    pub offset: DVec3,
    /// The octave's share of the sum.
    pub weight: f32,
}

impl Fractal {
    /// Creates `count` octaves, each with `gain` times the weight of the last. The weights sum to
    /// 1.
    fn new(seed: Seed, wavelength: f32, count: u64, gain: f32) -> Self {
        let mut frequency = 1.0 / f64::from(wavelength);
        let mut weight = 1.0;
        let mut octaves = Vec::new();
        for seed in (0..count).map(|octave| seed.with(octave)) {
            let offset = DVec3::from([0, 1, 2].map(|axis| seed.with(axis).fraction() * PERIOD));
            octaves.push(Octave { frequency: DVec3::splat(frequency), offset, weight });
            frequency *= LACUNARITY;
            weight *= gain;
        }
        let total: f32 = octaves.iter().map(|octave| octave.weight).sum();
        octaves.iter_mut().for_each(|octave| octave.weight /= total);
        Self { seed: seed.0 as u32, octaves }
    }

    /// Returns the permutation table that `noise` hashes lattice points with: `p[p[x] ^ y]`, and so
    /// on.
    fn permutation(&self) -> [u8; 256] {
        let table = PermutationTable::new(self.seed);
        std::array::from_fn(|at| table.hash(&[at as isize]) as u8)
    }
}

impl Octave {
    /// Returns the lattice point and the fraction at which a cell coordinate falls on one axis of
    /// the noise.
    #[inline(always)]
    fn locate(&self, axis: usize, cell: i32) -> (i32, f32) {
        let point = f64::from(cell) * self.frequency[axis] + self.offset[axis];
        ((point.floor() as i64 & 255) as i32, (point - point.floor()) as f32)
    }
}

/// Evaluates Perlin's quintic curve, from 0 to 1 with zero slope at both ends.
#[inline(always)]
fn fade<S: Simd>(t: f32x16<S>) -> f32x16<S> {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn lerp<S: Simd>(from: f32x16<S>, to: f32x16<S>, share: f32x16<S>) -> f32x16<S> {
    from + (to - from) * share
}

#[cfg(test)]
mod tests;
