//! Giving voxel light to a mesh whose materials know nothing of it.
//!
//! A standard material has no way to take it. So a copy of the mesh is drawn, with `foliage.gdshader` in that
//! material's place, and with its settings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::classes::base_material_3d::{
    BillboardMode, Feature, Flags, ShadingMode, TextureChannel, TextureParam, Transparency,
};
use godot::classes::{BaseMaterial3D, Material, Mesh, ShaderMaterial};
use godot::prelude::*;

use crate::render::with_shader;
use crate::signal::Watch;

type Parameters = Vec<(&'static str, Variant)>;

/// The mesh that is drawn for one of a game's.
pub struct LitMesh {
    original: Option<Gd<Mesh>>,
    copy: Option<Gd<Mesh>>,
    /// For each surface of the copy that has another material: that, and the parameters that it was given.
    surfaces: Vec<Option<(Gd<ShaderMaterial>, Parameters)>>,
    /// Set by `watch` when the original changes.
    is_stale: Arc<AtomicBool>,
    watch: Watch,
}

impl LitMesh {
    pub fn new() -> Self {
        let (watch, is_stale) = Watch::with_flag("VoxelFoliage.invalidate_mesh");
        Self { original: None, copy: None, surfaces: Vec::new(), is_stale, watch }
    }

    pub fn get(&self) -> Option<Gd<Mesh>> {
        self.copy.clone().or_else(|| self.original.clone())
    }

    /// Follows a mesh and its materials. It needs a copy only if it is to have light or a tint.
    pub fn update(&mut self, mesh: Option<&Gd<Mesh>>, has_light: bool, has_tint: bool) {
        let converted = mesh.filter(|_| has_light || has_tint);
        let materials = converted
            .into_iter()
            .flat_map(|it| (0..it.get_surface_count()).map(|at| it.surface_get_material(at)));
        let wanted = Vec::from_iter(materials.map(|material| parameters(material, has_tint)));
        let is_alike =
            wanted.iter().map(Option::is_some).eq(self.surfaces.iter().map(Option::is_some));
        if self.is_stale.swap(false, Relaxed) || self.original.as_ref() != mesh || !is_alike {
            self.original = mesh.cloned();
            self.watch.set(mesh.map(Gd::instance_id));
            let needs_copy = wanted.iter().any(Option::is_some);
            self.copy = mesh.filter(|_| needs_copy).map(Gd::duplicate_resource);
            self.surfaces = wanted
                .iter()
                .map(|it| it.as_ref().map(|_| (with_shader("foliage"), Vec::new())))
                .collect();
            for (at, (material, _)) in
                (0..).zip(&self.surfaces).filter_map(|(at, it)| Some((at, it.as_ref()?)))
            {
                self.copy.iter_mut().for_each(|copy| copy.surface_set_material(at, material));
            }
        }
        for ((material, given), wanted) in
            self.surfaces.iter_mut().flatten().zip(wanted.into_iter().flatten())
        {
            if *given != wanted {
                wanted.iter().for_each(|(name, value)| material.set_shader_parameter(*name, value));
                *given = wanted;
            }
        }
    }
}

/// Returns the parameters with which `foliage.gdshader` looks like a material, unless it cannot.
fn parameters(material: Option<Gd<Material>>, has_tint: bool) -> Option<Parameters> {
    let Some(material) = material else {
        return Some(vec![
            ("albedo", Color::from_rgb(0.8, 0.8, 0.8).to_variant()),
            ("fades_out", false.to_variant()),
        ]);
    };
    let material = material.try_cast::<BaseMaterial3D>().ok()?;
    let cutoff = match material.get_transparency() {
        Transparency::DISABLED => 0.0,
        Transparency::ALPHA_SCISSOR => material.get_alpha_scissor_threshold(),
        _ => 0.5,
    };
    let is_orm = material.is_class("ORMMaterial3D");
    let maps = if is_orm {
        [TextureParam::ORM; 2]
    } else {
        [TextureParam::ROUGHNESS, TextureParam::METALLIC]
    };
    let [roughness_map, metallic_map] = maps.map(|map| material.get_texture(map));
    let channel = |map: &Option<_>, channel: TextureChannel| match channel.ord() {
        _ if map.is_none() => Vector4::ZERO,
        index => Vector4::from_array(std::array::from_fn(|at| f32::from(at as i32 == index % 4))),
    };
    let channels = match is_orm {
        true => [TextureChannel::GREEN, TextureChannel::BLUE],
        false => {
            [material.get_roughness_texture_channel(), material.get_metallic_texture_channel()]
        }
    };
    let is_special = material.get_shading_mode() == ShadingMode::UNSHADED
        || material.get_billboard_mode() != BillboardMode::DISABLED
        || material.get_flag(Flags::UV1_USE_TRIPLANAR)
        || cutoff > 0.0 && material.get_albedo().a < 1.0;
    let if_on = |feature, map| material.get_texture(map).filter(|_| material.get_feature(feature));
    let color_of =
        |feature, color: Color| if material.get_feature(feature) { color } else { Color::BLACK };
    (!is_special).then(|| {
        vec![
            ("albedo", material.get_albedo().to_variant()),
            ("albedo_texture", material.get_texture(TextureParam::ALBEDO).to_variant()),
            ("is_pixel_art", (material.get_texture_filter().ord() % 2 == 0).to_variant()),
            (
                "uses_vertex_color",
                (has_tint || material.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR)).to_variant(),
            ),
            ("alpha_cutoff", cutoff.to_variant()),
            ("normal_texture", if_on(Feature::NORMAL_MAPPING, TextureParam::NORMAL).to_variant()),
            ("roughness", material.get_roughness().to_variant()),
            (
                "metallic",
                (if is_orm && metallic_map.is_some() { 1.0 } else { material.get_metallic() })
                    .to_variant(),
            ),
            ("specular", material.get_specular().to_variant()),
            ("emission", color_of(Feature::EMISSION, material.get_emission()).to_variant()),
            ("emission_texture", if_on(Feature::EMISSION, TextureParam::EMISSION).to_variant()),
            ("emission_energy", material.get_emission_energy_multiplier().to_variant()),
            ("roughness_channel", channel(&roughness_map, channels[0]).to_variant()),
            ("metallic_channel", channel(&metallic_map, channels[1]).to_variant()),
            ("roughness_texture", roughness_map.to_variant()),
            ("metallic_texture", metallic_map.to_variant()),
            ("fades_out", false.to_variant()),
            ("backlight", color_of(Feature::BACKLIGHT, material.get_backlight()).to_variant()),
            ("uv_scale", material.get_uv1_scale().to_variant()),
            ("uv_offset", material.get_uv1_offset().to_variant()),
        ]
    })
}
