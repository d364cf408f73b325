//! The queue of saves, spills and copies, and the job that carries one out.
//!
//! Each takes every modified chunk and the world's state at the moment that it is asked for, and
//! writes them in one transaction. So a file always holds the world as it was between two edits.
//! They run one at a time, in order.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use quarry_jobs::{Finished, Job, Limits, Queue, Scheduler, Step};
use quarry_mesh::far::{Tile, TileKey};
use quarry_storage::{SaveContents, StorageError, StorageErrorKind, WorldState};

use crate::map::{ChunkSource, Map, SaveToken};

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

/// Where a job writes.
#[derive(Clone, PartialEq)]
pub enum SaveTarget {
    /// A temporary file, which only frees memory.
    Spill,
    /// The world's file.
    File,
    /// Another file, with no effect on the world.
    Copy(PathBuf),
}

/// What other subsystems store in the same transaction as the edits.
#[derive(Default)]
pub struct SaveExtras {
    /// Far tiles that have every edit so far.
    pub tiles: Vec<(TileKey, Arc<Tile>)>,
    pub state: WorldState,
}

struct SaveJob {
    source: Arc<ChunkSource>,
    target: SaveTarget,
    contents: Option<SaveContents>,
    /// A copy has none, since it leaves the chunks modified.
    token: Option<SaveToken>,
    ticket: SaveTicket,
    outcome: Option<SaveOutcome>,
}

impl Job for SaveJob {
    fn step(&mut self) -> Step {
        let storage = &self.source.storage;
        self.outcome = self.contents.take().map(|contents| match &self.target {
            SaveTarget::Spill => storage.spill(contents.chunks),
            SaveTarget::File => storage.save(contents),
            SaveTarget::Copy(path) => storage.copy_to(path, contents),
        });
        Step::Done
    }
}

pub struct Saver {
    jobs: Queue<SaveJob>,
    /// The jobs that start once the running one has ended.
    waiting: VecDeque<SaveJob>,
    /// The ticket of a save that is due, and has not taken its edits yet.
    scheduled: Option<SaveTicket>,
    /// Why the last write to the world's file failed.
    failure: Option<StorageError>,
    /// Why the last spill failed.
    spill_failure: Option<StorageError>,
    /// Failures that the owner has not been told of.
    reports: Vec<StorageError>,
}

impl Saver {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            jobs: jobs.blocking_queue(Limits::weight(1)),
            waiting: VecDeque::new(),
            scheduled: None,
            failure: None,
            spill_failure: None,
            reports: Vec::new(),
        }
    }

    /// Forgets the failures of the last files, so that those of the next are reported.
    pub fn on_files_opened(&mut self) {
        self.failure = None;
        self.spill_failure = None;
    }

    pub fn failure(&self) -> Option<&StorageError> {
        self.failure.as_ref()
    }

    pub fn can_spill(&self) -> bool {
        self.spill_failure.is_none()
    }

    /// Records how a write ended. A failure that lasts is reported once, when it begins.
    pub fn record(&mut self, target: &SaveTarget, outcome: &SaveOutcome) {
        let failure = outcome.clone().err();
        let previous = match target {
            SaveTarget::Spill => &mut self.spill_failure,
            SaveTarget::File => &mut self.failure,
            SaveTarget::Copy(_) => &mut None,
        };
        if failure != *previous {
            self.reports.extend(failure.clone());
            *previous = failure;
        }
    }

    /// Returns the failures to write and to read that have not been reported.
    pub fn take_reports(&mut self, map: &Map) -> Vec<StorageError> {
        self.reports.extend(map.storage().take_reports());
        std::mem::take(&mut self.reports)
    }

    /// Returns whether no job is running or waiting.
    pub fn is_idle(&self) -> bool {
        self.jobs.is_idle() && self.waiting.is_empty()
    }

    /// Asks for a save later. The next one that starts with the saver idle completes the ticket.
    pub fn schedule(&mut self) -> SaveTicket {
        self.scheduled.get_or_insert_default().clone()
    }

    pub fn is_scheduled(&self) -> bool {
        self.scheduled.is_some()
    }

    /// Takes every edit so far, and has it written after the earlier jobs.
    pub fn start(&mut self, target: SaveTarget, map: &mut Map, extras: SaveExtras) -> SaveTicket {
        let is_next = target == SaveTarget::File && self.is_idle();
        let scheduled = self.scheduled.take_if(|_| is_next);
        // A job that still waits holds nothing that this one lacks.
        let superseded = self.waiting.pop_back_if(|job| job.target == target);
        let ticket = scheduled.or(superseded.map(|job| job.ticket)).unwrap_or_default();
        let chunks = map.cache().modified().map(|(at, cells)| (at, cells.clone())).collect();
        let SaveExtras { tiles, state } = extras;
        map.storage().freeze_type_ids();
        self.waiting.push_back(SaveJob {
            source: map.source().clone(),
            contents: Some(SaveContents { chunks, tiles, state }),
            token: (!matches!(target, SaveTarget::Copy(_))).then(|| map.begin_save()),
            target,
            ticket: ticket.clone(),
            outcome: None,
        });
        self.submit_next();
        ticket
    }

    fn submit_next(&mut self) {
        if let Some(job) = self.waiting.pop_front_if(|_| self.jobs.is_idle()) {
            self.jobs.submit(job);
        }
    }

    /// Concludes the running job if it has ended, and starts the next.
    pub fn poll(&mut self, map: &mut Map) {
        self.jobs.collect().into_iter().for_each(|finished| self.conclude(finished, map));
    }

    /// Waits for every job, and concludes them.
    pub fn wait(&mut self, map: &mut Map) {
        while let Some(finished) = self.jobs.wait() {
            self.conclude(finished, map);
        }
    }

    fn conclude(&mut self, Finished { job, outcome }: Finished<SaveJob>, map: &mut Map) {
        let outcome = job.outcome.unwrap_or_else(|| {
            let cause = outcome.failure("a save").unwrap_or_default();
            Err(StorageErrorKind::Unwritable
                .because(format_args!("this is a bug in Quarry: {cause}")))
        });
        if let Some(token) = job.token.filter(|_| outcome.is_ok()) {
            map.finish_save(token);
        }
        self.record(&job.target, &outcome);
        job.ticket.0.get_or_init(|| outcome);
        self.submit_next();
    }
}
