//! An `Image` property, with the heights that were read from it when it was set.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};
use quarry_terrain::HeightMap;

use super::mirror::Mirror;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert;
use crate::property::note_change;

const MAX_SIDE: i32 = 8192;

type OptionalImage = Option<Gd<Image>>;

pub struct HeightImage {
    image: OptionalImage,
    heights: ApiResult<Option<HeightMap>>,
}

fn read(image: &Gd<Image>) -> ApiResult<HeightMap> {
    let width = api_error::within("height_map's width", image.get_width(), 1..=MAX_SIDE)?;
    api_error::within("height_map's height", image.get_height(), 1..=MAX_SIDE)?;
    let floats = convert::plain_image(image, Format::RF);
    let floats = floats.ok_or_else(|| ApiError::invalid("height_map cannot be decompressed"))?;
    let floats = floats.get_data().to_float32_array();
    let samples =
        floats.as_slice().iter().map(|fraction| (fraction * f32::from(u16::MAX)).round() as u16);
    Ok(HeightMap::new(width as usize, samples.collect()))
}

/// Builds an image from heights that came from a world's file.
fn to_image(map: &HeightMap) -> OptionalImage {
    let fractions = map.samples().iter().map(|&sample| f32::from(sample) / f32::from(u16::MAX));
    let bytes = PackedFloat32Array::from_iter(fractions).to_byte_array();
    let width = map.width() as i32;
    let height = (map.samples().len() / map.width()) as i32;
    Image::create_from_data(width, height, false, Format::RF, &bytes)
}

impl Mirror<Option<HeightMap>> for HeightImage {
    fn from_plain(heights: &Option<HeightMap>) -> Self {
        Self { image: None, heights: Ok(heights.clone()) }
    }

    fn to_plain(&self) -> ApiResult<Option<HeightMap>> {
        self.heights.clone()
    }
}

impl GodotConvert for HeightImage {
    type Via = OptionalImage;

    fn godot_shape() -> GodotShape {
        OptionalImage::godot_shape()
    }
}

impl Var for HeightImage {
    type PubType = OptionalImage;

    fn var_get(field: &Self) -> OptionalImage {
        field.image.clone().or_else(|| to_image(field.heights.as_ref().ok()?.as_ref()?))
    }

    fn var_set(field: &mut Self, image: OptionalImage) {
        *field = Self { heights: image.as_ref().map(read).transpose(), image };
        note_change();
    }

    fn var_pub_get(field: &Self) -> OptionalImage {
        Self::var_get(field)
    }

    fn var_pub_set(field: &mut Self, image: OptionalImage) {
        Self::var_set(field, image);
    }
}

impl Export for HeightImage {}
