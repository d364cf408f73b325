//! The light on smooth ground. A vertex lies on the edge between two cells, and has the light of the open one.

use quarry_light::{FIELD_STRIDES, LightField, VertexLight};

use crate::POSITION_STEPS;

/// Marks a vertex that has no open cell of its own. It is above the bits of any light.
const BORROWED: u32 = 1 << 31;

/// Adds the light of each vertex of some triangles.
#[inline(always)]
pub fn light_ground(
    field: &LightField,
    positions: &[[u16; 4]],
    triangles: &[[u32; 3]],
    lights: &mut Vec<VertexLight>,
) {
    lights.resize(positions.len(), VertexLight::DARK);
    if field.is_dark() {
        return;
    }
    let mut marks = 0;
    for (position, light) in positions.iter().zip(lights.iter_mut()) {
        let [mut first, mut step, mut axes] = [0; 3];
        for (&steps, stride) in position.iter().zip(FIELD_STRIDES) {
            let from_center = steps + POSITION_STEPS / 2;
            let is_between = usize::from(!from_center.is_multiple_of(POSITION_STEPS));
            first += usize::from(from_center / POSITION_STEPS) * stride;
            step += is_between * stride;
            axes += is_between;
        }
        let ends = field.cell(first) + field.cell(first + step);
        *light = if ends.is_open() && axes <= 1 { ends.mean() } else { VertexLight(BORROWED) };
        marks |= light.0;
    }
    if marks & BORROWED != 0 {
        borrow_from_triangles(triangles, lights);
    }
}

/// Gives each vertex that is inside a block or on no edge the greatest light of those that it shares a triangle with.
fn borrow_from_triangles(triangles: &[[u32; 3]], lights: &mut [VertexLight]) {
    for triangle in triangles.iter().map(|it| it.map(|vertex| vertex as usize)) {
        let corners = triangle.map(|vertex| lights[vertex]);
        if corners.iter().any(|light| light.0 & BORROWED != 0) {
            let brightest = corners.into_iter().fold(VertexLight::DARK, VertexLight::max);
            for vertex in triangle {
                if lights[vertex].0 & BORROWED != 0 {
                    lights[vertex].0 = brightest.0 | BORROWED;
                }
            }
        }
    }
    lights.iter_mut().for_each(|light| light.0 &= !BORROWED);
}
