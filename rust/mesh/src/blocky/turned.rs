//! Cubes that are turned. They merge only with others that are turned alike, and their orientation goes
//! to the shader, which turns their textures.

use fearless_simd::{prelude::*, u8x32};
use quarry_voxel::SIDE;

use super::direction::Direction;
use super::masks::{Masks, PaddedBits};
use super::padded::PaddedOrientations;
use super::quads::NewQuads;
use crate::POSITION_STEPS;

/// Returns whether any block of the chunk is turned, besides the shapes.
#[inline(always)]
pub fn has_turned_cubes<S: Simd>(
    simd: S,
    orientations: &PaddedOrientations,
    shaped: Option<&PaddedBits>,
) -> bool {
    let mut turned = 0;
    for y in 1..=SIDE {
        for z in 1..=SIDE {
            let upright = same(u8x32::splat(simd, 0), &orientations[y][z][1..=SIDE]);
            turned |= !(upright | shaped.map_or(0, |shaped| shaped[y][z] >> 1) as u32);
        }
    }
    turned != 0
}

/// Takes the cells whose orientations differ out of the comparisons that [`Masks::scan`] has made.
#[inline(always)]
pub fn split_runs<S: Simd>(simd: S, orientations: &PaddedOrientations, masks: &mut Masks) {
    let [along_x, along_y, along_z] = &mut masks.axes;
    for y in 0..SIDE {
        for z in 0..SIDE {
            let row = &orientations[y + 1][z + 1];
            let own = u8x32::from_slice(simd, &row[1..=SIDE]);
            let same_x = same(own, &row[..SIDE]);
            let same_y = same(own, &orientations[y][z + 1][1..=SIDE]);
            let same_z = same(own, &orientations[y + 1][z][1..=SIDE]);
            along_y.same_u[y][z] &= same_x;
            along_y.same_v[y][z] &= same_z;
            along_z.same_u[z][y] &= same_x;
            along_z.same_v[z][y] &= same_y;
            along_x.same_u[z][y] &= same_z;
        }
    }
}

#[inline(always)]
fn same<S: Simd>(own: u8x32<S>, other: &[u8]) -> u32 {
    own.simd_eq(u8x32::from_slice(own.token(), other)).to_bitmask() as u32
}

/// Takes each quad's orientation off the alpha of its vertices.
#[inline(always)]
pub fn mark_quads(orientations: &PaddedOrientations, direction: &Direction, quads: &mut NewQuads) {
    for (position, colors) in quads.positions.iter().zip(quads.colors.iter_mut()) {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let first = usize::from(position[axis].min(position[8 + axis]) / POSITION_STEPS);
            first + usize::from(axis != direction.n || !direction.positive)
        });
        colors.iter_mut().for_each(|color| *color -= u32::from(orientations[y][z][x]) << 24);
    }
}
