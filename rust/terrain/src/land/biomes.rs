//! The climate, and the biomes that it chooses between.
//!
//! Temperature and humidity are two slow noise fields. A place belongs to the biome that is nearest in those,
//! and takes its relief and tint from all that are nearly as near. `biome_tint.gdshaderinc` evaluates the same fields.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{IVec2, Vec2, Vec3};
use quarry_formula::{BiomeValue, Biomes};
use quarry_voxel::{CHUNK, SIDE};

use super::height_field::smoothstep;
use crate::cache::Cache;
use crate::noise::{PlanarField, Seed};
use crate::stages::Map;
use crate::{Biome, BiomeSettings};

/// The wavelengths of temperature and humidity, over the width of a biome. Humidity's is the longer,
/// so that the wettest biome can be a wide sea.
const WAVELENGTHS: [f32; 2] = [2.2, 3.2];
/// About the standard deviation of either field.
const SPREAD: f32 = 0.27;
/// A cell's climate is sampled from the corner of its block of this many cells, so that it is the same to the
/// bit in any batch.
const BLOCK: i32 = 1024;
/// Roughly how many cells the soils of two biomes reach into each other.
const DITHER_CELLS: f32 = 9.0;
const CACHED_COLUMNS: usize = 256;

/// Some of a world's biomes, with a bit for each index.
#[derive(Clone, Copy)]
pub struct BiomeSet(u64);

