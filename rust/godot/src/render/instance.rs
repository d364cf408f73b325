//! One mesh in the scene, and where all of them are.

use glam::{DAffine3, IVec3};
use godot::classes::{Material, RenderingServer};
use godot::init::GdextBuild;
use godot::prelude::*;

use crate::convert::ToEngine;
use crate::rid::OwnedRid;

/// Where and how all meshes are drawn.
#[derive(Clone, PartialEq)]
pub struct Placement {
    /// Invalid while the node is outside the tree.
    pub scenario: Rid,
    pub is_visible: bool,
    pub cells_to_global: DAffine3,
    pub material_override: Option<Gd<Material>>,
}

impl Default for Placement {
    /// That of a new instance.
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
    /// Moves an instance here from another placement.
    pub(super) fn apply(&self, old: &Self, drawn: &Drawn) {
        let (mut server, instance) = (RenderingServer::singleton(), drawn.instance.get());
        if self.cells_to_global != old.cells_to_global {
            server.instance_set_transform(instance, self.transform_of(drawn.corner));
        }
        if self.is_visible != old.is_visible {
            server.instance_set_visible(instance, self.is_visible);
        }
        if self.material_override != old.material_override {
            let material = self.material_override.as_ref().map_or(Rid::Invalid, |m| m.get_rid());
            server.instance_geometry_set_material_override(instance, material);
        }
        if self.scenario != old.scenario {
            server.instance_set_scenario(instance, self.scenario);
        }
    }

    fn transform_of(&self, corner: IVec3) -> Transform3D {
        (self.cells_to_global * DAffine3::from_translation(corner.as_dvec3())).to_engine()
    }
}

pub struct Drawn {
    // An instance is freed before its mesh.
    pub instance: OwnedRid,
    pub mesh: OwnedRid,
    /// The cell that the mesh is measured from.
    corner: IVec3,
}

impl Drawn {
    pub fn new(mesh: OwnedRid, corner: IVec3, placement: &Placement) -> Self {
        let mut server = RenderingServer::singleton();
        let instance = OwnedRid::rendering(server.instance_create());
        // Godot 4.4 alone interpolates raw instances, and would slide each in from the origin.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(instance.get(), false);
        }
        server.instance_set_base(instance.get(), mesh.get());
        server.instance_set_transform(instance.get(), placement.transform_of(corner));
        let placed = Placement { cells_to_global: placement.cells_to_global, ..Default::default() };
        let drawn = Self { instance, mesh, corner };
        placement.apply(&placed, &drawn);
        drawn
    }

    pub fn replace(&mut self, mesh: OwnedRid) {
        RenderingServer::singleton().instance_set_base(self.instance.get(), mesh.get());
        self.mesh = mesh;
    }
}
