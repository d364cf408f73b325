//! Meshers: pure functions from cells to the bytes that Godot's renderer takes.
//!
//! This crate depends on `quarry-voxel` alone. It has no threads, and calls no engine.

mod blocky;
mod padded;
mod surface;
mod transparencies;

pub use blocky::BlockyMesher;
pub use padded::{HALO, Neighborhood, PADDED, PaddedTypes};
pub use surface::{ChunkMesh, POSITION_RANGE, POSITION_STEPS, Surface, quad_indices};
pub use transparencies::Transparencies;
