//! Opening the files that `save_path` and `base_path` name, and showing what they hold.
//!
//! Files are opened as soon as the node is in the tree, so that its properties show a saved world's.
//! They go to the world only when that is first used, so a new one can still be given its seed.

use std::path::{Path, PathBuf};

use godot::classes::file_access::ModeFlags;
use godot::classes::{EngineDebugger, Os, ProjectSettings};
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::tools::GFile;
use quarry_storage::{Base, Files, Header, StorageError, StorageErrorKind};
use quarry_terrain::Recipe;
use quarry_world::{Definition, Released};

use super::{CLASS, VoxelWorld};
use crate::api_error::{ApiError, ApiResult};
use crate::recipe::VoxelRecipe;

/// The recipe that the game gave the node, while the property shows a file's. The next world starts from it again.
pub struct SceneRecipe {
    pub recipe: Option<Gd<VoxelRecipe>>,
}

/// The values that the game has set while a file decided them. The next new world gets them.
#[derive(Default)]
pub struct NextWorld {
    pub seed: Option<i64>,
    pub min_height: Option<i64>,
    pub max_height: Option<i64>,
    pub bedrock_enabled: Option<bool>,
}

/// Returns the system's path for one of Godot's, unless that is in a game's pack or nowhere.
pub fn on_disk(path: &GString) -> Option<PathBuf> {
    let is_packed = path.begins_with("res://") && !Os::singleton().has_feature("editor");
    let path = PathBuf::from(ProjectSettings::singleton().globalize_path(path).to_string());
    (path.is_absolute() && !is_packed).then_some(path)
}

pub fn require(property: &str, path: &GString) -> Result<PathBuf, StorageError> {
    let advice =
        format_args!("{property} is \"{path}\", and must be absolute or start with user://");
    on_disk(path).ok_or_else(|| StorageErrorKind::Unreadable.because(advice))
}

fn open(save: &GString, base: &GString) -> Result<Files, StorageError> {
    let save = (!save.is_empty()).then(|| require("save_path", save)).transpose()?;
    let open = |base: Option<Base>| Ok(Files::open(save.as_deref(), base));
    if base.is_empty() {
        open(None)
    } else if base.begins_with("res://") && !on_disk(base).is_some_and(|path| path.exists()) {
        let name = base.to_string();
        let name = Path::new(&name);
        let missing = |_| StorageErrorKind::Missing.of(name, "does not exist, or was not exported");
        open(Some(Base::Stream(name, &mut GFile::open(base, ModeFlags::READ).map_err(missing)?)))
    } else if base.begins_with("res://") {
        open(Some(Base::Editable(&require("base_path", base)?)))
    } else {
        open(Some(Base::File(&require("base_path", base)?)))
    }
}

impl VoxelWorld {
    pub(super) fn set_paths(&mut self, save: GString, base: GString) {
        self.confirm_role();
        let is_refused = self.session.state.is_refused();
        if is_editor_hint() {
            // The editor has no use for a player's save.
            self.save_path = save.clone();
            self.refresh_warnings();
        }
        if self.network.is_client() {
            // A client has no files. These are opened when it leaves.
            (self.save_path, self.base_path) = (save, base);
        } else if is_refused || (&save, &base) != (&self.save_path, &self.base_path) {
            self.change(|this| {
                this.close_files(&if is_editor_hint() { GString::new() } else { save.clone() })?;
                (this.save_path, this.base_path) = (save, base);
                if this.ticker.is_some() {
                    this.open_files();
                }
                Ok(())
            });
        }
    }

    /// Saves and releases the world's files, before the paths change.
    pub(super) fn close_files(&mut self, next_save: &GString) -> ApiResult<()> {
        self.confirm_edits();
        let state = &self.session.state;
        if !state.is_attached() && state.has_edits_to_keep() && !self.save_path.is_empty() {
            // The edits belong in that path's file, though nothing has needed it yet.
            self.refresh_session();
        }
        // A size or catalog that has just been set is for the next file, whatever a handler calls.
        self.session.is_held = true;
        self.announce_flush();
        self.session.is_held = false;
        self.close_deferred_warnings();
        let outcome = self.session.state.release_files(on_disk(next_save).as_deref());
        if outcome == Ok(Released::AbandoningEdits) && !is_editor_hint() {
            godot_warn!(
                "{CLASS}: edits could not be saved, and the new save_path does not take them."
            );
        }
        self.poll_saves();
        outcome.map_err(|_| {
            let advice = "Save again, or set save_path to a new file";
            ApiError::invalid(format_args!("the paths stay, since edits are not saved. {advice}"))
        })?;
        if let Some(SceneRecipe { recipe }) = self.session.scene_recipe.take() {
            self.recipe = recipe;
        }
        self.session.former_scripts.clear();
        let NextWorld { seed, min_height, max_height, bedrock_enabled } =
            std::mem::take(&mut self.session.next_world);
        self.seed = seed.unwrap_or(self.seed);
        self.min_height = min_height.unwrap_or(self.min_height);
        self.max_height = max_height.unwrap_or(self.max_height);
        self.bedrock_enabled = bedrock_enabled.unwrap_or(self.bedrock_enabled);
        self.session.invalidate();
        Ok(())
    }

