//! A `VoxelWorld`'s statistics, and the verification of what it draws.

use std::time::Duration;

use godot::prelude::*;
use quarry_mesh::MeshView;
use quarry_mesh::far::TileKey;
use quarry_mesh::lod::Octant;
use quarry_terrain::Generator;
use quarry_world::{Layer, Map, Stats};
use rustc_hash::FxHashSet;

use super::VoxelWorld;
use super::session::World;
use crate::api_error::ApiError;
use crate::convert::ToEngine;

/// One entry of `get_stats()`.
#[derive(Clone, Copy)]
pub enum Stat {
    Count(u64),
    Wait(Duration),
}

/// Returns the entries of `get_stats()`.
pub fn stat_entries(stats: &Stats, rids: usize, frame: Duration) -> [(&'static str, Stat); 20] {
    use Stat::{Count, Wait};
    let size = |count: usize| Count(count as u64);
    [
        ("resident_chunks", size(stats.resident_chunks)),
        ("meshes", size(stats.meshes)),
        ("triangles", size(stats.triangles)),
        ("far_meshes", size(stats.far_meshes)),
        ("far_triangles", size(stats.far_triangles)),
        ("foliage_meshes", size(stats.foliage_meshes)),
        ("foliage_instances", size(stats.foliage_instances)),
        ("colliders", size(stats.colliders)),
        ("rids", size(rids)),
        ("cell_bytes", size(stats.cell_bytes)),
        ("queue_depth", size(stats.queue_depth)),
        ("oldest_job_msec", Wait(stats.oldest_job)),
        ("job_latency_msec", Wait(stats.job_latency)),
        ("jobs_started", Count(stats.jobs_started)),
        ("stale_results", Count(stats.stale_results)),
        ("coalesced_edits", Count(stats.coalesced_edits)),
        ("flowed_cells", Count(stats.flowed_cells)),
        ("upload_bytes", Count(stats.upload_bytes)),
        ("accepted_revision", Count(stats.accepted_revision)),
        ("main_thread_usec", Count(frame.as_micros() as u64)),
    ]
}

impl Stat {
    pub fn to_variant(self) -> Variant {
        match self {
            Self::Count(count) => (count as i64).to_variant(),
            Self::Wait(time) => (time.as_secs_f64() * 1000.0).to_variant(),
        }
    }
}

#[godot_api(secondary)]
impl VoxelWorld {
    /// Figures about the world, which the debugger's Monitors tab also shows.
    ///
    /// As things stand: `resident_chunks`, `meshes`, `triangles`, `colliders`, `rids`,
    /// `cell_bytes`, `queue_depth`, `oldest_job_msec`, `job_latency_msec` and
    /// `accepted_revision`; and `far_meshes` and `far_triangles`, which are distant terrain's share.
    /// `foliage_meshes` and `foliage_instances` are the MultiMeshes of foliage and what they draw. Since the node was made: `jobs_started`, `stale_results`,
    /// `coalesced_edits`, `flowed_cells` and `upload_bytes`. For the last frame, with its edits and physics ticks: `main_thread_usec`.
    #[func(gd_self)]
    fn get_stats(this: Gd<Self>) -> VarDictionary {
        Self::query(this, "get_stats", |this| {
            let mut stats = VarDictionary::new();
            for (key, stat) in this.stat_entries() {
                stats.set(key, &stat.to_variant());
            }
            Ok(stats)
        })
    }

    /// Meshes all that is shown again, and lists each difference from what the renderer holds. That covers
    /// light, colliders and distant terrain too. The list is empty
    /// once the world has settled. This is slow, is meant for tests, and must be called on the main thread.
    #[func(gd_self)]
    fn verify(this: Gd<Self>) -> PackedStringArray {
        Self::query(this, "verify", |this| {
            // Reading meshes back waits for the main thread, which may be waiting for this one.
            if !godot::init::is_main_thread() {
                return Err(ApiError::invalid("it must be called on the main thread"));
            }
            Ok(this.differences())
        })
    }
}

impl VoxelWorld {
    fn differences(&mut self) -> PackedStringArray {
        self.refresh_session_in_full();
        self.configure_light();
        let mut differences = PackedStringArray::new();
        let mut shown = FxHashSet::default();
        let mut compare =
            |octant: Octant, meshes: [MeshView; Layer::COUNT], cracks: Option<Vec<u8>>| {
                if shown.insert(octant)
                    && let Some(difference) =
                        self.renderer.difference(octant, meshes, cracks.as_deref())
                {
                    let name = if octant.level == 0 { "chunk" } else { "coarse mesh" };
                    differences
                        .push(&format!("{name} at {}: {difference}", octant.corner().to_engine()));
                }
            };
        self.session.world().rebuild_octants(&mut compare);
        // Anything else that is drawn should not be.
        self.renderer
            .octants()
            .into_iter()
            .for_each(|octant| compare(octant, Default::default(), None));
        let mut wanted = FxHashSet::default();
        let mut compare = |key: TileKey, mesh: MeshView| {
            if wanted.insert(key)
                && let Some(difference) = self.renderer.tile_difference(key, mesh)
            {
                differences
                    .push(&format!("distant tile at {}: {difference}", key.corner().to_engine()));
            }
        };
        self.session.world().rebuild_tiles(&mut compare);
        self.renderer.tiles().into_iter().for_each(|(key, _)| compare(key, MeshView::default()));
        for cells in self.session.world().stale_colliders() {
            differences.push(&format!("collider at {}: it is out of date", cells.min.to_engine()));
        }
        differences
    }

    pub(super) fn stat_entries(&self) -> [(&'static str, Stat); 20] {
        let stats = self.session.state.world().map(World::stats).unwrap_or_default();
        stat_entries(
            &stats,
            self.renderer.rids() + self.physics.colliders.rids() + self.foliage.rids(),
            self.timing.last_frame,
        )
    }

    pub fn open_map(&self) -> Option<&Map> {
        self.session.state.world().map(World::map)
    }

    pub fn generator(&self) -> Option<&Generator> {
        self.open_map().map(Map::generator)
    }
}
