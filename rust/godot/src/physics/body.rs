//! One tracked body or area: its size, and where it is on each tick.

use glam::{DAffine3, DQuat, DVec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{
    Area3D, CharacterBody3D, CollisionObject3D, PhysicalBone3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;
use quarry_world::{
    BodyGuard, BodyKind, BodySample, Buoyancy, Correction, FloatingBody, Ground, TrackedBody,
};

use super::extent::Extent;
use crate::convert::{ToEngine, ToPlain};

/// A body's shapes are measured again after this many samples.
const MEASURE_INTERVAL: u32 = 60;
/// An area that is larger than this many metres is a zone, and not something that touches the ground.
const MAX_AREA_SIDE: f32 = 16.0;

enum Kind {
    Rigid(Gd<RigidBody3D>),
    Character(Gd<CharacterBody3D>),
    Bone(Gd<PhysicalBone3D>),
    /// With where it was first seen, until it moves from there.
    Area(Gd<Area3D>, Option<Vector3>),
}

impl Kind {
    fn plain(&self) -> BodyKind {
        match self {
            Self::Rigid(_) | Self::Bone(_) => BodyKind::Rigid,
            Self::Character(_) => BodyKind::Character,
            Self::Area(..) => BodyKind::Area,
        }
    }

    fn gravity(&self) -> DVec3 {
        match self {
            Self::Rigid(body) => body.get_gravity().to_plain(),
            Self::Bone(bone) => bone.get_gravity().to_plain(),
            Self::Character(_) | Self::Area(..) => DVec3::ZERO,
        }
    }
}

/// A tracked rigid body, character, physical bone or area.
pub struct Body {
    node: Gd<CollisionObject3D>,
    pub tracked: TrackedBody,
    kind: Kind,
    extent: Option<Extent>,
    /// The body's physics space when its shapes were last measured.
    space: Rid,
    /// A rigid body's centre of mass at that time, if the game has set one.
    center_of_mass: Option<Vector3>,
    samples_left: u32,
    /// The body's global transform and its angular velocity, as of its latest sample.
    pose: (Transform3D, Vector3),
    /// Whether it has been woken since it was last sampled. Its node hears of that only after the next step.
    is_woken: bool,
    /// Whether liquid lifted or carried it in the last tick.
    is_afloat: bool,
    is_in_liquid: bool,
}

impl Body {
    pub fn new(node: Gd<Node>) -> Option<Self> {
        let kind = node.clone().try_cast().map(Kind::Rigid);
        let kind = kind.or_else(|it| it.try_cast().map(Kind::Character));
        let kind = kind.or_else(|it| it.try_cast().map(Kind::Bone));
        let area = |it: Gd<Area3D>| {
            Kind::Area(it.clone(), it.is_inside_tree().then(|| it.get_global_position()))
        };
        let kind = kind.or_else(|it| it.try_cast().map(area)).ok()?;
        Some(Self {
            node: node.cast(),
            tracked: TrackedBody::new(kind.plain()),
            kind,
            extent: None,
            space: Rid::Invalid,
            center_of_mass: None,
            samples_left: 0,
            pose: Default::default(),
            is_woken: false,
            is_afloat: false,
            is_in_liquid: false,
        })
    }

    /// Returns whether it is a rigid body that sleeps out of liquid. Nothing about one changes by itself.
    pub fn is_at_rest(&self) -> bool {
        !self.is_in_liquid
            && !self.is_woken
            && matches!(&self.kind, Kind::Rigid(body) if body.is_instance_valid() && body.is_sleeping())
    }

    pub fn is_present(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    /// Samples the body for terrain in a physics space and layer, in ticks of some seconds. Returns the previous
    /// sample.
    pub fn resample(&mut self, space: Rid, layer: u32, seconds: f64) -> Option<BodySample> {
        if let Kind::Area(area, start) = &mut self.kind
            && start.is_some()
        {
            start.take_if(|it| *it != area.get_global_position())?;
        }
        // A body with no shapes may get some at any moment.
        if self.samples_left == 0 || self.extent.is_none() {
            self.extent = Extent::of(&mut self.node);
            self.space =
                self.node.get_world_3d().map_or(Rid::Invalid, |world_3d| world_3d.get_space());
            if let Kind::Rigid(body) = &self.kind {
                let is_custom = body.get_center_of_mass_mode() == CenterOfMassMode::CUSTOM;
                self.center_of_mass = is_custom.then(|| body.get_center_of_mass());
            }
            // The offset spreads the measuring of bodies that were added together over several
            // ticks.
            self.samples_left = MEASURE_INTERVAL + self.node.instance_id().to_i64() as u32 % 16;
        }
        self.samples_left -= 1;
        self.is_woken = false;
        let collides = self.space == space && self.node.get_collision_mask() & layer != 0;
        let now = self.extent.filter(|_| collides).and_then(|extent| self.measure(extent));
        self.tracked.record(now, seconds)
    }

    /// Has a guard look at the body, given what [`Self::resample`] has just returned.
    pub fn guard(
        &mut self,
        guard: &mut BodyGuard,
        ground: &mut impl Ground,
        before: Option<BodySample>,
    ) -> Option<Correction> {
        guard.guard_body(ground, &mut self.tracked, before, || self.kind.gravity())
    }

    fn measure(&mut self, extent: Extent) -> Option<BodySample> {
        let (velocity, angular_velocity) = match &mut self.kind {
            Kind::Rigid(body) if body.is_freeze_enabled() => return None,
            Kind::Rigid(body) => (body.get_linear_velocity(), body.get_angular_velocity()),
            Kind::Character(body) => (body.get_velocity(), Vector3::ZERO),
            Kind::Area(area, _) => {
                (area.is_monitoring() && extent.bounds.longest_axis_size() <= MAX_AREA_SIDE)
                    .then_some(())?;
                (Vector3::ZERO, Vector3::ZERO)
            }
            Kind::Bone(bone) => {
                bone.is_simulating_physics().then_some(())?;
                (bone.get_linear_velocity(), bone.get_angular_velocity())
            }
        };
        // `move_and_collide` does not set a character's own velocity.
        let velocity = if velocity == Vector3::ZERO {
            self.tracked.measured_velocity()
        } else {
            velocity.to_plain()
        };
        let transform = self.node.get_global_transform();
        self.pose = (transform, angular_velocity);
        let arm = extent.core.length() + extent.bounds.size.length();
        let bounds = transform * extent.bounds;
        let sample = BodySample {
            low: bounds.position.to_plain(),
            size: bounds.size.to_plain(),
            core: (transform * extent.core).to_plain(),
            radius: extent.radius.into(),
            velocity,
            top_speed: velocity.length() + f64::from(angular_velocity.length() * arm),
        };
        (bounds.is_finite() && sample.top_speed.is_finite()).then_some(sample)
    }

    /// Returns the body as liquids see it, if it is a rigid one with some volume.
    pub fn floating(&self) -> Option<FloatingBody> {
        let Kind::Rigid(body) = &self.kind else { return None };
        let Extent { bounds, volume, .. } = self.extent.filter(|it| it.volume > 0.0)?;
        let hull = DAffine3::from_scale_rotation_translation(
            bounds.size.to_plain(),
            DQuat::IDENTITY,
            bounds.center().to_plain(),
        );
        let (transform, angular_velocity) = self.pose;
        Some(FloatingBody {
            hull: transform.to_plain() * hull,
            volume: volume.into(),
            offset: self
                .center_of_mass
                .map_or(DVec3::ZERO, |it| (transform.basis * (bounds.center() - it)).to_plain()),
            mass: body.get_mass().into(),
            gravity: body.get_gravity().to_plain(),
            velocity: self.tracked.sample()?.velocity,
            angular_velocity: angular_velocity.to_plain(),
        })
    }

    /// Applies a liquid's forces for one tick, if it is in any. A body that lies on the bottom is left to sleep.
    pub fn push(&mut self, buoyancy: Option<Buoyancy>) {
        self.is_in_liquid = buoyancy.is_some();
        let stirs = buoyancy.is_some_and(|it| it.stirs);
        // A body that fell asleep afloat must fall when its liquid goes.
        if std::mem::replace(&mut self.is_afloat, stirs) && !stirs {
            self.wake();
        }
        let Some(Buoyancy { force, torque, has_settled: false, .. }) = buoyancy else { return };
        if let Kind::Rigid(body) = &mut self.kind
            && (force + torque).is_finite()
        {
            body.apply_central_force(force.to_engine());
            body.apply_torque(torque.to_engine());
        }
    }

    pub fn node(&self) -> Gd<CollisionObject3D> {
        self.node.clone()
    }

    pub fn wake(&mut self) {
        self.is_woken = true;
        if self.tracked.kind() == BodyKind::Rigid {
            PhysicsServer3D::singleton().body_set_state(
                self.node.get_rid(),
                BodyState::SLEEPING,
                &false.to_variant(),
            );
        }
    }
}
