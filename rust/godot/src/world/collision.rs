//! Keeping a world's colliders in step with its node, and ahead of every body.
//!
//! Bodies are looked at twice in each physics tick: before scripts move characters, and after scripts have
//! put rigid bodies where the step will start from.

use std::time::{Duration, Instant};

use glam::DVec3;
use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{Frame, MAX_COLLISION_DISTANCE, Zone};

use super::VoxelWorld;
use super::rescue::Rescue;
use crate::convert::ToPlain;
use crate::physics::{Bodies, Colliders, Setting, Sighting};
use crate::space::Space;

/// Within this many metres of a body, and of where two ticks take it, there is always ground.
const NEEDED: f64 = 1.0;
/// Within this many, and of where `LOOKAHEAD` seconds take it, ground is made as the budget allows.
const WANTED: f64 = 3.0;
const LOOKAHEAD: f64 = 0.4;
/// No body gets colliders further than this many cells from its middle.
const MAX_REACH: f64 = MAX_COLLISION_DISTANCE / 2.0;
/// An engine may push a body this many metres in a step, and give it no speed.
const NUDGE: f64 = 0.5;
/// A character that goes more than this many metres in a tick has been teleported.
const LONGEST_STRIDE: f64 = 16.0;
/// In metres. It is a little more than Jolt lets a body rest into a floor.
const SKIRT_DEPTH: f64 = 0.03;

#[derive(Default)]
pub struct Physics {
    pub colliders: Colliders,
    pub bodies: Bodies,
    /// Where edits have changed colliders since bodies were last woken.
    pub disturbed: Vec<CellBox>,
}

impl Physics {
    pub fn disturb_all(&mut self) {
        self.disturbed = vec![CellBox::new(glam::IVec3::MIN, glam::IVec3::MAX)];
    }
}

/// The cells within some metres of where a box goes in some time.
fn sweep_of(space: &Space, seen: &Sighting, margin: f64, seconds: f64) -> CellBox {
    let (low, size, way) =
        (seen.bounds.position.to_plain(), seen.bounds.size.to_plain(), seen.velocity * seconds);
    let middle = space.in_cells(seen.core);
    let cells =
        space.cells_around(low - margin + way.min(DVec3::ZERO), size + 2.0 * margin + way.abs());
    cells.intersection(CellBox::covering(middle - MAX_REACH, middle + MAX_REACH))
}

impl VoxelWorld {
    /// The space of the node, if it is to have colliders. Those that it has are put there, or else go.
    pub(super) fn place_colliders(&mut self) -> Option<(Space, Rid)> {
        let home = self.base().get_world_3d().filter(|_| self.collision_enabled);
        let found = self.space().ok().zip(home.map(|home| home.get_space()));
        let setting = found.map(|(space, home)| Setting {
            space: home,
            owner: self.base().instance_id(),
            cells_to_global: space.to_global,
            layer: self.collision_layer as u32,
            mask: self.collision_mask as u32,
        });
        if self.physics.colliders.setting() != setting {
            self.physics.disturb_all();
            if !self.physics.colliders.set(setting) {
                let sink =
                    found.map_or(0.0, |(space, _)| (SKIRT_DEPTH / space.cell_size()).min(0.25));
                self.world().reset_colliders(sink as f32);
            }
        }
        found
    }

    /// For a node that is leaving the tree or its `World3D`. They are made again in the next.
    pub(super) fn remove_colliders(&mut self) {
        self.physics.colliders.set(None);
        self.ground.world.iter_mut().for_each(|world| world.reset_colliders(0.0));
        self.physics.disturb_all();
        self.wake_bodies();
    }

    /// Where tracked bodies want colliders.
    pub(super) fn zones_of_bodies(&self, space: &Space) -> impl Iterator<Item = Zone> {
        let sightings = self.physics.bodies.sightings().filter(|_| self.track_bodies);
        sightings.map(|seen| Zone::body(sweep_of(space, seen, WANTED, LOOKAHEAD)))
    }

