//! A world in the editor: it is edited in a working copy, which goes to `base_path` when the scene is saved.

use std::mem;

use godot::classes::EditorInterface;
use godot::prelude::*;
use quarry_world::{Drafts, Files, StorageError};

use super::files::{on_disk, require};
use super::ground::World;
use super::{CLASS, VoxelWorld};

#[derive(Default)]
pub struct Authoring {
    pub drafts: Drafts,
    /// Why the file could not be opened, or written.
    pub unreadable: Option<StorageError>,
    pub unwritable: Option<StorageError>,
}

impl VoxelWorld {
    /// The editor's files. It leaves a player's save to the game.
    pub(super) fn open_draft(&mut self) -> Files {
        let path = &self.base_path;
        let target = (!path.is_empty()).then(|| require("base_path", path)).transpose();
        let Authoring { drafts, unreadable, unwritable } = &mut self.authoring;
        let mut files = drafts.open(target.as_ref().ok().and_then(Option::as_deref));
        let has_edits = self.ground.world.as_ref().is_some_and(World::has_edits_to_keep);
        if has_edits && !drafts.is_begun() && drafts.note_change() == Ok(true) {
            files = drafts.open(on_disk(path).as_deref());
        }
        let files = target.map_or_else(Files::refused, |_| files);
        (*unreadable, *unwritable) = (files.error().cloned(), None);
        files
    }

    /// Says that the file is behind, if this is the editor.
    pub(super) fn note_authoring(&mut self) {
        match self.authoring.drafts.note_change() {
            Ok(false) => {}
            Ok(true) => {
                self.ground.has_new_paths = true;
                self.ground.outdate();
                self.refresh_ground();
            }
            Err(error) => self.report_storage(&error),
        }
    }

    /// The same for a change that means nothing to a world with no file.
    pub(super) fn note_resizing(&mut self) {
        if self.authoring.drafts.is_begun() {
            self.note_authoring();
        }
    }

    /// Opens the file again if another scene, or version control, has changed it.
    pub(super) fn follow_base(&mut self) {
        if self.authoring.drafts.is_outdated() {
            self.change(|this| this.close_files(&GString::new()).map(|()| this.open_files()));
        }
    }

    /// The scene is about to be saved.
    pub(super) fn publish(&mut self) {
        if self.authoring.drafts.is_changed() {
            let outcome = self.world().flush().and_then(|()| self.authoring.drafts.publish());
            match &outcome {
                Ok(None) => {}
                Ok(Some(backup)) => godot_warn!(
                    "{CLASS}: something else had changed \"{}\". That version is now \"{}\".",
                    self.base_path,
                    backup.display()
                ),
                Err(error) => {
                    self.report_storage(error);
                    EditorInterface::singleton().call_deferred("mark_scene_as_unsaved", &[]);
                }
            }
            self.authoring.unwritable = outcome.err();
            self.refresh_warnings();
        }
        self.swap_recipes();
    }

    /// While a scene is saved, the property has the node's own recipe, and not what shows the file's.
    pub(super) fn swap_recipes(&mut self) {
        if let Some(own) = &mut self.ground.own {
            mem::swap(&mut own.recipe, &mut self.recipe);
        }
    }

    /// Whether it keeps sculpting for some path, which another world should then not be given.
    pub fn has_changes_for(&self, path: &GString) -> bool {
        on_disk(path).is_some_and(|path| self.authoring.drafts.has_changes_for(&path))
    }
}
