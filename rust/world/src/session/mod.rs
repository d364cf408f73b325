//! Which world is open, and whether its edits survive a change of settings or of files.
//!
//! A world's files go through three states:
//!
//! ```text
//!             release_files            open_files            follow
//! Attached ------------------> Unopened ----------> Opened ----------> Attached
//!                                  ^                   |
//!                                  +-- release_files --+
//! ```
//!
//! Files are opened early, so that a game can read a saved world's seed. They are attached only when
//! the world is first used, so that a new one can still be given its seed. [`Session::follow`] then picks
//! a [`Transition`], by the rules in [`Session::transition`]. While a definition makes no sense, the last
//! good world stays, and opened files wait.

mod definition;
mod remote;
mod types;
mod upgrade;

use std::path::Path;
use std::rc::Rc;

use glam::{IVec2, Vec3Swizzles};
use quarry_storage::{Files, Header, StorageError, is_vacant};
use quarry_voxel::{HORIZONTAL_LIMIT, TypeInfo};

use crate::geometry::Staged;
use crate::saving::SaveSettings;
use crate::world::World;
pub use definition::{DEFAULT_HEIGHTS, Definition, DefinitionError};
pub use types::{HasPlaceholder, TypeList};
pub use upgrade::UpgradeError;

enum FileState {
    /// The world has the files that the paths name, if they name any.
    Attached,
    /// The paths have changed, and nothing has been opened for them.
    Unopened,
    /// The files are open, and the world does not have them yet.
    Opened(Box<Files>),
}

/// What following a definition does to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    /// The world goes on with its edits, under the new catalog, size and files.
    Adapt,
    /// A new world starts. The old one's edits are in its file, or gone.
    Restart,
}

/// What became of a world's edits when its files were released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Released {
    /// Every edit is in the old file, or goes on with the world.
    Safely,
    /// Some edits could not be saved, and the next file will not take them.
    AbandoningEdits,
}

/// How to treat the types that the world has, and a new catalog lacks.
#[derive(Clone, Copy, PartialEq)]
enum LostTypes {
    /// Keep those that an edited or stored chunk may have.
    KeepEdited,
    /// Keep all, since the recipe may need them.
    KeepAll,
}

/// A world with what it was made from.
struct OpenWorld<M: Staged, A> {
    world: World<M>,
    definition: Definition,
    /// One for each of the world's types: first the catalog's, and then any that it has lost.
    appearances: Rc<[A]>,
}

/// The life of one node's worlds. `M` is the engine's mesh, and `A` its appearance of a type.
pub struct Session<M: Staged, A> {
    /// `None` until something has needed a world.
    open: Option<OpenWorld<M, A>>,
    files: FileState,
    /// A size that the game has set, and that no file has been given yet.
    requested_size: Option<IVec2>,
    save_settings: SaveSettings,
}

impl<M: Staged, A> Default for Session<M, A> {
    fn default() -> Self {
        Self {
            open: None,
            files: FileState::Attached,
            requested_size: None,
            save_settings: SaveSettings::default(),
        }
    }
}

impl<M: Staged, A: HasPlaceholder> Session<M, A> {
    /// Returns the world, once [`Self::follow`] or [`Self::fall_back`] has made one.
    pub fn world(&self) -> Option<&World<M>> {
        self.open.as_ref().map(|open| &open.world)
    }

    /// Returns the world for using it, once there is one.
    pub fn world_mut(&mut self) -> Option<&mut World<M>> {
        self.open.as_mut().map(|open| &mut open.world)
    }

    /// Returns the appearance of each of the world's types, once there is a world.
    pub fn appearances(&self) -> Option<&Rc<[A]>> {
        self.open.as_ref().map(|open| &open.appearances)
    }

    /// Returns whether the paths have changed since files were last opened.
    pub fn needs_files(&self) -> bool {
        matches!(self.files, FileState::Unopened)
    }

    /// Returns whether the world has the files that the paths name.
    pub fn is_attached(&self) -> bool {
        matches!(self.files, FileState::Attached)
    }

    fn opened_files(&self) -> Option<&Files> {
        if let FileState::Opened(files) = &self.files { Some(files) } else { None }
    }

