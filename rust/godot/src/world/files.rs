//! Opening the files that `save_path` and `base_path` name, and showing what they hold.
//!
//! Files are opened as soon as the node is in the tree, so that its properties show a saved world's.
//! They go to the world only when that is first used, so a new one can still be given its seed.

use std::mem;
use std::path::{Path, PathBuf};

use godot::classes::file_access::ModeFlags;
use godot::classes::{EngineDebugger, Os, ProjectSettings};
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::tools::GFile;
use quarry_terrain::Recipe;
use quarry_voxel::HORIZONTAL_LIMIT;
use quarry_world::{Base, Fault, Files, Header, StorageError};

use super::ground::World;
use super::{CLASS, VoxelWorld};
use crate::api_error::{ApiError, ApiResult};
use crate::recipe::VoxelRecipe;

/// What the game gave the node, while a file's is shown. The next world starts from it again.
pub struct Own {
    pub recipe: Option<Gd<VoxelRecipe>>,
}

/// Where the system has a path, unless that is in a game's pack or nowhere.
pub fn on_disk(path: &GString) -> Option<PathBuf> {
    let is_packed = path.begins_with("res://") && !Os::singleton().has_feature("editor");
    let path = PathBuf::from(ProjectSettings::singleton().globalize_path(path).to_string());
    (path.is_absolute() && !is_packed).then_some(path)
}

pub fn require(property: &str, path: &GString) -> Result<PathBuf, StorageError> {
    let advice =
        format_args!("{property} is \"{path}\", and must be absolute or start with user://");
    on_disk(path).ok_or_else(|| Fault::Unreadable.because(advice))
}

fn open(save: &GString, base: &GString) -> Result<Files, StorageError> {
    let save = (!save.is_empty()).then(|| require("save_path", save)).transpose()?;
    let open = |base: Option<Base>| Ok(Files::open(save.as_deref(), base));
    if base.is_empty() {
        open(None)
    } else if base.begins_with("res://") && !on_disk(base).is_some_and(|path| path.exists()) {
        let name = base.to_string();
        let name = Path::new(&name);
        let missing = |_| Fault::Missing.of(name, "does not exist, or was not exported");
        open(Some(Base::Stream(name, &mut GFile::open(base, ModeFlags::READ).map_err(missing)?)))
    } else {
        open(Some(Base::File(&require("base_path", base)?)))
    }
}

