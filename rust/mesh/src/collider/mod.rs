//! What things collide with: the drawn surface, less the types that are not collidable.

mod cubes;
mod grid;
mod shapes;

use glam::{IVec3, Vec3};
use quarry_voxel::CellBox;

use crate::Point;
pub use grid::{CollisionGrid, Matter};

/// A triangle's corners in cells, clockwise from the front.
pub type Triangle = [Vec3; 3];

/// Returns the cells that [`surface`] and [`skirts`] read for a box of cells.
pub fn cells_read(cells: CellBox) -> CellBox {
    CellBox::new(cells.min - 1, cells.max + 2)
}

/// Adds the surface of a box of cells: their blocks' exposed faces, and the ground in the marched cubes
/// that they own. Triangles are relative to `origin`.
pub fn surface(grid: &CollisionGrid, cells: CellBox, origin: IVec3, out: &mut Vec<Triangle>) {
    let world = grid.world();
    let cells = cells.intersection(grid.world());
    if cells.is_empty() || grid.is_plain() {
        return;
    }
    blocks(grid, cells, origin, out);
    let straddling = IVec3::from(cells.min.cmpeq(world.min)).with_y(0);
    grid.ground(CellBox::new(cells.min - straddling, cells.max), origin, |it| out.push(it));
}

/// Adds only the exposed faces of cubes and shapes, for a box of up to 32 cells a side.
pub fn blocks(grid: &CollisionGrid, cells: CellBox, origin: IVec3, out: &mut Vec<Triangle>) {
    let normals = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];
    cubes::faces(grid, cells, &normals, origin, out);
    shapes::faces(grid, |cell| grid.model(cell), cells, origin, |triangle| out.push(triangle));
}

/// Visits the triangles of the fences and panes in a box of cells that have no cube on top. Each is relative to its
/// cell, which is given too.
pub fn barriers(grid: &CollisionGrid, cells: CellBox, mut visit: impl FnMut(IVec3, Triangle)) {
    if grid.has_models() { cells } else { CellBox::EMPTY }.each(|cell| {
        if grid.is_barrier(cell) && !grid.get(cell + IVec3::Y).is_cube {
            let only_this = CellBox::sized(cell, IVec3::ONE);
            shapes::faces(grid, |it| grid.model(it), only_this, cell, |it| visit(cell, it));
        }
    });
}

/// Adds the floors that lie just beyond the sides of a box of cells, in the given directions, bent down by
/// `sink` cells at their far end.
///
/// A body rests a little way into a floor, and would catch on the open edge of the next collider. On a
/// skirt it slides up instead.
pub fn skirts(
    grid: &CollisionGrid,
    (cells, sides): (CellBox, impl Iterator<Item = IVec3>),
    origin: IVec3,
    sink: f32,
    out: &mut Vec<Triangle>,
) {
    for side in sides {
        let axis = side.abs().max_position();
        let first = out.len();
        let border = if side[axis] > 0 { cells.max[axis] } else { cells.min[axis] };
        let mut beyond = cells;
        beyond.min[axis] = border + side[axis].min(0);
        beyond.max[axis] = border + side[axis].max(0);
        let beyond = beyond.intersection(grid.world());
        let border = (border - origin[axis]) as f32;
        let bend = |triangles: &mut [Triangle], border: f32| {
            for point in triangles.as_flattened_mut() {
                point.y -= sink * (point[axis] - border).abs();
            }
        };
        let is_floor = |[a, b, c]: Triangle| (c - a).cross(b - a).normalize().y > 0.5;
        cubes::faces(grid, beyond, &[IVec3::Y], origin, out);
        // A fence's shape depends on cells that are too far from this box to invalidate it.
        let model_at = |cell| grid.fixed_model(cell);
        shapes::faces(grid, model_at, beyond, origin, |it| out.extend(is_floor(it).then_some(it)));
        bend(&mut out[first..], border);
        let first = out.len();
        grid.ground(beyond, origin, |it| out.extend(is_floor(it).then_some(it)));
        bend(&mut out[first..], border + 0.5);
    }
}

/// Adds the parts of the invisible walls around a world that a box of cells touches. They have no top.
pub fn walls(world: CellBox, cells: CellBox, origin: IVec3, out: &mut Vec<Triangle>) {
    let within = cells.intersection(CellBox::new(world.min, world.max.with_y(i32::MAX)));
    for inwards in [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z] {
        let axis = inwards.abs().max_position();
        let side =
            |cells: CellBox| if inwards[axis] > 0 { cells.min[axis] } else { cells.max[axis] };
        if !within.is_empty() && side(within) == side(world) {
            let mut low = within.min - origin;
            let mut high = within.max - origin;
            low[axis] = side(world) - origin[axis];
            high[axis] = side(world) - origin[axis];
            out.extend(cubes::rectangle(low, high, inwards));
        }
    }
}

impl CollisionGrid {
    /// Visits the triangles of marched cubes, relative to `origin`. They end at the world's sides.
    pub fn ground(&self, cubes: CellBox, origin: IVec3, mut visit: impl FnMut(Triangle)) {
        let world = self.world();
        let cubes = cubes.intersection(CellBox::new(world.min - IVec3::new(1, 0, 1), world.max));
        let [low, high] = [world.min, world.max + IVec3::Y].map(|end| (end - origin).as_vec3());
        self.march(cubes, |cube, marched| {
            let first = (cube - origin).as_vec3() + 0.5;
            let position = |point: Point| (first + point.position()).max(low).min(high);
            marched
                .triangles()
                .for_each(|[a, b, c]| visit([position(a), position(b), position(c)]));
        });
    }
}
