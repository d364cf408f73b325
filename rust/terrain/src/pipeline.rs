//! Running stages in order, and keeping what they make.
//!
//! The pipeline pulls: a stage's output for a chunk asks for the output before it, there and, within
//! the stage's reach, around it. So any thread may ask for any chunk, in any order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::IVec3;
use quarry_voxel::{Cell, CellBox, Chunk};

use crate::cache::Cache;
use crate::stages::{self, Context, Role, Step};
use crate::{RecipeError, Stage};

/// The most memory for outputs that are dear to make again. It holds those of a view of 256 cells.
const LASTING_BYTES: usize = 64 << 20;
/// The same for outputs that a neighbour has read. It holds those ahead of a row of 32 columns.
const PASSING_BYTES: usize = 6 << 20;
const ENTRY_BYTES: usize = 128;
/// The furthest that one chunk's cells may depend on others, through all stages.
const MAX_REACH: i32 = 192;

static LAYERS_MADE: AtomicU64 = AtomicU64::new(0);

/// A stage, on top of all those before it.
struct Layer {
    id: u64,
    stage: Stage,
    step: Box<dyn Step>,
    runs: AtomicU64,
}

type Outputs = Cache<(u64, IVec3), Chunk>;

fn outputs(bytes: usize) -> Outputs {
    Cache::new(bytes, |cells: &Chunk| cells.bytes() + ENTRY_BYTES)
}

pub struct Pipeline {
    layers: Vec<Arc<Layer>>,
    /// For each layer, how many lie under what it reads around itself.
    grounds: Vec<usize>,
    /// By layer id. There are none in a sweep, where each chunk is wanted once.
    lasting: Option<Arc<Outputs>>,
    /// By the number of layers under them.
    passing: Outputs,
}

/// What earlier stages made, within a stage's reach of its chunk.
pub struct Earlier<'a> {
    pipeline: &'a Pipeline,
    layers: usize,
    cells: CellBox,
}

impl Earlier<'_> {
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        assert!(self.cells.chunks().contains(chunk), "a stage read beyond its reach");
        let make = || self.pipeline.after(self.layers, chunk).shrunk();
        self.pipeline.passing.get((self.layers as u64, chunk), make)
    }
}

impl Pipeline {
    pub fn new(context: &Context) -> Result<Self, RecipeError> {
        let recipe = &context.blueprint.recipe;
        recipe.check()?;
        let (mut layers, mut grounds) = (Vec::<Arc<Layer>>::new(), Vec::new());
        // How far the output after each number of layers depends on other chunks.
        let mut reaches = vec![0];
        for (index, stage) in recipe.stages.iter().enumerate() {
            let step = stages::prepare(stage, &recipe.stages[..index], context)
                .map_err(|error| stage.blame(error))?;
            // If each of several stages read around the last, a chunk would need hundreds of others.
            let shares = layers
                .last()
                .is_some_and(|last| [last.step.role(), step.role()] == [Role::Decor; 2]);
            grounds.push(if shares { grounds[index - 1] } else { index });
            reaches.push(i32::max(reaches[index], reaches[grounds[index]] + step.reach()));
            let id = LAYERS_MADE.fetch_add(1, Relaxed);
            layers.push(Arc::new(Layer { id, stage: stage.clone(), step, runs: 0.into() }));
        }
        if reaches[layers.len()] > MAX_REACH {
            return Err(RecipeError::TooFar);
        }
        let lasting = Some(outputs(LASTING_BYTES).into());
        Ok(Self { layers, grounds, lasting, passing: outputs(PASSING_BYTES) })
    }

    pub fn sweep(&self) -> Self {
        let (layers, grounds) = (self.layers.clone(), self.grounds.clone());
        Self { layers, grounds, lasting: None, passing: outputs(PASSING_BYTES) }
    }

    pub fn is_sweep(&self) -> bool {
        self.lasting.is_none()
    }

    /// Takes over the work of the stages that both pipelines start with. They share a context.
    pub fn inherit(&mut self, old: &Self) {
        let pairs = self.layers.iter_mut().zip(&old.layers);
        pairs
            .take_while(|(new, old)| new.stage == old.stage)
            .for_each(|(new, old)| *new = old.clone());
        if let Some(lasting) = &old.lasting {
            lasting.retain(|(id, _)| self.layers.iter().any(|layer| layer.id == *id));
            self.lasting = Some(lasting.clone());
        }
    }

    /// A chunk after every stage.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        self.after(self.layers.len(), chunk)
    }

    fn after(&self, layers: usize, chunk: IVec3) -> Chunk {
        let Some(index) = layers.checked_sub(1) else { return Chunk::filled(Cell::EMPTY) };
        let layer = &self.layers[index];
        let run = || {
            let reads_around = layer.step.reach() > 0 && self.grounds[index] == index;
            let read = reads_around.then(|| self.passing.find(&(index as u64, chunk)));
            let mut cells = read.flatten().unwrap_or_else(|| self.after(index, chunk));
            let reach = CellBox::of_chunk(chunk).grown(layer.step.reach());
            let earlier = Earlier { pipeline: self, layers: self.grounds[index], cells: reach };
            layer.runs.fetch_add(1, Relaxed);
            layer.step.apply(chunk, &mut cells, &earlier);
            cells
        };
        match &self.lasting {
            Some(kept) if self.is_dear(index) => kept.get((layer.id, chunk), || run().shrunk()),
            _ => run(),
        }
    }

    fn is_dear(&self, index: usize) -> bool {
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
        self.passing.weight() + self.lasting.as_ref().map_or(0, |lasting| lasting.weight())
    }
}
