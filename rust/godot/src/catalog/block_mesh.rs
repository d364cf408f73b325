//! Reading a `Mesh` resource as a block's shape, with the appearance of each of its materials.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Vec2, Vec3};
use godot::classes::base_material_3d::{CullMode, Feature, Flags, TextureParam};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, BaseMaterial3D, Mesh};
use godot::obj::IndexEnum;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_voxel::{MAX_SHAPE_MATERIALS, MAX_SHAPE_TRIANGLES, MeshShape, MeshTriangle, ShapeError};

use super::{Appearance, FaceTexture};
use crate::convert::ToPlain;
use crate::property::note_change;
use crate::signal::Watch;

/// A mesh as a block's shape.
#[derive(Clone)]
pub struct BlockMesh {
    pub shape: Arc<MeshShape>,
    /// In the order in which the shape numbers its materials.
    parts: Vec<Part>,
}

/// The triangles of one surface that have the same vertex colour.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    surface: i32,
    color: Color,
}

/// Keeps the [`BlockMesh`] of a resource until that changes, since reading one waits for the renderer.
#[derive(Default)]
pub struct BlockMeshCache(Mutex<Option<CachedMesh>>);

struct CachedMesh {
    resource: InstanceId,
    mesh: Result<BlockMesh, ShapeError>,
    is_stale: Arc<AtomicBool>,
    /// Sets `is_stale` for as long as it is kept.
    _watch: Watch,
}

impl BlockMeshCache {
    pub fn get(&self, resource: &Gd<Mesh>) -> Result<BlockMesh, ShapeError> {
        let id = resource.instance_id();
        let is_current = |it: &&CachedMesh| it.resource == id && !it.is_stale.load(Relaxed);
        if let Some(cached) = self.0.lock().as_ref().filter(is_current) {
            return cached.mesh.clone();
        }
        let mesh = BlockMesh::read(resource);
        let is_stale = Arc::new(AtomicBool::new(false));
        let flag = is_stale.clone();
        let mut watch =
            Watch::new(Callable::from_sync_fn("VoxelType.invalidate_mesh", move |_| {
                flag.store(true, Relaxed);
                note_change();
            }));
        watch.set([id]);
        *self.0.lock() =
            Some(CachedMesh { resource: id, mesh: mesh.clone(), is_stale, _watch: watch });
        mesh
    }
}

/// Returns a surface's material, if it is one whose colour and texture can be read.
pub fn standard_material(mesh: &Gd<Mesh>, surface: i32) -> Option<Gd<BaseMaterial3D>> {
    mesh.surface_get_material(surface)?.try_cast().ok()
}

/// Returns one of a surface's arrays, which is empty if the surface lacks it.
pub fn surface_array<T: FromGodot + Default>(arrays: &VarArray, kind: ArrayType) -> T {
    arrays.get(kind.to_index()).and_then(|array| array.try_to().ok()).unwrap_or_default()
}

/// Returns the numbers of a mesh's surfaces that are lists of triangles.
pub fn triangle_surfaces(mesh: &Gd<Mesh>) -> impl Iterator<Item = i32> {
    let arrays = mesh.clone().try_cast::<ArrayMesh>().ok();
    (0..mesh.get_surface_count()).filter(move |&surface| {
        arrays
            .as_ref()
            .is_none_or(|it| it.surface_get_primitive_type(surface) == PrimitiveType::TRIANGLES)
    })
}

impl BlockMesh {
    fn read(mesh: &Gd<Mesh>) -> Result<Self, ShapeError> {
        let mut triangles = Vec::new();
        let mut parts = Vec::new();
        for surface in triangle_surfaces(mesh) {
            for (triangle, color) in read_surface(mesh, surface, triangles.len())? {
                triangles.push(triangle);
                parts.push(Part { surface, color });
            }
        }
        // Vertex colours are rounded until there are few enough.
        let mut distinct = Vec::new();
        for levels in [255.0, 15.0, 7.0, 3.0, 1.0_f32] {
            distinct.clear();
            for (triangle, &Part { surface, color }) in triangles.iter_mut().zip(&parts) {
                let [r, g, b] =
                    [color.r, color.g, color.b].map(|it| (it * levels).round() / levels);
                let part = Part { surface, color: Color::from_rgb(r, g, b) };
                triangle.material =
                    distinct.iter().position(|it| *it == part).unwrap_or_else(|| {
                        distinct.push(part);
                        distinct.len() - 1
                    });
            }
            if distinct.len() <= MAX_SHAPE_MATERIALS {
                break;
            }
        }
        Ok(Self { shape: MeshShape::new(&triangles)?.into(), parts: distinct })
    }

