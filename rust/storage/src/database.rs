//! One store of records, which any thread may read and write.
//!
//! A new world's database starts as nothing, and becomes a temporary file at its first commit. Once
//! it has a destination, the next commit moves it there.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use quarry_terrain::Generator;
use quarry_voxel::{Catalog, CellBox};
use rusqlite::{Connection, TransactionBehavior};

use super::format::unchecked;
use super::lock_file::LockFile;
use super::sqlite::{self, Row, TileRow};
use super::{Header, StorageError, StorageErrorKind, transfer};

/// Beyond this many bytes, no more generated chunks are queued for the next commit.
const MAX_QUEUED_BYTES: usize = 64 << 20;

// The locks are taken in the order of the fields.
pub(crate) struct Database {
    /// Held throughout a commit.
    writer: Mutex<Option<Connection>>,
    /// A second connection, so that reads do not wait for commits. A temporary file has none, so
    /// its reads do wait.
    reader: Mutex<Option<Connection>>,
    state: Mutex<State>,
}

/// What one transaction stores.
pub(crate) struct Batch<'a> {
    pub(crate) edited: &'a [Row],
    /// Generated chunks, which are stored only where there is no record yet.
    pub(crate) generated: &'a [Row],
    pub(crate) tiles: &'a [TileRow],
    /// If given, replaces the stored boxes whose collapse check is pending.
    pub(crate) unchecked: Option<&'a [CellBox]>,
}

struct State {
    /// The database's name in error messages.
    name: PathBuf,
    header: Arc<Header>,
    /// The header as it was last written to the file.
    written: Option<Arc<Header>>,
    lock_file: Option<Arc<LockFile>>,
    destination: Option<Arc<LockFile>>,
    /// A save file that could only be opened for reading. Its records count as this database's, and
    /// are copied when this one moves.
    original: Option<Arc<Database>>,
    /// Records of generated chunks, which the next commit adds.
    queued: BTreeMap<i64, Vec<u8>>,
    queued_bytes: usize,
    /// Whether the database may have records.
    is_used: bool,
    /// Whether the writer's connection may have records.
    has_committed: bool,
    is_closed: bool,
}

impl Database {
    /// Creates a database with no file and no records.
    pub(crate) fn new(header: Header) -> Self {
        let state = State {
            name: "the temporary file".into(),
            header: header.into(),
            written: None,
            lock_file: None,
            destination: None,
            original: None,
            queued: BTreeMap::new(),
            queued_bytes: 0,
            is_used: false,
            has_committed: false,
            is_closed: false,
        };
        Self { writer: None.into(), reader: None.into(), state: state.into() }
    }

    /// Opens a file that has passed [`sqlite::inspect`]. Without a lock file it is opened
    /// read-only.
    pub(crate) fn open(
        path: &Path,
        name: &Path,
        lock_file: Option<LockFile>,
    ) -> Result<Self, StorageError> {
        let unreadable = |cause| sqlite::unreadable(name, &cause);
        let open = if lock_file.is_some() { sqlite::open } else { sqlite::open_read_only };
        let reader = open(path).map_err(unreadable)?;
        let database = Self::new(sqlite::read_header(&reader, name)?);
        *database.writer.lock() =
            lock_file.as_ref().map(|_| open(path)).transpose().map_err(unreadable)?;
        *database.reader.lock() = Some(reader);
        let mut state = database.state.lock();
        state.name = name.into();
        state.lock_file = lock_file.map(Arc::new);
        state.is_used = true;
        state.written = Some(state.header.clone());
        drop(state);
        Ok(database)
    }

    /// Creates a writable temporary database on top of a read-only one.
    pub(crate) fn over(original: Self) -> Self {
        let database = Self::new(Header::clone(&original.header()));
        let mut state = database.state.lock();
        state.name = original.name();
        state.is_used = true;
        state.original = Some(original.into());
        drop(state);
        database
    }

    pub(crate) fn name(&self) -> PathBuf {
        self.state.lock().name.clone()
    }

    pub(crate) fn header(&self) -> Arc<Header> {
        self.state.lock().header.clone()
    }

