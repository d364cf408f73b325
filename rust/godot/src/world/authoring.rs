//! A world in the editor: it is edited in a working copy, which goes to `base_path` when the scene is saved.

use godot::classes::EditorInterface;
use godot::prelude::*;
use quarry_storage::{Files, StorageError, WorkingCopies};

use super::files::{on_disk, require};
use super::siblings::EditedScene;
use super::{CLASS, VoxelWorld};

#[derive(Default)]
pub struct Authoring {
    pub copies: WorkingCopies,
    /// Why the base file could not be opened.
    pub unreadable: Option<StorageError>,
    /// Why the base file could not be written.
    pub unwritable: Option<StorageError>,
    pub scene: Option<EditedScene>,
}

impl VoxelWorld {
    /// Opens the working copy of `base_path`. The editor leaves a player's save to the game.
    pub(super) fn open_working_copy(&mut self) -> Files {
        let is_copy = self.session.state.world().is_none() && self.take_over();
        let path = &self.base_path;
        let target = (!path.is_empty()).then(|| require("base_path", path)).transpose();
        let Authoring { copies, unreadable, unwritable, .. } = &mut self.authoring;
        let mut files = copies.open(target.as_ref().ok().and_then(Option::as_deref));
        let has_edits = self.session.state.has_edits_to_keep();
        if has_edits && !copies.has_copy() && copies.note_change() == Ok(true) {
            files = copies.open(on_disk(path).as_deref());
        }
        let files = target.map_or_else(Files::refused, |_| files);
        (*unreadable, *unwritable) = (files.error().cloned(), None);
        if is_copy {
            self.leave_shared_base();
        }
        files
    }

    /// Takes the unsaved sculpting of the node that this one was copied from, and returns whether there was any.
    fn take_over(&mut self) -> bool {
        let Some(original) = self.original() else { return false };
        let outcome = Self::with(original, |original| {
            original.world().flush()?;
            self.authoring.copies.take_over(&original.authoring.copies)
        });
        let Ok(outcome) = outcome else { return false };
        outcome.map_err(|error| self.report_storage(&error)).is_ok()
    }

    /// Gives the world a base file of its own, if another in its scene has the same. Two may share one until either changes.
    fn leave_shared_base(&mut self) {
        let path = self.shares_base().then(|| self.free_path());
        if let Some((target, path)) = path.and_then(|path| Some((on_disk(&path)?, path))) {
            self.authoring.copies.redirect(&target);
            self.base_path = path;
        }
    }

    /// Records that the world differs from its base file, if this is the editor.
    pub(super) fn mark_base_changed(&mut self) {
        if !self.is_stored() {
            return;
        }
        let was_changed = self.authoring.copies.is_changed();
        let outcome = self.authoring.copies.note_change();
        if !was_changed && self.authoring.copies.is_changed() {
            self.leave_shared_base();
        }
        match outcome {
            Ok(false) => {}
            Ok(true) => {
                self.session.state.reopen_files();
                self.session.invalidate();
                self.refresh_session();
            }
            Err(error) => self.report_storage(&error),
        }
    }

    /// Records a new size as a change, if the world has a base file to store it in.
    pub(super) fn mark_base_resized(&mut self) {
        if self.authoring.copies.has_copy() {
            self.mark_base_changed();
        }
    }

    /// Opens the file again if another scene, or version control, has changed it.
    pub(super) fn follow_base(&mut self) {
        if self.authoring.copies.is_stale() {
            self.change(|this| this.close_files(&GString::new()).map(|()| this.open_files()));
        }
    }

    /// Writes the working copy to the base file, as the scene is about to be saved.
    pub(super) fn publish(&mut self) {
        let is_changed = self.authoring.copies.is_changed();
        let outcome = if is_changed { self.world().flush() } else { Ok(()) };
        let outcome = outcome.and_then(|()| self.authoring.copies.publish());
        for backup in outcome.iter().flatten().map(|it| it.display()) {
            godot_warn!(
                "{CLASS}: something else had changed a base file. That version is now \"{backup}\"."
            );
        }
        self.authoring.unwritable = outcome.err().map(|error| self.keep_backup(error));
        if let Some(error) = self.authoring.unwritable.clone() {
            self.report_storage(&error);
            if self.base().is_inside_tree() {
                EditorInterface::singleton().call_deferred("mark_scene_as_unsaved", &[]);
            }
        }
        self.refresh_warnings();
    }

    /// Keeps a copy of a world that could not be written, since the scene may be closing. Adds its path to the error.
    fn keep_backup(&self, mut error: StorageError) -> StorageError {
        let name =
            format!("user://unsaved/{}", self.base_path.trim_prefix("res://").validate_filename());
        let path = on_disk(&GString::from(&name)).filter(|_| self.authoring.copies.is_changed());
        if let Some(path) = path.filter(|path| self.authoring.copies.write_copy_to(path).is_ok()) {
            error.message += &format!(". The world is kept as \"{}\"", path.display());
        }
        error
    }
}
