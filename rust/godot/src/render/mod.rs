//! Draws a world: a mesh and an instance in the rendering server for each layer of a chunk and for
//! each far tile, with no nodes.
//!
//! Server objects are made on the main thread only.

mod cracks;
mod debris;
mod instance;
mod materials;
mod packed;
mod surface;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::IVec3;
use godot::classes::RenderingServer;
use godot::prelude::*;
use quarry_mesh::MeshView;
use quarry_mesh::far::TileKey;
use quarry_voxel::{BlockTable, CHUNK};
use quarry_world::Layer;
use rustc_hash::FxHashMap;

use crate::convert::ToEngine;
use cracks::Cracks;
pub use debris::DebrisLight;
pub use instance::{
    GI_MODES, GiMode, Placement, RenderInstance, Role, SHADOW_SETTINGS, layer_bits,
};
pub use materials::{MaterialSettings, with_shader};
use materials::{Materials, Surface};
pub use packed::PackedMesh;
use surface::Uploader;

/// Cracks have this many stages, so more textures could not all be shown.
pub const MAX_CRACK_TEXTURES: usize = 16;

/// One mesh of the terrain.
struct DrawnMesh {
    instance: RenderInstance,
    surfaces: Vec<Surface>,
}

impl DrawnMesh {
    fn rid(&self) -> Rid {
        self.instance.mesh.get()
    }
}

/// The chunk meshes, far tiles and crack overlays that one world draws.
#[derive(Default)]
pub struct TerrainRenderer {
    // Instances are freed before the materials that they use.
    layers: FxHashMap<(IVec3, Layer), DrawnMesh>,
    tiles: FxHashMap<TileKey, DrawnMesh>,
    cracks: FxHashMap<IVec3, Cracks>,
    placement: Placement,
    /// The mesh uploader and the materials, created on first use.
    resources: Option<(Uploader, Materials)>,
}

impl TerrainRenderer {
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    pub fn place(&mut self, placement: Placement) {
        if placement == self.placement {
            return;
        }
        for mesh in self.layers.values().chain(self.tiles.values()) {
            placement.apply(&self.placement, &mesh.instance);
        }
        if let Some((_, material)) = &mut self.resources {
            material.place(placement.cells_to_global.inverse().to_engine());
        }
        self.placement = placement;
    }

    fn resources(&mut self) -> &mut (Uploader, Materials) {
        self.resources.get_or_insert_with(|| {
            let mut materials = Materials::new();
            materials.place(self.placement.cells_to_global.inverse().to_engine());
            (Uploader::default(), materials)
        })
    }

    /// Uploads a mesh, and gives it the instance of an `old` one or else a new one.
    fn draw(
        &mut self,
        packed: &PackedMesh,
        old: Option<DrawnMesh>,
        corner: IVec3,
        role: Role,
    ) -> DrawnMesh {
        let (uploader, materials) = self.resources();
        let mesh = uploader.upload(packed, materials);
        let instance = match old {
            Some(DrawnMesh { mut instance, .. }) => {
                instance.replace(mesh);
                instance
            }
            None => RenderInstance::new(mesh, corner, role, &self.placement),
        };
        DrawnMesh { instance, surfaces: packed.surfaces.iter().map(|it| it.surface()).collect() }
    }

    /// Follows the properties that materials depend on, with no remeshing.
    pub fn update_materials(&mut self, settings: MaterialSettings) {
        let replaced = self.resources().1.update(settings);
        let Some((uploader, materials)) = self.resources.as_mut().filter(|_| replaced.is_some())
        else {
            return;
        };
        *uploader = Uploader::default();
        let mut server = RenderingServer::singleton();
        for mesh in self.layers.values().chain(self.tiles.values()) {
            for (index, &surface) in (0..).zip(&mesh.surfaces) {
                server.mesh_surface_set_material(
                    mesh.rid(),
                    index,
                    materials.terrain(surface).get_rid(),
                );
            }
        }
    }

    /// Readies the materials that a world may soon need.
    pub fn prepare_materials(&mut self, blocks: &BlockTable, is_smooth: bool, has_light: bool) {
        self.resources().1.prepare(blocks, is_smooth, has_light);
    }

    /// Replaces a chunk's mesh in each layer that has a new one. An empty mesh removes that layer.
    pub fn show(&mut self, chunk: IVec3, meshes: &[Option<PackedMesh>; Layer::COUNT]) {
        for (layer, mesh) in Layer::ALL.into_iter().zip(meshes) {
            match mesh {
                Some(mesh) if mesh.surfaces.is_empty() => _ = self.layers.remove(&(chunk, layer)),
                Some(mesh) => self.draw_layer(chunk, layer, mesh),
                None => {}
            }
        }
    }

