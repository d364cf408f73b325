//! Opening the files that a world is told to use.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarry_voxel::{CellBox, TypeInfo};
use tempfile::{NamedTempFile, TempPath};

use super::database::Database;
use super::lock_file::LockFile;
use super::sqlite::{self, Integrity};
use super::{Header, StorageError, StorageErrorKind};

/// Where an authored world is.
pub enum Base<'a> {
    /// An ordinary file.
    File(&'a Path),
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
    /// Opens whichever of the files it can, and writes to no existing file. See [`Self::error`] for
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
            Base::File(path) => (path, path.to_owned()),
            Base::Stream(name, bytes) => {
                let copy = NamedTempFile::new().and_then(|mut copy| {
                    io::copy(&mut io::BufReader::with_capacity(1 << 20, bytes), &mut copy)
                        .map(|_| copy)
                });
                let failed = |cause| {
                    StorageErrorKind::Unreadable.of(name, format_args!("cannot be copied: {cause}"))
                };
                (name, self.copy.insert(copy.map_err(failed)?.into_temp_path()).to_path_buf())
            }
        };
        if save
            .and_then(|save| save.canonicalize().ok())
            .is_some_and(|save| path.canonicalize().is_ok_and(|base| base == save))
        {
            return Err(StorageErrorKind::InUse.of(name, "cannot be both the base and the save"));
        }
        let (database, result) = open_read_only(&path, name)?;
        self.base = Some(database.into());
        result
    }

    fn open_save(&mut self, path: &Path) -> Result<(), StorageError> {
        let refusal = match LockFile::take(path) {
            Ok(lock_file) if !path.exists() => {
                self.save = Save::New(lock_file);
                return Ok(());
            }
            Ok(lock_file) if sqlite::inspect(path, path)? == Integrity::Whole => {
                self.saved =
                    Some(Database::open(&lock_file.path.clone(), path, Some(lock_file))?.into());
                self.save = Save::Open;
                return Ok(());
            }
            Err(error) if error.kind != StorageErrorKind::Unwritable || !path.exists() => {
                return Err(error);
            }
            result => result.map(drop),
        };
        let (database, result) = open_read_only(path, path)?;
        self.saved = Some(Database::over(database).into());
        result.and(refusal)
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
    /// horizontal bounds that cover both files.
    pub fn header(&self) -> Option<Header> {
        let mut header = Header::clone(&*self.headers().next_back()?);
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

/// Opens a file read-only. A truncated file is read as far as it goes, so it returns both a
/// database and an error.
fn open_read_only(
    path: &Path,
    name: &Path,
) -> Result<(Database, Result<(), StorageError>), StorageError> {
    let result = match sqlite::inspect(path, name)? {
        Integrity::Whole => Ok(()),
        Integrity::Truncated => {
            Err(StorageErrorKind::Damaged.of(name, "is cut off, and cannot be saved to"))
        }
    };
    match Database::open(path, name, None) {
        Ok(database) => Ok((database, result)),
        Err(error) => Err(result.err().unwrap_or(error)),
    }
}
