//! A model as an ordinary mesh, with standard materials that read its palette from small textures.

use glam::{DVec3, IVec3, Vec3};
use godot::classes::base_material_3d::{
    Feature, TextureChannel, TextureFilter, TextureParam, Transparency,
};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Image, ImageTexture, StandardMaterial3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use quarry_model::{Cells, Entry, Kind, Palette, Quad, quads};

use super::limit_error;
use crate::api_error::ApiResult;
use crate::convert::ToEngine;

/// Returns a model's pivot, in its cells: the centre of its base.
pub fn pivot(size: IVec3) -> DVec3 {
    size.as_dvec3().with_y(0.0) / 2.0
}

/// Builds a mesh with its origin at the model's pivot, and a surface each for opaque cells and for
/// glass.
pub fn greedy_mesh(cells: &Cells, palette: &Palette, voxel_size: f64) -> ApiResult<Gd<ArrayMesh>> {
    let all = quads(cells, palette).map_err(|error| limit_error("mesh", error))?;
    let opaque = palette.opaque();
    let pivot = pivot(cells.size());
    let mut mesh = ArrayMesh::new_gd();
    for (name, is_opaque) in [("Opaque", true), ("Glass", false)] {
        let quads =
            Vec::from_iter(all.iter().copied().filter(|it| opaque.contains(it.index) == is_opaque));
        if quads.is_empty() {
            continue;
        }
        let place = |corner: IVec3| (corner.as_dvec3() - pivot) * voxel_size;
        let uv = |quad: &Quad| Vector2::new((f32::from(quad.index) + 0.5) / 256.0, 0.5);
        let surface = mesh.get_surface_count();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &surface_arrays(&quads, place, uv));
        mesh.surface_set_name(surface, name);
        mesh.surface_set_material(surface, &material(palette, is_opaque));
    }
    Ok(mesh)
}

pub fn surface_arrays(
    quads: &[Quad],
    place: impl Fn(IVec3) -> DVec3,
    uv: impl Fn(&Quad) -> Vector2,
) -> VarArray {
    let points = quads.iter().flat_map(Quad::corners).map(|corner| place(corner).to_engine());
    let normals = quads.iter().flat_map(|quad| [quad.normal.as_dvec3().to_engine(); 4]);
    let uvs = quads.iter().flat_map(|quad| [uv(quad); 4]);
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(ArrayType::VERTEX.to_index(), &PackedVector3Array::from_iter(points));
    arrays.set(ArrayType::NORMAL.to_index(), &PackedVector3Array::from_iter(normals));
    arrays.set(ArrayType::TEX_UV.to_index(), &PackedVector2Array::from_iter(uvs));
    arrays
        .set(ArrayType::INDEX.to_index(), &PackedInt32Array::from_iter(Quad::indices(quads.len())));
    arrays
}

fn material(palette: &Palette, is_opaque: bool) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    let mut set = |param, pixel: &dyn Fn(&Entry) -> [u8; 4]| {
        let bytes = PackedByteArray::from_iter(palette.entries().iter().flat_map(pixel));
        let image = Image::create_from_data(256, 1, false, Format::RGBA8, &bytes);
        material
            .set_texture(param, image.and_then(|it| ImageTexture::create_from_image(&it)).as_ref());
    };
    let byte = |share: f32| (share * 255.0).round() as u8;
    // A mesh has no thickness to tint by, so its glass is simply more opaque as it is stronger.
    let alpha = |entry: &Entry| if is_opaque { u8::MAX } else { byte(0.2 + 0.5 * entry.strength) };
    set(TextureParam::ALBEDO, &|it| [it.color[0], it.color[1], it.color[2], alpha(it)]);
    for param in [TextureParam::ROUGHNESS, TextureParam::METALLIC] {
        set(param, &|it| [byte(it.roughness), byte(it.strength_as(Kind::Metal)), 0, u8::MAX]);
    }
    let glows = palette.entries().iter().map(|entry| entry.strength_as(Kind::Emissive));
    let brightest = glows.fold(0.0, f32::max);
    if is_opaque && brightest > 0.0 {
        set(TextureParam::EMISSION, &|entry| {
            let Vec3 { x, y, z } = entry.linear() * entry.strength_as(Kind::Emissive) / brightest;
            let Color { r, g, b, a } = Color::from_rgb(x, y, z).linear_to_srgb();
            [r, g, b, a].map(byte)
        });
        material.set_feature(Feature::EMISSION, true);
        material.set_emission_energy_multiplier(brightest);
    }
    material.set_texture_filter(TextureFilter::NEAREST);
    material.set_metallic(1.0);
    material.set_metallic_texture_channel(TextureChannel::GREEN);
    material.set_transparency(if is_opaque { Transparency::DISABLED } else { Transparency::ALPHA });
    material
}
