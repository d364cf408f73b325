//! Keeping a world's colliders in step with its node, and ahead of every body.

use std::time::{Duration, Instant};

use glam::IVec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{BodyGuard, Correction, Frame, Ground, Map, Mover, TickPhase, Zone};

use super::VoxelWorld;
use crate::anchor::VoxelAnchor;
use crate::convert::{ToEngine, ToPlain};
use crate::physics::{Ancestry, Bodies, BodySettings, Colliders, Surface};
use crate::space::Space;

/// How far the skirts of floors slope down, in metres: a little more than Jolt lets a body rest into a floor.
const SKIRT_DEPTH: f64 = 0.03;

#[derive(Default)]
pub struct Physics {
    pub colliders: Colliders,
    pub bodies: Bodies,
    pub mover: Mover,
    /// Where edits have changed colliders since bodies were last woken.
    pub disturbed: Vec<CellBox>,
    ancestry: Ancestry,
}

impl Physics {
    /// Schedules every tracked body to be woken.
    pub fn disturb_all(&mut self) {
        self.disturbed = vec![CellBox::new(IVec3::MIN, IVec3::MAX)];
    }
}

impl VoxelWorld {
    /// Moves the colliders to where the node is, or frees them if it is to have none. Returns the node's
    /// space and its physics space if it is to have any.
    pub(super) fn place_colliders(&mut self) -> Option<(Space, Rid)> {
        self.shift_debris();
        let world_3d = self.collision_enabled.then(|| self.base().get_world_3d()).flatten();
        let debugged =
            world_3d.as_ref().filter(|_| self.base().get_tree().is_debugging_collisions_hint());
        if self.physics.colliders.set_debug_scenario(debugged.map(|it| it.get_scenario())) {
            self.physics.colliders.set(None);
        }
        let found = world_3d.and_then(|it| Some((self.space().ok()?, it.get_space())));
        let settings = found.map(|(space, physics_space)| BodySettings {
            space: physics_space,
            owner: self.base().instance_id(),
            cells_to_global: space.to_global,
            layer: self.collision_layer as u32,
            mask: self.collision_mask as u32,
            surface: Surface::of(self.physics_material.as_ref()),
        });
        if self.physics.colliders.settings() != settings {
            self.physics.disturb_all();
            if !self.physics.colliders.set(settings) {
                let depth =
                    found.map_or(0.0, |(space, _)| (SKIRT_DEPTH / space.cell_size()).min(0.25));
                self.world().reset_colliders(depth as f32);
            }
            self.place_foliage();
        }
        found
    }

    /// Frees the colliders of a node that is leaving the tree or its `World3D`. They are built again in the next.
    pub(super) fn remove_colliders(&mut self) {
        self.physics.colliders = Colliders::default();
        self.place_foliage();
        if let Some(world) = self.session.state.world_mut() {
            world.reset_colliders(0.0);
        }
        self.physics.disturb_all();
        self.wake_bodies();
    }

    /// Returns where tracked bodies want colliders.
    pub(super) fn zones_of_bodies(&mut self, space: &Space) -> Vec<Zone> {
        if self.track_bodies { self.physics.bodies.zones(space) } else { Vec::new() }
    }

    /// Builds the colliders that each body needs, and applies tunnelling correction.
    pub(super) fn guard_bodies(id: InstanceId, phase: TickPhase) {
        let corrections =
            Self::while_running(id, |node| node.sample_bodies(phase)).unwrap_or_default();
        // Moving a body may run its script, so the world is no longer borrowed.
        for (node, correction) in
            corrections.into_iter().filter(|(node, _)| node.is_instance_valid())
        {
            correct(node, correction);
        }
    }

    /// Builds the colliders that bodies need now, and returns the bodies that must be put back.
    fn sample_bodies(&mut self, phase: TickPhase) -> Vec<(Gd<CollisionObject3D>, Correction)> {
        let start = Instant::now();
        let mut corrections = Vec::new();
        if let Some((space, physics_space)) = self.place_colliders() {
            let seconds = self.base().get_physics_process_delta_time();
            let is_rebuilt = !self.physics.disturbed.is_empty();
            let mut guard = BodyGuard::new(*space, phase, seconds, is_rebuilt);
            let mut bodies = std::mem::take(&mut self.physics.bodies);
            match phase {
                TickPhase::BeforeScripts => bodies.sort(self.map().version()),
                TickPhase::AfterScripts if seconds > 0.0 => {
                    let node = self.base().clone();
                    let mover = self.physics.ancestry.highest_moved(node);
                    // Bodies under the node that has moved have gone along already.
                    let carries = !mover.is_some_and(|it| bodies.has_any_under(&it));
                    self.physics.colliders.carry(seconds, carries);
                }
                TickPhase::AfterScripts => {}
            }
            let floats = self.buoyancy_enabled
                && self.track_bodies
                && phase == TickPhase::AfterScripts
                && seconds > 0.0
                && self.map().blocks().has_liquids();
            for body in bodies.active() {
                let before = body.resample(physics_space, self.collision_layer as u32, seconds);
                if self.track_bodies {
                    let correction = body.guard(&mut guard, self, before);
                    corrections.extend(correction.map(|it| (body.node(), it)));
                }
                if floats {
                    self.float_body(body, &space, seconds);
                }
            }
            self.physics.bodies = bodies;
            let anchors = VoxelAnchor::all_around(&self.base());
            let distance = self.collision_distance;
            for anchor in anchors {
                guard.guard_anchor(self, anchor.get_global_position().to_plain(), distance);
            }
        }
        self.wake_bodies();
        self.timing.edits += start.elapsed();
        corrections
    }

    /// Wakes the bodies that are where colliders have changed.
    pub(super) fn wake_bodies(&mut self) {
        let disturbed = std::mem::take(&mut self.physics.disturbed);
        let Some(space) = (!disturbed.is_empty()).then(|| self.space().ok()).flatten() else {
            return;
        };
        self.physics.bodies.wake(|sample| {
            let cells = sample.cells_ahead(&space, 0.1, 0.0);
            disturbed.iter().any(|changed| !changed.intersection(cells).is_empty())
        });
    }
}

impl Ground for VoxelWorld {
    fn cells(&mut self) -> &mut Map {
        self.map()
    }

    fn has_colliders(&mut self, cells: CellBox) -> bool {
        self.world().has_colliders(cells)
    }

    fn build_colliders(&mut self, cells: CellBox) {
        let start = Instant::now();
        let clock = &self.timing.clock();
        self.with_events(|world, on_event| {
            world.build_colliders(cells, Frame { clock, budget: Duration::ZERO, on_event });
        });
        self.timing.building_colliders += start.elapsed();
    }
}

fn correct(mut node: Gd<CollisionObject3D>, correction: Correction) {
    if let Some(velocity) = correction.velocity.map(|it| it.to_engine().to_variant()) {
        PhysicsServer3D::singleton().body_set_state(
            node.get_rid(),
            BodyState::LINEAR_VELOCITY,
            &velocity,
        );
    }
    let position = node.get_global_position() + correction.shift.to_engine();
    node.set_global_position(position);
}
