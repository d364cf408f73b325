//! Running stages in order, and caching their output.
//!
//! The pipeline pulls: a stage's output for a chunk asks for the output before it, there and,
//! within the stage's reach, around it. So any thread may ask for any chunk, in any order.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use glam::{IVec2, IVec3};
use quarry_voxel::{Catalog, Cell, CellBox, Chunk};

use crate::cache::Cache;
use crate::stages::{self, Context, Landscape, Planners, Role, Scatter, Step};
use crate::{RecipeError, ScatterSettings, Stage, SurfaceHeights};

/// The memory limit for outputs that are expensive to regenerate. It fits a view distance of 256
/// cells.
const EXPENSIVE_CACHE_BYTES: usize = 64 << 20;
/// The memory limit for expensive outputs when only unfinished chunks keep them. It fits the chunks at the edge
/// of a view of 256 cells.
const UNFINISHED_CACHE_BYTES: usize = 24 << 20;
/// The memory limit for outputs that a neighbouring chunk has read. It fits those ahead of a row of
/// 32 columns.
const NEIGHBOR_CACHE_BYTES: usize = 6 << 20;
const ENTRY_BYTES: usize = 128;
/// The furthest that one chunk's cells may depend on others, through all stages.
const MAX_REACH: i32 = 192;

static NEXT_LAYER_ID: AtomicU64 = AtomicU64::new(0);

/// A stage, on top of all those before it.
struct Layer {
    id: u64,
    stage: Stage,
    step: Arc<dyn Step>,
    /// The world's types, if the stage may give a liquid one to cells. Those then become sources.
    melts: Option<Arc<Catalog>>,
    runs: AtomicU64,
}

impl Layer {
    /// Runs the step, and carries over the channels that it knows nothing of.
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, earlier: &EarlierStages) {
        let role = self.step.role();
        let has_extras = role != Role::Decor && (cells.has_orientations() || cells.has_data());
        let before = has_extras.then(|| cells.clone());
        // The generator later dries the cells that have been filled.
        let liquids = (role == Role::Shape && !self.step.pours()).then(|| cells.liquids_alone());
        self.step.apply(chunk, cells, earlier);
        liquids.inspect(|liquids| cells.share_liquids_of(liquids));
        if let Some(before) = before {
            cells.keep_data_of(&before);
            if role != Role::Script {
                cells.keep_orientations_of(&before);
            }
        }
    }
}

type Outputs = Cache<(u64, IVec3), Chunk>;

fn outputs(bytes: usize) -> Outputs {
    Cache::new(bytes, |cells: &Chunk| cells.bytes() + ENTRY_BYTES)
}

/// Outputs that are expensive to regenerate, by layer id and chunk.
struct ExpensiveCache {
    outputs: Outputs,
    /// Whether they are kept after their chunk has been through every stage.
    keeps_finished: AtomicBool,
}

pub struct Pipeline {
    layers: Vec<Arc<Layer>>,
    /// For each layer, the number of layers whose output it reads in neighbouring chunks.
    input_depths: Vec<usize>,
    /// How far a chunk's cells depend on others, through all stages.
    pub reach: i32,
    pub landscape: Arc<Landscape>,
    planners: Planners,
    /// A sweep has none, since it generates each chunk once.
    expensive_cache: Option<Arc<ExpensiveCache>>,
    /// Outputs that neighbouring chunks have read, by number of layers applied and chunk.
    neighbor_cache: Outputs,
}

/// Read access to the output of earlier stages, within a stage's reach of its chunk.
pub struct EarlierStages<'a> {
    pipeline: &'a Pipeline,
    layers: usize,
    cells: CellBox,
}

impl EarlierStages<'_> {
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        assert!(self.cells.chunks().contains(chunk), "a stage read beyond its reach");
        let make = || self.pipeline.after(self.layers, chunk).shrunk();
        self.pipeline.neighbor_cache.get((self.layers as u64, chunk), make)
    }

    /// Returns the stages that plan structures, both earlier and later.
    pub fn planners(&self) -> &Planners {
        &self.pipeline.planners
    }
}

/// The layers so far that shape the ground. None of them reads its neighbours.
pub struct Shapes(Vec<Arc<Layer>>);

impl Shapes {
    /// Returns the top of the ground, within some heights.
    pub fn surface(&self, heights: Range<i32>) -> SurfaceHeights {
        let pipeline = Pipeline {
            layers: self.0.clone(),
            input_depths: (0..self.0.len()).collect(),
            reach: 0,
            landscape: Arc::default(),
            planners: Planners::default(),
            expensive_cache: None,
            neighbor_cache: outputs(0),
        };
        SurfaceHeights::new(pipeline, heights)
    }

    /// Returns the top of the ground as if nothing had been carved from it, unless the land of one terrain stage
    /// says where that is.
    pub fn free_ground(&self, heights: Range<i32>) -> Option<SurfaceHeights> {
        self.ground_of(|layer| layer.step.adds_ground(), heights)
    }

