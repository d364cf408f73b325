//! The bodies that a `VoxelWorld`'s loose pieces become.

mod sharing;

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, IVec3};
use godot::classes::RigidBody3D;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_light::Light;
use quarry_voxel::{CellBox, Change, SHAPE_STEPS, cell_at, chunk_of};
use quarry_world::Debris;

use super::VoxelWorld;
use super::signals::QueuedSignal;
use crate::convert::{ToEngine, ToPlain};
use crate::edit::volumes;
use crate::physics::{BoxShapeCache, decompose};
use crate::render::{DebrisLight, PackedMesh};
use crate::space::Space;
use sharing::{SharedDebris, Sharing};

/// Kilograms in a cubic metre.
const DENSITY: f64 = 1000.0;
/// Each collider box is shrunk by this many cells, so that a piece slides past what it broke from.
const CLEARANCE: f64 = 0.04;

/// After this long in a frame, the older bodies keep the light that they have.
const LIGHTING_TIME: Duration = Duration::from_micros(300);

#[derive(Default)]
pub struct DebrisPool {
    /// Pieces that have just left the world.
    /// Each has its id if it is a server's.
    pending: Vec<(Change, Option<Debris<PackedMesh>>, Option<u32>)>,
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
    /// Takes a piece that has just left the world. It gets its body at the end of the frame.
    pub fn add(&mut self, change: Change, debris: Option<Debris<PackedMesh>>) {
        self.pending.push((change, debris, None));
    }
}

impl VoxelWorld {
    pub(super) fn configure_collapse(&mut self) {
        let is_on = self.collapse_enabled && !is_editor_hint();
        let max_debris = self.max_debris as usize;
        self.world().set_collapse(is_on, max_debris);
    }

    /// Moves the bodies with the world's parent, as that does its other children. They do not follow the world's own node.
    pub(super) fn shift_debris(&mut self) {
        let has_bodies = !self.debris_pool.bodies.is_empty();
        let now = has_bodies
            .then(|| self.base().get_parent_node_3d())
            .flatten()
            .map(|it| it.get_global_transform());
        let before = std::mem::replace(&mut self.debris_pool.parent_transform, now);
        let Some((before, now)) = before.zip(now).filter(|(before, now)| before != now) else {
            return;
        };
        let rigid = |it: Transform3D| {
            DAffine3::from_rotation_translation(decompose(it.to_plain()).0, it.origin.to_plain())
        };
        let shift = rigid(now) * rigid(before).inverse();
        let bodies = self.debris_pool.bodies.iter_mut().map(|it| &mut it.body);
        for body in
            bodies.filter(|it| shift.is_finite() && it.is_instance_valid() && it.is_inside_tree())
        {
            let moved = shift * body.get_global_transform().to_plain();
            body.set_global_transform(moved.to_engine());
        }
    }

    /// Gives each new piece its body, and frees those that are too many or have left the world.
    pub(super) fn update_debris(&mut self) {
        if self.debris_pool.pending.is_empty() && self.debris_pool.bodies.is_empty() {
            return;
        }
        let space = self.space().ok();
        let map = self.session.world().map();
        let bounds = map.bounds();
        let generation = map.version().generation;
        let is_same_world =
            mem::replace(&mut self.debris_pool.generation, generation) == generation;
        let node = self.to_gd().upcast::<Node>();
        self.debris_pool.bodies.retain_mut(|DebrisBody { body, reach, .. }| {
            // A body that a script has freed or taken away is the script's.
            if !body.is_instance_valid()
                || body.is_queued_for_deletion()
                || body.get_parent().as_ref() != Some(&node)
            {
                return false;
            }
            let position = space.map(|space| space.in_cells(body.get_global_position().to_plain()));
            let stays = is_same_world
                && position.is_none_or(|position| is_over(bounds.grown(*reach), position));
            if !stays {
                body.queue_free();
            }
            stays
        });
        for (change, debris, remote_id) in mem::take(&mut self.debris_pool.pending) {
            let cell_volume = space.map_or(0.0, |space| space.cell_volume());
            let mass = change.removed.values().sum::<u64>() as f64 * cell_volume * DENSITY;
            let body = debris
                .zip(space)
                .map(|(debris, space)| self.add_body(debris, &space, mass, remote_id));
            self.signal_queue.push_changes(change.cells, CellBox::EMPTY);
            self.signal_queue.push(QueuedSignal::PieceDetached {
                body,
                contents: volumes(&change.removed, cell_volume),
                data: change.removed_data,
            });
        }
        let surplus = self.debris_pool.bodies.len().saturating_sub(self.max_debris as usize);
        for DebrisBody { mut body, reach, .. } in
            self.debris_pool.bodies.drain(..surplus).filter(|it| it.body.is_instance_valid())
        {
            // Bodies that rest on this one must wake.
            let position = space.map(|space| space.in_cells(body.get_global_position().to_plain()));
            self.physics.disturbed.extend(
                position.map(|position| CellBox::covering(position, position).grown(reach)),
            );
            body.queue_free();
        }
        if let Some(space) = space {
            self.debris_pool.follow_poses(&space, self.base().get_process_delta_time());
            self.light_debris(&space);
        }
    }

