//! Opening the world behind the node, and keeping it in step with the node's properties.
//!
//! A new definition starts a new world, unless a file decides it. A new catalog or size adapts the one
//! that there is, with its edits. While the definition makes no sense, the last good one stays.

use std::sync::Arc;

use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::Files;

use super::definition::Definition;
use super::files::Own;
use super::{CLASS, Lookout, STYLES, VoxelWorld};
use crate::api_error::{ApiError, ApiResult, LogOnce};
use crate::catalog::{Appearance, Appearances, Types};
use crate::property;
use crate::recipe::{ErrorWatch, VolatileStages};
use crate::render::PackedMesh;

pub type World = quarry_world::World<PackedMesh>;

#[derive(Default)]
pub struct Ground {
    // The world's workers stop before the definition lets go of the scripts that they call.
    /// Once something has needed it.
    pub world: Option<World>,
    definition: Option<Definition>,
    /// While that has scripts.
    watch: Option<Arc<ErrorWatch>>,
    /// Whether the paths have changed since files were last opened.
    pub has_new_paths: bool,
    /// Files that are open, and that the world does not have yet.
    pub files: Option<Files>,
    pub own: Option<Own>,
    /// A `world_size` that the game has set, and that no file has been given yet.
    pub asked_size: Option<Vector2i>,
    /// Those of the world's types. The catalog's come first, and then any that it has lost.
    pub looks: Appearances,
    /// How many worlds there have been.
    pub generation: u64,
    /// The activity of all resources when the node last looked at its own.
    looked_at: Option<u64>,
    /// The count of changes and the recipe's fingerprint when the recipe was last read.
    read_at: Option<(u64, u64)>,
    volatile: VolatileStages,
    complaint: LogOnce,
    /// Once a walker has asked for it.
    pub lookout: Option<Arc<Lookout>>,
}

impl Ground {
    /// Sets a property that the world depends on.
    pub fn redefine<T>(&mut self, property: &mut T, value: T) {
        *property = value;
        self.outdate();
    }

    pub fn outdate(&mut self) {
        (self.looked_at, self.read_at) = (None, None);
        self.outdate_lookout();
    }

    pub fn outdate_lookout(&self) {
        self.lookout.iter().for_each(|lookout| lookout.outdate());
    }

    /// What is wrong with the properties, if the world does not follow them.
    pub fn problem(&self) -> Option<&ApiError> {
        self.complaint.problem()
    }

    pub fn has_scripts(&self) -> bool {
        self.watch.is_some()
    }

    /// The world as it stands, after `VoxelWorld::refresh_ground`.
    pub fn opened(&mut self) -> &mut World {
        self.world.as_mut().expect("refreshing opens a world")
    }

    fn follow(&mut self, wanted: Definition, types: &Types, size: Vector2i) -> ApiResult<()> {
        let is_moving = self.world.as_ref().is_some_and(World::is_from_file);
        let goes_on =
            self.definition.as_ref().is_some_and(|old| match (&wanted.saved, &self.files) {
                (None, _) => *old == wanted,
                (Some(_), Some(files)) => {
                    !files.has_saved_world() && (is_moving || old.has_ground_of(&wanted))
                }
                (Some(_), None) => true,
            });
        let stored = self.files.iter().flat_map(Files::types);
        let types = &types.with_others(stored.map(|info| (info, None)))?;
        if goes_on {
            if wanted.saved.is_none() && self.opened().generator().catalog() != &types.catalog {
                wanted.generator(&types.catalog, size)?;
            }
            self.set_definition(wanted);
            self.adapt(types, size, false)?;
        } else {
            self.start(wanted, types, size)?;
        }
        if let Some(files) = self.files.take() {
            self.opened().open(files);
        }
        if self.opened().header().is_some() {
            self.asked_size = None;
        }
        Ok(())
    }

    fn set_definition(&mut self, definition: Definition) {
        let keeps = |old: &Definition| old.scripts.iter().all(|it| definition.scripts.contains(it));
        let is_barred = is_editor_hint() && !definition.scripts.is_empty();
        if is_barred || !self.definition.as_ref().is_none_or(keeps) {
            // The next frame starts the workers again, and starting none cannot fail.
            let _ = self.opened().set_threads(0);
        }
        self.watch = (!definition.scripts.is_empty()).then(ErrorWatch::shared);
        self.definition = Some(definition);
    }

