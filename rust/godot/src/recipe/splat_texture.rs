//! A `Texture2D` property, with the weights that were read from its channels.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Texture2D};
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_terrain::{Raster, Samples};

use super::images::{self, CachedImage};
use super::mirror::Mirror;
use crate::api_error::ApiResult;
use crate::property::derived_property;

const NAME: &str = "splat_map";

pub enum SplatTexture {
    Set(Gd<Texture2D>, Mutex<CachedImage<Vec<Raster>>>),
    /// The channels from a world's file, of which there may be none.
    Stored(Vec<Raster>),
}

derived_property!(SplatTexture as Option<Gd<Texture2D>>);

impl SplatTexture {
    fn new(texture: Option<Gd<Texture2D>>) -> Self {
        texture.map_or(Self::Stored(Vec::new()), |it| Self::Set(it, Mutex::default()))
    }

    fn get(&self) -> Option<Gd<Texture2D>> {
        match self {
            Self::Set(texture, _) => Some(texture.clone()),
            Self::Stored(channels) => {
                ImageTexture::create_from_image(&to_image(channels)?).map(Gd::upcast)
            }
        }
    }
}

/// Returns an image's red, green and blue, and its alpha unless it is opaque.
fn read(image: &Gd<Image>) -> ApiResult<Vec<Raster>> {
    let pixels = images::pixels(NAME, image, Format::RGBA8)?;
    let pixels = pixels.as_slice().as_chunks::<4>().0;
    let channel = |index: usize| {
        Raster::new(
            image.get_width() as usize,
            Samples::Bytes(pixels.iter().map(|it| it[index]).collect()),
        )
    };
    let is_opaque = pixels.iter().all(|it| it[3] == u8::MAX);
    Ok((0..if is_opaque { 3 } else { 4 }).map(channel).collect())
}

fn to_image(channels: &[Raster]) -> Option<Gd<Image>> {
    let size = channels.first()?.size().as_ivec2();
    let mut pixels = vec![[0, 0, 0, u8::MAX]; size.element_product() as usize];
    for (index, channel) in channels.iter().enumerate() {
        pixels
            .iter_mut()
            .zip(channel.values())
            .for_each(|(it, value)| it[index] = (value * 255.0).round() as u8);
    }
    Image::create_from_data(size.x, size.y, false, Format::RGBA8, &pixels.as_flattened().into())
}

impl Mirror<Vec<Raster>> for SplatTexture {
    fn from_plain(channels: &Vec<Raster>) -> Self {
        Self::Stored(channels.clone())
    }

    fn to_plain(&self) -> ApiResult<Vec<Raster>> {
        match self {
            Self::Set(texture, cache) => cache.lock().get(NAME, &texture.clone().upcast(), read),
            Self::Stored(channels) => Ok(channels.clone()),
        }
    }
}
