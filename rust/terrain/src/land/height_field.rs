//! The height field over one column of chunks: everything about terrain that is 2D.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{DVec2, IVec2};
use quarry_voxel::SIDE;

use super::erosion::{Erosion, SLOPE_REACH};
use super::{BiomeMap, Samples};
use crate::noise::{PlanarField, Seed};
use crate::{Fractal, TerrainSettings};

/// The width of the halo around a column that its slopes depend on, in cells.
pub const HALO: usize = 2;
pub const PADDED_SIDE: usize = SIDE + 2 * HALO;
/// A value for each cell of a column and its halo, as `[z][x]`.
pub type PaddedMap = [[f32; PADDED_SIDE]; PADDED_SIDE];

/// Noise is sampled at every other cell, across a column and its halo.
const SAMPLES: usize = PADDED_SIDE / 2 + 1;
/// The number of samples, rounded up to whole SIMD vectors.
const SAMPLE_COUNT: usize = (SAMPLES * SAMPLES).next_multiple_of(16);
type Coarse = [f32; SAMPLE_COUNT];

/// The x and the z of each sample, from the column's corner.
static OFFSETS: [Coarse; 2] = {
    let mut offsets = [[0.0; SAMPLE_COUNT]; 2];
    let mut at = 0;
    while at < SAMPLE_COUNT {
        offsets[0][at] = (at % SAMPLES * 2) as f32 - HALO as f32;
        offsets[1][at] = (at / SAMPLES * 2) as f32 - HALO as f32;
        at += 1;
    }
    offsets
};

/// The maps of one column.
pub struct Surface {
    pub heights: PaddedMap,
    /// Noise from -1 to 1 that roughens the edges of sand and snow.
    pub edge_noise: PaddedMap,
    /// The column's cells and halo with their shores and roads, x fastest, if the land has any landforms.
    pub samples: Option<Samples>,
    /// The heights before terracing.
    slopes: Coarse,
    /// How near a cliff is, from 0 to 1.
    cliffs: Coarse,
}

impl Surface {
    /// Returns how steep the land is from 0 to 1, ignoring terraces, at an even cell that is not
    /// outermost.
    #[inline(always)]
    pub fn steepness(&self, z: usize, x: usize) -> f32 {
        let at = z / 2 * SAMPLES + x / 2;
        let slope = |step: usize| (self.slopes[at + step] - self.slopes[at - step]) / 4.0;
        let slope = (slope(1) * slope(1) + slope(SAMPLES) * slope(SAMPLES)).sqrt();
        ((slope - 1.0) * 2.0).clamp(self.cliffs[at], 1.0)
    }
}

/// The fields that shape the land.
pub struct HeightField {
    settings: TerrainSettings,
    warp: [PlanarField; 2],
    hills: PlanarField,
    ranges: PlanarField,
    ridges: PlanarField,
    erosion: Option<Erosion>,
    biomes: Option<Arc<BiomeMap>>,
}

impl HeightField {
    pub fn new(settings: &TerrainSettings, seed: Seed, biomes: Option<Arc<BiomeMap>>) -> Self {
        Self {
            biomes,
            warp: [0, 1].map(|axis| PlanarField::new(seed.with(axis), 230.0, 2, 0.5)),
            hills: PlanarField::new(seed.with(2), settings.hill_size, 4, 0.42),
            ranges: PlanarField::new(seed.with(3), settings.mountain_size * 2.3, 2, 0.35),
            ridges: PlanarField::new(seed.with(4), settings.mountain_size, 4, 0.42),
            erosion: Erosion::new(settings.erosion, seed.with(5)),
            settings: settings.clone(),
        }
    }

