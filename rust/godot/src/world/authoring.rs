//! A world in the editor: it is edited in a working copy, which goes to `base_path` when the scene is saved.

use godot::classes::EditorInterface;
use godot::prelude::*;
use quarry_world::{Files, StorageError, WorkingCopies};

use super::files::{on_disk, require};
use super::ground::World;
use super::siblings::Tab;
use super::{CLASS, VoxelWorld};

#[derive(Default)]
pub struct Authoring {
    pub drafts: WorkingCopies,
    /// Why the file could not be opened, or written.
    pub unreadable: Option<StorageError>,
    pub unwritable: Option<StorageError>,
    pub tab: Option<Tab>,
}

impl VoxelWorld {
    /// The editor's files. It leaves a player's save to the game.
    pub(super) fn open_draft(&mut self) -> Files {
        let is_copy = self.ground.world.is_none() && self.take_over();
        let path = &self.base_path;
        let target = (!path.is_empty()).then(|| require("base_path", path)).transpose();
        let Authoring { drafts, unreadable, unwritable, .. } = &mut self.authoring;
        let mut files = drafts.open(target.as_ref().ok().and_then(Option::as_deref));
        let has_edits = self.ground.world.as_ref().is_some_and(World::has_edits_to_keep);
        if has_edits && !drafts.is_begun() && drafts.note_change() == Ok(true) {
            files = drafts.open(on_disk(path).as_deref());
        }
        let files = target.map_or_else(Files::refused, |_| files);
        (*unreadable, *unwritable) = (files.error().cloned(), None);
        if is_copy {
            self.leave_shared_base();
        }
        files
    }

    /// Returns whether there was unsaved sculpting for a new node to take.
    fn take_over(&mut self) -> bool {
        let Some(mut original) = self.original() else { return false };
        let mut original = original.bind_mut();
        let outcome = original.world().flush();
        let outcome =
            outcome.and_then(|()| self.authoring.drafts.take_over(&original.authoring.drafts));
        outcome.map_err(|error| self.report_storage(&error)).is_ok()
    }

    /// Two worlds of one scene may show one file, until either changes.
    fn leave_shared_base(&mut self) {
        let path = self.shares_base().then(|| self.free_path());
        if let Some((target, path)) = path.and_then(|path| Some((on_disk(&path)?, path))) {
            self.authoring.drafts.redirect(&target);
            self.base_path = path;
        }
    }

    /// Says that the file is behind, if this is the editor.
    pub(super) fn note_authoring(&mut self) {
        if !self.is_stored() {
            return;
        }
        let was_changed = self.authoring.drafts.is_changed();
        let outcome = self.authoring.drafts.note_change();
        if !was_changed && self.authoring.drafts.is_changed() {
            self.leave_shared_base();
        }
        match outcome {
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
        let is_changed = self.authoring.drafts.is_changed();
        let outcome = if is_changed { self.world().flush() } else { Ok(()) };
        let outcome = outcome.and_then(|()| self.authoring.drafts.publish());
        for backup in outcome.iter().flatten().map(|it| it.display()) {
            godot_warn!(
                "{CLASS}: something else had changed a base file. That version is now \"{backup}\"."
            );
        }
        self.authoring.unwritable = outcome.err().map(|error| self.rescue(error));
        if let Some(error) = self.authoring.unwritable.clone() {
            self.report_storage(&error);
            if self.base().is_inside_tree() {
                EditorInterface::singleton().call_deferred("mark_scene_as_unsaved", &[]);
            }
        }
        self.refresh_warnings();
    }

    /// The scene may be closing, and would take the working copy along. The error gets to say where that went.
    fn rescue(&self, mut error: StorageError) -> StorageError {
        let name =
            format!("user://unsaved/{}", self.base_path.trim_prefix("res://").validate_filename());
        let path = on_disk(&GString::from(&name)).filter(|_| self.authoring.drafts.is_changed());
        if let Some(path) = path.filter(|path| self.authoring.drafts.rescue(path).is_ok()) {
            error.message += &format!(". The world is kept as \"{}\"", path.display());
        }
        error
    }
}
