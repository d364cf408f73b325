//! The triangles that are drawn for some cells, for whoever needs their shape.

use glam::DVec3;
use quarry_mesh::cubes_near;
use quarry_voxel::{CHUNK, CellBox};

use crate::style::Layers;
use crate::{MAX_BULK_CELLS, Staged, TooLarge, World};

/// The most triangles in one answer.
const MAX_TRIANGLES: u64 = 1 << 22;

impl<M: Staged> World<M> {
    /// Visits the faces of those of some cells that are cubes, and the ground in the marched cubes
    /// that overlap them. Each is clockwise from the front.
    pub fn faces(
        &mut self,
        cells: CellBox,
        mut visit: impl FnMut([DVec3; 3]),
    ) -> Result<(), TooLarge> {
        let (cells, style, mut count) = (cells.intersection(self.bounds()), self.style(), 0);
        TooLarge::check(cells.volume(), MAX_BULK_CELLS)?;
        for chunk in cubes_near(cells).chunks().iter() {
            let (bench, origin) = (self.pool.bench(), (chunk * CHUNK).as_dvec3());
            bench.mesh_within(&self.store.snapshot(chunk), style, Layers::BOTH, cells);
            for surface in bench.meshes().into_iter().flat_map(|mesh| mesh.surfaces()) {
                count += surface.triangles as u64;
                if count > MAX_TRIANGLES {
                    return Err(TooLarge::Triangles(MAX_TRIANGLES));
                }
                for triangle in surface.indices() {
                    visit(triangle.map(|vertex| origin + surface.position(vertex).as_dvec3()));
                }
            }
        }
        Ok(())
    }
}
