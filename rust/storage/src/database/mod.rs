//! The stored chunks of one world, which any thread may read and write.
//!
//! They lie in up to three places. From the newest to the oldest:
//!
//! - the *spill*, a temporary file with edits that left memory before they were saved;
//! - the world's *file*;
//! - the *queue* of generated chunks that the next commit adds, where there is no record yet.
//!
//! A save moves the spill and the queue into the file. A new world has no file until its first save.

mod commit;
pub(crate) mod load;
mod rebuild;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::IVec3;
use parking_lot::{Mutex, RwLock};
use quarry_terrain::Generator;
use quarry_voxel::{Catalog, CellBox, TypeId, TypeInfo};

use super::fault::Fault;
use super::format::manifest::Sector;
use super::format::{record, tile};
use super::incidents::Incidents;
use super::lock_file::LockFile;
use super::tables::{Snapshot, Tables, TileRow};
use super::world_file::WorldFile;
use super::{ChunkRecord, Header, StorageError, WorldState};
pub(crate) use commit::Batch;

/// Beyond this many bytes, no more generated chunks are queued for the next commit.
const MAX_QUEUED_BYTES: usize = 64 << 20;

// The locks are taken in the order of the fields.
pub(crate) struct Database {
    /// A commit holds the upgradable lock, so that one runs at a time and reads go on meanwhile.
    layers: RwLock<Layers>,
    state: Mutex<State>,
    incidents: Arc<Incidents>,
}

#[derive(Default)]
struct Layers {
    spill: Option<Mutex<Tables>>,
    file: Option<WorldFile>,
    /// What the versions of the file's tiles lack, if it has format 1.
    tile_version_bits: i64,
}

impl Layers {
    fn read_spill<T: Default>(
        &self,
        read: impl FnMut(&mut Snapshot) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.spill.as_ref().map_or_else(|| Ok(T::default()), |spill| spill.lock().read(read))
    }

    fn read_file<T: Default>(
        &self,
        read: impl FnMut(&mut Snapshot) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.file.as_ref().map_or_else(|| Ok(T::default()), |file| file.read(read))
    }

    fn tile(&self, key: i64) -> Result<Option<TileRow>, Fault> {
        let row = self.read_file(|snapshot| snapshot.tile(key))?;
        Ok(row.map(|row| TileRow { version: row.version | self.tile_version_bits, ..row }))
    }
}

struct State {
    /// The database's name in error messages.
    name: PathBuf,
    header: Arc<Header>,
    /// What the file holds besides chunks, if there is a file.
    stored: Option<Stored>,
    /// The lock on the file, if that may be written.
    lock_file: Option<Arc<LockFile>>,
    /// The lock on the path at which the next save creates the file.
    destination: Option<Arc<LockFile>>,
    queue: BTreeMap<i64, ChunkRecord>,
    queued_bytes: usize,
    has_spill: bool,
    /// Whether the database may have records.
    is_used: bool,
    is_closed: bool,
}

/// What a file holds besides its chunks and tiles.
#[derive(Clone)]
struct Stored {
    header: Arc<Header>,
    state: WorldState,
}

impl Database {
    /// Creates a database with no file and no records.
    pub(crate) fn new(header: Header) -> Self {
        let state = State {
            name: "the temporary file".into(),
            header: header.into(),
            stored: None,
            lock_file: None,
            destination: None,
            queue: BTreeMap::new(),
            queued_bytes: 0,
            has_spill: false,
            is_used: false,
            is_closed: false,
        };
        Self { layers: RwLock::default(), state: state.into(), incidents: Arc::default() }
    }

    /// Creates the database of a file. It can be saved to only with the file's lock.
    pub(crate) fn open(
        file: WorldFile,
        lock_file: Option<LockFile>,
        read_state: fn(&mut Snapshot) -> Result<WorldState, Fault>,
    ) -> Result<Self, StorageError> {
        let unreadable = |fault: Fault| fault.reading(file.name());
        let mut database = Self::new(file.read(load::header).map_err(unreadable)?);
        let state = database.state.get_mut();
        let header = state.header.clone();
        let type_count = if file.is_outdated() { header.types.types().len() } else { 0 };
        state.stored = Some(Stored { header, state: file.read(read_state).map_err(unreadable)? });
        state.name = file.name().into();
        state.lock_file = lock_file.map(Arc::new);
        state.is_used = true;
        database.incidents = file.incidents().clone();
        let tile_version_bits = tile::type_count_bits(type_count);
        database.layers = Layers { spill: None, file: Some(file), tile_version_bits }.into();
        Ok(database)
    }

