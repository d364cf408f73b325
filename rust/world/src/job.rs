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

/// A mesh in the form that the screen takes.
///
/// The thread that meshed it copies it into that form, while the bytes are still in its cache. The
/// copy is fresh memory, whose page faults would otherwise take most of a frame's budget.
pub trait Staged: Send + 'static {
    /// Copies a mesh, which may be empty.
    fn stage(mesh: &ChunkMesh) -> Self;
}

/// How large a mesh is.
#[derive(Clone, Copy)]
pub struct Size {
    pub surfaces: usize,
    pub quads: usize,
    pub bytes: usize,
}

/// A finished job. A part that was cancelled, or that failed, has an empty mesh.
pub struct Done<M> {
    pub parts: Vec<(Stamp, M, Size)>,
    pub since: Duration,
    /// The message of a panic.
    pub failure: Option<String>,
}

impl<M> Done<M> {
    pub fn bytes(&self) -> usize {
        self.parts.iter().map(|(.., size)| size.bytes).sum()
    }
}

/// One thread's working memory.
pub struct Bench {
    level: Level,
    cells: PaddedTypes,
    mesher: BlockyMesher,
    mesh: ChunkMesh,
}

impl Default for Bench {
    fn default() -> Self {
        let level = Level::new();
        let (cells, mesh) = Default::default();
        Self { level, cells, mesher: BlockyMesher::new(level), mesh }
    }
}

impl Bench {
    pub fn run<M: Staged>(&mut self, job: Job) -> Done<M> {
        let mut done =
            Done { parts: Vec::with_capacity(job.parts.len()), since: job.since, failure: None };
        for (stamp, chunks) in job.parts {
            self.mesh.clear();
            if stamp.life.strong_count() > 0
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| _ = self.mesh(&chunks)))
            {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("");
                done.failure = Some(format!("chunk {} panicked: {text}", stamp.chunk));
                self.mesh.clear();
            }
            let mesh = &self.mesh;
            let size = Size {
                surfaces: mesh.surfaces().count(),
                quads: mesh.quads(),
                bytes: mesh.bytes(),
            };
            done.parts.push((stamp, M::stage(mesh), size));
        }
        done
    }

    /// The mesh of the middle chunk.
    pub fn mesh(&mut self, chunks: &[SharedChunk; 27]) -> &ChunkMesh {
        self.mesh.clear();
        let center = &chunks[Neighborhood::CENTER];
        let (source, origin) = (center.source(), center.coordinate() * CHUNK);
        let (table, bounds) = (&source.transparencies, source.generator.bounds());
        let world = CellBox::new(bounds.min - origin, bounds.max - origin);
        let own = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        if own.is_empty() || center.cells().uniform_type() == Some(AIR) {
            return &self.mesh;
        }
        chunks.iter().for_each(SharedChunk::generate_if_unclaimed);
        let chunks = Neighborhood(chunks.each_ref().map(SharedChunk::cells));
        if chunks.is_buried(table) {
            return &self.mesh;
        }
        self.cells.gather(self.level, &chunks);
        self.cells.extend_sides(world);
        self.mesher.mesh(&self.cells, table, own, &mut self.mesh);
        &self.mesh
    }
}
