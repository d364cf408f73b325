//! The overlay that shows a chunk's damage. It exists only while a cube of that chunk is damaged.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ShaderMaterial};
use godot::prelude::*;
use quarry_voxel::CHUNK;

use super::materials::Materials;

/// One chunk's overlay material, and the texture that holds each cell's crack stage.
pub struct Cracks {
    material: Gd<ShaderMaterial>,
    texture: Gd<ImageTexture>,
    stages: PackedByteArray,
}

impl Cracks {
    pub fn new(materials: &mut Materials) -> Self {
        let mut material = materials.cracks();
        let texture = ImageTexture::new_gd();
        material.set_shader_parameter("stages", &texture.to_variant());
        Self { material, texture, stages: PackedByteArray::new() }
    }

    pub fn material(&self) -> Rid {
        self.material.get_rid()
    }

    /// Returns the crack stage of each cell.
    pub fn stages(&self) -> &[u8] {
        self.stages.as_slice()
    }

    pub fn set_stages(&mut self, stages: &[u8]) {
        let is_first = std::mem::replace(&mut self.stages, stages.into()).is_empty();
        match Image::create_from_data(CHUNK * CHUNK, CHUNK, false, Format::R8, &self.stages) {
            Some(image) if is_first => self.texture.set_image(&image),
            Some(image) => self.texture.update(&image),
            None => {}
        }
    }
}
