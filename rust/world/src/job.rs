//! One piece of work: generate what is missing from a snapshot, and mesh it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Weak;
use std::time::Duration;

use glam::IVec3;
use quarry_mesh::{BlockyMesher, ChunkMesh, Neighborhood, PaddedTypes};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, CHUNK, CellBox};

use crate::shared_chunk::SharedChunk;

/// What a mesh was made from.
pub struct Stamp {
    pub chunk: IVec3,
    pub epoch: u64,
    pub revision: u64,
    /// Dead once that epoch is over.
    pub life: Weak<u64>,
}

/// Chunks whose meshes are shown together, each with its neighbourhood.
pub struct Job {
    pub parts: Vec<(Stamp, [SharedChunk; 27])>,
    /// When the work was first wanted.
    pub since: Duration,
}

/// A finished job. A part that was cancelled, or that failed, has an empty mesh.
pub struct Done {
    pub parts: Vec<(Stamp, ChunkMesh)>,
    pub since: Duration,
    /// The message of a panic.
    pub failure: Option<String>,
}

impl Done {
    /// The memory of its buffers, which may have held larger meshes before.
    pub fn bytes(&self) -> usize {
        self.parts.iter().map(|(_, mesh)| mesh.capacity()).sum()
    }
}

/// One thread's working memory.
pub struct Bench {
    level: Level,
    cells: PaddedTypes,
    mesher: BlockyMesher,
}

impl Default for Bench {
    fn default() -> Self {
        let level = Level::new();
        Self { level, cells: PaddedTypes::default(), mesher: BlockyMesher::new(level) }
    }
}

impl Bench {
    /// Does a job. `buffer` is asked for one mesh to write into for each chunk that may have faces.
    pub fn run(&mut self, job: Job, buffer: impl Fn() -> ChunkMesh) -> Done {
        let mut done =
            Done { parts: Vec::with_capacity(job.parts.len()), since: job.since, failure: None };
        for (stamp, chunks) in job.parts {
            let mut mesh = ChunkMesh::default();
            if stamp.life.strong_count() > 0 {
                match catch_unwind(AssertUnwindSafe(|| self.mesh(&chunks, &buffer))) {
                    Ok(made) => mesh = made,
                    Err(panic) => {
                        let text = panic.downcast_ref::<String>().map(String::as_str);
                        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("");
                        done.failure = Some(format!("chunk {} panicked: {text}", stamp.chunk));
                    }
                }
            }
            done.parts.push((stamp, mesh));
        }
        done
    }

    /// The mesh of the middle chunk.
    pub fn mesh(
        &mut self,
        chunks: &[SharedChunk; 27],
        buffer: impl Fn() -> ChunkMesh,
    ) -> ChunkMesh {
        let center = &chunks[Neighborhood::CENTER];
        let (source, origin) = (center.source(), center.coordinate() * CHUNK);
        let (table, bounds) = (&source.transparencies, source.generator.bounds());
        let world = CellBox::new(bounds.min - origin, bounds.max - origin);
        let own = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        if own.is_empty() || center.cells().uniform_type() == Some(AIR) {
            return ChunkMesh::default();
        }
        chunks.iter().for_each(SharedChunk::generate_if_unclaimed);
        let chunks = Neighborhood(chunks.each_ref().map(SharedChunk::cells));
        if chunks.is_buried(table) {
            return ChunkMesh::default();
        }
        let mut mesh = buffer();
        self.cells.gather(self.level, &chunks);
        self.cells.extend_sides(world);
        self.mesher.mesh(&self.cells, table, own, &mut mesh);
        mesh
    }
}
