//! Giving a world its files, and taking them away.

use crate::saving::Outcome;
use crate::{Staged, World};
use quarry_storage::{Files, Header};

impl<M: Staged> World<M> {
    /// Goes on with these files, and takes its edits into them if the player's file is new.
    ///
    /// If they have a header, the generator must follow it, and have all their types. Their error is
    /// the caller's to report.
    pub fn open(&mut self, files: Files) {
        let source = self.store.source().clone();
        let shelves = source.shelves.with_files(files, &source.generator);
        (self.saver.failure, self.saver.has_reported_damage) = (None, shelves.damage().is_some());
        self.set_source(source.generator.clone(), shelves);
        let unchecked = self.shelves().unchecked();
        self.saver.has_stored_checks = !unchecked.is_empty();
        unchecked.into_iter().for_each(|cells| self.collapse.owe(cells));
        if self.shelves().is_saved() && !self.shelves().has_file() {
            self.ask_for_save();
        }
    }

    /// Saves, lets go of the player's file, and starts a new world. One that had no file goes on.
    ///
    /// If the file cannot be written, the world goes on too, provided that it `moves` to a new one.
    /// Otherwise a failed save is an error, and changes nothing.
    pub fn close(&mut self, moves: bool) -> Outcome {
        let outcome = self.flush();
        let (has_file, has_origin) = (self.shelves().has_file(), self.shelves().has_origin());
        if has_file && outcome.is_err() && !moves {
            return outcome;
        } else if has_file && outcome.is_ok() || has_origin && !moves {
            self.start(self.store.source().generator.clone());
        } else if self.shelves().is_saved() && !has_file {
            self.open(Files::default());
        }
        Ok(())
    }

    /// What its files say that it is, if they do.
    pub fn header(&self) -> Option<Header> {
        self.shelves().is_fixed().then(|| Header::of(self.generator()))
    }

    /// Whether it holds the world of a player's file, which a new file would take over.
    pub fn is_from_file(&self) -> bool {
        self.shelves().has_origin()
    }

    /// Whether it was refused the file that it was given.
    pub fn is_refused(&self) -> bool {
        self.shelves().refusal().is_some()
    }

    /// Whether it may have edits that are in no lasting file.
    pub fn has_edits_to_keep(&self) -> bool {
        self.has_unsaved_edits() || self.shelves().is_used() && !self.shelves().has_origin()
    }
}