    fn start(&mut self, definition: Definition, types: &Types, size: Vector2i) -> ApiResult<()> {
        let generator = definition.generator(&types.catalog, size)?;
        if let Some(world) = &mut self.world {
            world.restart(generator);
        } else {
            self.world = Some(World::new(generator));
        }
        self.set_definition(definition);
        self.looks = types.looks.clone();
        self.generation += 1;
        Ok(())
    }

    /// Takes on a catalog and a size. Types that the catalog has lost stay if an edited chunk has
    /// them, or all of them if the recipe may need them.
    fn adapt(&mut self, types: &Types, size: Vector2i, keeps_all: bool) -> ApiResult<()> {
        let (Some(world), Some(definition)) = (&mut self.world, &self.definition) else {
            return Ok(());
        };
        let old = world.generator().catalog();
        let is_lost = |info: &quarry_voxel::TypeInfo| types.catalog.find(&info.name).is_none();
        let edited = (!keeps_all && old.types().iter().any(is_lost)).then(|| world.edited_types());
        let all = (1..).zip(old.types().iter().zip(self.looks.iter()));
        let needed = all.filter(|&(id, _)| edited.as_ref().is_none_or(|it: &Vec<bool>| it[id]));
        // A file has no looks, and its world shows now what it will show when it is next opened.
        let look = |look: &Appearance| definition.saved.is_none().then(|| look.clone());
        let types = types.with_others(needed.map(|(_, (info, it))| (info.clone(), look(it))))?;
        let is_same = *world.generator().blueprint() == definition.blueprint(&types.catalog);
        if !is_same || *old != types.catalog || world.bounds() != definition.bounds(size) {
            world.adapt(definition.generator(&types.catalog, size)?);
        }
        if self.looks != types.looks {
            self.looks = types.looks;
        }
        Ok(())
    }
}

impl VoxelWorld {
    /// The world that the properties now describe.
    pub(super) fn world(&mut self) -> &mut World {
        if self.ground.looked_at != Some(property::activity()) {
            self.refresh_ground();
        }
        self.ground.opened()
    }

    /// For a flock: that world, a version that changes whenever a cell may have, and the way from global metres
    /// to its cells. A node with no volume has none.
    pub fn cells(&mut self) -> Option<(&mut World, (u64, u64), glam::DAffine3)> {
        let (space, revision) = (self.space().ok()?, self.world().revision());
        let version = (self.ground.generation, revision);
        Some((self.ground.opened(), version, space.to_cells))
    }

    fn recipe_state(&self) -> Option<(u64, u64)> {
        Some(self.recipe.as_ref().map_or((0, 0), |it| {
            (property::change_count(), it.bind().fingerprint(&self.ground.volatile))
        }))
    }

    /// Notices a change to the recipe that set no property. An edit must, or the new world that the
    /// next frame started would drop it.
    pub(super) fn catch_up_with_recipe(&mut self) {
        if self.ground.read_at != self.recipe_state() {
            self.refresh_ground();
        }
    }

    pub(super) fn refresh_ground(&mut self) {
        let activity = property::activity();
        self.types();
        self.ground.looked_at = Some(activity);
        if self.ground.read_at == self.recipe_state() {
            return;
        }
        self.ground.outdate_lookout();
        self.open_files();
        let header = self.file_header().inspect(|header| self.keep_recipe(header));
        self.ground.volatile =
            self.recipe.as_ref().map(|it| it.bind().volatile_stages()).unwrap_or_default();
        self.ground.read_at = self.recipe_state();
        let saved = header.map(|header| self.saved_definition(header.blueprint));
        let (wanted, size) = (saved.map_or_else(|| self.definition(), Ok), self.world_size);
        let types = &self.type_list.types;
        let problem = wanted.and_then(|wanted| self.ground.follow(wanted, types, size)).err();
        if problem.is_some() {
            if self.ground.world.is_none() {
                self.ground
                    .start(self.stand_in(), &Types::default(), size)
                    .expect("the defaults are valid");
            }
            // This fails only if there would be too many types, and the old ones then stay.
            let _ = self.ground.adapt(types, size, true);
        }
        self.ground.opened().set_memory_limit(self.memory_limit_mb as usize * 1_000_000);
        self.ground.opened().set_style(STYLES[self.style as usize]);
        self.ground.complaint.update(CLASS, problem);
    }
}
