//! One octave of a noise, or one axis of an octave of a domain warp, at a frequency of 1.

use std::convert::identity;

use fearless_simd::{Level, dispatch, f32x8, f64x8, prelude::*, u32x8};

use super::cellular::Cellular;
use super::hashing::{self, TABLES, Tables};
use super::{WarpKind, grid, simplex};
use crate::interval::Interval;
use crate::lanes::{Strip, VECTORS, load_wide, store_wide};

/// What the seed of the second of two cubic lattices is offset by, except in plain simplex noise.
const SECOND_LATTICE: u32 = 1_293_373;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Simplex,
    SimplexSmooth,
    Cellular(Cellular),
    Perlin,
    ValueCubic,
    Value,
    /// The displacement along one axis.
    Warp(WarpKind, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Octave {
    pub kernel: Kernel,
    pub seed: i32,
    /// Whether it takes three coordinates, and not two.
    pub is_spatial: bool,
}

impl Octave {
    /// Returns bounds that the octave cannot reach beyond. Its values are clamped to them, so that they
    /// hold whatever the rounding.
    pub fn range(self) -> Interval {
        match self.kernel {
            Kernel::Cellular(cellular) => Interval::new(-1.0, cellular.highest().into()),
            Kernel::Warp(..) => Interval::new(-1.5, 1.5),
            _ => Interval::new(-1.0, 1.0),
        }
    }

    /// Returns how far apart samples may be for cubic interpolation to stand in for the octave, or zero if
    /// it has creases or jumps. The error is then about a thousandth of the octave's amplitude.
    pub fn max_spacing(self) -> f64 {
        match self.kernel {
            Kernel::SimplexSmooth | Kernel::Perlin => 0.081,
            Kernel::Simplex => 0.051,
            Kernel::ValueCubic | Kernel::Value => 0.041,
            Kernel::Cellular(_) | Kernel::Warp(..) => 0.0,
        }
    }

    /// Samples the octave at a strip of points. A planar one ignores the third coordinate.
    pub fn sample(self, level: Level, points: [&Strip; 3], values: &mut Strip) {
        match self.is_spatial {
            true => dispatch!(level, simd => self.sample_strip::<_, 3>(simd, points, values)),
            false => dispatch!(level, simd => self.sample_strip::<_, 2>(simd, points, values)),
        }
    }

    #[inline(always)]
    fn sample_strip<S: Simd, const D: usize>(
        self,
        simd: S,
        [x, y, z]: [&Strip; 3],
        values: &mut Strip,
    ) {
        let tables = &*TABLES;
        let Interval { low, high } = self.range();
        let [low, high] = [f32x8::splat(simd, low as f32), f32x8::splat(simd, high as f32)];
        for vector in 0..VECTORS {
            let point = [
                load_wide(simd, x, vector),
                load_wide(simd, y, vector),
                load_wide(simd, z, vector),
            ];
            let value = self.sample_vector::<S, D>(point, tables);
            // The comparison also replaces NaN, which cellular noise can give.
            store_wide(value.simd_gt(low).select(value, low).min(high), values, vector);
        }
    }

    #[inline(always)]
    fn sample_vector<S: Simd, const D: usize>(
        self,
        point: [f64x8<S>; 3],
        tables: &Tables,
    ) -> f32x8<S> {
        let seed = self.seed as u32;
        let offset_seeds = [seed, seed.wrapping_add(SECOND_LATTICE)];
        // A kernel's factor brings its peaks to 1, in two and in three dimensions.
        let factor = |factors: [f32; 2]| factors[D - 2];
        let slope = identity(
            #[inline(always)]
            |hash: u32x8<S>, offset| tables.slope::<S, D>(hash ^ hash >> 15, offset),
        );
        let value = identity(
            #[inline(always)]
            |hash, _| hashing::value(hash),
        );
        match self.kernel {
            Kernel::Simplex => {
                simplex::sum::<S, D, false>([seed, !seed], point, slope)
                    * factor([99.836_85, 32.694_283])
            }
            Kernel::SimplexSmooth => {
                simplex::sum::<S, D, true>(offset_seeds, point, slope)
                    * factor([18.241_962, 9.046_026])
            }
            Kernel::Cellular(cellular) => cellular.sample::<S, D>(seed, point, tables),
            Kernel::Perlin => {
                grid::interpolate::<S, D, 2>(seed, point, grid::quintic, slope)
                    * factor([1.424_769_2, 0.964_921_4])
            }
            Kernel::ValueCubic => grid::interpolate::<S, D, 4>(seed, point, grid::cubic, value),
            Kernel::Value => grid::interpolate::<S, D, 2>(seed, point, grid::hermite, value),
            Kernel::Warp(kind, axis) => {
                let direction = identity(
                    #[inline(always)]
                    |hash, _| tables.direction::<S, D>(hash, axis.into()),
                );
                let both = identity(
                    #[inline(always)]
                    |hash: u32x8<S>, offset| {
                        tables.slope::<S, D>(hash, offset)
                            * direction(hash >> (9 - D as u32), offset)
                    },
                );
                match kind {
                    WarpKind::Simplex => {
                        simplex::sum::<S, D, false>(offset_seeds, point, both)
                            * factor([38.283_688, 32.694_283])
                    }
                    WarpKind::SimplexReduced => {
                        simplex::sum::<S, D, false>(offset_seeds, point, direction)
                            * factor([16.0, 7.716_049])
                    }
                    WarpKind::BasicGrid => {
                        grid::interpolate::<S, D, 2>(seed, point, grid::hermite, direction)
                    }
                }
            }
        }
    }
}
