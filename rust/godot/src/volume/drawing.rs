//! A volume on the screen: one box whose pixels march to opaque cells, and another for glass.

use glam::{DAffine3, DVec3, IVec3};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::mesh::PrimitiveType;
use godot::classes::texture_layered::LayeredType;
use godot::classes::{ArrayMesh, Material, MeshInstance3D, Shader, ShaderMaterial, TextureLayered};
use godot::init::GdextBuild;
use godot::prelude::*;
use quarry_model::{Cells, Palette, Quad};
use quarry_voxel::CellBox;

use super::atlas::{AtlasAllocation, UNIFORM};
use super::children::Child;
use super::glass;
use crate::api_error::ApiResult;
use crate::convert::ToEngine;
use crate::model::{greedy_mesh, pivot, surface_arrays};
use crate::render::with_shader;

/// How a volume is to be drawn.
pub struct Appearance {
    pub cells_to_node: DAffine3,
    pub material_override: Option<Gd<Material>>,
    /// The texture arrays, each with the name of its property, which is also that of its uniform.
    pub textures: [(&'static str, Option<Gd<TextureLayered>>); 3],
    pub texture_cells: f64,
}

/// Returns what is wrong with a texture array, if anything.
pub fn texture_problem(textures: &Gd<TextureLayered>) -> Option<&'static str> {
    if textures.get_layered_type() != LayeredType::TYPE_2D_ARRAY {
        return Some("is a cubemap. Give it a Texture2DArray");
    }
    (textures.get_layers() == 0).then_some("has no layers. Give it one for each textured entry")
}

#[derive(Default)]
pub struct Drawing {
    allocation: Option<AtlasAllocation>,
    opaque: Pass,
    glass: Pass,
    /// The volume's own material, while it has textures.
    textured: Option<Gd<ShaderMaterial>>,
    /// The cells and palette of the mesh, while the volume is drawn as one.
    meshed: Option<(Cells, Palette)>,
}

#[derive(Default)]
struct Pass {
    node: Child<MeshInstance3D>,
    /// What the pass's box currently draws.
    target: Option<MarchTarget>,
}

/// What the pixels of a pass's box march through.
#[derive(Clone, Copy, PartialEq)]
struct MarchTarget {
    /// The atlas block that the shader starts from.
    header: u32,
    cells: CellBox,
}

impl Drawing {
    pub fn show(
        &mut self,
        parent: &Gd<Node3D>,
        cells: &Cells,
        palette: &Palette,
        appearance: &Appearance,
    ) -> ApiResult<()> {
        let plain = appearance.material_override.as_ref().filter(|it| !is_ray_marching(it));
        // The ray-marching shaders need `IN_SHADOW_PASS`, which came in Godot 4.5.
        if plain.is_some() || GdextBuild::before_api("4.5") {
            let mut node = self.opaque.node.get_or_add(parent);
            let is_current = |(old, colors): &(Cells, Palette)| old.is(cells) && colors == palette;
            if !self.meshed.as_ref().is_some_and(is_current) || node.get_mesh().is_none() {
                self.clear();
                node.set_mesh(&greedy_mesh(cells, palette, 1.0)?);
                self.meshed = Some((cells.clone(), palette.clone()));
            }
            node.set_material_override(plain);
            node.set_transform(
                (appearance.cells_to_node * DAffine3::from_translation(pivot(cells.size())))
                    .to_engine(),
            );
            return Ok(());
        }
        self.meshed = None;
        let shown = self.allocation.get_or_insert_with(AtlasAllocation::new).show(cells, palette);
        let (header, contents) = shown.inspect_err(|_| self.clear())?;
        // A sampler of the user's own may add cells anywhere.
        let opaque =
            if appearance.material_override.is_some() { cells.bounds() } else { contents.opaque };
        if let Some(mut node) =
            self.opaque.show(parent, MarchTarget { header, cells: opaque }, appearance)
        {
            node.set_material_override(self.material(appearance).as_ref());
        }
        if let Some(mut node) =
            self.glass.show(parent, MarchTarget { header, cells: contents.glass }, appearance)
        {
            node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        }
        self.update_glass_material();
        Ok(())
    }

