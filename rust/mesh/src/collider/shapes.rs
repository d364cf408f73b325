//! The exposed faces of blocks that do not collide as cubes.

use glam::{IVec3, Vec3};
use quarry_voxel::{BlockModel, CellBox, SHAPE_STEPS, SIDES};

use super::{CollisionGrid, Triangle};

/// Visits the triangles of the models in a box of cells that no neighbour covers, relative to `origin`.
/// `model_at` gives the models that count.
pub fn faces<'a>(
    grid: &CollisionGrid,
    model_at: impl Fn(IVec3) -> Option<&'a BlockModel>,
    cells: CellBox,
    origin: IVec3,
    mut visit: impl FnMut(Triangle),
) {
    if !grid.has_models() {
        return;
    }
    cells.each(|cell| {
        let Some(surface) = model_at(cell).map(|model| &model.collider) else { return };
        let corner = (cell - origin).as_vec3();
        let place = |steps: IVec3| -> Vec3 { corner + steps.as_vec3() / SHAPE_STEPS as f32 };
        let mut add = |face: usize| {
            surface.faces()[face].triangles().for_each(|triangle| visit(triangle.map(place)));
        };
        surface.inner().for_each(&mut add);
        for (side, step) in SIDES.into_iter().enumerate() {
            if surface.on_side(side).is_empty() || grid.get(cell + step).is_cube {
                continue;
            }
            let cover = model_at(cell + step).map(|model| model.collider.outline(side ^ 1));
            for (number, face) in surface.on_side(side).enumerate() {
                if !cover.is_some_and(|cover| cover.covers(surface.outline(side), number)) {
                    add(face);
                }
            }
        }
    });
}
