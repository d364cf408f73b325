//! Building the rigid body of one piece, with its meshes and colliders.

use glam::{DAffine3, DVec3};
use godot::classes::{Material, PhysicsMaterial, RigidBody3D};
use godot::prelude::*;
use quarry_voxel::{CellBox, SHAPE_STEPS};
use quarry_world::decompose;

use super::{DebrisBody, DebrisPool, Detached};
use crate::convert::ToEngine;
use crate::physics::BoxShapeCache;
use crate::render::{DebrisLight, TerrainRenderer};
use crate::space::Space;

/// Kilograms in a cubic metre.
const DENSITY: f64 = 1000.0;
/// Each collider box is shrunk by this many cells, so that a piece slides past what it broke from.
const CLEARANCE: f64 = 0.04;

/// What a new body takes from its world.
pub struct DebrisSettings<'a> {
    pub space: Space,
    /// `None` if the world draws nothing.
    pub renderer: Option<&'a mut TerrainRenderer>,
    pub material_override: Option<&'a Gd<Material>>,
    pub has_light: bool,
    pub physics_material: Option<&'a Gd<PhysicsMaterial>>,
    pub collision_layer: u32,
    pub collision_mask: u32,
    /// Whether clients may have to be sent the piece.
    pub is_shared: bool,
}

impl DebrisPool {
    /// Builds and keeps the body of a piece, unless that is a crumb. Its origin is the centre of the piece, and it has no parent yet.
    pub fn build(
        &mut self,
        piece: &mut Detached,
        settings: DebrisSettings,
    ) -> Option<Gd<RigidBody3D>> {
        let debris = piece.debris.take()?;
        let space = settings.space;
        let (rotation, stretch) = decompose(space.to_global);
        let middle = (debris.bounds.min.as_dvec3() + debris.bounds.max.as_dvec3()) / 2.0;
        let volume = piece.change.removed.values().sum::<u64>() as f64 * space.cell_volume();
        let mut body = RigidBody3D::new_alloc();
        body.set_as_top_level(true);
        body.set_transform(
            DAffine3::from_rotation_translation(rotation, space.in_metres(middle)).to_engine(),
        );
        body.set_mass((volume * DENSITY).clamp(1e-3, 1e12) as f32);
        body.set_physics_material_override(settings.physics_material);
        // It lands on the ground, and on other debris.
        body.set_collision_layer(settings.collision_layer);
        body.set_collision_mask(settings.collision_mask | settings.collision_layer);

        let mut light = None;
        if let Some(renderer) = settings.renderer {
            light = settings.has_light.then(DebrisLight::default);
            let (nodes, origin) = renderer.debris_meshes(
                &debris.meshes,
                debris.bounds.min,
                light.as_mut(),
                settings.material_override,
            );
            let placed =
                DAffine3::from_mat3_translation(stretch, stretch * (origin.as_dvec3() - middle));
            for mut node in nodes {
                node.set_transform(placed.to_engine());
                body.add_child(&node);
            }
        }

        let owner = body.clone();
        let mut add_boxes = |boxes: &[CellBox], origin: DVec3, units_in_cell: f64| {
            let shift = DAffine3::from_translation(stretch * (origin - middle));
            let mut shapes =
                BoxShapeCache::new((shift, stretch / units_in_cell), CLEARANCE * units_in_cell);
            for &units in boxes {
                shapes.add_to(body.upcast_mut(), Some(owner.clone().upcast()), units);
            }
        };
        add_boxes(&debris.boxes, DVec3::ZERO, 1.0);
        add_boxes(&debris.shape_boxes, debris.bounds.min.as_dvec3(), SHAPE_STEPS.into());

        let reach = debris.bounds.size().element_sum();
        let chunks = settings.is_shared.then_some(debris.chunks);
        let sharing = self.shared.share(&mut body, chunks, piece.remote_id, &space);
        self.bodies.push_back(DebrisBody { body: body.clone(), reach, light, sharing });
        Some(body)
    }
}
