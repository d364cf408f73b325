//! Reading images and textures into rasters, and back.

use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use quarry_terrain::Raster;

use super::listener::Listener;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert;

/// Returns the pixels of an image in a format. `name` is the image's name in an error.
pub fn pixels(name: &str, image: &Gd<Image>, format: Format) -> ApiResult<PackedByteArray> {
    let sides = 1..=Raster::MAX_SIDE as i32;
    api_error::within(&format!("{name}'s width"), image.get_width(), sides.clone())?;
    api_error::within(&format!("{name}'s height"), image.get_height(), sides)?;
    let plain = convert::plain_image(image, format);
    Ok(plain
        .ok_or_else(|| ApiError::invalid(format_args!("{name} cannot be decompressed")))?
        .get_data())
}

/// Builds an image from values that came from a world's file.
pub fn to_image(raster: &Raster) -> Option<Gd<Image>> {
    let bytes = PackedFloat32Array::from_iter(raster.values()).to_byte_array();
    let size = raster.size().as_ivec2();
    Image::create_from_data(size.x, size.y, false, Format::RF, &bytes)
}

/// What has been read from an image or a texture. It is kept until that resource emits `changed`.
pub struct CachedImage<T> {
    listener: Listener,
    /// The count of changes when the image was read, and the result.
    result: Option<(u64, ApiResult<T>)>,
}

impl<T> Default for CachedImage<T> {
    fn default() -> Self {
        Self { listener: Listener::default(), result: None }
    }
}

impl<T: Clone> CachedImage<T> {
    /// Returns what `read` makes of a resource, which must be the same one each time.
    pub fn get(
        &mut self,
        name: &str,
        source: &Gd<Resource>,
        read: impl FnOnce(&Gd<Image>) -> ApiResult<T>,
    ) -> ApiResult<T> {
        self.listener.listen([source.instance_id()]);
        let changes = self.listener.changes();
        self.result.take_if(|(read_at, _)| *read_at != changes);
        let read = || {
            let of_texture = |it: Gd<Resource>| it.try_cast::<Texture2D>().ok()?.get_image();
            let image = source.clone().try_cast::<Image>().map_or_else(of_texture, Some);
            let missing =
                || ApiError::invalid(format_args!("{name} has no image, or has not made it yet"));
            read(&image.ok_or_else(missing)?)
        };
        self.result.get_or_insert_with(|| (changes, read())).1.clone()
    }
}
