//! What a job needs besides its cells in order to light a chunk, and the light itself once it is wanted.

use std::sync::Arc;

use quarry_light::{LightField, LightInput, LightSolver, LightTable, SkyMask};
use quarry_mesh::Stride;
use quarry_voxel::CHUNK;

use super::sky::SkyColumn;
use crate::map::ChunkSnapshot;

/// The sky over a chunk and its neighbours at one moment, and the types' optics.
pub struct LightSnapshot {
    table: Arc<LightTable>,
    columns: [Arc<SkyColumn>; 9],
}

impl LightSnapshot {
    pub(super) fn new(table: Arc<LightTable>, columns: [Arc<SkyColumn>; 9]) -> Self {
        Self { table, columns }
    }

    /// Returns the light of a snapshot's middle chunk, still unsolved.
    ///
    /// This finds the sky above even if the light is never asked for, so that the main thread has it for an edit there.
    pub fn field<'a>(
        &'a self,
        chunks: &'a ChunkSnapshot,
        stride: Stride,
        solver: &'a mut LightSolver,
    ) -> LazyField<'a> {
        let y = chunks.center().coordinate().y + 1;
        let sky = self.columns.each_ref().map(|column| column.sky_above(y));
        LazyField { table: &self.table, chunks, sky, stride, solver, is_solved: false }
    }
}

/// A chunk's light, which is solved on first use. A chunk with no faces never needs it.
pub struct LazyField<'a> {
    table: &'a LightTable,
    chunks: &'a ChunkSnapshot,
    sky: [SkyMask; 9],
    stride: Stride,
    solver: &'a mut LightSolver,
    is_solved: bool,
}

impl LazyField<'_> {
    pub fn get(&mut self) -> &LightField {
        if !std::mem::replace(&mut self.is_solved, true) {
            let center = self.chunks.center();
            let world = center.source().generator.bounds().seen_from(center.coordinate() * CHUNK);
            let masks = self.chunks.0.each_ref().map(|chunk| chunk.light_masks(self.table));
            let input =
                LightInput { chunks: masks.each_ref().map(|it| &**it), sky: &self.sky, world };
            self.solver.solve(input, self.stride as usize);
        }
        self.solver.field()
    }

    /// Returns the light's hash if it has been solved, and else zero.
    pub fn hash(&self) -> u64 {
        if self.is_solved { self.solver.field().hash() } else { 0 }
    }
}
