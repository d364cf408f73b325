//! Figures about a running world.

use std::time::Duration;

use super::World;
use crate::geometry::Staged;
use crate::view::View;

/// A world's figures. Counts of what has happened run from its creation, across restarts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Chunks that are loaded, whether or not they have anything to draw.
    pub resident_chunks: usize,
    /// Meshes that are drawn, near and far. A smooth chunk can have two.
    pub meshes: usize,
    /// The triangles of all meshes.
    pub triangles: usize,
    /// The meshes of far tiles.
    pub far_meshes: usize,
    /// The triangles of far tiles.
    pub far_triangles: usize,
    /// The MultiMeshes of foliage that draw anything.
    pub foliage_meshes: usize,
    /// The instances that those draw.
    pub foliage_instances: usize,
    /// Sections that have a collider.
    pub colliders: usize,
    /// The memory of all cells.
    pub cell_bytes: usize,
    /// The memory of meshes that wait to be shown.
    pub result_bytes: usize,
    /// Chunks and distant tiles that wait for a mesh, or are getting one.
    pub queue_depth: usize,
    /// How long the oldest chunk in the queue has waited.
    pub oldest_job: Duration,
    /// A moving average of the time from wanting a mesh to showing it.
    pub job_latency: Duration,
    /// Chunks that have been dispatched for meshing.
    pub jobs_started: u64,
    /// Results that were thrown away.
    pub stale_results: u64,
    /// How often an edit reached a chunk that was already waiting.
    pub coalesced_edits: u64,
    /// How often flowing liquid has changed a cell.
    pub flowed_cells: u64,
    /// The bytes of all meshes that have been shown.
    pub upload_bytes: u64,
    /// The newest revision that a shown mesh has. Each edit that changes a cell adds one.
    pub accepted_revision: u64,
    /// The world's share of the worker threads.
    pub threads: usize,
}

impl Stats {
    pub(super) fn of<M: Staged>(world: &World<M>) -> Self {
        let residency = world.interests.residency();
        let view = world.view.as_ref();
        let drawn = view.map(Self::of_view).unwrap_or_default();
        let oldest =
            residency.waiting_since().into_iter().chain(view.and_then(View::waiting_since)).min();
        Self {
            foliage_meshes: world.foliage.drawn().count(),
            foliage_instances: world.foliage.drawn().sum(),
            colliders: world.colliders.count(),
            cell_bytes: world.map.source().bytes(),
            queue_depth: drawn.queue_depth + residency.missing_count(),
            oldest_job: oldest.map(|since| world.now.saturating_sub(since)).unwrap_or_default(),
            stale_results: drawn.stale_results + world.collapse.stale_results(),
            flowed_cells: world.behaviors.flowed_cells(),
            threads: world.jobs.threads(),
            ..drawn
        }
    }

    fn of_view<M: Staged>(view: &View<M>) -> Self {
        let totals = view.totals();
        let counters = view.counters();
        let far_meshes = view.far().summaries().filter(|tile| tile.surfaces > 0).count();
        let far_triangles = view.far().summaries().map(|tile| tile.triangles).sum();
        Self {
            resident_chunks: view.chunk_count(),
            meshes: totals.meshes + far_meshes,
            triangles: totals.triangles + far_triangles,
            far_meshes,
            far_triangles,
            result_bytes: view.result_bytes(),
            queue_depth: view.queue_depth(),
            job_latency: counters.latency.unwrap_or_default(),
            jobs_started: counters.jobs_started,
            stale_results: counters.stale_results,
            coalesced_edits: view.coalesced_edits(),
            upload_bytes: counters.upload_bytes + view.far().upload_bytes(),
            accepted_revision: counters.accepted_revision,
            ..Self::default()
        }
    }
}
