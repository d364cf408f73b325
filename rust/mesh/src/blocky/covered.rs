//! The faces of cubes that a whole side of a shape covers.

use bytemuck::Zeroable;
use glam::IVec3;
use quarry_voxel::{CellBox, ROWS, SIDE};

use super::direction::DIRECTIONS;

/// For each direction, bit rows numbered `n * 32 + v`.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct CoveredFaces(pub [[u32; ROWS]; 6]);

impl CoveredFaces {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    /// Marks a cell's face in one direction, if the cell is in the chunk.
    #[inline(always)]
    pub fn add(&mut self, cell: IVec3, direction: usize) {
        if CellBox::of_chunk(IVec3::ZERO).contains(cell) {
            let axes = &DIRECTIONS[direction];
            let [u, v, n] = [axes.u, axes.v, axes.n].map(|axis| cell[axis] as usize);
            self.0[direction][n * SIDE + v] |= 1 << u;
        }
    }
}
