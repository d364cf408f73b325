//! All that a world has in the servers for one `VoxelFoliage`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec3;
use godot::prelude::*;
use quarry_mesh::far::TileKey;
use quarry_world::FoliageEvent;

use super::colliders::{ColliderSettings, InstanceBodies};
use super::lit_mesh::LitMesh;
use super::multimeshes::MultiMeshes;
use super::{Description, FoliageMessage};
use crate::physics::BodySettings;
use crate::render::{GiMode, Placement};
use crate::signal::Watch;

/// What a layer takes from its world.
pub struct WorldSettings<'a> {
    pub placement: &'a Placement,
    /// `None` if the world has no colliders.
    pub bodies: Option<BodySettings>,
    pub has_light: bool,
    pub voxel_size: f32,
}

pub struct FoliageLayer {
    pub description: Description,
    /// The warnings that have been logged.
    pub warnings: Vec<String>,
    // MultiMeshes are freed before their meshes.
    tiles: MultiMeshes,
    meshes: [LitMesh; 2],
    colliders: InstanceBodies,
    /// Set by `watch` when the collision shape is resized.
    is_reshaped: Arc<AtomicBool>,
    watch: Watch,
}

impl FoliageLayer {
    pub fn new(description: Description) -> Self {
        let (watch, is_reshaped) = Watch::with_flag("VoxelFoliage.invalidate_shape");
        Self {
            description,
            warnings: Vec::new(),
            tiles: MultiMeshes::default(),
            meshes: [LitMesh::new(), LitMesh::new()],
            colliders: InstanceBodies::default(),
            is_reshaped,
            watch,
        }
    }

    /// Returns whether the collision shape has changed its size since the last call.
    pub fn take_is_reshaped(&self) -> bool {
        self.is_reshaped.swap(false, Relaxed)
    }

    /// Follows the description and the world. This is for the main thread.
    pub fn place(&mut self, node: InstanceId, world: &WorldSettings) {
        let description = &self.description;
        for (lit, mesh) in self.meshes.iter_mut().zip(&description.meshes) {
            lit.update(mesh.as_ref(), world.has_light, description.biome_tint);
        }
        let placement = Placement {
            is_visible: world.placement.is_visible && description.is_visible,
            cast_shadow: description.cast_shadow,
            gi_mode: GiMode::Disabled,
            ..world.placement.clone()
        };
        let meshes = self.meshes.each_ref().map(LitMesh::get);
        self.tiles.place(placement, meshes, description.scales[1] / world.voxel_size);

        self.watch.set(description.shape.iter().map(Gd::instance_id));
        self.colliders.set(world.bodies.zip(description.shape.clone()).map(|(bodies, shape)| {
            ColliderSettings {
                bodies: BodySettings { owner: node, layer: description.collision_layer, ..bodies },
                shape,
                offset: description.shape_offset,
            }
        }));
    }

    /// Applies an event. Returns what the node must be told of it, if anything.
    pub fn apply(
        &mut self,
        event: FoliageEvent,
        disturb: impl FnOnce(IVec3),
    ) -> Option<FoliageMessage> {
        match event {
            FoliageEvent::Part(key, index, part) => self.tiles.replace(key, index, part),
            FoliageEvent::Count(key, index, count) => self.tiles.set_count(key, index, count),
            FoliageEvent::FreeTile(key) => self.tiles.remove(key),
            FoliageEvent::Colliders(chunk, transforms) => {
                self.colliders.replace(chunk, transforms).then(|| disturb(chunk));
            }
            FoliageEvent::Scene(key, transform) => {
                return Some(FoliageMessage::Scene(key, transform));
            }
            FoliageEvent::Clear => {
                self.tiles.clear();
                self.colliders.clear();
                return Some(FoliageMessage::ClearScenes);
            }
        }
        None
    }

    /// Returns the global transform of the instance that a shape of a body stands for.
    pub fn collider_instance(&self, body: Rid, shape: usize) -> Option<Transform3D> {
        self.colliders.instance(body, shape)
    }

    pub fn multimeshes(&self) -> impl Iterator<Item = (TileKey, Rid)> {
        self.tiles.multimeshes()
    }

    pub fn rids(&self) -> usize {
        2 * self.multimeshes().count() + self.colliders.rids()
    }
}
