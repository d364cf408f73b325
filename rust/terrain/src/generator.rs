//! A recipe, made ready to run for one seed.

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, ROWS, SIDE, TypeId};

use crate::draft::Draft;
use crate::noise::Seed;
use crate::stages::{self, Step};
use crate::{Recipe, RecipeError};

/// Makes the chunks of one world. Any number of threads may share it.
pub struct Generator {
    steps: Vec<Box<dyn Step>>,
    bounds: CellBox,
    bedrock: TypeId,
    level: Level,
}

impl Generator {
    /// Checks a recipe and sets up its noise. The lowest layer of `bounds` is bedrock.
    pub fn new(
        recipe: &Recipe,
        catalog: &Catalog,
        seed: u64,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        if recipe.stages.is_empty() {
            return Err(RecipeError::NoStages);
        }
        let steps = stages::prepare(&recipe.stages, catalog, Seed::new(seed), level)?;
        Ok(Self { steps, bounds, bedrock: stages::find_type(catalog, "bedrock")?, level })
    }

    /// The cells of the world.
    pub fn bounds(&self) -> CellBox {
        self.bounds
    }

    /// The cells of one chunk.
    ///
    /// Above the world there is air. Below and beside it there is bedrock, which hides the world's
    /// underside and outer sides from the meshers; readers clip to the bounds, and never see it.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        let cells = CellBox::of_chunk(chunk);
        if cells.min.y >= self.bounds.max.y {
            return Chunk::filled(Cell::EMPTY);
        }
        if cells.intersection(self.bounds).is_empty() {
            return Chunk::filled(Cell::full(self.bedrock));
        }
        let mut draft = Draft::Uniform(Cell::EMPTY);
        for step in &self.steps {
            step.apply(chunk, &mut draft);
        }
        self.clamp(chunk, &mut draft);
        dispatch!(self.level, _ => draft.pack())
    }

    /// The last step of every recipe: bedrock at the bottom, and nothing above the top.
    fn clamp(&self, chunk: IVec3, draft: &mut Draft) {
        let rows_below = |y: i32| (y - chunk.y * CHUNK).clamp(0, CHUNK) as usize * SIDE;
        if !draft.is_empty() {
            for row in rows_below(self.bounds.max.y)..ROWS {
                draft.cells().fill_row(row, Cell::EMPTY);
            }
        }
        for row in 0..rows_below(self.bounds.min.y + 1) {
            draft.cells().fill_row(row, Cell::full(self.bedrock));
        }
    }
}
