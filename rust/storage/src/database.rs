//! One store of records, which any thread may read and write.
//!
//! A new world's database starts as nothing, and becomes a temporary file at its first commit. Once it
//! has a destination, the next commit moves it there.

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
use super::{Fault, Header, StorageError, transfer};

/// Past this, no more generated chunks are held for the next commit.
const MAX_HELD_BYTES: usize = 64 << 20;

// The locks are taken in the order of the fields.
pub struct Database {
    /// Held throughout a commit.
    writer: Mutex<Option<Connection>>,
    /// With this, reads do not wait for commits. A temporary file has only the writer, so its do.
    reader: Mutex<Option<Connection>>,
    state: Mutex<State>,
}

/// What one transaction stores.
pub struct Batch<'a> {
    pub edited: &'a [Row],
    /// These count only where there is no record yet.
    pub generated: &'a [Row],
    pub tiles: &'a [TileRow],
    /// If given, these replace the cells that are owed a check for collapse.
    pub unchecked: Option<&'a [CellBox]>,
}

struct State {
    /// What messages call it.
    name: PathBuf,
    header: Arc<Header>,
    /// The header that the file has.
    written: Option<Arc<Header>>,
    claim: Option<Arc<LockFile>>,
    destination: Option<Arc<LockFile>>,
    /// A player's file that could only be read. Its records count as this one's, and move with it.
    original: Option<Arc<Database>>,
    /// Records of generated chunks, which the next commit adds.
    held: BTreeMap<i64, Vec<u8>>,
    held_bytes: usize,
    /// Whether anything may be stored in it.
    is_used: bool,
    /// Whether the writer may have any.
    has_committed: bool,
    is_closed: bool,
}

impl Database {
    /// One with no file and no records.
    pub fn new(header: Header) -> Self {
        let state = State {
            name: "the temporary file".into(),
            header: header.into(),
            written: None,
            claim: None,
            destination: None,
            original: None,
            held: BTreeMap::new(),
            held_bytes: 0,
            is_used: false,
            has_committed: false,
            is_closed: false,
        };
        Self { writer: None.into(), reader: None.into(), state: state.into() }
    }

    /// Opens a file that [`sqlite::inspect`] has passed. Without a claim it is only read.
    pub fn open(path: &Path, name: &Path, claim: Option<LockFile>) -> Result<Self, StorageError> {
        let unreadable = |cause| sqlite::unreadable(name, &cause);
        let open = if claim.is_some() { sqlite::open } else { sqlite::open_read_only };
        let reader = open(path).map_err(unreadable)?;
        let database = Self::new(sqlite::read_header(&reader, name)?);
        *database.writer.lock() =
            claim.as_ref().map(|_| open(path)).transpose().map_err(unreadable)?;
        *database.reader.lock() = Some(reader);
        let mut state = database.state.lock();
        (state.name, state.claim, state.is_used) = (name.into(), claim.map(Arc::new), true);
        state.written = Some(state.header.clone());
        drop(state);
        Ok(database)
    }

    /// One that stands in for a file that can only be read.
    pub fn over(original: Self) -> Self {
        let database = Self::new(Header::clone(&original.header()));
        let mut state = database.state.lock();
        (state.name, state.is_used, state.original) =
            (original.name(), true, Some(original.into()));
        drop(state);
        database
    }

    pub fn name(&self) -> PathBuf {
        self.state.lock().name.clone()
    }

    pub fn header(&self) -> Arc<Header> {
        self.state.lock().header.clone()
    }

