//! Opening the files that a world is told to use.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarry_voxel::{CellBox, TypeInfo};
use tempfile::{NamedTempFile, TempPath};

use super::database::Database;
use super::lock_file::LockFile;
use super::sqlite::{self, Condition};
use super::{Fault, Header, StorageError};

/// Where an authored world is.
pub enum Base<'a> {
    /// In a file of its own.
    File(&'a Path),
    /// Somewhere that SQLite cannot reach, such as a game's pack. It is copied to a temporary file.
    Stream(&'a Path, &'a mut dyn Read),
}

/// A player's world file, and the authored one under it. Either may be missing.
#[derive(Default)]
pub struct Files {
    pub(super) save: Save,
    /// What the player's file holds, if it is there and can at least be read.
    pub(super) saved: Option<Arc<Database>>,
    pub(super) base: Option<Arc<Database>>,
    pub(super) copy: Option<TempPath>,
    error: Option<StorageError>,
}

#[derive(Default)]
pub(super) enum Save {
    #[default]
    None,
    /// It is still to be made.
    New(LockFile),
    Open,
    /// It cannot be used. If there is a path, it may be tried again later.
    Refused(StorageError, Option<PathBuf>),
}

impl Files {
    /// Opens all that it can, and writes to no file that exists.
    pub fn open(save: Option<&Path>, base: Option<Base>) -> Self {
        let mut files = Self::default();
        let outcome = base.map_or(Ok(()), |base| files.open_base(base, save));
        // Without its base, a save would get generated ground in place of authored ground.
        let retry = save.filter(|_| outcome.is_ok()).map(PathBuf::from);
        let outcome = outcome.and_then(|()| save.map_or(Ok(()), |path| files.open_save(path)));
        files.error = outcome.err();
        if let Some(error) = files.error.clone().filter(|_| save.is_some()) {
            files.save = Save::Refused(error, retry);
        }
        files
    }

    /// No files, for a reason that saving will give.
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
                let failed =
                    |cause| Fault::Unreadable.of(name, format_args!("cannot be copied: {cause}"));
                (name, self.copy.insert(copy.map_err(failed)?.into_temp_path()).to_path_buf())
            }
        };
        if save
            .and_then(|save| save.canonicalize().ok())
            .is_some_and(|save| path.canonicalize().is_ok_and(|base| base == save))
        {
            return Err(Fault::InUse.of(name, "cannot be both the base and the save"));
        }
        let (database, outcome) = open_read_only(&path, name)?;
        self.base = Some(database.into());
        outcome
    }

    fn open_save(&mut self, path: &Path) -> Result<(), StorageError> {
        let refusal = match LockFile::take(path) {
            Ok(claim) if !path.exists() => {
                self.save = Save::New(claim);
                return Ok(());
            }
            Ok(claim) if sqlite::inspect(path, path)? == Condition::Whole => {
                self.saved = Some(Database::open(&claim.path.clone(), path, Some(claim))?.into());
                self.save = Save::Open;
                return Ok(());
            }
            Err(error) if error.fault != Fault::Unwritable || !path.exists() => return Err(error),
            outcome => outcome.map(drop),
        };
        let (database, outcome) = open_read_only(path, path)?;
        self.saved = Some(Database::over(database).into());
        outcome.and(refusal)
    }

    /// What went wrong in opening them.
    pub fn error(&self) -> Option<&StorageError> {
        self.error.as_ref()
    }

    /// Whether the player's file was there, and can be read.
    pub fn has_saved_world(&self) -> bool {
        self.saved.is_some()
    }

    fn headers(&self) -> impl DoubleEndedIterator<Item = Arc<Header>> {
        self.saved.iter().chain(&self.base).map(|database| database.header())
    }

    /// The world that they hold, if they hold any: the base's, at the larger of their sizes.
    pub fn header(&self) -> Option<Header> {
        let mut header = Header::clone(&*self.headers().next_back()?);
        let own = header.bounds;
        let all = self.headers().fold(own, |all, other| all.union(other.bounds));
        header.bounds = CellBox::new(all.min.with_y(own.min.y), all.max.with_y(own.max.y));
        Some(header)
    }

    /// The types that a world needs for reading them. Some may come twice.
    pub fn types(&self) -> Vec<TypeInfo> {
        self.headers().flat_map(|header| header.types.types().to_vec()).collect()
    }
}

/// A file that is cut off is still read as far as it goes, so it gives both a database and an error.
fn open_read_only(
    path: &Path,
    name: &Path,
) -> Result<(Database, Result<(), StorageError>), StorageError> {
    let outcome = match sqlite::inspect(path, name)? {
        Condition::Whole => Ok(()),
        Condition::CutOff => Err(Fault::Damaged.of(name, "is cut off, and cannot be saved to")),
    };
    match Database::open(path, name, None) {
        Ok(database) => Ok((database, outcome)),
        Err(error) => Err(outcome.err().unwrap_or(error)),
    }
}
