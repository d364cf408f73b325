//! The land as a function of x and z: all that can be known of a place without making its cells.
//!
//! ```text
//! a terrain stage's height field + the biomes' relief -> erosion -> valleys, banks and channels -> roads
//! ```

mod biomes;
mod erosion;
mod height_field;
mod roads;
mod segments;
mod valleys;
mod watershed;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use quarry_voxel::CHUNK;

use crate::cache::Cache;
pub use biomes::{BiomeMap, BiomeSet};
pub use height_field::{HALO, HeightField, PADDED_SIDE, PaddedMap, Surface};
pub use roads::RoadPath;
use segments::Area;
pub use valleys::Valleys;

/// Each takes about 30 kB.
const CACHED_SURFACES: usize = 96;
/// The water of a river or a lake stands on any lower ground that is this near to its shore.
const WET_MARGIN: f32 = 2.0;
/// The distance to a shore or a road where there is none.
const FAR: f32 = 1e9;

/// A value for each of the points that are worked on at once.
pub type Lanes = [f32; 16];

/// Some points of the land.
#[derive(Clone, Copy)]
pub struct Batch {
    /// The offset from the origin of the samples, in whole cells.
    pub x: Lanes,
    pub z: Lanes,
    pub height: Lanes,
    /// The height before rivers, lakes and roads have changed it.
    pub natural_height: Lanes,
    /// Noise from -1 to 1 that roughens the edges of sand and snow.
    pub edge_noise: Lanes,
    /// The distance from the nearest river or lake, which is negative in it, and the y of the first cell above its water.
    pub shore: Lanes,
    pub level: Lanes,
    /// The distance from the nearest road's edge.
    pub road: Lanes,
}

/// One point of a [`Batch`].
#[derive(Clone, Copy)]
pub struct Sample {
    pub height: f32,
    pub natural_height: f32,
    pub edge_noise: f32,
    pub shore: f32,
    /// The y of the first cell above a river or a lake that reaches the point, or else `f32::MIN`.
    pub level: f32,
    pub road: f32,
}

/// Points of the land that are near to each other. The last is repeated to fill its batch.
pub struct Samples {
    origin: IVec2,
    area: Area,
    pub batches: Vec<Batch>,
    /// Whether their edge noise will be read. It takes some time to find.
    pub needs_edge_noise: bool,
}

impl Samples {
    /// Creates samples at offsets from a cell, all at a height of zero.
    pub fn new(origin: IVec2, offsets: impl IntoIterator<Item = IVec2>) -> Self {
        let offsets = Vec::from_iter(offsets);
        let [min, max] = [IVec2::min, IVec2::max]
            .map(|it| origin + offsets.iter().copied().reduce(it).unwrap_or_default());
        let batch = |offsets: &[IVec2]| {
            let [x, z] = [0, 1].map(|axis| {
                std::array::from_fn(|lane| offsets[lane.min(offsets.len() - 1)][axis] as f32)
            });
            let [zero, far] = [[0.0; 16], [FAR; 16]];
            Batch {
                x,
                z,
                height: zero,
                natural_height: zero,
                edge_noise: zero,
                shore: far,
                level: zero,
                road: far,
            }
        };
        let batches = offsets.chunks(16).map(batch).collect();
        Self { origin, area: Area { min, max }, batches, needs_edge_noise: true }
    }

    /// Creates samples for the cells of a column of chunks and a halo, x fastest.
    pub fn of_column(column: IVec2, halo: i32) -> Self {
        let side = CHUNK + 2 * halo;
        let mut offsets = Vec::with_capacity((side * side) as usize);
        for z in 0..side {
            offsets.extend((0..side).map(|x| IVec2::new(x, z) - halo));
        }
        Self::new(column * CHUNK, offsets)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Sample {
        let batch = &self.batches[index / 16];
        let lane = index % 16;
        Sample {
            height: batch.height[lane],
            natural_height: batch.natural_height[lane],
            edge_noise: batch.edge_noise[lane],
            shore: batch.shore[lane],
            level: if batch.shore[lane] < WET_MARGIN { batch.level[lane] } else { f32::MIN },
            road: batch.road[lane],
        }
    }
}

/// What other stages add to a terrain stage's height field.
#[derive(Default)]
pub struct Landforms {
    pub valleys: Option<Valleys>,
    pub roads: Vec<Arc<RoadPath>>,
    /// Whether a water stage reads the land.
    pub has_water: bool,
}

/// A height field with its landforms.
pub struct Land {
    pub height_field: HeightField,
    landforms: Landforms,
    surfaces: Cache<IVec2, Arc<Surface>>,
    level: Level,
}

impl Land {
    pub fn new(height_field: HeightField, landforms: Landforms, level: Level) -> Self {
        Self { height_field, landforms, surfaces: Cache::new(CACHED_SURFACES, |_| 1), level }
    }

    /// Returns the maps of a column of chunks.
    pub fn surface(&self, column: IVec2) -> Arc<Surface> {
        let make = || {
            let mut surface = dispatch!(self.level, simd => Arc::new(self.height_field.surface(simd, column * CHUNK)));
            if self.landforms.has_water || !self.landforms.roads.is_empty() {
                self.shape_column(column, Arc::get_mut(&mut surface).expect("it is new"));
            }
            surface
        };
        if self.landforms.has_water { self.surfaces.get(column, make) } else { make() }
    }

    fn shape_column(&self, column: IVec2, surface: &mut Surface) {
        let mut samples = Samples::of_column(column, HALO as i32);
        let heights = surface.heights.as_flattened_mut().as_chunks_mut().0;
        let edge_noise = surface.edge_noise.as_flattened().as_chunks().0;
        for (index, batch) in samples.batches.iter_mut().enumerate() {
            batch.height = heights[index];
            batch.edge_noise = edge_noise[index];
        }
        self.shape(&mut samples);
        heights
            .iter_mut()
            .zip(&samples.batches)
            .for_each(|(heights, batch)| *heights = batch.height);
        surface.samples = Some(samples);
    }

    /// Finds the land at some samples. At even offsets from a column's corner, the heights are exactly that column's.
    pub fn measure(&self, samples: &mut Samples) {
        self.height_field.measure(self.level, samples, true);
        self.shape(samples);
    }

    /// Finds the land at samples that are `spacing` cells apart, without what is too small to show.
    pub fn estimate(&self, samples: &mut Samples, spacing: i32) {
        self.height_field.measure(self.level, samples, spacing <= erosion::SLOPE_REACH as i32);
        if spacing <= CHUNK {
            self.shape(samples);
        }
    }

    fn shape(&self, samples: &mut Samples) {
        samples.batches.iter_mut().for_each(|batch| batch.natural_height = batch.height);
        self.landforms
            .valleys
            .iter()
            .for_each(|valleys| valleys.shape(&self.height_field, samples));
        self.landforms.roads.iter().for_each(|road| road.shape(samples));
    }
}

/// Returns the greater value in one instruction, where `f32::max` takes several to handle NaN.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
