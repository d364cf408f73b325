//! The light of the chunks that the game has lately asked about, so that asking again is a lookup.

use glam::IVec3;
use quarry_light::{ChunkLight, Light, LightSolver};
use quarry_mesh::Stride;
use quarry_voxel::simd::Level;
use quarry_voxel::{CellBox, chunk_of};
use rustc_hash::FxHashMap;

use super::LightSnapshot;
use crate::map::ChunkSnapshot;

/// The most chunks in each of the two generations. A chunk takes up to 64 kB, and 16 kB with no lamp near.
const GENERATION: usize = 256;

#[derive(Default)]
pub struct Probes {
    /// The chunks that have been asked about since `older` was filled.
    recent: FxHashMap<IVec3, ChunkLight>,
    older: FxHashMap<IVec3, ChunkLight>,
    solver: Option<LightSolver>,
}

impl Probes {
    /// Returns the light in a cell, if its chunk's is known.
    pub fn get(&mut self, cell: IVec3) -> Option<Light> {
        let chunk = chunk_of(cell);
        if let Some(light) = self.older.remove(&chunk) {
            self.insert(chunk, light);
        }
        Some(self.recent.get(&chunk)?.get(cell))
    }

    /// Solves and keeps the light of a cell's chunk, and returns the cell's.
    pub fn add(&mut self, cell: IVec3, light: &LightSnapshot, chunks: &ChunkSnapshot) -> Light {
        let solver = self.solver.get_or_insert_with(|| LightSolver::new(Level::new()));
        let solved = light.field(chunks, Stride::One, solver).get().to_chunk_light();
        let found = solved.get(cell);
        self.insert(chunk_of(cell), solved);
        found
    }

    fn insert(&mut self, chunk: IVec3, light: ChunkLight) {
        if self.recent.len() == GENERATION {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.insert(chunk, light);
    }

    /// Forgets the chunks that have any cell of some boxes.
    pub fn invalidate(&mut self, boxes: &[CellBox]) {
        let chunks = Vec::from_iter(boxes.iter().map(|it| it.chunks()));
        for known in [&mut self.recent, &mut self.older] {
            known.retain(|&chunk, _| !chunks.iter().any(|it| it.contains(chunk)));
        }
    }
}