    /// Opens the files if the paths are new.
    pub(super) fn open_files(&mut self) {
        if !self.session.state.needs_files() || self.network.is_client() {
            return;
        }
        let files = match is_editor_hint() {
            true => self.open_working_copy(),
            false => open(&self.save_path, &self.base_path).unwrap_or_else(Files::refused),
        };
        if let Some(error) = files.error() {
            self.report_storage(error);
        }
        self.session.state.open_files(files);
        if let Some(header) = self.session.state.header() {
            self.show_header(&header);
        }
    }

    /// Opens the files as the node enters the tree, and warns a developer whose old save hides a change to the scene.
    pub(super) fn open_files_on_enter_tree(&mut self) {
        let generation = |it: &Self| (it.seed, it.heights(), it.bedrock_enabled, it.recipe.clone());
        let own = generation(self);
        self.open_files();
        let is_run_from_editor =
            EngineDebugger::singleton().is_active() && self.base().get_owner().is_some();
        if is_run_from_editor && self.base_path.is_empty() && own != generation(self) {
            let file = ProjectSettings::singleton().globalize_path(&self.save_path);
            godot_warn!(
                "{CLASS}: the saved world keeps its own seed, recipe and heights. To see the scene's, delete \"{file}\"."
            );
        }
    }

    /// Returns whether a file or a server decides a property, and has a warning follow if the game tries to change it.
    pub(super) fn is_fixed(&mut self, property: &'static str, current: i64, value: i64) -> bool {
        let is_fixed = self.session.state.header().is_some();
        if is_fixed && value != current {
            self.session.warnings.note_ignored(property);
        }
        is_fixed || self.network.is_client()
    }

    /// Shows a file's seed, heights, size and recipe in the properties.
    fn show_header(&mut self, header: &Header) {
        self.show_shape(header, self.session.state.size_for(header));
        self.show_recipe(&header.blueprint.recipe);
    }

    /// Shows a header's seed and heights, and a size, in the properties.
    pub(super) fn show_shape(&mut self, header: &Header, size: glam::IVec2) {
        let blueprint = &header.blueprint;
        let heights = Definition::heights_of(header);
        self.seed = blueprint.seed as i64;
        self.min_height = heights.start.into();
        self.max_height = heights.end.into();
        self.bedrock_enabled = blueprint.has_bedrock;
        self.world_size = Vector2i::new(size.x, size.y);
    }

    /// Puts the file's recipe back in the property, if a game has changed that.
    pub(super) fn keep_recipe(&mut self, header: &Header) {
        if self.show_recipe(&header.blueprint.recipe) {
            self.session.warnings.note_ignored("recipe");
        }
    }

    /// Shows a file's recipe in the property, with the node's script stages. Returns whether that changed it.
    fn show_recipe(&mut self, saved: &Recipe) -> bool {
        // The editor would write the file's into the scene, so it has a node warning instead.
        let shown = self.other_recipe(saved).filter(|_| !is_editor_hint());
        let Some(shown) = shown else { return false };
        let recipe = self.recipe.replace(shown);
        self.session.scene_recipe.get_or_insert(SceneRecipe { recipe });
        true
    }

    /// Returns a file's recipe as a resource, unless the property says the same.
    pub(super) fn other_recipe(&self, saved: &Recipe) -> Option<Gd<VoxelRecipe>> {
        let (stages, scripts): (Vec<_>, Vec<_>) = self.script_stages().into_iter().unzip();
        let matches = saved.match_scripts(&scripts).into_iter();
        let shown = VoxelRecipe::from_plain(saved, matches.map(|it| Some(stages[it?].clone())));
        let own = self.recipe.as_ref().map_or(Ok(Recipe::default()), |it| it.bind().to_plain());
        let differs = own != shown.bind().to_plain();
        differs.then_some(shown)
    }
}
