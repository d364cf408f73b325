//! Draws a world: a mesh and an instance in the rendering server for each layer of an octant and for
//! each far tile, with no nodes.
//!
//! Server objects are made on the main thread only.

mod cracks;
mod debris;
mod inspection;
mod instance;
mod materials;
mod packed;
mod surface;

use glam::IVec3;
use godot::classes::RenderingServer;
use godot::prelude::*;
use quarry_mesh::far::TileKey;
use quarry_mesh::lod::Octant;
use quarry_voxel::BlockTable;
use quarry_world::{Layer, Visibility};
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

/// The meshes of a chunk or a coarse octant.
#[derive(Default)]
struct DrawnOctant {
    /// By layer, and then its skirts.
    meshes: [Option<DrawnMesh>; Layer::COUNT + 1],
    visibility: Visibility,
}

/// The index of an octant's skirts among its meshes.
const SKIRTS: usize = Layer::COUNT;

/// The octants, far tiles and crack overlays that one world draws.
#[derive(Default)]
pub struct TerrainRenderer {
    // Instances are freed before the materials that they use.
    octants: FxHashMap<Octant, DrawnOctant>,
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
        for mesh in all_meshes(&self.octants, &self.tiles) {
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
        for mesh in all_meshes(&self.octants, &self.tiles) {
            for (index, &surface) in (0..).zip(&mesh.surfaces) {
                server.mesh_surface_set_material(
                    mesh.rid(),
                    index,
                    materials.terrain(surface).get_rid(),
                );
            }
        }
    }

    /// Returns whether the game's materials leave the ground as opaque as the built-in one.
    pub fn is_opaque(&self) -> bool {
        self.resources.as_ref().is_none_or(|(_, materials)| materials.are_opaque())
    }

    /// Readies the materials that a world may soon need.
    pub fn prepare_materials(&mut self, blocks: &BlockTable, is_smooth: bool, has_light: bool) {
        self.resources().1.prepare(blocks, is_smooth, has_light);
    }

    /// Replaces an octant's mesh in each layer that has a new one. An empty mesh removes that layer.
    pub fn show(&mut self, octant: Octant, meshes: &[Option<PackedMesh>; Layer::COUNT]) {
        for (index, mesh) in meshes.iter().enumerate() {
            mesh.as_ref().inspect(|mesh| self.set_mesh(octant, index, mesh));
        }
    }

    pub fn show_skirts(&mut self, octant: Octant, mesh: &PackedMesh) {
        self.set_mesh(octant, SKIRTS, mesh);
    }

    fn set_mesh(&mut self, octant: Octant, index: usize, mesh: &PackedMesh) {
        let old = self.octants.get_mut(&octant).and_then(|it| it.meshes[index].take());
        if mesh.surfaces.is_empty() {
            return;
        }
        let needs_cracks =
            old.is_none() && octant.level == 0 && self.cracks.contains_key(&octant.at);
        let role = if index == SKIRTS || index == Layer::Liquid as usize {
            Role::Shadowless
        } else {
            Role::Solid
        };
        let mut drawn = self.draw(mesh, old, octant.corner(), role);
        let entry = self.octants.entry(octant).or_default();
        drawn.instance.set_visibility(entry.visibility, &self.placement);
        entry.meshes[index] = Some(drawn);
        if needs_cracks {
            self.update_overlay(octant.at);
        }
    }

    pub fn set_visibility(&mut self, octant: Octant, visibility: Visibility) {
        let entry = self.octants.entry(octant).or_default();
        entry.visibility = visibility;
        entry
            .meshes
            .iter_mut()
            .flatten()
            .for_each(|it| it.instance.set_visibility(visibility, &self.placement));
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
        if let Some(DrawnMesh { instance, .. }) = self.drawn(chunk.into(), Layer::Cubes) {
            let material = self.cracks.get(&chunk).map_or(Rid::Invalid, Cracks::material);
            RenderingServer::singleton()
                .instance_geometry_set_material_overlay(instance.rid.get(), material);
        }
    }

    pub fn remove(&mut self, octant: Octant) {
        self.octants.remove(&octant);
        if octant.level == 0 {
            self.cracks.remove(&octant.at);
        }
    }

    /// Counts the RIDs in use: meshes, instances, and the material and texture of each crack
    /// overlay.
    pub fn rids(&self) -> usize {
        (all_meshes(&self.octants, &self.tiles).count() + self.cracks.len()) * 2
    }

    pub fn is_drawn(&self) -> bool {
        self.placement.scenario.is_valid() && self.placement.is_visible
    }
}

fn all_meshes<'a>(
    octants: &'a FxHashMap<Octant, DrawnOctant>,
    tiles: &'a FxHashMap<TileKey, DrawnMesh>,
) -> impl Iterator<Item = &'a DrawnMesh> {
    octants.values().flat_map(|it| it.meshes.iter().flatten()).chain(tiles.values())
}
