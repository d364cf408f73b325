//! Keeping a world's colliders in step with its node, and ahead of every body.
//!
//! Bodies are sampled twice in each physics tick: before scripts move characters, and after scripts have
//! put rigid bodies where the step will start from.

use std::time::{Duration, Instant};

use glam::{DVec3, IVec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{BodySample, Correction, Frame, Mover, Zone};

use super::VoxelWorld;
use crate::anchor::VoxelAnchor;
use crate::convert::{ToEngine, ToPlain};
use crate::physics::{Ancestry, Bodies, Body, BodySettings, Colliders, Footing, Surface};
use crate::space::Space;

/// Within this many metres of a body, and of where two ticks take it, there are always colliders.
const NEEDED_MARGIN: f64 = 1.0;
/// Within this many metres of where `LOOKAHEAD` seconds take a body, colliders are built as the budget allows.
const WANTED_MARGIN: f64 = 3.0;
const LOOKAHEAD: f64 = 0.4;
/// A character that goes more than this many metres in a tick has been teleported.
const TELEPORT_DISTANCE: f64 = 16.0;
/// How far the skirts of floors slope down, in metres: a little more than Jolt lets a body rest into a floor.
const SKIRT_DEPTH: f64 = 0.03;
/// How many new or teleported rigid bodies get their colliders in one pass. The rest are held where they are until a later one.
const MAX_ARRIVALS: usize = 16;

/// When in a physics tick bodies are sampled.
#[derive(Clone, Copy, PartialEq)]
pub enum TickPhase {
    /// The last step has moved the rigid bodies.
    BeforeScripts,
    /// Scripts have moved the characters.
    AfterScripts,
}

#[derive(Default)]
pub struct Physics {
    pub colliders: Colliders,
    pub bodies: Bodies,
    pub mover: Mover,
    /// Where edits have changed colliders since bodies were last woken.
    pub disturbed: Vec<CellBox>,
    /// How many new bodies have got colliders in this pass.
    arrivals: usize,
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
        let zone =
            |sample: &BodySample| Zone::body(sample.cells_ahead(space, WANTED_MARGIN, LOOKAHEAD));
        if self.track_bodies {
            self.physics.bodies.zones(space.to_global, zone)
        } else {
            Vec::new()
        }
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
            let mut bodies = std::mem::take(&mut self.physics.bodies);
            self.physics.arrivals = 0;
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
                let before = body.resample(physics_space, self.collision_layer as u32);
                if before.zip(body.sample).is_some_and(|(from, to)| !from.can_reach(&to, seconds)) {
                    body.footing = Footing::New;
                    body.clear_at = None;
                }
                let has_moved = body.is_character() == (phase == TickPhase::AfterScripts);
                // Most rigid bodies are left alone by scripts, and were guarded before those ran.
                let is_guarded = !has_moved
                    && !body.is_character()
                    && before == body.sample
                    && body.clear_at == Some(self.map().version())
                    && !is_rebuilt;
                if !is_guarded {
                    let before = before.filter(|_| has_moved && seconds > 0.0);
                    let correction = self.guard_body(body, before, &space, seconds);
                    corrections.extend(correction.map(|it| (body.node(), it)));
                }
                if floats {
                    self.float_body(body, &space, seconds);
                }
            }
            self.physics.bodies = bodies;
            self.guard_anchors(&space);
        }
        self.wake_bodies();
        self.timing.edits += start.elapsed();
        corrections
    }

    /// Builds one body's colliders. If it has just moved from `before`, returns any correction that it needs.
    fn guard_body(
        &mut self,
        body: &mut Body,
        before: Option<BodySample>,
        space: &Space,
        seconds: f64,
    ) -> Option<Correction> {
        let after = body.sample.filter(|_| self.track_bodies)?;
        let stepped_from = before.filter(|it| it.can_reach(&after, seconds));
        if let Some(before) = stepped_from.filter(|_| body.footing == Footing::Held) {
            // An impulse shows in a body's velocity only after the step, so only the fall is taken back.
            let velocity = after.velocity - body.gravity() * seconds;
            let before =
                BodySample { velocity, top_speed: before.top_speed.max(after.top_speed), ..before };
            body.sample = Some(before);
            self.admit_body(body, before.cells_ahead(space, NEEDED_MARGIN, 2.0 * seconds));
            return Some(Correction {
                fraction: 0.0,
                shift: before.core - after.core,
                velocity: Some(before.velocity),
            });
        }
        let needed = after.cells_ahead(space, NEEDED_MARGIN, 2.0 * seconds);
        if body.footing != Footing::Grounded && !self.admit_body(body, needed) {
            return None;
        }
        let had_ground = self.ensure_colliders(needed);
        let version = self.map().version();
        if body.clear_at.replace(version).is_some_and(|last| last != version)
            && !body.is_area()
            && let Some(correction) =
                Correction::of_buried_body(self.map(), space, &after, body.is_character())
        {
            let shift = correction.shift;
            let freed = BodySample { low: after.low + shift, core: after.core + shift, ..after };
            self.ensure_colliders(freed.cells_ahead(space, NEEDED_MARGIN, 2.0 * seconds));
            body.sample = Some(freed);
            return Some(correction);
        }
        let before = before?;
        let motion = after.core - before.core;
        if body.is_character() {
            body.measured_velocity =
                if motion.length() < TELEPORT_DISTANCE { motion / seconds } else { DVec3::ZERO };
        }
        let correction = match body.is_character() {
            _ if stepped_from.is_none() || body.is_area() => None,
            // A character tests its whole path, so it passes only through what was not there.
            true if had_ground => None,
            true => Correction::of_character(self.map(), space, &before, &after),
            false => Correction::of_intruder(self.map(), space, &before, &after)
                .or_else(|| Correction::of_rigid_body(self.map(), space, &before, &after)),
        }?;
        body.sample = Some(BodySample { core: after.core + correction.shift, ..after });
        let path = BodySample { velocity: motion, ..before };
        self.ensure_colliders(path.cells_ahead(space, NEEDED_MARGIN, correction.fraction));
        Some(correction)
    }

    /// Builds a new body's colliders, unless too many others have just had theirs. Returns whether it has them.
    fn admit_body(&mut self, body: &mut Body, cells: CellBox) -> bool {
        let has_turn = body.is_character()
            || self.physics.arrivals < MAX_ARRIVALS
            || self.world().has_colliders(cells);
        if has_turn && !body.is_character() {
            self.physics.arrivals += usize::from(!self.ensure_colliders(cells));
        }
        body.footing = if has_turn { Footing::Grounded } else { Footing::Held };
        has_turn
    }

    /// Builds the colliders right around each anchor, which stands in for a body that is not tracked.
    fn guard_anchors(&mut self, space: &Space) {
        let margin = WANTED_MARGIN.min(self.collision_distance);
        let anchors = VoxelAnchor::all_around(&self.base());
        for position in
            anchors.iter().filter(|_| margin > 0.0).map(|it| it.get_global_position().to_plain())
        {
            let point = BodySample { low: position, core: position, ..BodySample::default() };
            self.ensure_colliders(point.cells_ahead(space, margin, 0.0));
        }
    }

    /// Builds the colliders of some cells, and returns whether they were there already.
    fn ensure_colliders(&mut self, cells: CellBox) -> bool {
        let had_them = self.world().has_colliders(cells);
        if !had_them {
            let start = Instant::now();
            let clock = &self.timing.clock();
            self.with_events(|world, on_event| {
                world.build_colliders(cells, Frame { clock, budget: Duration::ZERO, on_event });
            });
            self.timing.building_colliders += start.elapsed();
        }
        had_them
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
