//! A compact copy of a chunk's light, for looking up single cells.

use std::array;

use glam::IVec3;
use quarry_voxel::{CHUNK, ROWS, SIDE, place_in_chunk};

use crate::field::LightField;
use crate::{LEVEL_BITS, Light};

/// The light in each of a chunk's cells.
pub struct ChunkLight {
    /// For each channel that the field had, each row's bits of its levels.
    channels: Vec<[[u32; LEVEL_BITS]; ROWS]>,
}

impl LightField {
    /// Copies the light of the chunk's own cells.
    pub fn to_chunk_light(&self) -> ChunkLight {
        let channels = self.planes[..self.channels].iter().map(|planes| {
            array::from_fn(|row| {
                planes.row(row / SIDE + 1, row % SIDE + 1).map(|bits| (bits >> 1) as u32)
            })
        });
        ChunkLight { channels: channels.collect() }
    }
}

impl ChunkLight {
    /// Returns the light in one cell. Only the position within a chunk counts, so a world cell will do.
    pub fn get(&self, cell: IVec3) -> Light {
        let row = place_in_chunk(cell).0;
        Light::from_bits(
            self.channels.iter().map(|rows| rows[row].map(u64::from)),
            cell.x & (CHUNK - 1),
        )
    }
}
