//! The editor plugin. The binding enables it, with no checkbox in the project settings.
//!
//! The toolbar, gizmos and export are GDScript, in the addon's `editor` folder. The plugin forwards
//! the editor's calls to them.

mod biome_preview;
mod formula_preview;
mod importer;

use godot::classes::{Camera3D, EditorPlugin, GDScript, IEditorPlugin, InputEvent};
use godot::prelude::*;

use crate::api_error::sentence;
use crate::property::note_change;
use crate::recipe::{VoxelStageBiomes, VoxelStageFormula};
use crate::world::VoxelWorld;
use importer::{ImportKind, QuarryVoxImporter};

const TOOLS: &str = "res://addons/quarry/editor/tools.gd";

/// Internal to Quarry.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct QuarryPlugin {
    importers: Vec<Gd<QuarryVoxImporter>>,
    tools: Option<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for QuarryPlugin {
    fn enter_tree(&mut self) {
        for importer in [ImportKind::Model, ImportKind::Mesh].map(QuarryVoxImporter::of) {
            self.base_mut().add_import_plugin(&importer);
            self.importers.push(importer);
        }
        let script = try_load::<GDScript>(TOOLS).map_err(|error| godot_error!("Quarry: {error}"));
        let tools = script.ok().and_then(|mut it| it.try_instantiate(&[]).ok()?.try_to().ok());
        self.tools.clone_from(&tools);
        tools.inspect(|tools: &Gd<Node>| self.base_mut().add_child(tools));
    }

    fn exit_tree(&mut self) {
        for importer in std::mem::take(&mut self.importers) {
            self.base_mut().remove_import_plugin(&importer);
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("VoxelWorld")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.call_tools("edit", &[object.to_variant()]);
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        self.call_tools("take_input", &[camera.to_variant(), event.to_variant()])
            .try_to()
            .unwrap_or(0)
    }
}

#[godot_api]
impl QuarryPlugin {
    /// Returns why a world cannot be sculpted at present, or an empty string.
    #[func]
    fn get_obstacle(world: Gd<VoxelWorld>) -> GString {
        VoxelWorld::with(world.instance_id(), |it| it.sculpting_error())
            .unwrap_or_default()
            .map(|it| GString::from(&sentence(&it)))
            .unwrap_or_default()
    }

    /// Returns an unused `base_path` for a world that has none.
    #[func]
    fn find_free_path(world: Gd<VoxelWorld>) -> GString {
        VoxelWorld::with(world.instance_id(), |it| it.free_path()).unwrap_or_default()
    }

    /// Returns a formula's `error`, and unless it has one an `image` of the cells at some z. `world` is the
    /// one that has the stage, or null.
    #[func]
    fn preview_formula(
        stage: Gd<VoxelStageFormula>,
        world: Option<Gd<Node>>,
        z: i32,
    ) -> VarDictionary {
        match formula_preview::slice(&stage, world.as_ref(), z) {
            Ok(image) => vdict! { "error" => "", "image" => &image },
            Err(error) => vdict! { "error" => &GString::from(&error.message) },
        }
    }

    /// Returns a biomes stage's `error`, and unless it has one its map. `world` is the one that has the stage, or null.
    #[func]
    fn preview_biomes(stage: Gd<VoxelStageBiomes>, world: Option<Gd<Node>>) -> VarDictionary {
        biome_preview::map(&stage, world.as_ref())
            .unwrap_or_else(|error| vdict! { "error" => &GString::from(&error.message) })
    }

    /// Returns the names of the functions that formulas have.
    #[func]
    fn get_formula_functions() -> PackedStringArray {
        quarry_formula::FUNCTION_NAMES.into_iter().map(GString::from).collect()
    }

    /// Has each world check whether its height map files have changed.
    #[func]
    fn check_files() {
        note_change();
    }

    /// Calls a method of the tools script, which may call back into the plugin.
    fn call_tools(&mut self, method: &str, arguments: &[Variant]) -> Variant {
        let tools = self.tools.clone();
        let _borrow = self.base_mut();
        tools.map(|mut tools| tools.call(method, arguments)).unwrap_or_default()
    }
}