impl BiomeSet {
    pub fn has(self, biome: u8) -> bool {
        self.0 >> biome & 1 == 1
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The biomes of one column of chunks.
pub struct BiomeColumn {
    /// The index of each cell's biome.
    pub biomes: Map<u8>,
    /// The index of the biome whose soil each cell has. Along a border, the two sides mingle.
    pub dithered: Map<u8>,
    /// The biomes that `biomes` has.
    pub present: BiomeSet,
}

/// Where a world's biomes are. Any number of threads may share it.
pub struct BiomeMap {
    settings: BiomeSettings,
    climate: [PlanarField; 2],
    /// Each biome's hills.
    hills: Vec<PlanarField>,
    ridges: PlanarField,
    dither: PlanarField,
    columns: Cache<IVec2, Arc<BiomeColumn>>,
    level: Level,
}

impl BiomeMap {
    pub(crate) fn new(settings: &BiomeSettings, seed: Seed, level: Level) -> Self {
        let climate = |axis: usize| {
            PlanarField::new(
                seed.with(axis as u64),
                settings.biome_size * WAVELENGTHS[axis],
                4,
                0.4,
            )
        };
        let hills = PlanarField::new(seed.with(2), 1.0, 4, 0.45);
        Self {
            climate: [0, 1].map(climate),
            hills: settings.biomes.iter().map(|biome| hills.scaled(biome.hill_size)).collect(),
            ridges: PlanarField::new(seed.with(3), settings.mountain_size, 5, 0.45),
            dither: PlanarField::new(seed.with(4), 7.0, 3, 0.8),
            columns: Cache::new(CACHED_COLUMNS, |_| 1),
            settings: settings.clone(),
            level,
        }
    }

    /// Returns the biomes, in the order of their indices.
    pub fn biomes(&self) -> &[Biome] {
        &self.settings.biomes
    }

    /// Returns the biome at an x and z.
    pub fn biome_at(&self, cell: IVec2) -> &Biome {
        &self.biomes()[usize::from(self.index_at(cell))]
    }

    /// Returns the index of the biome at an x and z.
    pub(crate) fn index_at(&self, cell: IVec2) -> u8 {
        self.indices(&[cell])[0]
    }

    /// Returns the index of the biome at each x and z.
    pub fn indices(&self, cells: &[IVec2]) -> Vec<u8> {
        self.values(cells).map(|[index, ..]| index as u8).collect()
    }

    /// Returns each cell's biome index, temperature and humidity.
    fn values(&self, cells: &[IVec2]) -> impl Iterator<Item = [f32; 3]> {
        let runs = cells.chunk_by(|a, b| a & -BLOCK == b & -BLOCK).flat_map(|run| run.chunks(16));
        runs.flat_map(|run| {
            let origin = run[0] & -BLOCK;
            let values = dispatch!(self.level, simd => {
                let [x, z] = [0, 1].map(|axis| {
                    f32x16::from_fn(simd, |lane| (run[lane.min(run.len() - 1)] - origin)[axis] as f32)
                });
                let climate = self.climate(origin, x, z);
                [self.nearest(climate).index, climate[0], climate[1]].map(|it| it.to_array())
            });
            (0..run.len()).map(move |lane| values.map(|it| it[lane]))
        })
    }

    /// Returns the biomes that have some names.
    pub(crate) fn select(&self, names: &[String]) -> BiomeSet {
        let named =
            self.biomes().iter().enumerate().filter(|(_, it)| names.contains(&it.biome_name));
        BiomeSet(named.map(|(index, _)| 1 << index).sum())
    }

    /// Returns the biomes of a column of chunks.
    pub(crate) fn column(&self, column: IVec2) -> Arc<BiomeColumn> {
        self.columns.get(column, || {
            dispatch!(self.level, simd => self.map_column(simd, column * CHUNK)).into()
        })
    }

    #[inline(always)]
    fn map_column<S: Simd>(&self, simd: S, first: IVec2) -> BiomeColumn {
        let mut column = BiomeColumn {
            biomes: [[0; SIDE]; SIDE],
            dithered: [[0; SIDE]; SIDE],
            present: BiomeSet(0),
        };
        let origin = first & -BLOCK;
        let jitter = DITHER_CELLS / self.settings.biome_size;
        for (z, from) in (0..SIDE).flat_map(|z| [(z, 0), (z, 16)]) {
            let xs =
                f32x16::from_fn(simd, |lane| (from + lane) as f32) + (first.x - origin.x) as f32;
            let zs = f32x16::splat(simd, (first.y - origin.y + z as i32) as f32);
            let climate = self.climate(origin, xs, zs);
            let nearest = self.nearest(climate);
            let mut dithered = nearest.index;
            if (nearest.runner_up - nearest.distance).simd_lt(3.0 * jitter).any_true() {
                let warmer = self.dither.sample(origin, xs, zs) * jitter;
                let wetter = self.dither.sample(origin, zs, xs + 100.0) * jitter;
                dithered = self.nearest([climate[0] + warmer, climate[1] + wetter]).index;
            }
            let [indices, dithered] = [nearest.index, dithered]
                .map(|it| it.to_int::<fearless_simd::i32x16<S>>().to_array());
            for lane in 0..16 {
                column.biomes[z][from + lane] = indices[lane] as u8;
                column.dithered[z][from + lane] = dithered[lane] as u8;
                column.present.0 |= 1 << indices[lane];
            }
        }
        column
    }

    /// Returns the temperature and the humidity at some offsets from a cell.
    #[inline(always)]
    pub(super) fn climate<S: Simd>(
        &self,
        origin: IVec2,
        x: f32x16<S>,
        z: f32x16<S>,
    ) -> [f32x16<S>; 2] {
        [evened(self.climate[0].sample(origin, x, z)), evened(self.climate[1].sample(origin, x, z))]
    }

    #[inline(always)]
    fn nearest<S: Simd>(&self, climate: [f32x16<S>; 2]) -> Nearest<S> {
        let zero = f32x16::splat(climate[0].token(), 0.0);
        let mut index = zero;
        let mut least = zero + 9.0;
        let mut second = least;
        for (number, biome) in self.biomes().iter().enumerate() {
            let squared = squared_distance(biome, climate);
            index = squared.simd_lt(least).select(zero + number as f32, index);
            second = second.min(squared.max(least));
            least = least.min(squared);
        }
        Nearest { index, distance: least.sqrt(), runner_up: second.sqrt() }
    }

    /// Returns how much a biome counts in a climate whose nearest biome is at some distance.
    #[inline(always)]
    fn weight<S: Simd>(
        &self,
        biome: &Biome,
        climate: [f32x16<S>; 2],
        nearest: f32x16<S>,
    ) -> f32x16<S> {
        smoothstep(-self.settings.blend, 0.0, nearest - squared_distance(biome, climate).sqrt())
    }

    /// Returns the height that the biomes add in a climate, at some offsets from a cell.
    #[inline(always)]
    pub(super) fn relief<S: Simd>(
        &self,
        climate: [f32x16<S>; 2],
        origin: IVec2,
        x: f32x16<S>,
        z: f32x16<S>,
    ) -> f32x16<S> {
        let nearest = self.nearest(climate).distance;
        let [mut sum, mut total, mut mountains] = [f32x16::splat(x.token(), 0.0); 3];
        for (biome, hills) in self.biomes().iter().zip(&self.hills) {
            let weight = self.weight(biome, climate, nearest);
            if !weight.simd_gt(0.0).any_true() {
                continue;
            }
            let height = hills.sample(origin, x, z) * biome.hill_height + biome.base_height;
            let ledges = height / biome.terrace_height;
            let rise = ledges - ledges.floor();
            let terracing = (smoothstep(0.35, 0.65, rise) - rise)
                * (biome.terrace_height * biome.terrace_strength);
            sum += (height + terracing) * weight;
            mountains += weight * biome.mountain_height;
            total += weight;
        }
        if mountains.simd_gt(0.0).any_true() {
            sum += mountains * self.ridges.sample_ridged(origin, x, z);
        }
        sum / total
    }

    /// Returns the fields of temperature and humidity, before they are evened out.
    pub fn climate_fields(&self) -> &[PlanarField; 2] {
        &self.climate
    }

    /// Returns the sRGB tint at an x and z.
    pub fn tint_at(&self, cell: IVec2) -> Vec3 {
        self.tint(dispatch!(self.level, simd => {
            let zero = f32x16::splat(simd, 0.0);
            Vec2::from(self.climate.each_ref().map(|field| field.sample(cell, zero, zero)[0]))
        }))
    }

    /// Returns the sRGB tint where the two [`Self::climate_fields`] have some values.
    pub fn tint(&self, fields: Vec2) -> Vec3 {
        let weights: Vec<f32> = dispatch!(self.level, simd => {
            let climate = [fields.x, fields.y].map(|it| evened(f32x16::splat(simd, it)));
            let nearest = self.nearest(climate).distance;
            self.biomes().iter().map(|biome| self.weight(biome, climate, nearest)[0]).collect()
        });
        let tints = self
            .biomes()
            .iter()
            .zip(&weights)
            .map(|(biome, weight)| Vec3::from(biome.tint) * weight);
        tints.sum::<Vec3>() / weights.iter().sum::<f32>()
    }
}

impl Biomes for BiomeMap {
    fn find(&self, name: &str) -> Option<usize> {
        self.biomes().iter().position(|biome| biome.biome_name == name)
    }

    fn sample(&self, value: BiomeValue, [x, z]: [&[f64]; 2], results: &mut [f64]) {
        let cells = Vec::from_iter(
            x.iter().zip(z).map(|(x, z)| IVec2::new(x.floor() as i32, z.floor() as i32)),
        );
        let firsts =
            Vec::from_iter(self.biomes().iter().filter_map(|it| self.find(&it.biome_name)));
        for (result, [index, temperature, humidity]) in results.iter_mut().zip(self.values(&cells))
        {
            *result = match value {
                BiomeValue::Biome => firsts[index as usize] as f64,
                BiomeValue::Temperature => temperature.into(),
                BiomeValue::Humidity => humidity.into(),
            };
        }
    }
}

/// The biome that is nearest to a climate.
struct Nearest<S: Simd> {
    index: f32x16<S>,
    distance: f32x16<S>,
    /// The distance of the next nearest.
    runner_up: f32x16<S>,
}

#[inline(always)]
fn squared_distance<S: Simd>(biome: &Biome, [temperature, humidity]: [f32x16<S>; 2]) -> f32x16<S> {
    let warmer = temperature - biome.temperature;
    let wetter = humidity - biome.humidity;
    warmer * warmer + wetter * wetter
}

/// Spreads a field's values, which crowd around zero, about evenly from 0 to 1.
#[inline(always)]
fn evened<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    value * 0.5 / (value * value + SPREAD * SPREAD).sqrt() + 0.5
}
