//! A world's databases, as one place to load chunks from and store them in.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::IVec3;
use quarry_mesh::far::Tile;
use quarry_terrain::Generator;
use quarry_voxel::{AIR, CHUNK, Catalog, CellBox, Chunk, TypeId};
use tempfile::TempPath;

use super::database::{Batch, Database};
use super::files::{Files, Save};
use super::format::{record, tile};
use super::lock_file::LockFile;
use super::{Fault, Header, StorageError};
use quarry_mesh::far::TileKey;

/// The databases under one generator. A chunk in its own hides the same chunk in the base.
pub struct ChunkStorage {
    /// The one that is written: the player's file, or a temporary one.
    own: Shelf,
    base: Option<Shelf>,
    purpose: Purpose,
    /// From the world's ids to those of its own database.
    stored_ids: Vec<TypeId>,
    /// Whether generated chunks are stored too, since a script made them.
    keeps_generated: bool,
    bounds: CellBox,
    /// That of the tiles that are good for this world.
    stamp: i64,
    /// The first chunk that could not be read.
    damage: OnceLock<StorageError>,
    /// A base that was copied out of a pack. It goes after its database.
    copy: Option<Arc<TempPath>>,
}

struct Shelf {
    database: Arc<Database>,
    /// From its ids to the world's.
    ids: Vec<TypeId>,
}

/// What the database that is written is for.
#[derive(Clone)]
enum Purpose {
    /// Edits that do not fit in memory.
    Spill,
    /// The same, because the player's file was refused. It may be tried again at the path.
    StandIn(StorageError, Option<PathBuf>),
    Save,
}

/// For each id of one catalog, the id of the same name in another.
pub fn ids_by_name(from: &Catalog, to: &Catalog) -> Vec<TypeId> {
    let ids = from.types().iter().map(|info| to.find(&info.name).unwrap_or(1));
    [AIR].into_iter().chain(ids).collect()
}

impl ChunkStorage {
    /// Those of a world that has no file.
    pub fn new(generator: &Generator) -> Self {
        Self::of(Database::new(Header::of(generator)).into(), None, Purpose::Spill, generator)
    }

    fn of(
        own: Arc<Database>,
        base: Option<Arc<Database>>,
        purpose: Purpose,
        generator: &Generator,
    ) -> Self {
        let (catalog, is_saved) = (generator.catalog(), matches!(purpose, Purpose::Save));
        let stored_ids = ids_by_name(catalog, &own.describe(generator).types);
        if is_saved {
            own.expect_records();
        }
        let shelf = |database: Arc<Database>| Shelf {
            ids: ids_by_name(&database.header().types, catalog),
            database,
        };
        Self {
            own: shelf(own),
            base: base.map(shelf),
            purpose,
            stored_ids,
            keeps_generated: is_saved && generator.blueprint().recipe.scripts().next().is_some(),
            bounds: generator.bounds(),
            stamp: tile::stamp(generator),
            damage: OnceLock::new(),
            copy: None,
        }
    }

    /// The same databases, under a generator that has all their [`Self::types`].
    pub fn adapted(&self, generator: &Generator) -> Self {
        let base = self.base.as_ref().map(|shelf| shelf.database.clone());
        let new = Self::of(self.own.database.clone(), base, self.purpose.clone(), generator);
        Self { damage: self.damage.clone(), copy: self.copy.clone(), ..new }
    }

    /// Those of some files. What these have stored goes along, unless the files have a saved world.
    pub fn with_files(&self, files: Files, generator: &Generator) -> Self {
        // A file that is cut off has been reported, and its missing chunks are no news.
        let damage = files.error().filter(|error| error.fault == Fault::Damaged).cloned();
        let own = files.saved.unwrap_or_else(|| self.own.database.clone());
        let (destination, purpose) = match files.save {
            Save::None => (None, Purpose::Spill),
            Save::Refused(error, path) => (None, Purpose::StandIn(error, path)),
            Save::New(claim) => (Some(claim), Purpose::Save),
            Save::Open => (None, Purpose::Save),
        };
        own.set_destination(destination);
        let new = Self::of(own, files.base, purpose, generator);
        let damage = damage.map_or_else(OnceLock::new, OnceLock::from);
        Self { damage, copy: files.copy.map(Arc::new), ..new }
    }

    /// Those of a new world, which has no file, and is refused one for the same reason as this.
    pub fn emptied(&self, generator: &Generator) -> Self {
        let purpose = if self.is_saved() { Purpose::Spill } else { self.purpose.clone() };
        Self { purpose, ..Self::new(generator) }
    }

    /// The same with its file, if that was refused and can now be made or written.
    pub fn retried(&self, generator: &Generator) -> Option<Self> {
        let Purpose::StandIn(error, Some(path)) = &self.purpose else { return None };
        let was_read_only = error.fault == Fault::Unwritable && self.has_origin();
        let claim = (was_read_only || !path.exists()).then(|| LockFile::take(path))?.ok()?;
        self.own.database.set_destination(Some(claim));
        let (own, purpose) = (self.own.database.clone(), Purpose::Save);
        let base = self.base.as_ref().map(|shelf| shelf.database.clone());
        Some(Self { copy: self.copy.clone(), ..Self::of(own, base, purpose, generator) })
    }

    /// Whether what is stored will last.
    pub fn is_saved(&self) -> bool {
        matches!(self.purpose, Purpose::Save)
    }

