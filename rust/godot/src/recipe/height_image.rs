//! An `Image` property, with the heights that were read from it when it was set.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use quarry_terrain::{Raster, Samples};

use super::images;
use super::mirror::Mirror;
use crate::api_error::ApiResult;
use crate::property::derived_property;

type OptionalImage = Option<Gd<Image>>;

pub struct HeightImage {
    image: OptionalImage,
    heights: ApiResult<Option<Raster>>,
}

fn read(image: &Gd<Image>) -> ApiResult<Raster> {
    let values = images::pixels("height_map", image, Format::RF)?.to_float32_array();
    let steps =
        || values.as_slice().iter().map(|fraction| (fraction * f32::from(u16::MAX)).round());
    // A map from 0 to 1 has 16 bits, which released worlds depend on.
    let samples = match steps().any(|step| step < 0.0 || step > u16::MAX.into()) {
        true => Samples::Floats(values.to_vec()),
        false => Samples::Words(steps().map(|step| step as u16).collect()),
    };
    Ok(Raster::new(image.get_width() as usize, samples))
}

impl Mirror<Option<Raster>> for HeightImage {
    fn from_plain(heights: &Option<Raster>) -> Self {
        Self { image: None, heights: Ok(heights.clone()) }
    }

    fn to_plain(&self) -> ApiResult<Option<Raster>> {
        self.heights.clone()
    }
}

derived_property!(HeightImage as OptionalImage);

impl HeightImage {
    fn new(image: OptionalImage) -> Self {
        Self { heights: image.as_ref().map(read).transpose(), image }
    }

    fn get(&self) -> OptionalImage {
        self.image.clone().or_else(|| images::to_image(self.heights.as_ref().ok()?.as_ref()?))
    }
}
