//! A mesh's bytes in the engine's packed arrays. Workers fill them, and the main thread uploads
//! them.

use godot::prelude::*;
use quarry_mesh::{MeshView, SurfaceKind};
use quarry_voxel::CellBox;
use quarry_world::Staged;

use super::materials::Surface;

pub struct PackedMesh {
    pub surfaces: Vec<PackedSurface>,
    pub bounds: CellBox,
}

pub struct PackedSurface {
    pub kind: SurfaceKind,
    pub range: CellBox,
    pub vertices: usize,
    pub triangles: usize,
    pub has_light: bool,
    /// The vertex, attribute and index bytes, in the order of `SurfaceView::streams`.
    pub streams: [PackedByteArray; 3],
}

impl PackedSurface {
    /// Returns what decides its material.
    pub fn surface(&self) -> Surface {
        Surface { kind: self.kind, has_light: self.has_light }
    }
}

// SAFETY: a packed array is plain heap memory with an atomic count of its owners, and belongs to no
// thread, object or server. These have one owner until the main thread uploads them.
#[allow(unsafe_code)]
unsafe impl Send for PackedSurface {}

impl Staged for PackedMesh {
    fn stage(mesh: MeshView) -> Self {
        let surfaces = mesh.surfaces().map(|surface| PackedSurface {
            kind: surface.kind,
            range: surface.range,
            vertices: surface.vertices,
            triangles: surface.triangles,
            has_light: surface.has_light,
            streams: surface.streams.map(PackedByteArray::from),
        });
        Self { surfaces: surfaces.collect(), bounds: mesh.bounds }
    }
}
