//! The authoritative cells of a world.
//!
//! [`Map::apply`] is the only function that changes a cell. It returns a [`ChangeSet`], as does each
//! change to the whole map, and that is the only way that anything else learns of a change.
//!
//! Cells can be read anywhere. A plain read loads or generates its chunk on the spot,
//! [`Map::loaded_chunk`] never does, and [`Map::hold`] has workers do it ahead of time.

mod cache;
mod change_set;
mod known_cells;
mod limits;
mod liquids;
mod loader;
mod queries;
mod rays;
mod reader;
mod regions;
mod shared_chunk;
mod solid_probe;
mod stored;
mod window;

use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::Scheduler;
use quarry_mesh::Neighborhood;
use quarry_storage::{ChunkStorage, Header, Recovered, ids_by_name};
use quarry_terrain::Generator;
use quarry_voxel::{
    BlockTable, CellBox, Chunk, ChunkAccess, Edit, EditContext, EditScratch, Liquid, ROWS, Style,
};
use rustc_hash::FxHashMap;

pub use cache::{ChunkCache, SaveToken};
pub use change_set::{Cause, ChangeSet};
pub use known_cells::KnownCells;
use known_cells::RemoteCells;
pub use limits::{MAX_BRUSH_CELLS, TooLarge};
pub use liquids::{CURRENT_SPEED, LiquidReader, LiquidSample, Submersion};
use loader::Loader;
pub use rays::RayTarget;
pub use reader::MapReader;
pub use regions::UnknownType;
pub use shared_chunk::{ChunkSnapshot, ChunkSource, SharedChunk, WeakChunk};
pub use solid_probe::SolidProbe;
pub use window::{ChunkWindow, RecentChunks, WeakRecentChunks};

/// Names one state of a map's cells. It differs whenever a cell may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MapVersion {
    /// How many times the map has started a new world.
    pub generation: u64,
    /// How many changes that world has had.
    pub revision: u64,
}

/// The cells of a world, which can be read anywhere, loaded or not.
pub struct Map {
    cache: ChunkCache,
    loader: Loader,
    style: Style,
    has_walls: bool,
    version: MapVersion,
    source_changes: u64,
    scratch: EditScratch,
    /// `None` unless it is a client's.
    remote: Option<RemoteCells>,
}

impl Map {
    pub(crate) fn new(generator: Generator, jobs: &Scheduler) -> Self {
        let storage = ChunkStorage::new(&generator);
        Self {
            cache: ChunkCache::new(ChunkSource::new(generator.into(), storage), usize::MAX),
            loader: Loader::new(jobs),
            style: Style::default(),
            has_walls: true,
            version: MapVersion::default(),
            source_changes: 0,
            scratch: EditScratch::default(),
            remote: None,
        }
    }

    /// Applies an edit. The revision goes up by one if any channel of any cell changed.
    pub(crate) fn apply(&mut self, edit: &Edit, cause: Cause) -> ChangeSet {
        let source = self.source().clone();
        let context =
            EditContext { blocks: &source.blocks, style: self.style, world: self.bounds() };
        let change = edit.apply(&mut self.cache, context, &mut self.scratch);
        self.version.revision += u64::from(!change.bounds().is_empty());
        ChangeSet { revision: self.version.revision, cause, change }
    }

    /// Changes how the cells are drawn, struck and hit.
    pub(crate) fn set_style(&mut self, style: Style) -> ChangeSet {
        self.style = style;
        self.change_everywhere(Cause::Style)
    }

    /// Takes all cells from another generator and storage. Modified chunks stay, with their types
    /// matched by name.
    pub(crate) fn set_source(
        &mut self,
        generator: Arc<Generator>,
        storage: ChunkStorage,
    ) -> ChangeSet {
        let old = self.source();
        let keeps_cells =
            Arc::ptr_eq(&generator, &old.generator) && storage.has_cells_of(&old.storage);
        let old_catalog = old.generator.catalog();
        let new_catalog = generator.catalog();
        let ids = (old_catalog != new_catalog).then(|| ids_by_name(old_catalog, new_catalog));
        self.cache.set_source(ChunkSource::new(generator, storage), |cells| match &ids {
            Some(ids) => cells.retyped(|old| ids[usize::from(old)]),
            None => cells.clone(),
        });
        self.loader.load_ahead(self.cache.pinned().iter());
        self.source_changes += 1;
        self.change_everywhere(Cause::Source { keeps_cells })
    }

