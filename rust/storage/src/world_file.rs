//! One world file on disk: its connections, and commits that leave everything in the file itself.
//!
//! The write-ahead log lets reads go on during a commit. It is emptied into the file before the
//! commit returns, so between saves it holds nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;

use super::draft::{FileSignature, back_up, signature};
use super::fault::{Fault, retried};
use super::incidents::Incidents;
use super::lock_file::sidecar_path;
use super::stamp::{Log, Stamp};
use super::tables::{Snapshot, Tables, Writer};
use super::{StorageError, StorageErrorKind, sqlite};

const REPLACED: &str = "it has been replaced, moved or deleted";

pub(crate) struct WorldFile {
    path: PathBuf,
    /// The file's name in messages.
    name: PathBuf,
    version: u32,
    access: Access,
    /// Held throughout a commit.
    writer: Mutex<Option<Tables>>,
    reader: Mutex<Option<Tables>>,
    identity: Mutex<Identity>,
    /// Whether there is damage that only writing a new file can repair.
    is_damaged: AtomicBool,
    has_backup: AtomicBool,
    incidents: Arc<Incidents>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    ReadWrite,
    /// The file is read together with its log.
    ReadOnly,
    /// The file is read without a log.
    Alone,
}

/// How to tell that the file at the path is still the one that was opened.
#[derive(Clone, Copy)]
enum Identity {
    /// It has this stamp.
    Stamp(Stamp),
    /// It has this stamp or the previous one, since the last commit may be in the log only.
    Logged(Stamp),
    /// It has no usable stamp, and is never written in place.
    Signature(Option<FileSignature>),
}

/// A file that has been opened.
pub(crate) struct Opened {
    pub(crate) file: WorldFile,
    /// The error to report if the file is cut off. It is then read as far as it goes.
    pub(crate) truncation: Option<StorageError>,
}

impl WorldFile {
    /// Opens an existing file. It is opened for writing only if the caller `is_owner` of its lock.
    pub(crate) fn open(path: &Path, name: &Path, is_owner: bool) -> Result<Opened, StorageError> {
        let sqlite::Inspection { version, is_short } = sqlite::inspect(path, name)?;
        sqlite::check_version(version).map_err(|cause| Fault::from(cause).reading(name))?;
        let log = Log::beside(path, version).map_err(|fault| fault.reading(name))?;
        // A log has the newest pages, and SQLite then checks the length itself.
        let truncation = (is_short && log != Log::Own)
            .then(|| StorageErrorKind::Damaged.of(name, "is cut off, and cannot be saved to"));
        let is_owner = is_owner && truncation.is_none();
        if is_owner && log == Log::Foreign {
            Log::remove(path).map_err(|cause| Fault::from(cause).writing(name))?;
        }
        let access = match log {
            _ if is_owner && version == sqlite::VERSION => Access::ReadWrite,
            Log::Own => Access::ReadOnly,
            Log::Empty if !is_owner && truncation.is_none() => Access::ReadOnly,
            _ => Access::Alone,
        };
        let file = Self::new(path, name, version, access, Arc::default());
        let stamp = file
            .connect_all()
            .and_then(|()| file.read(|snapshot| Ok(snapshot.manifest().map(|(stamp, _)| stamp))));
        let stamp = stamp.map_err(|fault| truncation.clone().unwrap_or(fault.reading(name)))?;
        if truncation.is_some() {
            file.incidents.silence(StorageErrorKind::Damaged);
        }
        *file.identity.lock() = match stamp {
            Some(stamp) if log == Log::Own => Identity::Logged(stamp),
            Some(stamp) => Identity::Stamp(stamp),
            None => Identity::Signature(signature(path)),
        };
        if access == Access::ReadWrite && log == Log::Own {
            // If this fails, the next commit tries again.
            let _ = file.prepare_writer(&mut file.writer.lock());
        }
        Ok(Opened { file, truncation })
    }

    /// Returns the file that a draft with this stamp has just become.
    pub(crate) fn published(path: &Path, stamp: Stamp, incidents: Arc<Incidents>) -> Self {
        let file = Self::new(path, path, sqlite::VERSION, Access::ReadWrite, incidents);
        *file.identity.lock() = Identity::Stamp(stamp);
        file
    }

    fn new(
        path: &Path,
        name: &Path,
        version: u32,
        access: Access,
        incidents: Arc<Incidents>,
    ) -> Self {
        Self {
            path: path.into(),
            name: name.into(),
            version,
            access,
            writer: None.into(),
            reader: None.into(),
            identity: Identity::Signature(None).into(),
            is_damaged: false.into(),
            has_backup: false.into(),
            incidents,
        }
    }

    pub(crate) fn name(&self) -> &Path {
        &self.name
    }

    pub(crate) fn incidents(&self) -> &Arc<Incidents> {
        &self.incidents
    }