    pub fn fields(&self) -> [(&'static str, &Fractal); 5] {
        let fields = [&self.warp[0], &self.warp[1], &self.hills, &self.ranges, &self.ridges];
        let names = ["warp_x", "warp_z", "hills", "ranges", "ridges"];
        std::array::from_fn(|index| (names[index], &fields[index].fractal))
    }

    #[inline(always)]
    pub fn surface<S: Simd>(&self, simd: S, origin: IVec2) -> Surface {
        let [slopes, rugged, edge_noise, cliffs] = self.sample(simd, origin);
        let mut eroded = slopes;
        if let Some(erosion) = &self.erosion {
            for (run, heights) in eroded.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let [x, z] = [&OFFSETS[0], &OFFSETS[1]].map(|it| it.as_chunks().0[run]);
                let depths = self.gully_depths(simd, erosion, origin, [x, z]);
                heights.iter_mut().zip(depths).for_each(|(height, depth)| *height -= depth);
            }
        }
        let mut heights = upsample(&eroded);
        let rugged = upsample(&rugged);
        if self.settings.height_map.is_some() {
            let first = origin.as_dvec2() + 0.5 - HALO as f64;
            for (at, height) in heights.as_flattened_mut().iter_mut().enumerate() {
                let cell = first + DVec2::new((at % PADDED_SIDE) as f64, (at / PADDED_SIDE) as f64);
                *height += self.mapped(cell);
            }
        }
        for (height, rugged) in heights.as_flattened_mut().iter_mut().zip(rugged.as_flattened()) {
            *height = self.terrace(*height, *rugged);
        }
        Surface { heights, edge_noise: upsample(&edge_noise), samples: None, slopes, cliffs }
    }

    /// Gives some samples their heights, with or without erosion, and their edge noise.
    pub fn measure(&self, level: Level, samples: &mut Samples, erodes: bool) {
        let origin = samples.origin;
        let only_biomes =
            self.biomes.as_ref().filter(|_| self.is_level() && !samples.needs_edge_noise);
        dispatch!(level, simd => for batch in &mut samples.batches {
            let [x, z] = [f32x16::load_array(simd, batch.x), f32x16::load_array(simd, batch.z)];
            let [heights, rugged, edge_noise, _] = match only_biomes {
                Some(biomes) => self.biomes_at(biomes, origin, x, z),
                None => self.at(origin, x, z),
            };
            let depths = match &self.erosion {
                Some(erosion) if erodes => self.gully_depths(simd, erosion, origin, [batch.x, batch.z]),
                _ => [0.0; 16],
            };
            for lane in 0..16 {
                let center = origin.as_dvec2() + DVec2::new(batch.x[lane].into(), batch.z[lane].into()) + 0.5;
                batch.height[lane] = self.terrace(heights[lane] - depths[lane] + self.mapped(center), rugged[lane]);
            }
            batch.edge_noise = edge_noise.to_array();
        });
    }