    /// Returns whether the database may have records.
    pub(crate) fn is_used(&self) -> bool {
        self.state.lock().is_used
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    /// Returns whether the database is a save file, as opposed to a temporary one.
    pub(crate) fn has_file(&self) -> bool {
        self.state.lock().lock_file.is_some()
    }

    /// Returns whether the chunks come from a save file, even a read-only one.
    pub(crate) fn comes_from_save(&self) -> bool {
        let state = self.state.lock();
        state.lock_file.is_some() || state.original.is_some()
    }

    /// Returns whether an empty commit would create the file, update its header or add queued
    /// records.
    pub(crate) fn needs_commit(&self) -> bool {
        let state = self.state.lock();
        let is_stale = state.written.as_ref().is_some_and(|it| !Arc::ptr_eq(it, &state.header));
        state.destination.is_some() || is_stale || !state.queued.is_empty()
    }

    pub(crate) fn set_destination(&self, lock_file: Option<LockFile>) {
        self.state.lock().destination = lock_file.map(Arc::new);
    }

    /// Updates the header to match a generator, whose catalog must have all the types that the
    /// header lists.
    pub(crate) fn update_header(&self, generator: &Generator) -> Arc<Header> {
        let mut state = self.state.lock();
        let old = state.header.clone();
        let mut new = Header::of(generator);
        if state.is_used {
            let is_new = |name: &str| old.types.find(name).is_none();
            let added = new.types.types().iter().filter(|info| is_new(&info.name));
            let types = old.types.types().iter().chain(added).cloned().collect();
            new.types = Catalog::new(types).expect("they are the generator's, in another order");
        }
        let comes_from_save = state.lock_file.is_some() || state.original.is_some();
        if comes_from_save {
            new.blueprint = old.blueprint.clone();
            let min = new.bounds.min;
            let max = new.bounds.max;
            new.bounds = CellBox::new(min.with_y(old.bounds.min.y), max.with_y(old.bounds.max.y));
        }
        if !comes_from_save || new.bounds != old.bounds || new.types != old.types {
            state.header = new.into();
        }
        state.header.clone()
    }

    /// Freezes the header's type ids, because records that use them are about to be committed.
    pub(crate) fn freeze_type_ids(&self) {
        self.state.lock().is_used = true;
    }

    /// Queues a generated chunk's record for the next commit.
    pub(crate) fn enqueue(&self, key: i64, record: Vec<u8>) {
        let mut state = self.state.lock();
        if state.queued_bytes < MAX_QUEUED_BYTES && !state.queued.contains_key(&key) {
            state.queued_bytes += queued_size(&record);
            state.queued.insert(key, record);
        }
    }

    pub(crate) fn queued_bytes(&self) -> usize {
        self.state.lock().queued_bytes
    }

    pub(crate) fn read(&self, key: i64) -> rusqlite::Result<Option<Vec<u8>>> {
        // The queue is read before the file, so that a record which a commit is moving is not
        // missed.
        let (queued, original) = {
            let state = self.state.lock();
            (state.queued.get(&key).cloned(), state.original.clone())
        };
        match (self.query(|connection| sqlite::read_record(connection, key))?.or(queued), original)
        {
            (None, Some(original)) => original.read(key),
            (record, _) => Ok(record),
        }
    }

    pub(crate) fn has(&self, key: i64) -> rusqlite::Result<bool> {
        self.query(|connection| sqlite::has_record(connection, key))
    }

    /// Returns the keys of the records in a range.
    pub(crate) fn keys_in(&self, keys: &RangeInclusive<i64>) -> rusqlite::Result<Vec<i64>> {
        let original = self.state.lock().original.clone();
        let others = original.map_or(Ok(Vec::new()), |it| it.keys_in(keys))?;
        Ok([self.query(|connection| sqlite::keys_in(connection, keys))?, others].concat())
    }

    /// Returns a far tile's record, if a readable one of this version is stored.
    pub(crate) fn read_tile(&self, key: i64, version: i64) -> Option<Vec<u8>> {
        self.query(|connection| sqlite::read_tile(connection, key, version)).ok()?
    }

    fn query<T: Default>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        if let Some(reader) = &*self.reader.lock() {
            return query(reader);
        }
        // While a new file is being made, only a temporary one can have had records.
        if !self.state.lock().has_committed {
            return Ok(T::default());
        }
        self.writer.lock().as_ref().map_or(Ok(T::default()), query)
    }

    pub(crate) fn pending_collapse_checks(&self) -> Vec<CellBox> {
        let part = self.query(|connection| Ok(sqlite::read_part(connection, unchecked::NAME)));
        let original = self.state.lock().original.clone();
        let own = part.ok().flatten().map(|part| unchecked::decode(&part));
        own.or_else(|| original.map(|it| it.pending_collapse_checks())).unwrap_or_default()
    }

    pub(crate) fn commit(&self, batch: Batch) -> Result<(), StorageError> {
        let mut writer = self.writer.lock();
        let destination = self.state.lock().destination.clone();
        if self.is_closed() {
            return Err(StorageErrorKind::Closed.because("the world was closed"));
        }
        self.try_commit(&mut writer, destination.as_ref(), batch).map_err(|cause| {
            let name = destination.map_or_else(|| self.name(), |lock_file| lock_file.path.clone());
            StorageErrorKind::Unwritable.of(&name, format_args!("cannot be written: {cause}"))
        })
    }

