//! Writing a whole new file, to create a world's file or to move, migrate, repair or copy it.
//!
//! The new file is a [`Draft`] until it is complete, so a crash at any moment leaves the old one.

use std::path::Path;
use std::sync::Arc;

use super::commit::{Commit, CommitLock};
use super::{Database, Layers};
use crate::ChunkRecord;
use crate::draft::Draft;
use crate::fault::Fault;
use crate::lock_file::{LockFile, is_vacant};
use crate::stamp::Stamp;
use crate::tables::{ALL_COLUMNS, Receipt, Tables, Writer};
use crate::world_file::WorldFile;

pub(super) struct WrittenDraft<'a> {
    pub(super) draft: Draft<'a>,
    stamp: Stamp,
}

impl Database {
    /// Writes a new file at a locked path, with the old file's contents and a commit, and goes on with that.
    pub(super) fn rebuild(
        &self,
        layers: &mut CommitLock,
        lock_file: &Arc<LockFile>,
        commit: &Commit,
    ) -> Result<(), Fault> {
        let path = &lock_file.path;
        let owns_path =
            self.state.lock().lock_file.as_ref().is_some_and(|it| Arc::ptr_eq(it, lock_file));
        let replaces = owns_path || self.is_at(path) && !is_vacant(path);
        let check_path = |layers: &Layers| match layers.file.as_ref().filter(|_| replaces) {
            Some(old) => old.check_in_place(),
            None if is_vacant(path) => Ok(()),
            None => Err(Fault::Io("another file has taken its place".into())),
        };
        check_path(layers)?;
        let WrittenDraft { draft, stamp } = self.write_draft(layers, path, commit)?;
        layers.file.iter().filter(|_| replaces).try_for_each(WorldFile::back_up_if_damaged)?;
        check_path(layers)?;
        layers.with_upgraded(|layers| {
            layers.file.iter_mut().filter(|_| replaces).for_each(WorldFile::disconnect);
            draft.publish()?;
            layers.file = Some(WorldFile::published(path, stamp, self.incidents.clone()));
            layers.tile_version_bits = 0;
            Ok::<_, Fault>(())
        })?;
        let mut state = self.state.lock();
        state.destination.take_if(|destination| Arc::ptr_eq(destination, lock_file));
        state.name.clone_from(path);
        state.lock_file = Some(lock_file.clone());
        state.stored = Some(commit.new.clone());
        drop(state);
        layers.file.iter().try_for_each(WorldFile::connect_all)
    }

    /// Writes a draft with the file's contents and a commit, and reads it back.
    pub(super) fn write_draft<'a>(
        &self,
        layers: &Layers,
        target: &'a Path,
        commit: &Commit,
    ) -> Result<WrittenDraft<'a>, Fault> {
        let mut receipt = Receipt::default();
        let draft = Draft::write(target, |path| {
            let tables;
            (tables, receipt) = Tables::create(path, |writer| {
                layers.file.iter().try_for_each(|file| copy_chunks(file, writer))?;
                copy_extras(layers, writer)?;
                commit.write(layers, None, writer)
            })?;
            Ok(tables.into_connection())
        })?;
        receipt.read_back(&draft.path())?;
        Ok(WrittenDraft { draft, stamp: receipt.stamp })
    }
}

/// Copies every chunk. One that cannot be read gets an empty record, so that its loss is still noticed.
fn copy_chunks(file: &WorldFile, writer: &mut Writer) -> Result<(), Fault> {
    file.check_contents()?;
    let entries = unless_damaged(file.read(|snapshot| snapshot.entries(ALL_COLUMNS)))?;
    if entries.is_none() {
        file.note_damage("its chunks cannot be listed");
    }
    for (key, entry) in entries.unwrap_or_default() {
        let read = unless_damaged(file.read(|snapshot| snapshot.unchecked_record(key)))?;
        let usable =
            read.flatten().filter(|it| entry.describes(key, it) || entry.is_placeholder(it));
        if usable.is_none() {
            file.note_damage("a chunk's record cannot be read");
        }
        writer.copy_chunk(&ChunkRecord { key, bytes: usable.unwrap_or_default(), entry })?;
    }
    Ok(())
}

/// Copies the far tiles and the records that were set aside, as far as they can be read.
fn copy_extras(layers: &Layers, writer: &mut Writer) -> Result<(), Fault> {
    for key in unless_damaged(layers.read_file(|it| it.tile_keys()))?.unwrap_or_default() {
        if let Some(tile) = unless_damaged(layers.tile(key))?.flatten() {
            writer.put_tile(&tile)?;
        }
    }
    let set_aside = unless_damaged(layers.read_file(|snapshot| snapshot.damaged_records()))?;
    if let (None, Some(file)) = (&set_aside, &layers.file) {
        file.note_damage("its table of damaged records cannot be read");
    }
    set_aside.iter().flatten().try_for_each(|(key, bytes)| writer.put_damaged(*key, bytes))
}

/// Returns `None` for what is damaged. Any other failure may pass, and so must not lose anything.
fn unless_damaged<T>(read: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match read {
        Err(fault @ Fault::Io(_)) => Err(fault),
        read => Ok(read.ok()),
    }
}
