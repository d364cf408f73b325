//! What the addon adds to the editor. The binding turns the plugin on, with nothing to tick.

mod importer;

use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use importer::{Product, QuarryVoxImporter};

/// Internal to Quarry.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct QuarryPlugin {
    importers: Vec<Gd<QuarryVoxImporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for QuarryPlugin {
    fn enter_tree(&mut self) {
        for importer in [Product::Model, Product::Mesh].map(QuarryVoxImporter::of) {
            self.base_mut().add_import_plugin(&importer);
            self.importers.push(importer);
        }
    }

    fn exit_tree(&mut self) {
        for importer in std::mem::take(&mut self.importers) {
            self.base_mut().remove_import_plugin(&importer);
        }
    }
}
