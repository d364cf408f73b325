//! A recipe, made ready to run for one seed, and the two steps that follow every recipe.

use fearless_simd::Level;
use glam::{IVec2, IVec3};
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, ROWS, SIDE, TypeId};

use crate::pipeline::Pipeline;
use crate::stages::{Context, Map};
use crate::{Blueprint, Downsample, Fractal, MipChain, Recipe, RecipeError};

/// Makes the chunks of one world. Any number of threads may share it.
pub struct Generator {
    pipeline: Pipeline,
    context: Context,
    bounds: CellBox,
    bedrock: Cell,
}

impl Generator {
    /// The generator of a new world.
    pub fn new(
        recipe: &Recipe,
        catalog: &Catalog,
        seed: u64,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        Self::from_blueprint(Blueprint::new(recipe, catalog, seed), catalog, bounds, level)
    }

    /// Checks a recipe and sets up its noise. The catalog only gives types their ids.
    pub fn from_blueprint(
        blueprint: Blueprint,
        catalog: &Catalog,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        let context =
            Context { blueprint: blueprint.into(), catalog: catalog.clone().into(), level };
        let bedrock = Cell::full(context.find("the lowest layer", &context.blueprint.bedrock)?);
        Ok(Self { pipeline: Pipeline::new(&context)?, context, bounds, bedrock })
    }

    /// Takes over what another generator has made with the stages that both recipes start with.
    pub fn inherit(&mut self, old: &Self) {
        let (own, other) = (self.blueprint(), old.blueprint());
        let is_alike = own.seed == other.seed && own.construction == other.construction;
        if is_alike && self.catalog() == old.catalog() {
            self.pipeline.inherit(&old.pipeline);
        }
    }

    /// What it was made from.
    pub fn blueprint(&self) -> &Blueprint {
        &self.context.blueprint
    }

    /// A twin for going once over much ground, a row of columns after another. It keeps only what
    /// neighbours will read, so its memory stays small and warm, and this one's is left alone.
    pub fn sweep(&self) -> Self {
        Self { pipeline: self.pipeline.sweep(), context: self.context.clone(), ..*self }
    }

    /// The cells of the world.
    pub fn bounds(&self) -> CellBox {
        self.bounds
    }

    /// The types of the world.
    pub fn catalog(&self) -> &Catalog {
        &self.context.catalog
    }

    /// The finished cells of one chunk: after every stage, and the bedrock clamp.
    ///
    /// Above the world there is air. Below it there is bedrock, which hides its underside from the
    /// meshers. A chunk on its edge is whole, so that growing the world changes nothing in it.
    /// Readers clip to the bounds, and see neither.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        let own = CellBox::of_chunk(chunk);
        if own.intersection(self.bounds).is_empty() {
            let is_below = own.max.y <= self.bounds.min.y;
            return Chunk::filled(if is_below { self.bedrock } else { Cell::EMPTY });
        }
        let mut cells = self.pipeline.chunk(chunk);
        let rows_below = |y: i32| (y - own.min.y).clamp(0, CHUNK) as usize * SIDE;
        let (floor, top) =
            (0..rows_below(self.bounds.min.y + 1), rows_below(self.bounds.max.y)..ROWS);
        for (rows, cell) in [(floor, self.bedrock), (top, Cell::EMPTY)] {
            for row in rows {
                cells.set_row(row, &[cell; SIDE]);
            }
        }
        if self.pipeline.is_sweep() { cells } else { cells.shrunk() }
    }

    /// Whether a script failed on a chunk when it was last made, so that it is only a stand-in.
    pub fn has_failed(&self, chunk: IVec3) -> bool {
        self.pipeline.steps().any(|(step, _)| step.has_failed(chunk))
    }

    /// The finished cells of one chunk, and their mip chain.
    pub fn chunk_with_mips(&self, chunk: IVec3, operator: impl Downsample) -> (Chunk, MipChain) {
        let cells = self.chunk(chunk);
        let mips = MipChain::new(&cells, operator, self.context.level);
        (cells, mips)
    }

    /// The height that terrain stages give the land over a column of chunks, as `[z][x]`, if there are any.
    pub fn height_field(&self, column: IVec2) -> Option<Map> {
        let each = self.pipeline.steps().filter_map(|(step, _)| step.height_field(column));
        each.reduce(|first, second| higher(first, &second, |height| height))
    }

    /// A quick guess at the land, if there are terrain stages: its height and the type on top, at the middle of
    /// each of 32 x 32 squares of some side. It is no downsample, and knows of no other stage.
    pub fn estimate(&self, first: IVec2, side: i32) -> Option<Map<(f32, TypeId)>> {
        let each = self.pipeline.steps().filter_map(|(step, _)| step.estimate(first, side));
        each.reduce(|first, second| higher(first, &second, |(height, _)| height))
    }

    /// How many times each stage has run, also for the generators that this one inherited from.
    pub fn stage_runs(&self) -> Vec<u64> {
        self.pipeline.steps().map(|(_, runs)| runs).collect()
    }

    /// The memory of the stage outputs that are kept, some of which finished chunks share.
    pub fn cached_bytes(&self) -> usize {
        self.pipeline.cached_bytes()
    }

    /// The definition of each noise field, by name, for references and peers to follow.
    pub fn fields(&self) -> Vec<(&'static str, &Fractal)> {
        self.pipeline.steps().flat_map(|(step, _)| step.fields()).collect()
    }
}

/// The higher of each two values.
fn higher<T: Copy>(mut first: Map<T>, second: &Map<T>, height: fn(T) -> f32) -> Map<T> {
    for (own, &other) in first.as_flattened_mut().iter_mut().zip(second.as_flattened()) {
        *own = if height(other) > height(*own) { other } else { *own };
    }
    first
}
