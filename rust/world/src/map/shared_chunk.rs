//! Copy-on-write handles on chunks, and where their cells come from.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use glam::IVec3;
use parking_lot::Mutex;
use quarry_jobs::Once;
use quarry_light::{ChunkMasks, LightTable};
use quarry_mesh::Neighborhood;
use quarry_mesh::collider::CollisionGrid;
use quarry_storage::ChunkStorage;
use quarry_terrain::Generator;
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, Chunk, Style};

/// Where one world's chunks come from: its files, or else its generator.
pub struct ChunkSource {
    pub generator: Arc<Generator>,
    pub storage: ChunkStorage,
    pub blocks: Arc<BlockTable>,
    sweep: OnceLock<Generator>,
    distant_sweep: OnceLock<Generator>,
    bytes: AtomicUsize,
}

impl ChunkSource {
    pub fn new(generator: Arc<Generator>, storage: ChunkStorage) -> Arc<Self> {
        let blocks = BlockTable::of(generator.catalog()).into();
        Arc::new(Self {
            generator,
            storage,
            blocks,
            sweep: OnceLock::new(),
            distant_sweep: OnceLock::new(),
            bytes: 0.into(),
        })
    }

    /// Returns a copy of the generator that is tuned for one pass over much ground.
    pub fn sweep(&self) -> &Generator {
        self.sweep.get_or_init(|| self.generator.sweep())
    }

    /// Returns such a copy without the scripts that do not affect distant terrain.
    pub fn distant_sweep(&self) -> &Generator {
        self.distant_sweep.get_or_init(|| self.generator.distant_sweep())
    }

    /// Returns the memory of all its loaded chunks, including those that only jobs still hold.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }
}

/// A handle on one chunk, which the first thread to need it loads. A clone is a snapshot that later
/// edits do not reach.
#[derive(Clone)]
pub struct SharedChunk(Arc<Inner>);

struct Inner {
    coordinate: IVec3,
    source: Arc<ChunkSource>,
    /// Whether a queued job is to load it.
    is_requested: AtomicBool,
    cells: Once<Chunk>,
    /// The cells as light sees them, with the id of the table that classified them.
    light_masks: Mutex<Option<(u64, Arc<ChunkMasks>)>>,
}

/// A handle on a chunk that does not keep it in memory.
pub struct WeakChunk(Weak<Inner>);

impl WeakChunk {
    /// Returns the chunk as it was when the handle was made, if anything still holds that.
    pub fn upgrade(&self) -> Option<SharedChunk> {
        self.0.upgrade().map(SharedChunk)
    }
}

impl SharedChunk {
    pub(crate) fn unloaded(source: &Arc<ChunkSource>, coordinate: IVec3) -> Self {
        let source = source.clone();
        Self(Arc::new(Inner {
            coordinate,
            source,
            is_requested: false.into(),
            cells: Once::default(),
            light_masks: Mutex::default(),
        }))
    }

    pub(crate) fn with_cells(source: &Arc<ChunkSource>, coordinate: IVec3, cells: Chunk) -> Self {
        let chunk = Self::unloaded(source, coordinate);
        chunk.0.cells.get_or_init(|| chunk.0.counted(cells));
        chunk
    }

    pub(crate) fn source(&self) -> &ChunkSource {
        &self.0.source
    }

    pub(crate) fn coordinate(&self) -> IVec3 {
        self.0.coordinate
    }

    /// Returns the cells, after loading them or waiting for the thread that is doing so.
    #[inline]
    pub fn cells(&self) -> &Chunk {
        self.0.cells.get_or_init(|| self.0.load())
    }

    /// Returns the cells if they are loaded. This never blocks.
    #[inline]
    pub fn loaded(&self) -> Option<&Chunk> {
        self.0.cells.get()
    }

    pub(crate) fn downgrade(&self) -> WeakChunk {
        WeakChunk(Arc::downgrade(&self.0))
    }

    /// Returns the cells as light sees them, after loading and classifying them if need be.
    pub(crate) fn light_masks(&self, table: &LightTable) -> Arc<ChunkMasks> {
        let cells = self.cells();
        let mut kept = self.0.light_masks.lock();
        if let Some((_, stale)) = kept.take_if(|(id, _)| *id != table.id()) {
            self.0.source.bytes.fetch_sub(stale.bytes(), Relaxed);
        }
        let classify = || {
            let masks = ChunkMasks::new(Level::new(), cells, table);
            self.0.source.bytes.fetch_add(masks.bytes(), Relaxed);
            (table.id(), masks.into())
        };
        kept.get_or_insert_with(classify).1.clone()
    }

    /// Loads the cells unless another thread has begun to, so that workers with overlapping
    /// neighbourhoods share the work and do not queue behind each other.
    pub(crate) fn load_if_idle(&self) {
        self.0.cells.init_if_idle(|| self.0.load());
    }

    /// Marks the chunk as one to load ahead. Returns false if it is loaded or marked already.
    pub(super) fn request(&self) -> bool {
        let is_new = self.loaded().is_none() && !self.is_requested();
        if is_new {
            self.0.is_requested.store(true, Relaxed);
        }
        is_new
    }

    pub(super) fn is_requested(&self) -> bool {
        self.0.is_requested.load(Relaxed)
    }

    /// Has the job that was to load the chunk skip it.
    pub(super) fn cancel_request(&self) {
        self.0.is_requested.store(false, Relaxed);
    }

    /// Copies into a collision grid the cells that it needs of this chunk.
    pub(crate) fn add_to(&self, grid: &mut CollisionGrid, style: Style) {
        grid.add((self.coordinate(), self.cells()), &self.source().blocks, style == Style::Smooth);
    }

    /// Changes the cells, first copying them if a snapshot shares them.
    pub(super) fn modify(&mut self, change: impl FnOnce(&mut Chunk)) {
        let unshared = Arc::get_mut(&mut self.0).and_then(Inner::take_cells);
        let mut cells = unshared.unwrap_or_else(|| {
            let copy = self.cells().clone();
            *self = Self::unloaded(&self.0.source, self.0.coordinate);
            copy
        });
        change(&mut cells);
        self.0.cells.get_or_init(|| self.0.counted(cells));
    }
}

impl Inner {
    fn load(&self) -> Chunk {
        self.counted(self.source.storage.chunk(self.coordinate, &self.source.generator))
    }

    /// Adds cells that this chunk is about to own to the source's memory count.
    fn counted(&self, cells: Chunk) -> Chunk {
        self.source.bytes.fetch_add(cells.bytes(), Relaxed);
        cells
    }

    fn take_cells(&mut self) -> Option<Chunk> {
        let cells = self.cells.take()?;
        let masks = self.light_masks.get_mut().take().map_or(0, |(_, masks)| masks.bytes());
        self.source.bytes.fetch_sub(cells.bytes() + masks, Relaxed);
        Some(cells)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.take_cells();
    }
}

/// A chunk and its 26 neighbours at one moment, in the order of [`Neighborhood::coordinates`].
pub struct ChunkSnapshot(pub [SharedChunk; 27]);

impl ChunkSnapshot {
    pub fn center(&self) -> &SharedChunk {
        &self.0[Neighborhood::CENTER]
    }

    /// Returns the cells of all 27, after loading any that no job has.
    pub fn neighborhood(&self) -> Neighborhood<'_> {
        self.0.iter().for_each(SharedChunk::load_if_idle);
        Neighborhood(self.0.each_ref().map(SharedChunk::cells))
    }
}