    /// Whether it may have records.
    pub fn is_used(&self) -> bool {
        self.state.lock().is_used
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    /// Whether it is a lasting file.
    pub fn has_file(&self) -> bool {
        self.state.lock().claim.is_some()
    }

    /// Whether its chunks come from a player's file, be that open for writing or not.
    pub fn has_origin(&self) -> bool {
        let state = self.state.lock();
        state.claim.is_some() || state.original.is_some()
    }

    /// Whether the file, or the lack of one, is behind what a commit would make of it.
    pub fn is_behind(&self) -> bool {
        let state = self.state.lock();
        let is_outdated = state.written.as_ref().is_some_and(|it| !Arc::ptr_eq(it, &state.header));
        state.destination.is_some() || is_outdated || !state.held.is_empty()
    }

    pub fn set_destination(&self, claim: Option<LockFile>) {
        self.state.lock().destination = claim.map(Arc::new);
    }

    /// Brings the header in line with a generator, whose catalog has all the types that it lists.
    pub fn describe(&self, generator: &Generator) -> Arc<Header> {
        let mut state = self.state.lock();
        let (old, mut new) = (state.header.clone(), Header::of(generator));
        if state.is_used {
            let is_new = |name: &str| old.types.find(name).is_none();
            let added = new.types.types().iter().filter(|info| is_new(&info.name));
            let types = old.types.types().iter().chain(added).cloned().collect();
            new.types = Catalog::new(types).expect("they are the generator's, in another order");
        }
        let has_origin = state.claim.is_some() || state.original.is_some();
        if has_origin {
            new.blueprint = old.blueprint.clone();
            let (min, max) = (new.bounds.min, new.bounds.max);
            new.bounds = CellBox::new(min.with_y(old.bounds.min.y), max.with_y(old.bounds.max.y));
        }
        if !has_origin || new.bounds != old.bounds || new.types != old.types {
            state.header = new.into();
        }
        state.header.clone()
    }

    /// Says that records with the header's present ids are on their way.
    pub fn expect_records(&self) {
        self.state.lock().is_used = true;
    }

    /// Keeps a generated chunk's record for the next commit.
    pub fn hold(&self, key: i64, record: Vec<u8>) {
        let mut state = self.state.lock();
        if state.held_bytes < MAX_HELD_BYTES && !state.held.contains_key(&key) {
            state.held_bytes += weight(&record);
            state.held.insert(key, record);
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.state.lock().held_bytes
    }

    pub fn read(&self, key: i64) -> rusqlite::Result<Option<Vec<u8>>> {
        // In this order, a commit cannot take a record from one place to the other unseen.
        let (held, original) = {
            let state = self.state.lock();
            (state.held.get(&key).cloned(), state.original.clone())
        };
        match (self.query(|connection| sqlite::read_record(connection, key))?.or(held), original) {
            (None, Some(original)) => original.read(key),
            (record, _) => Ok(record),
        }
    }

    pub fn has(&self, key: i64) -> rusqlite::Result<bool> {
        self.query(|connection| sqlite::has_record(connection, key))
    }

    /// The keys of its records in some range.
    pub fn keys_in(&self, keys: &RangeInclusive<i64>) -> rusqlite::Result<Vec<i64>> {
        let original = self.state.lock().original.clone();
        let others = original.map_or(Ok(Vec::new()), |it| it.keys_in(keys))?;
        Ok([self.query(|connection| sqlite::keys_in(connection, keys))?, others].concat())
    }

    /// A tile's record, if there is one with this stamp that can be read.
    pub fn read_tile(&self, key: i64, stamp: i64) -> Option<Vec<u8>> {
        self.query(|connection| sqlite::read_tile(connection, key, stamp)).ok()?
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

    pub fn unchecked(&self) -> Vec<CellBox> {
        let part = self.query(|connection| Ok(sqlite::read_part(connection, unchecked::NAME)));
        let original = self.state.lock().original.clone();
        let own = part.ok().flatten().map(|part| unchecked::decode(&part));
        own.or_else(|| original.map(|it| it.unchecked())).unwrap_or_default()
    }

    pub fn commit(&self, batch: Batch) -> Result<(), StorageError> {
        let mut writer = self.writer.lock();
        let destination = self.state.lock().destination.clone();
        if self.is_closed() {
            return Err(Fault::Closed.because("the world was closed"));
        }
        self.try_commit(&mut writer, destination.as_ref(), batch).map_err(|cause| {
            let name = destination.map_or_else(|| self.name(), |claim| claim.path.clone());
            Fault::Unwritable.of(&name, format_args!("cannot be written: {cause}"))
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
        if let Some(claim) = destination {
            self.move_to(claim, writer)?;
        }
        let (header, written, claim, held) = {
            let mut state = self.state.lock();
            state.has_committed = true;
            (state.header.clone(), state.written.clone(), state.claim.clone(), state.held.clone())
        };
        // The system would go on writing to a deleted file without a word.
        if claim.is_some_and(|claim| !claim.path.exists()) {
            return Err("it has been moved or deleted".into());
        }
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if written.as_ref().is_some_and(|written| !Arc::ptr_eq(written, &header)) {
            sqlite::write_part(&transaction, &header.encode_state()?)?;
        }
        unchecked
            .map_or(Ok(()), |cells| sqlite::write_part(&transaction, &unchecked::encode(cells)))?;
        let mut generated = generated.iter().map(|(key, record)| (key, record)).chain(&held);
        generated.try_for_each(|row| sqlite::add_record(&transaction, row))?;
        edited.iter().try_for_each(|row| sqlite::replace_record(&transaction, row))?;
        sqlite::renew_tiles(&transaction, edited.iter().map(|row| row.0), tiles)?;
        transaction.commit()?;

        let mut state = self.state.lock();
        state.written = written.and(Some(header));
        state.held.retain(|key, _| !held.contains_key(key));
        state.held_bytes = state.held.values().map(|record| weight(record)).sum();
        Ok(())
    }

    fn move_to(
        &self,
        claim: &Arc<LockFile>,
        writer: &mut Connection,
    ) -> Result<(), Box<dyn Error>> {
        let (header, path, original) =
            (self.header(), &claim.path, self.state.lock().original.clone());
        let connect = || Ok::<_, rusqlite::Error>((sqlite::open(path)?, sqlite::open(path)?));
        let is_back = |it: &&Arc<Self>| it.name().canonicalize().is_ok_and(|it| it == *path);
        let (reader, new_writer) = if let Some(original) = original.as_ref().filter(is_back) {
            let (reader, mut own) = connect()?;
            if sqlite::read_header(&reader, path)?.types != original.header().types {
                return Err("another world has changed it".into());
            }
            let transaction = own.transaction()?;
            sqlite::write_part(&transaction, &header.encode_state()?)?;
            transfer::copy(writer, &transaction)?;
            sqlite::renew_tiles(
                &transaction,
                sqlite::keys_in(writer, &(0..=i64::MAX))?.into_iter(),
                &[],
            )?;
            transaction.commit()?;
            (reader, own)
        } else {
            let parts = [vec![header.encode_state()?], header.encode_origin()?].concat();
            let copy =
                if self.state.lock().claim.is_some() { transfer::salvage } else { transfer::copy };
            transfer::create(path, |new| {
                parts.iter().try_for_each(|part| sqlite::write_part(new, part))?;
                if let Some(original) = &original {
                    original.query(|original| transfer::salvage(original, new))?;
                }
                Ok(copy(writer, new)?)
            })?;
            // The next try must not find this one's file in its way.
            connect().inspect_err(|_| _ = std::fs::remove_file(path))?
        };
        *self.reader.lock() = Some(reader);
        *writer = new_writer;
        let mut state = self.state.lock();
        state.original = None;
        state.destination.take_if(|destination| Arc::ptr_eq(destination, claim));
        (state.name, state.claim, state.written) =
            (claim.path.clone(), Some(claim.clone()), Some(header));
        Ok(())
    }

    /// Lets go of the file now, whoever still holds the database. The last connection to close folds
    /// the log into the file.
    pub fn close(&self) {
        let mut writer = self.writer.lock();
        *self.reader.lock() = None;
        *writer = None;
        let mut state = self.state.lock();
        (state.claim, state.destination, state.original) = (None, None, None);
        state.is_closed = true;
    }
}

/// The memory of a held record.
fn weight(record: &[u8]) -> usize {
    record.len() + 64
}
