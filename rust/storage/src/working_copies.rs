//! Working copies of authored worlds, for an editor.
//!
//! A copy is opened like a player's file, so edits, baking and the memory limit work as they always do. The
//! authored file is never held open, and changes only when its copy is published.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempDir;

use super::lock_file::{LockFile, beside};
use super::{Base, Fault, Files, StorageError, transfer};

/// One world's working copies. A world that has one open must be dropped first.
#[derive(Default)]
pub struct WorkingCopies {
    current: Option<Draft>,
    /// Those of other paths that have changes, which are there again if their path comes back.
    aside: Vec<Draft>,
}

struct Draft {
    target: PathBuf,
    /// Of that file, as it was last read or written.
    stamp: Option<Stamp>,
    /// None until there is something to copy or to keep.
    folder: Option<TempDir>,
    is_changed: bool,
    /// Whether its changes have gone on under another path.
    is_superseded: bool,
}

type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let facts = path.metadata().ok()?;
    Some((facts.len(), facts.modified().ok()?))
}

impl WorkingCopies {
    /// The files that stand in for an authored one. The world must have closed the last ones.
    ///
    /// A path with no file takes a copy of the last world, if that had a file.
    pub fn open(&mut self, target: Option<&Path>) -> Files {
        let last = self.current.take();
        let is_saved_as = target.is_some_and(|it| !it.exists() && !self.has_changes_for(it));
        let last = last.map(|last| Draft { is_superseded: is_saved_as, ..last });
        let origin = last.as_ref().filter(|it| Some(&*it.target) != target).and_then(Draft::path);
        // One with no changes goes too, but not before it has been copied.
        let (changed, _unchanged): (Vec<_>, _) = last.into_iter().partition(|it| it.is_changed);
        self.aside.extend(changed);
        let Some(target) = target else { return Files::default() };
        let kept = self.aside.extract_if(.., |it| it.target == target).next();
        let draft = self.current.insert(kept.unwrap_or_else(|| Draft::new(target)));
        if draft.folder.is_none() && draft.stamp.is_some() {
            // This names the authored file in any error, and shows what can be read of it.
            let original = Files::open(None, Some(Base::File(target)));
            if original.error().is_some() {
                return original;
            }
        }
        let source = if draft.stamp.is_some() { Some(target) } else { origin.as_deref() };
        if let Some(source) = source.filter(|_| draft.folder.is_none()) {
            if let Err(error) = draft.start(Some(source)) {
                return Files::refused(error);
            }
            draft.is_changed = source != target;
        }
        Files::open(draft.path().as_deref(), None)
    }

    /// Says that the world has changed. Returns whether that began a copy, which must now be opened.
    pub fn note_change(&mut self) -> Result<bool, StorageError> {
        let Some(draft) = &mut self.current else { return Ok(false) };
        // A file that could not be read is not written over.
        let begins = draft.folder.is_none() && draft.stamp.is_none();
        if begins {
            draft.start(None)?;
        }
        draft.is_changed = draft.folder.is_some();
        Ok(begins)
    }

    /// Whether the world has a copy.
    pub fn is_begun(&self) -> bool {
        self.current.as_ref().is_some_and(|draft| draft.folder.is_some())
    }

    /// Whether that has changes that are not published.
    pub fn is_changed(&self) -> bool {
        self.current.as_ref().is_some_and(|draft| draft.is_changed)
    }

    /// The same, if the file is still the one that they were made to.
    pub fn is_ahead(&self) -> bool {
        self.current.as_ref().is_some_and(|it| it.is_changed && stamp(&it.target) == it.stamp)
    }

    /// Takes a copy of what another world has stored in its own, for when that path is opened.
    pub fn take_over(&mut self, other: &Self) -> Result<(), StorageError> {
        let Some(theirs) = &other.current else { return Ok(()) };
        let mut draft = Draft { is_changed: true, ..Draft::new(&theirs.target) };
        draft.start(None)?;
        draft.path().map_or(Ok(()), |path| theirs.write(&path))?;
        self.aside.push(draft);
        Ok(())
    }

