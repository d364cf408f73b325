//! Volumetric levels of detail.
//!
//! An [`Octant`] of level n covers 2^n chunks a side. Its ground is averaged into a [`MipGrid`], which the chunk
//! meshers then mesh as if it were one chunk. What is not ground is meshed chunk by chunk, and joins it in a
//! [`MeshBuffer`], so that buildings keep their outline and an octant still takes as few draw calls as a chunk.
//!
//! Octants of one level fit exactly. Where levels differ, each side shows its [`Seams`].

mod buffer;
mod ground;
mod light;
mod mips;
mod octant;
mod seams;
mod thin;
mod trees;

pub use buffer::{FinishedMesh, MeshBuffer};
pub use ground::{CoarseGround, GroundMeshers};
pub use light::{CoarseLight, OctantLight};
pub use mips::MipGrid;
pub use octant::{MAX_LEVEL, Octant};
pub use seams::Seams;
pub use trees::Trees;
