//! The generator: a blueprint's stages, followed by the bedrock clamp and the mip chain.

use std::sync::Arc;

use fearless_simd::Level;
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, ColumnSet, ROWS, SIDE, TypeId};

use crate::pipeline::Pipeline;
use crate::stages::{Context, Map};
use crate::{Blueprint, Downsample, Fractal, MipChain, Recipe, RecipeError};

/// Makes the chunks of one world. Any number of threads may share it.
pub struct Generator {
    pipeline: Pipeline,
    context: Context,
    bounds: CellBox,
    bedrock: Cell,
    /// The columns that keep an earlier blueprint, each set with its generator.
    old_land: Vec<(Arc<ColumnSet>, Generator)>,
}

impl Generator {
    /// Creates the generator of a new world, with the current generator version.
    pub fn new(
        recipe: &Recipe,
        catalog: &Catalog,
        seed: u64,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        Self::from_blueprint(Blueprint::new(recipe, catalog, seed), catalog, bounds, level)
    }

    /// Creates the generator of the blueprint's version, validating the recipe and setting up its
    /// noise. The catalog only gives types their ids.
    pub fn from_blueprint(
        blueprint: Blueprint,
        catalog: &Catalog,
        bounds: CellBox,
        level: Level,
    ) -> Result<Self, RecipeError> {
        let context =
            Context { blueprint: blueprint.into(), catalog: catalog.clone().into(), level };
        Self::from_context(context, bounds)
    }

    fn from_context(context: Context, bounds: CellBox) -> Result<Self, RecipeError> {
        let bedrock = Cell::full(context.find("the lowest layer", &context.blueprint.bedrock)?);
        let pipeline = match context.blueprint.generator_version {
            1 => Pipeline::new(&context)?,
            unknown => return Err(RecipeError::UnknownVersion(unknown)),
        };
        let mut old_land = Vec::new();
        for land in &context.blueprint.old_land {
            let context = Context { blueprint: land.blueprint.clone().into(), ..context.clone() };
            let mut generator = Self::from_context(context, bounds)?;
            generator.pipeline.share_cache(&pipeline);
            old_land.push((land.columns.clone(), generator));
        }
        Ok(Self { pipeline, context, bounds, bedrock, old_land })
    }

    /// Returns the generator whose own stages make a column of chunks.
    fn of_column(&self, column: IVec2) -> &Self {
        let old = self.old_land.iter().find(|(columns, _)| columns.contains(column));
        old.map_or(self, |(_, generator)| generator)
    }

    /// Reuses another generator's cached output for the stages that both recipes start with, if the
    /// version, seed and types match.
    pub fn inherit(&mut self, old: &Self) {
        let own = self.blueprint();
        let other = old.blueprint();
        let is_alike = own.generator_version == other.generator_version
            && own.seed == other.seed
            && own.construction == other.construction;
        if is_alike && self.catalog() == old.catalog() {
            self.pipeline.inherit(&old.pipeline);
            self.old_land.iter_mut().for_each(|(_, it)| it.pipeline.share_cache(&self.pipeline));
        }
    }

    /// Returns the blueprint that the generator was created from.
    pub fn blueprint(&self) -> &Blueprint {
        &self.context.blueprint
    }

    /// Returns a generator for a single pass over a large area, row of columns by row. It caches
    /// only what neighbouring chunks will read, so its memory stays small and warm, and this
    /// generator's cache is untouched.
    pub fn sweep(&self) -> Self {
        let old_land = self.old_land.iter().map(|(columns, it)| (columns.clone(), it.sweep()));
        Self {
            pipeline: self.pipeline.sweep(),
            context: self.context.clone(),
            old_land: old_land.collect(),
            ..*self
        }
    }

    /// Returns the cells of the world.
    pub fn bounds(&self) -> CellBox {
        self.bounds
    }

    /// Returns the types of the world.
    pub fn catalog(&self) -> &Catalog {
        &self.context.catalog
    }