    /// Tries again the chunks that could not be read, and takes on those that now can. Edits to their
    /// stand-ins are made again in them.
    pub(crate) fn recover(&mut self) -> Option<ChangeSet> {
        let recovered = self.storage().recover(self.generator());
        if recovered.is_empty() {
            return None;
        }
        for Recovered { at, stored, stand_in } in recovered {
            if self.cache.is_modified(at) {
                self.cache.modify(at, |cells| *cells = cells.rebased(&stand_in, &stored));
            }
        }
        let storage = self.storage().adapted(self.generator());
        let changes = self.set_source(self.source().generator.clone(), storage);
        Some(ChangeSet { cause: Cause::Source { keeps_cells: false }, ..changes })
    }

    /// Counts every edit that is in memory as unsaved, if the file that had them is no longer in place.
    pub(crate) fn reclaim_edits(&mut self) {
        let source = self.source().clone();
        let ChunkSource { storage, generator, .. } = &*source;
        if storage.is_displaced() {
            let unedited = |at| storage.load_from_base(at).unwrap_or_else(|| generator.chunk(at));
            self.cache.mark_modified(|at, cells| *cells != unedited(at));
        }
    }

    /// Starts a new world, with no edits, no files and no chunk held.
    pub(crate) fn restart(&mut self, generator: Arc<Generator>) -> ChangeSet {
        let storage = self.storage().emptied(&generator);
        self.storage().close();
        self.cache = self.cache.emptied(ChunkSource::new(generator, storage));
        self.version = MapVersion { generation: self.version.generation + 1, revision: 0 };
        self.source_changes += 1;
        self.remote = None;
        ChangeSet::everywhere(0, Cause::NewWorld)
    }

    fn change_everywhere(&mut self, cause: Cause) -> ChangeSet {
        self.version.revision += 1;
        ChangeSet::everywhere(self.version.revision, cause)
    }

    /// Returns the version of the cells as they are.
    pub fn version(&self) -> MapVersion {
        self.version
    }

    /// Returns how many changes the world has had since it started.
    pub fn revision(&self) -> u64 {
        self.version.revision
    }

    /// Returns how often it has started a new world, or taken another generator or other files.
    pub fn source_changes(&self) -> u64 {
        self.source_changes
    }

    /// Returns how the cells are drawn, struck and hit.
    pub fn style(&self) -> Style {
        self.style
    }

    /// Returns whether invisible walls stand at the world's sides.
    pub fn has_walls(&self) -> bool {
        self.has_walls
    }

    pub(crate) fn set_walls(&mut self, has_walls: bool) -> ChangeSet {
        self.has_walls = has_walls;
        self.change_everywhere(Cause::Style)
    }

    /// Returns the cells of the world. Outside them there is air.
    pub fn bounds(&self) -> CellBox {
        self.generator().bounds()
    }

    /// Returns what makes the unedited cells, and knows the catalog.
    pub fn generator(&self) -> &Generator {
        &self.source().generator
    }

    /// Returns the answers to each question about the world's types.
    pub fn blocks(&self) -> &BlockTable {
        &self.source().blocks
    }

    /// Returns the same table, for use while the map is borrowed.
    pub fn shared_blocks(&self) -> Arc<BlockTable> {
        self.source().blocks.clone()
    }

    pub(crate) fn source(&self) -> &Arc<ChunkSource> {
        self.cache.source()
    }

    pub(crate) fn storage(&self) -> &ChunkStorage {
        &self.source().storage
    }

    /// Returns what the world's files say that it is, if it has any.
    pub fn header(&self) -> Option<Header> {
        self.storage().is_fixed().then(|| Header::of(self.generator()))
    }

    /// Returns the chunks in memory, which know what is modified.
    pub(crate) fn cache(&self) -> &ChunkCache {
        &self.cache
    }

    /// Sets whether edits keep the chunks that they replace, for [`Self::take_earlier_cells`].
    pub(crate) fn keep_earlier_cells(&mut self, is_kept: bool) {
        self.cache.keep_earlier(is_kept);
    }

    /// Returns the chunks that have been edited since the last call, as they were before.
    pub(crate) fn take_earlier_cells(&mut self) -> FxHashMap<IVec3, SharedChunk> {
        self.cache.take_earlier()
    }

    /// Starts or ends a journal for [`Self::take_journal`]. A new world has none.
    pub fn keep_journal(&mut self, is_kept: bool) {
        self.cache.keep_journal(is_kept);
    }

    /// Returns the chunks that have changed since the last call, as they were before.
    pub fn take_journal(&mut self) -> FxHashMap<IVec3, Chunk> {
        self.cache.take_journal()
    }

