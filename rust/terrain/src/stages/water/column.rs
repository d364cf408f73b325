//! Where a column of chunks has water, and what must be solid so that it stays there.
//!
//! Each x and z has sources from its bed up to its level. Whatever touches those from the side or from below
//! is more water, a fall, or sealed. So the water is at rest, whatever earlier stages did to the ground.

use std::ops::Range;

use quarry_voxel::SIDE;

use crate::stages::Map;

/// The side of a column with a halo of one cell.
pub const PADDED: usize = SIDE + 2;
/// How many cells under a bed are sealed.
const SEAL_DEPTH: i32 = 3;
/// How far the height that a column finds for its halo may be from the one that its neighbour finds.
const HEIGHT_ERROR: f32 = 0.01;

/// The ground at one x and z, and the y of the first cell above any water there.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    pub ground: f32,
    pub level: i32,
}

impl Depth {
    /// Returns the heights of the sources, which may be none.
    fn sources(self) -> Range<i32> {
        (self.ground + 0.5).floor() as i32..self.level
    }

    /// Returns the heights that have sources for any column that holds this place, or `None` if it is surely dry.
    fn possible_sources(self) -> Option<Range<i32>> {
        Some(Self { ground: self.ground - HEIGHT_ERROR, ..self }.sources())
            .filter(|it| !it.is_empty())
    }
}

/// A range of heights at each x and z.
#[derive(bytemuck::Zeroable)]
pub struct Layer {
    starts: Map<i32>,
    ends: Map<i32>,
    /// For each z, the least start and the greatest end.
    spans: [[i32; 2]; SIDE],
}

impl Layer {
    fn set(&mut self, z: usize, x: usize, heights: Range<i32>) {
        if !heights.is_empty() {
            self.starts[z][x] = heights.start;
            self.ends[z][x] = heights.end;
            let [start, end] = self.spans[z];
            self.spans[z] = if start == end {
                [heights.start, heights.end]
            } else {
                [start.min(heights.start), end.max(heights.end)]
            };
        }
    }

    pub fn get(&self, z: usize, x: usize) -> Range<i32> {
        self.starts[z][x]..self.ends[z][x]
    }

    /// Returns the heights at which one z has any cells.
    pub fn span(&self, z: usize) -> Range<i32> {
        self.spans[z][0]..self.spans[z][1]
    }

    /// Returns a bit for each x of a row that is in the layer.
    #[inline(always)]
    pub fn row(&self, y: i32, z: usize) -> u32 {
        let mut bits = 0;
        for x in 0..SIDE {
            bits |= u32::from((self.starts[z][x] <= y) & (y < self.ends[z][x])) << x;
        }
        bits
    }
}

#[derive(bytemuck::Zeroable)]
pub struct WaterColumn {
    pub sources: Layer,
    /// The flowing water from a pool down to the next.
    pub falls: Layer,
    /// The cells under and beside the water.
    pub seal: Layer,
    /// The cells that stand in the place of a fall that would not be at rest.
    pub rocks: Layer,
    pub ground: Map,
    /// The y from which the column has nothing.
    pub ceiling: i32,
}

impl WaterColumn {
    /// Returns the water of a column, unless it and its halo are dry.
    pub fn new(depths: &[[Depth; PADDED]; PADDED]) -> Option<Box<Self>> {
        let possible = depths.each_ref().map(|row| row.map(Depth::possible_sources));
        let ceiling = possible.as_flattened().iter().flatten().map(|it| it.end).max()?;
        let mut column = bytemuck::zeroed_box::<Self>();
        column.ceiling = ceiling;
        for z in 0..SIDE {
            for x in 0..SIDE {
                let around = |steps: [[usize; 2]; 4]| {
                    steps.map(|[down, right]| &possible[z + down][x + right]).into_iter().flatten()
                };
                let sides = around([[1, 0], [1, 2], [0, 1], [2, 1]]);
                let all = sides
                    .clone()
                    .chain(around([[0, 0], [0, 2], [2, 0], [2, 2]]))
                    .chain(&possible[z + 1][x + 1]);
                let Some(near) = all.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
                else {
                    continue;
                };
                column.fill(z, x, depths[z + 1][x + 1], near, sides);
            }
        }
        Some(column)
    }

    /// Decides one x and z, given the heights of all sources within a cell, and of those on its four sides.
    #[inline(always)]
    fn fill<'a>(
        &mut self,
        z: usize,
        x: usize,
        own: Depth,
        near: Range<i32>,
        sides: impl Iterator<Item = &'a Range<i32>> + Clone,
    ) {
        self.ground[z][x] = own.ground;
        let sources = own.sources();
        let beside = sides.clone().map(|it| it.end).max().unwrap_or(i32::MIN);
        let bottom = near.start - SEAL_DEPTH;
        if sources.is_empty() {
            return self.seal.set(z, x, bottom..beside.max(near.end.min(sources.start)));
        }
        self.seal.set(z, x, bottom..sources.start);
        let above = sources.end..beside;
        // Flowing water with two sources beside it would become one, and so raise the lower pool.
        if above.is_empty() || sides.clone().filter(|it| it.contains(&sources.end)).count() < 2 {
            self.falls.set(z, x, above);
            self.sources.set(z, x, sources);
        } else if sides.clone().any(|it| it.end < sources.end) {
            // Its own sources feed the next fall.
            self.rocks.set(z, x, above);
            self.sources.set(z, x, sources);
        } else {
            self.rocks.set(z, x, sources.start..beside);
        }
    }
}
