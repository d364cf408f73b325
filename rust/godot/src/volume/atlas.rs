//! The texture atlas that all volumes are drawn from, and their shared materials. It exists while
//! any volume is in a tree.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::image::Format;
use godot::classes::{Image, Material, RenderingServer, ShaderMaterial, Texture2DArray};
use godot::prelude::*;
use quarry_model::{Atlas, AtlasSlot, BLOCK_BYTES, Cells, Contents, Layout, Palette};
use rustc_hash::FxHashMap;

use crate::api_error::ApiResult;
use crate::model::limit_error;
use crate::render::with_shader;

/// The uniform of `model.gdshaderinc` that takes the atlas.
pub const UNIFORM: &str = "voxel_atlas";

thread_local! {
    static SHARED: RefCell<Weak<RefCell<Shared>>> = RefCell::default();
}

#[derive(Default)]
struct Shared {
    atlas: Atlas,
    layout: Layout,
    texture: Gd<Texture2DArray>,
    /// The shared materials, by shader and by the bits of their `gain`.
    materials: FxHashMap<(&'static str, u32), Gd<ShaderMaterial>>,
    uploaded_bytes: usize,
}

/// Returns the atlas bytes in use, and the total bytes uploaded.
pub fn atlas_stats() -> (usize, usize) {
    let stats = |it: &Shared| (it.atlas.used() * BLOCK_BYTES, it.uploaded_bytes);
    SHARED.with_borrow(Weak::upgrade).map(|shared| stats(&shared.borrow())).unwrap_or_default()
}

/// One volume's slot in the shared atlas, which is freed on drop.
pub struct AtlasAllocation {
    shared: Rc<RefCell<Shared>>,
    /// The slot. It is `None` only while dropping.
    slot: Option<AtlasSlot>,
}

impl AtlasAllocation {
    pub fn new() -> Self {
        let shared = SHARED.with_borrow(Weak::upgrade).unwrap_or_default();
        SHARED.set(Rc::downgrade(&shared));
        let slot = Some(shared.borrow_mut().atlas.allocate());
        Self { shared, slot }
    }

    /// Uploads cells to the slot. Returns the block that the shader starts from, and the boxes to
    /// draw.
    pub fn show(&mut self, cells: &Cells, palette: &Palette) -> ApiResult<(u32, Contents)> {
        let mut shared = self.shared.borrow_mut();
        let slot = self.slot.as_mut().expect("it is not dropped");
        let contents =
            shared.atlas.show(slot, cells, palette).map_err(|it| limit_error("texture", it))?;
        shared.upload();
        Ok((slot.header(), contents))
    }

    /// Returns a shared material with one of the addon's shaders.
    pub fn material(&self, shader: &'static str, gain: f32) -> Gd<ShaderMaterial> {
        let mut shared = self.shared.borrow_mut();
        let Shared { materials, texture, .. } = &mut *shared;
        let make = || {
            let mut material = with_shader(shader);
            material.set_shader_parameter(UNIFORM, &texture.to_variant());
            material.set_shader_parameter("gain", &gain.to_variant());
            material
        };
        materials.entry((shader, gain.to_bits())).or_insert_with(make).clone()
    }

    /// Binds the atlas to another material. This goes straight to the server, so that no scene
    /// saves it.
    pub fn bind_atlas(&self, material: &Gd<Material>) {
        let texture = self.shared.borrow().texture.get_rid().to_variant();
        RenderingServer::singleton().material_set_param(material.get_rid(), UNIFORM, &texture);
    }
}

impl Drop for AtlasAllocation {
    fn drop(&mut self) {
        self.slot.take().into_iter().for_each(|slot| self.shared.borrow_mut().atlas.release(slot));
    }
}

impl Shared {
    fn upload(&mut self) {
        let (layout, layers) = self.atlas.take_changes();
        let image = |layer: usize| {
            let mut bytes = PackedByteArray::from(self.atlas.layer(layer));
            bytes.resize(layout.rows * BLOCK_BYTES);
            Image::create_from_data(
                (BLOCK_BYTES / 4) as i32,
                layout.rows as i32,
                false,
                Format::RGBA8,
                &bytes,
            )
        };
        let mut texture = self.texture.clone();
        if layout == self.layout {
            layers
                .iter()
                .for_each(|&layer| texture.update_layer(image(layer).as_ref(), layer as i32));
        } else {
            // The texture keeps its RID, so materials go on working.
            texture.create_from_images(&layers.iter().copied().filter_map(image).collect());
        }
        self.layout = layout;
        self.uploaded_bytes += layers.len() * layout.rows * BLOCK_BYTES;
    }
}
