//! Keeping the world behind the node in step with the node's properties.
//!
//! [`Session`] decides what a change does to the world. This module reports the changes, and reads the
//! properties and resources into plain values for it.

use std::sync::Arc;

use glam::IVec2;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_storage::Header;
use quarry_voxel::Edit;
use quarry_world::{Definition, Map, Session, Transition};

use super::files::{NextWorld, SceneRecipe};
use super::reader::WorldReader;
use super::updates::DeferredWarnings;
use super::{CLASS, STYLES, VoxelWorld};
use crate::api_error::{ApiError, ApiResult, LogOnce};
use crate::catalog::{Appearance, built_in_types};
use crate::property;
use crate::recipe::{ErrorWatch, Fingerprint, VolatileStages, VoxelStageScript};
use crate::render::PackedMesh;

pub type World = quarry_world::World<PackedMesh>;

/// The most edits that are kept for replaying. The next one has the recipe checked in full instead.
const MAX_UNCONFIRMED_EDITS: usize = 1024;

/// The node's session, and what it takes to notice that the session is out of date.
#[derive(Default)]
pub struct WorldSession {
    /// Declared first, so that the world's jobs stop before the scripts that they call are released.
    pub state: Session<PackedMesh, Appearance>,
    /// Keeps alive the stages that the world's recipe calls.
    scripts: Vec<Gd<VoxelStageScript>>,
    /// Listens for script errors while there are such stages.
    error_watch: Option<Arc<ErrorWatch>>,
    pub scene_recipe: Option<SceneRecipe>,
    /// The script stages that the node had before its last upgrade.
    pub former_scripts: Vec<Gd<VoxelStageScript>>,
    /// Whether the world stays as it is for now, even if properties have changed.
    pub is_held: bool,
    /// How many brushes have been applied, which decides how the next rounds its strength.
    pub brush_count: u32,
    /// Whether the top of the world had cut off ground, as of the last frame.
    pub is_cut_off: bool,
    pub next_world: NextWorld,
    pub warnings: DeferredWarnings,
    /// [`property::activity`] when the node last checked its resources.
    checked_at: Option<u64>,
    /// The recipe's state when it was last read.
    read_at: Option<RecipeState>,
    /// The fingerprint of the recipe that the world last followed. Unlike `read_at`, it is never cleared.
    followed: Fingerprint,
    volatile: VolatileStages,
    /// Edits since large containers were last hashed. If one turns out to have changed, the edits may
    /// have been meant for the new world, and are made again there.
    unconfirmed_edits: Vec<Edit>,
    error: LogOnce,
    /// Made when a walker first asks for it.
    pub reader: Option<Arc<WorldReader>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct RecipeState {
    change_count: u64,
    fingerprint: Fingerprint,
}

impl WorldSession {
    /// Marks the properties to be read again before the world is next used.
    pub fn invalidate(&mut self) {
        self.checked_at = None;
        self.read_at = None;
        self.invalidate_reader();
    }

    pub fn invalidate_reader(&self) {
        self.reader.iter().for_each(|reader| reader.invalidate());
    }

    /// Returns what is wrong with the properties, if the world does not follow them.
    pub fn error(&self) -> Option<&ApiError> {
        self.error.current()
    }

    pub fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    /// Returns the world as it stands. [`VoxelWorld::refresh_session`] must have run once.
    pub fn world(&mut self) -> &mut World {
        self.state.world_mut().expect("refreshing opens a world")
    }

    /// Keeps the stages that the world calls alive, and releases the last world's.
    fn keep_scripts(&mut self, scripts: Vec<Gd<VoxelStageScript>>) {
        let releases_some = self.scripts.iter().any(|old| !scripts.contains(old));
        // Saving a script frees its code, so in the editor no worker may run one.
        if releases_some || is_editor_hint() && !scripts.is_empty() {
            // The next frame starts the workers again, and starting none cannot fail.
            let _ = self.world().set_threads(0);
        }
        self.error_watch = (!scripts.is_empty()).then(ErrorWatch::shared);
        self.scripts = scripts;
    }

    /// Keeps an edit that has been applied, if the recipe may have changed unnoticed before it.
    pub fn remember(&mut self, edit: Edit) {
        if self.volatile.scripts.iter().any(|stage| stage.bind().has_large_containers()) {
            self.unconfirmed_edits.push(edit);
        }
    }
}

impl VoxelWorld {
    /// Sets a property that the world depends on.
    pub(super) fn redefine(&mut self, set: impl FnOnce(&mut Self)) {
        self.confirm_edits();
        set(self);
        self.session.invalidate();
    }

