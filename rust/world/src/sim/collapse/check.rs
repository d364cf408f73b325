//! The job that finds which pieces some changes have left loose, in a snapshot of the map.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{CancelToken, Job, Step};
use quarry_voxel::{CHUNK, CellBox, CellSet, Solver, Style, chunk_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debris;
use crate::geometry::{Debris, Staged};
use crate::map::{ChunkSource, Map, SharedChunk};

/// A piece with fewer cells than this is a crumb, which gets no body.
const MIN_DEBRIS_CELLS: usize = 4;
/// Past this many pieces, the smallest are lumped together by chunk.
const MAX_PIECES: usize = 256;
/// A snapshot has every modified chunk while there are no more than this. Past that, only on a second try.
const FEW_MODIFIED: usize = 256;
/// A snapshot has the chunks within this many cells of a change.
const MARGIN: i32 = 12;
/// It also has those up to this many cells below a change, since most searches go down.
const DEPTH: i32 = 256;

/// A connected set of cells that has lost its support.
pub struct Piece<M> {
    pub cells: CellSet,
    /// `None` if the piece gets no body.
    pub debris: Option<Debris<M>>,
}

pub enum CheckResult<M> {
    /// The search left its snapshot, and must be repeated with one that has every modified chunk.
    NeedsCompleteSnapshot,
    Pieces {
        pieces: Vec<Piece<M>>,
        /// The loose blocks that fall by themselves, and so are in no piece.
        falling: CellSet,
        /// The chunks that the search read.
        read: FxHashSet<IVec3>,
    },
}

/// Some of a map's chunks at one moment.
pub struct MapSnapshot {
    pub source: Arc<ChunkSource>,
    pub style: Style,
    chunks: FxHashMap<IVec3, SharedChunk>,
    /// Whether it has every modified chunk, so that any other can be loaded or generated.
    is_complete: bool,
}

impl MapSnapshot {
    /// Takes the chunks that a check of some cells is likely to read.
    pub fn around(changed: &CellSet, must_be_complete: bool, map: &mut Map) -> Self {
        let modified = map.cache().modified();
        let is_complete = must_be_complete || modified.len() <= FEW_MODIFIED;
        let mut wanted = Vec::from_iter(modified.take_while(|_| is_complete).map(|(at, _)| at));
        for (&at, bits) in changed {
            let near = bits.bounds(IVec3::from(at) * CHUNK).grown(MARGIN);
            let below = CellBox::new(near.min - IVec3::Y * DEPTH, near.max);
            wanted.extend(below.intersection(map.bounds()).chunks().iter());
        }
        let chunks = wanted.into_iter().map(|at| (at, map.share(at))).collect();
        Self { source: map.source().clone(), style: map.style(), chunks, is_complete }
    }

    pub fn get(&mut self, at: IVec3) -> Option<&SharedChunk> {
        if self.is_complete {
            self.chunks.entry(at).or_insert_with(|| SharedChunk::unloaded(&self.source, at));
        }
        self.chunks.get(&at)
    }
}

pub struct CheckJob<M> {
    pub changed: Arc<CellSet>,
    /// The worker drops it.
    pub snapshot: Option<MapSnapshot>,
    /// How many pieces can get a body.
    pub max_debris: usize,
    pub token: CancelToken,
    pub result: Option<CheckResult<M>>,
}

impl<M: Staged> Job for CheckJob<M> {
    fn step(&mut self) -> Step {
        self.result = self.snapshot.take().map(|snapshot| self.check(snapshot));
        Step::Done
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }
}

impl<M: Staged> CheckJob<M> {
    fn check(&self, mut snapshot: MapSnapshot) -> CheckResult<M> {
        let mut solver = solver_for(&snapshot.source);
        let runs = self.changed.iter().flat_map(|(&at, bits)| bits.runs(IVec3::from(at) * CHUNK));
        let mut fetch = |at| snapshot.get(at).map(|chunk| chunk.cells().clone());
        let mut pieces = solver.pieces(runs.flat_map(CellBox::iter), &mut fetch);
        if !solver.is_informed() {
            return CheckResult::NeedsCompleteSnapshot;
        }
        // A block that falls by itself stays in the world, and falls once there is room below it.
        let blocks = snapshot.source.blocks.clone();
        let mut falling = Vec::new();
        if blocks.has_falling_types() {
            let mut falls = |cell: IVec3| {
                let chunk = snapshot.get(chunk_of(cell));
                chunk.is_some_and(|chunk| blocks.falls(chunk.cells().get(cell).type_id()))
            };
            pieces
                .iter_mut()
                .for_each(|cells| falling.extend(cells.extract_if(.., |cell| falls(*cell))));
            pieces.retain(|cells| !cells.is_empty());
        }
        // The oldest debris is the first to be freed, so the largest pieces come last.
        pieces.sort_by_key(Vec::len);
        let surplus = pieces.len().saturating_sub(MAX_PIECES.max(self.max_debris));
        let mut dust = BTreeMap::<[i32; 3], Vec<_>>::new();
        for cells in pieces.drain(..surplus) {
            dust.entry(chunk_of(cells[0]).into()).or_default().extend(cells);
        }
        let first_with_body = dust.len() + pieces.len().saturating_sub(self.max_debris);
        let pieces = dust.into_values().chain(pieces).enumerate().map(|(index, list)| {
            let cells = to_set(&list);
            let has_body = list.len() >= MIN_DEBRIS_CELLS && index >= first_with_body;
            Piece { debris: has_body.then(|| debris::build(&cells, &mut snapshot)), cells }
        });
        CheckResult::Pieces {
            pieces: pieces.collect(),
            falling: to_set(&falling),
            read: solver.chunks().collect(),
        }
    }
}

fn to_set(list: &[IVec3]) -> CellSet {
    let mut cells = CellSet::new();
    for run in list.chunk_by(|a, b| chunk_of(*a) == chunk_of(*b)) {
        let bits = cells.entry(chunk_of(run[0]).into()).or_default();
        run.iter().for_each(|&cell| bits.insert(cell));
    }
    cells
}

/// Returns a solver for the world of a source.
pub fn solver_for(ChunkSource { blocks, generator, .. }: &ChunkSource) -> Solver {
    Solver::new(blocks.clone(), generator.bounds(), generator.blueprint().has_bedrock)
}
