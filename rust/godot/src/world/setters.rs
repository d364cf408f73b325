//! `VoxelWorld`'s signals, and the setters of its properties. gdext takes both only from the class's one primary block.
//!
//! A scene may set properties in any order, and on any thread while it loads. So a setter checks
//! its own value only, and whatever depends on several is worked out when it is needed. A bad value
//! logs one error, and leaves the old one.

use godot::classes::{Material, RigidBody3D};
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{HORIZONTAL_LIMIT, VERTICAL_LIMIT};

use super::{CLASS, SAVE_MODES, STYLES, VoxelWorld, anchors};
use crate::api_error::{self, ApiResult, attempt};
use crate::catalog::VoxelCatalog;
use crate::recipe::VoxelRecipe;
use crate::render::{GI_MODES, MAX_CRACK_TEXTURES, SHADOW_SETTINGS, layer_bits};
use crate::space::VOXEL_SIZES;
use crate::threads::MAX_THREADS;

const MAX_MEMORY_MB: i64 = 1 << 20;

#[godot_api]
impl super::VoxelWorld {
    /// There was work to do, and all that the anchors want is now shown.
    #[signal]
    pub(super) fn settled();

    /// An edit changed cells within this box. A change to liquids alone is left to [signal liquids_changed].
    #[signal]
    pub(super) fn voxels_changed(from: Vector3i, size: Vector3i);

    /// Liquids changed within this box, by an edit or by flowing.
    #[signal]
    pub(super) fn liquids_changed(from: Vector3i, size: Vector3i);

    /// The chunk with this first cell is now shown. It may have nothing to draw.
    #[signal]
    pub(super) fn chunk_loaded(from: Vector3i);

    /// The chunk with this first cell is no longer shown. Its edits are kept.
    #[signal]
    pub(super) fn chunk_unloaded(from: Vector3i);

    /// Lists the cells of one type with [member VoxelType.random_ticks] that got a random tick in this frame. Only loaded cells within
    /// [member simulation_distance] do, and about 16,000 in a frame at most.
    #[signal]
    pub(super) fn cells_ticked(type_: i64, cells: Array<Vector3i>);

    /// A save or a copy is about to be made. What a handler writes, such as the player's position with
    /// [method set_user_data], is in it.
    #[signal]
    pub(super) fn saving();

    /// A file could not be opened, read or written. Edits stay in memory, and the next save tries again.
    #[signal]
    pub(super) fn storage_failed(error: Error, message: GString);

    /// A piece has lost its support and left the world. `body` is the child that now stands in for it, or null for a
    /// crumb. `contents` is like [member VoxelEdit.removed], and [method get_detached_data] has its cells' data.
    #[signal]
    pub(super) fn piece_detached(body: Option<Gd<RigidBody3D>>, contents: VarDictionary);

    #[func]
    pub(super) fn set_seed(&mut self, seed: i64) {
        if self.is_fixed("seed", self.seed, seed) {
            self.session.next_world.seed = Some(seed);
        } else {
            self.redefine(|this| this.seed = seed);
        }
    }

    #[func]
    pub(super) fn set_recipe(&mut self, recipe: Option<Gd<VoxelRecipe>>) {
        self.redefine(|this| this.recipe = recipe);
        self.session.scene_recipe = None;
        if let Some(header) = self.session.state.header() {
            self.keep_recipe(&header);
        }
        self.refresh_warnings();
    }

    #[func]
    pub(super) fn set_catalog(&mut self, catalog: Option<Gd<VoxelCatalog>>) {
        self.redefine(|this| this.catalog = catalog);
        self.refresh_warnings();
    }