    fn try_commit(
        &self,
        writer: &mut Option<Connection>,
        destination: Option<&Arc<LockFile>>,
        Batch { edited, generated, tiles, unchecked }: Batch,
    ) -> Result<(), Box<dyn Error>> {
        let writer = match writer {
            Some(writer) => writer,
            None => writer.insert(sqlite::create("".as_ref())?),
        };
        if let Some(lock_file) = destination {
            self.move_to(lock_file, writer)?;
        }
        let (header, written, lock_file, queued) = {
            let mut state = self.state.lock();
            state.has_committed = true;
            (
                state.header.clone(),
                state.written.clone(),
                state.lock_file.clone(),
                state.queued.clone(),
            )
        };
        // The OS would silently go on writing to a deleted file.
        if lock_file.is_some_and(|lock_file| !lock_file.path.exists()) {
            return Err("it has been moved or deleted".into());
        }
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if written.as_ref().is_some_and(|written| !Arc::ptr_eq(written, &header)) {
            sqlite::write_part(&transaction, &header.encode_state()?)?;
        }
        unchecked
            .map_or(Ok(()), |cells| sqlite::write_part(&transaction, &unchecked::encode(cells)))?;
        let mut generated = generated.iter().map(|(key, record)| (key, record)).chain(&queued);
        generated.try_for_each(|(key, record)| sqlite::add_record(&transaction, *key, record))?;
        edited
            .iter()
            .try_for_each(|(key, record)| sqlite::replace_record(&transaction, *key, record))?;
        sqlite::update_tiles(&transaction, edited.iter().map(|row| row.0), tiles)?;
        transaction.commit()?;

        let mut state = self.state.lock();
        state.written = written.and(Some(header));
        state.queued.retain(|key, _| !queued.contains_key(key));
        state.queued_bytes = state.queued.values().map(|record| queued_size(record)).sum();
        Ok(())
    }

    fn move_to(
        &self,
        lock_file: &Arc<LockFile>,
        writer: &mut Connection,
    ) -> Result<(), Box<dyn Error>> {
        let header = self.header();
        let path = &lock_file.path;
        let original = self.state.lock().original.clone();
        let connect = || Ok::<_, rusqlite::Error>((sqlite::open(path)?, sqlite::open(path)?));
        let is_same_file = |it: &&Arc<Self>| it.name().canonicalize().is_ok_and(|it| it == *path);
        let (reader, new_writer) = if let Some(original) = original.as_ref().filter(is_same_file) {
            let (reader, mut own) = connect()?;
            if sqlite::read_header(&reader, path)?.types != original.header().types {
                return Err("another world has changed it".into());
            }
            let transaction = own.transaction()?;
            sqlite::write_part(&transaction, &header.encode_state()?)?;
            transfer::copy(writer, &transaction)?;
            sqlite::update_tiles(
                &transaction,
                sqlite::keys_in(writer, &(0..=i64::MAX))?.into_iter(),
                &[],
            )?;
            transaction.commit()?;
            (reader, own)
        } else {
            let parts = [vec![header.encode_state()?], header.encode_origin()?].concat();
            let copy = if self.state.lock().lock_file.is_some() {
                transfer::salvage
            } else {
                transfer::copy
            };
            transfer::create(path, |new| {
                parts.iter().try_for_each(|part| sqlite::write_part(new, part))?;
                if let Some(original) = &original {
                    original.query(|original| transfer::salvage(original, new))?;
                }
                Ok(copy(writer, new)?)
            })?;
            // Removes the new file on failure, so that it does not block the next attempt.
            connect().inspect_err(|_| _ = std::fs::remove_file(path))?
        };
        *self.reader.lock() = Some(reader);
        *writer = new_writer;
        let mut state = self.state.lock();
        state.original = None;
        state.destination.take_if(|destination| Arc::ptr_eq(destination, lock_file));
        state.name = lock_file.path.clone();
        state.lock_file = Some(lock_file.clone());
        state.written = Some(header);
        Ok(())
    }

    /// Closes the file at once, even if the database is still shared. The last connection to close
    /// checkpoints the write-ahead log.
    pub(crate) fn close(&self) {
        let mut writer = self.writer.lock();
        *self.reader.lock() = None;
        *writer = None;
        let mut state = self.state.lock();
        state.lock_file = None;
        state.destination = None;
        state.original = None;
        state.is_closed = true;
    }
}

/// Returns the memory that a queued record uses.
fn queued_size(record: &[u8]) -> usize {
    record.len() + 64
}
