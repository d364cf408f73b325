//! Changing what a world's cells come from.
//!
//! These are the steps that [`crate::Session`] chooses between.

use std::sync::Arc;

use quarry_storage::{ChunkStorage, Files};
use quarry_terrain::Generator;

use super::World;
use crate::geometry::Staged;
use crate::saving::{GameData, SaveOutcome, SaveTarget};

impl<M: Staged> World<M> {
    /// Starts a new world, without the old one's edits or files. The old meshes go over the next frames.
    pub fn restart(&mut self, mut generator: Generator) {
        generator.inherit(self.map.generator());
        if self.map.storage().is_saved() {
            // A failure is reported by the next `poll_saves`.
            let _ = self.flush();
        }
        self.start_new(generator.into());
    }

    fn start_new(&mut self, generator: Arc<Generator>) {
        self.saver.wait(&mut self.map);
        self.game_data = GameData::default();
        let changes = self.map.restart(generator);
        self.publish(&changes);
    }

    /// Goes on with the same heights, under another catalog, size or upgraded blueprint, and keeps every
    /// edit. Types are matched by name, so the new catalog must have every type that an edited chunk has.
    pub fn adapt(&mut self, mut generator: Generator) {
        generator.inherit(self.map.generator());
        let storage = self.map.storage().adapted(&generator);
        self.set_source(generator.into(), storage);
    }

    fn set_source(&mut self, generator: Arc<Generator>, storage: ChunkStorage) {
        self.foliage().uproot();
        let changes = self.map.set_source(generator, storage);
        self.publish(&changes);
    }

    /// Goes on with these files, and takes its edits into them if the player's file is new.
    ///
    /// If the files have a header, the generator must follow it, and have all their types. Their error
    /// is the caller's to report.
    pub fn open(&mut self, files: Files) {
        let has_changes = self.has_changes_to_keep();
        let have_saved_world = files.has_saved_world();
        let generator = self.map.source().generator.clone();
        let storage = self.map.storage().with_files(files, &generator);
        self.set_source(generator, storage);
        self.game_data.on_files_opened(&self.map, have_saved_world);
        let state = self.map.storage().saved_state().unwrap_or_default();
        self.collapse.restore_pending(&state.pending_checks);
        // Nothing falls or flows in the editor, so a base is where that starts.
        self.behaviors.restore_pending(&self.map.storage().base_state().unwrap_or_default());
        self.behaviors.restore_pending(&state);
        self.save_policy.has_stored_pending = state.has_pending_cells();
        self.saver.on_files_opened();
        let storage = self.map.storage();
        if self.save_policy.is_automatic() && storage.is_saved() && !storage.has_file() {
            // Creating the file of an empty world does not emit `saving`.
            _ = if has_changes { self.schedule_save() } else { self.start_save(SaveTarget::File) };
        }
    }

    /// Returns whether the world may have edits or user data that are in no lasting file.
    pub fn has_changes_to_keep(&self) -> bool {
        let storage = self.map.storage();
        self.map.has_unsaved_edits()
            || storage.is_used() && !storage.comes_from_save()
            || !storage.has_game_data_of(self.game_data.state())
    }

    /// Releases the player's file, and starts a new world. A world that had no file goes on.
    ///
    /// The automatic mode saves first. If the file cannot be written, the world goes on too, provided
    /// that it `moves` to a new one. Otherwise a failed automatic save is an error, and changes nothing.
    pub fn close(&mut self, moves: bool) -> SaveOutcome {
        let outcome = self.flush();
        let is_automatic = self.save_policy.is_automatic();
        let has_failed =
            if is_automatic { outcome.is_err() } else { self.saver.failure().is_some() };
        if has_failed && moves {
            self.map.reclaim_edits();
        }
        let storage = self.map.storage();
        // In the manual mode, a world has no file until it is first saved.
        let has_file = storage.has_file() || !is_automatic && storage.is_saved();
        if has_file && has_failed && !moves && is_automatic {
            return outcome;
        } else if has_file && !(has_failed && moves) || storage.comes_from_save() && !moves {
            self.start_new(self.map.source().generator.clone());
        } else if storage.is_saved() && !storage.has_file() {
            self.open(Files::default());
        }
        Ok(())
    }

    pub(super) fn retry_refused_file(&mut self) {
        if let Some(storage) = self.map.storage().retried(self.map.generator()) {
            self.set_source(self.map.source().generator.clone(), storage);
        }
    }

    /// Takes on the chunks that could not be read, and now can.
    pub(super) fn recover_chunks(&mut self) {
        self.foliage().uproot();
        if let Some(changes) = self.map.recover() {
            self.publish(&changes);
        }
    }
}