    #[func]
    pub(super) fn set_style(&mut self, style: i64) {
        self.change(|this| {
            api_error::choice("style", style, STYLES)?;
            match &mut this.network.own_properties {
                Some(own) => own.style = style,
                None => this.redefine(|this| this.style = style),
            }
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_world_size(&mut self, cells: Vector2i) {
        self.change(|this| {
            api_error::within("world_size.x", cells.x, 0..=2 * HORIZONTAL_LIMIT)?;
            api_error::within("world_size.y", cells.y, 0..=2 * HORIZONTAL_LIMIT)?;
            match &mut this.network.own_properties {
                Some(own) => own.world_size = cells,
                None => this.redefine(|this| this.world_size = cells),
            }
            this.session.state.request_size(this.size());
            this.mark_base_resized();
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_min_height(&mut self, cells: i64) {
        self.change(|this| {
            if this.is_fixed("min_height", this.min_height, height("min_height", cells)?) {
                this.session.next_world.min_height = Some(cells);
            } else {
                this.redefine(|this| this.min_height = cells);
            }
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_max_height(&mut self, cells: i64) {
        self.change(|this| {
            if this.is_fixed("max_height", this.max_height, height("max_height", cells)?) {
                this.session.next_world.max_height = Some(cells);
            } else {
                this.redefine(|this| this.max_height = cells);
            }
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_bedrock_enabled(&mut self, enabled: bool) {
        if self.is_fixed("bedrock_enabled", self.bedrock_enabled.into(), enabled.into()) {
            self.session.next_world.bedrock_enabled = Some(enabled);
        } else {
            self.redefine(|this| this.bedrock_enabled = enabled);
        }
    }

    #[func]
    pub(super) fn set_edge_walls(&mut self, enabled: bool) {
        self.redefine(|this| this.edge_walls = enabled);
    }

    #[func]
    pub(super) fn set_voxel_size(&mut self, metres: f64) {
        self.change(|this| {
            this.voxel_size = api_error::within("voxel_size", metres, VOXEL_SIZES)?;
            this.place_renderer();
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_view_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("view_distance", metres)?;
            if let Some(space) = this.settled_space() {
                anchors::view_radius("view_distance", metres, &space)?;
            }
            this.view_distance = metres;
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_lod_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("lod_distance", metres).map(|it| this.lod_distance = it)
        });
    }

    #[func]
    pub(super) fn set_far_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("far_distance", metres)?;
            this.settled_space().map(|space| anchors::far_radius(metres, &space)).transpose()?;
            this.far_distance = metres;
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_material_override(&mut self, material: Option<Gd<Material>>) {
        self.material_override = material;
        // Unlike the other materials, it does not wait for the next frame.
        if godot::init::is_main_thread()
            && self.renderer.is_drawn()
            && self.session.state.world().is_some()
        {
            self.update_materials();
        }
    }

    #[func]
    pub(super) fn set_crack_textures(&mut self, textures: AnyArray) {
        self.change(|this| {
            api_error::within(
                "the size of crack_textures",
                textures.len(),
                0..=MAX_CRACK_TEXTURES,
            )?;
            this.crack_textures.set("VoxelWorld.crack_textures", textures);
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_color_variation(&mut self, strength: f64) {
        self.change(|this| {
            api_error::within("color_variation", strength, 0.0..=4.0)
                .map(|it| this.color_variation = it)
        });
    }

    #[func]
    pub(super) fn set_layers(&mut self, bits: i64) {
        self.layers = layer_bits(bits);
        self.place_renderer();
    }

    #[func]
    pub(super) fn set_cast_shadow(&mut self, setting: i64) {
        self.change(|this| {
            api_error::choice("cast_shadow", setting, SHADOW_SETTINGS)
                .map(|_| this.cast_shadow = setting)
        });
        self.place_renderer();
    }

    #[func]
    pub(super) fn set_gi_mode(&mut self, mode: i64) {
        self.change(|this| {
            api_error::choice("gi_mode", mode, GI_MODES).map(|_| this.gi_mode = mode)
        });
        self.place_renderer();
    }

    #[func]
    pub(super) fn set_collision_enabled(&mut self, collision_enabled: bool) {
        self.collision_enabled = collision_enabled;
        if godot::init::is_main_thread() {
            self.follow_collision_enabled();
        }
    }

    #[func]
    pub(super) fn set_collision_layer(&mut self, bits: i64) {
        self.collision_layer = layer_bits(bits);
    }

    #[func]
    pub(super) fn set_collision_mask(&mut self, bits: i64) {
        self.collision_mask = layer_bits(bits);
    }

    #[func]
    pub(super) fn set_collision_distance(&mut self, metres: f64) {
        self.change(|this| {
            this.collision_distance = api_error::length("collision_distance", metres)?;
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_simulation_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("simulation_distance", metres).map(|it| this.simulation_distance = it)
        });
    }

    #[func]
    pub(super) fn set_random_tick_interval(&mut self, seconds: f64) {
        self.change(|this| {
            api_error::length("random_tick_interval", seconds)
                .map(|it| this.random_tick_interval = it)
        });
    }

    #[func]
    pub(super) fn set_save_path(&mut self, path: GString) {
        self.set_paths(path, self.base_path.clone());
    }

    #[func]
    pub(super) fn set_base_path(&mut self, path: GString) {
        self.set_paths(self.save_path.clone(), path);
    }

    #[func]
    pub(super) fn set_save_mode(&mut self, mode: i64) {
        self.change(|this| {
            api_error::choice("save_mode", mode, SAVE_MODES)?;
            this.save_mode = mode;
            this.apply_save_settings();
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_autosave_interval(&mut self, seconds: f64) {
        self.change(|this| {
            this.autosave_interval = api_error::length("autosave_interval", seconds)?;
            this.apply_save_settings();
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_memory_limit_mb(&mut self, megabytes: i64) {
        self.change(|this| {
            api_error::within("memory_limit_mb", megabytes, 1..=MAX_MEMORY_MB)?;
            this.redefine(|this| this.memory_limit_mb = megabytes);
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_max_debris(&mut self, count: i64) {
        self.change(|this| {
            api_error::within("max_debris", count, 0..=4096).map(|it| this.max_debris = it)
        });
    }

    #[func]
    pub(super) fn set_thread_count(&mut self, count: i64) {
        self.change(|this| {
            this.thread_count = api_error::within("thread_count", count, 0..=MAX_THREADS)?;
            Ok(())
        });
    }

    #[func]
    pub(super) fn set_frame_budget_ms(&mut self, milliseconds: f64) {
        self.change(|this| {
            this.frame_budget_ms = api_error::length("frame_budget_ms", milliseconds)?;
            Ok(())
        });
    }
}

impl VoxelWorld {
    pub(super) fn change(&mut self, set: impl FnOnce(&mut Self) -> ApiResult<()>) {
        attempt(CLASS, || set(self));
        self.refresh_warnings();
    }

    pub(super) fn refresh_warnings(&mut self) {
        if godot::init::is_main_thread() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

fn height(name: &str, cells: i64) -> ApiResult<i64> {
    let limit = i64::from(VERTICAL_LIMIT);
    api_error::within(name, cells, -limit..=limit)
}
