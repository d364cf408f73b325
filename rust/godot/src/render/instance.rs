//! A mesh instance in the rendering server, and the placement that all of a world's instances
//! share.

use glam::{DAffine3, IVec3};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, RenderingServer};
use godot::init::GdextBuild;
use godot::prelude::*;

use crate::convert::ToEngine;
use crate::rid::OwnedRid;

/// The scenario, visibility, transform and material override of all of a world's meshes.
#[derive(Clone, PartialEq)]
pub struct Placement {
    /// Invalid while the node is outside the tree.
    pub scenario: Rid,
    pub is_visible: bool,
    pub cells_to_global: DAffine3,
    pub material_override: Option<Gd<Material>>,
}

impl Default for Placement {
    /// Returns the state that the server gives a new instance.
    fn default() -> Self {
        Self {
            scenario: Rid::Invalid,
            is_visible: true,
            cells_to_global: DAffine3::IDENTITY,
            material_override: None,
        }
    }
}

impl Placement {
    /// Updates an instance that has the `old` placement. Only the fields that differ reach the
    /// server.
    pub(super) fn apply(&self, old: &Self, instance: &RenderInstance) {
        let mut server = RenderingServer::singleton();
        let rid = instance.rid.get();
        if self.cells_to_global != old.cells_to_global {
            server.instance_set_transform(rid, self.transform_of(instance.corner));
        }
        if self.is_visible != old.is_visible {
            server.instance_set_visible(rid, self.is_visible);
        }
        if self.material_override != old.material_override {
            let material = self.material_override.as_ref().map_or(Rid::Invalid, |m| m.get_rid());
            server.instance_geometry_set_material_override(rid, material);
        }
        if self.scenario != old.scenario {
            server.instance_set_scenario(rid, self.scenario);
        }
    }

    fn transform_of(&self, corner: IVec3) -> Transform3D {
        (self.cells_to_global * DAffine3::from_translation(corner.as_dvec3())).to_engine()
    }
}

/// A mesh and its instance in the rendering server.
pub struct RenderInstance {
    // An instance is freed before its mesh.
    pub rid: OwnedRid,
    pub mesh: OwnedRid,
    /// The cell at the mesh's local origin.
    corner: IVec3,
}

impl RenderInstance {
    pub fn new(mesh: OwnedRid, corner: IVec3, placement: &Placement) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = OwnedRid::rendering(server.instance_create());
        // Only Godot 4.4 interpolates raw instances, and it would slide each one in from the
        // origin.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(rid.get(), false);
        }
        server.instance_set_base(rid.get(), mesh.get());
        server.instance_set_transform(rid.get(), placement.transform_of(corner));
        let placed = Placement { cells_to_global: placement.cells_to_global, ..Default::default() };
        let instance = Self { rid, mesh, corner };
        placement.apply(&placed, &instance);
        instance
    }

    pub fn cast_no_shadow(&self) {
        RenderingServer::singleton()
            .instance_geometry_set_cast_shadows_setting(self.rid.get(), ShadowCastingSetting::OFF);
    }

    pub fn replace(&mut self, mesh: OwnedRid) {
        RenderingServer::singleton().instance_set_base(self.rid.get(), mesh.get());
        self.mesh = mesh;
    }
}