    /// Returns the top of the ground that structures stand on, unless the land of one terrain stage says where that
    /// is. It has no caves, but has what formulas have carved, since that may be a whole hilltop.
    pub fn building_ground(&self, heights: Range<i32>) -> Option<SurfaceHeights> {
        let carves = |stage: &Stage| matches!(stage, Stage::Formula(it) if it.sets_distance());
        self.ground_of(|layer| layer.step.adds_ground() || carves(&layer.stage), heights)
    }

    fn ground_of(
        &self,
        counts: impl Fn(&Layer) -> bool,
        heights: Range<i32>,
    ) -> Option<SurfaceHeights> {
        let counted = Self(self.0.iter().filter(|it| counts(it)).cloned().collect());
        let sources = Vec::from_iter(
            counted.0.iter().map(|it| &it.stage).filter(|it| !matches!(it, Stage::Road(_))),
        );
        (!matches!(sources[..], [Stage::Terrain(_)])).then(|| counted.surface(heights))
    }
}

impl Pipeline {
    pub fn new(context: &Context) -> Result<Self, RecipeError> {
        let recipe = &context.blueprint.recipe;
        recipe.check()?;
        let mut layers = Vec::<Arc<Layer>>::new();
        let mut input_depths = Vec::new();
        // How far the output after each number of layers depends on other chunks.
        let mut reaches = vec![0];
        let stages = stages::running_order(recipe, &context.blueprint.rock);
        let landscape = Arc::new(Landscape::new(&stages, context)?);
        for (index, stage) in stages.iter().enumerate() {
            let before = &stages[..index];
            let shapes =
                Shapes(layers.iter().filter(|it| it.step.role() == Role::Shape).cloned().collect());
            let may_have_blocks = before
                .iter()
                .any(|it| matches!(it, Stage::Scatter(_) | Stage::Script(_) | Stage::Formula(_)));
            let context =
                &Context { names_liquid: Arc::default(), may_have_blocks, ..context.clone() };
            let step = stages::prepare(stage, before, &landscape, &shapes, context)
                .map_err(|error| stage.add_context(error))?;
            let melts = context.names_liquid.load(Relaxed).then(|| context.catalog.clone());
            // Consecutive decor stages share one input. If each read the neighbours of the last, a
            // chunk would need hundreds of others.
            let shares_input = layers
                .last()
                .is_some_and(|last| [last.step.role(), step.role()] == [Role::Decor; 2]);
            input_depths.push(if shares_input { input_depths[index - 1] } else { index });
            reaches.push(i32::max(reaches[index], reaches[input_depths[index]] + step.reach()));
            let id = NEXT_LAYER_ID.fetch_add(1, Relaxed);
            layers.push(Arc::new(Layer { id, stage: stage.clone(), step, melts, runs: 0.into() }));
        }
        let reach = reaches[layers.len()];
        if reach > MAX_REACH {
            return Err(RecipeError::TooFar);
        }
        let expensive_cache = Some(Arc::new(ExpensiveCache {
            outputs: outputs(EXPENSIVE_CACHE_BYTES),
            keeps_finished: true.into(),
        }));
        let planners = layers.iter().filter_map(|it| it.step.as_scatter()?.planner().cloned());
        Ok(Self {
            planners: Planners(planners.collect()),
            landscape,
            layers,
            input_depths,
            reach,
            expensive_cache,
            neighbor_cache: outputs(NEIGHBOR_CACHE_BYTES),
        })
    }

    pub fn sweep(&self) -> Self {
        let layers = self.layers.clone();
        let input_depths = self.input_depths.clone();
        Self {
            layers,
            input_depths,
            reach: self.reach,
            landscape: self.landscape.clone(),
            planners: self.planners.clone(),
            expensive_cache: None,
            neighbor_cache: outputs(NEIGHBOR_CACHE_BYTES),
        }
    }

    pub fn planners(&self) -> &Planners {
        &self.planners
    }

    pub fn is_sweep(&self) -> bool {
        self.expensive_cache.is_none()
    }

    /// Returns whether any stage may put liquid in a cell.
    pub fn may_pour(&self) -> bool {
        self.layers.iter().any(|layer| layer.melts.is_some() || layer.step.pours())
    }

    /// Reuses the layers, and their cached output, that both pipelines start with. Their contexts
    /// must match.
    pub fn inherit(&mut self, old: &Self) {
        let pairs = self.layers.iter_mut().zip(&old.layers);
        pairs
            .take_while(|(new, old)| new.stage == old.stage)
            .for_each(|(new, old)| *new = old.clone());
        if let Some(expensive_cache) = &old.expensive_cache {
            expensive_cache
                .outputs
                .retain(|(id, _)| self.layers.iter().any(|layer| layer.id == *id));
            self.expensive_cache = Some(expensive_cache.clone());
        }
    }

    /// Sets whether a chunk's expensive outputs are kept after it has been through every stage.
    pub fn keep_finished_outputs(&self, keeps: bool) {
        if let Some(cache) = &self.expensive_cache {
            cache.keeps_finished.store(keeps, Relaxed);
            cache.outputs.set_capacity(if keeps {
                EXPENSIVE_CACHE_BYTES
            } else {
                UNFINISHED_CACHE_BYTES
            });
        }
    }

