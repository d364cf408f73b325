//! What the addon adds to the editor. The binding turns the plugin on, with nothing to tick.
//!
//! The toolbar, gizmos and export are GDScript, in the addon's `editor` folder. This hands them the editor's calls.

mod importer;

use godot::classes::{Camera3D, EditorPlugin, GDScript, IEditorPlugin, InputEvent};
use godot::prelude::*;

use crate::api_error::sentence;
use crate::world::VoxelWorld;
use importer::{Product, QuarryVoxImporter};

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
        for importer in [Product::Model, Product::Mesh].map(QuarryVoxImporter::of) {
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
        self.tell("edit", &[object.to_variant()]);
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        self.tell("take_input", &[camera.to_variant(), event.to_variant()]).try_to().unwrap_or(0)
    }
}

#[godot_api]
impl QuarryPlugin {
    /// Why a world cannot be sculpted now, or nothing.
    #[func]
    fn get_obstacle(world: Gd<VoxelWorld>) -> GString {
        world
            .bind()
            .sculpting_obstacle()
            .map(|it| GString::from(&sentence(&it)))
            .unwrap_or_default()
    }

    /// A `base_path` for a world that has none.
    #[func]
    fn find_free_path(world: Gd<VoxelWorld>) -> GString {
        world.bind().free_path()
    }

    /// Calls the script, which may call back.
    fn tell(&mut self, method: &str, arguments: &[Variant]) -> Variant {
        let (tools, _borrow) = (self.tools.clone(), self.base_mut());
        tools.map(|mut tools| tools.call(method, arguments)).unwrap_or_default()
    }
}