    /// Gives each lit body the light at its centre, or just above that if it is brighter. A body on ground
    /// that is not loaded keeps what it has.
    fn light_debris(&mut self, space: &Space) {
        let world = self.session.world();
        let start = Instant::now();
        for DebrisBody { body, light, .. } in self.debris_pool.bodies.iter_mut().rev() {
            let Some(light) = light.as_mut().filter(|_| body.is_instance_valid()) else { continue };
            let center = cell_at(space.in_cells(body.get_global_position().to_plain()));
            if !self.light_enabled {
                light.show(Light::DAY);
            } else if !light.is_shown()
                || start.elapsed() < LIGHTING_TIME && world.map().is_loaded_around(chunk_of(center))
            {
                light.show(
                    world.light_at(center).max(world.light_at(center.saturating_add(IVec3::Y))),
                );
            }
        }
    }

    /// Adds the body for a piece as a child. Its origin is the centre of the piece.
    fn add_body(
        &mut self,
        debris: Debris<PackedMesh>,
        space: &Space,
        mass: f64,
        remote_id: Option<u32>,
    ) -> InstanceId {
        let mut body = RigidBody3D::new_alloc();
        let (rotation, stretch) = decompose(space.to_global);
        let middle = (debris.bounds.min.as_dvec3() + debris.bounds.max.as_dvec3()) / 2.0;
        body.set_as_top_level(true);
        body.set_transform(
            DAffine3::from_rotation_translation(rotation, space.in_metres(middle)).to_engine(),
        );
        body.set_mass(mass.clamp(1e-3, 1e12) as f32);
        body.set_physics_material_override(self.physics_material.as_ref());
        // It lands on the ground, and on other debris.
        body.set_collision_layer(self.collision_layer as u32);
        body.set_collision_mask((self.collision_mask | self.collision_layer) as u32);

        let mut light =
            (self.light_enabled && !self.network.is_dedicated()).then(DebrisLight::default);
        let (nodes, origin) = match self.network.is_dedicated() {
            true => Default::default(),
            false => self.renderer.debris_meshes(
                &debris.meshes,
                debris.bounds.min,
                light.as_mut(),
                self.material_override.as_ref(),
            ),
        };
        let placed =
            DAffine3::from_mat3_translation(stretch, stretch * (origin.as_dvec3() - middle));
        for mut node in nodes {
            node.set_transform(placed.to_engine());
            body.add_child(&node);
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
        let chunks = self.network.has_synchronizer().then_some(debris.chunks);
        let sharing = self.debris_pool.shared.share(&mut body, chunks, remote_id, space);
        self.debris_pool.bodies.push_back(DebrisBody { body: body.clone(), reach, light, sharing });
        let id = body.instance_id();
        self.base_mut().add_child(&body);
        self.shift_debris();
        id
    }
}

/// Returns whether a point is in a box, or above it.
fn is_over(cells: CellBox, point: DVec3) -> bool {
    let point = point.with_y(point.y.min(cells.max.y.into()));
    point.cmpge(cells.min.as_dvec3()).all() && point.cmple(cells.max.as_dvec3()).all()
}
