//! The cells that a step of the liquids reads, and the job that steps some of its chunks.

use std::cell::RefCell;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{Job, Step};
use quarry_liquid::{Cells, ChunkStep, LiquidGrid, Stepper};
use quarry_mesh::Neighborhood;
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, CellBox, CellSet, Chunk};
use rustc_hash::FxHashMap;

use crate::map::{Map, SharedChunk};
use crate::sim::range::Range;

/// A basin is searched for in the loaded chunks within this many of an awake one, level with it and below.
const SEARCH_REACH: IVec3 = IVec3::new(5, 2, 5);

/// The awake cells of one step, and the loaded chunks around them.
pub struct FlowSnapshot {
    pub tick: u64,
    pub awake: CellSet,
    chunks: FxHashMap<IVec3, SharedChunk>,
    blocks: Arc<BlockTable>,
    bounds: CellBox,
    range: Range,
}

impl FlowSnapshot {
    /// Takes a snapshot, and loads nothing. The awake chunks and their neighbours must be loaded.
    pub fn new(tick: u64, awake: CellSet, range: &Range, map: &Map) -> Self {
        let mut chunks = FxHashMap::<IVec3, SharedChunk>::default();
        let mut add = |at: IVec3| {
            if !chunks.contains_key(&at) {
                chunks.extend(map.loaded_handle(at).map(|chunk| (at, chunk.clone())));
            }
        };
        // Awake chunks come in clusters, so their surroundings are listed for blocks of them.
        let mut blocks =
            Vec::from_iter(awake.keys().map(|&at| (IVec3::from(at) >> 2_i32).to_array()));
        blocks.sort_unstable();
        blocks.dedup();
        for first in blocks.into_iter().map(|block| IVec3::from(block) << 2_i32) {
            let around = CellBox::new(first - SEARCH_REACH, first + 4 + SEARCH_REACH.with_y(0));
            around.intersection(map.bounds().chunks()).each(&mut add);
        }
        awake.keys().flat_map(|&at| Neighborhood::coordinates(at.into())).for_each(add);
        Self {
            tick,
            awake,
            chunks,
            blocks: map.source().blocks.clone(),
            bounds: map.bounds(),
            range: range.clone(),
        }
    }
}

impl Cells for FlowSnapshot {
    fn chunk(&self, at: IVec3) -> Option<&Chunk> {
        self.chunks.get(&at)?.loaded()
    }

    fn blocks(&self) -> &BlockTable {
        &self.blocks
    }

    fn bounds(&self) -> CellBox {
        self.bounds
    }

    fn is_in_range(&self, cell: IVec3) -> bool {
        self.range.contains(cell)
    }
}

pub struct FlowJob {
    pub snapshot: Arc<FlowSnapshot>,
    pub chunks: Vec<[i32; 3]>,
    pub results: Vec<ChunkStep>,
}

impl Job for FlowJob {
    fn step(&mut self) -> Step {
        thread_local! {
            static GRID: RefCell<LiquidGrid> = RefCell::default();
        }
        GRID.with_borrow_mut(|grid| {
            let snapshot = &*self.snapshot;
            let mut stepper = Stepper::new(Level::new(), snapshot, snapshot.tick, grid);
            self.results.extend(
                self.chunks.iter().map(|at| stepper.step((*at).into(), &snapshot.awake[at])),
            );
        });
        Step::Done
    }
}
