//! How a type looks, as plain values.

use std::rc::Rc;

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use quarry_voxel::Swatch;
use quarry_world::HasPlaceholder;

use super::art::{BuiltInTexture, PLACEHOLDER};
use super::pattern;
use crate::convert::{self, ToEngine};

/// The look of each type but air, in the order of their ids.
pub type Appearances = Rc<[Appearance]>;

#[derive(Clone, PartialEq)]
pub struct Appearance {
    pub color: Color,
    pub emission: Color,
    /// The top, the sides and the bottom.
    pub faces: [Option<FaceTexture>; 3],
}

impl Appearance {
    pub(super) fn built_in(name: &str) -> Self {
        let faces = BuiltInTexture::of(name).map(|art| art.map(FaceTexture::BuiltIn));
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
            Self::BuiltIn(art) => art.paint(),
        }
    }

    /// Its longer side, in pixels.
    pub fn side(&self) -> usize {
        self.own_texture().map_or(pattern::SIDE, |it| it.get_width().max(it.get_height())) as usize
    }

    /// Its texture, unless it is built in.
    pub fn own_texture(&self) -> Option<Gd<Texture2D>> {
        if let Self::Texture(texture) = self { Some(texture.clone()) } else { None }
    }

    pub(super) fn texture(&self) -> Option<Gd<Texture2D>> {
        match self {
            Self::Texture(texture) => Some(texture.clone()),
            Self::BuiltIn(art) => ImageTexture::create_from_image(&art.paint()?).map(Gd::upcast),
        }
    }
}

fn image_of(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    // The engine cannot cut a region from a compressed picture.
    if let Ok(part) = texture.clone().try_cast::<AtlasTexture>()
        && let Some(atlas) = part.get_atlas().filter(|_| part.get_region().has_area())
    {
        let whole = convert::plain_image(&image_of(&atlas)?, Format::RGBA8)?;
        return whole.get_region(part.get_region().to_rect2i());
    }
    texture.get_image()
}
