//! The items of a `MeshLibrary` as voxel types.

use std::collections::BTreeMap;

use godot::classes::base_material_3d::Transparency as Alpha;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, BoxShape3D, Mesh, MeshLibrary};
use godot::obj::IndexEnum;
use godot::prelude::*;
use quarry_voxel::{MAX_SHAPE_BOXES, Transparency};
use rustc_hash::FxHashSet;

use super::block_mesh::{standard_material, surface_array, triangle_surfaces};
use super::voxel_type::VoxelType;
use crate::api_error::{self, ApiError, ApiResult};

/// A mesh may reach this share of a cell beyond it, and still count as fitting.
const SLACK: f32 = 0.015;
const UNIT_CELL: Aabb = Aabb::new(Vector3::ZERO, Vector3::ONE);

/// Returns the type name of each item, by its id. It is the item's own, made distinct if need be.
pub fn type_names(library: &Gd<MeshLibrary>) -> BTreeMap<i32, String> {
    let mut taken = FxHashSet::from_iter(["air".to_owned()]);
    let mut name_of = |id: i32| {
        let own = library.get_item_name(id).to_string();
        let mut name = if own.is_empty() { format!("item_{id}") } else { own };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        (id, name)
    };
    library.get_item_list().as_slice().iter().map(|&id| name_of(id)).collect()
}

/// Returns a type for each item that has a mesh. A `cell_size` of zero is measured from the meshes.
pub fn types_of_items(
    library: &Gd<MeshLibrary>,
    cell_size: Vector3,
) -> ApiResult<Vec<Gd<VoxelType>>> {
    let is_given = api_error::point("cell_size", cell_size)?.min_element() > 0.0;
    if !is_given && cell_size != Vector3::ZERO {
        return Err(ApiError::invalid(format_args!(
            "cell_size is {cell_size}, and must be positive or zero"
        )));
    }
    let items = type_names(library).into_iter().filter_map(|(id, name)| {
        Some((id, name, library.get_item_mesh(id)?, library.get_item_mesh_transform(id)))
    });
    let items = Vec::from_iter(items);
    let bounds = Vec::from_iter(items.iter().map(|(_, _, mesh, placed)| *placed * mesh.get_aabb()));
    if items.is_empty() {
        return Err(ApiError::invalid("library has no item with a mesh"));
    }
    let cell_size = if is_given { cell_size } else { Vector3::ONE * usual_side(&bounds) };
    let to_cell = cell_transform(&bounds, cell_size);
    let mut types = Vec::new();
    for ((id, name, mesh, placed), bounds) in items.into_iter().zip(bounds) {
        if !UNIT_CELL.grow(SLACK).encloses(to_cell * bounds) {
            return Err(ApiError::invalid(format_args!(
                "item \"{name}\" is too large: it spans {} to {}, and does not fit a cell of {cell_size}. \
                 Pass the GridMap's cell_size, or remove the item",
                bounds.position,
                bounds.end(),
            )));
        }
        let shapes = library.get_item_shapes(id);
        let boxes = collision_boxes(&shapes, to_cell).unwrap_or_default();
        let fitted = transformed(&mesh, to_cell * placed);
        types.push(VoxelType::of_mesh(
            &name,
            fitted,
            transparency(&mesh),
            !shapes.is_empty(),
            boxes,
        ));
    }
    Ok(types)
}

/// Returns the point of the unit cell at which a library's items have their origin.
pub fn item_origin(library: &Gd<MeshLibrary>, cell_size: Vector3) -> Vector3 {
    let bounds = |&id: &i32| {
        Some(library.get_item_mesh_transform(id) * library.get_item_mesh(id)?.get_aabb())
    };
    cell_transform(
        &Vec::from_iter(library.get_item_list().as_slice().iter().filter_map(bounds)),
        cell_size,
    )
    .origin
}

/// Returns the commonest longest side among some boxes, in whole metres. The larger wins a tie.
fn usual_side(bounds: &[Aabb]) -> f32 {
    let mut counts = BTreeMap::<u32, usize>::new();
    for item in bounds {
        *counts.entry((item.longest_axis_size() * (1.0 - SLACK)).ceil() as u32).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(side, _)| side.max(1)) as f32
}

