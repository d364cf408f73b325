//! The collidable triangles of any cells, for baking navigation.

use glam::DVec3;
use quarry_mesh::collider;
use quarry_voxel::{CHUNK, CellBox};

use crate::{MAX_BULK_CELLS, Staged, TooLarge, World};

/// The most triangles that [`World::faces`] gives.
const MAX_TRIANGLES: u64 = 1 << 22;

impl<M: Staged> World<M> {
    /// Visits the collidable faces of those of some cells that are cubes, and the ground in the marched
    /// cubes that overlap them. Each is clockwise from the front.
    pub fn faces(
        &mut self,
        cells: CellBox,
        mut visit: impl FnMut([DVec3; 3]),
    ) -> Result<(), TooLarge> {
        let (cells, mut triangles, mut count) = (cells.intersection(self.bounds()), Vec::new(), 0);
        self.check_size(cells, MAX_BULK_CELLS)?;
        let (cubes, grid) = (quarry_mesh::cubes_near(cells), &mut self.pool.bench().grid);
        for chunk in cubes.chunks().iter() {
            let (part, origin) = (cubes.intersection(CellBox::of_chunk(chunk)), chunk * CHUNK);
            self.store.gather(grid, collider::cells_read(part));
            collider::cubes(grid, part.intersection(cells), origin, &mut triangles);
            grid.ground(part, origin, |triangle| triangles.push(triangle));
            count += triangles.len() as u64;
            if count > MAX_TRIANGLES {
                return Err(TooLarge::Triangles(MAX_TRIANGLES));
            }
            triangles
                .drain(..)
                .for_each(|it| visit(it.map(|point| origin.as_dvec3() + point.as_dvec3())));
        }
        Ok(())
    }
}
