//! Running stages in order, and caching their output.
//!
//! The pipeline pulls: a stage's output for a chunk asks for the output before it, there and,
//! within the stage's reach, around it. So any thread may ask for any chunk, in any order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::IVec3;
use quarry_voxel::{Catalog, Cell, CellBox, Chunk};

use crate::cache::Cache;
use crate::stages::{self, Context, Role, Step};
use crate::{RecipeError, Stage, SurfaceHeights};

/// The memory limit for outputs that are expensive to regenerate. It fits a view distance of 256
/// cells.
const EXPENSIVE_CACHE_BYTES: usize = 64 << 20;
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
    step: Box<dyn Step>,
    /// The world's types, if the stage may give a liquid one to cells. Those then become sources.
    melts: Option<Arc<Catalog>>,
    runs: AtomicU64,
}

type Outputs = Cache<(u64, IVec3), Chunk>;

fn outputs(bytes: usize) -> Outputs {
    Cache::new(bytes, |cells: &Chunk| cells.bytes() + ENTRY_BYTES)
}

pub struct Pipeline {
    layers: Vec<Arc<Layer>>,
    /// For each layer, the number of layers whose output it reads in neighbouring chunks.
    input_depths: Vec<usize>,
    /// How far a chunk's cells depend on others, through all stages.
    pub reach: i32,
    /// Expensive outputs, by layer id and chunk. A sweep has none, since it generates each chunk
    /// once.
    expensive_cache: Option<Arc<Outputs>>,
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
}

impl Pipeline {
    pub fn new(context: &Context) -> Result<Self, RecipeError> {
        let recipe = &context.blueprint.recipe;
        recipe.check()?;
        let mut layers = Vec::<Arc<Layer>>::new();
        let mut input_depths = Vec::new();
        // How far the output after each number of layers depends on other chunks.
        let mut reaches = vec![0];
        for (index, stage) in recipe.stages.iter().enumerate() {
            let surface = || SurfaceHeights::new(Self::of_shapes(&layers), context.heights.clone());
            let context = &Context { names_liquid: Arc::default(), ..context.clone() };
            let step = stages::prepare(stage, &recipe.stages[..index], context, surface)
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
        let expensive_cache = Some(outputs(EXPENSIVE_CACHE_BYTES).into());
        Ok(Self {
            layers,
            input_depths,
            reach,
            expensive_cache,
            neighbor_cache: outputs(NEIGHBOR_CACHE_BYTES),
        })
    }

    /// Returns a sweep of only those layers that shape the ground. None of them reads its neighbours.
    fn of_shapes(layers: &[Arc<Layer>]) -> Self {
        let layers =
            Vec::from_iter(layers.iter().filter(|it| it.step.role() == Role::Shape).cloned());
        let input_depths = (0..layers.len()).collect();
        Self { layers, input_depths, reach: 0, expensive_cache: None, neighbor_cache: outputs(0) }
    }

    pub fn sweep(&self) -> Self {
        let layers = self.layers.clone();
        let input_depths = self.input_depths.clone();
        Self {
            layers,
            input_depths,
            reach: self.reach,
            expensive_cache: None,
            neighbor_cache: outputs(NEIGHBOR_CACHE_BYTES),
        }
    }

    pub fn is_sweep(&self) -> bool {
        self.expensive_cache.is_none()
    }

    /// Returns whether any stage may put liquid in a cell.
    pub fn may_pour(&self) -> bool {
        self.layers.iter().any(|layer| layer.melts.is_some() || layer.step.role() == Role::Script)
    }

    /// Reuses the layers, and their cached output, that both pipelines start with. Their contexts
    /// must match.
    pub fn inherit(&mut self, old: &Self) {
        let pairs = self.layers.iter_mut().zip(&old.layers);
        pairs
            .take_while(|(new, old)| new.stage == old.stage)
            .for_each(|(new, old)| *new = old.clone());
        if let Some(expensive_cache) = &old.expensive_cache {
            expensive_cache.retain(|(id, _)| self.layers.iter().any(|layer| layer.id == *id));
            self.expensive_cache = Some(expensive_cache.clone());
        }
    }

    /// Keeps expensive outputs in another pipeline's cache, so that both stay within one memory limit.
    pub fn share_cache(&mut self, other: &Self) {
        self.expensive_cache.clone_from(&other.expensive_cache);
    }

    /// Returns a chunk after every stage.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        self.after(self.layers.len(), chunk)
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
            // Only scripts know of orientations and liquids, so any other stage leaves what it retypes upright.
            let is_script = layer.step.role() == Role::Script;
            let has_channels = cells.has_orientations() || cells.has_liquid();
            let before = (has_channels && !is_script).then(|| cells.clone());
            layer.step.apply(chunk, &mut cells, &earlier);
            if let Some(before) = before {
                cells.keep_orientations_of(&before);
                // The generator later dries the cells that have been filled.
                cells.keep_liquids_of(&before, |_| true);
            }
            layer.melts.as_ref().inspect(|catalog| cells.melt(|id| catalog.is_liquid(id)));
            cells
        };
        match &self.expensive_cache {
            Some(cache) if self.is_expensive(index) => {
                cache.get((layer.id, chunk), || run().shrunk())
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

    fn ceiling_after(&self, layers: usize, columns: CellBox) -> i32 {
        let each = self.layers[..layers].iter().zip(&self.input_depths).map(|(layer, &depth)| {
            layer.step.ceiling(columns, &|columns| self.ceiling_after(depth, columns))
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
            + self.expensive_cache.as_ref().map_or(0, |expensive_cache| expensive_cache.weight())
    }
}
