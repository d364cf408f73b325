//! Packs textures of any size and format into the layers of one texture array.
//!
//! A texture with a layer to itself tiles by wrapping, and no other texture bleeds into its
//! mipmaps. With more textures than graphics cards allow layers, each layer becomes an atlas, and
//! the shader keeps each lookup within its own square.

use godot::classes::image::{AlphaMode, Format, Interpolation};
use godot::classes::{Image, Texture2DArray};
use godot::prelude::*;

use crate::catalog::FaceTexture;
use crate::convert;

const MAX_LAYERS: usize = 2048;
const MAX_SIDE: usize = 1024;
/// Textures are scaled down until all of them fit in this many pixels: 256 MB, before mipmaps.
const MAX_PIXELS: usize = 64 << 20;

pub struct TextureArray {
    pub texture: Gd<Texture2DArray>,
    /// The number of textures along one side of a layer.
    pub across: i32,
}

impl TextureArray {
    /// Builds the array. Index 0 is white, and the given textures follow. A texture whose pixels
    /// cannot be read is white too.
    pub fn new(textures: &[FaceTexture]) -> Self {
        let count = textures.len() + 1;
        let mut across = 1;
        while count > MAX_LAYERS * across * across {
            across *= 2;
        }
        let mut side = textures
            .iter()
            .map(FaceTexture::side)
            .max()
            .unwrap_or(1)
            .next_power_of_two()
            .min(MAX_SIDE);
        while count * side * side > MAX_PIXELS {
            side /= 2;
        }
        let mut squares =
            [None].into_iter().chain(textures.iter().map(|texture| square(texture, side as i32)));
        let layer = |_| {
            let mut layer = Image::create_empty(
                (side * across) as i32,
                (side * across) as i32,
                false,
                Format::RGBA8,
            )?;
            layer.fill(Color::WHITE);
            for (at, square) in squares.by_ref().take(across * across).enumerate() {
                if let Some(square) = square {
                    let corner =
                        Vector2i::new((at % across) as i32, (at / across) as i32) * side as i32;
                    layer.blit_rect(
                        &square,
                        Rect2i::new(Vector2i::ZERO, square.get_size()),
                        corner,
                    );
                }
            }
            layer.generate_mipmaps();
            Some(layer)
        };
        let mut texture = Texture2DArray::new_gd();
        texture
            .create_from_images(&(0..count.div_ceil(across * across)).filter_map(layer).collect());
        Self { texture, across: across as i32 }
    }
}

/// Returns a texture's image resized to a square, if its pixels can be read.
fn square(texture: &FaceTexture, side: i32) -> Option<Gd<Image>> {
    let mut image = convert::plain_image(&texture.image()?, Format::RGBA8)?;
    // Without this, the colour of transparent pixels would bleed into a hole's edge in smaller
    // mipmaps.
    if image.detect_alpha() != AlphaMode::NONE {
        image.fix_alpha_edges();
    }
    let shrinks = image.get_width().max(image.get_height()) > side;
    let filter = if shrinks { Interpolation::TRILINEAR } else { Interpolation::NEAREST };
    image.resize_ex(side, side).interpolation(filter).done();
    Some(image)
}
