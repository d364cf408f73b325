//! Getting a world to disk: what each save takes from the subsystems, and the steps of a bake.

use std::path::PathBuf;
use std::sync::Arc;

use quarry_storage::{StorageError, StorageErrorKind, WorldState};
use quarry_voxel::HORIZONTAL_LIMIT;

use super::World;
use crate::geometry::Staged;
use crate::saving::{Bake, BakeStage, Due, SaveExtras, SaveOutcome, SaveSettings};
use crate::saving::{SaveTarget, SaveTicket};

impl<M: Staged> World<M> {
    /// Sets when the world saves.
    pub fn set_save_settings(&mut self, settings: SaveSettings) {
        self.save_policy.settings = settings;
    }

    /// Stores every edit so far, on another thread. [`Self::poll_saves`] sees it through.
    pub fn save(&mut self) -> Result<SaveTicket, StorageError> {
        self.require_file().map(|()| self.start_save(SaveTarget::File))
    }

    /// Asks for a save that starts as those that the world decides on do: see [`Self::is_save_due`].
    pub fn save_soon(&mut self) -> Result<SaveTicket, StorageError> {
        self.require_file().map(|()| self.schedule_save())
    }

    /// Writes the world as it is now to another file, on another thread.
    pub fn save_copy(&mut self, path: PathBuf) -> SaveTicket {
        self.map.reclaim_edits();
        self.start_save(SaveTarget::Copy(path))
    }

    /// Returns whether a save waits for its announcement. [`Self::start_due_save`] then starts it.
    pub fn is_save_due(&self) -> bool {
        self.saver.is_scheduled() && self.saver.is_idle()
    }

    /// Starts the save that is due, if one is.
    pub fn start_due_save(&mut self) {
        if self.is_save_due() {
            self.start_save(SaveTarget::File);
        }
    }

    /// Returns whether [`Self::flush`] would save if something had changed.
    pub fn saves_on_flush(&self) -> bool {
        let storage = self.map.storage();
        self.saver.is_scheduled()
            || self.save_policy.is_automatic() && (storage.is_saved() || storage.has_file())
    }

    /// Waits for the saves that have been asked for. In the automatic mode, it then stores every edit
    /// so far, if there is a file for them.
    pub fn flush(&mut self) -> SaveOutcome {
        self.saver.wait(&mut self.map);
        let has_changes = self.has_changes_to_keep() || self.map.storage().is_used();
        if self.save_policy.is_automatic() && has_changes {
            self.retry_refused_file();
        }
        let is_unsaved = self.has_unsaved_data() || self.saver.failure().is_some();
        if !(self.saver.is_scheduled() || self.saves_on_flush() && is_unsaved) {
            return Ok(());
        }
        let ticket = self.start_save(SaveTarget::File);
        self.saver.wait(&mut self.map);
        ticket.outcome().cloned().unwrap_or(Ok(()))
    }

    /// Concludes a save that has ended, starts the one that waits, and returns any new failures.
    pub fn poll_saves(&mut self) -> Vec<StorageError> {
        self.saver.poll(&mut self.map);
        if !self.save_policy.settings.is_announced {
            self.start_due_save();
        }
        self.saver.take_reports(&self.map)
    }

    /// Fails unless the world has a file that it can save to, or a path at which to create one.
    pub fn require_file(&mut self) -> SaveOutcome {
        self.retry_refused_file();
        match self.map.storage().refusal() {
            Some(refusal) => Err(refusal.clone()),
            None if self.map.storage().is_saved() => Ok(()),
            None => Err(StorageErrorKind::Unconfigured.because("the world has no save_path")),
        }
    }

    /// Returns whether a save would write anything.
    pub fn has_unsaved_data(&self) -> bool {
        let has_tiles = self.map.storage().keeps_tiles() && self.unsaved_tile_share() > 0.0;
        let has_pending = self.collapse.has_pending() || self.behaviors.has_pending();
        let has_finished_pending = self.save_policy.has_stored_pending && !has_pending;
        self.map.has_unsaved_edits()
            || self.map.storage().needs_save(self.game_data.state())
            || has_tiles
            || has_finished_pending
    }

