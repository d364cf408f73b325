//! Ambient occlusion. A corner of a face is darkened one step by each solid cell of the three that
//! touch it in the layer in front, and fully if the two at its sides shut the third one off.

use fearless_simd::{Simd, u32x16};

/// The corners of a quad, as `(u, v)`, in the order that its vertices are written: for a
/// counter-clockwise and a clockwise direction, each with one diagonal and then the other.
pub const CORNERS: [[[(usize, usize); 4]; 2]; 2] = [
    [[(0, 0), (0, 1), (1, 1), (1, 0)], [(0, 1), (1, 1), (1, 0), (0, 0)]],
    [[(0, 0), (1, 0), (1, 1), (0, 1)], [(1, 0), (1, 1), (0, 1), (0, 0)]],
];

/// How to draw a face, by the nine cells in front of it: bit `3 * v + u` is set for a solid one.
pub struct Shading {
    /// Which order of [`CORNERS`] to use.
    pub diagonal: [u8; 512],
    /// The COLOR of each corner in that order, without the type.
    pub colors: [[u32; 4]; 512],
}

/// The shading tables for a counter-clockwise and a clockwise direction.
pub static SHADING: [Shading; 2] = [shading(&CORNERS[0]), shading(&CORNERS[1])];

/// For the same nine cells, the steps of darkness at each corner, in 16 bits each: `u` runs faster than `v`.
pub static DARKNESS: [u64; 512] = {
    let mut table = [0; 512];
    let mut at = 0;
    while at < 4 * table.len() {
        let (cells, corner) = (at / 4, at % 4);
        table[cells] |= (3 - light(cells, corner % 2, corner / 2) as u64) << (16 * corner);
        at += 1;
    }
    table
};

const fn shading(orders: &[[(usize, usize); 4]; 2]) -> Shading {
    let mut table = Shading { diagonal: [0; 512], colors: [[0; 4]; 512] };
    let mut cells = 0;
    while cells < 512 {
        // The diagonal joins the brighter pair, so that one dark corner shades one triangle.
        let first = light(cells, 0, 0) + light(cells, 1, 1);
        let diagonal = (first < light(cells, 0, 1) + light(cells, 1, 0)) as usize;
        table.diagonal[cells] = diagonal as u8;
        let mut corner = 0;
        while corner < 4 {
            let (u, v) = orders[diagonal][corner];
            let light = light(cells, u, v);
            table.colors[cells][corner] = u32::from_le_bytes([0, 0, light * 85, 255]);
            corner += 1;
        }
        cells += 1;
    }
    table
}

/// Returns the light at one corner of a face: from 0, enclosed, to 3, open.
const fn light(cells: usize, u: usize, v: usize) -> u8 {
    let side = cells >> (3 + 2 * u) & 1;
    let other_side = cells >> (6 * v + 1) & 1;
    let between = cells >> (6 * v + 2 * u) & 1 | side & other_side;
    (3 - side - other_side - between) as u8
}

/// Applies the occlusion rule to rows of faces at once, given the cells in front of them as `[v][u]`.
/// Returns the faces whose shading changes along `u`, and those whose shading changes along `v`.
#[inline(always)]
pub fn variation<S: Simd>(cells: [[u32x16<S>; 3]; 3]) -> (u32x16<S>, u32x16<S>) {
    let a = darkness(&cells, 0, 0);
    let b = darkness(&cells, 2, 0);
    let c = darkness(&cells, 0, 2);
    let d = darkness(&cells, 2, 2);
    (differ(a, b) | differ(c, d), differ(a, c) | differ(b, d))
}

/// Returns the steps of darkness at one corner, as their low and high bit.
#[inline(always)]
fn darkness<S: Simd>(cells: &[[u32x16<S>; 3]; 3], u: usize, v: usize) -> [u32x16<S>; 2] {
    let side = cells[1][u];
    let other_side = cells[v][1];
    let between = cells[v][u];
    let both = side & other_side;
    let one = side ^ other_side;
    [both | one ^ between, both | one & between]
}

#[inline(always)]
fn differ<S: Simd>(a: [u32x16<S>; 2], b: [u32x16<S>; 2]) -> u32x16<S> {
    a[0] ^ b[0] | a[1] ^ b[1]
}
