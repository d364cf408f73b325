//! The light on the faces of cubes, and which of those may merge: only faces whose corners are all alike.
//!
//! Most faces have nothing but full daylight around them, or nothing but darkness. Masks tell those
//! apart, and only the other, *uneven* ones are looked at one by one.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x16};
use quarry_light::{FIELD_STRIDES, FieldBits, LightField, VertexLight};
use quarry_voxel::SIDE;

use super::faces::face_light;
use crate::blocky::{Direction, transpose};
use crate::{PADDED, POSITION_STEPS, Stride};

/// A set of the chunk's cells, as `[n][v]` for the normals along each axis.
type AxisBits = [[[u32; SIDE]; SIDE]; 3];

/// The rows that are compared at once.
const LANES: usize = 16;

/// The working memory for lighting cubes.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct CubeLights {
    /// The cells that touch both lit cells and cells that are not in plain daylight.
    uneven: AxisBits,
    /// The cells that touch lit cells. Those that are not uneven are in plain daylight.
    lit: AxisBits,
    /// For the layer that is being compared, each row's uneven faces and lit ones, after a row of none.
    uneven_faces: [u32; SIDE + 1],
    lit_faces: [u32; SIDE + 1],
    /// The corners of the last uneven face at each `u`, after one that is never compared.
    last_corners: [[u32; 4]; SIDE + 1],
}

impl CubeLights {
    /// Classifies the chunk's cells, for a field that is not dark.
    #[inline(always)]
    pub fn classify(&mut self, field: &LightField) {
        let [lit, uneven] = [&mut self.lit, &mut self.uneven];
        touching(field.lit(), &mut lit[1]);
        touching(field.not_day(), &mut uneven[1]);
        uneven[1]
            .as_flattened_mut()
            .iter_mut()
            .zip(lit[1].as_flattened())
            .for_each(|(row, lit)| *row &= lit);
        for [along_x, along_y, along_z] in [lit, uneven] {
            for (y, layer) in along_y.iter().enumerate() {
                layer.iter().enumerate().for_each(|(z, &row)| along_z[z][y] = row);
            }
            *along_x = *along_z;
            transpose(along_x, |mask| mask as u32);
        }
    }

