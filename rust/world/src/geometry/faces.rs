//! The collidable triangles of any cells, for baking navigation.

use glam::DVec3;
use quarry_mesh::collider::{self, CollisionGrid};
use quarry_voxel::{CHUNK, CellBox, MAX_BULK_CELLS};

use crate::map::{Map, TooLarge};

/// The most triangles that [`faces`] gives.
const MAX_TRIANGLES: u64 = 1 << 22;

/// Visits the collidable faces of the cubes and shapes in a box, and the ground in the marched cubes that overlap
/// it. Each triangle is clockwise from the front.
pub fn faces(map: &mut Map, cells: CellBox, visit: impl FnMut([DVec3; 3])) -> Result<(), TooLarge> {
    let cells = cells.intersection(map.bounds());
    map.check_size(cells, MAX_BULK_CELLS)?;
    visit_faces(cells, |grid, part| map.gather(grid, collider::cells_read(part)), visit)
}

/// Does the same for a box in the world, given a function that copies into a grid the cells that a part of it
/// [reads](collider::cells_read).
pub fn visit_faces(
    cells: CellBox,
    mut gather: impl FnMut(&mut CollisionGrid, CellBox),
    mut visit: impl FnMut([DVec3; 3]),
) -> Result<(), TooLarge> {
    let cubes = quarry_mesh::cubes_near(cells);
    let mut grid = CollisionGrid::default();
    let mut triangles = Vec::new();
    let mut count = 0;
    for chunk in cubes.chunks().iter() {
        let part = cubes.intersection(CellBox::of_chunk(chunk));
        let origin = chunk * CHUNK;
        gather(&mut grid, part);
        collider::blocks(&grid, part.intersection(cells), origin, &mut triangles);
        grid.ground(part, origin, |triangle| triangles.push(triangle));
        count += triangles.len() as u64;
        if count > MAX_TRIANGLES {
            return Err(TooLarge::Triangles(MAX_TRIANGLES));
        }
        for triangle in triangles.drain(..) {
            visit(triangle.map(|point| origin.as_dvec3() + point.as_dvec3()));
        }
    }
    Ok(())
}
