//! Keeping a world's colliders in step with its node, and ahead of every body.
//!
//! Bodies are looked at twice in each physics tick: before scripts move characters, and after scripts have
//! put rigid bodies where the step will start from.

use std::time::{Duration, Instant};

use glam::DVec3;
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{Frame, Hull, MAX_COLLISION_DISTANCE, Zone};

use super::VoxelWorld;
use super::space::Space;
use crate::convert::ToPlain;
use crate::physics::{Bodies, Body, Colliders, Setting, Sighting};

/// Within this many metres of a body, and of where two ticks take it, there is always ground.
const NEEDED: f64 = 1.0;
/// Within this many, and of where `LOOKAHEAD` seconds take it, ground is made as the budget allows.
const WANTED: f64 = 3.0;
const LOOKAHEAD: f64 = 0.4;
/// No body gets colliders further than this many cells from its middle.
const MAX_REACH: f64 = MAX_COLLISION_DISTANCE / 2.0;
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
    let middle = space.in_cells(seen.core.0);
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

    /// For a node that is leaving the tree. They are made again when it is back.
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
    pub(super) fn guard_bodies(&mut self, is_after_scripts: bool) {
        let start = Instant::now();
        if let Some((space, home)) = self.place_colliders() {
            let seconds = self.base().get_physics_process_delta_time();
            let mut bodies = std::mem::take(&mut self.physics.bodies);
            for body in bodies.present() {
                let before = body.look(home, self.collision_layer as u32);
                let Some(seen) = body.seen.filter(|_| self.track_bodies) else { continue };
                let had_ground = self.secure(sweep_of(&space, &seen, NEEDED, 2.0 * seconds));
                // A character tests its whole way, so it passes only through what was not there.
                let may_have_passed = if body.is_character() {
                    is_after_scripts && !had_ground
                } else {
                    !is_after_scripts
                };
                if let Some(before) = before.filter(|_| may_have_passed) {
                    self.pull_back(&space, body, [before, seen], seconds);
                }
            }
            self.physics.bodies = bodies;
            // An anchor stands in for a body that is not tracked.
            let margin = WANTED.min(self.collision_distance);
            for anchor in self.anchors().filter(|_| margin > 0.0) {
                let place = anchor.get_global_position();
                let seen = Sighting {
                    bounds: Aabb::new(place, Vector3::ZERO),
                    core: (place.to_plain(), 0.0),
                    velocity: DVec3::ZERO,
                };
                self.secure(sweep_of(&space, &seen, margin, 0.0));
            }
        }
        self.wake_bodies();
        self.timing.edits += start.elapsed();
    }

    /// Makes the colliders of some cells, and returns whether they were there already.
    fn secure(&mut self, cells: CellBox) -> bool {
        let is_secure = self.world().is_secure(cells);
        if !is_secure {
            let now = self.timing.clock();
            self.with_events(|world, on_event| {
                world.secure(cells, Frame { clock: &now, budget: Duration::ZERO, on_event })
            });
        }
        is_secure
    }

    /// A collider has no thickness, and a body that moves more than its own in one step can pass through.
    /// This puts it back where it met the ground. It keeps its velocity, so the next step bounces it.
    fn pull_back(
        &mut self,
        space: &Space,
        body: &mut Body,
        [before, seen]: [Sighting; 2],
        seconds: f64,
    ) {
        let ((from, _), (to, radius)) = (before.core, seen.core);
        let way = to - from;
        let has_flown = way.distance(seen.velocity * seconds) < way.length() / 4.0;
        if !has_flown || way.length() < radius / 2.0 {
            return;
        }
        let (skin, motion) = (space.skin(from), space.vector_in_cells(way));
        let mut share_of = |center: DVec3, half: DVec3| {
            let hull =
                Hull { center: space.in_cells(center), half: half.min(DVec3::splat(4.0)), skin };
            self.world()
                .sweep(hull, motion)
                .filter(|it| it.normal != DVec3::ZERO)
                .map(|it| it.share)
        };
        let cube = |share: f64| DVec3::splat(share * radius / space.cell_size());
        let Some(deep) = share_of(from, cube(0.4)) else { return };
        // A character must end clear of the ground. Any other must end in it, or it would not collide.
        // If a little way was not enough last time, it goes deeper.
        let share = if body.is_character() {
            share_of(
                before.bounds.center().to_plain(),
                space.reach_in_cells(before.bounds.size.to_plain() / 2.0),
            )
        } else {
            share_of(from, cube(0.9)).filter(|&share| share * way.length() > 0.05 * radius)
        };
        let share = share.unwrap_or(deep);
        body.shift(way * (share - 1.0));
        body.seen = Some(Sighting { core: (from + way * share, radius), ..seen });
        self.secure(sweep_of(space, &Sighting { velocity: way, ..before }, NEEDED, share));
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
