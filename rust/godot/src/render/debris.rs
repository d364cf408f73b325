//! Meshes for debris, as resources that ordinary nodes can hold.

use glam::IVec3;
use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use quarry_voxel::CellBox;

use super::surface::{constant_fields, set_varying_fields};
use super::{PackedMesh, TerrainRenderer};
use crate::convert::ToEngine;

/// The shaders derive texture coordinates from a vertex's position. In a debris mesh that position
/// is the vertex's cell in the world, minus a multiple of this period.
const PERIOD: i32 = 8192;

impl TerrainRenderer {
    /// Returns a node for each mesh of a piece of debris, and the cell at their common local
    /// origin.
    pub fn debris_meshes(
        &mut self,
        meshes: &[(IVec3, PackedMesh)],
        near: IVec3,
    ) -> (Vec<Gd<MeshInstance3D>>, IVec3) {
        let origin = (near + PERIOD / 2) & -PERIOD;
        let material_override = self.placement.material_override.clone();
        let materials = &self.resources().1;
        let nodes = meshes.iter().map(|(corner, mesh)| {
            let moved = |cells: CellBox| CellBox::sized(cells.min + corner - origin, cells.size());
            let surfaces = mesh.surfaces.iter().map(|surface| {
                let mut fields =
                    constant_fields(surface.kind, &materials.debris(surface.kind).to_variant());
                set_varying_fields(&mut fields, &Default::default(), surface, moved(surface.range));
                fields.to_variant()
            });
            // The engine's loader sets the same property when it reads a mesh from a file.
            let mut resource = ArrayMesh::new_gd();
            resource.set("_surfaces", &VarArray::from_iter(surfaces).to_variant());
            resource.set_custom_aabb(moved(mesh.bounds).to_engine());
            let mut node = MeshInstance3D::new_alloc();
            node.set_mesh(&resource);
            node.set_material_override(material_override.as_ref());
            node
        });
        (nodes.collect(), origin)
    }
}
