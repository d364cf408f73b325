//! A world's databases, as one place to load chunks from and store them in.

mod writing;

use std::path::PathBuf;
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::far::{Tile, TileKey};
use quarry_terrain::Generator;
use quarry_voxel::{AIR, CHUNK, Catalog, CellBox, Chunk, TypeId};
use tempfile::TempPath;

use crate::database::Database;
use crate::fault::Fault;
use crate::files::{Files, Save};
use crate::format::record;
use crate::format::tile::{self, TileVersions};
use crate::lock_file::{LockFile, is_vacant};
use crate::tables::ALL_COLUMNS;
use crate::{Header, StorageError, StorageErrorKind, WorldState};

/// One round of reading chunks again ends after this many have failed again.
const MAX_FAILED_RETRIES: usize = 16;

/// The databases of one world, read through one generator's catalog. A chunk in the writable
/// database overrides the same chunk in the base.
pub struct ChunkStorage {
    /// The writable database: the player's save, or a temporary file.
    writable: MappedDatabase,
    base: Option<MappedDatabase>,
    purpose: Purpose,
    /// Maps the world's type ids to those of the writable database.
    stored_ids: Vec<TypeId>,
    bounds: CellBox,
    /// The temporary copy of a base from a game's pack. Declared last, so that it is deleted after
    /// its database closes.
    copy: Option<Arc<TempPath>>,
}

/// A database, with the mapping of its type ids.
struct MappedDatabase {
    database: Arc<Database>,
    /// Maps the database's type ids to the world's.
    ids: Vec<TypeId>,
    tile_versions: TileVersions,
}

/// What one save or copy stores, in one transaction.
pub struct SaveContents {
    /// The edited chunks that are in memory only.
    pub chunks: Vec<(IVec3, Chunk)>,
    /// Far tiles that include every edit.
    pub tiles: Vec<(TileKey, Arc<Tile>)>,
    /// The state that goes with those edits.
    pub state: WorldState,
}

/// What is known of a stored chunk without reading it.
pub struct StoredChunk {
    /// The chunk's coordinate.
    pub at: IVec3,
    /// Whether the player's save has it as edited, as opposed to authored, baked or kept from a script.
    pub is_edited: bool,
    /// Whether it was stored as it was generated, by a bake or from a script.
    pub is_generated: bool,
    /// Whether it may have cell data.
    pub has_data: bool,
}

/// A chunk that can be read again after a failure.
pub struct Recovered {
    /// The chunk's coordinate.
    pub at: IVec3,
    /// The cells that are stored.
    pub stored: Chunk,
    /// The cells that the world was given meanwhile.
    pub stand_in: Chunk,
}

/// What the writable database is for.
#[derive(Clone)]
enum Purpose {
    /// Holds edits that do not fit in memory.
    Spill,
    /// Holds edits that do not fit in memory, because the player's save was refused. If there is a
    /// path, the save may be retried there.
    Fallback(StorageError, Option<PathBuf>),
    Save,
}

/// Returns a table from the type ids of `from` to the ids of the same names in `to`, former
/// ones included. A name that `to` lacks maps to its first type.
pub fn ids_by_name(from: &Catalog, to: &Catalog) -> Vec<TypeId> {
    let ids = from.types().iter().map(|info| to.find(&info.name).unwrap_or(1));
    [AIR].into_iter().chain(ids).collect()
}

impl ChunkStorage {
    /// Creates the storage of a world that has no file.
    pub fn new(generator: &Generator) -> Self {
        Self::of(Database::new(Header::of(generator)).into(), None, Purpose::Spill, generator)
    }

    fn of(
        writable: Arc<Database>,
        base: Option<Arc<Database>>,
        purpose: Purpose,
        generator: &Generator,
    ) -> Self {
        let catalog = generator.catalog();
        let is_saved = matches!(purpose, Purpose::Save);
        let stored_ids = ids_by_name(catalog, &writable.update_header(generator).types);
        if is_saved {
            writable.freeze_type_ids();
        }
        let mapped = |database: Arc<Database>| {
            let types = &database.header().types;
            let ids = ids_by_name(types, catalog);
            let tile_versions = TileVersions::new(generator, types, &ids);
            MappedDatabase { database, ids, tile_versions }
        };
        Self {
            writable: mapped(writable),
            base: base.map(mapped),
            purpose,
            stored_ids,
            bounds: generator.bounds(),
            copy: None,
        }
    }

