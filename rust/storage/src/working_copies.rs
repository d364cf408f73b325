//! Working copies of authored worlds, for an editor.
//!
//! A copy is opened like a player's file, so edits, baking and the memory limit work as they always
//! do. The authored file is never held open, and changes only when its copy is published.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::draft::{Draft, FileSignature, back_up, copy_with_log, signature};
use super::fault::Fault;
use super::lock_file::LockFile;
use super::{Base, Files, StorageError, StorageErrorKind, sqlite};

/// The working copies of one world. A world that has one open must be dropped before this.
#[derive(Default)]
pub struct WorkingCopies {
    current: Option<WorkingCopy>,
    /// Changed copies of other paths, which are resumed if their path is opened again.
    inactive: Vec<WorkingCopy>,
}

struct WorkingCopy {
    target: PathBuf,
    /// The signature of `target` when it was last read or written.
    signature: Option<FileSignature>,
    /// The folder that holds the copy. It is `None` until there is something to copy or to keep.
    folder: Option<TempDir>,
    is_changed: bool,
    /// Whether the changes were carried over to another path.
    is_superseded: bool,
}

impl WorkingCopies {
    /// Opens the working copy of an authored file. The world must have closed the previous files.
    ///
    /// A path with no file takes a copy of the last world, if that had a file.
    pub fn open(&mut self, target: Option<&Path>) -> Files {
        let last = self.current.take();
        let is_saved_as = target.is_some_and(|it| !it.exists() && !self.has_changes_for(it));
        let last = last.map(|last| WorkingCopy { is_superseded: is_saved_as, ..last });
        let origin =
            last.as_ref().filter(|it| Some(&*it.target) != target).and_then(WorkingCopy::path);
        // An unchanged copy is deleted, but only after it has served as the source below.
        let (changed, _unchanged): (Vec<_>, _) = last.into_iter().partition(|it| it.is_changed);
        self.inactive.extend(changed);
        let Some(target) = target else { return Files::default() };
        let kept = self.inactive.extract_if(.., |it| it.target == target).next();
        let copy = self.current.insert(kept.unwrap_or_else(|| WorkingCopy::new(target)));
        if copy.folder.is_none() && copy.signature.is_some() {
            // This names the authored file in any error, and shows what can be read of it.
            let original = Files::open(None, Some(Base::File(target)));
            if original.error().is_some() {
                return original;
            }
        }
        let source = if copy.signature.is_some() { Some(target) } else { origin.as_deref() };
        if let Some(source) = source.filter(|_| copy.folder.is_none()) {
            if let Err(error) = copy.start(Some(source)) {
                return Files::refused(error);
            }
            copy.is_changed = source != target;
        }
        Files::open(copy.path().as_deref(), None)
    }

    /// Marks the world as changed. Returns whether that created a working copy, which the caller
    /// must then open.
    pub fn note_change(&mut self) -> Result<bool, StorageError> {
        let Some(copy) = &mut self.current else { return Ok(false) };
        // A file that could not be read is not written over.
        let begins = copy.folder.is_none() && copy.signature.is_none();
        if begins {
            copy.start(None)?;
        }
        copy.is_changed = copy.folder.is_some();
        Ok(begins)
    }

    /// Returns whether a working copy exists for the open path.
    pub fn has_copy(&self) -> bool {
        self.current.as_ref().is_some_and(|copy| copy.folder.is_some())
    }

    /// Returns whether the open copy has unpublished changes.
    pub fn is_changed(&self) -> bool {
        self.current.as_ref().is_some_and(|copy| copy.is_changed)
    }

    /// Returns whether the open copy has unpublished changes, and the authored file is still the
    /// one that they were made to.
    pub fn is_ahead(&self) -> bool {
        self.current
            .as_ref()
            .is_some_and(|it| it.is_changed && signature(&it.target) == it.signature)
    }

