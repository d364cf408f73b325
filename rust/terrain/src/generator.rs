//! The generator: a blueprint's stages, followed by the bedrock clamp.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::Level;
use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, Catalog, Cell, CellBox, Chunk, ColumnSet, ROWS, SIDE, SOLID, row_index};

use crate::pipeline::Pipeline;
use crate::stages::{Context, Map, higher, is_shared};
use crate::{BiomeMap, Blueprint, Fractal, Recipe, RecipeError, Stage};

/// Makes the chunks of one world. Any number of threads may share it.
pub struct Generator {
    pipeline: Pipeline,
    context: Context,
    bounds: CellBox,
    /// What the lowest layer and all below it is: bedrock, or else air.
    floor: Cell,
    /// Whether the top of the world has cut off any ground so far.
    has_cut_off_ground: Arc<AtomicBool>,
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
        let heights = bounds.min.y + 1..bounds.max.y;
        let context = Context {
            blueprint: blueprint.into(),
            catalog: catalog.clone().into(),
            heights,
            level,
            names_liquid: Arc::default(),
            may_have_blocks: false,
        };
        Self::from_context(context, bounds)
    }

    fn from_context(context: Context, bounds: CellBox) -> Result<Self, RecipeError> {
        let bedrock = Cell::full(context.find("the lowest layer", &context.blueprint.bedrock)?);
        let floor = if context.blueprint.has_bedrock { bedrock } else { Cell::EMPTY };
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
        Ok(Self { pipeline, context, bounds, floor, has_cut_off_ground: Arc::default(), old_land })
    }

    /// Returns the generator whose own stages make a column of chunks.
    pub(crate) fn of_column(&self, column: IVec2) -> &Self {
        let old = self.old_land.iter().find(|(columns, _)| columns.contains(column));
        old.map_or(self, |(_, generator)| generator)
    }

    /// Returns this generator, and those of its old land.
    pub(crate) fn with_old_land(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.old_land.iter().map(|(_, generator)| generator))
    }

    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Returns the biomes of the current recipe, if it has any.
    pub fn biomes(&self) -> Option<&Arc<BiomeMap>> {
        self.pipeline.landscape.biomes.as_ref()
    }

    /// Returns the biomes of the recipe that makes a column of chunks, if that has any.
    pub fn biomes_of(&self, column: IVec2) -> Option<&Arc<BiomeMap>> {
        self.of_column(column).biomes()
    }

    /// Returns the name of the biome at some x and z, if the recipe that makes that place has biomes.
    pub fn biome_name(&self, cell: IVec2) -> Option<&str> {
        let map = self.biomes_of(cell.div_euclid(IVec2::splat(CHUNK)))?;
        Some(&map.biome_at(cell).biome_name)
    }

    /// Reuses another generator's cached output for the stages that both recipes start with, if the
    /// version, seed, heights, types and shared stages match.
    pub fn inherit(&mut self, old: &Self) {
        let own = self.blueprint();
        let other = old.blueprint();
        let is_alike = own.generator_version == other.generator_version
            && own.seed == other.seed
            && self.context.heights == old.context.heights
            && own.rock == other.rock
            && own.construction == other.construction
            && own.recipe.centers().eq(other.recipe.centers())
            && shared_stages(own).eq(shared_stages(other));
        if is_alike && self.catalog() == old.catalog() {
            self.pipeline.inherit(&old.pipeline);
            self.old_land.iter_mut().for_each(|(_, it)| it.pipeline.share_cache(&self.pipeline));
        }
    }

    /// Sets whether the stages' outputs for a finished chunk stay cached, as they do at first. They are of use only if
    /// that chunk is made again, here or by a generator that [inherits](Self::inherit). A recipe with a script always keeps them.
    pub fn keep_finished_outputs(&self, keeps: bool) {
        let has_scripts = self.blueprint().scripts().next().is_some();
        self.pipeline.keep_finished_outputs(keeps || has_scripts);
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
            has_cut_off_ground: self.has_cut_off_ground.clone(),
            old_land: old_land.collect(),
            ..*self
        }
    }

    /// Returns a sweep for distant terrain, which leaves out the scripts that do not affect it.
    pub fn distant_sweep(&self) -> Self {
        let mut blueprint = self.blueprint().clone();
        if blueprint.scripts().all(|script| script.traits.affects_distant_terrain) {
            return self.sweep();
        }
        blueprint.recipe = blueprint.recipe.for_distant_terrain();
        for land in &mut blueprint.old_land {
            land.blueprint.recipe = land.blueprint.recipe.for_distant_terrain();
        }
        // Steps cache what they read of earlier ones, so none can be shared with this generator.
        let context = Context { blueprint: blueprint.into(), ..self.context.clone() };
        Self::from_context(context, self.bounds).expect("an idle script is valid").sweep()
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
    /// Above the world there is air. Below it there is more of its lowest layer, which hides the
    /// underside of bedrock from the meshers. A chunk on its edge is whole, so that growing the world changes nothing in it.
    /// Readers clip to the bounds, and see neither.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        let Self { pipeline, floor, .. } = self.of_column(chunk.xz());
        let own = CellBox::of_chunk(chunk);
        if own.intersection(self.bounds).is_empty() {
            let is_below = own.max.y <= self.bounds.min.y;
            return Chunk::filled(if is_below { *floor } else { Cell::EMPTY });
        }
        let mut cells = pipeline.chunk(chunk);
        let is_clipped = own.min.y <= self.bounds.min.y || own.max.y > self.bounds.max.y;
        let turned = (is_clipped && cells.has_orientations()).then(|| cells.clone());
        let rows_below = |y: i32| (y - own.min.y).clamp(0, CHUNK) as usize * SIDE;
        self.notice_cut_off_ground(chunk, &cells, pipeline);
        let bottom = 0..rows_below(self.bounds.min.y + 1);
        let top = rows_below(self.bounds.max.y)..ROWS;
        for (rows, cell) in [(bottom, *floor), (top, Cell::EMPTY)] {
            for row in rows {
                cells.set_row(row, &[cell; SIDE]);
            }
        }
        let inside = rows_below(self.bounds.min.y + 1)..rows_below(self.bounds.max.y);
        cells.confine_liquids(inside, |id| self.catalog().holds_liquid(id));
        turned.inspect(|turned| cells.keep_orientations_of(turned));
        if self.pipeline.is_sweep() { cells } else { cells.shrunk() }
    }

    /// Returns whether a generated chunk may have liquid.
    pub fn may_pour(&self, chunk: IVec3) -> bool {
        self.of_column(chunk.xz()).pipeline.may_pour()
    }

    /// Records it if a chunk's column has ground at the top of the world, which would have ended higher up.
    /// Ground that never ends, as in a level that is all caves, is meant to reach the top.
    fn notice_cut_off_ground(&self, chunk: IVec3, cells: &Chunk, pipeline: &Pipeline) {
        if cells.is_empty() || self.has_cut_off_ground() {
            return;
        }
        let top = self.bounds.max.y - 1;
        // A height field shows it from any depth, and other ground only in the top chunk.
        let is_top = top.div_euclid(CHUNK) == chunk.y;
        let is_freely_shaped =
            |stage: &Stage| matches!(stage, Stage::Formula(_) | Stage::Script(_));
        if !is_top
            && self.of_column(chunk.xz()).blueprint().recipe.stages.iter().any(is_freely_shaped)
        {
            return;
        }
        let ceiling = pipeline.ground_ceiling(CellBox::sized(chunk.with_y(0), IVec3::ONE));
        // A ceiling is above the ground by as much as the ramp of density reaches.
        if !(top + 5..i32::MAX).contains(&ceiling) {
            return;
        }
        let row = |z| cells.densities(row_index(top.rem_euclid(CHUNK) as usize, z));
        let reaches_top = match self.height_field(chunk.xz()).filter(|_| !is_top) {
            Some(heights) => heights.as_flattened().iter().any(|&it| it > (top + 2) as f32),
            None => is_top && (0..SIDE).flat_map(row).any(|density| density >= SOLID),
        };
        self.has_cut_off_ground.fetch_or(reaches_top, Relaxed);
    }

    /// Returns whether the top of the world has cut off ground in any chunk that has been generated.
    pub fn has_cut_off_ground(&self) -> bool {
        self.has_cut_off_ground.load(Relaxed)
    }

    /// Returns whether a script failed when a chunk was last generated, so that its cells are only
    /// a placeholder.
    pub fn has_failed(&self, chunk: IVec3) -> bool {
        self.of_column(chunk.xz()).pipeline.steps().any(|(step, _)| step.has_failed(chunk))
    }

    /// Returns whether a chunk may depend on a script that is not repeatable, and so has to be stored.
    pub fn must_store(&self, chunk: IVec3) -> bool {
        let generator = self.of_column(chunk.xz());
        let sources = CellBox::of_chunk(chunk).grown(generator.pipeline.reach);
        let mut scripts = generator.blueprint().recipe.scripts();
        scripts.any(|script| !script.traits.is_repeatable && script.traits.runs_in(sources))
    }

    /// Returns the heights of the chunks that may depend on a script, anywhere in the world.
    pub fn scripted_heights(&self) -> std::ops::Range<i32> {
        let is_scripted = |y: &i32| {
            self.with_old_land().any(|generator| {
                let sources = CellBox::of_chunk(IVec3::Y * y).grown(generator.pipeline.reach);
                generator.blueprint().recipe.scripts().any(|script| script.traits.runs_in(sources))
            })
        };
        let heights = || self.bounds.chunks().min.y..self.bounds.chunks().max.y;
        heights()
            .find(is_scripted)
            .zip(heights().rfind(is_scripted))
            .map_or(0..0, |(first, last)| first..last + 1)
    }

    /// Returns whether the recipe that makes a chunk has a script stage.
    pub fn is_scripted(&self, chunk: IVec3) -> bool {
        self.of_column(chunk.xz()).blueprint().recipe.scripts().next().is_some()
    }

    /// Returns a height from which a column of chunks is generated empty. It generates no chunk.
    pub fn ceiling(&self, column: IVec2) -> i32 {
        let columns = CellBox::sized(IVec3::new(column.x, 0, column.y), IVec3::ONE);
        self.of_column(column)
            .pipeline
            .ceiling(columns)
            .clamp(self.bounds.min.y + 1, self.bounds.max.y)
    }

    /// Returns whether the recipe makes ground that has no height field, and may overhang or float.
    pub fn has_free_ground(&self) -> bool {
        self.pipeline.steps().any(|(step, _)| step.adds_free_ground())
    }

    /// Returns the surface heights over a column of chunks, as `[z][x]`, if all ground comes from
    /// height fields.
    pub fn height_field(&self, column: IVec2) -> Option<Map> {
        let generator = Some(self.of_column(column)).filter(|it| !it.has_free_ground())?;
        let each = generator.pipeline.steps().filter_map(|(step, _)| step.height_field(column));
        each.reduce(|first, second| higher(first, &second, |height| height))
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

/// Returns the stages that even earlier ones depend on. If there are any, that is all up to the last of them.
fn shared_stages(blueprint: &Blueprint) -> impl Iterator<Item = &Stage> {
    let stages = &blueprint.recipe.stages;
    stages[..stages.iter().rposition(is_shared).map_or(0, |last| last + 1)].iter()
}
