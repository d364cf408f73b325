//! The marching cubes mesher.
//!
//! Densities sit at the centres of cells, so a *cube* reaches from the centre of the cell that names
//! it to that of the next on each axis. A chunk owns the cubes of its cells. There are three steps:
//!
//! 1. [`find`] lists the cubes that the ground passes through, and the edges that it crosses.
//! 2. [`vertices`] makes the vertex of each edge.
//! 3. [`triangles`] joins the vertices as each cube's [`patch`] says.
//!
//! [`march`] does the same for one cube, with the same tables and the same rounding.

mod field;
mod find;
mod march;
mod mesh;
mod patch;
mod triangles;
mod vertices;

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox};

pub use field::{FIELD, Field};
pub use march::{Marched, Point, Sample, march};
pub(crate) use march::{ROUNDER, crossing};
pub use mesh::GroundMesh;
pub(crate) use mesh::pure;
pub use patch::CORNERS;
pub(crate) use vertices::{HALF_TURN, frame_axis, frame_normal, position};

/// Returns the cubes that overlap a box of cells.
pub fn cubes_near(cells: CellBox) -> CellBox {
    cells.grown(1).intersection(CellBox::new(cells.min - 1, cells.max))
}

/// Returns the cubes whose vertices depend on a box of cells. A normal reads a cell beyond each corner.
pub fn cubes_reading(cells: CellBox) -> CellBox {
    cubes_near(cells).grown(1)
}

/// The working memory of the smooth mesher. Keep one for each thread.
pub struct SmoothMesher {
    level: Level,
    crossings: Box<find::Crossings>,
    welds: Box<vertices::Welds>,
    mixed: Box<triangles::MixedCubes>,
}

impl SmoothMesher {
    /// Creates a mesher that runs at this SIMD level. Every level gives the same bytes.
    pub fn new(level: Level) -> Self {
        use bytemuck::zeroed_box;
        Self { level, crossings: zeroed_box(), welds: zeroed_box(), mixed: zeroed_box() }
    }

    /// Replaces `mesh` with the ground in each of `cubes` that the chunk owns. `cubes` and `world` are
    /// relative to the chunk's corner.
    ///
    /// The ground ends at the world's sides, so a chunk there also owns the cubes that straddle one. A
    /// vertex depends only on the samples around its edge, so its copies in two chunks are the same to
    /// the bit. Nothing is allocated once `mesh` has held as much.
    pub fn mesh(&mut self, field: &Field, cubes: CellBox, world: CellBox, mesh: &mut GroundMesh) {
        mesh.clear();
        let inner = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        let straddling = IVec3::from(inner.min.cmpeq(world.min)).with_y(0);
        let cubes = cubes.intersection(CellBox::new(inner.min - straddling, inner.max));
        if inner.is_empty() || cubes.is_empty() {
            return;
        }
        let Self { level, crossings, welds, mixed } = self;
        let field = &*field.0;
        dispatch!(*level, simd => crossings.search(simd, field, cubes));
        if crossings.cubes.as_slice().is_empty() {
            return;
        }
        let [x, y, z] = crossings.edges.each_ref().map(find::Sites::as_slice);
        mesh.vertices.reserve(x.len() + y.len() + z.len() + vertices::BATCH);
        dispatch!(*level, _ => vertices::add::<0>(field, x, welds, &mut mesh.vertices));
        dispatch!(*level, _ => vertices::add::<1>(field, y, welds, &mut mesh.vertices));
        dispatch!(*level, _ => vertices::add::<2>(field, z, welds, &mut mesh.vertices));
        let cubes = crossings.cubes.as_slice();
        dispatch!(*level, simd => triangles::add(simd, field, cubes, welds, mixed, mesh));
        let room = CellBox::sized(IVec3::ZERO, IVec3::splat(CHUNK + 1));
        let limits = CellBox::new(world.min, world.max.with_y(CHUNK + 1)).intersection(room);
        dispatch!(*level, _ => mesh.finish(limits));
    }
}