    /// Keeps expensive outputs in another pipeline's cache, so that both stay within one memory limit.
    pub fn share_cache(&mut self, other: &Self) {
        self.expensive_cache.clone_from(&other.expensive_cache);
    }

    /// Returns a chunk after every stage.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        let cells = self.after(self.layers.len(), chunk);
        if let Some(cache) = &self.expensive_cache
            && !cache.keeps_finished.load(Relaxed)
        {
            for index in (0..self.layers.len()).filter(|&index| self.is_expensive(index)) {
                cache.outputs.remove((self.layers[index].id, chunk));
            }
        }
        cells
    }

    fn after(&self, layers: usize, chunk: IVec3) -> Chunk {
        let Some(index) = layers.checked_sub(1) else { return Chunk::filled(Cell::EMPTY) };
        let layer = &self.layers[index];
        let run = || {
            let reads_around = layer.step.reach() > 0 && self.input_depths[index] == index;
            let read = reads_around.then(|| self.neighbor_cache.find(&(index as u64, chunk)));
            let mut cells = read.flatten().unwrap_or_else(|| self.after(index, chunk));
            let reach = CellBox::of_chunk(chunk).grown(layer.step.reach());
            let earlier =
                EarlierStages { pipeline: self, layers: self.input_depths[index], cells: reach };
            layer.runs.fetch_add(1, Relaxed);
            layer.apply(chunk, &mut cells, &earlier);
            layer.melts.as_ref().inspect(|catalog| cells.melt(|id| catalog.is_liquid(id)));
            cells
        };
        match &self.expensive_cache {
            Some(cache) if self.is_expensive(index) => {
                cache.outputs.get((layer.id, chunk), || run().shrunk())
            }
            _ => run(),
        }
    }

    /// Returns a height from which all stages leave a box of columns of chunks empty.
    pub fn ceiling(&self, columns: CellBox) -> i32 {
        self.ceiling_after(self.layers.len(), columns)
    }

    /// Returns a height from which the stages that shape the ground leave a box of columns empty.
    pub fn ground_ceiling(&self, columns: CellBox) -> i32 {
        let shapes = self.layers.iter().filter(|layer| layer.step.role() == Role::Shape);
        shapes.map(|layer| layer.step.ceiling(columns, &|_| i32::MIN)).fold(i32::MIN, i32::max)
    }

    /// Returns a height from which the stages that a layer reads leave a column of chunks empty.
    pub fn ground_below(&self, layer: usize, column: IVec2) -> i32 {
        self.ceiling_after(
            self.input_depths[layer],
            CellBox::sized(IVec3::new(column.x, 0, column.y), IVec3::ONE),
        )
    }

    /// Returns the index and the settings of each scatter stage's layer.
    pub fn scatters(&self) -> impl Iterator<Item = (usize, &ScatterSettings)> {
        self.layers.iter().enumerate().filter_map(|(index, layer)| match &layer.stage {
            Stage::Scatter(settings) => Some((index, settings)),
            _ => None,
        })
    }

    /// Returns the step of one of [`Self::scatters`], and what it may read to find the sites in a box.
    pub fn scatter(&self, layer: usize, grounds: CellBox) -> (&Scatter, EarlierStages<'_>) {
        let step = self.layers[layer].step.as_scatter().expect("the layer is a scatter stage's");
        (
            step,
            EarlierStages {
                pipeline: self,
                layers: self.input_depths[layer],
                cells: grounds.grown(step.reach()),
            },
        )
    }

    fn ceiling_after(&self, layers: usize, columns: CellBox) -> i32 {
        // Decor stages in a row mostly ask the same question.
        let last = std::cell::Cell::new(None);
        let earlier = |question: (usize, CellBox)| {
            let known = last.get().filter(|&(asked, _)| asked == question);
            let answer = known
                .map_or_else(|| self.ceiling_after(question.0, question.1), |(_, answer)| answer);
            last.set(Some((question, answer)));
            answer
        };
        let each = self.layers[..layers].iter().zip(&self.input_depths);
        let each = each.map(|(layer, &depth)| {
            layer.step.ceiling(columns, &|columns| earlier((depth, columns)))
        });
        each.fold(i32::MIN, i32::max)
    }

    fn is_expensive(&self, index: usize) -> bool {
        let next = self.layers.get(index + 1).map(|layer| layer.step.role());
        match self.layers[index].step.role() {
            Role::Shape => next != Some(Role::Shape),
            Role::Script => true,
            Role::Detail | Role::Decor => false,
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = (&dyn Step, u64)> {
        self.layers.iter().map(|layer| (&*layer.step, layer.runs.load(Relaxed)))
    }

    pub fn cached_bytes(&self) -> usize {
        self.neighbor_cache.weight()
            + self.expensive_cache.as_ref().map_or(0, |it| it.outputs.weight())
    }
}
