//! An overview on its way through the stages.

use glam::{IVec2, IVec3};
use quarry_voxel::{CHUNK, TypeId};
use rustc_hash::FxHashMap;

use super::{Overview, OverviewPoint, OverviewRequest};
use crate::Generator;
use crate::stages::{Hollow, Landscape, Map, Planners};

/// An overview, with what its stages need to know of the earlier ones.
pub struct OverviewBuilder<'a> {
    pub request: OverviewRequest<'a>,
    pub planners: &'a Planners,
    pub landscape: &'a Landscape,
    pub overview: Overview,
    /// The world's lowest and highest y.
    limits: [f32; 2],
    is_plain: bool,
    /// The height of the ground at every cell, in the columns of chunks where points are not enough.
    heights: FxHashMap<IVec2, Box<Map>>,
    /// The shapes that have been carved out of the ground.
    hollows: Vec<Hollow<'a>>,
}

impl<'a> OverviewBuilder<'a> {
    pub(super) fn new(
        request: OverviewRequest<'a>,
        generator: &'a Generator,
        overview: Overview,
    ) -> Self {
        let pipeline = generator.pipeline();
        let world = generator.bounds();
        Self {
            request,
            limits: [world.min.y as f32, world.max.y as f32],
            planners: pipeline.planners(),
            landscape: &pipeline.landscape,
            overview,
            is_plain: true,
            heights: FxHashMap::default(),
            hollows: Vec::new(),
        }
    }

    /// Returns whether the ground so far is all the first terrain stage's, but for what is carved from it.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Records that a stage has reshaped the ground at the points, so that nothing is known of it between them.
    pub fn forget_plain_land(&mut self) {
        self.is_plain = false;
        self.heights.clear();
        self.overview.points.iter_mut().for_each(|point| point.relief = [0.0; 2]);
    }

    /// Takes the height of every cell of some columns of chunks, within the world's heights. Each point there gets the mean of its square.
    pub fn set_heights(&mut self, columns: impl Iterator<Item = (IVec2, Map)>) {
        let [low, high] = self.limits;
        let clamped = |heights: Map| heights.map(|row| row.map(|it| it.clamp(low, high)));
        self.heights = columns.map(|(at, heights)| (at, clamped(heights).into())).collect();
        for (index, point) in self.overview.points.iter_mut().enumerate() {
            if let Some(heights) = self.heights.get_mut(&column_of(self.request.cell(index))) {
                point.set_heights(square(self.request, index).map(|cell| *at(heights, cell)));
            }
        }
    }

    pub fn has_heights(&self, column: IVec2) -> bool {
        self.heights.contains_key(&column)
    }

    /// Returns whether a cell in the square of some point is under the top of the ground.
    pub fn is_buried(&mut self, cell: IVec3, point: usize) -> bool {
        let place = IVec2::new(cell.x, cell.z);
        let point = &self.overview.points[point];
        let middle = cell.y as f32 + 0.5;
        middle <= point.ground.height + point.relief[1]
            && self.heights.get_mut(&column_of(place)).is_none_or(|it| middle <= *at(it, place))
    }

    /// Returns whether a cell has been carved out.
    pub fn is_carved(&mut self, cell: IVec3) -> bool {
        self.hollows.iter_mut().any(|it| it.contains(cell))
    }

    /// Lowers the ground to the floor of a shape, wherever that opens to the sky.
    pub fn carve(&mut self, mut hollow: Hollow<'a>) {
        let mut lowered = Vec::new();
        for (index, point) in self.overview.points.iter_mut().enumerate() {
            let before = point.ground.height;
            let middle = self.request.cell(index);
            let is_in_world = (self.limits[0]..=self.limits[1]).contains(&before);
            if !is_in_world || !hollow.is_near(middle, point.relief.map(|it| before + it)) {
                continue;
            }
            let mut exact = self.heights.get_mut(&column_of(middle));
            lowered.clear();
            lowered.extend(square(self.request, index).map(|cell| {
                let mut mean = before;
                let height = exact.as_mut().map_or(&mut mean, |it| at(it, cell));
                *height -= hollow.depth_under(cell, *height);
                *height
            }));
            point.set_heights(lowered.iter().copied());
            point.pit_depth += before - point.ground.height;
        }
        self.hollows.push(hollow);
    }

    /// Covers the ground below a level with a liquid, and with `has_rivers` that below its rivers and lakes too.
    pub fn flood(&mut self, liquid: TypeId, level: i32, has_rivers: bool) {
        for point in &mut self.overview.points {
            let level = if has_rivers { level.max(point.river_level) } else { level };
            if point.ground.height + point.pit_depth + 0.5 < level as f32
                && point.liquid.is_none_or(|(_, other)| other < level)
            {
                point.liquid = Some((liquid, level));
            }
        }
    }
}

impl OverviewPoint {
    /// Takes the heights of all cells of its square.
    fn set_heights(&mut self, heights: impl ExactSizeIterator<Item = f32>) {
        let count = heights.len() as f32;
        let mut sum = 0.0;
        let mut span = [f32::MAX, f32::MIN];
        for height in heights {
            sum += height;
            span = [span[0].min(height), span[1].max(height)];
        }
        self.ground.height = sum / count;
        self.relief = span.map(|it| it - self.ground.height);
    }
}

/// Returns the column of chunks that has an x and z.
pub fn column_of(cell: IVec2) -> IVec2 {
    cell >> CHUNK.ilog2() as i32
}

/// Returns each x and z of a point's square.
fn square(request: OverviewRequest, point: usize) -> impl ExactSizeIterator<Item = IVec2> {
    let side = request.spacing;
    let first = request.cell(point) - side / 2;
    (0..side * side).map(move |at| first + IVec2::new(at & (side - 1), at >> side.ilog2()))
}

/// Returns the value that a column's map has for one of its x and z.
fn at(map: &mut Map, cell: IVec2) -> &mut f32 {
    let local = (cell & (CHUNK - 1)).as_usizevec2();
    &mut map[local.y][local.x]
}
