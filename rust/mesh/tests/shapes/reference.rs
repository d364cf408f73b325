//! Which faces of a chunk are drawn, found by testing sample points of each against its neighbour's triangles.

use glam::{DVec3, IVec3};
use quarry_voxel::{
    AIR, BlockModel, BlockShape, BlockTable, CellBox, Connections, Face, Orientation,
};
use quarry_voxel::{Placed, SHAPE_STEPS, SIDES, Transparency, TypeId};

/// Sample points along each edge of a triangle.
const SAMPLES: i32 = 48;

/// A drawn quad of a shape: its type, and its corners in steps from the chunk's corner.
pub type ShapeQuad = (TypeId, [[i32; 3]; 4]);
/// A drawn face of a cube: its cell, its side, its type and its orientation.
pub type CubeFace = ([i32; 3], usize, TypeId, u8);

/// Returns the faces of the cubes and the quads of the shapes in some cells that are not hidden, sorted.
pub fn visible(
    block_at: &dyn Fn(IVec3) -> Placed,
    table: &BlockTable,
    cells: CellBox,
) -> (Vec<CubeFace>, Vec<ShapeQuad>) {
    let cube =
        BlockModel::new(&BlockShape::Cube, &[], Orientation::UPRIGHT, Connections::default());
    let faces_at = |cell: IVec3| match block_at(cell) {
        Placed { type_id: AIR, .. } => &[],
        block => {
            table.model(block, |step| block_at(cell + step)).map_or(&cube, |it| it).drawn.faces()
        }
    };
    let mut cubes = Vec::new();
    let mut shapes = Vec::new();
    for cell in cells.iter() {
        let Placed { type_id, orientation } = block_at(cell);
        for face in faces_at(cell) {
            let side = side_of(face);
            let is_hidden = side.is_some_and(|side| {
                let other = block_at(cell + SIDES[side]).type_id;
                (other == type_id || table.transparency(other) == Transparency::Opaque)
                    && is_covered(face, side, faces_at(cell + SIDES[side]))
            });
            if is_hidden {
                continue;
            } else if table.is_shaped(type_id) {
                shapes.push((
                    type_id,
                    face.vertices.map(|it| (cell * SHAPE_STEPS + it.position).into()),
                ));
            } else {
                cubes.push((cell.into(), side.unwrap(), type_id, orientation.index()));
            }
        }
    }
    cubes.sort_unstable();
    shapes.sort_unstable();
    (cubes, shapes)
}

fn side_of(face: &Face) -> Option<usize> {
    let [a, b, c, _] = face.vertices.map(|it| it.position);
    let normal = (c - a).cross(b - a).signum();
    let center = IVec3::splat(SHAPE_STEPS / 2);
    SIDES.iter().position(|&side| side == normal && (a - center).dot(side) == SHAPE_STEPS / 2)
}

fn is_covered(face: &Face, side: usize, others: &[Face]) -> bool {
    let covers = others.iter().filter(|it| side_of(it) == Some(side ^ 1)).flat_map(Face::triangles);
    let covers =
        Vec::from_iter(covers.map(|it| it.map(|at| (at + SIDES[side] * SHAPE_STEPS).as_dvec3())));
    let holds = |[a, b, c]: [DVec3; 3], point: DVec3| {
        let normal = (b - a).cross(c - a);
        [[a, b], [b, c], [c, a]].iter().all(|&[p, q]| (q - p).cross(point - p).dot(normal) >= -1e-3)
    };
    face.triangles().all(|triangle| {
        let [a, b, c] = triangle.map(|it| it.as_dvec3());
        let mut grid =
            (0..=SAMPLES).flat_map(|i| (0..=SAMPLES - i).map(move |j| [i, j].map(f64::from)));
        grid.all(|[i, j]| {
            let point = a + ((b - a) * i + (c - a) * j) / f64::from(SAMPLES);
            covers.iter().any(|&cover| holds(cover, point))
        })
    })
}

/// Returns the light from 0 to 255 at a point of a face that looks towards `normal`, from the opaque cubes
/// around the cell `front`. The point is in cells from the corner of the face's own cell.
pub fn light(is_opaque: &dyn Fn(IVec3) -> bool, front: IVec3, normal: IVec3, point: DVec3) -> f64 {
    let axis = normal.abs().max_position();
    let [u, v] = [1, 2].map(|step| (axis + step) % 3);
    let corner = |(right, up): (i32, i32)| {
        let [along_u, along_v] = [IVec3::AXES[u] * right, IVec3::AXES[v] * up];
        let [a, b, c] = [along_u, along_v, along_u + along_v].map(|it| is_opaque(front + it));
        let darkness = if a && b { 3 } else { i32::from(a) + i32::from(b) + i32::from(c) };
        let share = |sign: i32, at: f64| if sign > 0 { at } else { 1.0 - at };
        f64::from(255 - 85 * darkness) * share(right, point[u]) * share(up, point[v])
    };
    [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(corner).iter().sum()
}
