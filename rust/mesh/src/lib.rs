//! Meshers: pure functions from cells to the bytes that Godot's renderer takes, and to colliders.
//!
//! This crate depends on `quarry-voxel`, `quarry-light` and `quarry-liquid`. It has no threads, and calls no engine.

mod blocky;
pub mod collider;
pub mod far;
mod light;
mod liquid;
pub mod lod;
mod neighborhood;
pub mod openings;
mod palette;
mod shapes;
mod smooth;
mod view;

pub use blocky::{BlockyMesher, CubeMesh, HALO, PADDED, PaddedTypes, Stride, quad_indices};
pub use liquid::{LiquidMesh, LiquidMesher, LiquidOptions};
pub use neighborhood::Neighborhood;
pub use shapes::MAX_SHAPE_QUADS;
pub use smooth::{
    CORNERS, FIELD, Field, GroundMesh, Marched, Point, Sample, SmoothMesher, cubes_near,
    cubes_reading, march,
};
pub use view::{MeshView, POSITION_STEPS, SurfaceKind, SurfaceView};
