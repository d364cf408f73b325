//! Far tiles that a server builds for clients who cannot. It needs no view, and draws nothing.

use std::sync::Arc;

use quarry_jobs::{Limits, Queue, Scheduler};
use quarry_mesh::far::{Tile, TileKey};
use quarry_voxel::CellBox;

use super::COLUMNS_PER_WORKER;
use super::cache::{TileCache, TileWork};
use super::job::TileJob;
use crate::map::Map;
use crate::priority;

/// How many tiles stay in memory.
const MAX_TILES: usize = 512;
/// How many jobs a frame dispatches, or tiles it halves.
const MAX_STEPS: usize = 8;

/// Builds the far tiles of one world on request.
pub struct TileService {
    cache: TileCache,
    jobs: Queue<TileJob>,
    steps: usize,
}

impl TileService {
    /// Returns a service with no tiles.
    pub fn new(jobs: &Scheduler) -> Self {
        let jobs = jobs.queue(priority::FAR_DATA, Limits::weight(COLUMNS_PER_WORKER));
        Self { cache: TileCache::default(), jobs, steps: 0 }
    }

    /// Marks the tiles over some changed cells as stale.
    pub fn invalidate(&mut self, cells: CellBox, map: &Map) {
        self.cache.invalidate(cells, map.revision());
    }

    /// Collects finished jobs, and starts a frame.
    pub fn update(&mut self) {
        while let Some(finished) = self.jobs.collect() {
            self.cache.accept(finished);
        }
        self.cache.trim(MAX_TILES, |_| false, false);
        self.steps = 0;
    }

    /// Works on a tile, and returns it if it has all its parts. It may still lack an edit.
    pub fn poll(&mut self, key: TileKey, map: &Map) -> Option<Arc<Tile>> {
        let mut work = TileWork {
            map,
            queue: &mut self.jobs,
            is_distant: &|_| true,
            has_time: &|steps| steps < MAX_STEPS,
            steps: self.steps,
            builds_all_levels: false,
        };
        self.cache.advance(key, &mut work);
        self.steps = work.steps;
        self.cache.complete(key).cloned()
    }

    /// Returns whether a tile is complete, with every edit.
    pub fn is_current(&self, key: TileKey) -> bool {
        self.cache.is_current(key)
    }
}
