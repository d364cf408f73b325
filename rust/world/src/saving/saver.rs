//! When a world's edits are stored, and the job that stores them.
//!
//! A save takes every modified chunk at one moment, and writes them in one transaction. So a file
//! always holds the world as it was between two edits. One save runs at a time.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use glam::IVec3;
use quarry_jobs::{Finished, Job, Limits, Queue, Scheduler, Step};
use quarry_mesh::far::{Tile, TileKey};
use quarry_storage::{StorageError, StorageErrorKind};
use quarry_voxel::{CellBox, Chunk};

use crate::map::{ChunkSource, Map, SaveToken};

/// Saves that nobody asked for come at most this often, autosave aside. So do retries after a failure.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// Generated chunks that must be stored get a save of their own once they take this many bytes.
const MAX_HELD_BYTES: usize = 4 << 20;

pub type SaveOutcome = Result<(), StorageError>;

/// A handle on a save that has been asked for.
#[derive(Clone, Default)]
pub struct SaveTicket(Arc<OnceLock<SaveOutcome>>);

impl SaveTicket {
    /// Returns how the save ended, once it has. If it went well, the data is on disk.
    pub fn outcome(&self) -> Option<&SaveOutcome> {
        self.0.get()
    }
}

/// What other subsystems store in the same transaction as the edits.
pub struct SaveExtras {
    /// Far tiles that have every edit so far.
    pub tiles: Vec<(TileKey, Arc<Tile>)>,
    /// The cells that wait for a collapse check.
    pub pending_checks: Vec<CellBox>,
}

struct SaveJob {
    source: Arc<ChunkSource>,
    chunks: Vec<(IVec3, Chunk)>,
    extras: SaveExtras,
    token: SaveToken,
    ticket: SaveTicket,
    outcome: Option<SaveOutcome>,
}

impl Job for SaveJob {
    fn step(&mut self) -> Step {
        let storage = &self.source.storage;
        let records =
            Vec::from_iter(self.chunks.drain(..).map(|(at, cells)| storage.encode(at, &cells)));
        let tiles = std::mem::take(&mut self.extras.tiles);
        self.outcome =
            Some(storage.commit(&records, &[], &tiles, Some(&self.extras.pending_checks)));
        Step::Done
    }
}

pub struct Saver {
    jobs: Queue<SaveJob>,
    /// The ticket of the save that starts once the running one has ended.
    requested: Option<SaveTicket>,
    autosave_interval: Option<Duration>,
    /// The first frame that had something to save, since the last save began.
    unsaved_since: Option<Duration>,
    /// Why the last save failed.
    failure: Option<StorageError>,
    has_reported_damage: bool,
    /// Whether the file lists cells that wait for a collapse check.
    has_stored_checks: bool,
    /// Failures that the owner has not been told of.
    reports: Vec<StorageError>,
}

