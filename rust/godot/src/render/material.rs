//! The built-in material: the addon's shader, and a texture of the catalog's colours.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Shader, ShaderMaterial};
use godot::prelude::*;
use quarry_voxel::{Catalog, TypeInfo};

const SHADER: &str = "res://addons/quarry/shaders/terrain.gdshader";

pub struct TerrainMaterial(Gd<ShaderMaterial>);

impl TerrainMaterial {
    pub fn new(catalog: &Catalog) -> Self {
        let mut material = ShaderMaterial::new_gd();
        // The engine has reported a shader that does not load, and draws the terrain plain.
        material.set_shader(try_load::<Shader>(SHADER).ok().as_ref());
        material.set_shader_parameter("palette", &palette(catalog).to_variant());
        Self(material)
    }

    pub fn rid(&self) -> Rid {
        self.0.get_rid()
    }

    /// Keeps the shader's pattern on the cells, wherever the world is.
    pub fn place(&mut self, global_to_cells: Transform3D) {
        self.0.set_shader_parameter("global_to_cells", &global_to_cells.to_variant());
    }
}

/// A column for each type but air. The first row has the colour of tops, and the second of sides.
fn palette(catalog: &Catalog) -> Option<Gd<ImageTexture>> {
    let row = |color: fn(&TypeInfo) -> [u8; 3]| {
        catalog.types().iter().map(color).flat_map(|[r, g, b]| [r, g, b, u8::MAX])
    };
    let pixels = row(|info| info.top_color).chain(row(|info| info.side_color)).collect();
    let width = catalog.types().len() as i32;
    ImageTexture::create_from_image(&Image::create_from_data(
        width,
        2,
        false,
        Format::RGBA8,
        &pixels,
    )?)
}