    /// Changes how many bytes of cells are kept in memory.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.cache.set_limit(bytes);
    }

    /// Returns one chunk, with any cells that it has outside the world. It is loaded now if need be.
    pub fn chunk(&mut self, at: IVec3) -> &Chunk {
        self.cache.get(at).cells()
    }

    /// Returns one chunk if it is loaded. This never blocks.
    pub fn loaded_chunk(&self, at: IVec3) -> Option<&Chunk> {
        self.cache.peek(at)
    }

    /// Returns a handle on one chunk if it is loaded. This never blocks.
    pub(crate) fn loaded_handle(&self, at: IVec3) -> Option<&SharedChunk> {
        self.cache.peek_handle(at)
    }

    /// Returns whether something keeps a chunk in memory.
    pub fn is_pinned(&self, at: IVec3) -> bool {
        self.cache.is_pinned(at)
    }

    /// Returns whether a chunk and its 26 neighbours are loaded, so that meshing it would not block.
    pub fn is_loaded_around(&self, chunk: IVec3) -> bool {
        Neighborhood::coordinates(chunk).iter().all(|&at| self.loaded_chunk(at).is_some())
    }

    /// Returns a handle on a chunk as it is now, without loading it.
    pub fn share(&mut self, at: IVec3) -> SharedChunk {
        self.cache.get(at).clone()
    }

    /// Returns a handle on some cells that stand for a chunk.
    pub fn share_cells(&self, at: IVec3, cells: Chunk) -> SharedChunk {
        SharedChunk::with_cells(self.source(), at, cells)
    }

    /// Returns handles on a chunk and its neighbours as they are now, without loading them.
    pub(crate) fn snapshot(&mut self, chunk: IVec3) -> ChunkSnapshot {
        ChunkSnapshot(Neighborhood::coordinates(chunk).map(|at| self.share(at)))
    }

    /// Keeps a chunk and its neighbours in memory until [`Self::unpin`], once something has loaded them.
    pub(crate) fn pin(&mut self, chunk: IVec3) -> ChunkSnapshot {
        ChunkSnapshot(Neighborhood::coordinates(chunk).map(|at| self.cache.pin(at)))
    }

    /// Pins a chunk and its neighbours, and queues a job to load those that are missing.
    pub(crate) fn hold(&mut self, chunk: IVec3) -> ChunkSnapshot {
        let snapshot = self.pin(chunk);
        self.loader.load_ahead(snapshot.0.iter());
        snapshot
    }

    /// Undoes one [`Self::pin`] or [`Self::hold`]. A chunk that nothing pins is no longer loaded ahead.
    pub(crate) fn unpin(&mut self, chunk: IVec3) {
        Neighborhood::coordinates(chunk).into_iter().for_each(|at| self.cache.unpin(at));
    }

    /// Has workers load a box of chunks before all streaming. Returns handles on those that are
    /// missing, or `None` if too much is being loaded already.
    pub(crate) fn load_urgently(&mut self, chunks: CellBox) -> Option<Vec<SharedChunk>> {
        let handles = chunks.iter().map(|at| self.cache.get(at).clone());
        self.loader.load_urgently(handles)
    }

    /// Returns whether the loading queue has room for another [`Self::hold`].
    pub(crate) fn can_hold_more(&self) -> bool {
        self.loader.has_room()
    }

    /// Returns whether any job that loads cells is unfinished.
    pub(crate) fn is_loading(&self) -> bool {
        !self.loader.is_idle()
    }

    /// The map's part of a frame: collects loading jobs and trims the cache. Returns the jobs' failures.
    pub(crate) fn update(&mut self) -> Vec<String> {
        self.cache.trim_if_over_limit();
        self.loader.collect()
    }

    /// Marks the start of a save. Pass the token to [`Self::finish_save`] after the commit.
    pub(crate) fn begin_save(&mut self) -> SaveToken {
        self.cache.begin_save()
    }

    /// Marks the chunks that have not been edited since [`Self::begin_save`] as stored.
    pub(crate) fn finish_save(&mut self, token: SaveToken) {
        self.cache.finish_save(token);
    }

    /// Returns whether some edit is in memory only.
    pub fn has_unsaved_edits(&self) -> bool {
        self.cache.modified().len() > 0
    }

    /// Returns, for each type id, whether some modified or stored chunk may have that type.
    pub(crate) fn edited_types(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.generator().catalog().types().len() + 1];
        let types_in =
            |cells: &Chunk, row| [cells.types(row), cells.liquids(row).map(Liquid::type_id)];
        let modified = self.cache.modified();
        let in_memory = modified
            .flat_map(|(_, cells)| (0..ROWS).flat_map(move |row| types_in(cells, row)).flatten());
        in_memory.chain(self.storage().types()).for_each(|id| is_used[usize::from(id)] = true);
        is_used
    }
}
