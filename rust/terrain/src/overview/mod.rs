//! The land from afar: what a recipe makes at a grid of points, found with no cells.

mod builder;

use std::ops::Range;

use glam::{IVec2, IVec3, Vec2};
use quarry_voxel::{BlockTable, CHUNK, CellBox, SIDE, TypeId};

use crate::{Generator, Ground};
pub(crate) use builder::{OverviewBuilder, column_of};

/// Points that are no further apart than this show the shapes of cliffs and the mouths of caves.
const CLOSE_SPACING: i32 = 4;
/// Points that are no further apart than this show single trees.
const TREE_SPACING: i32 = 8;

/// Where an [`Overview`] is taken, and what it must show.
#[derive(Clone, Copy)]
pub struct OverviewRequest<'a> {
    /// The first x and z of its 32 x 32 squares. A point is in the middle of each. With `detail`, it is a multiple of the spacing.
    pub first: IVec2,
    /// The cells along a square's side. With `detail`, it is a power of two.
    pub spacing: i32,
    /// Without this, it is a rough and quick one: it has no features, and from afar no rivers or gullies.
    pub detail: Option<Detail<'a>>,
}

/// What an overview needs in order to show features.
#[derive(Clone, Copy)]
pub struct Detail<'a> {
    /// The table of the generator's catalog.
    pub blocks: &'a BlockTable,
    /// Returns whether something of some size, with some number of cells, is large enough to be seen.
    pub is_visible: &'a dyn Fn(IVec3, u32) -> bool,
}

/// The land at 32 x 32 points, x fastest.
pub struct Overview {
    /// The points.
    pub points: Vec<OverviewPoint>,
    /// The structures that stand in its squares, and are large enough to be seen.
    pub structures: Vec<Structure>,
    /// The trees over its squares, if its points are so close that single trees count.
    pub crowns: Vec<Crown>,
    /// Whether any stage makes ground.
    pub has_ground: bool,
    /// Whether some stage can show what it does only in cells.
    pub needs_cells: bool,
}

/// The land at one point.
#[derive(Clone, Copy)]
pub struct OverviewPoint {
    /// The top of the ground.
    pub ground: Ground,
    /// The lowest and the highest ground in the point's square, relative to `ground.height`. Both are 0 if unknown.
    pub relief: [f32; 2],
    /// How much the ground rises in one cell.
    pub slope: f32,
    /// The liquid over it, with the y of the first cell above that.
    pub liquid: Option<(TypeId, i32)>,
    /// The trees that may be expected around it.
    pub canopy: Canopy,
    /// Whether the land here is more than its top, as where it floats, and is known only from its cells.
    pub needs_cells: bool,
    pub(crate) biome: u8,
    /// How far a cave has lowered the ground.
    pub(crate) pit_depth: f32,
    /// The y of the first cell above a river or a lake that reaches the point.
    pub(crate) river_level: i32,
}

/// The crowns of the trees over a unit of ground.
#[derive(Clone, Copy)]
pub struct Canopy {
    /// The sum of the areas of the boxes around them. It is above 1 where they overlap much.
    pub area: f32,
    /// The sum of each one's area times its height.
    pub volume: f32,
    /// The type of the kind that has the most area, and that area.
    pub leaves: (TypeId, f32),
}

/// The leaves that one tree has over one square of an overview.
#[derive(Clone, Copy)]
pub struct Crown {
    /// The index of the square's point.
    pub point: usize,
    /// The box around the leaves.
    pub cells: CellBox,
    /// The commonest type of the leaves.
    pub type_id: TypeId,
}

/// A feature that is seen by itself.
#[derive(Clone, Copy)]
pub struct Structure {
    /// The box around it.
    pub cells: CellBox,
    /// Its commonest type.
    pub type_id: TypeId,
    /// How many cells it has.
    pub volume: u32,
}

impl OverviewPoint {
    pub(crate) const NOTHING: Self = Self {
        ground: Ground::NONE,
        relief: [0.0; 2],
        slope: 0.0,
        liquid: None,
        canopy: Canopy { area: 0.0, volume: 0.0, leaves: (0, 0.0) },
        needs_cells: false,
        biome: 0,
        pit_depth: 0.0,
        river_level: i32::MIN,
    };
}

