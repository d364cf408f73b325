//! The built-in materials: one of the addon's shaders for each kind of surface, with the palette
//! and textures of the voxel types.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::classes::{ResourceLoader, Shader, ShaderMaterial};
use godot::prelude::*;
use quarry_mesh::SurfaceKind;
use quarry_terrain::BiomeMap;
use quarry_voxel::{BlockTable, Transparency};

use super::biome_tint::{self, BIOME_UNIFORMS};
use super::palette::Palette;
use super::textures::TextureArray;
use crate::catalog::{Appearances, FaceTexture};
use crate::signal::Watch;

pub const KINDS: [SurfaceKind; 10] = [
    SurfaceKind::Cubes(Transparency::Opaque),
    SurfaceKind::Cubes(Transparency::Cutout),
    SurfaceKind::Cubes(Transparency::Blended),
    SurfaceKind::Ground,
    SurfaceKind::Far,
    SurfaceKind::Shapes(Transparency::Opaque),
    SurfaceKind::Shapes(Transparency::Cutout),
    SurfaceKind::Shapes(Transparency::Blended),
    SurfaceKind::Liquid(Transparency::Opaque),
    SurfaceKind::Liquid(Transparency::Blended),
];
/// The shader for each entry of [`KINDS`].
const SHADERS: [&str; KINDS.len()] = [
    "terrain",
    "terrain_cutout",
    "terrain_blended",
    "ground",
    "far",
    "shapes",
    "shapes_cutout",
    "shapes_blended",
    "liquid",
    "liquid_blended",
];
/// The uniforms that hold the types' appearances.
const APPEARANCE_UNIFORMS: [&str; 3] = ["palette", "pictures", "pictures_across"];

const SHADER_FOLDER: &str = "res://addons/quarry/shaders/";

/// Returns the index of a surface kind in [`KINDS`].
pub fn index_of_kind(kind: SurfaceKind) -> usize {
    KINDS.iter().position(|&other| other == kind).expect("every kind is listed")
}

/// Creates a material with one of the addon's shaders.
pub fn with_shader(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    let path = format!("{SHADER_FOLDER}{name}.gdshader");
    // gdext's `try_load` would mute the engine's errors while it loads, on every thread.
    let shader = ResourceLoader::singleton().load(&path);
    material.set_shader(shader.and_then(|it| it.try_cast::<Shader>().ok()).as_ref());
    material
}

/// Returns a copy of a built-in material whose shader has voxel light. A shader with a `light()` of its own
/// cannot fall back on the engine's, so a uniform could not switch that.
fn with_light(unlit: &Gd<ShaderMaterial>) -> Gd<ShaderMaterial> {
    let code = unlit.get_shader().map(|it| it.get_code().to_string()).unwrap_or_default();
    // A shader that is in no file has no folder to include from.
    let code = code.replace("#include \"", &format!("#include \"{SHADER_FOLDER}"));
    let mut shader = Shader::new_gd();
    shader.set_code(&format!("#define QUARRY_LIGHT\n{code}"));
    with_uniforms_of(unlit, &shader)
}

/// Returns a material with a shader, and with the uniforms that a built-in material has now.
fn with_uniforms_of(original: &Gd<ShaderMaterial>, shader: &Gd<Shader>) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    for name in APPEARANCE_UNIFORMS
        .into_iter()
        .chain(BIOME_UNIFORMS)
        .chain(["global_to_cells", "two_types"])
    {
        material.set_shader_parameter(name, &original.get_shader_parameter(name));
    }
    material
}

/// One world's built-in materials.
pub struct Materials {
    /// The terrain's material for each entry of [`KINDS`].
    materials: [Gd<ShaderMaterial>; KINDS.len()],
    /// The same with voxel light, once a mesh has needed it.
    lit: [Option<Gd<ShaderMaterial>>; KINDS.len()],
    /// The debris material for each entry of [`KINDS`]. Its textures move with the mesh.
    debris: [Gd<ShaderMaterial>; KINDS.len()],
    /// The materials that lit pieces of debris have been given, of which some may be gone.
    lit_debris: Vec<InstanceId>,
    /// The current values of the shaders' `two_types` and `is_smooth` uniforms.
    flags: [bool; 2],
    appearances: Appearances,
    /// The biomes whose tints the terrain's materials have.
    biomes: Option<Arc<BiomeMap>>,
    /// The textures in the texture array, once that has been built.
    textures: Option<Vec<FaceTexture>>,
    /// Set by `on_change` when a texture's pixels change. A generated texture gets its pixels late.
    is_stale: Arc<AtomicBool>,
    on_change: Watch,
}

impl Materials {
    pub fn new() -> Self {
        let materials = SHADERS.map(with_shader);
        let mut debris = SHADERS.map(with_shader);
        let zero_scale = Transform3D::IDENTITY.scaled(Vector3::ZERO).to_variant();
        debris.iter_mut().for_each(|it| it.set_shader_parameter("global_to_cells", &zero_scale));
        let is_stale = Arc::new(AtomicBool::new(false));
        let flag = is_stale.clone();
        let on_change = Callable::from_sync_fn("VoxelWorld.invalidate_textures", move |_| {
            flag.store(true, Relaxed)
        });
        Self {
            materials,
            lit: Default::default(),
            debris,
            lit_debris: Vec::new(),
            flags: [false; 2],
            appearances: Appearances::default(),
            biomes: None,
            textures: None,
            is_stale,
            on_change: Watch::new(on_change),
        }
    }