    /// Why not, if a file was asked for.
    pub fn refusal(&self) -> Option<&StorageError> {
        if let Purpose::StandIn(error, _) = &self.purpose { Some(error) } else { None }
    }

    /// Whether a file, the player's or the base, decides what the world is.
    pub fn is_fixed(&self) -> bool {
        self.is_saved() || self.has_origin() || self.base.is_some()
    }

    /// Whether the player's file has been made.
    pub fn has_file(&self) -> bool {
        self.own.database.has_file()
    }

    /// Whether its own chunks come from a player's file, be that open for writing or not.
    pub fn has_origin(&self) -> bool {
        self.own.database.has_origin()
    }

    /// Whether edits may have been stored.
    pub fn is_used(&self) -> bool {
        self.own.database.is_used()
    }

    /// Whether there is something to store, edits aside.
    pub fn is_behind(&self) -> bool {
        self.own.database.is_behind()
    }

    /// The memory of generated chunks that wait to be stored.
    pub fn held_bytes(&self) -> usize {
        self.own.database.held_bytes()
    }

    /// Returns the error of the first chunk that could not be read.
    pub fn damage(&self) -> Option<&StorageError> {
        self.damage.get()
    }

    fn all(&self) -> impl Iterator<Item = &Shelf> {
        [&self.own].into_iter().chain(&self.base)
    }

    /// The types that stored chunks can have, by the world's ids.
    pub fn types(&self) -> impl Iterator<Item = TypeId> {
        self.all().filter(|shelf| shelf.database.is_used()).flat_map(|shelf| shelf.ids.clone())
    }

    /// A chunk as it is stored, or else as it is generated.
    pub fn chunk(&self, at: IVec3, generator: &Generator) -> Chunk {
        if !self.bounds.chunks().contains(at) {
            return generator.chunk(at);
        }
        self.load(at).unwrap_or_else(|| {
            let cells = generator.chunk(at);
            if self.keeps_generated && !generator.has_failed(at) {
                let (key, record) = self.encode(at, &cells);
                self.own.database.hold(key, record);
            }
            cells
        })
    }

    /// The first record of a chunk that can be read.
    pub fn load(&self, at: IVec3) -> Option<Chunk> {
        let key = record::key(at);
        self.all().find_map(|Shelf { database, ids }| {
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
                Fault::Damaged.of(&database.name(), what)
            });
            None
        })
    }

    /// Whether the player's file has a record of a chunk, sound or not.
    pub fn has_stored(&self, at: IVec3) -> bool {
        self.own.database.has(record::key(at)).unwrap_or(true)
    }

    /// A chunk as its own database takes it.
    pub fn encode(&self, at: IVec3, cells: &Chunk) -> (i64, Vec<u8>) {
        let key = record::key(at);
        (key, record::encode(key, cells, &self.stored_ids))
    }

    /// Must come before another thread encodes, so that no new catalog changes the ids meanwhile.
    pub fn expect_records(&self) {
        self.own.database.expect_records();
    }

    /// Stores edited chunks, generated ones that have no record, and tiles with every edit, in one transaction.
    /// Edits come with the cells that are owed a check for collapse.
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
                self.stamp,
                tile::encode((*key, self.bounds), texels, &self.stored_ids),
            )
        };
        let tiles = Vec::from_iter(tiles.iter().map(row));
        self.own.database.commit(Batch { edited, generated, tiles: &tiles, unchecked })
    }

    /// The cells that were owed a check for collapse when they were stored.
    pub fn unchecked(&self) -> Vec<CellBox> {
        self.own.database.unchecked()
    }

    /// Whether tiles are stored. Over a base they are not, since a game's next version may bring another.
    pub fn keeps_tiles(&self) -> bool {
        self.is_saved() && self.base.is_none()
    }

    /// Returns whether it is worth looking for stored far tiles.
    pub fn may_have_tiles(&self) -> bool {
        self.has_file() || self.base.is_some()
    }

    /// A tile that is stored and sound, with the chunks that hide the base's that it was made from.
    pub fn tile(&self, key: TileKey) -> Option<(Tile, Vec<IVec3>)> {
        let Shelf { database, ids } = self.base.as_ref().unwrap_or(&self.own);
        let texels =
            tile::decode((key, self.bounds), &database.read_tile(tile::key(key), self.stamp)?, ids)
                .ok()?;
        let (chunks, mut hiding) = (key.cells(self.bounds).chunks(), Vec::new());
        for z in (chunks.min.z..chunks.max.z).filter(|_| self.base.is_some() && self.is_used()) {
            let row = record::key(chunks.min.with_z(z))..=record::key((chunks.max - 1).with_z(z));
            hiding.extend(self.own.database.keys_in(&row).ok()?.into_iter().map(record::chunk_at));
        }
        Some((texels, hiding))
    }

    /// Whether these are sure to hold the same cells as some others.
    pub fn has_cells_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.own.database, &other.own.database)
            && self.base.is_none()
            && other.base.is_none()
    }

    /// Returns whether [`Self::close`] has been called.
    pub fn is_closed(&self) -> bool {
        self.own.database.is_closed()
    }

    /// Lets go of every file, though jobs may still hold this.
    pub fn close(&self) {
        self.all().for_each(|shelf| shelf.database.close());
    }
}
