//! What a world draws: a mesh and an instance in the rendering server for each chunk, and no nodes.
//!
//! Server objects are made on the main thread only.

mod material;
mod packed;
mod rid;
mod surface;
mod textures;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DAffine3, IVec3};
use godot::classes::{Material, RenderingServer};
use godot::init::GdextBuild;
use godot::prelude::*;
use quarry_mesh::ChunkMesh;
use quarry_voxel::CHUNK;
use rustc_hash::FxHashMap;

use crate::catalog::Looks;
use crate::convert::ToEngine;
use material::Materials;
pub use packed::PackedMesh;
use rid::OwnedRid;
pub use rid::live_rids;
use surface::Uploader;

/// Where and how all chunks are drawn.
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
    /// Moves a chunk's instance here from another placement.
    fn apply(&self, old: &Self, chunk: IVec3, instance: Rid) {
        let mut server = RenderingServer::singleton();
        if self.cells_to_global != old.cells_to_global {
            server.instance_set_transform(instance, self.transform_of(chunk));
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

    fn transform_of(&self, chunk: IVec3) -> Transform3D {
        (self.cells_to_global * DAffine3::from_translation((chunk * CHUNK).as_dvec3())).to_engine()
    }
}

struct Drawn {
    // An instance is freed before its mesh.
    instance: OwnedRid,
    mesh: OwnedRid,
}

/// The chunks that one world draws.
#[derive(Default)]
pub struct Scenery {
    // Chunks are freed before the materials that they use.
    chunks: FxHashMap<IVec3, Drawn>,
    placement: Placement,
    /// Made when they are first needed.
    tools: Option<(Uploader, Materials)>,
}

impl Scenery {
    pub fn place(&mut self, placement: Placement) {
        if placement == self.placement {
            return;
        }
        for (&chunk, drawn) in &self.chunks {
            placement.apply(&self.placement, chunk, drawn.instance.get());
        }
        if let Some((_, material)) = &mut self.tools {
            material.place(placement.cells_to_global.inverse().to_engine());
        }
        self.placement = placement;
    }

    fn tools(&mut self) -> &mut (Uploader, Materials) {
        self.tools.get_or_insert_with(|| {
            let mut materials = Materials::new();
            materials.place(self.placement.cells_to_global.inverse().to_engine());
            (Uploader::new(materials.rids()), materials)
        })
    }

    /// Gives each type its look, unless it has it.
    pub fn dress(&mut self, looks: &Looks) {
        self.tools().1.dress(looks);
    }

    /// Draws this mesh for the chunk, in place of whatever it had.
    pub fn show(&mut self, chunk: IVec3, mesh: &PackedMesh) {
        if mesh.surfaces.is_empty() {
            return self.remove(chunk);
        }
        let (mesh, mut server) = (self.tools().0.upload(mesh), RenderingServer::singleton());
        if let Some(drawn) = self.chunks.get_mut(&chunk) {
            server.instance_set_base(drawn.instance.get(), mesh.get());
            drawn.mesh = mesh;
            return;
        }
        let instance = OwnedRid::new(server.instance_create());
        // Godot 4.4 alone interpolates raw instances, and would slide each in from the origin.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(instance.get(), false);
        }
        server.instance_set_base(instance.get(), mesh.get());
        server.instance_set_transform(instance.get(), self.placement.transform_of(chunk));
        let placed =
            Placement { cells_to_global: self.placement.cells_to_global, ..Default::default() };
        self.placement.apply(&placed, chunk, instance.get());
        self.chunks.insert(chunk, Drawn { instance, mesh });
    }

    pub fn remove(&mut self, chunk: IVec3) {
        self.chunks.remove(&chunk);
    }

    pub fn rids(&self) -> usize {
        self.chunks.len() * 2
    }

    pub fn is_drawn(&self) -> bool {
        self.placement.scenario.is_valid() && self.placement.is_visible
    }

    /// The chunks that are drawn, in order.
    pub fn chunks(&self) -> Vec<IVec3> {
        let mut chunks: Vec<_> = self.chunks.keys().copied().collect();
        chunks.sort_unstable_by_key(IVec3::to_array);
        chunks
    }

    /// How what is drawn for a chunk differs from the expected mesh, if it does.
    pub fn difference(&self, chunk: IVec3, expected: &ChunkMesh) -> Option<&'static str> {
        match self.chunks.get(&chunk) {
            Some(drawn) => surface::difference(drawn.mesh.get(), expected),
            None => (!expected.is_empty()).then_some("it has faces, and is not drawn"),
        }
    }

    /// Each chunk's first cell, with the RID of its mesh.
    pub fn meshes(&self) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for chunk in self.chunks() {
            meshes.set((chunk * CHUNK).to_engine(), self.chunks[&chunk].mesh.get());
        }
        meshes
    }

    /// A hash of the chunks, and of their bytes as the server holds them.
    pub fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for chunk in self.chunks() {
            chunk.hash(&mut hasher);
            for stream in surface::read_back(self.chunks[&chunk].mesh.get()) {
                stream.as_slice().hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