impl VoxelWorld {
    pub(super) fn set_paths(&mut self, save: GString, base: GString) {
        let is_refused = match &self.ground.files {
            Some(files) => files.error().is_some(),
            None => self.ground.world.as_ref().is_some_and(World::is_refused),
        };
        if is_editor_hint() {
            // It has no use for a player's save.
            self.save_path = save.clone();
            self.refresh_warnings();
        }
        if is_refused || (&save, &base) != (&self.save_path, &self.base_path) {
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

    pub(super) fn close_files(&mut self, next_save: &GString) -> ApiResult<()> {
        let is_unused = self.ground.files.is_some() || self.ground.has_new_paths;
        let has_edits =
            |this: &Self| this.ground.world.as_ref().is_some_and(World::has_edits_to_keep);
        if is_unused && has_edits(self) && !self.save_path.is_empty() {
            // That path is owed the edits, though nothing has needed it yet.
            self.refresh_ground();
        }
        self.ground.files = None;
        let moves = on_disk(next_save).is_some_and(|path| !path.exists());
        let outcome = self.ground.world.as_mut().map_or(Ok(()), |world| {
            let is_stranded = world.flush().is_err() || world.is_refused();
            let is_losing = is_stranded && !is_editor_hint() && !moves && world.has_edits_to_keep();
            world.close(moves).inspect(|()| is_losing.then(warn_of_loss).unwrap_or_default())
        });
        self.tend_files();
        outcome.map_err(|_| {
            let advice = "Save again, or set save_path to a new file";
            ApiError::invalid(format_args!("the paths stay, since edits are not saved. {advice}"))
        })?;
        if let Some(Own { recipe }) = self.ground.own.take() {
            self.recipe = recipe;
        }
        self.ground.has_new_paths = true;
        self.ground.outdate();
        Ok(())
    }

    /// Opens the files if the paths are new.
    pub(super) fn open_files(&mut self) {
        if !mem::take(&mut self.ground.has_new_paths) {
            return;
        }
        let files = match is_editor_hint() {
            true => self.open_draft(),
            false => open(&self.save_path, &self.base_path).unwrap_or_else(Files::refused),
        };
        if let Some(error) = files.error() {
            self.report_storage(error);
        }
        self.ground.files = Some(files);
        if let Some(header) = self.file_header() {
            self.show_header(&header);
        }
    }

    /// The same as the node enters the tree. A developer who has changed the scene, and still has an old save, hears of it.
    pub(super) fn open_scenes_files(&mut self) {
        let ground = |it: &Self| (it.seed, it.min_height, it.max_height, it.recipe.clone());
        let own = ground(self);
        self.open_files();
        let is_played =
            EngineDebugger::singleton().is_active() && self.base().get_owner().is_some();
        if is_played && self.base_path.is_empty() && own != ground(self) {
            let file = ProjectSettings::singleton().globalize_path(&self.save_path);
            godot_warn!(
                "{CLASS}: the saved world keeps its own seed, recipe and heights. To see the scene's, delete \"{file}\"."
            );
        }
    }

    /// What the files say that the world is, if they do.
    pub(super) fn file_header(&self) -> Option<Header> {
        let world = self.ground.world.as_ref();
        let moving = || world.filter(|world| world.is_from_file())?.header();
        match &self.ground.files {
            _ if self.ground.has_new_paths => moving(),
            Some(files) => files.header().or_else(moving),
            None => world?.header(),
        }
    }

    /// Whether a file decides a property. If it says otherwise than `value`, that is worth a warning.
    pub(super) fn is_fixed(&self, property: &str, current: i64, value: i64) -> bool {
        let is_fixed = self.file_header().is_some();
        if is_fixed && value != current {
            warn_of_fixed(property);
        }
        is_fixed
    }

    fn show_header(&mut self, Header { blueprint, bounds, .. }: &Header) {
        self.seed = blueprint.seed as i64;
        (self.min_height, self.max_height) = (bounds.min.y.into(), bounds.max.y.into());
        // A game may have enlarged its world since.
        let side = |saved: i32, own: i32| saved.max(own) % (2 * HORIZONTAL_LIMIT);
        let (saved, own) = (bounds.size(), self.ground.asked_size.unwrap_or_default());
        self.world_size = Vector2i::new(side(saved.x, own.x), side(saved.z, own.y));
        self.show_recipe(&blueprint.recipe);
    }

    /// Puts the file's recipe back in the property, if a game has changed that.
    pub(super) fn keep_recipe(&mut self, header: &Header) {
        if self.show_recipe(&header.blueprint.recipe) {
            warn_of_fixed("recipe");
        }
    }

    /// Returns whether the property had to change. It keeps its script stages.
    fn show_recipe(&mut self, saved: &Recipe) -> bool {
        // The editor would write the file's into the scene, so it has a node warning instead.
        let shown = self.other_recipe(saved).filter(|_| !is_editor_hint());
        let Some(shown) = shown else { return false };
        let recipe = self.recipe.replace(shown);
        self.ground.own.get_or_insert(Own { recipe });
        true
    }

    /// A file's recipe as a resource, unless the property says the same.
    pub(super) fn other_recipe(&self, saved: &Recipe) -> Option<Gd<VoxelRecipe>> {
        let shown = VoxelRecipe::from_plain(
            saved,
            self.script_stages().into_iter().map(|(stage, _)| stage),
        );
        let own = self.recipe.as_ref().map_or(Ok(Recipe::default()), |it| it.bind().to_plain());
        let differs = own != shown.bind().to_plain();
        differs.then_some(shown)
    }
}

fn warn_of_loss() {
    godot_warn!("{CLASS}: edits could not be saved, and the new save_path does not take them.");
}

fn warn_of_fixed(property: &str) {
    godot_warn!("{CLASS}: the world has a file, and keeps that file's {property}.");
}