    /// Returns whether the files that the paths name could not be used.
    pub fn is_refused(&self) -> bool {
        match self.opened_files() {
            Some(files) => files.error().is_some(),
            None => self.world().is_some_and(|world| world.map().storage().refusal().is_some()),
        }
    }

    /// Returns whether the world may have edits or user data that are in no lasting file.
    pub fn has_edits_to_keep(&self) -> bool {
        self.world().is_some_and(|world| !world.map().is_remote() && world.has_changes_to_keep())
    }

    /// Returns whether the world came from a player's file. Once that has been released, it can only be
    /// on its way to a new one.
    fn is_from_file(&self) -> bool {
        self.world().is_some_and(|world| world.map().storage().comes_from_save())
    }

    /// Returns what the files say that the world is, if they do.
    pub fn header(&self) -> Option<Header> {
        let own = || self.world()?.map().header();
        let moving = || own().filter(|_| self.is_from_file());
        match &self.files {
            FileState::Attached => own(),
            FileState::Unopened => moving(),
            FileState::Opened(files) => files.header().or_else(moving),
        }
    }

    /// Sets when this world and the later ones save.
    pub fn set_save_settings(&mut self, settings: SaveSettings) {
        self.save_settings = settings;
        self.world_mut().into_iter().for_each(|world| world.set_save_settings(settings));
    }

    /// Records that the game has set the world's size in x and z, where 0 is unbounded.
    pub fn request_size(&mut self, size: IVec2) {
        self.requested_size = Some(size);
    }

    /// Returns the size of a file's world: its own, or more if the game has since enlarged it.
    pub fn size_for(&self, header: &Header) -> IVec2 {
        let unbounded = 2 * HORIZONTAL_LIMIT;
        let in_cells = |size: IVec2| size.map(|side| if side == 0 { unbounded } else { side });
        header.bounds.size().xz().max(self.requested_size.map_or(IVec2::ZERO, in_cells)) % unbounded
    }

    /// Saves and releases the world's files, because the paths are about to change.
    ///
    /// If the save fails and `next_save` is not a new file that could take the edits, this is an error,
    /// and the world keeps its file.
    pub fn release_files(&mut self, next_save: Option<&Path>) -> Result<Released, StorageError> {
        if self.opened_files().is_some() {
            self.files = FileState::Unopened;
        }
        let moves = next_save.is_some_and(is_vacant);
        let has_failed = self.world_mut().is_some_and(|world| world.flush().is_err());
        let abandons = (has_failed || self.is_refused()) && !moves && self.has_edits_to_keep();
        self.world_mut().map_or(Ok(()), |world| world.close(moves))?;
        self.files = FileState::Unopened;
        Ok(if abandons { Released::AbandoningEdits } else { Released::Safely })
    }

    /// Has files opened again with the world going on, as when it gets its first working copy.
    pub fn reopen_files(&mut self) {
        self.files = FileState::Unopened;
    }

    /// Takes the files that the paths name. The next [`Self::follow`] that succeeds gives them to the world.
    pub fn open_files(&mut self, files: Files) {
        self.files = FileState::Opened(files.into());
    }

    /// Decides whether the world goes on under a definition.
    pub fn transition(&self, wanted: &Definition) -> Transition {
        let own = self.open.as_ref().filter(|open| !open.world.map().is_remote());
        let Some(OpenWorld { definition: current, .. }) = own else {
            return Transition::Restart;
        };
        let goes_on = match (&wanted.saved, self.opened_files()) {
            // With no file to decide, any change is a new world.
            (None, _) => current.recipe_id == wanted.recipe_id && current.has_ground_of(wanted),
            // A saved world replaces this one.
            (Some(_), Some(files)) if files.has_saved_world() => false,
            // A new file takes over a world that has left another, or that has the same ground as its base.
            (Some(_), Some(_)) => self.is_from_file() || current.has_ground_of(wanted),
            // The world already has the file that decides it.
            (Some(_), None) => true,
        };
        if goes_on { Transition::Adapt } else { Transition::Restart }
    }