/// Returns the transform from an item to the unit cell. Along each axis, items are centred in their cell,
/// unless more of them fit when they start at its corner, or all stand on y = 0.
fn cell_transform(bounds: &[Aabb], cell_size: Vector3) -> Transform3D {
    let shift = [Vector3Axis::X, Vector3Axis::Y, Vector3Axis::Z].map(|axis| {
        let fitting = |shift: f32| {
            let is_within = |at: Vector3| {
                (-SLACK..=1.0 + SLACK).contains(&(at[axis] / cell_size[axis] + shift))
            };
            bounds.iter().filter(|item| is_within(item.position) && is_within(item.end())).count()
        };
        let stand_on_floor = axis == Vector3Axis::Y
            && bounds.iter().all(|item| item.position.y / cell_size.y >= -SLACK);
        if stand_on_floor || fitting(0.0) > fitting(0.5) { 0.0 } else { 0.5 }
    });
    let scale = Vector3::ONE / cell_size;
    Transform3D::new(Basis::from_scale(scale), Vector3::from_array(shift))
}

/// Returns an item's collision shapes in the unit cell, if they are all boxes that are square to it.
fn collision_boxes(shapes: &VarArray, to_cell: Transform3D) -> Option<Array<Aabb>> {
    let convert = |pair: usize| {
        let size = shapes.get(2 * pair)?.try_to::<Gd<BoxShape3D>>().ok()?.get_size();
        let placed = to_cell * shapes.get(2 * pair + 1)?.try_to::<Transform3D>().ok()?;
        let bounds = placed * Aabb::new(-size / 2.0, size);
        let volume = size.x * size.y * size.z * placed.basis.determinant().abs();
        let is_square = bounds.volume() < volume * (1.0 + SLACK);
        bounds.intersect(UNIT_CELL).filter(|it| is_square && it.shortest_axis_size() > SLACK)
    };
    let count = shapes.len() / 2;
    (0..count).map(convert).collect::<Option<Array<_>>>().filter(|_| count <= MAX_SHAPE_BOXES)
}

/// Returns the transparency that suits the most transparent of a mesh's materials.
fn transparency(mesh: &Gd<Mesh>) -> Transparency {
    let materials = triangle_surfaces(mesh).filter_map(|surface| standard_material(mesh, surface));
    let each = materials.map(|material| match material.get_transparency() {
        Alpha::DISABLED => Transparency::Opaque,
        Alpha::ALPHA => Transparency::Blended,
        _ => Transparency::Cutout,
    });
    each.max_by_key(|&kind| kind as u8).unwrap_or_default()
}

/// Returns a copy of a mesh's triangles and materials, after a transform.
fn transformed(mesh: &Gd<Mesh>, transform: Transform3D) -> Gd<Mesh> {
    let mut copy = ArrayMesh::new_gd();
    let determinant = transform.basis.determinant();
    let to_normal =
        if determinant == 0.0 { Basis::IDENTITY } else { transform.basis.inverse().transposed() };
    for surface in triangle_surfaces(mesh) {
        let old = mesh.surface_get_arrays(surface);
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        for kind in [ArrayType::TEX_UV, ArrayType::COLOR, ArrayType::INDEX] {
            arrays.set(kind.to_index(), &old.get(kind.to_index()).unwrap_or_default());
        }
        let mut set_vectors = |kind: ArrayType, change: &dyn Fn(Vector3) -> Vector3| {
            let vectors: PackedVector3Array = surface_array(&old, kind);
            if !vectors.is_empty() {
                let changed = vectors.as_slice().iter().map(|&vector| change(vector));
                arrays.set(kind.to_index(), &PackedVector3Array::from_iter(changed));
            }
            vectors.len()
        };
        let count = set_vectors(ArrayType::VERTEX, &|position| transform * position);
        set_vectors(ArrayType::NORMAL, &|normal| (to_normal * normal).normalized_or_zero());
        if determinant < 0.0 {
            let mut indices: PackedInt32Array = surface_array(&old, ArrayType::INDEX);
            if indices.is_empty() {
                indices = (0..count as i32).collect();
            }
            indices.reverse();
            arrays.set(ArrayType::INDEX.to_index(), &indices);
        }
        let index = copy.get_surface_count();
        copy.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        copy.surface_set_material(index, mesh.surface_get_material(surface).as_ref());
    }
    copy.upcast()
}
