//! A static body for each chunk that has colliders, with a shape for each section, and no nodes.
//!
//! A chunk's sections share a body, since Jolt allows only 10,240 bodies, and smooths over seams
//! only within one body.

use glam::{DAffine3, DMat3, DVec3, IVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsMaterial, PhysicsServer3D};
use godot::prelude::*;
use quarry_mesh::collider::Triangle;
use quarry_voxel::CHUNK;
use quarry_world::decompose;
use rustc_hash::FxHashMap;

use super::debug_shapes::DebugShapes;
use crate::convert::ToEngine;
use crate::rid::OwnedRid;

/// Jolt drops a triangle whose doubled area is less than this, and fails if that leaves a shape
/// empty.
const MIN_DOUBLED_AREA: f32 = 2e-6;
/// Ground that moves more than this many metres in a tick has been teleported, and carries nothing along.
pub const MAX_RIDE: f64 = 2.0;

/// The physics space, owner, transform and layers that all of a node's static bodies share.
#[derive(Clone, Copy, PartialEq)]
pub struct BodySettings {
    pub space: Rid,
    pub owner: InstanceId,
    pub cells_to_global: DAffine3,
    pub layer: u32,
    pub mask: u32,
    pub surface: Surface,
}

/// A friction and a bounce, as the physics server takes them.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface([f32; 2]);

impl Surface {
    pub fn of(material: Option<&Gd<PhysicsMaterial>>) -> Self {
        let signed = |value: f32, is_negative| if is_negative { -value } else { value };
        Self(material.map_or([1.0, 0.0], |it| {
            [signed(it.get_friction(), it.is_rough()), signed(it.get_bounce(), it.is_absorbent())]
        }))
    }
}

impl BodySettings {
    /// Creates a static body that belongs to the owner, and is not in a space yet.
    pub fn new_body(&self) -> OwnedRid {
        let mut server = PhysicsServer3D::singleton();
        let body = OwnedRid::physics(server.body_create());
        server.body_set_mode(body.get(), BodyMode::STATIC);
        server.body_attach_object_instance_id(body.get(), self.owner.to_i64() as u64);
        body
    }

    fn transform_of(&self, chunk: IVec3) -> Transform3D {
        let origin = self.cells_to_global.transform_point3((chunk * CHUNK).as_dvec3());
        DAffine3::from_rotation_translation(decompose(self.cells_to_global).0, origin).to_engine()
    }

    fn place(&self, chunk: IVec3, body: Rid) {
        PhysicsServer3D::singleton().body_set_state(
            body,
            BodyState::TRANSFORM,
            &self.transform_of(chunk).to_variant(),
        );
    }

    pub fn apply(&self, chunk: IVec3, body: Rid) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_collision_layer(body, self.layer);
        server.body_set_collision_mask(body, self.mask);
        for (parameter, value) in
            [BodyParameter::FRICTION, BodyParameter::BOUNCE].into_iter().zip(self.surface.0)
        {
            server.body_set_param(body, parameter, &value.to_variant());
        }
        self.place(chunk, body);
        server.body_set_space(body, self.space);
    }
}

/// One chunk's static body.
struct ChunkBody {
    // The body is dropped first, or it would be rebuilt after each freed shape.
    body: OwnedRid,
    /// Each shape with the index of its section, in the body's order.
    shapes: Vec<(usize, OwnedRid)>,
}

/// All of one world's static bodies.
#[derive(Default)]
pub struct Colliders {
    chunks: FxHashMap<IVec3, ChunkBody>,
    settings: Option<BodySettings>,
    /// The scale and shear from cells to a body's local space, which is baked into the shapes.
    stretch: DMat3,
    /// Where the cells were at the last tick, and whether the bodies were given a velocity then.
    last_tick: Option<(DAffine3, bool)>,
    debug: Option<DebugShapes>,
}

impl Colliders {
    pub fn settings(&self) -> Option<BodySettings> {
        self.settings
    }

    /// Applies new settings to all colliders, and returns true. If their shapes cannot be reused,
    /// frees them and returns false instead.
    pub fn set(&mut self, settings: Option<BodySettings>) -> bool {
        let stretch =
            settings.map_or(DMat3::ZERO, |settings| decompose(settings.cells_to_global).1);
        let fits = stretch.abs_diff_eq(self.stretch, 1e-5 * stretch.x_axis.length());
        let old = std::mem::replace(&mut self.settings, settings);
        if let Some(settings) = settings.filter(|_| fits && old.is_some()) {
            self.chunks
                .iter()
                .for_each(|(&chunk, chunk_body)| settings.apply(chunk, chunk_body.body.get()));
            self.debug.iter().for_each(|it| it.place(|chunk| settings.transform_of(chunk)));
            return true;
        }
        self.stretch = stretch;
        self.clear();
        false
    }

