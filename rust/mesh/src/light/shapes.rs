//! The light on shapes. A quad is lit as a cube's face in the same cell would be, between its four corners.

use glam::{IVec3, U16Vec3};
use quarry_light::{FIELD_STRIDES, LightField, VertexLight};
use quarry_voxel::{CHUNK, nearest_side};

use super::faces::face_light;
use crate::blocky::DIRECTIONS;
use crate::{POSITION_STEPS, Stride};

/// Adds the light of each vertex of some quads.
#[inline(always)]
pub fn light_shapes(
    field: &LightField,
    stride: Stride,
    positions: &[[u16; 16]],
    lights: &mut Vec<VertexLight>,
) {
    const STEPS: i32 = POSITION_STEPS as i32;
    if field.is_dark() {
        return lights.resize(4 * positions.len(), VertexLight::DARK);
    }
    for position in positions {
        let vertices = [0, 4, 8, 12].map(|at| U16Vec3::from_slice(&position[at..]).as_ivec3());
        let [a, b, c, _] = vertices;
        let direction = &DIRECTIONS[nearest_side((c - a).cross(b - a).as_vec3())];
        // A quad on a side of its cell looks into the next.
        let mut ahead = (a + b + c) / 3;
        ahead[direction.n] -= i32::from(!direction.positive);
        let mut cell = (ahead / STEPS).clamp(IVec3::ZERO, IVec3::splat(CHUNK - 1));
        cell[direction.n] = ahead[direction.n].div_euclid(STEPS);
        let front = (cell + 1).as_usizevec3().dot(FIELD_STRIDES.into());
        let corners = face_light(field, front, direction, stride);
        if corners == [corners[0]; 4] {
            lights.extend(corners);
            continue;
        }
        lights.extend(vertices.map(|vertex| {
            let weights =
                (vertex - cell * STEPS).clamp(IVec3::ZERO, IVec3::splat(STEPS)).as_uvec3()
                    * VertexLight::WHOLE
                    / STEPS as u32;
            let [near, far] =
                [0, 2].map(|row| corners[row].lerp(corners[row + 1], weights[direction.u]));
            near.lerp(far, weights[direction.v])
        }));
    }
}
