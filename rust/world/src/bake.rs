//! Generating and storing all of a bounded world.
//!
//! The work is cut into steps, which workers take when they have nothing else to do. Each is a
//! transaction of its own, and passes over chunks that are stored. So a bake can stop anywhere, and the
//! next one goes on from there. Then come the tiles of distant terrain, a level at a time, through saves.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use glam::{I64Vec3, IVec3};
use quarry_mesh::far::FINEST;
use quarry_voxel::{CellBox, HORIZONTAL_LIMIT};

use crate::far::{COARSEST, MAX_UNSAVED};
use crate::shared_chunk::Source;
use crate::{Staged, Ticket, TileKey, World};
use quarry_storage::{Fault, StorageError};

/// The world is swept in strips of this many columns, so that neighbours' ground is still cached.
const STRIP: i64 = 32;
/// The chunks of one step: about 20 ms, which is how long a mesh may have to wait.
const STEP: u64 = 256;
/// How many tiles are worked on at once.
const OPEN_TILES: usize = 32;
/// The share of the progress that tiles have.
const TILE_SHARE: f64 = 0.2;

/// A bake goes on for as long as some handle on it lives.
pub struct Bake {
    plan: Arc<Plan>,
    _life: Arc<()>,
    /// The tiles that have not been begun, those that have and at which revision, and the cells of the finest that are done.
    tiles: Box<dyn Iterator<Item = TileKey> + Send>,
    open_tiles: Vec<(TileKey, u64)>,
    tiled: u64,
    /// The save that ends it.
    last_save: Option<Ticket>,
}

pub struct Plan {
    source: Arc<Source>,
    chunks: CellBox,
    life: Weak<()>,
    steps: u64,
    taken: AtomicU64,
    done: AtomicU64,
    /// Chunks that a script failed on.
    failed: AtomicU64,
    error: OnceLock<StorageError>,
}

impl Plan {
    fn new(source: &Arc<Source>, life: &Arc<()>) -> Self {
        let chunks = source.generator.bounds().chunks();
        let size = chunks.size().as_i64vec3();
        let padded = (size.x as u64).next_multiple_of(size.x.min(STRIP) as u64);
        Self {
            source: source.clone(),
            chunks,
            life: Arc::downgrade(life),
            steps: (padded * (size.y * size.z) as u64).div_ceil(STEP),
            taken: 0.into(),
            done: 0.into(),
            failed: 0.into(),
            error: OnceLock::new(),
        }
    }

    /// Up a column, along a row, and then down a strip.
    fn chunk(&self, index: u64) -> IVec3 {
        let (index, size) = (index as i64, self.chunks.size().as_i64vec3());
        let (width, column) = (size.x.min(STRIP), index / size.y);
        let (row, x) = (column / width, column % width);
        self.chunks.min
            + I64Vec3::new(row / size.z * width + x, index % size.y, row % size.z).as_ivec3()
    }

    /// Whether steps are left, and wanted.
    pub fn has_work(&self) -> bool {
        let is_wanted = self.life.strong_count() > 0 && self.error.get().is_none();
        is_wanted && self.taken.load(Relaxed) < self.steps
    }

    /// Does the next step, and returns whether there was one.
    pub fn work(&self) -> bool {
        let step = if self.has_work() { self.taken.fetch_add(1, Relaxed) } else { u64::MAX };
        if step >= self.steps {
            return false;
        }
        let (shelves, mut rows) = (&self.source.shelves, Vec::new());
        for at in (step * STEP..(step + 1) * STEP).map(|index| self.chunk(index)) {
            if self.life.strong_count() == 0 || shelves.is_closed() {
                break;
            } else if !self.chunks.contains(at) || shelves.has_stored(at) {
                continue;
            }
            match shelves.load(at).or_else(|| self.generate(at)) {
                Some(cells) => rows.push(shelves.encode(at, &cells)),
                None => _ = self.failed.fetch_add(1, Relaxed),
            }
        }
        match if rows.is_empty() { Ok(()) } else { shelves.commit(&[], &rows, &[], None) } {
            Ok(()) => _ = self.done.fetch_add(1, Relaxed),
            Err(error) => _ = self.error.set(error),
        }
        true
    }

