//! Pictures of any size and format, as the layers of one texture array.
//!
//! A picture with a layer to itself tiles by wrapping, and its mipmaps hold nothing of any other.
//! Past the layers that graphics cards allow, several share one as a grid, and the shader keeps each
//! lookup within its own square.

use godot::classes::image::{AlphaMode, Format, Interpolation};
use godot::classes::{Image, Texture2DArray};
use godot::prelude::*;

use crate::catalog::FaceTexture;
use crate::convert;

const MAX_LAYERS: usize = 2048;
const MAX_SIDE: usize = 1024;
/// Pictures are scaled down until they fit in this many pixels: 256 MB, before mipmaps.
const MAX_PIXELS: usize = 64 << 20;

pub struct TextureArray {
    pub texture: Gd<Texture2DArray>,
    /// How many pictures lie along a layer's side.
    pub across: i32,
}

impl TextureArray {
    /// FaceTexture 0 is white, and the given ones follow. So is any whose pixels cannot be read.
    pub fn new(pictures: &[FaceTexture]) -> Self {
        let count = pictures.len() + 1;
        let mut across = 1;
        while count > MAX_LAYERS * across * across {
            across *= 2;
        }
        let mut side = pictures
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
            [None].into_iter().chain(pictures.iter().map(|picture| square(picture, side as i32)));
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

fn square(picture: &FaceTexture, side: i32) -> Option<Gd<Image>> {
    let mut image = convert::plain_image(&picture.image()?, Format::RGBA8)?;
    // Otherwise the colour under a hole would show at its edge in smaller mipmaps.
    if image.detect_alpha() != AlphaMode::NONE {
        image.fix_alpha_edges();
    }
    let shrinks = image.get_width().max(image.get_height()) > side;
    let filter = if shrinks { Interpolation::TRILINEAR } else { Interpolation::NEAREST };
    image.resize_ex(side, side).interpolation(filter).done();
    Some(image)
}
