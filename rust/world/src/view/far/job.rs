//! What workers do for far terrain, in steps so short that near work never has to wait.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_jobs::{CancelToken, Job, Step};
use quarry_mesh::far::{self, Cover, Setting, Tile, TileKey};
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, CHUNK, Chunk, Style};
use rustc_hash::FxHashMap;

use super::mask::DirtyMask;
use super::sampling::Sampling;
use crate::geometry::{MeshSummary, Staged, WorkerScratch};
use crate::map::{ChunkSource, Map};

/// Sampling a tile takes about as long as this many columns.
const SAMPLING_WEIGHT: usize = 8;

/// Gets the texels of one tile, or of some of its parts.
pub struct TileJob {
    pub key: TileKey,
    pub source: Arc<ChunkSource>,
    /// Cancelled when the tile cache is cleared.
    pub token: CancelToken,
    pub task: TileTask,
}

pub enum TileTask {
    /// Looks for the tile in the world's files.
    Load(Option<StoredTile>),
    Sample(Sampling),
    Downsample(Downsampling),
}

/// A tile from a file.
pub struct StoredTile {
    pub tile: Tile,
    /// The parts that the player has edited since the base file was baked.
    pub stale: DirtyMask,
}

/// Reduces some columns of chunks to texels.
pub struct Downsampling {
    pub parts: DirtyMask,
    /// The chunks of those columns that have edits that are not stored.
    modified: FxHashMap<IVec3, Chunk>,
    /// The parts that are done, in order and at the tile's level.
    pub done: Vec<(IVec2, Tile)>,
    pub has_script_failure: bool,
}

impl Job for TileJob {
    fn step(&mut self) -> Step {
        match &mut self.task {
            TileTask::Load(found) => {
                *found = self.source.storage.tile(self.key).map(|(tile, edited)| StoredTile {
                    tile,
                    stale: DirtyMask::of_chunks(self.key, edited),
                });
                Step::Done
            }
            TileTask::Sample(sampling) => sampling.step(&self.source),
            TileTask::Downsample(downsampling) => downsampling.step(self.key, &self.source),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }

    /// Counts columns of chunks.
    fn weight(&self) -> usize {
        match &self.task {
            TileTask::Load(_) => 1,
            TileTask::Sample(_) => SAMPLING_WEIGHT,
            TileTask::Downsample(downsampling) => downsampling.parts.iter().count(),
        }
    }
}

impl Downsampling {
    pub fn new(parts: DirtyMask, modified: FxHashMap<IVec3, Chunk>) -> Self {
        Self { parts, modified, done: Vec::new(), has_script_failure: false }
    }

    /// Downsamples the next column.
    pub fn step(&mut self, key: TileKey, source: &ChunkSource) -> Step {
        let mut remaining = self.parts.iter().skip(self.done.len());
        let Some(part) = remaining.next() else { return Step::Done };
        let column = key.corner().xz() / CHUNK + part;
        let generator = source.distant_sweep();
        let mut chunk = |y: i32| {
            let at = IVec3::new(column.x, y, column.y);
            let edited = self.modified.get(&at).cloned().or_else(|| source.storage.load(at));
            edited.unwrap_or_else(|| {
                let cells = generator.chunk(at);
                self.has_script_failure |= generator.has_failed(at);
                cells
            })
        };
        let world = generator.bounds().seen_from(IVec3::new(column.x, 0, column.y) * CHUNK);
        let heights = generator.height_field(column);
        let mut tile = far::downsample(
            Level::new(),
            (world, &source.blocks),
            generator.blueprint().has_bedrock,
            heights.as_ref(),
            &mut chunk,
        );
        while tile.level < key.level {
            tile = tile.halved();
        }
        self.done.push((part, tile));
        if remaining.next().is_none() { Step::Done } else { Step::More }
    }
}

/// Returns what a tile's mesh depends on in a map.
pub fn setting(key: TileKey, map: &Map) -> Setting {
    Setting {
        world: map.bounds().seen_from(key.corner()),
        is_smooth: map.style() == Style::Smooth,
        has_floor: map.generator().blueprint().has_bedrock,
    }
}

/// Meshes a tile that has no holes.
pub struct TileMeshJob<M> {
    pub key: TileKey,
    pub tile: Arc<Tile>,
    pub setting: Setting,
    pub blocks: Arc<BlockTable>,
    pub mesh: Option<(M, MeshSummary)>,
}

impl<M: Staged> Job for TileMeshJob<M> {
    fn step(&mut self) -> Step {
        self.mesh = Some(WorkerScratch::with(|scratch| {
            scratch.far.mesh(&self.tile, self.setting, &self.blocks, |_| Cover::NONE);
            (M::stage(scratch.far.view()), MeshSummary::of(scratch.far.view()))
        }));
        Step::Done
    }
}