    /// Returns the appearance of each material, in a type that has this appearance of its own.
    pub fn materials(&self, mesh: &Gd<Mesh>, own: &Appearance) -> Vec<Appearance> {
        let appearance = |part: &Part| {
            let mut appearance = own.clone();
            let Some(material) = standard_material(mesh, part.surface) else { return appearance };
            appearance.color *= material.get_albedo() * part.color;
            if let Some(texture) = material.get_texture(TextureParam::ALBEDO) {
                appearance.faces = std::array::repeat(Some(FaceTexture::Texture(texture)));
            }
            if material.get_feature(Feature::EMISSION) && own.emission == Color::BLACK {
                appearance.emission = material.get_emission();
            }
            appearance
        };
        self.parts.iter().map(appearance).collect()
    }
}

/// Returns a surface's triangles, each with its mean vertex colour in sRGB. The mesh has `earlier` others.
fn read_surface(
    mesh: &Gd<Mesh>,
    surface: i32,
    earlier: usize,
) -> Result<Vec<(MeshTriangle, Color)>, ShapeError> {
    let arrays = mesh.surface_get_arrays(surface);
    let positions: PackedVector3Array = surface_array(&arrays, ArrayType::VERTEX);
    let normals: PackedVector3Array = surface_array(&arrays, ArrayType::NORMAL);
    let uvs: PackedVector2Array = surface_array(&arrays, ArrayType::TEX_UV);
    let colors: PackedColorArray = surface_array(&arrays, ArrayType::COLOR);
    let indices: PackedInt32Array = surface_array(&arrays, ArrayType::INDEX);
    let material = standard_material(mesh, surface);
    let has_flag = |flag| material.as_ref().is_some_and(|it| it.get_flag(flag));
    let has_colors = has_flag(Flags::ALBEDO_FROM_VERTEX_COLOR);
    let is_srgb = has_flag(Flags::SRGB_VERTEX_COLOR);
    let is_two_sided = material.as_ref().is_some_and(|it| it.get_cull_mode() == CullMode::DISABLED);
    let level = |vector: Vector3| Vec2::new(vector.x, vector.y);
    let uv_scale = material.as_ref().map_or(Vec2::ONE, |it| level(it.get_uv1_scale()));
    let uv_offset = material.as_ref().map_or(Vec2::ZERO, |it| level(it.get_uv1_offset()));

    let count = if indices.is_empty() { positions.len() } else { indices.len() } / 3;
    let total = earlier + count * (1 + usize::from(is_two_sided));
    if total > MAX_SHAPE_TRIANGLES {
        return Err(ShapeError::TooDetailed(total, "triangles", MAX_SHAPE_TRIANGLES));
    }
    let mut triangles = Vec::new();
    for first in (0..count).map(|triangle| 3 * triangle) {
        let corners =
            [first, first + 1, first + 2].map(|at| indices.get(at).map_or(at, |it| it as usize));
        let uv =
            |at| uvs.get(at).map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, uv.y)) * uv_scale + uv_offset;
        let triangle = |corners: [usize; 3], sign: f32| MeshTriangle {
            positions: corners.map(|at| positions.get(at).unwrap_or_default().to_plain()),
            normals: corners
                .map(|at| Vec3::from(normals.get(at).unwrap_or_default().to_array()) * sign),
            uvs: corners.map(uv),
            material: 0,
        };
        let [a, b, c] =
            corners.map(|at| colors.get(at).filter(|_| has_colors).unwrap_or(Color::WHITE));
        let mean = a.lerp(b, 0.5).lerp(c, 1.0 / 3.0);
        let color = if is_srgb { mean } else { mean.linear_to_srgb() };
        triangles.push((triangle(corners, 1.0), color));
        if is_two_sided {
            triangles.push((triangle([corners[0], corners[2], corners[1]], -1.0), color));
        }
    }
    Ok(triangles)
}
