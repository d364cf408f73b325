//! A voxel type's colours and textures, as plain values.

use std::rc::Rc;

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use quarry_voxel::Swatch;
use quarry_world::HasPlaceholder;

use super::built_in::{BuiltInTexture, PLACEHOLDER};
use super::noise;
use crate::convert::{self, ToEngine};

/// The appearance of each type except air, in the order of their ids.
pub type Appearances = Rc<[Appearance]>;

#[derive(Clone, PartialEq)]
pub struct Appearance {
    pub color: Color,
    pub emission: Color,
    /// The textures of the top, the sides and the bottom.
    pub faces: [Option<FaceTexture>; 3],
}

impl Appearance {
    pub(super) fn built_in(name: &str) -> Self {
        let faces = BuiltInTexture::of(name).map(|texture| texture.map(FaceTexture::BuiltIn));
        let color = Swatch::named(name).map_or(Color::WHITE, |swatch| swatch.0.to_engine());
        Self { color, emission: Color::BLACK, faces }
    }
}

impl HasPlaceholder for Appearance {
    fn placeholder() -> Self {
        Self::built_in(PLACEHOLDER)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum FaceTexture {
    Texture(Gd<Texture2D>),
    BuiltIn(BuiltInTexture),
}

impl FaceTexture {
    pub fn image(&self) -> Option<Gd<Image>> {
        match self {
            Self::Texture(texture) => image_of(texture),
            Self::BuiltIn(built_in) => built_in.paint(),
        }
    }

    /// Returns the texture's longer side, in pixels.
    pub fn side(&self) -> usize {
        self.own_texture().map_or(noise::SIDE, |it| it.get_width().max(it.get_height())) as usize
    }

    /// Returns the user's texture resource, or `None` for a built-in texture.
    pub fn own_texture(&self) -> Option<Gd<Texture2D>> {
        if let Self::Texture(texture) = self { Some(texture.clone()) } else { None }
    }

    pub(super) fn texture(&self) -> Option<Gd<Texture2D>> {
        match self {
            Self::Texture(texture) => Some(texture.clone()),
            Self::BuiltIn(built_in) => {
                ImageTexture::create_from_image(&built_in.paint()?).map(Gd::upcast)
            }
        }
    }
}

fn image_of(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    // The engine cannot cut a region from a compressed image.
    if let Ok(part) = texture.clone().try_cast::<AtlasTexture>()
        && let Some(atlas) = part.get_atlas().filter(|_| part.get_region().has_area())
    {
        let whole = convert::plain_image(&image_of(&atlas)?, Format::RGBA8)?;
        return whole.get_region(part.get_region().to_rect2i());
    }
    texture.get_image()
}
