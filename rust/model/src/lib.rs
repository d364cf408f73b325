//! Models: reading MagicaVoxel files, and all that is made from their cells.
//!
//! This crate depends on `quarry-voxel` alone. Cells are a tree whose copies share all that they have not
//! changed. So whatever is made from them keeps a copy, and finds what to make again by comparing addresses.

mod atlas;
mod bytes;
mod cells;
mod error;
mod mesh;
mod model;
mod orientation;
mod palette;
mod stored;
mod survey;
mod vox;

pub use atlas::{Atlas, BLOCK_BYTES, Contents, Layout, Lease};
pub use cells::{Cells, MAX_SIDE};
pub use error::{Limit, ModelError};
pub use mesh::{Quad, quads};
pub use model::Model;
pub use orientation::{Orientation, Turned};
pub use palette::{Entry, Indices, Kind, Palette};
pub use survey::{Boxes, Lamp, Lamps};
pub use vox::{FILE_BYTES, VoxFile};

/// Gives any bytes to both readers, for fuzzing. Whatever they accept must come back from being stored.
#[doc(hidden)]
pub fn read_anything(bytes: &[u8]) {
    for model in [Model::from_vox(bytes), Model::decode(bytes)].into_iter().flatten() {
        let stored = model.encode();
        assert!(Model::decode(&stored).is_ok_and(|again| again.encode() == stored));
    }
}
