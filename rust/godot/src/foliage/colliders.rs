//! One kind of foliage in the physics server: a static body for each chunk, with a shape for each instance.

use glam::{DAffine3, IVec3};
use godot::classes::{PhysicsServer3D, Shape3D};
use godot::prelude::*;
use quarry_voxel::CHUNK;
use quarry_world::decompose;
use rustc_hash::FxHashMap;

use crate::convert::{ToEngine, ToPlain};
use crate::physics::BodySettings;
use crate::rid::OwnedRid;

#[derive(Clone, PartialEq)]
pub struct ColliderSettings {
    pub bodies: BodySettings,
    pub shape: Gd<Shape3D>,
    /// From an instance's foot to its shape.
    pub offset: Vector3,
}

struct ChunkBody {
    body: Option<OwnedRid>,
    /// From each instance to the world's cells, in the order of the body's shapes.
    instances: Vec<DAffine3>,
}

#[derive(Default)]
pub struct InstanceBodies {
    // Bodies are freed before their shape.
    chunks: FxHashMap<IVec3, ChunkBody>,
    settings: Option<ColliderSettings>,
}

impl InstanceBodies {
    /// Applies new settings. With none, there are no bodies.
    pub fn set(&mut self, settings: Option<ColliderSettings>) {
        if settings != self.settings {
            for (&chunk, ChunkBody { body, instances }) in &mut self.chunks {
                *body = settings.as_ref().map(|it| it.new_body(chunk, instances));
            }
            self.settings = settings;
        }
    }

    /// Replaces a chunk's instances, and returns whether it had any before.
    pub fn replace(&mut self, chunk: IVec3, instances: Vec<DAffine3>) -> bool {
        if instances.is_empty() {
            return self.chunks.remove(&chunk).is_some();
        }
        let body = self.settings.as_ref().map(|it| it.new_body(chunk, &instances));
        self.chunks.insert(chunk, ChunkBody { body, instances }).is_some()
    }

    pub fn clear(&mut self) {
        self.chunks.clear();
    }

    pub fn instance(&self, body: Rid, shape: usize) -> Option<Transform3D> {
        let chunk =
            self.chunks.values().find(|it| it.body.as_ref().is_some_and(|it| it.get() == body))?;
        Some(
            (self.settings.as_ref()?.bodies.cells_to_global * *chunk.instances.get(shape)?)
                .to_engine(),
        )
    }

    pub fn rids(&self) -> usize {
        self.chunks.values().filter(|chunk| chunk.body.is_some()).count()
    }
}

impl ColliderSettings {
    fn new_body(&self, chunk: IVec3, instances: &[DAffine3]) -> OwnedRid {
        let mut server = PhysicsServer3D::singleton();
        let body = self.bodies.new_body();
        let stretch = DAffine3::from_mat3(decompose(self.bodies.cells_to_global).1);
        let cells_to_body = stretch * DAffine3::from_translation(-(chunk * CHUNK).as_dvec3());
        let offset = DAffine3::from_translation(self.offset.to_plain());
        for &instance in instances {
            let transform = (cells_to_body * instance * offset).to_engine();
            server.body_add_shape_ex(body.get(), self.shape.get_rid()).transform(transform).done();
        }
        self.bodies.apply(chunk, body.get());
        body
    }
}
