//! Every body of a tree that can move, whenever it was added.

use std::sync::{Arc, Mutex};

use glam::DVec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    CharacterBody3D, PhysicalBone3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::extent::Extent;
use crate::convert::ToPlain;

/// A body's shapes are measured again after this many looks at it.
const MEASURE_INTERVAL: u32 = 60;

enum Kind {
    Rigid(Gd<RigidBody3D>),
    Character(Gd<CharacterBody3D>),
    Bone(Gd<PhysicalBone3D>),
}

pub struct Body {
    node: Gd<PhysicsBody3D>,
    kind: Kind,
    extent: Option<Extent>,
    /// Its physics space, when it was last measured.
    space: Rid,
    looks_left: u32,
    /// How fast a character went in the last tick. `move_and_collide` leaves it with no velocity.
    pub drift: DVec3,
    /// How it was at the last look, if it could then meet the terrain.
    pub seen: Option<Sighting>,
}

/// In global metres.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    pub bounds: Aabb,
    /// The middle of its thickest shape.
    pub core: DVec3,
    /// How far that is from the shape's nearest side.
    pub radius: f64,
    pub velocity: DVec3,
    /// The most that its velocity and its spin can move its core in a second.
    pub top_speed: f64,
}

impl Body {
    fn new(node: Gd<Node>) -> Option<Self> {
        let kind = node.clone().try_cast().map(Kind::Rigid);
        let kind = kind.or_else(|it| it.try_cast().map(Kind::Character));
        let kind = kind.or_else(|it| it.try_cast().map(Kind::Bone)).ok()?;
        Some(Self {
            node: node.cast(),
            kind,
            extent: None,
            space: Rid::Invalid,
            looks_left: 0,
            drift: DVec3::ZERO,
            seen: None,
        })
    }

    /// Whether scripts move it, and not the physics step.
    pub fn is_character(&self) -> bool {
        matches!(self.kind, Kind::Character(_))
    }

    /// Updates [`Self::seen`] for terrain in some space and layer, and returns what that was before.
    pub fn look(&mut self, space: Rid, layer: u32) -> Option<Sighting> {
        // One with no shapes may get them at any moment.
        if self.looks_left == 0 || self.extent.is_none() {
            self.extent = Extent::of(&mut self.node);
            self.space = self.node.get_world_3d().map_or(Rid::Invalid, |home| home.get_space());
            // Bodies that came together are not all measured in one tick.
            self.looks_left = MEASURE_INTERVAL + self.node.instance_id().to_i64() as u32 % 16;
        }
        self.looks_left -= 1;
        let meets = self.space == space && self.node.get_collision_mask() & layer != 0;
        let now = self.extent.filter(|_| meets).and_then(|extent| self.sight(extent));
        std::mem::replace(&mut self.seen, now)
    }

    fn sight(&mut self, extent: Extent) -> Option<Sighting> {
        let (velocity, spin) = match &mut self.kind {
            Kind::Rigid(body) if body.is_freeze_enabled() => return None,
            Kind::Rigid(body) => (body.get_linear_velocity(), body.get_angular_velocity()),
            Kind::Character(body) => (body.get_velocity(), Vector3::ZERO),
            Kind::Bone(bone) => {
                bone.is_simulating_physics().then_some(())?;
                (bone.get_linear_velocity(), bone.get_angular_velocity())
            }
        };
        let velocity = if velocity == Vector3::ZERO { self.drift } else { velocity.to_plain() };
        let transform = self.node.get_global_transform();
        let arm = extent.core.length() + extent.bounds.size.length();
        let seen = Sighting {
            bounds: transform * extent.bounds,
            core: (transform * extent.core).to_plain(),
            radius: extent.radius.into(),
            velocity,
            top_speed: velocity.length() + f64::from(spin.length() * arm),
        };
        (seen.bounds.is_finite() && seen.top_speed.is_finite()).then_some(seen)
    }

    pub fn node(&self) -> Gd<PhysicsBody3D> {
        self.node.clone()
    }

    pub fn wake(&self) {
        if !self.is_character() {
            PhysicsServer3D::singleton().body_set_state(
                self.node.get_rid(),
                BodyState::SLEEPING,
                &false.to_variant(),
            );
        }
    }
}

#[derive(Default)]
pub struct Bodies {
    known: FxHashMap<InstanceId, Body>,
    /// Those that have entered the tree since the last refresh. The tree tells of them while this may be
    /// borrowed, so it has a list of its own.
    arrivals: Arc<Mutex<Vec<InstanceId>>>,
    listener: Option<Callable>,
}

impl Bodies {
    pub fn watch(&mut self, mut tree: Gd<SceneTree>) {
        let arrivals = self.arrivals.clone();
        let note = move |node: &Variant| {
            if let (Ok(body), Ok(mut list)) = (node.try_to::<Gd<PhysicsBody3D>>(), arrivals.lock())
            {
                list.push(body.instance_id());
            }
        };
        if let Some(root) = tree.get_root() {
            let present = root.find_children_ex("*").type_("PhysicsBody3D").owned(false).done();
            present.iter_shared().for_each(|node| note(&node.to_variant()));
        }
        let listener =
            Callable::from_sync_fn("VoxelWorld.notice", move |arguments| note(arguments[0]));
        tree.connect("node_added", &listener);
        self.listener = Some(listener);
    }

    pub fn forget(&mut self, mut tree: Gd<SceneTree>) {
        self.listener.take().inspect(|listener| tree.disconnect("node_added", listener));
        *self = Self::default();
    }

    /// Those that are in the tree now.
    pub fn present(&mut self) -> impl Iterator<Item = &mut Body> {
        for id in
            self.arrivals.lock().map(|mut list| std::mem::take(&mut *list)).unwrap_or_default()
        {
            self.known.extend(
                Gd::try_from_instance_id(id).ok().and_then(Body::new).map(|body| (id, body)),
            );
        }
        self.known.retain(|_, body| body.node.is_instance_valid() && body.node.is_inside_tree());
        self.known.values_mut()
    }

    /// How all were at their last look.
    pub fn sightings(&self) -> impl Iterator<Item = &Sighting> {
        self.known.values().filter_map(|body| body.seen.as_ref())
    }
}
