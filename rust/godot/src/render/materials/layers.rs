//! From a type's textures, of any size and format, to the square images that a texture array takes.

use godot::classes::image::{AlphaMode, Format, Interpolation};
use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use quarry_voxel::TextureSlot;

use crate::catalog::{Appearance, FaceTexture};
use crate::convert;

/// A texture is fringed if the mean colours of its upper and lower quarters differ by this much in some channel.
const FRINGE_CONTRAST: f32 = 0.06;

/// What one layer of an array is made from, or one for each frame of an animation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LayerSource {
    content: Content,
    /// How many frames a texture has if it is taller than it is wide.
    strip_frames: u16,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Content {
    /// A face's colours, or an ORM map.
    Color(FaceTexture),
    /// A normal map's x and y in red and green, and a height map in blue. Either may be missing.
    Relief([Option<FaceTexture>; 2]),
}

impl LayerSource {
    pub fn color(texture: FaceTexture, strip_frames: u16) -> Self {
        Self { content: Content::Color(texture), strip_frames }
    }

    /// Returns a type's top, sides, bottom, front, relief and ORM map.
    pub fn all_of(appearance: &Appearance) -> [Option<Self>; 6] {
        let strip_frames = appearance.layout.frames;
        let slots = [TextureSlot::TOP, TextureSlot::SIDE, TextureSlot::BOTTOM, TextureSlot::FRONT];
        let [top, side, bottom, front] =
            slots.map(|slot| Some(Self::color(appearance.texture(slot)?.clone(), strip_frames)));
        let map = |texture: &Option<Gd<Texture2D>>| texture.clone().map(FaceTexture::Texture);
        let maps = [map(&appearance.maps.normal), map(&appearance.maps.height)];
        let relief =
            (maps != [None, None]).then(|| Self { content: Content::Relief(maps), strip_frames });
        [
            top,
            side,
            bottom,
            front,
            relief,
            map(&appearance.maps.orm).map(|it| Self::color(it, strip_frames)),
        ]
    }

    fn textures(&self) -> impl Iterator<Item = &FaceTexture> {
        match &self.content {
            Content::Color(texture) => [Some(texture), None],
            Content::Relief(maps) => maps.each_ref().map(Option::as_ref),
        }
        .into_iter()
        .flatten()
    }

    /// Returns the game's resources that it is made from.
    pub fn resources(&self) -> impl Iterator<Item = InstanceId> {
        self.textures().filter_map(FaceTexture::own_texture).map(|it| it.instance_id())
    }

    fn frames_of(&self, size: Vector2i) -> i32 {
        if size.y > size.x { i32::from(self.strip_frames).min(size.y) } else { 1 }
    }

    /// Returns how many layers it takes.
    pub fn frames(&self) -> usize {
        let is_strip = self.textures().any(|it| self.frames_of(it.size()) > 1);
        if is_strip { self.strip_frames.into() } else { 1 }
    }

    /// Returns the side of the least square with a power of two that holds a frame.
    pub fn side(&self) -> usize {
        let longest = |size: Vector2i| size.x.max(size.y / self.frames_of(size)).max(1) as usize;
        self.textures().map(|it| longest(it.size())).max().unwrap_or(1).next_power_of_two()
    }

    /// Returns each frame as a square. A texture whose pixels cannot be read is white, or flat.
    pub fn squares(&self, side: i32) -> Vec<Gd<Image>> {
        let frames = |texture: Option<&FaceTexture>, blank: Color| {
            let whole = texture.and_then(|it| convert::plain_image(&it.image()?, Format::RGBA8));
            let square = |frame| whole.as_ref().and_then(|it| self.square(it, frame as i32, side));
            Vec::from_iter(
                (0..self.frames())
                    .filter_map(|frame| square(frame).or_else(|| filled(side, blank))),
            )
        };
        match &self.content {
            Content::Color(texture) => frames(Some(texture), Color::WHITE),
            Content::Relief(maps) => {
                let [normals, heights] = maps
                    .each_ref()
                    .map(|it| frames(it.as_ref(), Color::from_rgba8(128, 128, 128, 255)));
                normals
                    .iter()
                    .zip(&heights)
                    .filter_map(|(normal, height)| relief(normal, height))
                    .collect()
            }
        }
    }

    fn square(&self, whole: &Gd<Image>, frame: i32, side: i32) -> Option<Gd<Image>> {
        let frames = self.frames_of(whole.get_size());
        let size = Vector2i::new(whole.get_width(), whole.get_height() / frames);
        let mut image =
            whole.get_region(Rect2i::new(Vector2i::new(0, frame % frames * size.y), size))?;
        // Without this, the colour of transparent pixels would bleed into a hole's edge in smaller mipmaps.
        if image.detect_alpha() != AlphaMode::NONE {
            image.fix_alpha_edges();
        }
        let filter = match size.x.max(size.y) {
            longest if longest > side => Interpolation::TRILINEAR,
            _ if side as usize > super::texture_arrays::PIXEL_ART_SIDE => Interpolation::BILINEAR,
            _ => Interpolation::NEAREST,
        };
        image.resize_ex(side, side).interpolation(filter).done();
        Some(image)
    }
}

pub fn filled(side: i32, color: Color) -> Option<Gd<Image>> {
    let mut image = Image::create_empty(side, side, false, Format::RGBA8)?;
    image.fill(color);
    Some(image)
}

fn relief(normal: &Gd<Image>, height: &Gd<Image>) -> Option<Gd<Image>> {
    let mut bytes = normal.get_data();
    let heights = height.get_data();
    let pixels = bytes.as_mut_slice().as_chunks_mut::<4>().0.iter_mut();
    pixels
        .zip(heights.as_slice().as_chunks::<4>().0)
        .for_each(|(pixel, height)| pixel[2] = height[0]);
    Image::create_from_data(normal.get_width(), normal.get_height(), false, Format::RGBA8, &bytes)
}

/// Returns whether a square's upper edge has another colour than its lower one, so that it is no use repeating upwards.
pub fn is_fringed(square: &Gd<Image>) -> bool {
    let side = square.get_width();
    let mean = |first_row: i32| {
        let places =
            (0..64).map(|at| Vector2i::new(at % 16 * side / 16, first_row + at / 16 * side / 16));
        places.fold(Color::TRANSPARENT_BLACK, |sum, place| sum + square.get_pixelv(place))
            * (1.0 / 64.0)
    };
    let Color { r, g, b, .. } = mean(0) - mean(side * 3 / 4);
    r.abs().max(g.abs()).max(b.abs()) > FRINGE_CONTRAST
}
