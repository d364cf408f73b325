//! A flock on the screen: one MultiMesh and one instance in the rendering server, and no nodes.

use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::classes::{Material, Mesh, RenderingServer, ShaderMaterial};
use godot::init::GdextBuild;
use godot::prelude::*;
use quarry_flock::{FLOATS_PER_AGENT, Flock};

use super::bird;
use crate::render::with_shader;
use crate::rid::OwnedRid;

/// How a flock is to be drawn.
#[derive(Clone, PartialEq)]
pub struct Look {
    /// Invalid while the node is outside the tree.
    pub scenario: Rid,
    pub is_visible: bool,
    pub transform: Transform3D,
    pub mesh: Option<Gd<Mesh>>,
    pub material_override: Option<Gd<Material>>,
    /// That of its volume.
    pub size: Vector3,
}

pub struct Drawing {
    // Each goes before what it uses.
    instance: OwnedRid,
    multimesh: OwnedRid,
    look: Option<Look>,
    bird: Option<Gd<Mesh>>,
    plumage: Gd<ShaderMaterial>,
    bounds: Aabb,
    buffer: PackedFloat32Array,
}

impl Drawing {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let instance = OwnedRid::rendering(server.instance_create());
        let multimesh = OwnedRid::rendering(server.multimesh_create());
        server.instance_set_base(instance.get(), multimesh.get());
        // The flock does its own blending between steps.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(instance.get(), false);
        }
        let (plumage, (bounds, buffer)) = (with_shader("bird"), Default::default());
        Self {
            instance,
            multimesh,
            look: None,
            bird: bird::mesh(&plumage),
            plumage,
            bounds,
            buffer,
        }
    }

    pub fn multimesh(&self) -> Rid {
        self.multimesh.get()
    }

    /// The transforms that were last handed over.
    pub fn buffer(&self) -> &PackedFloat32Array {
        &self.buffer
    }

    /// Tells the server whatever has changed.
    pub fn set_look(&mut self, look: Look) {
        let (mut server, instance) = (RenderingServer::singleton(), self.instance.get());
        let mesh = look.mesh.as_ref().or(self.bird.as_ref());
        // However a bird turns, it stays within a ball around its origin. A mesh can be resized at any time.
        let corners =
            mesh.map(|mesh| mesh.get_aabb()).map(|it| it.position.abs().coord_max(it.end().abs()));
        let reach = corners.filter(|it| it.is_finite()).map_or(0.0, Vector3::length) + bird::FLAP;
        let bounds = Aabb::new(look.size / -2.0, look.size).grow(reach);
        if std::mem::replace(&mut self.bounds, bounds) != bounds {
            server.multimesh_set_custom_aabb(self.multimesh.get(), bounds);
        }
        if self.look.as_ref() == Some(&look) {
            return;
        }
        if self.look.as_ref().is_none_or(|old| old.mesh != look.mesh) {
            server.multimesh_set_mesh(
                self.multimesh.get(),
                mesh.map_or(Rid::Invalid, |it| it.get_rid()),
            );
        }
        if self.look.as_ref().is_none_or(|old| old.material_override != look.material_override) {
            let material = look.material_override.as_ref().map_or(Rid::Invalid, |it| it.get_rid());
            server.instance_geometry_set_material_override(instance, material);
        }
        server.instance_set_transform(instance, look.transform);
        server.instance_set_visible(instance, look.is_visible);
        if self.look.as_ref().is_none_or(|old| old.scenario != look.scenario) {
            server.instance_set_scenario(instance, look.scenario);
        }
        self.look = Some(look);
    }

    /// Hands over every transform, as it was `lag` steps ago. Wings beat by the `clock`, in seconds.
    pub fn submit(&mut self, flock: &Flock, lag: f32, clock: f64) {
        let (mut server, multimesh, count) =
            (RenderingServer::singleton(), self.multimesh.get(), flock.count());
        if self.buffer.len() != count * FLOATS_PER_AGENT {
            self.buffer.resize(count * FLOATS_PER_AGENT);
            server.multimesh_allocate_data(
                multimesh,
                count as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            );
        }
        if count > 0 {
            let size = self.look.as_ref().map_or(Vector3::ZERO, |look| look.size);
            flock.write_transforms((lag, size.to_array().into()), self.buffer.as_mut_slice());
            server.multimesh_set_buffer(multimesh, &self.buffer);
            self.plumage.set_shader_parameter("clock", &(clock % 600.0).to_variant());
        }
    }
}