    pub(crate) fn name(&self) -> PathBuf {
        self.state.lock().name.clone()
    }

    pub(crate) fn header(&self) -> Arc<Header> {
        self.state.lock().header.clone()
    }

    pub(crate) fn incidents(&self) -> &Incidents {
        &self.incidents
    }

    /// Returns the state in the file, if there is one.
    pub(crate) fn stored_state(&self) -> Option<WorldState> {
        Some(self.state.lock().stored.as_ref()?.state.clone())
    }

    /// Returns whether the database may have records.
    pub(crate) fn is_used(&self) -> bool {
        self.state.lock().is_used
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state.lock().is_closed
    }

    /// Returns whether the database has a file that it may write.
    pub(crate) fn has_file(&self) -> bool {
        self.state.lock().lock_file.is_some()
    }

    /// Returns whether the database has a file, even a read-only one.
    pub(crate) fn comes_from_save(&self) -> bool {
        self.state.lock().stored.is_some()
    }

    /// Returns whether the file holds this user data and removed foliage. With no file, there must be none.
    pub(crate) fn has_game_data_of(&self, wanted: &WorldState) -> bool {
        self.state.lock().has_game_data_of(wanted)
    }

    /// Returns whether a save of `wanted` with no edits would have anything to store.
    pub(crate) fn needs_save(&self, wanted: &WorldState) -> bool {
        let state = self.state.lock();
        let is_stale = |stored: &Stored| {
            !Arc::ptr_eq(&stored.header, &state.header)
                || !Arc::ptr_eq(&stored.state.visited, &wanted.visited)
                || state.has_spill
        };
        state.destination.is_some()
            || !state.queue.is_empty()
            || !state.has_game_data_of(wanted)
            || state.lock_file.is_some() && state.stored.as_ref().is_some_and(is_stale)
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
        let listed = if state.is_used { old.types.types() } else { &[] };
        new.types = list_types(listed, &new.types);
        let keeps_blueprint = state.stored.is_some() && !new.is_upgrade_of(&old);
        if keeps_blueprint {
            new.blueprint = old.blueprint.clone();
        }
        if state.stored.is_some() {
            let CellBox { min, max } = new.bounds;
            new.bounds = CellBox::new(min.with_y(old.bounds.min.y), max.with_y(old.bounds.max.y));
        }
        if !keeps_blueprint || new.bounds != old.bounds || new.types != old.types {
            state.header = new.into();
        }
        state.header.clone()
    }

    /// Freezes the header's type ids, because records that use them are about to be committed.
    pub(crate) fn freeze_type_ids(&self) {
        self.state.lock().is_used = true;
    }

    /// Queues a generated chunk's record for the next commit.
    pub(crate) fn enqueue(&self, record: ChunkRecord) {
        let mut state = self.state.lock();
        if state.queued_bytes < MAX_QUEUED_BYTES && !state.queue.contains_key(&record.key) {
            state.queued_bytes += queued_size(&record);
            state.queue.insert(record.key, record);
        }
    }

    pub(crate) fn queued_bytes(&self) -> usize {
        self.state.lock().queued_bytes
    }

    /// Returns a chunk's newest record.
    pub(crate) fn read(&self, key: i64) -> Result<Option<Vec<u8>>, Fault> {
        // The queue is read first, so that a record which a commit is moving is not missed.
        let queued = self.state.lock().queue.get(&key).map(|record| record.bytes.clone());
        let layers = self.layers.read();
        match layers.read_spill(|snapshot| snapshot.record(key))? {
            None => Ok(layers.read_file(|snapshot| snapshot.record(key))?.or(queued)),
            spilled => Ok(spilled),
        }
    }