    /// Generates one chunk: after every stage, and the bedrock clamp.
    ///
    /// Above the world there is air. Below it there is bedrock, which hides its underside from the
    /// meshers. A chunk on its edge is whole, so that growing the world changes nothing in it.
    /// Readers clip to the bounds, and see neither.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        let Self { pipeline, bedrock, .. } = self.of_column(chunk.xz());
        let own = CellBox::of_chunk(chunk);
        if own.intersection(self.bounds).is_empty() {
            let is_below = own.max.y <= self.bounds.min.y;
            return Chunk::filled(if is_below { *bedrock } else { Cell::EMPTY });
        }
        let mut cells = pipeline.chunk(chunk);
        let turned = cells.has_orientations().then(|| cells.clone());
        let rows_below = |y: i32| (y - own.min.y).clamp(0, CHUNK) as usize * SIDE;
        let floor = 0..rows_below(self.bounds.min.y + 1);
        let top = rows_below(self.bounds.max.y)..ROWS;
        for (rows, cell) in [(floor, *bedrock), (top, Cell::EMPTY)] {
            for row in rows {
                cells.set_row(row, &[cell; SIDE]);
            }
        }
        turned.inspect(|turned| cells.keep_orientations_of(turned));
        if self.pipeline.is_sweep() { cells } else { cells.shrunk() }
    }

    /// Returns whether a script failed when a chunk was last generated, so that its cells are only
    /// a placeholder.
    pub fn has_failed(&self, chunk: IVec3) -> bool {
        self.of_column(chunk.xz()).pipeline.steps().any(|(step, _)| step.has_failed(chunk))
    }

    /// Returns whether a script stage has a part in a chunk.
    pub fn is_scripted(&self, chunk: IVec3) -> bool {
        self.of_column(chunk.xz()).blueprint().recipe.scripts().next().is_some()
    }

    /// Generates one chunk and its mip chain.
    pub fn chunk_with_mips(&self, chunk: IVec3, operator: impl Downsample) -> (Chunk, MipChain) {
        let cells = self.chunk(chunk);
        let mips = MipChain::new(&cells, operator, self.context.level);
        (cells, mips)
    }

    /// Returns a height from which a column of chunks is generated empty. It generates no chunk.
    pub fn ceiling(&self, column: IVec2) -> i32 {
        let columns = CellBox::sized(IVec3::new(column.x, 0, column.y), IVec3::ONE);
        self.of_column(column)
            .pipeline
            .ceiling(columns)
            .clamp(self.bounds.min.y + 1, self.bounds.max.y)
    }

    /// Returns the surface heights over a column of chunks, as `[z][x]`, or `None` without a
    /// terrain stage.
    pub fn height_field(&self, column: IVec2) -> Option<Map> {
        let steps = self.of_column(column).pipeline.steps();
        let each = steps.filter_map(|(step, _)| step.height_field(column));
        each.reduce(|first, second| higher(first, &second, |height| height))
    }

    /// Estimates the surface height and top type at the centres of 32 x 32 squares of `side` cells,
    /// or returns `None` without a terrain stage. This samples the terrain stages alone, and is not
    /// a downsample.
    pub fn estimate(&self, first: IVec2, side: i32) -> Option<Map<(f32, TypeId)>> {
        let each = self.pipeline.steps().filter_map(|(step, _)| step.estimate(first, side));
        let mut land = each.reduce(|first, second| higher(first, &second, |(height, _)| height))?;
        for (columns, generator) in &self.old_land {
            let mut old = None;
            for (z, x) in (0..SIDE).flat_map(|z| (0..SIDE).map(move |x| (z, x))) {
                let center = first + IVec2::new(x as i32, z as i32) * side + side / 2;
                if columns.contains(center.div_euclid(IVec2::splat(CHUNK)))
                    && let Some(old) = old.get_or_insert_with(|| generator.estimate(first, side))
                {
                    land[z][x] = old[z][x];
                }
            }
        }
        Some(land)
    }

    /// Returns how many times each stage has run, including in the generators that this one
    /// inherited from.
    pub fn stage_runs(&self) -> Vec<u64> {
        self.pipeline.steps().map(|(_, runs)| runs).collect()
    }

    /// Returns the memory of the stage outputs that are kept, some of which finished chunks share.
    pub fn cached_bytes(&self) -> usize {
        self.pipeline.cached_bytes()
    }

    /// Returns the definition of each noise field, by name, for references and peers to follow.
    pub fn fields(&self) -> Vec<(&'static str, &Fractal)> {
        self.pipeline.steps().flat_map(|(step, _)| step.fields()).collect()
    }
}

/// Returns the higher of two maps' values at each position.
fn higher<T: Copy>(mut first: Map<T>, second: &Map<T>, height: fn(T) -> f32) -> Map<T> {
    for (own, &other) in first.as_flattened_mut().iter_mut().zip(second.as_flattened()) {
        *own = if height(other) > height(*own) { other } else { *own };
    }
    first
}
