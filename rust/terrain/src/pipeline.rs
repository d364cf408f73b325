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
use crate::{Recipe, RecipeError, Stage};

/// The most memory that kept outputs take. It holds those of a view of 256 cells.
const CACHE_BYTES: usize = 72 << 20;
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

pub struct Pipeline {
    layers: Vec<Arc<Layer>>,
    /// For each layer, how many lie under what it reads around itself.
    grounds: Vec<usize>,
    outputs: Arc<Cache<(u64, IVec3), Chunk>>,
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
        self.pipeline.after(self.layers, chunk)
    }
}

impl Pipeline {
    pub fn new(recipe: &Recipe, context: &Context) -> Result<Self, RecipeError> {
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
        let outputs = Cache::new(CACHE_BYTES, |cells: &Chunk| cells.own_bytes() + ENTRY_BYTES);
        Ok(Self { layers, grounds, outputs: Arc::new(outputs) })
    }

    /// Takes over the work of the stages that both pipelines start with. They share a context.
    pub fn inherit(&mut self, old: &Self) {
        let pairs = self.layers.iter_mut().zip(&old.layers);
        pairs
            .take_while(|(new, old)| new.stage == old.stage)
            .for_each(|(new, old)| *new = old.clone());
        self.outputs = old.outputs.clone();
        self.outputs.retain(|(id, _)| self.layers.iter().any(|layer| layer.id == *id));
    }

    /// A chunk after every stage.
    pub fn chunk(&self, chunk: IVec3) -> Chunk {
        self.after(self.layers.len(), chunk)
    }

    fn after(&self, layers: usize, chunk: IVec3) -> Chunk {
        let Some(index) = layers.checked_sub(1) else { return Chunk::filled(Cell::EMPTY) };
        let layer = &self.layers[index];
        let run = || {
            let mut cells = self.after(index, chunk);
            let reach = CellBox::of_chunk(chunk).grown(layer.step.reach());
            let earlier = Earlier { pipeline: self, layers: self.grounds[index], cells: reach };
            layer.runs.fetch_add(1, Relaxed);
            layer.step.apply(chunk, &mut cells, &earlier);
            cells
        };
        if self.is_kept(index) {
            self.outputs.get((layer.id, chunk), || run().shrunk())
        } else {
            run()
        }
    }

    fn is_kept(&self, index: usize) -> bool {
        let next = self.layers.get(index + 1).map(|layer| &layer.step);
        let is_read_around =
            next.is_some_and(|next| next.reach() > 0 && self.grounds[index + 1] > index);
        is_read_around
            || match self.layers[index].step.role() {
                Role::Shape => next.is_none_or(|next| next.role() != Role::Shape),
                Role::Script => true,
                Role::Detail | Role::Decor => false,
            }
    }

    pub fn steps(&self) -> impl Iterator<Item = (&dyn Step, u64)> {
        self.layers.iter().map(|layer| (&*layer.step, layer.runs.load(Relaxed)))
    }

    pub fn cached_bytes(&self) -> usize {
        self.outputs.weight()
    }
}