    /// Duplicates another world's open working copy, to be resumed when its path is opened here.
    pub fn take_over(&mut self, other: &Self) -> Result<(), StorageError> {
        let Some(theirs) = &other.current else { return Ok(()) };
        let mut copy = WorkingCopy { is_changed: true, ..WorkingCopy::new(&theirs.target) };
        copy.start(None)?;
        copy.path().map_or(Ok(()), |path| theirs.write(&path))?;
        self.inactive.push(copy);
        Ok(())
    }

    /// Points the open copy at another path, which must have no file.
    pub fn redirect(&mut self, target: &Path) {
        if let Some(copy) = &mut self.current {
            copy.target = target.into();
            copy.signature = None;
        }
    }

    /// Returns whether there are unpublished changes for a path.
    pub fn has_changes_for(&self, target: &Path) -> bool {
        self.current.iter().chain(&self.inactive).any(|it| it.is_changed && it.target == target)
    }

    /// Returns whether something else has changed the authored file, and opening it again would
    /// lose nothing.
    pub fn is_stale(&self) -> bool {
        self.current
            .as_ref()
            .is_some_and(|it| !it.is_changed && signature(&it.target) != it.signature)
    }

    /// Replaces each authored file whose working copy has changes, including those of paths opened
    /// earlier.
    ///
    /// A file that something else has changed meanwhile is backed up first. Returns the paths of
    /// the backups.
    pub fn publish(&mut self) -> Result<Vec<PathBuf>, StorageError> {
        let inactive =
            self.inactive.iter_mut().filter(|it| it.signature.is_some() && !it.is_superseded);
        let changed = self.current.iter_mut().chain(inactive).filter(|it| it.is_changed);
        let backups = changed.filter_map(|copy| copy.publish().transpose()).collect();
        self.inactive.retain(|copy| copy.is_changed);
        backups
    }

    /// Writes the open copy to another path, for when it cannot be published.
    pub fn write_copy_to(&self, path: &Path) -> Result<(), StorageError> {
        let lock_file = LockFile::take(path)?;
        self.current.as_ref().map_or(Ok(()), |copy| copy.write(&lock_file.path))
    }
}

impl WorkingCopy {
    fn new(target: &Path) -> Self {
        Self {
            target: target.into(),
            signature: signature(target),
            folder: None,
            is_changed: false,
            is_superseded: false,
        }
    }

    fn publish(&mut self) -> Result<Option<PathBuf>, StorageError> {
        // A running game may have the file open as its save.
        let lock_file = LockFile::take(&self.target)?;
        let is_foreign = signature(&lock_file.path).is_some_and(|now| Some(now) != self.signature);
        let backup = is_foreign.then(|| back_up(&lock_file.path)).transpose();
        let backup = backup.map_err(|cause| Fault::from(cause).writing(&lock_file.path))?;
        self.write(&lock_file.path)?;
        self.signature = signature(&self.target);
        self.is_changed = false;
        Ok(backup)
    }

    /// Replaces a file, if there is one, with a compact copy of this one, which a world may have open.
    fn write(&self, path: &Path) -> Result<(), StorageError> {
        let Some(own) = self.path() else { return Ok(()) };
        let draft = Draft::write(path, |draft| {
            let name = draft.to_str().ok_or_else(|| Fault::Io("its path is not UTF-8".into()))?;
            sqlite::open(&own)?.execute("VACUUM INTO ?", [name])?;
            Ok(sqlite::open(draft)?)
        });
        draft.and_then(|draft| Ok(draft.publish()?)).map_err(|fault| fault.writing(path))
    }

    fn path(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(path_in)
    }

    fn start(&mut self, source: Option<&Path>) -> Result<(), StorageError> {
        let folder = TempDir::with_prefix("quarry-").and_then(|folder| {
            source
                .map_or(Ok(()), |source| copy_with_log(source, &path_in(&folder)).map(drop))
                .map(|()| folder)
        });
        let failed = |cause| {
            StorageErrorKind::Unwritable
                .of(&self.target, format_args!("gets no working copy: {cause}"))
        };
        self.folder = Some(folder.map_err(failed)?);
        Ok(())
    }
}

fn path_in(folder: &TempDir) -> PathBuf {
    folder.path().join("working-copy.quarry")
}
