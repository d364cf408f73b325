//! Putting back a body that has gone through the ground.
//!
//! A collider has no thickness, and lets go of a shape whose middle is behind it. So the way that a body's
//! core took in a step is swept through the cells themselves.

use glam::DVec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use quarry_world::{Contact, Hull};

use super::ground::World;
use crate::convert::{ToEngine, ToPlain};
use crate::physics::Sighting;
use crate::space::Space;

/// No box that is swept here is more than twice this many cells a side.
const MAX_HALF: f64 = 4.0;

/// What is to be done to a body, in global metres.
pub struct Rescue {
    /// How much of its way it keeps.
    pub share: f64,
    pub shift: DVec3,
    /// Its new velocity. Usually it keeps its own, so that the next step bounces it.
    velocity: Option<DVec3>,
}

impl Rescue {
    /// For a body that went from one sighting to the next by itself, if it needs any.
    pub fn of(
        world: &mut World,
        space: &Space,
        [before, seen]: [&Sighting; 2],
        is_character: bool,
    ) -> Option<Self> {
        let (way, radius, skin) = (seen.core - before.core, before.radius, space.skin(before.core));
        let mut sweep = |center: DVec3, half: DVec3, way: DVec3| {
            let hull = Hull::new(space.in_cells(center), half.min(DVec3::splat(MAX_HALF)), skin);
            world.sweep(hull, space.vector_in_cells(way)).filter(|it| it.normal != DVec3::ZERO)
        };
        let back_to = |share: f64| Self { share, shift: way * (share - 1.0), velocity: None };
        let deep = sweep(before.core, DVec3::ZERO, way);
        if is_character {
            // It must end clear of the ground.
            let half = space.reach_in_cells(before.bounds.size.to_plain() / 2.0);
            let (deep, clear) = (deep?, sweep(before.bounds.center().to_plain(), half, way));
            return Some(back_to(clear.map_or(deep.share, |it| it.share.min(deep.share))));
        }

        // Any other must end a little way in, or it would not collide. If it was that far in already,
        // that was not enough, and it goes deeper.
        let is_ahead = |share: &f64| share * way.length() > 0.05 * radius;
        if let Some(Contact { share, normal }) = deep.filter(|it| !is_ahead(&it.share)) {
            // Nor was any depth, so it is lifted and stopped here.
            let (normal, rescue) = (space.normal(normal), back_to(share));
            let room =
                sweep(before.core, DVec3::ZERO, normal * radius).map_or(1.0, |it| it.share / 2.0);
            let velocity = Some(seen.velocity - normal * seen.velocity.dot(normal).min(0.0));
            return Some(Self { shift: rescue.shift + normal * radius * room, velocity, ..rescue });
        }
        let mut share_at = |depth: f64| {
            let half = DVec3::splat(depth * radius / space.cell_size());
            sweep(before.core, half, way).map(|it| it.share).filter(is_ahead)
        };
        let far_in = (way.length() > radius / 2.0).then(|| share_at(0.4)).flatten();
        let latest = far_in.into_iter().chain(deep.map(|it| it.share)).reduce(f64::min)?;
        Some(back_to(share_at(0.9).map_or(latest, |share| share.min(latest))))
    }

    /// This may run the node's script, so the world must not be borrowed.
    pub fn apply(&self, mut node: Gd<PhysicsBody3D>) {
        if let Some(velocity) = self.velocity.map(|it| it.to_engine().to_variant()) {
            PhysicsServer3D::singleton().body_set_state(
                node.get_rid(),
                BodyState::LINEAR_VELOCITY,
                &velocity,
            );
        }
        let place = node.get_global_position() + self.shift.to_engine();
        node.set_global_position(place);
    }
}