    pub fn clear(&mut self) {
        self.opaque.clear();
        self.glass.clear();
        self.allocation = None;
        self.textured = None;
        self.meshed = None;
    }

    /// Returns whether [`Self::update_glass_material`] is needed on each frame.
    pub fn follows_viewport(&self) -> bool {
        self.glass.target.is_some() && glass::has_gain()
    }

    /// Gives glass the material for its viewport.
    pub fn update_glass_material(&self) {
        let node = self.glass.target.and_then(|_| self.glass.node.get());
        if let (Some(mut node), Some(allocation)) = (node, &self.allocation) {
            let material =
                allocation.material("volume_glass", glass::gain(&node)).upcast::<Material>();
            if node.get_material_override().as_ref() != Some(&material) {
                node.set_material_override(&material);
            }
        }
    }

    fn material(&mut self, appearance: &Appearance) -> Option<Gd<Material>> {
        let allocation = self.allocation.as_ref()?;
        let textures = appearance
            .textures
            .clone()
            .map(|(name, it)| (name, it.filter(|it| texture_problem(it).is_none())));
        let material = if let Some(material) = &appearance.material_override {
            material.clone()
        } else if textures.iter().any(|(_, array)| array.is_some()) {
            let material = self.textured.get_or_insert_with(|| with_shader("volume_textured"));
            let counts =
                textures.each_ref().map(|(_, it)| it.as_ref().map_or(0, |it| it.get_layers()));
            material.set_shader_parameter(
                "texture_layers",
                &IVec3::from(counts).to_engine().to_variant(),
            );
            material.set_shader_parameter("texture_cells", &appearance.texture_cells.to_variant());
            textures
                .iter()
                .for_each(|(name, it)| material.set_shader_parameter(*name, &it.to_variant()));
            material.clone().upcast()
        } else {
            self.textured = None;
            return Some(allocation.material("volume", 1.0).upcast());
        };
        allocation.bind_atlas(&material);
        Some(material)
    }
}

pub fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

/// Returns whether a material's shader ray-marches the atlas.
fn is_ray_marching(material: &Gd<Material>) -> bool {
    let uniforms =
        shader_of(material).map(|shader| shader.get_shader_uniform_list()).unwrap_or_default();
    let mut uniforms = uniforms.iter_shared().filter_map(|it| it.try_to::<VarDictionary>().ok());
    uniforms.any(|uniform| uniform.get_or_nil("name").to_string() == UNIFORM)
}

impl Pass {
    /// Updates the pass's box, and returns its node, unless it has no cells to draw.
    fn show(
        &mut self,
        parent: &Gd<Node3D>,
        target: MarchTarget,
        appearance: &Appearance,
    ) -> Option<Gd<MeshInstance3D>> {
        let MarchTarget { header, cells } = target;
        if cells.is_empty() {
            self.clear();
            return None;
        }
        let is_new = self.node.get().is_none();
        let mut node = self.node.get_or_add(parent);
        if self.target.replace(target) != Some(target) || is_new {
            let arrays = surface_arrays(&Quad::sides(cells), DVec3::from, |_| {
                Vector2::new(header as f32, 0.0)
            });
            let mut mesh = ArrayMesh::new_gd();
            mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
            node.set_mesh(&mesh);
            // Baking would take the box for a solid one.
            node.set_gi_mode(GiMode::DISABLED);
        }
        node.set_transform(appearance.cells_to_node.to_engine());
        Some(node)
    }

    fn clear(&mut self) {
        self.target = None;
        if let Some(mut node) = self.node.get() {
            node.set_mesh(Gd::null_arg());
            node.set_material_override(Gd::null_arg());
        }
    }
}
