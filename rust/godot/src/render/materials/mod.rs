//! A world's materials: for each kind of surface the built-in one or the game's, with the uniforms that the addon's
//! shaders need.

mod appearances;
mod biome_tint;
mod layers;
mod palette;
mod texture_arrays;
mod variants;

use std::sync::Arc;

use godot::classes::{Material, ResourceLoader, Shader, ShaderMaterial};
use godot::prelude::*;
use quarry_mesh::SurfaceKind;
use quarry_terrain::BiomeMap;
use quarry_voxel::{BlockTable, Transparency};
use rustc_hash::FxHashMap;

use crate::catalog::Appearances;
use appearances::AppearanceUniforms;
use biome_tint::BIOME_UNIFORMS;
use variants::{Mirrors, Source};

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

const GLOBAL_TO_CELLS: &str = "quarry_global_to_cells";

/// Returns the index of a surface kind in [`KINDS`].
pub fn index_of_kind(kind: SurfaceKind) -> usize {
    KINDS.iter().position(|&other| other == kind).expect("every kind is listed")
}

/// Returns the index of a surface kind's entry in [`MaterialSettings::materials`].
fn index_of_source(kind: SurfaceKind) -> usize {
    match kind {
        SurfaceKind::Cubes(_) | SurfaceKind::Shapes(_) => 0,
        SurfaceKind::Ground => 1,
        SurfaceKind::Far => 2,
        SurfaceKind::Liquid(_) => 3,
    }
}

/// Loads one of the addon's shaders.
fn addon_shader(name: &str) -> Option<Gd<Shader>> {
    // gdext's `try_load` would mute the engine's errors while it loads, on every thread.
    let path = format!("res://addons/quarry/shaders/{name}.gdshader");
    ResourceLoader::singleton().load(&path)?.try_cast().ok()
}

/// Creates a material with one of the addon's shaders.
pub fn with_shader(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(addon_shader(name).as_ref());
    material
}

/// What decides a surface's material.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    pub kind: SurfaceKind,
    pub has_light: bool,
}

impl Surface {
    /// Returns a number that is different for each.
    pub fn index(self) -> usize {
        2 * index_of_kind(self.kind) + usize::from(self.has_light)
    }
}

/// A world's properties that its materials depend on.
pub struct MaterialSettings<'a> {
    /// The game's materials for cubes and shapes, smooth ground, far terrain and liquids.
    pub materials: [Option<&'a Gd<Material>>; 4],
    pub appearances: &'a Appearances,
    pub crack_textures: Vec<Option<Gd<godot::classes::Texture2D>>>,
    pub biomes: Option<&'a Arc<BiomeMap>>,
    pub blends_two_types: bool,
    pub is_smooth: bool,
    pub color_variation: f32,
}

/// One world's materials.
pub struct Materials {
    built_in: Source,
    /// In the order of [`MaterialSettings::materials`].
    sources: [Option<Source>; 4],
    /// By [`Surface::index`], the terrain's materials that have been needed.
    terrain: FxHashMap<usize, Gd<Material>>,
    /// By [`Surface::index`], the materials of unlit debris, whose textures move with it.
    debris: FxHashMap<usize, Gd<Material>>,
    /// Every material that takes the uniforms, some of which may be gone, and whether it is for debris.
    users: Vec<(InstanceId, bool)>,
    uniforms: FxHashMap<&'static str, Variant>,
    mirrors: Mirrors,
    appearances: AppearanceUniforms,
    /// The biomes whose tints the uniforms have.
    biomes: Option<Arc<BiomeMap>>,
}

impl Materials {
    pub fn new() -> Self {
        Self {
            built_in: Source::built_in(addon_shader("terrain")),
            sources: Default::default(),
            terrain: FxHashMap::default(),
            debris: FxHashMap::default(),
            users: Vec::new(),
            uniforms: FxHashMap::default(),
            mirrors: Mirrors::default(),
            appearances: AppearanceUniforms::new(),
            biomes: None,
        }
    }

    /// Returns the material of a surface of the terrain.
    pub fn terrain(&mut self, surface: Surface) -> Gd<Material> {
        let known = self.terrain.get(&surface.index()).cloned();
        let material = known.unwrap_or_else(|| self.create(surface, false));
        self.terrain.entry(surface.index()).or_insert(material).clone()
    }

    /// Returns the material of a surface of debris. A lit one is new, since each piece has a light of its own.
    pub fn debris(&mut self, surface: Surface) -> Gd<Material> {
        let known = self.debris.get(&surface.index()).cloned();
        let material = known.unwrap_or_else(|| self.create(surface, true));
        self.debris.extend((!surface.has_light).then(|| (surface.index(), material.clone())));
        material
    }

    /// Returns the game's material for a kind of surface, if that is used as it is.
    pub fn plain(&self, kind: SurfaceKind) -> Option<Gd<Material>> {
        self.sources[index_of_source(kind)].as_ref()?.plain_material()
    }

