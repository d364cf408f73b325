//! The formula stage. `quarry-formula` does the work, and this keeps what the chunks of a column share.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_formula::{Biomes, Column, Formula, Sampler};
use quarry_voxel::{CellBox, Chunk};

use super::{Context, Landscape, Role, Step};
use crate::cache::Cache;
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{FormulaSettings, RecipeError};

/// The memory limit for columns. It fits some hundreds for a typical formula, and one for any.
const CACHED_BYTES: usize = 48 << 20;
/// The least that a column counts as, so that small ones are not kept for longer than they are of use.
const MIN_COLUMN_BYTES: usize = CACHED_BYTES / 256;

pub struct FormulaStep {
    formula: Formula,
    columns: Cache<IVec2, Arc<Column>>,
    heights: Range<i32>,
}

impl FormulaStep {
    pub fn new(
        settings: &FormulaSettings,
        landscape: &Landscape,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let find = |name: &str| context.find("a formula", name).ok();
        let rock = context.find("the ground of formulas", &context.blueprint.rock)?;
        let biomes = landscape.biomes.clone().map(|map| map as Arc<dyn Biomes>);
        Ok(Self {
            formula: Formula::new(
                settings,
                context.blueprint.seed,
                &find,
                biomes,
                rock,
                context.level,
            )?,
            columns: Cache::new(CACHED_BYTES, |column| {
                column.bytes().clamp(MIN_COLUMN_BYTES, CACHED_BYTES)
            }),
            heights: context.heights.clone(),
        })
    }

    fn column(&self, at: IVec2) -> Arc<Column> {
        self.columns.get(at, || self.formula.column(at).into())
    }
}

impl Step for FormulaStep {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        if !cells.is_empty() || self.formula.adds_ground() {
            *cells = self.formula.apply(&self.column(chunk.xz()), chunk, cells);
        }
    }

    fn ceiling(&self, columns: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        let ceiling = |at: IVec3| self.formula.ceiling(&self.column(at.xz())).unwrap_or(i32::MAX);
        columns.iter().filter(|_| self.formula.adds_ground()).map(ceiling).fold(i32::MIN, i32::max)
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn adds_ground(&self) -> bool {
        self.formula.adds_ground()
    }

    fn adds_free_ground(&self) -> bool {
        self.formula.adds_ground()
    }

    fn extend_overview(&self, builder: &mut OverviewBuilder) {
        builder.overview.has_ground |= self.formula.adds_ground();
        if !builder.overview.has_ground {
            return;
        }
        builder.forget_plain_land();
        let OverviewBuilder { request, overview, .. } = builder;
        let places =
            Vec::from_iter(request.cells().into_iter().map(|it| it.extend(0).xzy().as_dvec3()));
        let earlier = Vec::from_iter(overview.points.iter().map(|it| it.ground));
        let mut ground = earlier.clone();
        let mut sampler = Sampler::new(&self.formula);
        sampler.find_surface(&places, &mut ground, self.heights.clone());
        let may_float = request.detail.is_some() && self.formula.adds_ground();
        let floats = may_float.then(|| sampler.find_gaps(&places, &earlier, self.heights.clone()));
        for (index, point) in overview.points.iter_mut().enumerate() {
            point.ground = ground[index];
            point.needs_cells |= floats.as_ref().is_some_and(|it| it[index]);
            if (ground[index].height - earlier[index].height).abs() > 1.0 {
                point.slope = request.slope(index, |at| ground[at].height);
            }
        }
    }
}