    /// Runs some reads with no commit in between, unless one is under way.
    pub(crate) fn between_commits(&self, read: impl FnOnce()) {
        if let Some(_layers) = self.layers.try_upgradable_read() {
            read();
        }
    }

    /// Returns those of some chunks that neither the spill nor the file has a record of, intact or not.
    pub(crate) fn lacking(&self, chunks: &[IVec3]) -> Result<Vec<IVec3>, Fault> {
        let layers = self.layers.read();
        let held = |snapshot: &mut Snapshot| {
            let mut held = HashSet::new();
            for &at in chunks {
                held.extend(snapshot.has_chunk(record::key(at))?.then_some(at));
            }
            Ok(held)
        };
        let spilled = layers.read_spill(held)?;
        let saved = layers.read_file(held)?;
        Ok(chunks
            .iter()
            .copied()
            .filter(|at| !spilled.contains(at) && !saved.contains(at))
            .collect())
    }

    /// Returns the entries of the records within a box of chunks.
    pub(crate) fn entries(&self, chunks: CellBox) -> Result<Sector, Fault> {
        let queued =
            |state: &State| Sector::from_iter(state.queue.values().map(|it| (it.key, it.entry)));
        let mut entries = queued(&self.state.lock());
        entries.retain(|&key, _| chunks.contains(record::chunk_at(key)));
        let layers = self.layers.read();
        entries.extend(layers.read_file(|snapshot| snapshot.entries(chunks))?);
        entries.extend(layers.read_spill(|snapshot| snapshot.entries(chunks))?);
        Ok(entries)
    }

    /// Returns a far tile's row, with the entries of the spill's records under it, which the tile lacks.
    pub(crate) fn tile(
        &self,
        key: i64,
        chunks: CellBox,
    ) -> Result<Option<(TileRow, Sector)>, Fault> {
        let layers = self.layers.read();
        let spilled = layers.read_spill(|snapshot| snapshot.entries(chunks))?;
        Ok(layers.tile(key)?.map(|row| (row, spilled)))
    }

    /// Returns whether the file has been replaced, overwritten, moved or deleted.
    pub(crate) fn is_displaced(&self) -> bool {
        self.layers.read().file.as_ref().is_some_and(|file| file.check_in_place().is_err())
    }

    /// Returns whether the database's file is the one at a path.
    pub(crate) fn is_at(&self, path: &Path) -> bool {
        let state = self.state.lock();
        state.stored.is_some()
            && state.name.canonicalize().is_ok_and(|own| path.canonicalize().ok() == Some(own))
    }

    /// Closes the file at once, even if the database is still shared.
    pub(crate) fn close(&self) {
        let mut layers = self.layers.write();
        *layers = Layers::default();
        let mut state = self.state.lock();
        state.stored = None;
        state.lock_file = None;
        state.destination = None;
        state.is_closed = true;
    }
}

impl State {
    fn has_game_data_of(&self, wanted: &WorldState) -> bool {
        wanted.has_game_data_of(self.stored.as_ref().map(|it| &it.state))
    }
}

/// Returns the types for a header: those that are `listed` already, and then the other names by
/// which the world's types go.
///
/// A renamed type is listed under each of its names. So the list alone can read every record and
/// every recipe, whichever name those use.
fn list_types(listed: &[TypeInfo], catalog: &Catalog) -> Catalog {
    let types = catalog.types();
    let named = |info: &TypeInfo, name: &String| TypeInfo {
        name: name.clone(),
        kind: info.kind,
        ..TypeInfo::default()
    };
    let current = types.iter().map(|info| named(info, &info.name));
    let former =
        types.iter().flat_map(|info| info.former_names.iter().map(|name| named(info, name)));
    let mut names = HashSet::new();
    let all = listed.iter().cloned().chain(current).chain(former);
    let all = all.filter(|info| !info.name.is_empty() && names.insert(info.name.clone()));
    Catalog::new(all.take(TypeId::MAX.into()).collect()).expect("the names differ")
}

/// Returns the memory that a queued record uses.
fn queued_size(record: &ChunkRecord) -> usize {
    record.bytes.len() + 64
}
