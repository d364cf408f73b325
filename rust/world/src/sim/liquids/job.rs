//! The cells that a step of the liquids reads, and the job that steps some of its chunks.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec3;
use quarry_jobs::{Job, Step};
use quarry_liquid::{Cells, ChunkStep, LiquidGrid, Stepper};
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, CellBox, CellSet, Chunk};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::map::{Map, SharedChunk};
use crate::sim::range::Range;

/// A basin is searched for in the loaded chunks within this many of an awake one, level with it and below.
const SEARCH_REACH: IVec3 = IVec3::new(5, 2, 5);

/// The awake cells of one step, and the loaded chunks around them.
pub struct FlowSnapshot {
    pub tick: u64,
    pub awake: CellSet,
    /// The awake chunks and their neighbours.
    near: FxHashMap<IVec3, SharedChunk>,
    /// The other chunks that a search for a basin may reach. They are many, and most steps need none.
    far: Option<FxHashMap<IVec3, SharedChunk>>,
    wanted_far: AtomicBool,
    blocks: Arc<BlockTable>,
    bounds: CellBox,
    range: Range,
}

impl FlowSnapshot {
    /// Takes a snapshot, and loads nothing. The awake chunks and their neighbours must be loaded.
    pub fn new(tick: u64, awake: CellSet, has_far: bool, range: &Range, map: &Map) -> Self {
        let chunks = || awake.keys().map(|&at| IVec3::from(at));
        let near = loaded_chunks(chunks().map(|at| CellBox::new(at - 1, at + 2)), map);
        // Awake chunks come in clusters, so their surroundings are listed for blocks of them.
        let far = has_far.then(|| {
            let blocks = FxHashSet::from_iter(chunks().map(|at| at & !3));
            let around = |first: IVec3| {
                CellBox::new(first - SEARCH_REACH, first + 4 + SEARCH_REACH.with_y(0))
            };
            loaded_chunks(
                blocks.into_iter().map(|first| around(first).intersection(map.bounds().chunks())),
                map,
            )
        });
        Self {
            tick,
            awake,
            near,
            far,
            wanted_far: AtomicBool::new(false),
            blocks: map.source().blocks.clone(),
            bounds: map.bounds(),
            range: range.clone(),
        }
    }

    /// Returns whether a search has gone beyond the neighbours of the awake chunks.
    pub fn wanted_far(&self) -> bool {
        self.wanted_far.load(Relaxed)
    }

    /// Returns whether the step's results are wrong, because it wanted chunks that were left out.
    pub fn fell_short(&self) -> bool {
        self.wanted_far() && self.far.is_none()
    }
}

fn loaded_chunks(boxes: impl Iterator<Item = CellBox>, map: &Map) -> FxHashMap<IVec3, SharedChunk> {
    let mut chunks = FxHashMap::with_capacity_and_hasher(200, FxBuildHasher);
    for part in boxes {
        part.each(|at| {
            if let Entry::Vacant(entry) = chunks.entry(at)
                && let Some(chunk) = map.loaded_handle(at)
            {
                entry.insert(chunk.clone());
            }
        });
    }
    chunks
}

impl Cells for FlowSnapshot {
    fn chunk(&self, at: IVec3) -> Option<&Chunk> {
        let far = || {
            self.wanted_far.store(true, Relaxed);
            self.far.as_ref()?.get(&at)
        };
        self.near.get(&at).or_else(far)?.loaded()
    }

    fn blocks(&self) -> &BlockTable {
        &self.blocks
    }

    fn bounds(&self) -> CellBox {
        self.bounds
    }

    fn is_in_range(&self, cells: CellBox) -> bool {
        self.range.encloses(cells)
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