    fn unsaved_tile_share(&self) -> f64 {
        self.view.as_ref().map_or(0.0, |view| view.far().unsaved_share())
    }

    /// Starts the saves, spills and second reads that time and memory call for.
    pub(super) fn save_when_due(&mut self) {
        if self.save_policy.is_recovery_due(self.now) {
            self.recover_chunks();
        }
        let due = self.save_policy.due(self.has_unsaved_data(), &self.saver, &self.map, self.now);
        if due == Some(Due::Autosave) {
            self.retry_refused_file();
        }
        match due {
            Some(Due::Spill) => _ = self.start_save(SaveTarget::Spill),
            Some(_) if self.map.storage().is_saved() => _ = self.schedule_save(),
            _ => {}
        }
    }

    /// Holds a stream of edits to the pace of the disk, if it is filling the memory between frames.
    ///
    /// They are only spilled: the game may be halfway through a step that a save must have whole.
    pub(super) fn spill_if_full(&mut self) {
        if self.map.cache().is_full_of_edits() && self.saver.can_spill() {
            self.saver.wait(&mut self.map);
            self.start_save(SaveTarget::Spill);
        }
    }

    pub(super) fn schedule_save(&mut self) -> SaveTicket {
        let ticket = self.saver.schedule();
        if !self.save_policy.settings.is_announced {
            self.start_due_save();
        }
        ticket
    }

    pub(super) fn start_save(&mut self, target: SaveTarget) -> SaveTicket {
        self.foliage().uproot();
        self.recover_chunks();
        // A save that must wait may be superseded, and its tiles would then be lost.
        let takes_tiles =
            target == SaveTarget::File && self.saver.is_idle() && self.map.storage().keeps_tiles();
        let view = self.view.as_mut().filter(|_| takes_tiles);
        let tiles = view.map(|view| view.far_mut().take_unsaved()).unwrap_or_default();
        let state = WorldState {
            pending_checks: self.collapse.pending_boxes(),
            ..self.behaviors.with_pending(self.game_data.state().clone())
        };
        self.save_policy.on_started(&target, state.has_pending_cells());
        self.saver.start(target, &mut self.map, SaveExtras { tiles, state })
    }

    /// Starts a bake, or joins the one that is under way.
    pub fn bake(&mut self) -> Result<Bake, StorageError> {
        let size = self.map.bounds().size();
        if size.x.max(size.z) >= 2 * HORIZONTAL_LIMIT {
            return Err(StorageErrorKind::Unconfigured
                .because("world_size is unbounded, and has no end to bake"));
        }
        self.require_file()?;
        Ok(self.baker.start(&self.map, self.map.storage().keeps_tiles()))
    }

    /// Moves a bake along, and returns how much of it is done. At 1 all of it is on disk, and so is every edit.
    pub fn advance_bake(&mut self, bake: &mut Bake) -> Result<f64, StorageError> {
        if bake.source().storage.is_closed() {
            return Err(StorageErrorKind::Closed.because("the world was closed during a bake"));
        } else if !Arc::ptr_eq(bake.source(), self.map.source()) {
            // The world has a new size or catalog.
            *bake = self.bake()?;
        }
        let is_finished = match bake.stage() {
            BakeStage::Waiting => false,
            BakeStage::Tiles => self.bake_tiles(bake)?,
            BakeStage::LastSave => true,
            BakeStage::Failed(error) => {
                self.saver.record(&SaveTarget::File, &Err(error.clone()));
                return Err(error);
            }
        };
        if is_finished {
            bake.end_with(self.save_soon()?);
        }
        bake.progress()
    }

    /// Builds a bake's far tiles no faster than saves store them, and returns whether all are built.
    fn bake_tiles(&mut self, bake: &mut Bake) -> Result<bool, StorageError> {
        let unsaved = self.unsaved_tile_share();
        if unsaved > 0.125 {
            self.saver.failure().cloned().map_or(Ok(()), Err)?;
            self.schedule_save();
        }
        let Some(view) = &mut self.view else { return Ok(true) };
        let build = |key, revision| view.far_mut().bake_tile(key, revision, &self.map);
        let is_done = unsaved <= 0.5 && bake.advance_tiles(&self.map, build);
        self.jobs.wake();
        Ok(is_done)
    }
}
