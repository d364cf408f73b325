//! A mesh's bytes, to the rendering server and back.

use godot::classes::rendering_server::{ArrayFormat, PrimitiveType};
use godot::classes::{DisplayServer, RenderingServer};
use godot::prelude::*;
use quarry_mesh::{ChunkMesh, POSITION_RANGE};

use super::PackedMesh;
use super::rid::OwnedRid;
use crate::convert::ToEngine;

/// The keys of a surface's streams, in the order of `Surface::streams`.
const STREAMS: [&str; 3] = ["vertex_data", "attribute_data", "index_data"];

/// Makes server meshes. It keeps one description of a surface, and fills in what differs.
pub struct Uploader {
    description: VarDictionary,
    stream_keys: [Variant; 3],
    count_keys: [Variant; 2],
    material_key: Variant,
    /// By transparency.
    materials: [Rid; 3],
}

impl Uploader {
    pub fn new(materials: [Rid; 3]) -> Self {
        // Without the version flag the engine converts the bytes from an older layout.
        let format = ArrayFormat::VERTEX
            | ArrayFormat::NORMAL
            | ArrayFormat::TANGENT
            | ArrayFormat::COLOR
            | ArrayFormat::INDEX
            | ArrayFormat::FLAG_COMPRESS_ATTRIBUTES
            | ArrayFormat::FLAG_FORMAT_VERSION_2;
        let description = vdict! {
            "primitive" => PrimitiveType::TRIANGLES.ord(),
            "format" => format.ord() as i64,
            "aabb" => Aabb::new(Vector3::ZERO, Vector3::splat(POSITION_RANGE)),
        };
        Self {
            description,
            materials,
            material_key: "material".to_variant(),
            stream_keys: STREAMS.map(|key| key.to_variant()),
            count_keys: ["vertex_count", "index_count"].map(|key| key.to_variant()),
        }
    }

    pub fn upload(&mut self, mesh: &PackedMesh) -> OwnedRid {
        let mut server = RenderingServer::singleton();
        let rid = OwnedRid::new(server.mesh_create());
        for surface in &mesh.surfaces {
            self.description.set(&self.material_key, self.materials[surface.kind as usize]);
            for (key, bytes) in self.stream_keys.iter().zip(&surface.streams) {
                self.description.set(key, bytes);
            }
            for (key, per_quad) in self.count_keys.iter().zip([4, 6]) {
                self.description.set(key, surface.quads as i64 * per_quad);
            }
            server.mesh_add_surface(rid.get(), &self.description);
        }
        // The surface's own box sets the scale of its positions, and is far too large to cull by.
        server.mesh_set_custom_aabb(rid.get(), mesh.bounds.to_engine());
        rid
    }
}

/// Every stream of every surface, as the server holds it.
pub fn read_back(mesh: Rid) -> Vec<PackedByteArray> {
    let mut server = RenderingServer::singleton();
    let surfaces =
        (0..server.mesh_get_surface_count(mesh)).map(|i| server.mesh_get_surface(mesh, i));
    let streams = surfaces.flat_map(|surface| STREAMS.map(|key| surface.get_or_nil(key)));
    streams.map(|bytes| bytes.try_to().unwrap_or_default()).collect()
}

/// How the server's mesh differs from the expected one, if it does.
pub fn difference(mesh: Rid, expected: &ChunkMesh) -> Option<&'static str> {
    let held = read_back(mesh);
    let streams = expected.surfaces().flat_map(|surface| surface.streams());
    if !held.iter().map(PackedByteArray::as_slice).eq(streams) {
        return Some("its mesh differs from a rebuilt one");
    }
    // The headless server keeps no boxes.
    let has_boxes = DisplayServer::singleton().get_name() != "headless";
    let bounds = RenderingServer::singleton().mesh_get_custom_aabb(mesh);
    (has_boxes && bounds != expected.bounds().to_engine()).then_some("its culling box is wrong")
}
