//! One check: which pieces some changes have left loose, in a snapshot. Any thread may run it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{Bits, CHUNK, CellBox, Solver, chunk_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debris::Debris;
use crate::bench::Bench;
use crate::shared_chunk::{SharedChunk, Source};
use crate::{Staged, Style};

/// A piece with fewer cells than this is a crumb, which gets no body.
const LEAST_CELLS: usize = 4;
/// Past this many pieces, the smallest go together, a chunk at a time.
const MAX_PIECES: usize = 256;

/// Cells, by their chunks.
pub type CellSet = BTreeMap<[i32; 3], Bits>;

pub struct Check {
    pub changed: Arc<CellSet>,
    pub snapshot: Snapshot,
    pub style: Style,
    /// How many pieces can get a body.
    pub max_debris: usize,
}

/// A world's cells at one moment.
pub struct Snapshot {
    pub source: Arc<Source>,
    pub chunks: FxHashMap<IVec3, SharedChunk>,
    /// Whether it has every modified chunk, so that any other can be loaded or generated.
    pub is_complete: bool,
}

impl Snapshot {
    pub fn get(&mut self, at: IVec3) -> Option<&SharedChunk> {
        if self.is_complete {
            self.chunks.entry(at).or_insert_with(|| SharedChunk::new(&self.source, at));
        }
        self.chunks.get(&at)
    }
}

/// What a check has found.
pub enum Finding<M> {
    /// It needs a complete snapshot.
    Nothing,
    Pieces {
        pieces: Vec<Piece<M>>,
        read: FxHashSet<IVec3>,
    },
}

pub struct Piece<M> {
    pub cells: CellSet,
    pub debris: Option<Debris<M>>,
}

impl Check {
    pub fn run<M: Staged>(self, bench: &mut Bench) -> Finding<M> {
        let Self { changed, mut snapshot, style, max_debris } = self;
        let mut solver =
            Solver::new(snapshot.source.members.clone(), snapshot.source.generator.bounds());
        let runs = changed.iter().flat_map(|(&at, bits)| bits.runs(IVec3::from(at) * CHUNK));
        let mut fetch = |at| snapshot.get(at).map(|chunk| chunk.cells().clone());
        let mut pieces = solver.pieces(runs.flat_map(CellBox::iter), &mut fetch);
        if !solver.is_informed() {
            return Finding::Nothing;
        }
        // The oldest debris is the first to be freed, so the largest pieces come last.
        pieces.sort_by_key(Vec::len);
        let (small, mut dust) = (
            pieces.len().saturating_sub(MAX_PIECES.max(max_debris)),
            BTreeMap::<[i32; 3], Vec<_>>::new(),
        );
        pieces
            .drain(..small)
            .for_each(|list| dust.entry(chunk_of(list[0]).into()).or_default().extend(list));
        let first_with_body = dust.len() + pieces.len().saturating_sub(max_debris);
        let pieces = dust.into_values().chain(pieces).enumerate().map(|(at, list)| {
            let mut cells = CellSet::new();
            for run in list.chunk_by(|a, b| chunk_of(*a) == chunk_of(*b)) {
                let bits = cells.entry(chunk_of(run[0]).into()).or_default();
                run.iter().for_each(|&cell| bits.insert(cell));
            }
            let has_body = list.len() >= LEAST_CELLS && at >= first_with_body;
            Piece {
                debris: has_body.then(|| Debris::of(&cells, &mut snapshot, style, bench)),
                cells,
            }
        });
        Finding::Pieces { pieces: pieces.collect(), read: solver.chunks().collect() }
    }
}
