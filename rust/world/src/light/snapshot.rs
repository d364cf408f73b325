//! What a job needs besides its cells in order to light a chunk, and the light itself once it is wanted.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_light::{LightField, LightInput, LightSolver, LightTable, SkyMask};
use quarry_mesh::Stride;
use quarry_voxel::CHUNK;
use rustc_hash::FxHashMap;

use super::sky::SkyColumn;
use crate::map::{ChunkSnapshot, ChunkWindow};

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

/// The sky over the chunks of a window, for a job that lights many of them.
pub struct WindowLight {
    table: Arc<LightTable>,
    columns: FxHashMap<IVec2, Arc<SkyColumn>>,
}

impl WindowLight {
    pub(super) fn new(table: Arc<LightTable>) -> Self {
        Self { table, columns: FxHashMap::default() }
    }

    /// Returns what lighting one chunk of the window takes.
    pub fn snapshot(&mut self, chunk: IVec3, window: &mut ChunkWindow) -> LightSnapshot {
        LightSnapshot::new(
            self.table.clone(),
            super::beside(chunk).map(|at| self.column(at, window).clone()),
        )
    }

    /// Returns whether any direct sky light enters the top of a chunk.
    pub fn has_sky(&mut self, chunk: IVec3, window: &mut ChunkWindow) -> bool {
        self.column(chunk, window).sky_above(chunk.y) != SkyMask::CLOSED
    }

    fn column(&mut self, chunk: IVec3, window: &mut ChunkWindow) -> &Arc<SkyColumn> {
        let new = || SkyColumn::in_window(chunk, self.table.clone(), window).into();
        self.columns.entry(chunk.xz()).or_insert_with(new)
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