    /// Returns how far erosion lowers the land at some offsets from a cell.
    #[inline(always)]
    fn gully_depths<S: Simd>(
        &self,
        simd: S,
        erosion: &Erosion,
        origin: IVec2,
        [x, z]: [[f32; 16]; 2],
    ) -> [f32; 16] {
        let mut slopes = [[0.0; 16]; 2];
        for way in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y] {
            let origin = origin + way * SLOPE_REACH as i32;
            let [heights, ..] =
                self.at(origin, f32x16::load_array(simd, x), f32x16::load_array(simd, z));
            for lane in 0..16 {
                let center = origin.as_dvec2() + DVec2::new(x[lane].into(), z[lane].into()) + 0.5;
                let rise = (heights[lane] + self.mapped(center)) / (2.0 * SLOPE_REACH);
                slopes[0][lane] += rise * way.x as f32;
                slopes[1][lane] += rise * way.y as f32;
            }
        }
        erosion.depths(origin, [x, z], slopes)
    }

    /// Returns the height that the height map adds at a point.
    #[inline(always)]
    fn mapped(&self, point: DVec2) -> f32 {
        let TerrainSettings { height_map, height_map_scale, height_map_height, .. } =
            &self.settings;
        height_map.as_ref().map_or(0.0, |map| {
            map.at_centered(point / f64::from(*height_map_scale)) * height_map_height
        })
    }

    /// Samples each value of [`Self::at`] over a column.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, origin: IVec2) -> [Coarse; 4] {
        let mut maps = [[0.0; SAMPLE_COUNT]; 4];
        for first in (0..SAMPLE_COUNT).step_by(16) {
            let x = f32x16::from_slice(simd, &OFFSETS[0][first..first + 16]);
            let z = f32x16::from_slice(simd, &OFFSETS[1][first..first + 16]);
            let values = self.at(origin, x, z);
            for (map, value) in maps.iter_mut().zip(values) {
                value.store_slice(&mut map[first..first + 16]);
            }
        }
        maps
    }

    /// Returns the height, the ruggedness from 0 to 1, the edge noise, and the nearness of a cliff.
    #[inline(always)]
    fn at<S: Simd>(&self, origin: IVec2, x: f32x16<S>, z: f32x16<S>) -> [f32x16<S>; 4] {
        let settings = &self.settings;
        let cell = [x, z];
        let warp = [self.warp[0].sample(origin, x, z), self.warp[1].sample(origin, x, z)];
        let x = x + warp[0] * settings.warp;
        let z = z + warp[1] * settings.warp;

        // One field makes plains where it is low, then uplands behind a cliff, then mountains.
        let ranges = self.ranges.sample(origin, x, z);
        let hills = self.hills.sample(origin, x, z);
        let mut height = hills * (smoothstep(-0.5, 0.1, ranges) * 0.7 + 0.3) * settings.hill_height
            + settings.base_height;
        let mountains = smoothstep(-0.05, 0.5, ranges);
        if settings.mountain_height != 0.0 && mountains.simd_gt(0.0).any_true() {
            height +=
                mountains * self.ridges.sample_ridged(origin, x, z) * settings.mountain_height;
        }
        // Cliffs slacken into slopes in places, which gives a way up.
        let inland = ranges + hills * 0.16 + 0.1;
        let sheer = smoothstep(-0.35, -0.05, warp[0]);
        let rise = smoothstep(-1.0, 1.0, inland / (sheer * -0.15 + 0.16));
        height += rise * settings.cliff_height;
        let cliff = smoothstep(-0.04, -0.02, -inland.abs())
            * sheer
            * (settings.cliff_height / 16.0).min(1.0);
        if let Some(biomes) = &self.biomes {
            height += biomes.relief(biomes.climate(origin, cell[0], cell[1]), origin, x, z);
        }

        [height, smoothstep(-0.05, 0.25, ranges), hills * 0.5 + warp[1] * 0.5, cliff]
    }

    /// Returns whether the terrain stage has no relief of its own.
    fn is_level(&self) -> bool {
        let it = &self.settings;
        [it.hill_height, it.mountain_height, it.cliff_height, it.terrace_strength] == [0.0; 4]
    }

    /// Returns what [`Self::at`] does for a level terrain stage, but for the edge noise, and from fewer fields.
    #[inline(always)]
    fn biomes_at<S: Simd>(
        &self,
        biomes: &BiomeMap,
        origin: IVec2,
        x: f32x16<S>,
        z: f32x16<S>,
    ) -> [f32x16<S>; 4] {
        let warped_x = x + self.warp[0].sample(origin, x, z) * self.settings.warp;
        let warped_z = z + self.warp[1].sample(origin, x, z) * self.settings.warp;
        let relief = biomes.relief(biomes.climate(origin, x, z), origin, warped_x, warped_z);
        let zero = f32x16::splat(x.token(), 0.0);
        [relief + self.settings.base_height, zero, zero, zero]
    }

    /// Pulls a height towards the nearest ledge, most strongly where the land is rugged.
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

/// Rises from 0 at `low` to 1 at `high`, with zero slope at both ends.
#[inline(always)]
pub fn smoothstep<S: Simd>(low: f32, high: f32, value: f32x16<S>) -> f32x16<S> {
    let t = ((value - low) * (1.0 / (high - low))).max(0.0).min(1.0);
    t * t * (t * -2.0 + 3.0)
}

/// Fills in the cells between samples.
#[inline(always)]
fn upsample(samples: &Coarse) -> PaddedMap {
    let mut rows = [[0.0; PADDED_SIDE]; SAMPLES];
    for (row, samples) in rows.iter_mut().zip(samples.chunks_exact(SAMPLES)) {
        for x in 0..SAMPLES - 1 {
            row[2 * x] = samples[x];
            row[2 * x + 1] = (samples[x] + samples[x + 1]) * 0.5;
        }
    }
    let mut cells = [[0.0; PADDED_SIDE]; PADDED_SIDE];
    for z in 0..SAMPLES - 1 {
        cells[2 * z] = rows[z];
        for x in 0..PADDED_SIDE {
            cells[2 * z + 1][x] = (rows[z][x] + rows[z + 1][x]) * 0.5;
        }
    }
    cells
}
