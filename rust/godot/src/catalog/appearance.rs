//! A voxel type's colours and textures, as plain values.

use std::rc::Rc;

use godot::classes::image::Format;
use godot::classes::{AtlasTexture, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use quarry_light::Optics;
use quarry_textures::{BuiltInTexture, PLACEHOLDER, SIDE};
use quarry_voxel::{Swatch, TextureSlot, Transparency};
use quarry_world::HasPlaceholder;

use crate::convert::{self, ToEngine};

/// The appearance of each type except air, in the order of their ids.
pub type Appearances = Rc<[Appearance]>;

#[derive(Clone, PartialEq)]
pub struct Appearance {
    pub color: Color,
    pub emission: Color,
    pub transparency: Transparency,
    pub biome_tint: bool,
    pub optics: Optics,
    /// How many cells a second a liquid's current moves.
    pub current_speed: f32,
    /// The textures that were given for the top, the sides, the bottom and the front.
    pub faces: [Option<FaceTexture>; 4],
    pub maps: Maps,
    pub layout: TextureLayout,
    /// The appearance of each material of the type's mesh, if it has one.
    pub materials: Vec<Appearance>,
}

/// The textures that say what a type's surface is like, besides its colour.
#[derive(Clone, Default, PartialEq)]
pub struct Maps {
    pub normal: Option<Gd<Texture2D>>,
    pub orm: Option<Gd<Texture2D>>,
    pub height: Option<Gd<Texture2D>>,
}

/// How a type's textures repeat, move and are filtered.
#[derive(Clone, Copy, PartialEq)]
pub struct TextureLayout {
    /// Cells in one repeat.
    pub size: f32,
    pub frames: u16,
    /// Seconds.
    pub frame_time: f32,
    pub filter: TextureFilter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextureFilter {
    Auto,
    Nearest,
    Linear,
}

impl Default for TextureLayout {
    fn default() -> Self {
        Self { size: 1.0, frames: 1, frame_time: 0.2, filter: TextureFilter::Auto }
    }
}

impl Appearance {
    pub fn has_maps(&self) -> bool {
        self.maps != Maps::default()
    }

    pub(super) fn built_in(name: &str, transparency: Transparency) -> Self {
        let [top, side, bottom] = BuiltInTexture::of(name).map(|it| it.map(FaceTexture::BuiltIn));
        let color = Swatch::named(name).map_or(Color::WHITE, |swatch| swatch.0.to_engine());
        let faces = [top, side, bottom, None];
        Self {
            color,
            emission: Color::BLACK,
            transparency,
            biome_tint: false,
            optics: Optics::PLAIN,
            current_speed: 0.0,
            faces,
            maps: Maps::default(),
            layout: TextureLayout::default(),
            materials: Vec::new(),
        }
    }

    /// Returns the appearance of the faces in a slot: a material's, or else the type's own.
    pub fn of_slot(&self, slot: TextureSlot) -> &Self {
        let material = slot.0.checked_sub(TextureSlot::FIRST_MATERIAL.0);
        material.and_then(|index| self.materials.get(usize::from(index))).unwrap_or(self)
    }

    /// Returns the texture that a slot shows. A face with none takes the sides', or else any other's.
    pub fn texture(&self, slot: TextureSlot) -> Option<&FaceTexture> {
        let faces = &self.of_slot(slot).faces;
        let order =
            [slot, TextureSlot::SIDE, TextureSlot::TOP, TextureSlot::BOTTOM, TextureSlot::FRONT];
        order.into_iter().find_map(|slot| faces.get(usize::from(slot.0))?.as_ref())
    }
}

impl HasPlaceholder for Appearance {
    fn placeholder() -> Self {
        Self::built_in(PLACEHOLDER, Transparency::Opaque)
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
            Self::BuiltIn(built_in) => {
                Image::create_from_data(SIDE, SIDE, false, Format::RGBA8, &built_in.paint().into())
            }
        }
    }

    /// Returns the texture's size, in pixels.
    pub fn size(&self) -> Vector2i {
        let size_of = |it: Gd<Texture2D>| Vector2i::new(it.get_width(), it.get_height());
        self.own_texture().map_or(Vector2i::splat(SIDE), size_of)
    }

    /// Returns the user's texture resource, or `None` for a built-in texture.
    pub fn own_texture(&self) -> Option<Gd<Texture2D>> {
        if let Self::Texture(texture) = self { Some(texture.clone()) } else { None }
    }

    pub(super) fn texture(&self) -> Option<Gd<Texture2D>> {
        match self {
            Self::Texture(texture) => Some(texture.clone()),
            Self::BuiltIn(_) => ImageTexture::create_from_image(&self.image()?).map(Gd::upcast),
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
