//! The built-in materials: one of the addon's shaders for each kind of surface, and the types' looks.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ResourceLoader, Shader, ShaderMaterial};
use godot::prelude::*;
use quarry_mesh::SurfaceKind;
use quarry_voxel::Transparency;
use rustc_hash::FxHashMap;

use super::textures::TextureArray;
use crate::catalog::{Appearances, FaceTexture};
use crate::signal::Watch;

pub const KINDS: [SurfaceKind; 5] = [
    SurfaceKind::Cubes(Transparency::Opaque),
    SurfaceKind::Cubes(Transparency::Cutout),
    SurfaceKind::Cubes(Transparency::Blended),
    SurfaceKind::Ground,
    SurfaceKind::Far,
];
/// In the same order.
const SHADERS: [&str; 5] = ["terrain", "terrain_cutout", "terrain_blended", "ground", "far"];
/// The palette has rows of this many types, each three pixels wide.
const TYPES_ACROSS: usize = 256;

/// Where a kind is in [`KINDS`].
pub fn number_of(kind: SurfaceKind) -> usize {
    KINDS.iter().position(|&other| other == kind).expect("every kind is listed")
}

/// A new material with one of the addon's shaders.
pub fn with_shader(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    let path = format!("res://addons/quarry/shaders/{name}.gdshader");
    // The binding's `try_load` would mute the engine's errors meanwhile, on every thread.
    let shader = ResourceLoader::singleton().load(&path);
    material.set_shader(shader.and_then(|it| it.try_cast::<Shader>().ok()).as_ref());
    material
}

pub struct Materials {
    materials: [Gd<ShaderMaterial>; 5],
    /// The same for debris, whose pattern moves with it.
    loose: [Gd<ShaderMaterial>; 5],
    /// `two_types` and `is_smooth`, as the shaders have them.
    switches: [bool; 2],
    looks: Appearances,
    /// What the texture array was made from, once there is one.
    pictures: Option<Vec<FaceTexture>>,
    /// Set through `on_change` when a texture gets new pixels, as a generated one does late.
    is_outdated: Arc<AtomicBool>,
    on_change: Watch,
}

impl Materials {
    pub fn new() -> Self {
        let materials = SHADERS.map(with_shader);
        let mut loose = SHADERS.map(with_shader);
        let nowhere = Transform3D::IDENTITY.scaled(Vector3::ZERO).to_variant();
        loose.iter_mut().for_each(|it| it.set_shader_parameter("global_to_cells", &nowhere));
        let is_outdated = Arc::new(AtomicBool::new(false));
        let flag = is_outdated.clone();
        let on_change =
            Callable::from_sync_fn("VoxelWorld.outdate", move |_| flag.store(true, Relaxed));
        Self {
            materials,
            loose,
            switches: [false; 2],
            looks: Appearances::default(),
            pictures: None,
            is_outdated,
            on_change: Watch::new(on_change),
        }
    }

    pub fn get(&self, kind: SurfaceKind) -> &Gd<ShaderMaterial> {
        &self.materials[number_of(kind)]
    }

    pub fn loose(&self, kind: SurfaceKind) -> &Gd<ShaderMaterial> {
        &self.loose[number_of(kind)]
    }

    pub fn set_switches(&mut self, two_types: bool, is_smooth: bool) {
        if std::mem::replace(&mut self.switches, [two_types, is_smooth]) != [two_types, is_smooth] {
            self.set("two_types", two_types.to_variant());
            self.set("is_smooth", is_smooth.to_variant());
        }
    }

    /// Keeps the shaders' pattern on the cells, wherever the world is.
    pub fn place(&mut self, global_to_cells: Transform3D) {
        let value = global_to_cells.to_variant();
        self.materials.iter_mut().for_each(|it| it.set_shader_parameter("global_to_cells", &value));
    }

    fn set(&mut self, name: &str, value: Variant) {
        self.materials
            .iter_mut()
            .chain(&mut self.loose)
            .for_each(|material| material.set_shader_parameter(name, &value));
    }

    /// Gives each type its look. The texture array is made again only if its pictures have changed.
    pub fn update_materials(&mut self, looks: &Appearances) {
        let is_outdated = self.is_outdated.swap(false, Relaxed);
        if Rc::ptr_eq(looks, &self.looks) && !is_outdated {
            return;
        }
        self.looks = looks.clone();
        let (mut pictures, mut numbers, mut pixels) =
            (Vec::new(), FxHashMap::default(), Vec::new());
        for look in looks.iter() {
            let [top, side, bottom] = look.faces.each_ref().map(|face| {
                let picture = face.as_ref()?;
                Some(*numbers.entry(picture).or_insert_with(|| {
                    pictures.push(picture.clone());
                    pictures.len() as f32
                }))
            });
            let other = side.or(top).or(bottom).unwrap_or(0.0);
            let [top, side, bottom] = [top, side, bottom].map(|number| number.unwrap_or(other));
            pixels.extend([
                look.color.srgb_to_linear(),
                look.emission.srgb_to_linear(),
                Color::from_rgb(top, side, bottom),
            ]);
        }
        self.set("palette", palette(pixels).to_variant());
        if is_outdated || self.pictures.as_ref() != Some(&pictures) {
            let array = TextureArray::new(&pictures);
            self.set("pictures", array.texture.to_variant());
            self.set("pictures_across", array.across.to_variant());
            self.watch(Some(pictures));
        }
    }

    /// Listens to these pictures' textures, and to no others.
    fn watch(&mut self, pictures: Option<Vec<FaceTexture>>) {
        self.pictures = pictures;
        let textures = self.pictures.iter().flatten().filter_map(FaceTexture::own_texture);
        self.on_change.set(textures.map(|texture| texture.instance_id()));
    }
}

impl Drop for Materials {
    fn drop(&mut self) {
        self.watch(None);
    }
}

fn palette(mut pixels: Vec<Color>) -> Option<Gd<ImageTexture>> {
    let (width, height) = (3 * TYPES_ACROSS, pixels.len().div_ceil(3 * TYPES_ACROSS));
    pixels.resize(width * height, Color::BLACK);
    let bytes = PackedColorArray::from(pixels).to_byte_array();
    let image = Image::create_from_data(width as i32, height as i32, false, Format::RGBAF, &bytes)?;
    ImageTexture::create_from_image(&image)
}
