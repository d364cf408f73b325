//! Meshes of cells that have left the world, as resources that ordinary nodes can hold.

use glam::IVec3;
use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use quarry_voxel::CellBox;

use super::surface::{description, fill_in};
use super::{PackedMesh, TerrainRenderer};
use crate::convert::ToEngine;

/// The shaders take their pattern from where a vertex is. That is its cell in the world, less a multiple of this.
const PERIOD: i32 = 8192;

impl TerrainRenderer {
    /// A node for each of a piece's meshes, and the cell that they are all measured from.
    pub fn loose_meshes(
        &mut self,
        meshes: &[(IVec3, PackedMesh)],
        near: IVec3,
    ) -> (Vec<Gd<MeshInstance3D>>, IVec3) {
        let origin = (near + PERIOD / 2) & -PERIOD;
        let material_override = self.placement.material_override.clone();
        let materials = &self.tools().1;
        let nodes = meshes.iter().map(|(corner, mesh)| {
            let moved = |cells: CellBox| CellBox::sized(cells.min + corner - origin, cells.size());
            let surfaces = mesh.surfaces.iter().map(|surface| {
                let mut fields =
                    description(surface.kind, &materials.loose(surface.kind).to_variant());
                fill_in(&mut fields, &Default::default(), surface, moved(surface.range));
                fields.to_variant()
            });
            // This is how a mesh is read from a file.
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
