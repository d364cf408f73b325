//! Shaping the land around rivers and lakes.
//!
//! Each reach lowers a valley, holds up banks where the land is too low for its water, and cuts a channel. Those
//! are joined by minimum and maximum, so the land is continuous where reaches meet.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::{IVec2, Vec2};

use super::height_field::HeightField;
use super::segments::{Area, SegmentIndex, eased, project};
use super::watershed::{self, Reach, WATERSHED_SIDE};
use super::{Batch, Lanes, Samples, greater, lesser};
use crate::WaterSettings;
use crate::cache::Cache;
use crate::noise::{PlanarField, Seed};

/// Each takes about 200 kB.
const CACHED_WATERSHEDS: usize = 24;
/// The share of its width by which noise moves a shore.
const ROUGHNESS: f32 = 0.45;
/// The height of a bank over the water's level, and how far it stays level.
const BANK_HEIGHT: f32 = 0.3;
const BANK_WIDTH: f32 = 2.5;
/// How far from the water a raised bank can slope away.
const BANK_REACH: f32 = 40.0;
const VALLEY_FLOOR_SLOPE: f32 = 0.1;

pub struct Valleys {
    settings: WaterSettings,
    seed: Seed,
    roughness: PlanarField,
    watersheds: Cache<IVec2, Arc<SegmentIndex<Reach>>>,
    level: Level,
}

/// One batch of points, with what the reaches so far ask of each.
struct Limits {
    /// The position from the watershed's corner.
    x: Lanes,
    z: Lanes,
    /// What the width of every reach is multiplied by.
    scale: Lanes,
    valley: Lanes,
    bank: Lanes,
    channel: Lanes,
}

impl Valleys {
    /// Returns the valleys of a water stage, unless it has neither rivers nor lakes.
    pub fn new(settings: &WaterSettings, seed: Seed, level: Level) -> Option<Self> {
        (settings.river_amount > 0.0 || settings.lake_amount > 0.0).then(|| Self {
            settings: settings.clone(),
            seed: seed.with(0),
            roughness: PlanarField::new(seed.with(1), 34.0, 3, 0.5),
            watersheds: Cache::new(CACHED_WATERSHEDS, |_| 1),
            level,
        })
    }

    /// Shapes the land at some samples, and gives each its nearest shore and the level of the water there.
    pub fn shape(&self, land: &HeightField, samples: &mut Samples) {
        // The origin is in the middle of a watershed, so that a game's start has rivers.
        let shift = WATERSHED_SIDE / 2;
        let shifted = Area { min: samples.area.min + shift, max: samples.area.max + shift };
        for square in shifted.squares(IVec2::splat(WATERSHED_SIDE)) {
            let corner = square * WATERSHED_SIDE - shift;
            let watershed = self.watersheds.get(square, || self.watershed(land, corner).into());
            let area = Area { min: samples.area.min - corner, max: samples.area.max - corner };
            let reaches = Vec::from_iter(watershed.near(area));
            if !reaches.is_empty() {
                let offset = (samples.origin - corner).as_vec2();
                dispatch!(self.level, simd => for batch in &mut samples.batches {
                    self.shape_batch(simd, corner, offset, &reaches, batch);
                });
            }
        }
    }

    fn watershed(&self, land: &HeightField, corner: IVec2) -> SegmentIndex<Reach> {
        let heights = |points: &[Vec2], erodes: bool| {
            let mut samples = Samples::new(corner, points.iter().map(|it| it.as_ivec2()));
            samples.needs_edge_noise = false;
            land.measure(self.level, &mut samples, erodes);
            samples.batches.iter().flat_map(|it| it.height).take(points.len()).collect()
        };
        let reaches = watershed::reaches(&self.settings, self.seed.at(corner.extend(0)), &heights);
        let area = |reach: &Reach| {
            let margin =
                reach.half_width * (1.0 + ROUGHNESS) + self.settings.valley_width.max(BANK_REACH);
            Area::around(reach.from.as_ivec2(), reach.to.as_ivec2(), margin as i32 + 2)
        };
        SegmentIndex::new(reaches.into_iter().map(|reach| (area(&reach), reach)).collect())
    }

    /// Positions are from the watershed's corner, so that every column finds the same levels for a cell.
    #[inline(always)]
    fn shape_batch<S: Simd>(
        &self,
        simd: S,
        corner: IVec2,
        offset: Vec2,
        reaches: &[&Reach],
        batch: &mut Batch,
    ) {
        let x = f32x16::load_array(simd, batch.x) + offset.x;
        let z = f32x16::load_array(simd, batch.z) + offset.y;
        let mut limits = Limits {
            x: x.to_array(),
            z: z.to_array(),
            scale: (self.roughness.sample(corner, x, z) * ROUGHNESS + 1.0).to_array(),
            valley: batch.height,
            bank: [f32::MIN; 16],
            channel: [f32::MAX; 16],
        };
        for reach in reaches {
            self.add_reach(reach, &mut limits, batch);
        }
        for lane in 0..16 {
            batch.height[lane] =
                lesser(greater(limits.valley[lane], limits.bank[lane]), limits.channel[lane]);
        }
    }

    #[inline(always)]
    fn add_reach(&self, reach: &Reach, limits: &mut Limits, batch: &mut Batch) {
        let along = reach.to - reach.from;
        let [upper, lower] = reach.levels;
        // The lip of a fall follows the grid. On a diagonal each cell would have two sources beside it, and become one.
        let downstream = along * if along.x.abs() > along.y.abs() { Vec2::X } else { Vec2::Y };
        let lip = downstream.length_squared() / 2.0;
        let depth = (1.6 + 0.3 * reach.half_width).min(7.0);
        // At the sea's own level, a river needs no banks.
        let bank_height = if upper > self.settings.level() as f32 { BANK_HEIGHT } else { f32::MIN };
        let per_valley_width = 1.0 / self.settings.valley_width;
        for lane in 0..16 {
            let x = limits.x[lane] - reach.from.x;
            let z = limits.z[lane] - reach.from.y;
            let (share, distance) = project(along, x, z);
            let half_width = reach.half_width * limits.scale[lane];
            let shore = distance - half_width;
            let inland = greater(shore, 0.0);
            let level = if x * downstream.x + z * downstream.y < lip { upper } else { lower };
            let bank_level = upper + (lower - upper) * greater((share - 0.6) * 2.5, 0.0);

            let floor = bank_level + BANK_HEIGHT + VALLEY_FLOOR_SLOPE * inland;
            let valley = floor + (batch.height[lane] - floor) * eased(inland * per_valley_width);
            limits.valley[lane] = lesser(limits.valley[lane], valley);

            let behind = greater(shore - BANK_WIDTH, 0.0);
            let bank = bank_level + bank_height - behind * (0.25 + 0.1 * behind);
            limits.bank[lane] = greater(limits.bank[lane], bank);

            let across = lesser(distance / half_width, 1.0);
            let channel =
                level - 0.5 - depth * (1.0 - across * across) + 0.5 * inland * (1.0 + inland);
            limits.channel[lane] = lesser(limits.channel[lane], channel);

            batch.level[lane] = if shore < batch.shore[lane] { level } else { batch.level[lane] };
            batch.shore[lane] = lesser(batch.shore[lane], shore);
        }
    }
}
