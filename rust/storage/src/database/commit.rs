//! The ways in which records are committed: spilled, saved, baked or copied.

use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, RwLockUpgradableReadGuard};

use super::{Database, Layers, Stored, queued_size};
use crate::fault::Fault;
use crate::format::foliage::FOLIAGE_PREFIX;
use crate::format::header::{HEIGHT_MAP_PREFIX, IMAGE_PREFIX, OLD_LAND_PREFIX};
use crate::format::state::USER_PREFIX;
use crate::incidents::Incidents;
use crate::lock_file::{LockFile, is_vacant};
use crate::tables::{ALL_COLUMNS, Tables, TileRow, Writer};
use crate::world_file::WorldFile;
use crate::{ChunkRecord, Malformed, StorageError, StorageErrorKind, WorldState, sqlite};

/// The sole right to commit.
pub(super) type CommitLock<'a> = RwLockUpgradableReadGuard<'a, Layers>;

/// What a caller stores in one transaction.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub(crate) chunks: &'a [ChunkRecord],
    /// Far tiles that include every edit.
    pub(crate) tiles: &'a [TileRow],
    /// The state that goes with the edits. A batch with none holds only generated chunks, and
    /// leaves the spill where it is.
    pub(crate) state: Option<&'a WorldState>,
}

/// All that one commit to a file writes.
pub(super) struct Commit<'a> {
    pub(super) batch: Batch<'a>,
    queued: Vec<ChunkRecord>,
    /// What the file will hold.
    pub(super) new: Stored,
    incidents: &'a Incidents,
}

impl Commit<'_> {
    /// Writes the commit into a file that holds `old`, or into one that has no header yet.
    pub(super) fn write(
        &self,
        layers: &Layers,
        old: Option<&Stored>,
        writer: &mut Writer,
    ) -> Result<(), Fault> {
        self.write_parts(old, writer)?;
        let mut put =
            |record: &ChunkRecord| writer.put_chunk(record, !self.incidents.has_failed(record.key));
        if self.batch.state.is_some() {
            for (key, entry) in
                layers.read_spill(|spill| spill.entries(ALL_COLUMNS)).map_err(in_spill)?
            {
                let read =
                    layers.read_spill(|spill| spill.record(key)?.ok_or(Malformed::Missing.into()));
                put(&ChunkRecord { key, bytes: read.map_err(in_spill)?, entry })?;
            }
        }
        self.batch.chunks.iter().chain(&self.queued).try_for_each(put)?;
        self.batch.tiles.iter().try_for_each(|tile| writer.put_tile(tile))
    }

    fn write_parts(&self, old: Option<&Stored>, writer: &mut Writer) -> Result<(), Fault> {
        let Stored { header, state } = &self.new;
        let too_large = |cause| Fault::Io(format!("its header {cause}"));
        if old.is_none_or(|old| header.is_upgrade_of(&old.header)) {
            writer.remove_parts(HEIGHT_MAP_PREFIX, |_| false)?;
            writer.remove_parts(IMAGE_PREFIX, |_| false)?;
            writer.remove_parts(OLD_LAND_PREFIX, |_| false)?;
            let parts = header.encode_origin().map_err(too_large)?;
            parts.into_iter().try_for_each(|part| writer.put_part(part))?;
        }
        if old.is_none_or(|old| !Arc::ptr_eq(&old.header, header)) {
            writer.put_part(header.encode_state().map_err(too_large)?)?;
        }
        if old.is_none() || self.batch.state.is_some() {
            writer.remove_parts(USER_PREFIX, |key| state.user_data.contains_key(key))?;
            writer.remove_parts(FOLIAGE_PREFIX, |key| {
                state.removed_foliage.sectors.contains_key(key)
            })?;
            let stored = old.map(|old| old.state.clone()).unwrap_or_default();
            state.encode_changes(&stored).try_for_each(|part| writer.put_part(part))?;
        }
        Ok(())
    }
}

/// Keeps a fault in the spill from being taken for damage to the file.
fn in_spill(fault: Fault) -> Fault {
    Fault::Io(format!("edits in a temporary file cannot be read: {fault}"))
}