    /// Returns storage over the same databases for another generator, whose catalog must have all
    /// of [`Self::types`].
    pub fn adapted(&self, generator: &Generator) -> Self {
        let base = self.base.as_ref().map(|mapped| mapped.database.clone());
        let new = Self::of(self.writable.database.clone(), base, self.purpose.clone(), generator);
        Self { copy: self.copy.clone(), ..new }
    }

    /// Returns storage over newly opened files. Chunks stored so far are carried over, unless the
    /// files hold a saved world.
    pub fn with_files(&self, files: Files, generator: &Generator) -> Self {
        let writable = files.saved.unwrap_or_else(|| self.writable.database.clone());
        let (destination, purpose) = match files.save {
            Save::None => (None, Purpose::Spill),
            Save::Refused(error, path) => (None, Purpose::Fallback(error, path)),
            Save::New(lock_file) => (Some(lock_file), Purpose::Save),
            Save::Open => (None, Purpose::Save),
        };
        writable.set_destination(destination);
        let new = Self::of(writable, files.base, purpose, generator);
        Self { copy: files.copy.map(Arc::new), ..new }
    }

    /// Returns empty storage for a new world. It has no file, and keeps this storage's
    /// [`Self::refusal`].
    pub fn emptied(&self, generator: &Generator) -> Self {
        let purpose = if self.is_saved() { Purpose::Spill } else { self.purpose.clone() };
        Self { purpose, ..Self::new(generator) }
    }

    /// Retries a refused save. Returns storage that writes to it, if the file can be created or
    /// written.
    pub fn retried(&self, generator: &Generator) -> Option<Self> {
        let Purpose::Fallback(error, Some(path)) = &self.purpose else { return None };
        let was_read_only = error.kind == StorageErrorKind::Unwritable && self.comes_from_save();
        let lock_file = (was_read_only || is_vacant(path)).then(|| LockFile::take(path))?.ok()?;
        self.writable.database.set_destination(Some(lock_file));
        let writable = self.writable.database.clone();
        let purpose = Purpose::Save;
        let base = self.base.as_ref().map(|mapped| mapped.database.clone());
        Some(Self { copy: self.copy.clone(), ..Self::of(writable, base, purpose, generator) })
    }

    /// Returns whether commits go to a save file, as opposed to a temporary one.
    pub fn is_saved(&self) -> bool {
        matches!(self.purpose, Purpose::Save)
    }

    /// Returns why the requested save file is not being written, if it was refused.
    pub fn refusal(&self) -> Option<&StorageError> {
        if let Purpose::Fallback(error, _) = &self.purpose { Some(error) } else { None }
    }

    /// Returns whether a file, the save or the base, fixes the world's definition.
    pub fn is_fixed(&self) -> bool {
        self.is_saved() || self.comes_from_save() || self.base.is_some()
    }

    /// Returns whether the save file exists and is open for writing.
    pub fn has_file(&self) -> bool {
        self.writable.database.has_file()
    }

    /// Returns whether the writable database's chunks come from a save file, even a read-only one.
    pub fn comes_from_save(&self) -> bool {
        self.writable.database.comes_from_save()
    }

    /// Returns whether the save file has been replaced, overwritten, moved or deleted. This reads the disk.
    pub fn is_displaced(&self) -> bool {
        self.writable.database.is_displaced()
    }

    /// Returns whether edits may have been stored.
    pub fn is_used(&self) -> bool {
        self.writable.database.is_used()
    }

    /// Returns whether a save would store anything besides edits in memory: a new file, a changed
    /// header or state, or spilled or generated chunks.
    pub fn needs_save(&self, state: &WorldState) -> bool {
        self.writable.database.needs_save(state)
    }

