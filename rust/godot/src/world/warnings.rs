//! What the editor shows beside a `VoxelWorld`. Each warning says what to do.

use godot::init::is_editor_hint;
use godot::prelude::*;

use super::authoring::Authoring;
use super::files::on_disk;
use super::{CLASS, VoxelWorld, anchors};
use crate::api_error::{ApiError, node_warnings};
use crate::catalog::types_of;

impl VoxelWorld {
    pub fn warnings(&self) -> PackedStringArray {
        // A file's recipe is sound, and brings the types that it needs.
        let generation =
            types_of(self.catalog.as_ref()).and_then(|types| match self.session.state.header() {
                Some(_) => Ok(()),
                None => self
                    .definition()?
                    .generator(&types.catalog, self.size())
                    .map(drop)
                    .map_err(ApiError::invalid),
            });
        let view = self.space().and_then(|space| {
            anchors::view_radius("view_distance", self.view_distance, &space)?;
            anchors::far_radius(self.far_distance, &space).map(|_| space)
        });
        let is_uneven = view.as_ref().is_ok_and(|space| !space.is_even());
        let uneven = "the node's scale is uneven or mirrored. Leave it at 1, and set voxel_size";
        let errors = [generation.err(), view.err()].into_iter().flatten().map(|p| p.message);
        let packed = "save_path is under res://, where an exported game cannot write. Use user://";
        let is_packed = self.save_path.begins_with("res://");
        let warnings = errors.chain(is_uneven.then(|| uneven.into()));
        let warnings = warnings.chain(is_packed.then(|| packed.into()));
        node_warnings(warnings.chain(self.cut_off_warning()).chain(self.authoring_warnings()))
    }

    fn cut_off_warning(&self) -> Option<String> {
        let map = self.session.state.world()?.map();
        map.generator().has_cut_off_ground().then(|| {
            format!(
                "the ground rises past max_height, {}, and is cut off there. Raise that, or lower the ground. \
                 For a height map in metres, set height_map_height to 1",
                map.bounds().max.y
            )
        })
    }

    /// Warns once that the world's top has cut off ground.
    pub(super) fn warn_of_cut_off_ground(&mut self) {
        let is_cut_off = self.session.world().map().generator().has_cut_off_ground();
        if std::mem::replace(&mut self.session.is_cut_off, is_cut_off) != is_cut_off {
            self.refresh_warnings();
            if let Some(message) = self.cut_off_warning().filter(|_| !is_editor_hint()) {
                godot_warn!("{CLASS}: {message}.");
            }
        }
    }

    /// Returns why edits would not be stored as they are seen, if there is a reason.
    pub fn sculpting_error(&self) -> Option<String> {
        let catalog = self.catalog_watch.error.current();
        let generation = catalog.or(self.session.error()).map(|error| error.message.clone());
        let file = self.authoring.unreadable.as_ref().map(|error| error.message.clone());
        let space = self.space().err().map(|error| error.message);
        space.or(generation).or(file).or_else(|| self.idle_script())
    }

    fn idle_script(&self) -> Option<String> {
        let mut scripts = self.script_stages().into_iter().filter_map(|(it, _)| it.get_script());
        let path = scripts.find(|script| !script.is_tool())?.get_path();
        Some(format!(
            "the stage \"{path}\" does not run in the editor. Put @tool in its first line, and reload the scene"
        ))
    }

    fn authoring_warnings(&self) -> Vec<String> {
        if !is_editor_hint() {
            return Vec::new();
        }
        let Authoring { copies, unreadable, unwritable, .. } = &self.authoring;
        let has_edits = self.session.state.has_edits_to_keep();
        let has_file = copies.has_copy() || on_disk(&self.base_path).is_some_and(|it| it.exists());
        let file = match (unreadable, unwritable) {
            (Some(error), _) => Some(format!("{}. Pick another base_path", error.message)),
            (_, Some(error)) => Some(format!(
                "{}. Fix that or pick another base_path, and save again",
                error.message
            )),
            _ if has_file => None,
            _ if self.base_path.is_empty() => {
                has_edits.then(|| "its edits are not stored. Set base_path to keep them".into())
            }
            _ => Some(
                "there is no file at base_path. Sculpt or bake to make one, or clear it".into(),
            ),
        };
        let header = self.session.state.header().filter(|_| self.recipe.is_some());
        let recipe = header.and_then(|it| self.other_recipe(&it.blueprint.recipe)).map(|_| {
            "the file keeps its own recipe, which differs. To use this one, clear base_path, which starts again without the sculpting".into()
        });
        file.into_iter().chain(recipe).chain(self.idle_script()).collect()
    }
}
