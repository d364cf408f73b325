//! The lie of the land over one column of chunks: everything about terrain that is 2D.

use fearless_simd::{f32x16, prelude::*};
use glam::IVec2;
use quarry_voxel::{CHUNK, SIDE};

use crate::TerrainSettings;
use crate::noise::{PlanarField, Seed};

/// Noise is sampled at every other cell, across a column and its ring.
const SAMPLES: usize = RINGED / 2 + 1;
/// All samples, in whole vectors.
const SAMPLE_COUNT: usize = (SAMPLES * SAMPLES).next_multiple_of(16);
/// The cells around a column that its slopes depend on.
const RING: usize = 2;
const RINGED: usize = SIDE + 2 * RING;
type Ringed = [[f32; RINGED]; RINGED];

/// Ground counts as at least this share as steep as that beside it, or density would jump at the
/// lip of a ledge.
const EASING: f32 = 0.8;
/// An allowance for how fast the overhang noise changes from one cell to the next.
const OVERHANG_GRADIENT: f32 = 0.06;

/// A value for each cell of a column, as `[z][x]`.
pub type Map = [[f32; SIDE]; SIDE];

/// The maps of one column.
pub struct Column {
    /// The ground's height before overhangs.
    pub height: Map,
    /// The cosine of its slope.
    pub flatness: Map,
    /// What turns a height difference into a distance: the flatness, less where overhangs steepen it.
    pub ramp: Map,
    /// How far overhangs move the ground here.
    pub overhang: Map,
    /// From -1 to 1, changing slowly: bends bands of rock and frays the edges of sand and snow.
    pub drift: Map,
}

/// The fields that shape the land.
pub struct Relief {
    settings: TerrainSettings,
    warp: [PlanarField; 2],
    hills: PlanarField,
    ranges: PlanarField,
    ridges: PlanarField,
    drift: PlanarField,
}

impl Relief {
    pub fn new(settings: &TerrainSettings, seed: Seed) -> Self {
        Self {
            warp: [0, 1].map(|axis| PlanarField::new(seed.with(axis), 230.0, 2, 0.5)),
            hills: PlanarField::new(seed.with(2), settings.hill_size, 4, 0.42),
            ranges: PlanarField::new(seed.with(3), settings.mountain_size * 2.3, 2, 0.35),
            ridges: PlanarField::new(seed.with(4), settings.mountain_size, 4, 0.42),
            drift: PlanarField::new(seed.with(5), 110.0, 3, 0.5),
            settings: settings.clone(),
        }
    }

    #[inline(always)]
    pub fn column<S: Simd>(&self, simd: S, column: IVec2) -> Column {
        let [heights, rugged, drift] = self.sample(simd, column * CHUNK);
        let (mut heights, rugged, drift) =
            (upsample(&heights), upsample(&rugged), upsample(&drift));
        for (height, rugged) in heights.as_flattened_mut().iter_mut().zip(rugged.as_flattened()) {
            *height = self.terrace(*height, *rugged);
        }
        let gradients = gradients(&heights);
        let blank = [[0.0; SIDE]; SIDE];
        let mut maps =
            Column { height: blank, flatness: blank, ramp: blank, overhang: blank, drift: blank };
        for z in 0..SIDE {
            for x in 0..SIDE {
                let (j, i) = (z + RING, x + RING);
                let overhang = rugged[j][i] * self.settings.overhang;
                let beside = greater(gradients[j][i - 1], gradients[j][i + 1]);
                let beside = greater(beside, greater(gradients[j - 1][i], gradients[j + 1][i]));
                let gradient = greater(gradients[j][i], beside * EASING);
                maps.height[z][x] = heights[j][i];
                maps.flatness[z][x] = 1.0 / gradients[j][i];
                maps.ramp[z][x] = 1.0 / (gradient + overhang * OVERHANG_GRADIENT);
                maps.overhang[z][x] = overhang;
                maps.drift[z][x] = drift[j][i];
            }
        }
        maps
    }

