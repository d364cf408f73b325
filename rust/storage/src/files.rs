//! Opening the files that a world is told to use.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarry_voxel::{CellBox, TypeInfo};
use tempfile::TempPath;

use super::database::{Database, load};
use super::lock_file::{LockFile, is_vacant};
use super::world_file::{Opened, WorldFile};
use super::{Header, StorageError, StorageErrorKind, packed_base};

/// Where an authored world is.
pub enum Base<'a> {
    /// An ordinary file.
    File(&'a Path),
    /// A file of a project, which an editor may replace while the game runs. Windows does not replace an open
    /// file, so there it is copied to a temporary one.
    Editable(&'a Path),
    /// A stream that SQLite cannot open, such as a file in a game's pack. It is copied to a
    /// temporary file.
    Stream(&'a Path, &'a mut dyn Read),
}

/// A player's world file, and the authored one under it. Either may be missing.
#[derive(Default)]
pub struct Files {
    pub(super) save: Save,
    /// The save's database, if the file exists and is at least readable.
    pub(super) saved: Option<Arc<Database>>,
    pub(super) base: Option<Arc<Database>>,
    pub(super) copy: Option<TempPath>,
    error: Option<StorageError>,
}

#[derive(Default)]
pub(super) enum Save {
    #[default]
    None,
    /// The save file is locked, and has yet to be created.
    New(LockFile),
    Open,
    /// The save file cannot be used. If there is a path, it may be retried later.
    Refused(StorageError, Option<PathBuf>),
}

impl Files {
    /// Opens whichever of the files it can, and changes no saved world. See [`Self::error`] for
    /// failures.
    pub fn open(save: Option<&Path>, base: Option<Base>) -> Self {
        let mut files = Self::default();
        let result = base.map_or(Ok(()), |base| files.open_base(base, save));
        // Without its base, a save would get generated ground in place of authored ground.
        let retry = save.filter(|_| result.is_ok()).map(PathBuf::from);
        let result = result.and_then(|()| save.map_or(Ok(()), |path| files.open_save(path)));
        files.error = result.err();
        if let Some(error) = files.error.clone().filter(|_| save.is_some()) {
            files.save = Save::Refused(error, retry);
        }
        files
    }

    /// Returns an empty set of files. Saving will fail with `error`.
    pub fn refused(error: StorageError) -> Self {
        Self { save: Save::Refused(error.clone(), None), error: Some(error), ..Self::default() }
    }

    fn open_base(&mut self, base: Base, save: Option<&Path>) -> Result<(), StorageError> {
        let (name, path) = match base {
            Base::Editable(path) if cfg!(windows) && path.is_file() => {
                let copy = File::open(path).and_then(|mut file| packed_base::copy(&mut file));
                (path, self.keep_copy(path, copy)?)
            }
            Base::File(path) | Base::Editable(path) => (path, path.to_owned()),
            Base::Stream(name, bytes) => (name, self.keep_copy(name, packed_base::copy(bytes))?),
        };
        if save
            .and_then(|save| save.canonicalize().ok())
            .is_some_and(|save| name.canonicalize().is_ok_and(|base| base == save))
        {
            return Err(StorageErrorKind::InUse.of(name, "cannot be both the base and the save"));
        }
        let Opened { file, truncation } = WorldFile::open(&path, name, false)?;
        self.copy.iter().for_each(packed_base::unlink);
        let database = Database::open(file, None, load::base_state);
        self.base = Some(database.map_err(|error| truncation.clone().unwrap_or(error))?.into());
        truncation.map_or(Ok(()), Err)
    }

    /// Keeps the temporary copy of a base for as long as the files are open, and returns its path.
    fn keep_copy(
        &mut self,
        name: &Path,
        copy: io::Result<TempPath>,
    ) -> Result<PathBuf, StorageError> {
        let failed = |cause| {
            StorageErrorKind::Unreadable.of(name, format_args!("cannot be copied: {cause}"))
        };
        Ok(self.copy.insert(copy.map_err(failed)?).to_path_buf())
    }

    /// Opens a player's save. One that is cut off or cannot be written is still read, and is an error.
    fn open_save(&mut self, path: &Path) -> Result<(), StorageError> {
        let (lock_file, refusal) = match LockFile::take(path) {
            Ok(lock_file) if is_vacant(&lock_file.path) => {
                self.save = Save::New(lock_file);
                return Ok(());
            }
            Ok(lock_file) => (Some(lock_file), None),
            Err(error) if error.kind == StorageErrorKind::Unwritable && !is_vacant(path) => {
                (None, Some(error))
            }
            Err(error) => return Err(error),
        };
        let resolved = lock_file.as_ref().map_or(path, |it| &it.path);
        let Opened { file, truncation } = WorldFile::open(resolved, path, lock_file.is_some())?;
        let lock_file = lock_file.filter(|_| truncation.is_none());
        let database = Database::open(file, lock_file, load::save_state);
        self.saved = Some(database.map_err(|error| truncation.clone().unwrap_or(error))?.into());
        self.save = Save::Open;
        truncation.or(refusal).map_or(Ok(()), Err)
    }

    /// Returns the error from opening the files, if there was one.
    pub fn error(&self) -> Option<&StorageError> {
        self.error.as_ref()
    }

    /// Returns whether the save file existed and is readable.
    pub fn has_saved_world(&self) -> bool {
        self.saved.is_some()
    }

    fn headers(&self) -> impl DoubleEndedIterator<Item = Arc<Header>> {
        self.saved.iter().chain(&self.base).map(|database| database.header())
    }

    /// Returns the header of the stored world, if there is one: the base's if there is a base, with
    /// horizontal bounds that cover both files. A save that has been upgraded keeps its own recipes.
    pub fn header(&self) -> Option<Header> {
        let mut header = Header::clone(&*self.headers().next_back()?);
        header.blueprint.has_own_upgrade = false;
        let saved = self.saved.as_ref().map(|database| database.header());
        if let Some(saved) = saved.filter(|it| it.blueprint.has_own_upgrade) {
            header.blueprint = saved.blueprint.clone();
        }
        let own = header.bounds;
        let all = self.headers().fold(own, |all, other| all.union(other.bounds));
        header.bounds = CellBox::new(all.min.with_y(own.min.y), all.max.with_y(own.max.y));
        Some(header)
    }

    /// Returns the types that a world needs to read the files. A type may be listed twice.
    pub fn types(&self) -> Vec<TypeInfo> {
        self.headers().flat_map(|header| header.types.types().to_vec()).collect()
    }
}
