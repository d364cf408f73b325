//! The terrain stage from afar. Gentle land is known from a few points. On steep land a cell's height, soil and notch
//! may differ much from its neighbour's, so a close overview reads the maps that the cells are made from.

use fearless_simd::dispatch;
use glam::{IVec2, Vec2, Vec3Swizzles};
use quarry_voxel::{CHUNK, SIDE};
use rustc_hash::FxHashSet;

use super::Terrain;
use crate::Ground;
use crate::land::{Sample, Samples};
use crate::overview::{OverviewBuilder, OverviewPoint, column_of};
use crate::stages::hollow::{self, Hollow};

/// The cells over which an overview measures slopes.
const SLOPE_STEP: i32 = 4;
/// Land that rises by more than this in a cell is steep. Soil ends at 1.33.
const STEEP: f32 = 0.9;
/// Land is sharp where the rise from one point to the next changes by more than this many cells.
const SHARP: f32 = 7.0;

impl Terrain {
    pub(super) fn add_to_overview<'a>(&'a self, builder: &mut OverviewBuilder<'a>) {
        let request = builder.request;
        let cells = request.cells();
        let land =
            self.sample(&cells, IVec2::ZERO, request.detail.is_none().then_some(request.spacing));
        // Points that are far apart would make every mountain gentle enough for grass.
        let slopes = match request.detail.is_some() && request.spacing > 2 * SLOPE_STEP {
            true => self.slopes(&cells, &land, SLOPE_STEP),
            false => {
                (0..cells.len()).map(|index| request.slope(index, |at| land[at].height)).collect()
            }
        };
        for (point, top) in
            builder.overview.points.iter_mut().zip(self.tops(&cells, &land, &slopes))
        {
            *point = if top.ground.height > point.ground.height { top } else { *point };
        }
        if std::mem::replace(&mut builder.overview.has_ground, true) {
            builder.forget_plain_land();
        } else if request.is_close() {
            self.refine_steep_land(builder);
        }
    }

    /// Gives the overview the height of every cell in the columns that are sharp or may have notches, and carves their notches.
    fn refine_steep_land<'a>(&'a self, builder: &mut OverviewBuilder<'a>) {
        let points = &builder.overview.points;
        let is_sharp = |index: usize| {
            let bend = |step: usize| {
                let [before, own, after] =
                    [index - step, index, index + step].map(|it| points[it].ground.height);
                (before + after - 2.0 * own).abs()
            };
            let is_inner = |along: usize| (1..SIDE - 1).contains(&along);
            is_inner(index % SIDE) && bend(1) > SHARP
                || is_inner(index / SIDE) && bend(SIDE) > SHARP
        };
        let steep = (0..points.len()).filter(|&index| {
            self.notches.exist() && points[index].slope > STEEP || is_sharp(index)
        });
        let steep = FxHashSet::from_iter(steep.map(|index| column_of(builder.request.cell(index))));
        builder.set_heights(steep.iter().map(|&at| (at, self.cached_column(at).ramp.height)));
        if !self.notches.exist() {
            return;
        }
        builder.carve(Hollow::new(move |origin| {
            let column = self.cached_column(*steep.get(&column_of(origin.xz()))?);
            let bounds = column.notches.as_ref()?;
            dispatch!(self.level, simd => self.notches.distances(simd, origin, bounds).map(|it| hollow::keep(&it)))
        }));
    }

    /// Returns the top of the ground at each x and z, which must be near to the one before. Nothing is carved from it.
    pub fn tops_at(&self, cells: &[IVec2], builder: &OverviewBuilder) -> Vec<OverviewPoint> {
        let land = self.sample(cells, IVec2::ZERO, None);
        let mut tops = Vec::from_iter(self.tops(cells, &land, &self.slopes(cells, &land, 1)));
        let is_steep = |index: usize, top: &OverviewPoint| {
            let is_outside = builder.request.point_over(cells[index]).is_none();
            let limit = if is_outside { STEEP / 2.0 } else { STEEP };
            builder.has_heights(column_of(cells[index]))
                || builder.request.is_close() && top.slope > limit
        };
        for (index, top) in tops.iter_mut().enumerate().filter(|(index, it)| is_steep(*index, it)) {
            let cell = cells[index];
            let column = self.cached_column(column_of(cell));
            let local = (cell & (CHUNK - 1)).as_usizevec2();
            let height = column.ramp.height[local.y][local.x];
            let flatness = column.ramp.flatness(local.y, local.x);
            let type_id =
                self.type_in_biome(cell, top.biome, Sample { height, ..land[index] }, flatness);
            top.ground = Ground { height, type_id };
        }
        tops
    }

    /// Returns the land at an offset from each x and z. With a `rough_spacing`, it lacks what is too small to show at that.
    fn sample(&self, cells: &[IVec2], offset: IVec2, rough_spacing: Option<i32>) -> Vec<Sample> {
        let run = |cells: &[IVec2]| {
            let mut samples = Samples::new(cells[0] + offset, cells.iter().map(|it| it - cells[0]));
            match rough_spacing {
                Some(spacing) => self.land.estimate(&mut samples, spacing),
                None => self.land.measure(&mut samples),
            }
            (0..cells.len()).map(move |lane| samples.get(lane))
        };
        cells.chunks(16).flat_map(run).collect()
    }

    /// Returns the slope of the land at each x and z, over some cells.
    fn slopes(&self, cells: &[IVec2], land: &[Sample], step: i32) -> Vec<f32> {
        let [x, z] = IVec2::AXES.map(|axis| self.sample(cells, axis * step, None));
        let slope = |at: usize| {
            Vec2::new(x[at].height - land[at].height, z[at].height - land[at].height).length()
        };
        (0..cells.len()).map(|at| slope(at) / step as f32).collect()
    }

    fn tops(
        &self,
        cells: &[IVec2],
        land: &[Sample],
        slopes: &[f32],
    ) -> impl Iterator<Item = OverviewPoint> {
        self.soil.types.biomes_at(cells).into_iter().enumerate().map(|(at, biome)| {
            let flatness = Vec2::new(1.0, slopes[at]).length_recip();
            let ground = Ground {
                height: land[at].height,
                type_id: self.type_in_biome(cells[at], biome, land[at], flatness),
            };
            OverviewPoint {
                ground,
                slope: slopes[at],
                biome,
                river_level: land[at].level as i32,
                ..OverviewPoint::NOTHING
            }
        })
    }
}
