//! The exposed faces of cubes, merged whatever their type.

use glam::{IVec2, IVec3};
use quarry_voxel::{CellBox, SIDE};

use super::{CollisionGrid, Triangle};

/// Adds the exposed faces that have one of the `normals`, for a box of up to 32 cells a side.
pub fn faces(
    grid: &CollisionGrid,
    cells: CellBox,
    normals: &[IVec3],
    origin: IVec3,
    out: &mut Vec<Triangle>,
) {
    if !grid.has_cubes() || cells.is_empty() {
        return;
    }
    let size = cells.size();
    let around = cells.grown(1);
    let mut cubes = Vec::with_capacity((around.size().y * around.size().z) as usize);
    CellBox { max: around.max.with_x(around.min.x + 1), ..around }
        .each(|first| cubes.push(grid.cube_bits(first, size.x + 2)));
    // The cube bits of the box's row at `at.y` and `at.z`, from `at.x` on.
    let row = |at: IVec3| cubes[((at.y + 1) * (size.z + 2) + at.z + 1) as usize] >> (at.x + 1);
    for &normal in normals {
        let exposed = |y, z| {
            row(IVec3::new(0, y, z)) & !row(IVec3::new(0, y, z) + normal) & ((1 << size.x) - 1)
        };
        let n = normal.abs().max_position();
        let [u, v] = [[2, 1], [0, 2], [0, 1]][n];
        // As `[n][v]`, with a bit for each u.
        let mut layers = [[0_u32; SIDE]; SIDE];
        let mut nonempty = 0_u32;
        CellBox { min: IVec3::ZERO, max: size.with_x(1) }.each(|at| {
            let mut bits = exposed(at.y, at.z) as u32;
            if n != 0 {
                layers[at[n] as usize][at[v] as usize] = bits;
                nonempty |= u32::from(bits != 0) << at[n];
                return;
            }
            nonempty |= bits;
            while bits != 0 {
                layers[bits.trailing_zeros() as usize][at.y as usize] |= 1 << at.z;
                bits &= bits - 1;
            }
        });
        for layer in (0..size[n]).filter(|layer| nonempty >> layer & 1 == 1) {
            let first = cells.min - origin + normal.max(IVec3::ZERO) + IVec3::AXES[n] * layer;
            let position = |at: IVec2| first + IVec3::AXES[u] * at.x + IVec3::AXES[v] * at.y;
            merge(&mut layers[layer as usize][..size[v] as usize], |low, high| {
                out.extend(rectangle(position(low), position(high), normal))
            });
        }
    }
}

/// Takes all bits out of the rows, in rectangles that are as wide and then as tall as they can be.
fn merge(rows: &mut [u32], mut visit: impl FnMut(IVec2, IVec2)) {
    for first in 0..rows.len() {
        while rows[first] != 0 {
            let start = rows[first].trailing_zeros();
            let width = (rows[first] >> start).trailing_ones();
            let run = u32::MAX >> (32 - width) << start;
            let height = rows[first..].iter().take_while(|&&row| row & run == run).count();
            rows[first..first + height].iter_mut().for_each(|row| *row &= !run);
            let low = IVec2::new(start as i32, first as i32);
            visit(low, low + IVec2::new(width as i32, height as i32));
        }
    }
}

/// Returns the two triangles between opposite corners, which lie in a plane of the grid.
pub fn rectangle(low: IVec3, high: IVec3, normal: IVec3) -> [Triangle; 2] {
    let n = normal.abs().max_position();
    let [b, d] = [1, 2].map(|step| low + (high - low) * IVec3::AXES[(n + step) % 3]);
    let (b, d) = if normal[n] > 0 { (d, b) } else { (b, d) };
    [[low, b, high], [low, high, d]].map(|triangle| triangle.map(|corner| corner.as_vec3()))
}
