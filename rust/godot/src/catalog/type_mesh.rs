//! One block of a type as an ordinary mesh with standard materials.

use std::collections::BTreeMap;

use godot::classes::base_material_3d::{
    Feature, Flags, TextureFilter, TextureParam, Transparency as Alpha,
};
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImageTexture, Mesh, StandardMaterial3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use quarry_voxel::{BlockModel, Connections, FaceVertex, Orientation, SHAPE_STEPS, TextureSlot};
use quarry_voxel::{Transparency, TypeInfo};

use super::Appearance;
use crate::convert::{ToEngine, plain_image};

/// Builds the mesh of an upright block, centred on its cell of `side` metres. A fence or a pane runs along x.
pub fn type_mesh(info: &TypeInfo, appearance: &Appearance, side: f64) -> Gd<Mesh> {
    let model = BlockModel::new(&info.shape, &[], Orientation::UPRIGHT, Connections::STRAIGHT);
    // Slots that look the same share a surface.
    let first_alike = |slot: TextureSlot| {
        let mut sides = (0..TextureSlot::FIRST_MATERIAL.0).map(TextureSlot);
        let is_alike = |other: &TextureSlot| appearance.texture(*other) == appearance.texture(slot);
        sides.find(is_alike).filter(|_| slot < TextureSlot::FIRST_MATERIAL).unwrap_or(slot)
    };
    let mut surfaces = BTreeMap::<TextureSlot, Vec<FaceVertex>>::new();
    for face in model.drawn.faces() {
        let corners = [0, 1, 2, 0, 2, 3].into_iter().take(3 * face.triangles().count());
        surfaces
            .entry(first_alike(face.slot))
            .or_default()
            .extend(corners.map(|at| face.vertices[at]));
    }
    let mut mesh = ArrayMesh::new_gd();
    for (slot, vertices) in surfaces {
        let place =
            |it: &FaceVertex| (it.position.as_dvec3() / f64::from(SHAPE_STEPS) - 0.5) * side;
        let positions = vertices.iter().map(|it| place(it).to_engine());
        let normals = vertices.iter().map(|it| it.normal.as_dvec3().to_engine());
        let uvs = vertices.iter().map(|it| Vector2::new(it.uv.x, it.uv.y));
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(ArrayType::VERTEX.to_index(), &PackedVector3Array::from_iter(positions));
        arrays.set(ArrayType::NORMAL.to_index(), &PackedVector3Array::from_iter(normals));
        arrays.set(ArrayType::TEX_UV.to_index(), &PackedVector2Array::from_iter(uvs));
        let surface = mesh.get_surface_count();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        mesh.surface_set_material(surface, &material(appearance, slot));
    }
    mesh.upcast()
}

fn material(appearance: &Appearance, slot: TextureSlot) -> Gd<StandardMaterial3D> {
    let image = appearance.texture(slot).and_then(|it| plain_image(&it.image()?, Format::RGBA8));
    let texture = image.and_then(|mut image| {
        image.fix_alpha_edges();
        image.generate_mipmaps();
        ImageTexture::create_from_image(&image)
    });
    let Appearance { color, emission, transparency, .. } = *appearance.of_slot(slot);
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(color);
    material.set_texture(TextureParam::ALBEDO, texture.as_ref());
    material.set_texture_filter(TextureFilter::NEAREST_WITH_MIPMAPS);
    material.set_flag(Flags::USE_TEXTURE_REPEAT, slot >= TextureSlot::FIRST_MATERIAL);
    material.set_specular(0.1);
    material.set_transparency(match transparency {
        Transparency::Opaque => Alpha::DISABLED,
        Transparency::Cutout => Alpha::ALPHA_SCISSOR,
        Transparency::Blended => Alpha::ALPHA,
    });
    if emission != Color::BLACK {
        material.set_feature(Feature::EMISSION, true);
        material.set_emission(emission);
        if texture.is_some() {
            material.set_texture(TextureParam::EMISSION, texture.as_ref());
            material.set_emission_operator(
                godot::classes::base_material_3d::EmissionOperator::MULTIPLY,
            );
        }
    }
    material
}
