//! Figures about a running world.

use std::time::Duration;

use crate::{Staged, World};

/// How a world stands. Counts of what has happened run from its creation, across restarts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Chunks that are loaded, whether or not they have anything to draw.
    pub resident_chunks: usize,
    /// Their meshes that have, of which a smooth chunk can have two, and those of distant terrain.
    pub meshes: usize,
    /// The triangles of those meshes.
    pub triangles: usize,
    /// Of those two, what distant terrain has.
    pub far_meshes: usize,
    /// Likewise.
    pub far_triangles: usize,
    /// Tiles that have a collider.
    pub colliders: usize,
    /// The memory of all cells.
    pub cell_bytes: usize,
    /// The memory of meshes that wait to be shown.
    pub result_bytes: usize,
    /// Chunks and distant tiles that wait for a mesh, or are getting one.
    pub queue_depth: usize,
    /// How long the oldest of them has waited.
    pub oldest_job: Duration,
    /// A moving average of the time from wanting a mesh to showing it.
    pub job_latency: Duration,
    /// Chunks that have been handed out for meshing.
    pub jobs_started: u64,
    /// Results that were thrown away.
    pub stale_results: u64,
    /// How often an edit reached a chunk that was already waiting.
    pub coalesced_edits: u64,
    /// The bytes of all meshes that have been shown.
    pub upload_bytes: u64,
    /// The newest revision that a shown mesh has. Each edit that changes a cell adds one.
    pub accepted_revision: u64,
    /// Worker threads.
    pub threads: usize,
}

#[derive(Default)]
pub struct Counters {
    pub jobs_started: u64,
    pub stale_results: u64,
    pub upload_bytes: u64,
    pub accepted_revision: u64,
    latency: Option<Duration>,
}

impl Counters {
    pub fn accept(&mut self, revision: u64, bytes: usize, latency: Duration) {
        self.accepted_revision = self.accepted_revision.max(revision);
        self.upload_bytes += bytes as u64;
        self.latency = Some(self.latency.map_or(latency, |mean| (mean * 15 + latency) / 16));
    }
}

impl<M: Staged> World<M> {
    /// The figures as of the last frame.
    pub fn stats(&self) -> Stats {
        let (totals, counters) = (&self.slots.totals, &self.counters);
        let oldest_running = self.in_flight.keys().next().copied().filter(|_| totals.running > 0);
        let waits =
            [self.residency.waiting_since(), self.slots.dirty.waiting_since(), oldest_running];
        let oldest = waits.into_iter().flatten().min().unwrap_or(self.slots.now);
        let tiles = || self.far.screen.summaries();
        let far_meshes = tiles().filter(|tile| tile.surfaces > 0).count();
        let far_triangles = tiles().map(|tile| tile.triangles).sum();
        let waiting =
            self.residency.lacking_count() + self.rings.due.len() + self.far.lacking().count();
        Stats {
            resident_chunks: totals.loaded,
            meshes: totals.meshes + far_meshes,
            triangles: totals.triangles + far_triangles,
            far_meshes,
            far_triangles,
            colliders: self.collision.colliders,
            cell_bytes: self.store.source().bytes(),
            result_bytes: self.pool.result_bytes(),
            queue_depth: waiting + self.slots.dirty.len() + totals.running,
            oldest_job: self.slots.now.saturating_sub(oldest),
            job_latency: counters.latency.unwrap_or_default(),
            jobs_started: counters.jobs_started,
            stale_results: counters.stale_results,
            coalesced_edits: totals.coalesced,
            upload_bytes: counters.upload_bytes,
            accepted_revision: counters.accepted_revision,
            threads: self.pool.threads(),
        }
    }
}
