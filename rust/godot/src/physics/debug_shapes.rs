//! The outlines of a world's colliders, for Debug > Visible Collision Shapes.

use glam::IVec3;
use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::{PrimitiveType, ShadowCastingSetting};
use godot::classes::{ProjectSettings, RenderingServer, StandardMaterial3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::rid::OwnedRid;

/// How many metres the lines stand out from the surface, which would hide them.
const LIFT: f32 = 0.01;

struct Outline {
    instance: OwnedRid,
    _mesh: OwnedRid,
}

pub struct DebugShapes {
    /// By chunk and section.
    outlines: FxHashMap<(IVec3, usize), Outline>,
    pub scenario: Rid,
    material: Gd<StandardMaterial3D>,
}

impl DebugShapes {
    pub fn new(scenario: Rid) -> Self {
        let mut material = StandardMaterial3D::new_gd();
        let color = ProjectSettings::singleton().get_setting("debug/shapes/collision/shape_color");
        material.set_albedo(color.try_to().unwrap_or(Color::CYAN));
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_flag(Flags::DISABLE_FOG, true);
        Self { outlines: FxHashMap::default(), scenario, material }
    }

    /// Replaces a section's outline with that of some clockwise faces, in a body with some transform.
    pub fn replace(&mut self, key: (IVec3, usize), faces: &[Vector3], transform: Transform3D) {
        self.outlines.remove(&key);
        if faces.is_empty() {
            return;
        }
        let edges = |&[a, b, c]: &[Vector3; 3]| {
            let lift = (c - a).cross(b - a).normalized_or_zero() * LIFT;
            [a, b, b, c, c, a].map(|it| it + lift)
        };
        let lines = PackedVector3Array::from_iter(faces.as_chunks().0.iter().flat_map(edges));
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.to_index(), &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &lines.to_variant());
        let mut server = RenderingServer::singleton();
        let mesh = OwnedRid::rendering(server.mesh_create());
        server.mesh_add_surface_from_arrays(mesh.get(), PrimitiveType::LINES, &arrays);
        server.mesh_surface_set_material(mesh.get(), 0, self.material.get_rid());
        let instance = OwnedRid::rendering(server.instance_create2(mesh.get(), self.scenario));
        server
            .instance_geometry_set_cast_shadows_setting(instance.get(), ShadowCastingSetting::OFF);
        server.instance_set_transform(instance.get(), transform);
        self.outlines.insert(key, Outline { instance, _mesh: mesh });
    }

    /// Gives each outline the transform of its chunk's body.
    pub fn place(&self, transform_of: impl Fn(IVec3) -> Transform3D) {
        for (&(chunk, _), outline) in &self.outlines {
            RenderingServer::singleton()
                .instance_set_transform(outline.instance.get(), transform_of(chunk));
        }
    }

    pub fn clear(&mut self) {
        self.outlines.clear();
    }
}
