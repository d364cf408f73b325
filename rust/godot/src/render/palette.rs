//! The texture from which shaders read each type's appearance. `types.gdshaderinc` describes its pixels.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use quarry_voxel::{TextureSlot, Transparency};
use rustc_hash::FxHashMap;

use crate::catalog::{Appearance, FaceTexture};

/// Pixels in a row: 256 entries of four each.
const WIDTH: usize = 4 * 256;

pub struct Palette {
    pub texture: Option<Gd<ImageTexture>>,
    /// The textures that it refers to, whose indices count from 1.
    pub textures: Vec<FaceTexture>,
}

impl Palette {
    /// Returns an entry for each type, and then one for each material of their meshes.
    pub fn of(types: &[Appearance]) -> Self {
        let mut textures = Vec::new();
        let mut indices = FxHashMap::default();
        let mut pixels = Vec::new();
        let mut next_material = types.len() + 1;
        for appearance in types.iter().chain(types.iter().flat_map(|it| &it.materials)) {
            let slots =
                [TextureSlot::TOP, TextureSlot::SIDE, TextureSlot::BOTTOM, TextureSlot::FRONT];
            let [top, side, bottom, front] = slots.map(|slot| {
                appearance.texture(slot).map_or(0.0, |texture| {
                    *indices.entry(texture).or_insert_with(|| {
                        textures.push(texture.clone());
                        textures.len() as f32
                    })
                })
            });
            let first_material = if appearance.materials.is_empty() { 0 } else { next_material };
            next_material += appearance.materials.len();
            let least_alpha = match appearance.transparency {
                Transparency::Opaque => 0.0,
                Transparency::Cutout => 0.5,
                Transparency::Blended => 0.02,
            };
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
            ]);
        }
        let height = pixels.len().div_ceil(WIDTH);
        pixels.resize(WIDTH * height, Color::BLACK);
        let bytes = PackedColorArray::from(pixels).to_byte_array();
        let image =
            Image::create_from_data(WIDTH as i32, height as i32, false, Format::RGBAF, &bytes);
        Self { texture: image.and_then(|it| ImageTexture::create_from_image(&it)), textures }
    }
}
