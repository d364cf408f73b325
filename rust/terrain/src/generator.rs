//! A recipe, made ready to run for one seed, and the two steps that follow every recipe.

use std::sync::Arc;

use fearless_simd::Level;
use glam::IVec3;
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, ROWS, SIDE};

use crate::pipeline::Pipeline;
use crate::stages::Context;
use crate::{Downsample, Fractal, MipChain, Recipe, RecipeError};

/// Makes the chunks of one world. Any number of threads may share it.
pub struct Generator {
    pipeline: Pipeline,
    context: Context,
    bounds: CellBox,
    bedrock: Cell,
}

impl Generator {
    /// Checks a recipe and sets up its noise. The lowest layer of `bounds` is `bedrock`, or the
    /// catalog's first type if it has none of that name.
    pub fn new(
        recipe: &Recipe,
        catalog: &Catalog,
        seed: u64,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        let context = Context { catalog: Arc::new(catalog.clone()), seed, level };
        let bedrock = Cell::full(catalog.find("bedrock").unwrap_or(1));
        Ok(Self { pipeline: Pipeline::new(recipe, &context)?, context, bounds, bedrock })
    }

    /// Takes over what another generator has made with the stages that both recipes start with.
    pub fn inherit(&mut self, old: &Self) {
        if self.context.seed == old.context.seed && self.catalog() == old.catalog() {
            self.pipeline.inherit(&old.pipeline);
        }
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

    /// The finished cells of one chunk, and their mip chain.
    pub fn chunk_with_mips(&self, chunk: IVec3, operator: impl Downsample) -> (Chunk, MipChain) {
        let cells = self.chunk(chunk);
        let mips = MipChain::new(&cells, operator, self.context.level);
        (cells, mips)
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