    /// One of a tick's two looks.
    pub(super) fn guard_bodies(mut this: Gd<Self>, is_after_scripts: bool) {
        let rescues = this.bind_mut().look_at_bodies(is_after_scripts);
        for (node, rescue) in rescues.into_iter().filter(|(node, _)| node.is_instance_valid()) {
            rescue.apply(node);
        }
    }

    /// Returns the bodies that must be put back.
    fn look_at_bodies(&mut self, is_after_scripts: bool) -> Vec<(Gd<PhysicsBody3D>, Rescue)> {
        let (start, mut rescues) = (Instant::now(), Vec::new());
        if let Some((space, home)) = self.place_colliders() {
            let seconds = self.base().get_physics_process_delta_time();
            let mut bodies = std::mem::take(&mut self.physics.bodies);
            for body in bodies.present() {
                let before = body.look(home, self.collision_layer as u32);
                let Some(seen) = body.seen.filter(|_| self.track_bodies) else { continue };
                let had_ground = self.secure(sweep_of(&space, &seen, NEEDED, 2.0 * seconds));
                let has_moved = body.is_character() == is_after_scripts;
                let Some(before) = before.filter(|_| has_moved && seconds > 0.0) else { continue };
                let way = seen.core - before.core;
                if body.is_character() {
                    body.drift =
                        if way.length() < LONGEST_STRIDE { way / seconds } else { DVec3::ZERO };
                }
                // A character tests its whole way, so it passes only through what was not there. And
                // what has gone further than its speed could take it was put there on purpose.
                let may_have_passed = !(body.is_character() && had_ground);
                let top_speed = before.top_speed.max(seen.top_speed);
                if may_have_passed
                    && way.length() < 1.5 * top_speed * seconds + NUDGE
                    && let Some(rescue) =
                        Rescue::of(self.world(), &space, [&before, &seen], body.is_character())
                {
                    body.seen = Some(Sighting { core: seen.core + rescue.shift, ..seen });
                    self.secure(sweep_of(
                        &space,
                        &Sighting { velocity: way, ..before },
                        NEEDED,
                        rescue.share,
                    ));
                    rescues.push((body.node(), rescue));
                }
            }
            self.physics.bodies = bodies;
            self.guard_anchors(&space);
        }
        self.wake_bodies();
        self.timing.edits += start.elapsed();
        rescues
    }

    /// An anchor stands in for a body that is not tracked.
    fn guard_anchors(&mut self, space: &Space) {
        let margin = WANTED.min(self.collision_distance);
        for place in self.anchors().filter(|_| margin > 0.0).map(|it| it.get_global_position()) {
            let bounds = Aabb::new(place, Vector3::ZERO);
            let seen = Sighting { bounds, core: place.to_plain(), ..Sighting::default() };
            self.secure(sweep_of(space, &seen, margin, 0.0));
        }
    }

    /// Makes the colliders of some cells, and returns whether they were there already.
    fn secure(&mut self, cells: CellBox) -> bool {
        let is_secure = self.world().is_secure(cells);
        if !is_secure {
            let (start, now) = (Instant::now(), self.timing.clock());
            self.with_events(|world, on_event| {
                world.secure(cells, Frame { clock: &now, budget: Duration::ZERO, on_event })
            });
            self.timing.securing += start.elapsed();
        }
        is_secure
    }

    /// Wakes the bodies that are where colliders have changed.
    pub(super) fn wake_bodies(&mut self) {
        let disturbed = std::mem::take(&mut self.physics.disturbed);
        let Some(space) = (!disturbed.is_empty()).then(|| self.space().ok()).flatten() else {
            return;
        };
        for body in self.physics.bodies.present() {
            let cells = body.seen.map(|seen| sweep_of(&space, &seen, 0.1, 0.0)).unwrap_or_default();
            if disturbed.iter().any(|changed| !changed.intersection(cells).is_empty()) {
                body.wake();
            }
        }
    }
}
