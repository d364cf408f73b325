//! Meshes and colliders as values, and making them from a snapshot of the cells on any thread.

mod faces;
mod layers;
mod octant;
mod scratch;
mod sections;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::IVec3;
use quarry_mesh::MeshView;
use quarry_voxel::CellBox;

pub use faces::faces;
pub(crate) use faces::visit_faces;
pub use layers::{Layer, Layers};
pub use octant::{OctantBuilder, OctantMeshes, OctantParts};
pub use scratch::{Borders, ChunkMeshes, MeshExtras, MeshLight, MeshOptions, WorkerScratch};
pub use sections::{SECTION, SectionCollider, SectionOptions, SectionRequest, Sections};

/// Whether meshes are hashed, so that they can be audited against a rebuild.
pub const HASHES_MESHES: bool = cfg!(any(test, debug_assertions));

/// A mesh in the form that the renderer takes.
///
/// The thread that meshed it copies it into that form, while the bytes are still in its cache. The
/// copy is fresh memory, whose page faults would otherwise take most of a frame's budget.
pub trait Staged: Send + 'static {
    /// Copies a mesh, which may be empty.
    fn stage(mesh: MeshView) -> Self;
}

/// What is remembered of a mesh after it has gone to the renderer.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct MeshSummary {
    pub surfaces: usize,
    pub triangles: usize,
    pub bytes: usize,
    /// Zero unless [`HASHES_MESHES`].
    hash: u64,
}

impl MeshSummary {
    pub fn of(mesh: MeshView) -> Self {
        let hash =
            |sum, bytes| BuildHasherDefault::<DefaultHasher>::default().hash_one((sum, bytes));
        Self {
            surfaces: mesh.surfaces().count(),
            triangles: mesh.triangles(),
            bytes: mesh.bytes(),
            hash: if HASHES_MESHES { mesh.streams().fold(0, hash) } else { 0 },
        }
    }
}

/// Sums over some meshes.
#[derive(Clone, Copy, Default)]
pub struct MeshTotals {
    /// How many meshes have anything to draw.
    pub meshes: usize,
    pub triangles: usize,
    pub bytes: usize,
}

impl MeshTotals {
    pub fn add(&mut self, meshes: &[MeshSummary]) {
        for mesh in meshes {
            self.meshes += usize::from(mesh.surfaces > 0);
            self.triangles += mesh.triangles;
            self.bytes += mesh.bytes;
        }
    }

    pub fn subtract(&mut self, meshes: &[MeshSummary]) {
        for mesh in meshes {
            self.meshes -= usize::from(mesh.surfaces > 0);
            self.triangles -= mesh.triangles;
            self.bytes -= mesh.bytes;
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            meshes: self.meshes + other.meshes,
            triangles: self.triangles + other.triangles,
            bytes: self.bytes + other.bytes,
        }
    }
}

/// The meshes and collision boxes of a piece that has left the world, in the world's cells.
pub struct Debris<M> {
    /// The box around the piece.
    pub bounds: CellBox,
    /// Each mesh, with the corner that it is measured from.
    pub meshes: Vec<(IVec3, M)>,
    /// Boxes within the piece's cells that collide whole. They fill those unless that would take too many.
    pub boxes: Vec<CellBox>,
    /// The boxes of the piece's shaped blocks, in [steps](quarry_voxel::SHAPE_STEPS) from the first cell of `bounds`.
    pub shape_boxes: Vec<CellBox>,
    /// The chunks that it was made from, which have no solid cell but its own.
    pub chunks: Vec<(IVec3, quarry_voxel::Chunk)>,
}