    fn draw_layer(&mut self, chunk: IVec3, layer: Layer, mesh: &PackedMesh) {
        let old = self.layers.remove(&(chunk, layer));
        let needs_cracks = old.is_none() && self.cracks.contains_key(&chunk);
        let role = if layer == Layer::Liquid { Role::Shadowless } else { Role::Solid };
        let drawn = self.draw(mesh, old, chunk * CHUNK, role);
        self.layers.insert((chunk, layer), drawn);
        if needs_cracks {
            self.update_overlay(chunk);
        }
    }

    /// Replaces a far tile's mesh. An empty mesh removes the tile.
    pub fn show_tile(&mut self, key: TileKey, mesh: &PackedMesh) {
        let old = self.tiles.remove(&key);
        if !mesh.surfaces.is_empty() {
            // A tile's walls and proxy boxes would cast shadows on the near ground that they only approximate.
            let drawn = self.draw(mesh, old, key.corner(), Role::Shadowless);
            self.tiles.insert(key, drawn);
        }
    }

    /// Sets the crack stage of each of a chunk's cubes. `None` removes the overlay.
    pub fn crack(&mut self, chunk: IVec3, stages: Option<&[u8]>) {
        let mut old = None;
        match stages {
            Some(stages) => {
                let cracks = self.cracks.remove(&chunk);
                let mut cracks = cracks.unwrap_or_else(|| Cracks::new(&mut self.resources().1));
                cracks.set_stages(stages);
                self.cracks.insert(chunk, cracks);
            }
            None => old = self.cracks.remove(&chunk),
        }
        self.update_overlay(chunk);
        drop(old);
    }

    fn update_overlay(&self, chunk: IVec3) {
        if let Some(DrawnMesh { instance, .. }) = self.layers.get(&(chunk, Layer::Cubes)) {
            let material = self.cracks.get(&chunk).map_or(Rid::Invalid, Cracks::material);
            RenderingServer::singleton()
                .instance_geometry_set_material_overlay(instance.rid.get(), material);
        }
    }

    pub fn remove(&mut self, chunk: IVec3) {
        Layer::ALL.into_iter().for_each(|layer| _ = self.layers.remove(&(chunk, layer)));
        self.cracks.remove(&chunk);
    }

    /// Counts the RIDs in use: meshes, instances, and the material and texture of each crack
    /// overlay.
    pub fn rids(&self) -> usize {
        (self.layers.len() + self.tiles.len() + self.cracks.len()) * 2
    }

    pub fn is_drawn(&self) -> bool {
        self.placement.scenario.is_valid() && self.placement.is_visible
    }

    /// Returns the chunks that are drawn, sorted.
    pub fn chunks(&self) -> Vec<IVec3> {
        let mut chunks: Vec<_> = self.layers.keys().map(|&(chunk, _)| chunk).collect();
        chunks.sort_unstable_by_key(IVec3::to_array);
        chunks.dedup();
        chunks
    }

    fn mesh(&self, chunk: IVec3, layer: Layer) -> Option<Rid> {
        self.layers.get(&(chunk, layer)).map(DrawnMesh::rid)
    }

    /// Describes how a drawn chunk differs from the expected meshes and cracks, if it does.
    pub fn difference(
        &self,
        chunk: IVec3,
        meshes: [MeshView; Layer::COUNT],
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

    /// Describes how a drawn far tile differs from the expected mesh, if it does.
    pub fn tile_difference(&self, key: TileKey, expected: MeshView) -> Option<&'static str> {
        surface::difference(self.tiles.get(&key).map(DrawnMesh::rid), expected)
    }

    /// Returns the far tiles that are drawn, sorted, each with the RID of its mesh.
    pub fn tiles(&self) -> Vec<(TileKey, Rid)> {
        let mut tiles = Vec::from_iter(self.tiles.iter().map(|(&key, mesh)| (key, mesh.rid())));
        tiles.sort_unstable_by_key(|(key, _)| key.order());
        tiles
    }

    /// Maps the first cell of each chunk that has a mesh in `layer` to that mesh's RID.
    pub fn meshes(&self, layer: Layer) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for chunk in self.chunks() {
            if let Some(mesh) = self.mesh(chunk, layer) {
                meshes.set((chunk * CHUNK).to_engine(), mesh);
            }
        }
        meshes
    }

    /// Hashes the positions of the drawn chunks, and their mesh bytes as the server holds them.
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
