//! Changing what a world's cells come from, and getting its edits to disk.
//!
//! These are the steps that [`crate::Session`] chooses between.

use std::sync::Arc;
use std::time::Duration;

use quarry_storage::{ChunkStorage, Files, StorageError, StorageErrorKind};
use quarry_terrain::Generator;
use quarry_voxel::HORIZONTAL_LIMIT;

use super::World;
use crate::geometry::Staged;
use crate::saving::{Bake, BakeStage, SaveExtras, SaveOutcome, SaveTicket};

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
        let changes = self.map.restart(generator);
        self.publish(&changes);
    }

    /// Goes on with the same recipe and heights, under another catalog or size, and keeps every edit.
    /// Types are matched by name, so the new catalog must have every type that an edited chunk has.
    pub fn adapt(&mut self, mut generator: Generator) {
        generator.inherit(self.map.generator());
        let storage = self.map.storage().adapted(&generator);
        self.set_source(generator.into(), storage);
    }

    fn set_source(&mut self, generator: Arc<Generator>, storage: ChunkStorage) {
        let changes = self.map.set_source(generator, storage);
        self.publish(&changes);
    }

    /// Goes on with these files, and takes its edits into them if the player's file is new.
    ///
    /// If the files have a header, the generator must follow it, and have all their types. Their error
    /// is the caller's to report.
    pub fn open(&mut self, files: Files) {
        let generator = self.map.source().generator.clone();
        let storage = self.map.storage().with_files(files, &generator);
        self.set_source(generator, storage);
        let pending = self.map.storage().pending_collapse_checks();
        self.collapse.restore_pending(&pending);
        self.saver.on_files_opened(&self.map, !pending.is_empty());
        if self.map.storage().is_saved() && !self.map.storage().has_file() {
            self.request_save();
        }
    }

    /// Saves, releases the player's file, and starts a new world. A world that had no file goes on.
    ///
    /// If the file cannot be written, the world goes on too, provided that it `moves` to a new one.
    /// Otherwise a failed save is an error, and changes nothing.
    pub fn close(&mut self, moves: bool) -> SaveOutcome {
        let outcome = self.flush();
        let storage = self.map.storage();
        if storage.has_file() && outcome.is_err() && !moves {
            return outcome;
        } else if storage.has_file() && outcome.is_ok() || storage.comes_from_save() && !moves {
            self.start_new(self.map.source().generator.clone());
        } else if storage.is_saved() && !storage.has_file() {
            self.open(Files::default());
        }
        Ok(())
    }

    /// Saves this long after an edit, or never.
    pub fn set_autosave(&mut self, interval: Option<Duration>) {
        self.saver.set_autosave(interval);
    }

    /// Stores every edit so far, on another thread. [`Self::poll_saves`] sees it through.
    pub fn save(&mut self) -> Result<SaveTicket, StorageError> {
        self.require_file().map(|()| self.request_save())
    }

    /// Stores every edit so far, if there is a file for them, and waits for that.
    pub fn flush(&mut self) -> SaveOutcome {
        self.saver.wait(&mut self.map);
        if self.map.has_unsaved_edits() || self.map.storage().is_used() {
            self.retry_refused_file();
        }
        let has_file = self.map.storage().is_saved() || self.map.storage().has_file();
        let has_work = self.saver.is_requested() || has_file && self.has_unsaved_data();
        if !has_work {
            return Ok(());
        }
        let ticket = self.request_save();
        self.saver.wait(&mut self.map);
        ticket.outcome().cloned().unwrap_or(Ok(()))
    }

    /// Concludes a save that has ended, starts the one that waits, and returns any new failures.
    pub fn poll_saves(&mut self) -> Vec<StorageError> {
        self.saver.poll(&mut self.map);
        self.start_requested_save();
        self.saver.take_reports(&self.map)
    }

    fn require_file(&mut self) -> SaveOutcome {
        self.retry_refused_file();
        match self.map.storage().refusal() {
            Some(refusal) => Err(refusal.clone()),
            None if self.map.storage().is_saved() => Ok(()),
            None => Err(StorageErrorKind::Unconfigured.because("the world has no save_path")),
        }
    }

    fn retry_refused_file(&mut self) {
        if let Some(storage) = self.map.storage().retried(self.map.generator()) {
            self.set_source(self.map.source().generator.clone(), storage);
        }
    }

    /// Returns whether a save would write anything.
    fn has_unsaved_data(&self) -> bool {
        let has_tiles = self.map.storage().keeps_tiles() && self.unsaved_tile_share() > 0.0;
        let has_finished_checks = self.saver.has_stored_checks() && !self.collapse.has_pending();
        self.map.has_unsaved_edits()
            || self.map.storage().needs_commit()
            || has_tiles
            || has_finished_checks
    }

    fn unsaved_tile_share(&self) -> f64 {
        self.view.as_ref().map_or(0.0, |view| view.far().unsaved_share())
    }

    /// Starts the saves that time and memory call for.
    pub(super) fn save_when_due(&mut self) {
        let Some(unsaved_for) = self.saver.time_unsaved(self.has_unsaved_data(), self.now) else {
            return;
        };
        let is_autosave = self.saver.take_autosave(unsaved_for, &self.map);
        if is_autosave {
            self.retry_refused_file();
        }
        if is_autosave && self.map.storage().is_saved()
            || self.saver.is_due_for_memory(unsaved_for, &self.map)
        {
            self.request_save();
        }
    }

    /// Holds a stream of edits to the pace of the disk, if it is filling the memory between frames.
    pub(super) fn save_if_full(&mut self) {
        if self.map.cache().is_full_of_edits() && self.saver.failure().is_none() {
            self.saver.wait(&mut self.map);
            self.request_save();
        }
    }

    fn request_save(&mut self) -> SaveTicket {
        let ticket = self.saver.request();
        self.start_requested_save();
        ticket
    }

    fn start_requested_save(&mut self) {
        let view = self.view.as_mut().filter(|_| self.map.storage().keeps_tiles());
        self.saver.start(&mut self.map, || SaveExtras {
            tiles: view.map(|view| view.far_mut().take_unsaved()).unwrap_or_default(),
            pending_checks: self.collapse.pending_boxes(),
        });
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
                self.saver.record(&Err(error.clone()));
                return Err(error);
            }
        };
        if is_finished {
            bake.end_with(self.save()?);
        }
        bake.progress()
    }

    /// Builds a bake's far tiles no faster than saves store them, and returns whether all are built.
    fn bake_tiles(&mut self, bake: &mut Bake) -> Result<bool, StorageError> {
        let unsaved = self.unsaved_tile_share();
        if unsaved > 0.125 {
            self.saver.failure().cloned().map_or(Ok(()), Err)?;
            self.request_save();
        }
        let Some(view) = &mut self.view else { return Ok(true) };
        let build = |key, revision| view.far_mut().bake_tile(key, revision, &self.map);
        let is_done = unsaved <= 0.5 && bake.advance_tiles(&self.map, build);
        self.jobs.wake();
        Ok(is_done)
    }
}
