//! Passing the properties that decide how a `VoxelWorld` is drawn on to its renderer.

use godot::prelude::*;

use super::VoxelWorld;
use crate::render::{GI_MODES, MAX_CRACK_TEXTURES, MaterialSettings, Placement, SHADOW_SETTINGS};

impl VoxelWorld {
    /// Draws the chunks where the node is, if that is in a tree.
    pub(super) fn place_renderer(&mut self) {
        self.session.invalidate_reader();
        if !godot::init::is_main_thread() || !self.base().is_inside_tree() {
            return;
        }
        self.last_transform = self.base().get_global_transform();
        let (Ok(space), Some(world_3d)) = (self.space(), self.base().get_world_3d()) else {
            return self.hide_renderer();
        };
        self.renderer.place(Placement {
            scenario: world_3d.get_scenario(),
            is_visible: self.base().is_visible_in_tree(),
            cells_to_global: space.to_global,
            layers: self.layers as u32,
            cast_shadow: SHADOW_SETTINGS[self.cast_shadow as usize],
            gi_mode: GI_MODES[self.gi_mode as usize],
        });
        self.place_foliage();
    }

    pub(super) fn hide_renderer(&mut self) {
        self.renderer.place(Placement::default());
        self.place_foliage();
    }

    /// Brings the materials in line with the properties and the open world.
    pub(super) fn update_materials(&mut self) {
        let Some((appearances, world)) = self
            .session
            .state
            .appearances()
            .zip(self.session.state.world().filter(|it| it.view().is_some()))
        else {
            return;
        };
        let own =
            [&self.cube_material, &self.ground_material, &self.far_material, &self.liquid_material];
        let is_smooth = self.style == Self::STYLE_SMOOTH;
        self.renderer.update_materials(MaterialSettings {
            materials: own.map(|own| self.material_override.as_ref().or(own.as_ref())),
            appearances,
            crack_textures: self.crack_textures.iter().take(MAX_CRACK_TEXTURES).collect(),
            biomes: world.map().generator().biomes(),
            blends_two_types: self.two_type_blending,
            is_smooth,
            color_variation: self.color_variation as f32,
        });
        self.renderer.prepare_materials(world.map().blocks(), is_smooth, self.light_enabled);
    }
}