    /// The height, how rugged the land is from 0 to 1, and the drift.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, origin: IVec2) -> [[f32; SAMPLE_COUNT]; 3] {
        let settings = &self.settings;
        let mut maps = [[0.0; SAMPLE_COUNT]; 3];
        for first in (0..SAMPLE_COUNT).step_by(16) {
            let x = f32x16::from_fn(simd, |lane| ((first + lane) % SAMPLES * 2) as f32 - 2.0);
            let z = f32x16::from_fn(simd, |lane| ((first + lane) / SAMPLES * 2) as f32 - 2.0);
            let bent_x = x + self.warp[0].sample(origin, x, z) * settings.warp;
            let bent_z = z + self.warp[1].sample(origin, x, z) * settings.warp;

            let ranges = self.ranges.sample(origin, bent_x, bent_z);
            let mountains =
                smoothstep(-0.12, 0.5, ranges) * self.ridges.sample_ridged(origin, bent_x, bent_z);
            let hills = self.hills.sample(origin, bent_x, bent_z)
                * (smoothstep(-0.6, 0.1, ranges) * 0.6 + 0.4);
            let height = hills * settings.hill_height
                + mountains * settings.mountain_height
                + settings.base_height;

            height.store_slice(&mut maps[0][first..first + 16]);
            smoothstep(-0.15, 0.25, ranges).store_slice(&mut maps[1][first..first + 16]);
            self.drift.sample(origin, x, z).store_slice(&mut maps[2][first..first + 16]);
        }
        maps
    }

    /// Draws a height towards the nearest ledge, most where the land is rugged.
    #[inline(always)]
    fn terrace(&self, height: f32, rugged: f32) -> f32 {
        let TerrainSettings { terrace_height, terrace_strength, .. } = self.settings;
        let ledges = height / terrace_height;
        let rise = ledges - ledges.floor();
        let cliff = ((rise - 0.3) * 2.5).clamp(0.0, 1.0);
        let stepped = cliff * cliff * (3.0 - 2.0 * cliff);
        height + (stepped - rise) * terrace_height * terrace_strength * (0.25 + 0.75 * rugged)
    }
}

/// From 0 at `low` to 1 at `high`, with level ends.
#[inline(always)]
fn smoothstep<S: Simd>(low: f32, high: f32, value: f32x16<S>) -> f32x16<S> {
    let t = ((value - low) * (1.0 / (high - low))).max(0.0).min(1.0);
    t * t * (t * -2.0 + 3.0)
}

/// One instruction, where `f32::max` takes several to pass over a NaN.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// How fast the height above the ground changes with distance, at all but the outermost cells.
#[inline(always)]
fn gradients(heights: &Ringed) -> Ringed {
    let mut gradients = [[1.0; RINGED]; RINGED];
    for z in 1..RINGED - 1 {
        for x in 1..RINGED - 1 {
            let height = heights[z][x];
            let steeper = |a: f32, b: f32| greater((a - height).abs(), (b - height).abs());
            let along_x = steeper(heights[z][x - 1], heights[z][x + 1]);
            let along_z = steeper(heights[z - 1][x], heights[z + 1][x]);
            gradients[z][x] = (1.0 + along_x * along_x + along_z * along_z).sqrt();
        }
    }
    gradients
}

/// Fills in the cells between samples.
#[inline(always)]
fn upsample(samples: &[f32; SAMPLE_COUNT]) -> Ringed {
    let mut rows = [[0.0; RINGED]; SAMPLES];
    for (row, samples) in rows.iter_mut().zip(samples.chunks_exact(SAMPLES)) {
        for x in 0..SAMPLES - 1 {
            (row[2 * x], row[2 * x + 1]) = (samples[x], (samples[x] + samples[x + 1]) * 0.5);
        }
    }
    let mut cells = [[0.0; RINGED]; RINGED];
    for z in 0..SAMPLES - 1 {
        cells[2 * z] = rows[z];
        for x in 0..RINGED {
            cells[2 * z + 1][x] = (rows[z][x] + rows[z + 1][x]) * 0.5;
        }
    }
    cells
}
