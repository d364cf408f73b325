//! What a world draws: a mesh and an instance in the rendering server for each layer of a chunk and each
//! distant tile, and no nodes.
//!
//! Server objects are made on the main thread only.

mod cracks;
mod instance;
mod loose;
mod material;
mod packed;
mod surface;
mod textures;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::IVec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::prelude::*;
use quarry_mesh::MeshView;
use quarry_mesh::far::TileKey;
use quarry_voxel::CHUNK;
use quarry_world::Layer;
use rustc_hash::FxHashMap;

use crate::catalog::Appearances;
use crate::convert::ToEngine;
use cracks::Cracks;
use instance::Drawn;
pub use instance::Placement;
use material::Materials;
pub use material::with_shader;
pub use packed::PackedMesh;
use surface::Uploader;

/// The chunks that one world draws.
#[derive(Default)]
pub struct TerrainRenderer {
    // Instances are freed before the materials that they use.
    drawn: FxHashMap<(IVec3, Layer), Drawn>,
    tiles: FxHashMap<TileKey, Drawn>,
    cracks: FxHashMap<IVec3, Cracks>,
    placement: Placement,
    /// Made when they are first needed.
    tools: Option<(Uploader, Materials)>,
}

impl TerrainRenderer {
    pub fn place(&mut self, placement: Placement) {
        if placement == self.placement {
            return;
        }
        for drawn in self.drawn.values().chain(self.tiles.values()) {
            placement.apply(&self.placement, drawn);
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
    pub fn update_materials(
        &mut self,
        looks: &Appearances,
        blends_two_types: bool,
        is_smooth: bool,
    ) {
        self.tools().1.update_materials(looks);
        self.tools().1.set_switches(blends_two_types, is_smooth);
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
        let mesh = self.tools().0.upload(mesh);
        if let Some(drawn) = self.drawn.get_mut(&(chunk, layer)) {
            return drawn.replace(mesh);
        }
        self.drawn.insert((chunk, layer), Drawn::new(mesh, chunk * CHUNK, &self.placement));
        if self.cracks.contains_key(&chunk) {
            self.overlay(chunk);
        }
    }

    /// Draws this mesh for a distant tile, in place of whatever it had.
    pub fn show_tile(&mut self, key: TileKey, mesh: &PackedMesh) {
        if mesh.surfaces.is_empty() {
            return drop(self.tiles.remove(&key));
        }
        let mesh = self.tools().0.upload(mesh);
        if let Some(drawn) = self.tiles.get_mut(&key) {
            return drawn.replace(mesh);
        }
        let drawn = Drawn::new(mesh, key.corner(), &self.placement);
        // Its walls and boxes would darken near ground that they only stand in for.
        RenderingServer::singleton().instance_geometry_set_cast_shadows_setting(
            drawn.instance.get(),
            ShadowCastingSetting::OFF,
        );
        self.tiles.insert(key, drawn);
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
        (self.drawn.len() + self.tiles.len() + self.cracks.len()) * 2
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
        let compare = |(layer, expected)| surface::difference(self.mesh(chunk, layer), expected);
        let has_other_cracks = self.cracks.get(&chunk).map(Cracks::stages) != cracks;
        Layer::ALL
            .into_iter()
            .zip(meshes)
            .find_map(compare)
            .or(has_other_cracks.then_some("its cracks are wrong"))
    }

    /// The same for a distant tile.
    pub fn tile_difference(&self, key: TileKey, expected: MeshView) -> Option<&'static str> {
        surface::difference(self.tiles.get(&key).map(|drawn| drawn.mesh.get()), expected)
    }

    /// The distant tiles that are drawn, in order, each with the RID of its mesh.
    pub fn tiles(&self) -> Vec<(TileKey, Rid)> {
        let mut tiles =
            Vec::from_iter(self.tiles.iter().map(|(&key, drawn)| (key, drawn.mesh.get())));
        tiles.sort_unstable_by_key(|(key, _)| key.order());
        tiles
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
