//! A world's databases, as one place to load chunks from and store them in.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::IVec3;
use quarry_mesh::far::{Tile, TileKey};
use quarry_terrain::Generator;
use quarry_voxel::{AIR, CHUNK, Catalog, CellBox, Chunk, TypeId};
use tempfile::TempPath;

use super::database::{Batch, Database};
use super::files::{Files, Save};
use super::format::{record, tile};
use super::lock_file::LockFile;
use super::{Header, StorageError, StorageErrorKind};

/// The databases of one world, read through one generator's catalog. A chunk in the writable
/// database overrides the same chunk in the base.
pub struct ChunkStorage {
    /// The writable database: the player's save, or a temporary file.
    writable: MappedDatabase,
    base: Option<MappedDatabase>,
    purpose: Purpose,
    /// Maps the world's type ids to those of the writable database.
    stored_ids: Vec<TypeId>,
    /// Whether generated chunks are stored too, since a script made them.
    keeps_generated: bool,
    bounds: CellBox,
    /// The version that a stored far tile must have to be valid for this world.
    tile_version: i64,
    /// The error of the first chunk that could not be read.
    damage: OnceLock<StorageError>,
    /// The temporary copy of a base from a game's pack. Declared last, so that it is deleted after
    /// its database closes.
    copy: Option<Arc<TempPath>>,
}

