//! When a world's edits are stored, and the thread that stores them.
//!
//! A save takes every modified chunk at one moment, and writes them in one transaction. So a file
//! always holds the world as it was between two edits. One save runs at a time.

use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::store::Moment;
use crate::{Staged, World};
use quarry_storage::{Fault, StorageError};

/// Saves that nobody asked for come at most this often, autosave aside.
const PAUSE: Duration = Duration::from_secs(1);
/// Generated chunks that must be stored get a save of their own from this size.
const HELD_BYTES: usize = 4 << 20;

pub type Outcome = Result<(), StorageError>;

/// A save that was asked for.
#[derive(Clone, Default)]
pub struct Ticket(Arc<OnceLock<Outcome>>);

impl Ticket {
    /// How it ended, once it has. If it went well, the data is on disk.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.0.get()
    }
}

#[derive(Default)]
pub struct Saver {
    running: Option<Running>,
    /// The ticket of the save that will follow that one.
    next: Option<Ticket>,
    interval: Option<Duration>,
    /// The first frame that had something to save, since the last save began.
    behind_since: Option<Duration>,
    /// Why the last save failed.
    pub failure: Option<StorageError>,
    pub has_reported_damage: bool,
    /// Whether the last save had cells that were owed a check for collapse.
    pub has_stored_checks: bool,
    reports: Vec<StorageError>,
}

struct Running {
    thread: JoinHandle<Outcome>,
    moment: Moment,
    ticket: Ticket,
}

impl Saver {
    /// A failure that lasts is reported when it begins.
    pub fn note(&mut self, outcome: &Outcome) {
        let failure = outcome.clone().err();
        if failure != self.failure {
            self.reports.extend(failure.clone());
            self.failure = failure;
        }
    }
}

impl<M: Staged> World<M> {
    /// Saves this long after an edit, or never.
    pub fn set_autosave(&mut self, interval: Option<Duration>) {
        self.saver.interval = interval;
    }

    /// Stores every edit so far, on another thread. [`Self::tend_files`] sees it through.
    pub fn save(&mut self) -> Result<Ticket, StorageError> {
        self.require_file().map(|()| self.ask_for_save())
    }

    /// Stores every edit so far, if there is a file for them, and waits for that.
    pub fn flush(&mut self) -> Outcome {
        self.finish_save();
        if self.has_unsaved_edits() || self.shelves().is_used() {
            self.retry_file();
        }
        let is_lasting = self.shelves().is_saved() || self.shelves().has_file();
        if self.saver.next.is_none() && !(is_lasting && self.is_behind()) {
            return Ok(());
        }
        let ticket = self.ask_for_save();
        self.finish_save();
        ticket.outcome().cloned().unwrap_or(Ok(()))
    }

    /// Whether some edit is in memory only.
    pub fn has_unsaved_edits(&self) -> bool {
        self.store.modified().len() > 0
    }

    /// Notices a save that has ended, starts the one that waits, and returns any new failures.
    pub fn tend_files(&mut self) -> Vec<StorageError> {
        if self.saver.running.as_ref().is_some_and(|running| running.thread.is_finished()) {
            self.finish_save();
        }
        self.start_save();
        if let Some(damage) = self.shelves().damage().filter(|_| !self.saver.has_reported_damage) {
            let damage = damage.clone();
            self.saver.reports.push(damage);
            self.saver.has_reported_damage = true;
        }
        std::mem::take(&mut self.saver.reports)
    }

    pub(crate) fn require_file(&mut self) -> Outcome {
        self.retry_file();
        match self.shelves().refusal() {
            Some(refusal) => Err(refusal.clone()),
            None if self.shelves().is_saved() => Ok(()),
            None => Err(Fault::Unconfigured.because("the world has no save_path")),
        }
    }

    fn retry_file(&mut self) {
        let source = self.store.source().clone();
        if let Some(shelves) = source.shelves.retried(&source.generator) {
            self.set_source(source.generator.clone(), shelves);
        }
    }

    fn is_behind(&self) -> bool {
        let has_tiles = self.shelves().keeps_tiles() && !self.far.archive.unsaved.is_empty();
        let has_checked = self.saver.has_stored_checks && self.collapse.is_paid();
        self.has_unsaved_edits() || self.shelves().is_behind() || has_tiles || has_checked
    }

    /// Starts the saves that time and memory call for.
    pub(crate) fn save_when_due(&mut self, now: Duration) {
        self.store.trim_if_over_limit();
        if self.saver.running.is_some() || !self.is_behind() {
            self.saver.behind_since = None;
            return;
        }
        let waited = now.saturating_sub(*self.saver.behind_since.get_or_insert(now));
        let is_patient = self.saver.failure.is_some() || self.shelves().refusal().is_some();
        let interval = self.saver.interval.map(|it| if is_patient { it.max(PAUSE) } else { it });
        let is_autosave = interval.is_some_and(|interval| waited >= interval);
        if is_autosave {
            self.saver.behind_since = None;
            self.retry_file();
        }
        let has_strays = self.store.has_strays() && waited >= PAUSE;
        let is_full = self.store.is_crowded() || self.shelves().held_bytes() > HELD_BYTES;
        if self.shelves().is_saved() && (is_autosave || has_strays)
            || is_full && (self.saver.failure.is_none() || waited >= PAUSE)
        {
            self.ask_for_save();
        }
    }

    /// Holds a stream of edits to the pace of the disk, if it is filling the memory between frames.
    pub(crate) fn make_room(&mut self) {
        if self.store.is_crowded() && self.saver.failure.is_none() {
            self.finish_save();
            self.ask_for_save();
        }
    }

    pub(crate) fn ask_for_save(&mut self) -> Ticket {
        let ticket = self.saver.next.get_or_insert_default().clone();
        self.start_save();
        ticket
    }

    fn start_save(&mut self) {
        let Some(ticket) = self.saver.next.take_if(|_| self.saver.running.is_none()) else {
            return;
        };
        let chunks: Vec<_> = self.store.modified().map(|(at, cells)| (at, cells.clone())).collect();
        let (source, moment) = (self.store.source().clone(), self.store.storing());
        let tiles =
            if source.shelves.keeps_tiles() { self.far.archive.take_unsaved() } else { Vec::new() };
        source.shelves.expect_records();
        let unchecked = self.collapse.owed();
        (self.saver.behind_since, self.saver.has_stored_checks) = (None, !unchecked.is_empty());
        let save = move || {
            let rows = chunks.into_iter().map(|(at, cells)| source.shelves.encode(at, &cells));
            source.shelves.commit(&Vec::from_iter(rows), &[], &tiles, Some(&unchecked))
        };
        match thread::Builder::new().name("quarry-save".into()).spawn(save) {
            Ok(thread) => self.saver.running = Some(Running { thread, moment, ticket }),
            Err(cause) => {
                let message = format_args!("could not start a thread to save on: {cause}");
                self.conclude(&ticket, Err(Fault::Unwritable.because(message)));
            }
        }
    }

    /// Waits for the save that is running, if one is.
    pub(crate) fn finish_save(&mut self) {
        let Some(Running { thread, moment, ticket }) = self.saver.running.take() else { return };
        let panicked =
            |_| Err(Fault::Unwritable.because("a save panicked, which is a bug in Quarry"));
        let outcome = thread.join().unwrap_or_else(panicked);
        if outcome.is_ok() {
            self.store.stored(moment);
        }
        self.conclude(&ticket, outcome);
    }

    fn conclude(&mut self, ticket: &Ticket, outcome: Outcome) {
        self.saver.note(&outcome);
        ticket.0.get_or_init(|| outcome);
    }
}
