//! A mesh instance in the rendering server, and the placement that all of a world's instances
//! share.

use glam::{DAffine3, IVec3};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::init::GdextBuild;
use godot::prelude::*;
use quarry_world::Visibility;

use crate::convert::ToEngine;
use crate::rid::OwnedRid;

/// The settings, in the order of `GeometryInstance3D.cast_shadow`.
pub const SHADOW_SETTINGS: [ShadowCastingSetting; 4] = [
    ShadowCastingSetting::OFF,
    ShadowCastingSetting::ON,
    ShadowCastingSetting::DOUBLE_SIDED,
    ShadowCastingSetting::SHADOWS_ONLY,
];
/// The modes, in the order of `GeometryInstance3D.gi_mode`.
pub const GI_MODES: [GiMode; 3] = [GiMode::Disabled, GiMode::Static, GiMode::Dynamic];

/// How an instance takes part in global illumination.
#[derive(Clone, Copy, PartialEq)]
pub enum GiMode {
    Disabled,
    Static,
    Dynamic,
}

/// Returns the low 32 bits of a set of layers. As on other nodes only those count, so that `~0` is every layer.
pub fn layer_bits(bits: i64) -> i64 {
    (bits as u32).into()
}

/// Whether an instance casts the shadows that its placement asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Solid,
    Shadowless,
}

/// How and where all of a world's meshes are drawn.
#[derive(Clone, PartialEq)]
pub struct Placement {
    /// Invalid while the node is outside the tree.
    pub scenario: Rid,
    pub is_visible: bool,
    pub cells_to_global: DAffine3,
    pub layers: u32,
    pub cast_shadow: ShadowCastingSetting,
    pub gi_mode: GiMode,
}

impl Default for Placement {
    /// Returns the state that the server gives a new instance.
    fn default() -> Self {
        Self {
            scenario: Rid::Invalid,
            is_visible: true,
            cells_to_global: DAffine3::IDENTITY,
            layers: 1,
            cast_shadow: ShadowCastingSetting::ON,
            gi_mode: GiMode::Static,
        }
    }
}

impl Placement {
    /// Updates an instance that has the `old` placement. Only the fields that differ reach the
    /// server.
    pub fn apply(&self, old: &Self, instance: &RenderInstance) {
        let mut server = RenderingServer::singleton();
        let rid = instance.rid.get();
        if self.cells_to_global != old.cells_to_global {
            server.instance_set_transform(rid, self.transform_of(instance.corner));
        }
        instance.send_drawing(
            old.drawing(instance.role, instance.visibility),
            self.drawing(instance.role, instance.visibility),
        );
        if self.layers != old.layers {
            server.instance_set_layer_mask(rid, self.layers);
        }
        if self.gi_mode != old.gi_mode {
            server.instance_geometry_set_flag(
                rid,
                InstanceFlags::USE_BAKED_LIGHT,
                self.gi_mode == GiMode::Static,
            );
            server.instance_geometry_set_flag(
                rid,
                InstanceFlags::USE_DYNAMIC_GI,
                self.gi_mode == GiMode::Dynamic,
            );
        }
        if self.scenario != old.scenario {
            server.instance_set_scenario(rid, self.scenario);
        }
    }

    fn drawing(&self, role: Role, visibility: Visibility) -> Drawing {
        let casts = role == Role::Solid
            && self.cast_shadow != ShadowCastingSetting::OFF
            && visibility != Visibility::Shadowless;
        let is_seen =
            visibility.is_seen() && self.cast_shadow != ShadowCastingSetting::SHADOWS_ONLY;
        // The engine has no setting for double-sided shadows alone.
        let is_plain = visibility != Visibility::ShadowsOnly
            || self.cast_shadow == ShadowCastingSetting::DOUBLE_SIDED;
        Drawing {
            is_visible: self.is_visible && (is_seen || casts && visibility.casts_shadows()),
            cast_shadow: match (casts, is_plain) {
                (false, _) => ShadowCastingSetting::OFF,
                (true, true) => self.cast_shadow,
                (true, false) => ShadowCastingSetting::SHADOWS_ONLY,
            },
        }
    }

    fn transform_of(&self, corner: IVec3) -> Transform3D {
        (self.cells_to_global * DAffine3::from_translation(corner.as_dvec3())).to_engine()
    }
}

/// What the server is told of whether to draw an instance.
#[derive(Clone, Copy)]
struct Drawing {
    is_visible: bool,
    cast_shadow: ShadowCastingSetting,
}

/// A mesh or a MultiMesh, and its instance in the rendering server.
pub struct RenderInstance {
    // An instance is freed before its mesh.
    pub rid: OwnedRid,
    pub mesh: OwnedRid,
    /// The cell at the mesh's local origin.
    corner: IVec3,
    role: Role,
    visibility: Visibility,
}

impl RenderInstance {
    pub fn new(mesh: OwnedRid, corner: IVec3, role: Role, placement: &Placement) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = OwnedRid::rendering(server.instance_create());
        // Only Godot 4.4 interpolates raw instances, and it would slide each one in from the
        // origin.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(rid.get(), false);
        }
        server.instance_set_base(rid.get(), mesh.get());
        server.instance_set_transform(rid.get(), placement.transform_of(corner));
        if role == Role::Shadowless {
            server.instance_geometry_set_cast_shadows_setting(rid.get(), ShadowCastingSetting::OFF);
        }
        let placed = Placement { cells_to_global: placement.cells_to_global, ..Default::default() };
        let instance = Self { rid, mesh, corner, role, visibility: Visibility::Shown };
        placement.apply(&placed, &instance);
        instance
    }

    pub fn set_visibility(&mut self, visibility: Visibility, placement: &Placement) {
        let old = std::mem::replace(&mut self.visibility, visibility);
        self.send_drawing(
            placement.drawing(self.role, old),
            placement.drawing(self.role, visibility),
        );
    }

    fn send_drawing(&self, old: Drawing, new: Drawing) {
        let mut server = RenderingServer::singleton();
        if new.is_visible != old.is_visible {
            server.instance_set_visible(self.rid.get(), new.is_visible);
        }
        if new.cast_shadow != old.cast_shadow {
            server.instance_geometry_set_cast_shadows_setting(self.rid.get(), new.cast_shadow);
        }
    }

    pub fn replace(&mut self, mesh: OwnedRid) {
        RenderingServer::singleton().instance_set_base(self.rid.get(), mesh.get());
        self.mesh = mesh;
    }
}
