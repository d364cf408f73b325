//! A world's cells, as obstacles for a flock.

use glam::{DAffine3, IVec3, Vec3};
use quarry_flock::Obstacles;
use quarry_voxel::{Chunk, cell_at, chunk_of};
use rustc_hash::FxHashMap;

use crate::world::World;

/// The most chunks that one step generates. Birds in any other see it a few steps later.
const MAX_GENERATED: usize = 32;
/// The most that are remembered. A flock that is spread over more does not see the rest.
const MAX_CHUNKS: usize = 1 << 14;

/// The chunks that birds have looked into, which keeps them from being generated again.
#[derive(Default)]
pub struct Memory {
    /// That of the world when they were read.
    version: Option<(u64, u64)>,
    chunks: FxHashMap<IVec3, Chunk>,
}

pub struct Ground<'a> {
    world: &'a mut World,
    chunks: &'a mut FxHashMap<IVec3, Chunk>,
    to_cells: DAffine3,
    generated: usize,
}

impl<'a> Ground<'a> {
    /// `to_cells` goes from the flock's space to the world's cells. The version changes whenever a cell may have.
    pub fn new(
        world: &'a mut World,
        version: (u64, u64),
        to_cells: DAffine3,
        memory: &'a mut Memory,
    ) -> Self {
        if memory.version.replace(version) != Some(version) || memory.chunks.len() >= MAX_CHUNKS {
            memory.chunks.clear();
        }
        Self { world, chunks: &mut memory.chunks, to_cells, generated: 0 }
    }
}

impl Obstacles for Ground<'_> {
    fn is_solid(&mut self, point: Vec3) -> bool {
        let cell = cell_at(self.to_cells.transform_point3(point.as_dvec3()));
        let at = chunk_of(cell);
        if !self.world.bounds().contains(cell) {
            return false;
        } else if let Some(chunk) = self.chunks.get(&at) {
            return chunk.get(cell).is_solid();
        }
        let is_new = !self.world.has_in_memory(at);
        if is_new && self.generated == MAX_GENERATED || self.chunks.len() == MAX_CHUNKS {
            return false;
        }
        self.generated += usize::from(is_new);
        self.chunks.entry(at).or_insert(self.world.chunk(at).clone()).get(cell).is_solid()
    }

    fn resolution(&self) -> f32 {
        (1.0 / self.to_cells.matrix3.x_axis.length()).clamp(1e-4, 1e4) as f32
    }
}
