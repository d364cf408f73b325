//! Other crates' smooth meshers, each through its quickest entry point. Neither knows of materials.

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use glam::IVec3;
use quarry_mesh::{FIELD, Field};
use quarry_voxel::CellBox;
use transvoxel::prelude::{Block, BlockStarView, GenericMeshBuilder, extract};
use transvoxel::structs::generic_mesh::Mesh;
use transvoxel::structs::voxel_index::VoxelIndex;
use transvoxel::traits::voxel_block::VoxelBlock;

const SIDE: u32 = FIELD as u32;

/// A field's densities as distances, which are negative inside: x fastest, then z, then y.
pub struct Distances {
    values: Vec<f32>,
    block: Block<f32>,
}

impl Distances {
    pub fn new() -> Self {
        Self { values: vec![0.0; FIELD.pow(3)], block: Block::new([0.5; 3], 32.0, 32) }
    }

    pub fn copy(&mut self, field: &Field) {
        let rows = CellBox::of_chunk(IVec3::ZERO).grown(2).rows();
        for (row, start) in self.values.chunks_exact_mut(FIELD).zip(rows) {
            for (x, value) in (0..).zip(row) {
                *value = 127.5 - f32::from(field.get(start + IVec3::X * x).density);
            }
        }
    }

    /// Makes a quad for each crossed edge that ends in the chunk. Returns the number of triangles.
    pub fn surface_nets(&self, buffer: &mut SurfaceNetsBuffer) -> usize {
        let shape = ConstShape3u32::<SIDE, SIDE, SIDE>;
        surface_nets(&self.values, &shape, [1; 3], [SIDE - 2; 3], buffer);
        buffer.indices.len() / 3
    }

    /// Runs `transvoxel`, with Quarry's y, z and x as its axes so that its inner loop is contiguous.
    pub fn transvoxel(&self) -> Mesh<f32> {
        let blocks = BlockStarView::<_, _, _, &Self>::new_simple(self);
        extract(&blocks, 0.0, GenericMeshBuilder::new()).build()
    }
}

impl VoxelBlock<f32, f32> for Distances {
    fn block(&self) -> &Block<f32> {
        &self.block
    }

    #[inline]
    fn get(&self, VoxelIndex { x, y, z }: VoxelIndex) -> f32 {
        let side = FIELD as isize;
        -self.values[(((x + 2) * side + y + 2) * side + z + 2) as usize]
    }
}
