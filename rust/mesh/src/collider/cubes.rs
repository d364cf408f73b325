//! The bare faces of cubes, merged whatever their type.

use glam::IVec3;
use quarry_voxel::{CellBox, SIDE};

use super::{Triangle, Vicinity};

/// Adds the faces that look one way, of a box of up to 32 cells a side.
pub fn faces(
    vicinity: &Vicinity,
    cells: CellBox,
    normal: IVec3,
    origin: IVec3,
    out: &mut Vec<Triangle>,
) {
    if !vicinity.has_cubes() || cells.is_empty() {
        return;
    }
    let n = normal.abs().max_position();
    let ([u, v], size) = ([[2, 1], [0, 2], [0, 1]][n], cells.size());
    let [along_u, along_v, along_n] = [u, v, n].map(|axis| IVec3::AXES[axis]);
    for layer in 0..size[n] {
        let (first, mut rows) = (cells.min + along_n * layer, [0_u64; SIDE + 1]);
        for (j, row) in (0..size[v]).zip(&mut rows) {
            for i in 0..size[u] {
                let cell = first + along_u * i + along_v * j;
                let is_bare = vicinity.get(cell).is_cube && !vicinity.get(cell + normal).is_cube;
                *row |= u64::from(is_bare) << i;
            }
        }
        for j in 0..size[v] as usize {
            while rows[j] != 0 {
                let start = rows[j].trailing_zeros();
                let width = (rows[j] >> start).trailing_ones();
                let run = ((1 << width) - 1) << start;
                let height = rows[j..].iter().take_while(|&&row| row & run == run).count();
                rows[j..j + height].iter_mut().for_each(|row| *row &= !run);
                let low = first - origin
                    + normal.max(IVec3::ZERO)
                    + along_u * start as i32
                    + along_v * j as i32;
                out.extend(rectangle(
                    low,
                    low + along_u * width as i32 + along_v * height as i32,
                    normal,
                ));
            }
        }
    }
}

/// The two triangles between opposite corners, which lie in a plane of the grid.
pub fn rectangle(low: IVec3, high: IVec3, normal: IVec3) -> [Triangle; 2] {
    let n = normal.abs().max_position();
    let [b, d] = [1, 2].map(|step| low + (high - low) * IVec3::AXES[(n + step) % 3]);
    let (b, d) = if normal[n] > 0 { (d, b) } else { (b, d) };
    [[low, b, high], [low, high, d]].map(|triangle| triangle.map(|corner| corner.as_vec3()))
}