    /// Has the open copy go to another path, which has no file.
    pub fn redirect(&mut self, target: &Path) {
        if let Some(draft) = &mut self.current {
            (draft.target, draft.stamp) = (target.into(), None);
        }
    }

    /// Whether such changes are kept for a path.
    pub fn has_changes_for(&self, target: &Path) -> bool {
        self.current.iter().chain(&self.aside).any(|it| it.is_changed && it.target == target)
    }

    /// Whether something else has changed the authored file, and opening it again would lose nothing.
    pub fn is_outdated(&self) -> bool {
        self.current.as_ref().is_some_and(|it| !it.is_changed && stamp(&it.target) != it.stamp)
    }

    /// Replaces the authored file with what the world has stored in its copy, if that has changes. So it does
    /// for each file that the world has left with changes.
    ///
    /// A file that something else has changed meanwhile is kept, and this returns where.
    pub fn publish(&mut self) -> Result<Vec<PathBuf>, StorageError> {
        let left = self.aside.iter_mut().filter(|it| it.stamp.is_some() && !it.is_superseded);
        let changed = self.current.iter_mut().chain(left).filter(|it| it.is_changed);
        let backups = changed.filter_map(|draft| draft.publish().transpose()).collect();
        self.aside.retain(|draft| draft.is_changed);
        backups
    }

    /// Writes the open copy somewhere else, for when it cannot be published.
    pub fn rescue(&self, path: &Path) -> Result<(), StorageError> {
        let claim = LockFile::take(path)?;
        self.current.as_ref().map_or(Ok(()), |draft| draft.write(&claim.path))
    }
}

impl Draft {
    fn new(target: &Path) -> Self {
        let (target, stamp) = (target.into(), stamp(target));
        Self { target, stamp, folder: None, is_changed: false, is_superseded: false }
    }

    fn publish(&mut self) -> Result<Option<PathBuf>, StorageError> {
        // A game may have it open as its save.
        let claim = LockFile::take(&self.target)?;
        let is_foreign = stamp(&claim.path).is_some_and(|now| Some(now) != self.stamp);
        let mut names = (1..).map(|number| beside(&claim.path, &format!(".{number}.bak")));
        let backup = names.find(|name| !name.exists()).filter(|_| is_foreign);
        if let Some(backup) = &backup {
            copy(&claim.path, backup).map_err(|cause| unwritable(backup, &cause))?;
        }
        self.write(&claim.path)?;
        (self.stamp, self.is_changed) = (stamp(&self.target), false);
        Ok(backup)
    }

    fn write(&self, path: &Path) -> Result<(), StorageError> {
        let outcome = self.path().map_or(Ok(()), |own| transfer::replace(path, &own));
        outcome.map_err(|cause| unwritable(path, &cause))
    }

    fn path(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(path_in)
    }

    fn start(&mut self, source: Option<&Path>) -> Result<(), StorageError> {
        let folder = TempDir::with_prefix("quarry-").and_then(|folder| {
            source.map_or(Ok(()), |source| copy(source, &path_in(&folder))).map(|()| folder)
        });
        let failed = |cause| {
            Fault::Unwritable.of(&self.target, format_args!("gets no working copy: {cause}"))
        };
        self.folder = Some(folder.map_err(failed)?);
        Ok(())
    }
}

fn unwritable(path: &Path, cause: &dyn Display) -> StorageError {
    Fault::Unwritable.of(path, format_args!("cannot be written: {cause}"))
}

fn path_in(folder: &TempDir) -> PathBuf {
    folder.path().join("working-copy.quarry")
}

/// Copies a world with its log, and without its permissions: version control may keep files read-only.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let from = fs::canonicalize(from)?;
    let parts = ["", "-wal"].into_iter().filter(|suffix| beside(&from, suffix).exists());
    parts.map(|suffix| (beside(&from, suffix), beside(to, suffix))).try_for_each(|(from, to)| {
        io::copy(&mut File::open(from)?, &mut File::create(to)?).map(drop)
    })
}