    /// Brings the world in line with a definition, some types and a size, and attaches any opened files.
    /// After an error nothing has changed.
    pub fn follow(
        &mut self,
        wanted: Definition,
        types: &TypeList<A>,
        size: IVec2,
    ) -> Result<Transition, DefinitionError> {
        let transition = self.transition(&wanted);
        let stored = self.opened_files().into_iter().flat_map(Files::types);
        let types = types.merged(stored.map(|info| (info, None)))?;
        match &mut self.open {
            Some(open) if transition == Transition::Adapt => {
                if wanted.saved.is_none()
                    && *open.world.map().generator().catalog() != types.catalog
                {
                    // The recipe must make sense without the types that only edits keep.
                    wanted.generator(&types.catalog, size)?;
                }
                open.adapt(wanted, &types, size, LostTypes::KeepEdited)?;
            }
            _ => self.restart(wanted, types, size)?,
        }
        match std::mem::replace(&mut self.files, FileState::Attached) {
            FileState::Opened(files) => self.world_mut().expect("there is one now").open(*files),
            other => self.files = other,
        }
        self.size_stage_cache();
        if self.world().is_some_and(|world| world.map().storage().is_fixed()) {
            self.requested_size = None;
        }
        Ok(transition)
    }

    /// Keeps a world going while the game's definition makes no sense: the last good one, or else the
    /// `built_in` one. It still takes on the game's types and size, as far as it can.
    pub fn fall_back(
        &mut self,
        built_in: impl FnOnce() -> (Definition, TypeList<A>),
        types: &TypeList<A>,
        size: IVec2,
    ) {
        if self.world().is_none_or(|world| world.map().is_remote()) {
            let (definition, types) = built_in();
            self.restart(definition, types, size).expect("the built-in world is valid");
        }
        if let Some(open) = &mut self.open {
            // This fails only if there would be too many types, and the old ones then stay.
            let _ = open.adapt(open.definition.clone(), types, size, LostTypes::KeepAll);
        }
        self.size_stage_cache();
    }

    /// Tells the generator whether finished chunks may be made again: by a change to the game's own recipe, unless a
    /// file fixes that, or on a client, which does so for each chunk that it is sent anew.
    fn size_stage_cache(&self) {
        if let Some(OpenWorld { world, definition, .. }) = &self.open {
            let map = world.map();
            let may_change = definition.recipe_id.is_some() && !map.storage().is_fixed();
            map.generator().keep_finished_outputs(may_change || map.is_remote());
        }
    }

    fn restart(
        &mut self,
        definition: Definition,
        types: TypeList<A>,
        size: IVec2,
    ) -> Result<(), DefinitionError> {
        let generator = definition.generator(&types.catalog, size)?;
        let mut world = match self.open.take() {
            Some(OpenWorld { mut world, .. }) => {
                world.restart(generator);
                world
            }
            None => World::new(generator),
        };
        world.set_save_settings(self.save_settings);
        self.open = Some(OpenWorld { world, definition, appearances: types.appearances });
        Ok(())
    }
}

impl<M: Staged, A: HasPlaceholder> OpenWorld<M, A> {
    /// Takes on a definition of the same ground, a catalog and a size, and keeps every edit.
    fn adapt(
        &mut self,
        definition: Definition,
        types: &TypeList<A>,
        size: IVec2,
        lost_types: LostTypes,
    ) -> Result<(), DefinitionError> {
        let map = self.world.map();
        let current = map.generator().catalog();
        let is_lost = |info: &TypeInfo| types.catalog.find(&info.name).is_none();
        let checks_edits =
            lost_types == LostTypes::KeepEdited && current.types().iter().any(is_lost);
        let edited = checks_edits.then(|| map.edited_types());
        let all = (1..).zip(current.types().iter().zip(self.appearances.iter()));
        let kept = all.filter(|&(id, _)| edited.as_ref().is_none_or(|it: &Vec<bool>| it[id]));
        // A file holds no appearances, so its world shows now what it will show when it is next opened.
        let keep = |appearance: &A| definition.saved.is_none().then(|| appearance.clone());
        let types =
            types.merged(kept.map(|(_, (info, appearance))| (info.clone(), keep(appearance))))?;
        let is_same = *map.generator().blueprint() == definition.blueprint(&types.catalog)
            && *current == types.catalog
            && map.bounds() == definition.bounds(size);
        if !is_same {
            self.world.adapt(definition.generator(&types.catalog, size)?);
        }
        if self.appearances != types.appearances {
            self.appearances = types.appearances;
        }
        self.definition = definition;
        Ok(())
    }
}
