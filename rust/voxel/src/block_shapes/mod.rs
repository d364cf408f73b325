//! Blocks that are not cubes: how a type describes its shape, and the geometry that is baked from that.
//!
//! A [`BlockShape`] becomes one [`BlockModel`] for each orientation, and for each way that a fence or a
//! pane can connect. Meshers, colliders, rays and the mover all read that model, and so agree.
//!
//! Points and boxes are in whole *steps* from the cell's corner, so faces that meet do so exactly.

mod built_in;
mod mesh;
mod model;
mod outline;
mod surface;

use std::sync::Arc;

use glam::{DVec3, IVec3};

use crate::CellBox;
pub use mesh::{MeshShape, MeshTriangle};
pub use model::{BlockModel, Connections};
pub use outline::Outline;
pub use surface::{Face, FaceVertex, Surface, TextureSlot};

/// Steps along a cell's side.
pub const SHAPE_STEPS: i32 = 1024;
/// A whole cell, in steps.
pub const WHOLE_CELL: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(SHAPE_STEPS) };
/// The most boxes in one list.
pub const MAX_SHAPE_BOXES: usize = 32;
/// The most triangles in a block's mesh.
pub const MAX_SHAPE_TRIANGLES: usize = 4096;
/// The most materials in a block's mesh.
pub const MAX_SHAPE_MATERIALS: usize = 200;
/// A mesh's texture coordinates must be within this of zero, once whole repeats are taken off each triangle.
pub const MAX_SHAPE_UV: f32 = 8.0;
/// A point that is no more than this many cells outside its cell is moved onto the side.
const TOLERANCE: f64 = 1.0 / 64.0;

/// The shape of a type's blocks, before they are turned.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlockShape {
    /// The whole cell.
    #[default]
    Cube,
    /// The lower half of the cell.
    Slab,
    /// Two steps that rise towards -z.
    Stairs,
    /// A slope that rises towards -z.
    Ramp,
    /// Two upright planes along the cell's diagonals, with nothing to collide with.
    Cross,
    /// A thin board against the -z side.
    Panel,
    /// A post, with two rails towards each neighbour that it connects to.
    Fence,
    /// A thin wall from the middle of the cell towards each neighbour that it connects to.
    Pane,
    /// Any boxes.
    Boxes(Arc<[CellBox]>),
    /// Any triangles.
    Mesh(Arc<MeshShape>),
}

impl BlockShape {
    /// Returns whether a block's neighbours decide its model.
    pub fn connects(&self) -> bool {
        matches!(self, Self::Fence | Self::Pane)
    }
}

/// Why boxes or a mesh cannot be a block's shape. Each message follows the name of the property.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    /// A point lies outside the cell.
    #[error("is too large: it reaches {0:.3}, and must lie within the cell, from 0 to 1")]
    TooLarge(DVec3),
    /// There is too much of something: how much, of what, and the limit.
    #[error("is too detailed: it has {0} {1}, and the limit is {2}")]
    TooDetailed(usize, &'static str, usize),
    /// A box has no volume.
    #[error("has a box of size {0:.3}, and each side must be at least 0.001")]
    FlatBox(DVec3),
    /// A mesh has nothing to draw.
    #[error("has no triangles")]
    NoTriangles,
    /// A triangle spans too many repeats of its texture.
    #[error("has a triangle whose UVs are not finite, or span more than {MAX_SHAPE_UV} repeats")]
    Uv,
}

/// Converts a point within the unit cell to steps.
fn to_steps(point: DVec3) -> Result<IVec3, ShapeError> {
    let within = point.clamp(DVec3::ZERO, DVec3::ONE);
    if !point.abs_diff_eq(within, TOLERANCE) {
        return Err(ShapeError::TooLarge(point));
    }
    Ok((within * f64::from(SHAPE_STEPS)).round().as_ivec3())
}

/// Converts boxes within the unit cell to steps. Each is given as its first corner and its size.
pub fn shape_boxes(boxes: &[[DVec3; 2]]) -> Result<Arc<[CellBox]>, ShapeError> {
    if boxes.len() > MAX_SHAPE_BOXES {
        return Err(ShapeError::TooDetailed(boxes.len(), "boxes", MAX_SHAPE_BOXES));
    }
    let convert = |&[corner, size]: &[DVec3; 2]| {
        let steps = CellBox::new(to_steps(corner)?, to_steps(corner + size)?);
        if steps.is_empty() { Err(ShapeError::FlatBox(size)) } else { Ok(steps) }
    };
    boxes.iter().map(convert).collect()
}
