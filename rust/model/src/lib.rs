//! Models: reading MagicaVoxel files, and deriving a texture atlas, boxes, lights and meshes from
//! their cells.
//!
//! This crate depends on `quarry-voxel` alone. Cells are a copy-on-write tree. Derived data keeps a
//! copy of the tree that it was built from, and finds what to rebuild by comparing addresses.

mod atlas;
mod bytes;
mod cells;
mod derived;
mod encoding;
mod error;
mod mesh;
mod model;
mod orientation;
mod palette;
mod vox;

pub use atlas::{Atlas, AtlasSlot, BLOCK_BYTES, Contents, Layout};
pub use cells::{Cells, MAX_SIDE};
pub use derived::{Boxes, Emitter, Emitters};
pub use error::{Limit, ModelError};
pub use mesh::{Quad, quads};
pub use model::Model;
pub use orientation::OrientedCells;
pub use palette::{Entry, Indices, Kind, Palette};
pub use vox::{FILE_BYTES, VoxFile};

/// Gives arbitrary bytes to both readers, for fuzzing, and checks that any accepted model survives
/// encoding and decoding.
#[doc(hidden)]
pub fn read_anything(bytes: &[u8]) {
    for model in [Model::from_vox(bytes), Model::decode(bytes)].into_iter().flatten() {
        let stored = model.encode();
        assert!(Model::decode(&stored).is_ok_and(|again| again.encode() == stored));
    }
}