    pub fn get(&self, kind: SurfaceKind) -> &Gd<ShaderMaterial> {
        &self.materials[index_of_kind(kind)]
    }

    pub fn lit(&mut self, kind: SurfaceKind) -> &Gd<ShaderMaterial> {
        let index = index_of_kind(kind);
        self.lit[index].get_or_insert_with(|| with_light(&self.materials[index]))
    }

    /// Creates the lit materials that a world may need, so that its first torch or pane does not cost a frame a shader.
    pub fn prepare_lit(&mut self, blocks: &BlockTable, is_smooth: bool) {
        let may_be_drawn = |kind: &SurfaceKind| match kind {
            SurfaceKind::Cubes(_) => true,
            SurfaceKind::Shapes(_) => blocks.has_shapes(),
            SurfaceKind::Liquid(_) => blocks.has_liquids(),
            SurfaceKind::Ground => is_smooth,
            SurfaceKind::Far => false,
        };
        KINDS.into_iter().filter(may_be_drawn).for_each(|kind| _ = self.lit(kind));
    }

    /// Returns a new material for one piece of debris, which has a light of its own.
    pub fn lit_debris(&mut self, kind: SurfaceKind) -> Gd<ShaderMaterial> {
        let shader = self.lit(kind).get_shader().expect("it was just given one");
        let material = with_uniforms_of(self.debris(kind), &shader);
        self.lit_debris.retain(|id| id.lookup_validity());
        self.lit_debris.push(material.instance_id());
        material
    }

    pub fn debris(&self, kind: SurfaceKind) -> &Gd<ShaderMaterial> {
        &self.debris[index_of_kind(kind)]
    }

    pub fn set_flags(&mut self, two_types: bool, is_smooth: bool) {
        if std::mem::replace(&mut self.flags, [two_types, is_smooth]) != [two_types, is_smooth] {
            self.set("two_types", two_types.to_variant());
            self.set("is_smooth", is_smooth.to_variant());
        }
    }

    /// Keeps the terrain's textures aligned with the cells under any transform of the world.
    pub fn place(&mut self, global_to_cells: Transform3D) {
        self.set_on_terrain("global_to_cells", &global_to_cells.to_variant());
    }

    /// Uploads the tints of some biomes, if they are new. Debris has none, since it moves.
    pub fn update_biomes(&mut self, biomes: Option<&Arc<BiomeMap>>) {
        if self.biomes.as_ref().map(Arc::as_ptr) != biomes.map(Arc::as_ptr) {
            self.biomes = biomes.cloned();
            let values = biomes.map(|map| biome_tint::uniforms(map)).unwrap_or_default();
            BIOME_UNIFORMS
                .into_iter()
                .zip(&values)
                .for_each(|(name, value)| self.set_on_terrain(name, value));
        }
    }

    fn set_on_terrain(&mut self, name: &str, value: &Variant) {
        let terrain = self.materials.iter_mut().chain(self.lit.iter_mut().flatten());
        terrain.for_each(|it| it.set_shader_parameter(name, value));
    }

    fn set(&mut self, name: &str, value: Variant) {
        self.materials
            .iter_mut()
            .chain(self.lit.iter_mut().flatten())
            .chain(&mut self.debris)
            .map(|material| material.clone())
            .chain(self.lit_debris.iter().filter_map(|&id| Gd::try_from_instance_id(id).ok()))
            .for_each(|mut material| material.set_shader_parameter(name, &value));
    }

    /// Uploads each type's appearance. The texture array is rebuilt only if its textures have
    /// changed. Returns whether anything has.
    pub fn update_materials(&mut self, appearances: &Appearances) -> bool {
        let is_stale = self.is_stale.swap(false, Relaxed);
        if Rc::ptr_eq(appearances, &self.appearances) && !is_stale {
            return false;
        }
        self.appearances = appearances.clone();
        let Palette { texture, textures } = Palette::of(appearances);
        self.set("palette", texture.to_variant());
        if is_stale || self.textures.as_ref() != Some(&textures) {
            let array = TextureArray::new(&textures);
            self.set("pictures", array.texture.to_variant());
            self.set("pictures_across", array.across.to_variant());
            self.watch(Some(textures));
        }
        true
    }

    /// Gives another material the types' appearances as they are now.
    pub fn share_appearances(&self, other: &mut Gd<ShaderMaterial>) {
        for name in APPEARANCE_UNIFORMS {
            other.set_shader_parameter(name, &self.materials[0].get_shader_parameter(name));
        }
    }

    /// Listens for changes to these textures, and stops listening to any others.
    fn watch(&mut self, textures: Option<Vec<FaceTexture>>) {
        self.textures = textures;
        let resources = self.textures.iter().flatten().filter_map(FaceTexture::own_texture);
        self.on_change.set(resources.map(|texture| texture.instance_id()));
    }
}

impl Drop for Materials {
    fn drop(&mut self) {
        self.watch(None);
    }
}