    /// Compares the faces in the rows from `row` on, which must come in order. Returns those that have the
    /// light of the face at `u - 1`, and those that have the light of the face at `v - 1`.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &mut self,
        field: &LightField,
        direction: &Direction,
        stride: Stride,
        row: usize,
        faces: u32x16<S>,
    ) -> [u32x16<S>; 2] {
        let simd = faces.token();
        let (n, first) = (row / SIDE, row % SIDE);
        let uneven = load(simd, &self.uneven[direction.n][n], first) & faces;
        uneven.store_slice(&mut self.uneven_faces[first + 1..][..LANES]);
        load(simd, &self.lit[direction.n][n], first)
            .store_slice(&mut self.lit_faces[first + 1..][..LANES]);
        let mut equal_u = [0; LANES];
        let mut equal_v = [0; LANES];
        let mut rows = uneven.simd_ne(0).to_bitmask();
        while rows != 0 {
            let lane = rows.trailing_zeros() as usize % LANES;
            rows &= rows - 1;
            [equal_u[lane], equal_v[lane]] =
                self.compare_row(field, direction, stride, n, first + lane);
        }
        let [uneven, uneven_before] =
            [load(simd, &self.uneven_faces, first + 1), load(simd, &self.uneven_faces, first)];
        let [lit, lit_before] =
            [load(simd, &self.lit_faces, first + 1), load(simd, &self.lit_faces, first)];
        [
            same(uneven, uneven << 1, lit ^ lit << 1, u32x16::load_array(simd, equal_u)),
            same(uneven, uneven_before, lit ^ lit_before, u32x16::load_array(simd, equal_v)),
        ]
    }

    /// Lights the uneven faces of a row, and counts those that turn out plain as such. Returns those that
    /// equal the last uneven face before them along `u`, and along `v`.
    #[inline(always)]
    fn compare_row(
        &mut self,
        field: &LightField,
        direction: &Direction,
        stride: Stride,
        n: usize,
        v: usize,
    ) -> [u32; 2] {
        let mut pending = self.uneven_faces[v + 1];
        let [mut day, mut dark, mut equal_u, mut equal_v] = [0; 4];
        while pending != 0 {
            let u = pending.trailing_zeros() as usize % SIDE;
            pending &= pending - 1;
            let own = face_light(field, front_of(direction, [u, v, n]), direction, stride)
                .map(|light| light.0);
            day |= u32::from(own == [VertexLight::DAY.0; 4]) << u;
            dark |= u32::from(own == [VertexLight::DARK.0; 4]) << u;
            equal_u |= u32::from(own == self.last_corners[u]) << u;
            equal_v |= u32::from(own == self.last_corners[u + 1]) << u;
            self.last_corners[u + 1] = own;
        }
        self.uneven_faces[v + 1] &= !(day | dark);
        self.lit_faces[v + 1] &= !dark;
        [equal_u, equal_v]
    }

    /// Adds the light of each vertex of some quads. Merged faces are lit alike, so any one of them will do.
    #[inline(always)]
    pub fn light_quads(
        &self,
        field: &LightField,
        direction: &Direction,
        stride: Stride,
        positions: &[[u16; 16]],
        lights: &mut Vec<VertexLight>,
    ) {
        let first = lights.len();
        lights.resize(first + 4 * positions.len(), VertexLight::DARK);
        if field.is_dark() {
            return;
        }
        let [u_axis, v_axis, n_axis] = [direction.u, direction.v, direction.n].map(|axis| axis % 4);
        for (position, lights) in positions.iter().zip(lights[first..].as_chunks_mut::<4>().0) {
            let low_u = position[u_axis].min(position[8 + u_axis]);
            let low_v = position[v_axis].min(position[8 + v_axis]);
            let plane = position[n_axis] - u16::from(direction.positive) * POSITION_STEPS;
            let [u, v, n] =
                [low_u, low_v, plane].map(|steps| usize::from(steps / POSITION_STEPS) % SIDE);
            if self.uneven[direction.n][n][v] >> u & 1 == 0 {
                *lights =
                    [VertexLight(VertexLight::DAY.0 * (self.lit[direction.n][n][v] >> u & 1)); 4];
                continue;
            }
            let corners = face_light(field, front_of(direction, [u, v, n]), direction, stride);
            for (vertex, light) in position.as_chunks::<4>().0.iter().zip(lights) {
                *light = corners[usize::from(vertex[u_axis] != low_u)
                    + 2 * usize::from(vertex[v_axis] != low_v)];
            }
        }
    }
}

/// Returns the index in the field of the cell that a face looks into.
#[inline(always)]
fn front_of(direction: &Direction, [u, v, n]: [usize; 3]) -> usize {
    (u + 1) * FIELD_STRIDES[direction.u]
        + (v + 1) * FIELD_STRIDES[direction.v]
        + direction.front_of(n) * FIELD_STRIDES[direction.n]
}

/// Returns the faces that have their neighbour's light: both are uneven and `equal`, or both are plain and of one kind.
#[inline(always)]
fn same<S: Simd>(
    uneven: u32x16<S>,
    other_uneven: u32x16<S>,
    unlike: u32x16<S>,
    equal: u32x16<S>,
) -> u32x16<S> {
    uneven & other_uneven & equal | !(uneven | other_uneven | unlike)
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[u32], first: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &rows[first..first + LANES])
}

/// Finds the chunk's cells that are in a set or touch one that is, if only at a corner.
#[inline(always)]
fn touching(set: &FieldBits, cells: &mut [[u32; SIDE]; SIDE]) {
    for (layers, cells) in set.windows(3).zip(cells) {
        let mut rows = [0; PADDED];
        for (z, row) in rows.iter_mut().enumerate() {
            let any = layers[0][z] | layers[1][z] | layers[2][z];
            *row = (any | any >> 1 | any >> 2) as u32;
        }
        for (z, cells) in cells.iter_mut().enumerate() {
            *cells = rows[z] | rows[z + 1] | rows[z + 2];
        }
    }
}
