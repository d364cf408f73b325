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
pub struct Appearance {
    /// The scenario to draw in, which is invalid while the node is outside the tree.
    pub scenario: Rid,
    pub is_visible: bool,
    pub transform: Transform3D,
    pub mesh: Option<Gd<Mesh>>,
    pub material_override: Option<Gd<Material>>,
    /// The size of the flock's volume.
    pub size: Vector3,
}

pub struct Drawing {
    // Fields drop in order, so each is declared before what it uses.
    instance: OwnedRid,
    multimesh: OwnedRid,
    appearance: Option<Appearance>,
    bird: Option<Gd<Mesh>>,
    bird_material: Gd<ShaderMaterial>,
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
        let bird_material = with_shader("bird");

        Self {
            instance,
            multimesh,
            appearance: None,
            bird: bird::mesh(&bird_material),
            bird_material,
            bounds: Aabb::default(),
            buffer: PackedFloat32Array::new(),
        }
    }

    pub fn multimesh(&self) -> Rid {
        self.multimesh.get()
    }

    /// Returns the transforms that were last uploaded.
    pub fn buffer(&self) -> &PackedFloat32Array {
        &self.buffer
    }

    /// Sends the rendering server whatever has changed in the appearance.
    pub fn set_appearance(&mut self, appearance: Appearance) {
        let mut server = RenderingServer::singleton();
        let instance = self.instance.get();
        let mesh = appearance.mesh.as_ref().or(self.bird.as_ref());
        // However a bird turns, it stays within a ball around its origin. A mesh can be resized at
        // any time.
        let corners =
            mesh.map(|mesh| mesh.get_aabb()).map(|it| it.position.abs().coord_max(it.end().abs()));
        let reach = corners.filter(|it| it.is_finite()).map_or(0.0, Vector3::length) + bird::FLAP;
        let bounds = Aabb::new(appearance.size / -2.0, appearance.size).grow(reach);
        if std::mem::replace(&mut self.bounds, bounds) != bounds {
            server.multimesh_set_custom_aabb(self.multimesh.get(), bounds);
        }
        if self.appearance.as_ref() == Some(&appearance) {
            return;
        }
        if self.appearance.as_ref().is_none_or(|old| old.mesh != appearance.mesh) {
            server.multimesh_set_mesh(
                self.multimesh.get(),
                mesh.map_or(Rid::Invalid, |it| it.get_rid()),
            );
        }
        if self
            .appearance
            .as_ref()
            .is_none_or(|old| old.material_override != appearance.material_override)
        {
            let material =
                appearance.material_override.as_ref().map_or(Rid::Invalid, |it| it.get_rid());
            server.instance_geometry_set_material_override(instance, material);
        }
        server.instance_set_transform(instance, appearance.transform);
        server.instance_set_visible(instance, appearance.is_visible);
        if self.appearance.as_ref().is_none_or(|old| old.scenario != appearance.scenario) {
            server.instance_set_scenario(instance, appearance.scenario);
        }
        self.appearance = Some(appearance);
    }

    /// Uploads every transform, as it was `lag` steps ago. Wings beat by `clock`, in seconds.
    pub fn submit(&mut self, flock: &Flock, lag: f32, clock: f64) {
        let mut server = RenderingServer::singleton();
        let multimesh = self.multimesh.get();
        let count = flock.count();
        if self.buffer.len() != count * FLOATS_PER_AGENT {
            self.buffer.resize(count * FLOATS_PER_AGENT);
            server.multimesh_allocate_data(
                multimesh,
                count as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            );
        }
        if count > 0 {
            let size = self.appearance.as_ref().map_or(Vector3::ZERO, |appearance| appearance.size);
            flock.write_transforms(lag, size.to_array().into(), self.buffer.as_mut_slice());
            server.multimesh_set_buffer(multimesh, &self.buffer);
            self.bird_material.set_shader_parameter("clock", &(clock % 600.0).to_variant());
        }
    }
}
