//! The rigid bodies that a world's loose pieces become, and how long each stays.

mod body;
mod sharing;

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, IVec3};
use godot::classes::RigidBody3D;
use godot::prelude::*;
use quarry_light::Light;
use quarry_voxel::{CellBox, Change, cell_at, chunk_of};
use quarry_world::{Debris, Map, World, decompose};

use crate::convert::{ToEngine, ToPlain};
use crate::render::{DebrisLight, PackedMesh};
use crate::space::Space;
pub use body::DebrisSettings;
use sharing::{SharedDebris, Sharing};

/// After this long in a frame, the older bodies keep the light that they have.
const LIGHTING_TIME: Duration = Duration::from_micros(300);

/// A piece that has just left the world.
pub struct Detached {
    pub change: Change,
    /// `None` for a crumb, which gets no body.
    pub debris: Option<Debris<PackedMesh>>,
    /// Its id, if it is a server's.
    remote_id: Option<u32>,
}

#[derive(Default)]
pub struct DebrisPool {
    pending: Vec<Detached>,
    /// The bodies, oldest first.
    bodies: VecDeque<DebrisBody>,
    /// The map's generation when the bodies were created.
    generation: u64,
    shared: SharedDebris,
    /// The global transform of the world's parent, when the bodies were last moved with it.
    parent_transform: Option<Transform3D>,
}

struct DebrisBody {
    body: Gd<RigidBody3D>,
    /// How many cells the body reaches from its origin.
    reach: i32,
    /// `None` if the world had no light when the piece broke off.
    light: Option<DebrisLight>,
    sharing: Sharing,
}

impl DebrisPool {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty() && self.bodies.is_empty()
    }

    /// Takes a piece that has just left the world. It gets its body at the end of the frame.
    pub fn add(&mut self, change: Change, debris: Option<Debris<PackedMesh>>) {
        self.pending.push(Detached { change, debris, remote_id: None });
    }

    /// Returns the pieces that wait for their bodies.
    pub fn take_pending(&mut self) -> Vec<Detached> {
        mem::take(&mut self.pending)
    }

    /// Moves the bodies with a world's parent, as that does its other children. They do not follow the world's own node.
    pub fn follow_parent(&mut self, world: &Node3D) {
        let parent = (!self.bodies.is_empty()).then(|| world.get_parent_node_3d()).flatten();
        let now = parent.map(|it| it.get_global_transform());
        let before = mem::replace(&mut self.parent_transform, now);
        let Some((before, now)) = before.zip(now).filter(|(before, now)| before != now) else {
            return;
        };
        let rigid = |it: Transform3D| {
            DAffine3::from_rotation_translation(decompose(it.to_plain()).0, it.origin.to_plain())
        };
        let shift = rigid(now) * rigid(before).inverse();
        for DebrisBody { body, .. } in &mut self.bodies {
            if shift.is_finite() && body.is_instance_valid() && body.is_inside_tree() {
                let moved = shift * body.get_global_transform().to_plain();
                body.set_global_transform(moved.to_engine());
            }
        }
    }

    /// Frees the bodies that have left a world's map, or are of an earlier one.
    pub fn free_strays(&mut self, world: &Gd<Node>, map: &Map, space: Option<&Space>) {
        let generation = map.version().generation;
        let is_same_world = mem::replace(&mut self.generation, generation) == generation;
        self.bodies.retain_mut(|DebrisBody { body, reach, .. }| {
            // A body that a script has freed or taken away is the script's.
            if !body.is_instance_valid()
                || body.is_queued_for_deletion()
                || body.get_parent().as_ref() != Some(world)
            {
                return false;
            }
            let stays = is_same_world
                && space.is_none_or(|it| is_over(map.bounds().grown(*reach), place_of(body, it)));
            if !stays {
                body.queue_free();
            }
            stays
        });
    }

    /// Frees the oldest bodies past some count. Returns the cells around each, where other bodies may have rested on it.
    pub fn free_surplus(&mut self, max_count: usize, space: Option<&Space>) -> Vec<CellBox> {
        let surplus = self.bodies.drain(..self.bodies.len().saturating_sub(max_count));
        let mut vacated = Vec::new();
        for DebrisBody { mut body, reach, .. } in surplus.filter(|it| it.body.is_instance_valid()) {
            let place = space.map(|space| place_of(&body, space));
            vacated.extend(place.map(|it| CellBox::covering(it, it).grown(reach)));
            body.queue_free();
        }
        vacated
    }

    /// Gives each lit body the light at its centre, or just above that if it is brighter. A body on ground
    /// that is not loaded keeps what it has.
    pub fn update_light(&mut self, world: &mut World<PackedMesh>, space: &Space, has_light: bool) {
        let start = Instant::now();
        for DebrisBody { body, light, .. } in self.bodies.iter_mut().rev() {
            let Some(light) = light.as_mut().filter(|_| body.is_instance_valid()) else { continue };
            let center = cell_at(place_of(body, space));
            if !has_light {
                light.show(Light::DAY);
            } else if !light.is_shown()
                || start.elapsed() < LIGHTING_TIME && world.map().is_loaded_around(chunk_of(center))
            {
                let above = center.saturating_add(IVec3::Y);
                light.show(world.light_at(center).max(world.light_at(above)));
            }
        }
    }
}

/// Returns where a body is, in cells.
fn place_of(body: &RigidBody3D, space: &Space) -> DVec3 {
    space.in_cells(body.get_global_position().to_plain())
}

/// Returns whether a point is in a box, or above it.
fn is_over(cells: CellBox, point: DVec3) -> bool {
    let point = point.with_y(point.y.min(cells.max.y.into()));
    point.cmpge(cells.min.as_dvec3()).all() && point.cmple(cells.max.as_dvec3()).all()
}
