//! Uploads meshes to the rendering server, and reads them back for verification.

use godot::classes::rendering_server::{ArrayCustomFormat, ArrayFormat, PrimitiveType};
use godot::classes::{DisplayServer, RenderingServer};
use godot::prelude::*;
use quarry_mesh::{MeshView, SurfaceKind};
use quarry_voxel::{CellBox, MAX_SHAPE_UV};

use super::materials::{KINDS, Materials};
use super::packed::{PackedMesh, PackedSurface};
use crate::convert::ToEngine;
use crate::rid::OwnedRid;

/// The keys of a surface's streams, in the order of `SurfaceView::streams`.
const STREAMS: [&str; 3] = ["vertex_data", "attribute_data", "index_data"];

/// The dictionary keys of the fields that vary between surfaces of one kind.
pub struct SurfaceKeys {
    streams: [Variant; 3],
    counts: [Variant; 2],
    range: Variant,
}

impl Default for SurfaceKeys {
    fn default() -> Self {
        Self {
            streams: STREAMS.map(|key| key.to_variant()),
            counts: ["vertex_count", "index_count"].map(|key| key.to_variant()),
            range: "aabb".to_variant(),
        }
    }
}

/// Returns a surface's constant fields: primitive, format, UV scale and material.
pub fn constant_fields(surface: &PackedSurface, material: &Variant) -> VarDictionary {
    let kind = surface.kind;
    // Without the version flag the engine converts the bytes from an older layout.
    let common = ArrayFormat::VERTEX
        | ArrayFormat::NORMAL
        | ArrayFormat::TANGENT
        | ArrayFormat::COLOR
        | ArrayFormat::INDEX
        | ArrayFormat::FLAG_COMPRESS_ATTRIBUTES
        | ArrayFormat::FLAG_FORMAT_VERSION_2;
    let format = match kind {
        SurfaceKind::Cubes(_) => common,
        SurfaceKind::Ground | SurfaceKind::Liquid(_) => {
            common | ArrayFormat::TEX_UV | ArrayFormat::TEX_UV2
        }
        SurfaceKind::Far | SurfaceKind::Shapes(_) => common | ArrayFormat::TEX_UV,
    };
    let one_float = (ArrayCustomFormat::R_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
    let light = if surface.has_light { ArrayFormat::CUSTOM0.ord() | one_float } else { 0 };
    // A scale of zero leaves UVs from 0 to 1.
    let uv_range = if matches!(kind, SurfaceKind::Shapes(_)) { 2.0 * MAX_SHAPE_UV } else { 0.0 };
    vdict! {
        "uv_scale" => Vector4::new(uv_range, uv_range, 0.0, 0.0),
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "format" => (format.ord() | light) as i64,
        "material" => material,
    }
}

/// Writes a surface's streams, counts and AABB into its description. The compressed vertex
/// positions are fractions of `range`.
pub fn set_varying_fields(
    description: &mut VarDictionary,
    keys: &SurfaceKeys,
    surface: &PackedSurface,
    range: CellBox,
) {
    for (key, bytes) in keys.streams.iter().zip(&surface.streams) {
        description.set(key, bytes);
    }
    for (key, count) in keys.counts.iter().zip([surface.vertices, 3 * surface.triangles]) {
        description.set(key, count as i64);
    }
    // The engine divides this box into 65,535 steps, and the meshers divide it into 65,536.
    let range: Aabb = range.to_engine();
    description.set(&keys.range, Aabb::new(range.position, range.size * (65_535.0 / 65_536.0)));
}

/// Creates server meshes. It keeps one description for each kind of surface, and overwrites only
/// the fields that vary.
#[derive(Default)]
pub struct Uploader {
    /// The descriptions by the index of their surface, once there has been such a surface.
    descriptions: [Option<VarDictionary>; 2 * KINDS.len()],
    keys: SurfaceKeys,
}

impl Uploader {
    pub fn upload(&mut self, mesh: &PackedMesh, materials: &mut Materials) -> OwnedRid {
        let mut server = RenderingServer::singleton();
        let rid = OwnedRid::rendering(server.mesh_create());
        for surface in &mesh.surfaces {
            let description =
                self.descriptions[surface.surface().index()].get_or_insert_with(|| {
                    constant_fields(
                        surface,
                        &materials.terrain(surface.surface()).get_rid().to_variant(),
                    )
                });
            set_varying_fields(description, &self.keys, surface, surface.range);
            server.mesh_add_surface(rid.get(), &*description);
        }
        // The surface's own box sets the scale of its positions, and is far too large to cull by.
        server.mesh_set_custom_aabb(rid.get(), mesh.bounds.to_engine());
        rid
    }
}

/// Returns every stream of every surface of a mesh, as the server holds it.
pub fn read_back(mesh: Rid) -> Vec<PackedByteArray> {
    let mut server = RenderingServer::singleton();
    let surfaces =
        (0..server.mesh_get_surface_count(mesh)).map(|i| server.mesh_get_surface(mesh, i));
    let streams = surfaces.flat_map(|surface| STREAMS.map(|key| surface.get_or_nil(key)));
    streams.map(|bytes| bytes.try_to().unwrap_or_default()).collect()
}

/// Describes how the server's mesh differs from the expected one, if it does.
pub fn difference(mesh: Option<Rid>, expected: MeshView) -> Option<&'static str> {
    let Some(mesh) = mesh else {
        return (!expected.is_empty()).then_some("it has faces, and is not drawn");
    };
    let held = read_back(mesh);
    if !held.iter().map(PackedByteArray::as_slice).eq(expected.streams()) {
        return Some("its mesh differs from a rebuilt one");
    }
    // The headless server does not store AABBs.
    let has_aabbs = DisplayServer::singleton().get_name() != "headless";
    let bounds = RenderingServer::singleton().mesh_get_custom_aabb(mesh);
    (has_aabbs && bounds != expected.bounds.to_engine()).then_some("its culling box is wrong")
}