    /// Settles which world the edits so far belong to, before a change of settings or files.
    pub(super) fn confirm_edits(&mut self) {
        if !self.session.unconfirmed_edits.is_empty() {
            self.refresh_session_in_full();
        }
    }

    /// Returns the world that the properties now describe.
    pub fn world(&mut self) -> &mut World {
        self.refresh_session_if_stale();
        self.session.world()
    }

    /// Refreshes the session if any property or resource has been touched since it last was.
    pub(super) fn refresh_session_if_stale(&mut self) {
        if self.session.checked_at != Some(property::activity()) {
            self.refresh_session();
        }
    }

    /// Returns the map of the world that the properties now describe.
    pub fn map(&mut self) -> &mut Map {
        self.world().map_mut()
    }

    pub(super) fn size(&self) -> IVec2 {
        IVec2::new(self.world_size.x, self.world_size.y)
    }

    fn recipe_state(&self) -> RecipeState {
        self.recipe.as_ref().map_or_else(RecipeState::default, |recipe| RecipeState {
            change_count: property::change_count(),
            fingerprint: recipe.bind().fingerprint(&self.session.volatile),
        })
    }

    /// Notices a change to the recipe that set no property. An edit must, or the new world that the
    /// next frame started would drop it.
    pub(super) fn check_recipe_before_edit(&mut self) {
        let edits = &self.session.unconfirmed_edits;
        if edits.last().is_some_and(Edit::is_bulky) || edits.len() >= MAX_UNCONFIRMED_EDITS {
            self.refresh_session_in_full();
        } else if self.session.read_at != Some(self.recipe_state()) {
            self.refresh_session();
        }
    }

    /// Refreshes the session, and also notices writes within a script stage's large arrays and dictionaries.
    pub(super) fn refresh_session_in_full(&mut self) {
        self.session.volatile.scripts.iter().for_each(|stage| stage.bind().rehash_containers());
        self.refresh_session();
        self.session.unconfirmed_edits.clear();
    }

    /// Brings the world in line with the properties, if anything has changed.
    pub(super) fn refresh_session(&mut self) {
        if self.session.is_held {
            return;
        }
        let activity = property::activity();
        self.types();
        self.session.checked_at = Some(activity);
        let state = self.recipe_state();
        if self.session.read_at == Some(state) {
            return;
        }
        let followed = self.session.followed;
        let is_noticed_late =
            followed.immediate == state.fingerprint.immediate && followed != state.fingerprint;
        if self.follow_properties() == Some(Transition::Restart) {
            for edit in std::mem::take(&mut self.session.unconfirmed_edits)
                .iter()
                .filter(|_| is_noticed_late)
            {
                // It was within its limit the first time.
                let _ = self.session.world().apply(edit);
            }
        }
    }

    /// Reads the properties into the session. Returns what that did to the world, unless they have an error.
    fn follow_properties(&mut self) -> Option<Transition> {
        self.session.invalidate_reader();
        self.open_files();
        self.apply_save_settings();
        self.session.warnings.request_check();
        let header = self.session.state.header().inspect(|header| self.keep_recipe(header));
        self.session.volatile =
            self.recipe.as_ref().map(|it| it.bind().volatile_stages()).unwrap_or_default();
        let state = self.recipe_state();
        self.session.read_at = Some(state);
        self.session.followed = state.fingerprint;

        let outcome =
            if self.network.is_client() { self.follow_server() } else { self.follow_own(header) };
        self.drop_view_if_dedicated();
        let world = self.session.world();
        if let Some(bytes) = *crate::device::MEMORY_CEILING {
            world.set_memory_ceiling(bytes);
        }
        world.map_mut().set_memory_limit(self.memory_limit_mb as usize * 1_000_000);
        world.set_style(STYLES[self.style as usize]);
        world.set_walls(self.edge_walls);
        self.session.error.update(CLASS, outcome.clone().err());
        outcome.ok()
    }

    /// Has the world follow its files' header if they have one, and otherwise the properties.
    fn follow_own(&mut self, header: Option<Header>) -> ApiResult<Transition> {
        let saved = header.map(|header| self.saved_definition(header.blueprint));
        let wanted = saved.map_or_else(|| self.definition(), Ok);
        let size = self.size();
        let types = &self.catalog_watch.types;
        let outcome = wanted.and_then(|definition| {
            self.session.state.follow(definition, types, size).map_err(ApiError::invalid)
        });
        if outcome.is_ok() {
            let stages = self.script_stages().into_iter().map(|(stage, _)| stage);
            self.session.keep_scripts(stages.collect());
        } else {
            let built_in = Definition::built_in(self.seed, self.heights());
            self.session.state.fall_back(|| (built_in, built_in_types()), types, size);
        }
        outcome
    }
}
