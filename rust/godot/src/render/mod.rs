//! What a world draws: a mesh and an instance in the rendering server for each layer of a chunk, and
//! no nodes.
//!
//! Server objects are made on the main thread only.

mod cracks;
mod material;
mod packed;
mod surface;
mod textures;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DAffine3, IVec3};
use godot::classes::{Material, RenderingServer};
use godot::init::GdextBuild;
use godot::prelude::*;
use quarry_mesh::MeshView;
use quarry_voxel::CHUNK;
use quarry_world::Layer;
use rustc_hash::FxHashMap;

use crate::catalog::Looks;
use crate::convert::ToEngine;
use crate::rid::OwnedRid;
use cracks::Cracks;
use material::Materials;
pub use packed::PackedMesh;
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
    // Instances are freed before the materials that they use.
    drawn: FxHashMap<(IVec3, Layer), Drawn>,
    cracks: FxHashMap<IVec3, Cracks>,
    placement: Placement,
    /// Made when they are first needed.
    tools: Option<(Uploader, Materials)>,
}

impl Scenery {
    pub fn place(&mut self, placement: Placement) {
        if placement == self.placement {
            return;
        }
        for (&(chunk, _), drawn) in &self.drawn {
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
            (Uploader::new(&materials), materials)
        })
    }

    /// Gives each type its look, unless it has it.
    pub fn dress(&mut self, looks: &Looks, blends_two_types: bool) {
        self.tools().1.dress(looks);
        self.tools().1.set_two_types(blends_two_types);
    }

    /// By layer, draws each of these meshes for the chunk, in place of whatever it had.
    pub fn show(&mut self, chunk: IVec3, meshes: &[Option<PackedMesh>; 2]) {
        for (layer, mesh) in Layer::ALL.into_iter().zip(meshes) {
            match mesh {
                Some(mesh) if mesh.surfaces.is_empty() => _ = self.drawn.remove(&(chunk, layer)),
                Some(mesh) => self.draw(chunk, layer, mesh),
                None => {}
            }
        }
    }

    fn draw(&mut self, chunk: IVec3, layer: Layer, mesh: &PackedMesh) {
        let (mesh, mut server) = (self.tools().0.upload(mesh), RenderingServer::singleton());
        if let Some(drawn) = self.drawn.get_mut(&(chunk, layer)) {
            server.instance_set_base(drawn.instance.get(), mesh.get());
            drawn.mesh = mesh;
            return;
        }
        let instance = OwnedRid::rendering(server.instance_create());
        // Godot 4.4 alone interpolates raw instances, and would slide each in from the origin.
        if GdextBuild::before_api("4.5") {
            server.instance_set_interpolated(instance.get(), false);
        }
        server.instance_set_base(instance.get(), mesh.get());
        server.instance_set_transform(instance.get(), self.placement.transform_of(chunk));
        let placed =
            Placement { cells_to_global: self.placement.cells_to_global, ..Default::default() };
        self.placement.apply(&placed, chunk, instance.get());
        self.drawn.insert((chunk, layer), Drawn { instance, mesh });
        if self.cracks.contains_key(&chunk) {
            self.overlay(chunk);
        }
    }

    /// Draws these stages of cracks over the chunk's cubes, or none.
    pub fn crack(&mut self, chunk: IVec3, stages: Option<&[u8]>) {
        let mut old = None;
        match stages {
            Some(stages) => self.cracks.entry(chunk).or_insert_with(Cracks::new).set_stages(stages),
            None => old = self.cracks.remove(&chunk),
        }
        self.overlay(chunk);
        drop(old);
    }

    fn overlay(&self, chunk: IVec3) {
        if let Some(drawn) = self.drawn.get(&(chunk, Layer::Cubes)) {
            let material = self.cracks.get(&chunk).map_or(Rid::Invalid, Cracks::material);
            RenderingServer::singleton()
                .instance_geometry_set_material_overlay(drawn.instance.get(), material);
        }
    }

    pub fn remove(&mut self, chunk: IVec3) {
        Layer::ALL.into_iter().for_each(|layer| _ = self.drawn.remove(&(chunk, layer)));
        self.cracks.remove(&chunk);
    }

    /// Meshes and instances, and the materials and textures of cracks.
    pub fn rids(&self) -> usize {
        (self.drawn.len() + self.cracks.len()) * 2
    }

    pub fn is_drawn(&self) -> bool {
        self.placement.scenario.is_valid() && self.placement.is_visible
    }

    /// The chunks that are drawn, in order.
    pub fn chunks(&self) -> Vec<IVec3> {
        let mut chunks: Vec<_> = self.drawn.keys().map(|&(chunk, _)| chunk).collect();
        chunks.sort_unstable_by_key(IVec3::to_array);
        chunks.dedup();
        chunks
    }

    fn mesh(&self, chunk: IVec3, layer: Layer) -> Option<Rid> {
        self.drawn.get(&(chunk, layer)).map(|drawn| drawn.mesh.get())
    }

    /// How what is drawn for a chunk differs from the expected meshes and cracks, if it does.
    pub fn difference(
        &self,
        chunk: IVec3,
        meshes: [MeshView; 2],
        cracks: Option<&[u8]>,
    ) -> Option<&'static str> {
        let compare = |(layer, expected): (Layer, MeshView)| match self.mesh(chunk, layer) {
            Some(mesh) => surface::difference(mesh, expected),
            None => (!expected.is_empty()).then_some("it has faces, and is not drawn"),
        };
        let has_other_cracks = self.cracks.get(&chunk).map(Cracks::stages) != cracks;
        Layer::ALL
            .into_iter()
            .zip(meshes)
            .find_map(compare)
            .or(has_other_cracks.then_some("its cracks are wrong"))
    }

    /// The first cell of each chunk that has a layer, with the RID of that mesh.
    pub fn meshes(&self, layer: Layer) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for chunk in self.chunks() {
            if let Some(mesh) = self.mesh(chunk, layer) {
                meshes.set((chunk * CHUNK).to_engine(), mesh);
            }
        }
        meshes
    }

    /// A hash of the chunks, and of their bytes as the server holds them.
    pub fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for chunk in self.chunks() {
            chunk.hash(&mut hasher);
            let meshes = Layer::ALL.into_iter().filter_map(|layer| self.mesh(chunk, layer));
            meshes
                .flat_map(surface::read_back)
                .for_each(|bytes| bytes.as_slice().hash(&mut hasher));
        }
        hasher.finish()
    }
}
