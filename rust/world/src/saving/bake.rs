//! Generating and storing all of a bounded world.
//!
//! The chunks are cut into batches, which workers take when they have nothing else to do. A batch
//! skips chunks that are stored, and a few batches make one transaction. So a bake can stop anywhere, and the next
//! one goes on from there. The far tiles come last, a level at a time, and are stored by ordinary saves.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use glam::{I64Vec3, IVec3};
use parking_lot::Mutex;
use quarry_jobs::{CancelSource, CancelToken, Finished, Job, Limits, Queue, Scheduler, Step};
use quarry_mesh::far::{COARSEST, FINEST, TileKey};
use quarry_storage::{ChunkRecord, StorageError, StorageErrorKind};
use quarry_voxel::{CellBox, Chunk};

use super::SaveTicket;
use crate::map::{ChunkSource, Map};
use crate::priority;

/// The world is swept in strips of this many columns, so that neighbours' ground is still cached.
const STRIP: i64 = 32;
/// The chunks of one batch: about 20 ms, which is how long a mesh may have to wait.
const BATCH: u64 = 256;
/// How many batches share a commit, each of which waits for the disk several times.
const BATCHES_PER_COMMIT: usize = 4;
/// How many tiles are worked on at once.
const MAX_OPEN_TILES: usize = 32;
/// The share of a bake's progress that tiles have.
const TILE_SHARE: f64 = 0.2;

/// The batches of one bake, which its jobs share.
struct Batches {
    source: Arc<ChunkSource>,
    chunks: CellBox,
    token: CancelToken,
    count: u64,
    taken: AtomicU64,
    made: Mutex<Made>,
    stored: AtomicU64,
    /// How many chunks a script failed on.
    script_failures: AtomicU64,
    error: OnceLock<StorageError>,
}

/// The batches that have been generated.
#[derive(Default)]
struct Made {
    count: u64,
    /// The records of each one that waits for a commit.
    waiting: Vec<Vec<ChunkRecord>>,
}

impl Batches {
    fn new(source: &Arc<ChunkSource>, token: CancelToken) -> Self {
        let chunks = source.generator.bounds().chunks();
        let size = chunks.size().as_i64vec3();
        let padded_width = (size.x as u64).next_multiple_of(size.x.min(STRIP) as u64);
        Self {
            source: source.clone(),
            chunks,
            token,
            count: (padded_width * (size.y * size.z) as u64).div_ceil(BATCH),
            taken: 0.into(),
            made: Mutex::default(),
            stored: 0.into(),
            script_failures: 0.into(),
            error: OnceLock::new(),
        }
    }

    /// Returns the chunk at an index. They run up a column, along a row, and then down a strip.
    fn chunk(&self, index: u64) -> IVec3 {
        let size = self.chunks.size().as_i64vec3();
        let width = size.x.min(STRIP);
        let column = index as i64 / size.y;
        let row = column / width;
        let x = row / size.z * width + column % width;
        self.chunks.min + I64Vec3::new(x, index as i64 % size.y, row % size.z).as_ivec3()
    }

    /// Returns whether batches are left, and wanted.
    fn has_work(&self) -> bool {
        !self.token.is_cancelled()
            && self.error.get().is_none()
            && self.taken.load(Relaxed) < self.count
    }

    /// Generates a batch, and commits it with the earlier ones if they are enough or the last.
    fn store(&self, batch: u64) -> Result<(), StorageError> {
        let records = self.make(batch)?;
        let mut made = self.made.lock();
        made.count += 1;
        made.waiting.push(records);
        if made.waiting.len() < BATCHES_PER_COMMIT && made.count < self.count {
            return Ok(());
        }
        let batches = std::mem::take(&mut made.waiting);
        drop(made);
        let count = batches.len() as u64;
        let records = Vec::from_iter(batches.into_iter().flatten());
        if !records.is_empty() {
            self.source.storage.add_generated(&records)?;
        }
        self.stored.fetch_add(count, Relaxed);
        Ok(())
    }

    /// Returns the records of a batch's chunks that are not stored.
    fn make(&self, batch: u64) -> Result<Vec<ChunkRecord>, StorageError> {
        let storage = &self.source.storage;
        let mut records = Vec::new();
        let chunks = (batch * BATCH..(batch + 1) * BATCH).map(|index| self.chunk(index));
        let chunks = Vec::from_iter(chunks.filter(|&at| self.chunks.contains(at)));
        for at in storage.unstored(&chunks)? {
            if self.token.is_cancelled() || storage.is_closed() {
                break;
            }
            match storage.load_from_base(at).or_else(|| self.generate(at)) {
                Some(cells) if !storage.has_failed(at) => {
                    records.push(storage.encode(at, &cells, false))
                }
                // A stand-in must not hide the base's chunk for good.
                Some(_) => {}
                None => _ = self.script_failures.fetch_add(1, Relaxed),
            }
        }
        Ok(records)
    }

    /// Generates a chunk, unless a script fails on it.
    fn generate(&self, at: IVec3) -> Option<Chunk> {
        let generator = self.source.sweep();
        Some(generator.chunk(at)).filter(|_| !generator.has_failed(at))
    }
}

/// Stores a batch in each step, until none is left. A bake has one such job for each worker.
struct BakeJob(Arc<Batches>);

impl Job for BakeJob {
    fn step(&mut self) -> Step {
        let batch = self.0.taken.fetch_add(1, Relaxed);
        if batch < self.0.count
            && let Err(error) = self.0.store(batch)
        {
            self.0.error.get_or_init(|| error);
        }
        if self.0.has_work() { Step::More } else { Step::Done }
    }