    /// Returns whether the save file holds this user data and removed foliage. With no file, there must be none.
    pub fn has_game_data_of(&self, state: &WorldState) -> bool {
        self.writable.database.has_game_data_of(state)
    }

    /// Returns the state in the save file, if there is one.
    pub fn saved_state(&self) -> Option<WorldState> {
        self.writable.database.stored_state()
    }

    /// Returns the state in the base, if there is one.
    pub fn base_state(&self) -> Option<WorldState> {
        self.base.as_ref()?.database.stored_state()
    }

    /// Returns the memory used by generated chunks that are waiting for the next commit.
    pub fn queued_bytes(&self) -> usize {
        self.writable.database.queued_bytes()
    }

    /// Returns the failures to read that have not been taken yet. Each file has one of each kind at most.
    pub fn take_reports(&self) -> impl Iterator<Item = StorageError> {
        self.databases().flat_map(|mapped| mapped.database.incidents().take_reports())
    }

    fn databases(&self) -> impl Iterator<Item = &MappedDatabase> {
        [&self.writable].into_iter().chain(&self.base)
    }

    /// Returns the types that stored chunks can contain, as the world's ids.
    pub fn types(&self) -> impl Iterator<Item = TypeId> {
        self.databases()
            .filter(|mapped| mapped.database.is_used())
            .flat_map(|mapped| mapped.ids.clone())
    }

    /// Loads a chunk, or generates it if none is stored.
    pub fn chunk(&self, at: IVec3, generator: &Generator) -> Chunk {
        if !self.bounds.chunks().contains(at) {
            return generator.chunk(at);
        }
        self.load(at).unwrap_or_else(|| {
            let cells = generator.chunk(at);
            let is_kept = self.is_saved()
                && generator.must_store(at)
                && !generator.has_failed(at)
                && !self.has_failed(at);
            if is_kept {
                self.writable.database.enqueue(self.encode(at, &cells, false));
            }
            cells
        })
    }

    /// Loads a chunk from the first database that has a readable record of it.
    pub fn load(&self, at: IVec3) -> Option<Chunk> {
        self.databases().find_map(|mapped| mapped.load(at).ok()?)
    }

    /// Returns whether a stored chunk has failed to load, so that its cells may be a stand-in.
    pub fn has_failed(&self, at: IVec3) -> bool {
        self.databases().any(|mapped| mapped.database.incidents().has_failed(record::key(at)))
    }

    /// Returns whether some chunk has failed to load for a reason that may pass.
    fn has_unread(&self) -> bool {
        self.databases().any(|mapped| mapped.database.incidents().unread_count() > 0)
    }

    /// Tries again to load the chunks that failed to, and returns those that now load.
    pub fn recover(&self, generator: &Generator) -> Vec<Recovered> {
        let mut recovered = Vec::new();
        for (index, mapped) in self.databases().enumerate() {
            let below = |at| self.databases().skip(index + 1).find_map(|it| it.load(at).ok()?);
            recovered.extend(mapped.recover().into_iter().map(|(at, stored)| {
                let stand_in = below(at).unwrap_or_else(|| generator.chunk(at));
                Recovered { at, stored, stand_in }
            }));
        }
        recovered
    }

    /// Returns those of some chunks that the writable database has no record of, intact or not.
    pub fn unstored(&self, chunks: &[IVec3]) -> Result<Vec<IVec3>, StorageError> {
        let database = &self.writable.database;
        database.lacking(chunks).map_err(|fault| fault.reading(&database.name()))
    }

    /// Loads a chunk from the base, if that has a readable record of it.
    pub fn load_from_base(&self, at: IVec3) -> Option<Chunk> {
        self.base.as_ref()?.load(at).ok()?
    }

