//! The texture from which shaders read each type's appearance. `types.gdshaderinc` describes its pixels.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use quarry_voxel::Transparency;

use super::layers::LayerSource;
use super::texture_arrays::TextureArrays;
use crate::catalog::Appearance;

/// Pixels in a row: 256 entries of six each.
const WIDTH: usize = 6 * 256;

/// Returns the palette's entries: one for each type, and then one for each material of their meshes.
pub fn entries(types: &[Appearance]) -> impl Iterator<Item = &Appearance> {
    types.iter().chain(types.iter().flat_map(|it| &it.materials))
}

/// Returns the palette of some types, whose textures are in some arrays.
pub fn texture(types: &[Appearance], arrays: &TextureArrays) -> Option<Gd<ImageTexture>> {
    let mut pixels = Vec::new();
    let mut next_material = types.len() + 1;
    for appearance in entries(types) {
        let sources = LayerSource::all_of(appearance);
        let [top, side, bottom, front, relief, orm] =
            sources.each_ref().map(|it| arrays.code_of(it.as_ref()));
        // The side of a grass block has a fringe of turf, which would draw stripes on a smooth slope.
        let is_fringed = sources[1].as_ref().is_some_and(|side| arrays.is_fringed(side));
        let steep = if is_fringed && bottom != top { bottom } else { side };
        let first_material = if appearance.materials.is_empty() { 0 } else { next_material };
        next_material += appearance.materials.len();
        let least_alpha = match appearance.transparency {
            Transparency::Opaque => 0.0,
            Transparency::Cutout => 0.5,
            Transparency::Blended => 0.02,
        };
        let layout = appearance.layout;
        pixels.extend([
            appearance.color.srgb_to_linear(),
            appearance.emission.srgb_to_linear(),
            Color::from_rgba(top, side, bottom, front),
            Color::from_rgba(
                first_material as f32,
                least_alpha,
                appearance.current_speed,
                appearance.biome_tint.into(),
            ),
            Color::from_rgba(relief, orm, steep, appearance.maps.normal.is_some().into()),
            Color::from_rgba(
                layout.size,
                layout.frames.into(),
                layout.frame_time,
                f32::from(layout.filter as u8),
            ),
        ]);
    }
    let height = pixels.len().div_ceil(WIDTH);
    pixels.resize(WIDTH * height, Color::BLACK);
    let bytes = PackedColorArray::from(pixels).to_byte_array();
    ImageTexture::create_from_image(&Image::create_from_data(
        WIDTH as i32,
        height as i32,
        false,
        Format::RGBAF,
        &bytes,
    )?)
}
