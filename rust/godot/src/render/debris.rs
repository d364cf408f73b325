//! Meshes for debris, as resources that ordinary nodes can hold.

use glam::IVec3;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{ArrayMesh, Material, MeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use quarry_light::{Light, MAX_LEVEL};
use quarry_mesh::SurfaceKind;
use quarry_voxel::CellBox;

use super::materials::{Materials, Surface};
use super::surface::{constant_fields, set_varying_fields};
use super::{PackedMesh, Placement, TerrainRenderer};
use crate::convert::ToEngine;

/// The shaders derive texture coordinates from a vertex's position. In a debris mesh that position
/// is the vertex's cell in the world, minus a multiple of this period.
const PERIOD: i32 = 8192;

/// The materials of one lit piece of debris. It tumbles, so all of it has the light of where it is.
#[derive(Default)]
pub struct DebrisLight {
    materials: Vec<(SurfaceKind, Gd<ShaderMaterial>)>,
    shown: Option<Light>,
}

impl DebrisLight {
    fn material(&mut self, kind: SurfaceKind, materials: &mut Materials) -> Gd<Material> {
        let known = self.materials.iter().find(|it| it.0 == kind).map(|it| it.1.clone().upcast());
        known.or_else(|| materials.plain(kind)).unwrap_or_else(|| {
            let variant = materials.debris(Surface { kind, has_light: true });
            self.materials.push((kind, variant.clone().cast()));
            variant
        })
    }

    /// Returns whether the piece has been given any light yet.
    pub fn is_shown(&self) -> bool {
        self.shown.is_some()
    }

    pub fn show(&mut self, light: Light) {
        if self.shown.replace(light) != Some(light) {
            let [r, g, b] = light.block.map(f32::from);
            let levels =
                (Vector4::new(r, g, b, light.sky.into()) / f32::from(MAX_LEVEL)).to_variant();
            self.materials
                .iter_mut()
                .for_each(|(_, it)| it.set_shader_parameter("quarry_debris_light", &levels));
        }
    }
}

impl TerrainRenderer {
    /// Returns a node for each mesh of a piece of debris, and the cell at their common local
    /// origin. With `light`, they get materials of their own, which that keeps.
    pub fn debris_meshes(
        &mut self,
        meshes: &[(IVec3, PackedMesh)],
        near: IVec3,
        mut light: Option<&mut DebrisLight>,
        material_override: Option<&Gd<Material>>,
    ) -> (Vec<Gd<MeshInstance3D>>, IVec3) {
        let origin = (near + PERIOD / 2) & -PERIOD;
        let Placement { layers, cast_shadow, .. } = self.placement;
        let materials = &mut self.resources().1;
        // Scripts find the override on the nodes, unless its variants are in the surfaces.
        let material_override =
            materials.plain(SurfaceKind::Ground).filter(|it| Some(it) == material_override);
        let nodes = meshes.iter().map(|(corner, mesh)| {
            let moved = |cells: CellBox| CellBox::sized(cells.min + corner - origin, cells.size());
            let surfaces = mesh.surfaces.iter().map(|surface| {
                let material = match &mut light {
                    Some(light) => light.material(surface.kind, materials),
                    None => materials.debris(Surface { kind: surface.kind, has_light: false }),
                };
                let mut fields = constant_fields(surface, &material.to_variant());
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
            node.set_layer_mask(layers);
            node.set_cast_shadows_setting(ShadowCastingSetting::from_ord(cast_shadow.ord()));
            node
        });
        (nodes.collect(), origin)
    }
}