    fn generate(&self, at: IVec3) -> Option<quarry_voxel::Chunk> {
        Some(self.source.sweep().chunk(at)).filter(|_| !self.source.sweep().has_failed(at))
    }
}

impl<M: Staged> World<M> {
    /// Starts a bake, or joins the one that is under way.
    pub fn bake(&mut self) -> Result<Bake, StorageError> {
        let size = self.bounds().size();
        if size.x.max(size.z) >= 2 * HORIZONTAL_LIMIT {
            return Err(
                Fault::Unconfigured.because("world_size is unbounded, and has no end to bake")
            );
        }
        self.require_file()?;
        let is_current = |plan: &Arc<Plan>| plan.has_work() && self.is_baking(plan);
        let joined =
            self.pool.bake().filter(is_current).and_then(|it| Some((it.life.upgrade()?, it)));
        let (_life, plan) = joined.unwrap_or_else(|| {
            let life = Arc::new(());
            let plan = Arc::new(Plan::new(self.store.source(), &life));
            (life, plan)
        });
        self.pool.set_bake(&plan);
        let bounds = if self.shelves().keeps_tiles() { self.bounds() } else { CellBox::EMPTY };
        let tiles =
            Box::new((FINEST..=COARSEST).flat_map(move |level| TileKey::covering(bounds, level)));
        Ok(Bake { plan, _life, tiles, open_tiles: Vec::new(), tiled: 0, last_save: None })
    }

    fn is_baking(&self, plan: &Plan) -> bool {
        Arc::ptr_eq(&plan.source, self.store.source())
    }

    /// Moves the tiles of a bake along, and returns whether all are made.
    fn bake_tiles(&mut self, bake: &mut Bake) -> Result<bool, StorageError> {
        let unsaved = self.far.archive.unsaved.len();
        if unsaved > MAX_UNSAVED / 8 {
            self.saver.failure.clone().map_or(Ok(()), Err)?;
            self.ask_for_save();
        }
        if unsaved > MAX_UNSAVED / 2 {
            return Ok(false);
        }
        bake.open_tiles.retain(|&(key, revision)| {
            let is_made = self.bake_tile(key, revision);
            bake.tiled +=
                if is_made && key.level == FINEST { key.cells(self.bounds()).volume() } else { 0 };
            !is_made
        });
        let next = bake.tiles.by_ref().take(OPEN_TILES - bake.open_tiles.len());
        bake.open_tiles.extend(next.map(|key| (key, self.revision())));
        Ok(bake.open_tiles.is_empty())
    }

    /// How much of a bake is done. At 1 all of it is on disk, and so is every edit.
    pub fn bake_progress(&mut self, bake: &mut Bake) -> Result<f64, StorageError> {
        if bake.plan.source.shelves.is_closed() {
            return Err(Fault::Closed.because("the world was closed during a bake"));
        } else if !self.is_baking(&bake.plan) {
            // It has a new size or catalog.
            *bake = self.bake()?;
        }
        let Plan { steps, done, failed, error, .. } = &*bake.plan;
        if let Some(error) = error.get() {
            self.saver.note(&Err(error.clone()));
            return Err(error.clone());
        }
        let (steps, done, failed) = (*steps, done.load(Relaxed), failed.load(Relaxed));
        if done == steps && bake.last_save.is_none() && (failed > 0 || self.bake_tiles(bake)?) {
            bake.last_save = Some(self.save()?);
        }
        let tiled = bake.tiled as f64 / self.bounds().volume() as f64;
        match (bake.last_save.as_ref().and_then(Ticket::outcome), failed) {
            (None, _) => {
                Ok(done as f64 / (steps + 1) as f64 * (1.0 - TILE_SHARE) + tiled * TILE_SHARE)
            }
            (Some(Err(error)), _) => Err(error.clone()),
            (Some(Ok(())), 0) => Ok(1.0),
            (Some(Ok(())), chunks) => Err(Fault::Script.because(format_args!(
                "a script stage failed on {chunks} chunks, which are not stored"
            ))),
        }
    }
}
