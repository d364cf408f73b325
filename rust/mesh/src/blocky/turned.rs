//! Cubes that are turned. They merge only with others that are turned alike, and their orientation goes
//! to the shader, which turns their textures.

use quarry_voxel::SIDE;

use super::direction::Direction;
use super::masks::Masks;
use super::padded::PaddedOrientations;
use super::quads::NewQuads;
use crate::POSITION_STEPS;

/// Takes the cells whose orientations differ out of the comparisons that [`Masks::scan`] has made.
#[inline(always)]
pub fn split_runs(orientations: &PaddedOrientations, masks: &mut Masks) {
    let [along_x, along_y, along_z] = &mut masks.axes;
    for y in 0..SIDE {
        for z in 0..SIDE {
            let own = &orientations[y + 1][z + 1];
            let same = |other: &[u8]| {
                let pairs = own[1..=SIDE].iter().zip(other).enumerate();
                pairs.fold(0, |bits, (x, (own, other))| bits | u32::from(own == other) << x)
            };
            let same_x = same(own);
            let same_y = same(&orientations[y][z + 1][1..]);
            let same_z = same(&orientations[y + 1][z][1..]);
            along_y.same_u[y][z] &= same_x;
            along_y.same_v[y][z] &= same_z;
            along_z.same_u[z][y] &= same_x;
            along_z.same_v[z][y] &= same_y;
            along_x.same_u[z][y] &= same_z;
        }
    }
}

/// Takes each quad's orientation off the alpha of its vertices.
pub fn mark_quads(orientations: &PaddedOrientations, direction: &Direction, quads: &mut NewQuads) {
    for (position, colors) in quads.positions.iter().zip(quads.colors.iter_mut()) {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let first = usize::from(position[axis].min(position[8 + axis]) / POSITION_STEPS);
            first + usize::from(axis != direction.n || !direction.positive)
        });
        colors.iter_mut().for_each(|color| *color -= u32::from(orientations[y][z][x]) << 24);
    }
}