    /// Returns whether the game's materials for cubes and ground hide what is behind them.
    pub fn are_opaque(&self) -> bool {
        let kinds = [SurfaceKind::Cubes(Transparency::Opaque), SurfaceKind::Ground];
        kinds.iter().flat_map(|&kind| &self.sources[index_of_source(kind)]).all(Source::is_opaque)
    }

    fn create(&mut self, surface: Surface, is_debris: bool) -> Gd<Material> {
        let source = self.sources[index_of_source(surface.kind)].as_ref();
        if let Some(material) = self.plain(surface.kind) {
            return material;
        }
        let defines = variants::defines(surface) + &self.appearances.defines();
        let mut material = source.unwrap_or(&self.built_in).variant(&defines, &mut self.mirrors);
        self.share_uniforms(&mut material, is_debris);
        material.upcast()
    }

    /// Returns a new material for the cracks of one chunk.
    pub fn cracks(&mut self) -> Gd<ShaderMaterial> {
        let mut material = with_shader("cracks");
        self.share_uniforms(&mut material, false);
        material
    }

    /// Gives a material the uniforms, now and whenever they change.
    fn share_uniforms(&mut self, material: &mut Gd<ShaderMaterial>, is_debris: bool) {
        for (name, value) in self.uniforms.iter().filter(|(name, _)| reaches(name, is_debris)) {
            material.set_shader_parameter(*name, value);
        }
        if is_debris {
            let zero_scale = Transform3D::IDENTITY.scaled(Vector3::ZERO);
            material.set_shader_parameter(GLOBAL_TO_CELLS, &zero_scale.to_variant());
        }
        self.users.retain(|(id, _)| id.lookup_validity());
        self.users.push((material.instance_id(), is_debris));
    }

    fn set(&mut self, name: &'static str, value: Variant) {
        if self.uniforms.get(name) != Some(&value) {
            let users = self.users.iter().filter(|&&(_, is_debris)| reaches(name, is_debris));
            users
                .filter_map(|&(id, _)| Gd::<ShaderMaterial>::try_from_instance_id(id).ok())
                .for_each(|mut material| material.set_shader_parameter(name, &value));
            self.uniforms.insert(name, value);
        }
    }

    /// Keeps the terrain's textures aligned with the cells under any transform of the world.
    pub fn place(&mut self, global_to_cells: Transform3D) {
        self.set(GLOBAL_TO_CELLS, global_to_cells.to_variant());
    }

    /// Follows the world's properties. If surfaces need other materials now, returns the old ones, which must be
    /// kept until no mesh has them.
    pub fn update(&mut self, settings: MaterialSettings) -> Option<Vec<Gd<Material>>> {
        let old_defines = self.appearances.features();
        for (name, value) in self.appearances.update(settings.appearances, settings.crack_textures)
        {
            self.set(name, value);
        }
        self.set("quarry_two_types", settings.blends_two_types.to_variant());
        self.set("quarry_is_smooth", settings.is_smooth.to_variant());
        self.set("quarry_color_variation", settings.color_variation.to_variant());
        if self.biomes.as_ref().map(Arc::as_ptr) != settings.biomes.map(Arc::as_ptr) {
            self.biomes = settings.biomes.cloned();
            let values = settings.biomes.map(|map| biome_tint::uniforms(map)).unwrap_or_default();
            BIOME_UNIFORMS.into_iter().zip(values).for_each(|(name, value)| self.set(name, value));
        }

        let mut has_changed = old_defines != self.appearances.features();
        for (source, material) in self.sources.iter_mut().zip(settings.materials) {
            let is_current = match (&source, material) {
                (Some(source), Some(material)) => source.is_of(material),
                (source, material) => source.is_none() && material.is_none(),
            };
            if !is_current {
                *source = material.map(Source::of);
                has_changed = true;
            }
        }
        has_changed
            .then(|| self.terrain.drain().chain(self.debris.drain()).map(|it| it.1).collect())
    }

    /// Creates the materials that a world may need, so that its first torch or pane does not cost a frame a shader.
    pub fn prepare(&mut self, blocks: &BlockTable, is_smooth: bool, has_light: bool) {
        let may_be_drawn = |kind: &SurfaceKind| match kind {
            SurfaceKind::Cubes(_) => true,
            SurfaceKind::Shapes(_) => blocks.has_shapes(),
            SurfaceKind::Liquid(_) => blocks.has_liquids(),
            SurfaceKind::Ground => is_smooth,
            SurfaceKind::Far => false,
        };
        for surface in
            KINDS.into_iter().filter(may_be_drawn).map(|kind| Surface { kind, has_light })
        {
            if !self.terrain.contains_key(&surface.index()) {
                self.terrain(surface);
            }
        }
    }
}

/// Returns whether a material takes a uniform. Debris moves, so it takes none that depends on the place.
fn reaches(uniform: &str, is_debris: bool) -> bool {
    !is_debris || uniform != GLOBAL_TO_CELLS && !BIOME_UNIFORMS.contains(&uniform)
}
