//! A saved world in a later version of its game: upgrading it, and warning of what does not reach it.

use godot::global::Error;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_terrain::Recipe;
use quarry_world::UpgradeError;

use super::{CLASS, VoxelWorld};
use crate::api_error::ApiError;
use crate::recipe::VoxelRecipe;

/// How many types one warning names.
const MAX_NAMES: usize = 5;

/// Warnings that wait for the end of the frame, since the game's next lines may make them needless.
#[derive(Default)]
pub struct DeferredWarnings {
    /// The properties that the game has set while a file decides them.
    ignored: Vec<&'static str>,
    /// Whether the world has been read from the properties since it was compared with them.
    is_unchecked: bool,
    /// The differences that have been logged for the open file.
    logged: Vec<String>,
}

impl DeferredWarnings {
    /// Records that a property was set in vain, unless a new file follows.
    pub fn note_ignored(&mut self, property: &'static str) {
        if !self.ignored.contains(&property) {
            self.ignored.push(property);
        }
    }

    /// Has the world compared with the game's recipe and catalog.
    pub fn request_check(&mut self) {
        self.is_unchecked = true;
    }
}

#[godot_api(secondary)]
impl VoxelWorld {
    /// Gives a saved world a new recipe, for all land that nobody has been near. Land that has been in
    /// view, or has stored chunks, stays exactly as it was. Null is the built-in recipe.
    ///
    /// If the world has that recipe already, nothing changes, so a game can call this whenever it
    /// opens a save. The next save stores the upgrade.
    #[func(gd_self)]
    fn upgrade_recipe(mut this: Gd<Self>, recipe: Option<Gd<VoxelRecipe>>) -> Error {
        let outcome = Self::run(&mut this, "upgrade_recipe", |this| {
            let plain = recipe.as_ref().map(|it| it.bind().to_plain()).transpose()?;
            this.refresh_session_in_full();
            let is_changed = this.session.state.upgrade(&plain.unwrap_or_default())?;
            // Old land still runs the scripts that the new recipe lacks.
            this.session.former_scripts = this.script_stages().into_iter().map(|it| it.0).collect();
            this.session.scene_recipe = None;
            this.session.warnings.ignored.retain(|&property| property != "recipe");
            this.recipe = recipe;
            this.session.invalidate();
            if is_changed {
                this.mark_base_changed();
            }
            Ok(())
        });
        outcome.err().unwrap_or(Error::OK)
    }
}

impl From<UpgradeError> for ApiError {
    fn from(error: UpgradeError) -> Self {
        match error {
            UpgradeError::NoFile => {
                Self { code: Error::ERR_UNCONFIGURED, message: error.to_string() }
            }
            UpgradeError::Recipe(error) => Self::invalid(error),
            UpgradeError::Storage(error) => error.into(),
        }
    }
}

impl VoxelWorld {
    /// Logs the warnings that still hold.
    pub(super) fn log_deferred_warnings(&mut self) {
        let ignored = std::mem::take(&mut self.session.warnings.ignored);
        for property in &ignored {
            let remedy = match *property {
                "recipe" => "Call upgrade_recipe() to give new land another",
                _ => "The new value applies to the next new save_path",
            };
            godot_warn!(
                "{CLASS}: the world has a file, and keeps that file's {property}. {remedy}."
            );
        }
        if !std::mem::take(&mut self.session.warnings.is_unchecked) {
            return;
        }
        let mut messages = Vec::new();
        if let Some(header) = self.session.state.header() {
            let saved = &header.blueprint.recipe;
            messages = self.missing_scripts(saved);
            messages.extend(self.outdated_recipe(saved).filter(|_| !ignored.contains(&"recipe")));
        } else if !self.network.is_client() {
            return;
        }
        for message in messages.into_iter().chain(self.missing_types()) {
            if !self.session.warnings.logged.contains(&message) {
                godot_warn!("{CLASS}: {message}.");
                self.session.warnings.logged.push(message);
            }
        }
    }

    /// Logs what holds for the file that is about to be closed. What the game has just set is for the next.
    pub(super) fn close_deferred_warnings(&mut self) {
        let is_for_next = std::mem::take(&mut self.session.warnings.ignored).contains(&"recipe");
        self.session.warnings.is_unchecked &= !is_for_next;
        self.log_deferred_warnings();
        self.session.warnings = DeferredWarnings::default();
    }

    fn missing_scripts(&self, saved: &Recipe) -> Vec<String> {
        let offered = Vec::from_iter(self.script_stages().into_iter().map(|(_, script)| script));
        let missing =
            saved.scripts().zip(saved.match_scripts(&offered)).filter(|it| it.1.is_none());
        let describe = |name: &str| {
            format!(
                "the world's file was made with the script stage \"{name}\", which the recipe lacks. \
                 Ground that the file does not hold is made without it. Give the stage that name as \
                 its resource_name, or call upgrade_recipe() to go on without it"
            )
        };
        missing.map(|(script, _)| describe(script.identity())).collect()
    }

    fn outdated_recipe(&self, saved: &Recipe) -> Option<String> {
        // A node with no recipe of its own takes whatever the file has, and so does one with a base.
        let own = self.session.scene_recipe.as_ref()?.recipe.as_ref()?.bind().to_plain().ok()?;
        (self.base_path.is_empty() && !saved.has_stages_of(&own)).then(|| {
            "the saved world was made with another recipe than the game's, and keeps it. \
             Call upgrade_recipe() to give the game's recipe to land that nobody has been near"
                .into()
        })
    }

    fn missing_types(&self) -> Option<String> {
        let world = self.session.state.world().filter(|_| !is_editor_hint())?;
        let types = world.map().generator().catalog().types().iter();
        let missing =
            types.filter(|info| self.catalog_watch.types.catalog.find(&info.name).is_none());
        let mut names = Vec::from_iter(missing.map(|info| format!("\"{}\"", info.name)));
        if names.len() > MAX_NAMES {
            names[MAX_NAMES] = format!("and {} more", names.len() - MAX_NAMES);
            names.truncate(MAX_NAMES + 1);
        }
        (!names.is_empty()).then(|| {
            let source = if self.network.is_client() { "the server" } else { "the world's file" };
            format!(
                "{source} has types that the catalog lacks: {}. Their cells are kept. \
                 If a type was renamed, add its old name to its former_names",
                names.join(", ")
            )
        })
    }
}