impl Database {
    fn lock_for_commit(&self) -> Result<CommitLock<'_>, StorageError> {
        let layers = self.layers.upgradable_read();
        if self.is_closed() {
            return Err(StorageErrorKind::Closed.because("the world was closed"));
        }
        Ok(layers)
    }

    fn prepare<'a>(&'a self, batch: Batch<'a>) -> Commit<'a> {
        let state = self.state.lock();
        let stored = || state.stored.as_ref().map(|it| it.state.clone()).unwrap_or_default();
        Commit {
            batch,
            queued: state.queue.values().cloned().collect(),
            new: Stored {
                header: state.header.clone(),
                state: batch.state.cloned().unwrap_or_else(stored),
            },
            incidents: &self.incidents,
        }
    }

    fn dequeue(&self, stored: &[ChunkRecord]) {
        let mut state = self.state.lock();
        stored.iter().for_each(|record| _ = state.queue.remove(&record.key));
        state.queued_bytes = state.queue.values().map(queued_size).sum();
    }

    /// Stores edited chunks and the queue in the spill. The file does not change.
    pub(crate) fn spill(&self, edited: &[ChunkRecord]) -> Result<(), StorageError> {
        let mut layers = self.lock_for_commit()?;
        let queued = Vec::from_iter(self.state.lock().queue.values().cloned());
        let write = |layers: &Layers, writer: &mut Writer| {
            for record in edited.iter().chain(&queued) {
                // A chunk can be edited and saved while a worker still generates it.
                if record.entry.is_edited || !layers.read_file(|it| it.has_chunk(record.key))? {
                    writer.put_chunk(record, true)?;
                }
            }
            Ok(())
        };
        let outcome = match &layers.spill {
            Some(spill) => spill.lock().write(|writer| write(&layers, writer)).map(|_| None),
            None => Tables::create("".as_ref(), |writer| write(&layers, writer)).map(Some),
        };
        if let Some((new, _)) = outcome.map_err(|it| it.writing("the temporary file".as_ref()))? {
            layers.with_upgraded(|layers| layers.spill = Some(Mutex::new(new)));
            self.state.lock().has_spill = true;
        }
        self.incidents.note_stored(edited.iter().map(|record| record.key), false);
        self.dequeue(&queued);
        Ok(())
    }

    /// Stores a batch and the queue in the file, which is created, migrated or repaired if need be.
    pub(crate) fn save(&self, batch: Batch) -> Result<(), StorageError> {
        let mut layers = self.lock_for_commit()?;
        let commit = self.prepare(batch);
        let (destination, own) = {
            let state = self.state.lock();
            (state.destination.clone(), state.lock_file.clone())
        };
        let is_moving = destination.is_some();
        let no_file = || StorageErrorKind::Unconfigured.because("the world has no save_path");
        let lock_file = destination.or(own).ok_or_else(no_file)?;
        let name = if is_moving { lock_file.path.clone() } else { self.name() };
        let is_done =
            !is_moving && self.commit_in_place(&layers, &commit).map_err(|it| it.writing(&name))?;
        if !is_done {
            self.rebuild(&mut layers, &lock_file, &commit).map_err(|it| it.writing(&name))?;
        }
        if batch.state.is_some() && layers.spill.is_some() {
            layers.with_upgraded(|layers| layers.spill = None);
            self.state.lock().has_spill = false;
        }
        let edited = batch.chunks.iter().filter(|record| record.entry.is_edited);
        self.incidents.note_stored(edited.map(|record| record.key), true);
        self.dequeue(&commit.queued);
        self.state.lock().stored = Some(commit.new);
        Ok(())
    }

    /// Commits to the existing file. Returns false if a new file must be written instead.
    fn commit_in_place(&self, layers: &Layers, commit: &Commit) -> Result<bool, Fault> {
        let Some(file) = layers.file.as_ref().filter(|it| it.takes_commits()) else {
            return Ok(false);
        };
        let old = self.state.lock().stored.clone();
        let attempt = || file.commit(|writer| commit.write(layers, old.as_ref(), writer));
        let outcome = match attempt() {
            // It may have been an I/O error in disguise.
            Err(Fault::Corrupt(_) | Fault::Malformed(_)) => attempt(),
            outcome => outcome,
        };
        match outcome {
            Ok(()) => Ok(true),
            Err(fault @ Fault::Io(_)) => Err(fault),
            Err(damage) => {
                file.note_damage(&damage.to_string());
                Ok(false)
            }
        }
    }

    /// Writes the file, the spill and a batch to another path. The database does not change.
    ///
    /// A world at that path may be the last good backup. So it is replaced only if the caller's world
    /// `is_whole`, and all of it can be read.
    pub(crate) fn copy_to(
        &self,
        path: &Path,
        batch: Batch,
        is_whole: bool,
    ) -> Result<(), StorageError> {
        let layers = self.lock_for_commit()?;
        let lock_file = LockFile::take(path)?;
        let replaces = !is_vacant(&lock_file.path);
        if replaces {
            let version = sqlite::inspect(&lock_file.path, path)?.version;
            sqlite::check_version(version).map_err(|cause| Fault::from(cause).reading(path))?;
        }
        let written = self.write_draft(&layers, &lock_file.path, &self.prepare(batch));
        let written = written.map_err(|fault| fault.writing(path))?;
        if replaces && (!is_whole || layers.file.as_ref().is_some_and(WorldFile::is_damaged)) {
            let cause = "is kept, since the world that would replace it was not read whole";
            return Err(StorageErrorKind::Damaged.of(path, cause));
        }
        written.draft.publish().map_err(|cause| Fault::from(cause).writing(path))
    }
}