impl OverviewRequest<'_> {
    /// Returns the x and z of a point.
    pub fn cell(&self, index: usize) -> IVec2 {
        self.first
            + IVec2::new((index % SIDE) as i32, (index / SIDE) as i32) * self.spacing
            + self.spacing / 2
    }

    /// Returns the index of the point whose square has an x and z, if any has.
    pub(crate) fn point_over(&self, cell: IVec2) -> Option<usize> {
        let offset = (cell - self.first).as_uvec2();
        let square = offset >> self.spacing.ilog2();
        (square.max_element() < CHUNK as u32).then(|| square.y as usize * SIDE + square.x as usize)
    }

    /// Returns whether it must show single trees.
    pub(crate) fn has_trees(&self) -> bool {
        self.detail.is_some() && self.spacing <= TREE_SPACING
    }

    /// Returns whether it must show the shapes of cliffs and the mouths of caves.
    pub(crate) fn is_close(&self) -> bool {
        self.detail.is_some() && self.spacing <= CLOSE_SPACING
    }

    pub(crate) fn cells(&self) -> Vec<IVec2> {
        (0..SIDE * SIDE).map(|index| self.cell(index)).collect()
    }

    /// Returns its squares, at all heights.
    pub(crate) fn bounds(&self) -> CellBox {
        let end = self.first + CHUNK * self.spacing;
        CellBox::new(
            IVec3::new(self.first.x, i32::MIN / 2, self.first.y),
            IVec3::new(end.x, i32::MAX / 2, end.y),
        )
    }

    /// Returns the slope at a point, from the heights of the points beside it.
    pub(crate) fn slope(&self, index: usize, height: impl Fn(usize) -> f32) -> f32 {
        let rise = |along: usize, step: usize| {
            let next = if along + 1 < SIDE { index + step } else { index - step };
            (height(next) - height(index)) / self.spacing as f32
        };
        let slope = Vec2::new(rise(index % SIDE, 1), rise(index / SIDE, SIDE)).length();
        if slope.is_finite() { slope } else { 0.0 }
    }
}

impl Generator {
    /// Returns the land at a grid of points. Points in old land are those of its own recipe, and need cells.
    pub fn overview(&self, request: OverviewRequest) -> Overview {
        let overview = Overview {
            points: vec![OverviewPoint::NOTHING; SIDE * SIDE],
            structures: Vec::new(),
            crowns: Vec::new(),
            has_ground: false,
            needs_cells: self.may_float(),
        };
        let mut builder = OverviewBuilder::new(request, self, overview);
        self.pipeline().steps().for_each(|(step, _)| step.extend_overview(&mut builder));
        let mut overview = builder.overview;
        for old in self.with_old_land().skip(1) {
            let mut earlier = None;
            for (index, point) in overview.points.iter_mut().enumerate() {
                if std::ptr::eq(self.of_column(column_of(request.cell(index))), old) {
                    let earlier = earlier.get_or_insert_with(|| {
                        old.overview(OverviewRequest { detail: None, ..request })
                    });
                    *point = OverviewPoint { needs_cells: true, ..earlier.points[index] };
                }
            }
        }
        overview
    }

    /// Returns whether the ground has no height field, and no bedrock to stand on either.
    pub fn may_float(&self) -> bool {
        !self.blueprint().has_bedrock && self.has_free_ground()
    }

    /// Returns the type of the rock at each height of a cliff at some x and z, if a terrain stage makes the cliffs.
    pub fn rock_at(
        &self,
        cell: IVec2,
        heights: Range<i32>,
    ) -> Option<impl Fn(i32) -> Option<TypeId>> {
        let terrain =
            self.pipeline().landscape.terrain.as_ref().filter(|_| !self.has_free_ground())?;
        let rock = terrain.rock_at(cell);
        Some(move |y| heights.contains(&y).then(|| rock(y as f32 + 0.5)))
    }
}
