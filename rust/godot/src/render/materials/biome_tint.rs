//! The uniforms from which shaders work out a biome's tint. `biome_tint.gdshaderinc` describes them.

use glam::Vec2;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use quarry_terrain::BiomeMap;

pub const BIOME_UNIFORMS: [&str; 3] =
    ["quarry_biome_gradients", "quarry_biome_octaves", "quarry_biome_tints"];

/// The side of the table of tints, and the range of each climate field that it covers.
const TABLE_SIDE: i32 = 64;
const TABLE_RANGE: f32 = 1.5;

/// Returns the value of each of [`BIOME_UNIFORMS`].
pub fn uniforms(map: &BiomeMap) -> [Variant; 3] {
    let [temperature, humidity] = map.climate_fields();
    let gradients =
        temperature.gradients().iter().zip(humidity.gradients()).flat_map(|(&a, &b)| [a, b]);
    let gradients = Image::create_from_data(256, 256, false, Format::RG8, &gradients.collect());

    let octaves = [temperature, humidity].into_iter().flat_map(|field| &field.fractal.octaves);
    let octaves = octaves.map(|it| {
        Vector4::new(it.offset.x as f32, it.offset.y as f32, it.frequency.x as f32, it.weight)
    });

    let tint = |at: i32| {
        let pixel = Vec2::new((at % TABLE_SIDE) as f32, (at / TABLE_SIDE) as f32) + 0.5;
        let tint = map.tint((pixel / TABLE_SIDE as f32 - 0.5) * TABLE_RANGE);
        Color::from_rgb(tint.x, tint.y, tint.z).srgb_to_linear()
    };
    let pixels =
        PackedColorArray::from_iter((0..TABLE_SIDE * TABLE_SIDE).map(tint)).to_byte_array();
    let mut tints = Image::create_from_data(TABLE_SIDE, TABLE_SIDE, false, Format::RGBAF, &pixels);
    // Phones cannot filter full floats.
    tints.iter_mut().for_each(|image| image.convert(Format::RGBAH));

    let texture = |image: Option<Gd<Image>>| {
        image.and_then(|it| ImageTexture::create_from_image(&it)).to_variant()
    };
    [texture(gradients), PackedVector4Array::from_iter(octaves).to_variant(), texture(tints)]
}