    /// Has new colliders outlined in a scenario, or in none. Returns whether that is a change.
    pub fn set_debug_scenario(&mut self, scenario: Option<Rid>) -> bool {
        let is_change = scenario != self.debug.as_ref().map(|it| it.scenario);
        if is_change {
            self.debug = scenario.map(DebugShapes::new);
        }
        is_change
    }

    /// Gives the bodies the velocity at which they have moved in a tick, so that what stands on them rides along.
    pub fn carry(&mut self, seconds: f64, carries: bool) {
        let Some(now) = self.settings.map(|it| it.cells_to_global) else {
            return self.last_tick = None;
        };
        let (before, was_moving) = self.last_tick.unwrap_or((now, false));
        self.last_tick = Some((now, now != before));
        if now == before && !was_moving {
            return;
        }
        let turn = decompose(now).0 * decompose(before).0.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let mut server = PhysicsServer3D::singleton();
        for (&chunk, ChunkBody { body, .. }) in &self.chunks {
            let origin = (chunk * CHUNK).as_dvec3();
            let motion = now.transform_point3(origin) - before.transform_point3(origin);
            let is_ride = carries
                && motion.length().max(turn.length() * f64::from(CHUNK) * now.x_axis.length())
                    < MAX_RIDE;
            let velocity = |change: DVec3| {
                if is_ride { change / seconds } else { DVec3::ZERO }.to_engine().to_variant()
            };
            server.body_set_state(body.get(), BodyState::LINEAR_VELOCITY, &velocity(motion));
            server.body_set_state(body.get(), BodyState::ANGULAR_VELOCITY, &velocity(turn));
        }
    }

    /// Replaces one section's triangles. An empty list removes its shape.
    pub fn replace(&mut self, chunk: IVec3, section: usize, triangles: &[Triangle]) {
        let (Some(settings), mut server) = (self.settings, PhysicsServer3D::singleton()) else {
            return;
        };
        let faces = self.faces(triangles);
        self.debug
            .iter_mut()
            .for_each(|it| it.replace((chunk, section), &faces, settings.transform_of(chunk)));
        let shape = (!faces.is_empty()).then(|| shape_of(faces.into()));
        let is_new = !self.chunks.contains_key(&chunk);
        if is_new && shape.is_none() {
            return;
        }
        let ChunkBody { body, shapes } = self
            .chunks
            .entry(chunk)
            .or_insert_with(|| ChunkBody { body: settings.new_body(), shapes: Vec::new() });
        match (shapes.iter().position(|&(other, _)| other == section), shape) {
            (Some(at), Some(shape)) => {
                server.body_set_shape(body.get(), at as i32, shape.get());
                shapes[at].1 = shape;
            }
            (None, Some(shape)) => {
                server.body_add_shape(body.get(), shape.get());
                shapes.push((section, shape));
            }
            (Some(_), None) if shapes.len() == 1 => return drop(self.chunks.remove(&chunk)),
            // Freeing a shape takes it off its body.
            (Some(at), None) => _ = shapes.remove(at),
            (None, None) => return,
        }
        // Until it is placed again, GodotPhysics leaves a changed body out of this tick's queries.
        if is_new { settings.apply(chunk, body.get()) } else { settings.place(chunk, body.get()) }
    }

    fn faces(&self, triangles: &[Triangle]) -> Vec<Vector3> {
        let stretch = self.stretch.as_mat3();
        let is_mirrored = self.stretch.determinant() < 0.0;
        let mut faces = Vec::with_capacity(3 * triangles.len());
        for &[a, b, c] in triangles {
            let [a, b, c] = [stretch * a, stretch * b, stretch * c];
            if (b - a).cross(c - a).length_squared() > MIN_DOUBLED_AREA * MIN_DOUBLED_AREA {
                let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                faces.extend(corners.map(|point| Vector3::from_array(point.into())));
            }
        }
        faces
    }

    pub fn clear(&mut self) {
        self.chunks.clear();
        self.debug.iter_mut().for_each(DebugShapes::clear);
    }

    pub fn rids(&self) -> usize {
        self.chunks.values().map(|chunk_body| 1 + chunk_body.shapes.len()).sum()
    }

    pub fn bodies(&self) -> usize {
        self.chunks.len()
    }
}

fn shape_of(faces: PackedVector3Array) -> OwnedRid {
    let mut server = PhysicsServer3D::singleton();
    let shape = OwnedRid::physics(server.concave_polygon_shape_create());
    server.shape_set_data(
        shape.get(),
        &vdict! { "faces" => &faces, "backface_collision" => false }.to_variant(),
    );
    shape
}