    /// Returns whether the file has an earlier format.
    pub(crate) fn is_outdated(&self) -> bool {
        self.version < sqlite::VERSION
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Reports damage that only writing a new file can repair.
    pub(crate) fn note_damage(&self, cause: &str) {
        self.is_damaged.store(true, Relaxed);
        self.incidents.report(Fault::Corrupt(cause.into()).reading(&self.name));
    }

    /// Keeps a copy of a damaged file that is about to be replaced, unless it has one.
    pub(crate) fn back_up_if_damaged(&self) -> Result<(), Fault> {
        if self.is_damaged() && !self.has_backup.load(Relaxed) {
            back_up(&self.path)?;
            self.has_backup.store(true, Relaxed);
        }
        Ok(())
    }

    /// Returns whether [`Self::commit`] can be used, as opposed to writing a new file.
    pub(crate) fn takes_commits(&self) -> bool {
        self.access == Access::ReadWrite && !self.is_damaged()
    }

    /// Opens the connections at once, so that both hold the same file whatever then happens to its path.
    pub(crate) fn connect_all(&self) -> Result<(), Fault> {
        self.connect_with(&mut self.writer.lock())
    }

    fn connect_with(&self, writer: &mut Option<Tables>) -> Result<(), Fault> {
        if self.access == Access::ReadWrite {
            self.connect(writer)?;
        }
        self.connect(&mut self.reader.lock()).map(drop)
    }

    fn connect<'a>(&self, slot: &'a mut Option<Tables>) -> Result<&'a mut Tables, Fault> {
        let open = match self.access {
            Access::ReadWrite => sqlite::open,
            Access::ReadOnly => sqlite::open_read_only,
            Access::Alone => sqlite::open_alone,
        };
        Ok(match slot {
            Some(tables) => tables,
            None => slot.insert(Tables::new(retried(|_| Ok(open(&self.path)?))?, self.version)),
        })
    }

    /// Reads the latest commit. This does not wait for one that is under way.
    pub(crate) fn read<T>(
        &self,
        read: impl FnMut(&mut Snapshot) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut reader = self.reader.lock();
        let tables = self.connect(&mut reader)?;
        let outcome = tables.read(read);
        if let Some(cause) = tables.damage().filter(|_| !self.is_damaged()) {
            self.note_damage(cause);
        }
        outcome
    }

    /// Fails if another file has taken this one's path or overwritten it, or none is there.
    pub(crate) fn check_in_place(&self) -> Result<(), Fault> {
        let identity = *self.identity.lock();
        let on_disk = || match Stamp::on_disk(&self.path) {
            Err(fault @ Fault::Io(_)) if self.path.is_file() => Err(fault),
            outcome => Ok(outcome.ok().map(|stamp| stamp.current)),
        };
        let is_in_place = match identity {
            Identity::Stamp(own) => on_disk()? == Some(own.current),
            Identity::Logged(own) => {
                on_disk()?.is_some_and(|id| [own.previous, own.current].contains(&id))
            }
            Identity::Signature(own) => signature(&self.path) == own,
        };
        if is_in_place { Ok(()) } else { Err(Fault::Io(REPLACED.into())) }
    }

    /// Reports damage if the open file's own bytes have been overwritten. One that has only lost its
    /// name can still be read whole.
    pub(crate) fn check_contents(&self) -> Result<(), Fault> {
        let (Identity::Stamp(own) | Identity::Logged(own)) = *self.identity.lock() else {
            return Ok(());
        };
        if self.check_in_place().is_ok() {
            return Ok(());
        }
        if let Some(reader) = &*self.reader.lock() {
            reader.connection().execute_batch("PRAGMA shrink_memory")?;
        }
        if self.read(|snapshot| Ok(snapshot.manifest().map(|(stamp, _)| stamp)))? != Some(own) {
            self.note_damage(
                "it was overwritten, so saved chunks that are not in memory may be lost",
            );
        }
        Ok(())
    }

    /// Commits all that `write` writes, or nothing. After `Ok`, it has been read back from the file alone.
    pub(crate) fn commit(
        &self,
        write: impl FnOnce(&mut Writer) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut writer = self.writer.lock();
        let tables = self.prepare_writer(&mut writer)?;
        let receipt = tables.write(write)?;
        *self.identity.lock() = Identity::Logged(receipt.stamp);
        self.empty_log(tables)?;
        self.check_in_place()?;
        receipt.read_back(&self.path)
    }

    /// Returns the writer, once the file is known to be in place and its log is empty.
    fn prepare_writer<'a>(&self, writer: &'a mut Option<Tables>) -> Result<&'a mut Tables, Fault> {
        self.check_in_place()?;
        // Reading the file elsewhere in this process drops SQLite's locks. Another program may then
        // have taken the file for closed, and deleted its log.
        if writer.is_none() || !sidecar_path(&self.path, "-wal").exists() {
            *writer = None;
            *self.reader.lock() = None;
            self.connect_with(writer)?;
        }
        let tables = self.connect(writer)?;
        self.empty_log(tables)?;
        Ok(tables)
    }

    /// Moves the last commit from the log into the file, if it is not there yet.
    fn empty_log(&self, writer: &Tables) -> Result<(), Fault> {
        let Identity::Logged(stamp) = *self.identity.lock() else { return Ok(()) };
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_busy: bool = writer.connection().query_row(checkpoint, [], |row| row.get(0))?;
        if is_busy {
            return Err(Fault::Io("another program is reading it".into()));
        }
        *self.identity.lock() = Identity::Stamp(stamp);
        Ok(())
    }

    /// Closes the connections, as Windows needs before a rename. The next use opens them again.
    pub(crate) fn disconnect(&mut self) {
        let connections = [self.reader.get_mut().take(), self.writer.get_mut().take()];
        let is_writing =
            self.access == Access::ReadWrite && connections.iter().any(Option::is_some);
        let is_replaced = is_writing && self.check_in_place().is_err();
        for tables in connections.into_iter().flatten() {
            // Closing must not empty the log into another file.
            let _ = tables
                .connection()
                .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_replaced);
        }
        if is_replaced && matches!(self.identity.get_mut(), Identity::Stamp(_)) {
            let _ = Log::remove(&self.path);
        }
    }
}

impl Drop for WorldFile {
    fn drop(&mut self) {
        self.disconnect();
    }
}