impl Saver {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            jobs: jobs.blocking_queue(Limits::weight(1)),
            requested: None,
            autosave_interval: None,
            unsaved_since: None,
            failure: None,
            has_reported_damage: false,
            has_stored_checks: false,
            reports: Vec::new(),
        }
    }

    pub fn set_autosave(&mut self, interval: Option<Duration>) {
        self.autosave_interval = interval;
    }

    /// Starts afresh for the files that the map has just been given. Their opener has reported any damage.
    pub fn on_files_opened(&mut self, map: &Map, has_stored_checks: bool) {
        self.failure = None;
        self.has_reported_damage = map.storage().damage().is_some();
        self.has_stored_checks = has_stored_checks;
    }

    pub fn has_stored_checks(&self) -> bool {
        self.has_stored_checks
    }

    pub fn failure(&self) -> Option<&StorageError> {
        self.failure.as_ref()
    }

    /// Records how a write ended. A failure that lasts is reported once, when it begins.
    pub fn record(&mut self, outcome: &SaveOutcome) {
        let failure = outcome.clone().err();
        if failure != self.failure {
            self.reports.extend(failure.clone());
            self.failure = failure;
        }
    }

    /// Returns the failures to write, and the first failure to read, that have not been reported.
    pub fn take_reports(&mut self, map: &Map) -> Vec<StorageError> {
        if let Some(damage) = map.storage().damage().filter(|_| !self.has_reported_damage) {
            self.reports.push(damage.clone());
            self.has_reported_damage = true;
        }
        std::mem::take(&mut self.reports)
    }

    /// Asks for a save of every edit so far. [`Self::start`] begins it.
    pub fn request(&mut self) -> SaveTicket {
        self.requested.get_or_insert_default().clone()
    }

    pub fn is_requested(&self) -> bool {
        self.requested.is_some()
    }

    /// Starts the requested save, unless there is none or another is running.
    pub fn start(&mut self, map: &mut Map, extras: impl FnOnce() -> SaveExtras) {
        let Some(ticket) = self.requested.take_if(|_| self.jobs.is_idle()) else { return };
        let chunks = map.cache().modified().map(|(at, cells)| (at, cells.clone())).collect();
        let extras = extras();
        map.storage().freeze_type_ids();
        self.unsaved_since = None;
        self.has_stored_checks = !extras.pending_checks.is_empty();
        let source = map.source().clone();
        self.jobs.submit(SaveJob {
            source,
            chunks,
            extras,
            token: map.begin_save(),
            ticket,
            outcome: None,
        });
    }

    /// Concludes the running save if it has ended.
    pub fn poll(&mut self, map: &mut Map) {
        self.jobs.collect().into_iter().for_each(|finished| self.conclude(finished, map));
    }

    /// Waits for the running save, if there is one, and concludes it.
    pub fn wait(&mut self, map: &mut Map) {
        self.jobs.wait().into_iter().for_each(|finished| self.conclude(finished, map));
    }

    fn conclude(&mut self, Finished { job, outcome }: Finished<SaveJob>, map: &mut Map) {
        let outcome = job.outcome.unwrap_or_else(|| {
            let cause = outcome.failure("a save").unwrap_or_default();
            Err(StorageErrorKind::Unwritable
                .because(format_args!("this is a bug in Quarry: {cause}")))
        });
        if outcome.is_ok() {
            map.finish_save(job.token);
        }
        self.record(&outcome);
        job.ticket.0.get_or_init(|| outcome);
    }

    /// Returns for how long the world has had something to save, or `None` if it has not or a save is running.
    pub fn time_unsaved(&mut self, has_unsaved: bool, now: Duration) -> Option<Duration> {
        let is_waiting = has_unsaved && self.jobs.is_idle();
        self.unsaved_since = is_waiting.then(|| self.unsaved_since.unwrap_or(now));
        self.unsaved_since.map(|since| now.saturating_sub(since))
    }

    /// Returns whether the autosave interval has passed, and if so starts the next one.
    pub fn take_autosave(&mut self, unsaved_for: Duration, map: &Map) -> bool {
        let is_retry = self.failure.is_some() || map.storage().refusal().is_some();
        let least = if is_retry { MIN_INTERVAL } else { Duration::ZERO };
        let is_due = self.autosave_interval.is_some_and(|it| unsaved_for >= it.max(least));
        if is_due {
            self.unsaved_since = None;
        }
        is_due
    }

    /// Returns whether a save is due because edits have left every view, or fill the memory.
    pub fn is_due_for_memory(&self, unsaved_for: Duration, map: &Map) -> bool {
        let has_waited = unsaved_for >= MIN_INTERVAL;
        let has_left_view = map.storage().is_saved() && map.cache().has_unpinned_edits();
        let is_full =
            map.cache().is_full_of_edits() || map.storage().queued_bytes() > MAX_HELD_BYTES;
        has_left_view && has_waited || is_full && (self.failure.is_none() || has_waited)
    }
}