/// A database, with the mapping of its type ids.
struct MappedDatabase {
    database: Arc<Database>,
    /// Maps the database's type ids to the world's.
    ids: Vec<TypeId>,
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

/// Returns a table from the type ids of `from` to the ids of the same names in `to`. A name that
/// `to` lacks maps to its first type.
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
        let mapped = |database: Arc<Database>| MappedDatabase {
            ids: ids_by_name(&database.header().types, catalog),
            database,
        };
        Self {
            writable: mapped(writable),
            base: base.map(mapped),
            purpose,
            stored_ids,
            keeps_generated: is_saved && generator.blueprint().recipe.scripts().next().is_some(),
            bounds: generator.bounds(),
            tile_version: tile::version(generator),
            damage: OnceLock::new(),
            copy: None,
        }
    }

    /// Returns storage over the same databases for another generator, whose catalog must have all
    /// of [`Self::types`].
    pub fn adapted(&self, generator: &Generator) -> Self {
        let base = self.base.as_ref().map(|mapped| mapped.database.clone());
        let new = Self::of(self.writable.database.clone(), base, self.purpose.clone(), generator);
        Self { damage: self.damage.clone(), copy: self.copy.clone(), ..new }
    }

    /// Returns storage over newly opened files. Chunks stored so far are carried over, unless the
    /// files hold a saved world.
    pub fn with_files(&self, files: Files, generator: &Generator) -> Self {
        // A truncated file has already been reported, so its missing chunks are not reported again.
        let damage = files.error().filter(|error| error.kind == StorageErrorKind::Damaged).cloned();
        let writable = files.saved.unwrap_or_else(|| self.writable.database.clone());
        let (destination, purpose) = match files.save {
            Save::None => (None, Purpose::Spill),
            Save::Refused(error, path) => (None, Purpose::Fallback(error, path)),
            Save::New(lock_file) => (Some(lock_file), Purpose::Save),
            Save::Open => (None, Purpose::Save),
        };
        writable.set_destination(destination);
        let new = Self::of(writable, files.base, purpose, generator);
        let damage = damage.map_or_else(OnceLock::new, OnceLock::from);
        Self { damage, copy: files.copy.map(Arc::new), ..new }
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
        let lock_file = (was_read_only || !path.exists()).then(|| LockFile::take(path))?.ok()?;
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

    /// Returns whether edits may have been stored.
    pub fn is_used(&self) -> bool {
        self.writable.database.is_used()
    }

    /// Returns whether a commit has anything to store besides edits: a new file, a changed header
    /// or generated chunks.
    pub fn needs_commit(&self) -> bool {
        self.writable.database.needs_commit()
    }

    /// Returns the memory used by generated chunks that are waiting for the next commit.
    pub fn queued_bytes(&self) -> usize {
        self.writable.database.queued_bytes()
    }

    /// Returns the error of the first chunk that could not be read.
    pub fn damage(&self) -> Option<&StorageError> {
        self.damage.get()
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
            if self.keeps_generated && !generator.has_failed(at) {
                let (key, record) = self.encode(at, &cells);
                self.writable.database.enqueue(key, record);
            }
            cells
        })
    }

    /// Loads a chunk from the first database that has a readable record of it.
    pub fn load(&self, at: IVec3) -> Option<Chunk> {
        let key = record::key(at);
        self.databases().find_map(|MappedDatabase { database, ids }| {
            let cause = match database.read(key) {
                Ok(record) => match record::decode(key, &record?, ids) {
                    Ok(cells) => return Some(cells),
                    Err(cause) => cause.to_string(),
                },
                Err(cause) => format!("cannot be read: {cause}"),
            };
            self.damage.get_or_init(|| {
                let [x, y, z] = (at * CHUNK).to_array();
                let what = format_args!("is damaged: the chunk at ({x}, {y}, {z}) {cause}");
                StorageErrorKind::Damaged.of(&database.name(), what)
            });
            None
        })
    }

    /// Returns whether the writable database has a record of a chunk, intact or not.
    pub fn has_stored(&self, at: IVec3) -> bool {
        self.writable.database.has(record::key(at)).unwrap_or(true)
    }

    /// Returns a chunk's key and record for [`Self::commit`].
    pub fn encode(&self, at: IVec3, cells: &Chunk) -> (i64, Vec<u8>) {
        let key = record::key(at);
        (key, record::encode(key, cells, &self.stored_ids))
    }

    /// Freezes the stored type ids, so that a new catalog cannot change them. Call this before
    /// another thread encodes chunks.
    pub fn freeze_type_ids(&self) {
        self.writable.database.freeze_type_ids();
    }

    /// Stores, in one transaction: edited chunks, generated chunks that have no record yet, and far
    /// tiles that include every edit. `unchecked` replaces the stored boxes whose collapse check is
    /// pending.
    pub fn commit(
        &self,
        edited: &[(i64, Vec<u8>)],
        generated: &[(i64, Vec<u8>)],
        tiles: &[(TileKey, Arc<Tile>)],
        unchecked: Option<&[CellBox]>,
    ) -> Result<(), StorageError> {
        let row = |(key, texels): &(TileKey, Arc<Tile>)| {
            (
                tile::key(*key),
                self.tile_version,
                tile::encode(*key, self.bounds, texels, &self.stored_ids),
            )
        };
        let tiles = Vec::from_iter(tiles.iter().map(row));
        self.writable.database.commit(Batch { edited, generated, tiles: &tiles, unchecked })
    }

    /// Returns the boxes whose collapse check was pending at the last commit.
    pub fn pending_collapse_checks(&self) -> Vec<CellBox> {
        self.writable.database.pending_collapse_checks()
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

    /// Loads a far tile, if an intact one is stored. Also returns the saved chunks that override
    /// the base chunks that it was built from.
    pub fn tile(&self, key: TileKey) -> Option<(Tile, Vec<IVec3>)> {
        let MappedDatabase { database, ids } = self.base.as_ref().unwrap_or(&self.writable);
        let texels = tile::decode(
            key,
            self.bounds,
            &database.read_tile(tile::key(key), self.tile_version)?,
            ids,
        )
        .ok()?;
        let chunks = key.cells(self.bounds).chunks();
        let mut overriding = Vec::new();
        for z in (chunks.min.z..chunks.max.z).filter(|_| self.base.is_some() && self.is_used()) {
            let row = record::key(chunks.min.with_z(z))..=record::key((chunks.max - 1).with_z(z));
            overriding.extend(
                self.writable.database.keys_in(&row).ok()?.into_iter().map(record::chunk_at),
            );
        }
        Some((texels, overriding))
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