    /// Lists the stored chunks within a box of chunks, or else all, without reading them. A chunk
    /// that is in both the save and the base is listed twice.
    pub fn stored_chunks(&self, within: Option<CellBox>) -> Result<Vec<StoredChunk>, StorageError> {
        let mut chunks = Vec::new();
        for (index, MappedDatabase { database, .. }) in self.databases().enumerate() {
            let entries = database.entries(within.unwrap_or(ALL_COLUMNS));
            let entries = entries.map_err(|fault| fault.reading(&database.name()))?;
            chunks.extend(entries.into_iter().map(|(key, entry)| StoredChunk {
                at: record::chunk_at(key),
                is_edited: entry.is_edited && index == 0,
                is_generated: !entry.is_edited,
                has_data: entry.has_data,
            }));
        }
        Ok(chunks)
    }

    /// Returns whether far tiles are stored. Over a base they are not, since a game's next version
    /// may ship a different base.
    pub fn keeps_tiles(&self) -> bool {
        self.is_saved() && self.base.is_none()
    }

    /// Returns whether it is worth looking for stored far tiles.
    pub fn may_have_tiles(&self) -> bool {
        self.has_file() || self.base.is_some()
    }

    /// Loads a far tile, if an intact one is stored. Also returns the stored chunks that hide those
    /// that it was built from.
    pub fn tile(&self, key: TileKey) -> Option<(Tile, Vec<IVec3>)> {
        let source = self.base.as_ref().unwrap_or(&self.writable);
        let chunks = key.cells(self.bounds).chunks();
        let (row, mut newer) = source.database.tile(tile::key(key), chunks).ok()??;
        let record = source.tile_versions.accepts(row.version).then_some(row.record)?;
        let texels = tile::decode(key, self.bounds, &record, &source.ids).ok()?;
        if self.base.is_some() {
            newer = self.writable.database.entries(chunks).ok()?;
        }
        Some((texels, newer.into_keys().map(record::chunk_at).collect()))
    }

    /// Returns whether two storages are certain to hold the same cells.
    pub fn has_cells_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.writable.database, &other.writable.database)
            && self.base.is_none()
            && other.base.is_none()
    }

    /// Returns whether [`Self::close`] has been called.
    pub fn is_closed(&self) -> bool {
        self.writable.database.is_closed()
    }

    /// Closes every file, even if jobs still hold this storage.
    pub fn close(&self) {
        self.databases().for_each(|mapped| mapped.database.close());
    }
}

impl MappedDatabase {
    /// Loads a chunk if the database has it. A failure is recorded and reported.
    fn load(&self, at: IVec3) -> Result<Option<Chunk>, Fault> {
        let key = record::key(at);
        let decode = |bytes: Vec<u8>| Ok(record::decode(key, &bytes, &self.ids)?);
        let outcome = self.database.read(key).and_then(|bytes| bytes.map(decode).transpose());
        outcome.inspect_err(|fault| {
            let [x, y, z] = (at * CHUNK).to_array();
            let chunk = format!("the chunk at ({x}, {y}, {z})");
            let named = match fault {
                Fault::Io(cause) => Fault::Io(format!("{cause}, in {chunk}")),
                Fault::Corrupt(cause) => Fault::Corrupt(format!("{chunk} cannot be read: {cause}")),
                Fault::Malformed(cause) => Fault::Corrupt(format!("{chunk} {cause}")),
            };
            let incidents = self.database.incidents();
            incidents.note_failure(key, !matches!(fault, Fault::Malformed(_)));
            incidents.report(named.reading(&self.database.name()));
        })
    }

    /// Returns the chunks that failed to load, and now do.
    fn recover(&self) -> Vec<(IVec3, Chunk)> {
        let incidents = self.database.incidents();
        let mut recovered = Vec::new();
        let mut failures = 0;
        // A commit could otherwise pass off an edit of the stand-in as the stored chunk.
        self.database.between_commits(|| {
            let keys = (0..incidents.unread_count()).map_while(|_| incidents.pop_unread());
            for at in keys.map(record::chunk_at) {
                match self.load(at) {
                    Ok(cells) => recovered.extend(cells.map(|cells| (at, cells))),
                    Err(_) if failures == MAX_FAILED_RETRIES => break,
                    Err(_) => failures += 1,
                }
            }
        });
        recovered
    }
}