    fn is_cancelled(&self) -> bool {
        !self.0.has_work()
    }
}

/// Keeps the workers supplied with the jobs of a world's bake.
pub struct Baker {
    jobs: Queue<BakeJob>,
    current: Weak<Batches>,
}

impl Baker {
    pub fn new(jobs: &Scheduler) -> Self {
        Self { jobs: jobs.queue(priority::BAKE, Limits::weight(1)), current: Weak::new() }
    }

    pub fn set_workers(&mut self, count: usize) {
        self.jobs.set_max_weight(count.max(1));
    }

    /// Returns whether no bake is under way.
    pub fn is_idle(&self) -> bool {
        self.current.strong_count() == 0
    }

    /// Starts a bake of a bounded map, or joins the one that is under way.
    pub fn start(&mut self, map: &Map, bakes_tiles: bool) -> Bake {
        let running = self
            .current
            .upgrade()
            .filter(|it| it.has_work() && Arc::ptr_eq(&it.source, map.source()));
        let joined = running.and_then(|batches| Some((batches.token.source()?, batches)));
        let (cancel, batches) = joined.unwrap_or_else(|| {
            let cancel = CancelSource::default();
            let batches = Batches::new(map.source(), cancel.token());
            (cancel, batches.into())
        });
        self.current = Arc::downgrade(&batches);
        self.update();
        let tiled = if bakes_tiles { map.bounds() } else { CellBox::EMPTY };
        Bake {
            batches,
            _cancel: cancel,
            unopened_tiles: Box::new(
                (FINEST..=COARSEST).flat_map(move |level| TileKey::covering(tiled, level)),
            ),
            open_tiles: Vec::new(),
            tiled_cells: 0,
            last_save: None,
        }
    }

    /// Collects the jobs that have ended, and submits more while batches are left.
    pub fn update(&mut self) {
        while let Some(Finished { job, outcome }) = self.jobs.collect() {
            if let Some(cause) = outcome.failure("a bake") {
                let message = format_args!("this is a bug in Quarry: {cause}");
                job.0.error.get_or_init(|| StorageErrorKind::Unwritable.because(message));
            }
        }
        while self.jobs.has_room()
            && let Some(batches) = self.current.upgrade().filter(|it| it.has_work())
        {
            self.jobs.submit(BakeJob(batches));
        }
    }
}

/// A handle on a bake, which goes on for as long as one lives.
pub struct Bake {
    batches: Arc<Batches>,
    _cancel: CancelSource,
    unopened_tiles: Box<dyn Iterator<Item = TileKey> + Send>,
    /// The tiles that are being built, each with the map's revision when it was begun.
    open_tiles: Vec<(TileKey, u64)>,
    /// The cells under the finest tiles that are done.
    tiled_cells: u64,
    /// The save that ends the bake.
    last_save: Option<SaveTicket>,
}

/// What a bake needs from its world next.
pub enum BakeStage {
    /// Nothing: workers are storing chunks, or the last save has been asked for.
    Waiting,
    /// Calls of [`Bake::advance_tiles`], and then the last save.
    Tiles,
    /// The last save, with no tiles, since a script has failed.
    LastSave,
    /// A report of this error, which has ended it.
    Failed(StorageError),
}

impl Bake {
    pub(crate) fn source(&self) -> &Arc<ChunkSource> {
        &self.batches.source
    }

    pub(crate) fn stage(&self) -> BakeStage {
        let Batches { count, stored, script_failures, error, .. } = &*self.batches;
        match error.get() {
            Some(error) => BakeStage::Failed(error.clone()),
            None if stored.load(Relaxed) < *count || self.last_save.is_some() => BakeStage::Waiting,
            None if script_failures.load(Relaxed) > 0 => BakeStage::LastSave,
            None => BakeStage::Tiles,
        }
    }

    /// Has `build` work on each open tile, given the revision at which it was begun, until it returns
    /// true. Returns whether all tiles are done.
    pub(crate) fn advance_tiles(
        &mut self,
        map: &Map,
        mut build: impl FnMut(TileKey, u64) -> bool,
    ) -> bool {
        for (key, _) in self.open_tiles.extract_if(.., |&mut (key, revision)| build(key, revision))
        {
            self.tiled_cells +=
                if key.level == FINEST { key.cells(map.bounds()).volume() } else { 0 };
        }
        let next = self.unopened_tiles.by_ref().take(MAX_OPEN_TILES - self.open_tiles.len());
        self.open_tiles.extend(next.map(|key| (key, map.revision())));
        self.open_tiles.is_empty()
    }

    pub(crate) fn end_with(&mut self, last_save: SaveTicket) {
        self.last_save = Some(last_save);
    }

    /// Returns how much is done, from 0 to 1.
    pub(crate) fn progress(&self) -> Result<f64, StorageError> {
        let Batches { source, count, stored, script_failures, .. } = &*self.batches;
        match (self.last_save.as_ref().and_then(SaveTicket::outcome), script_failures.load(Relaxed))
        {
            (None, _) => {
                let chunks = stored.load(Relaxed) as f64 / (count + 1) as f64;
                let tiles = self.tiled_cells as f64 / source.generator.bounds().volume() as f64;
                Ok(chunks * (1.0 - TILE_SHARE) + tiles * TILE_SHARE)
            }
            (Some(Err(error)), _) => Err(error.clone()),
            (Some(Ok(())), 0) => Ok(1.0),
            (Some(Ok(())), chunks) => Err(StorageErrorKind::Script.because(format_args!(
                "a script stage failed on {chunks} chunks, which are not stored"
            ))),
        }
    }
}
