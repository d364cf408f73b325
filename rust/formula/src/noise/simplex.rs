//! OpenSimplex2: the sum of what each lattice point near a sample contributes, fading with its distance.

use std::convert::identity;

use fearless_simd::{f32x8, f64x8, mask32x8, prelude::*, u32x8};

use super::hashing::{Offset, Plane, hash};

const SKEW: f64 = 0.366_025_403_784_438_6;
const UNSKEW: f32 = 0.211_324_87;

/// Sums `term` over the corners near a point in `D` dimensions. It gets a corner's hash and the offset
/// from it. The smooth variant has a wider radius, which takes in more corners. Only three dimensions
/// use the second seed.
#[inline(always)]
pub fn sum<S: Simd, const D: usize, const IS_SMOOTH: bool>(
    seeds: [u32; 2],
    [x, y, z]: [f64x8<S>; 3],
    term: impl Fn(u32x8<S>, Offset<S>) -> f32x8<S>,
) -> f32x8<S> {
    if D == 2 {
        return triangular::<S, IS_SMOOTH>(seeds[0], [x, y], term);
    }
    // In three dimensions there are two cubic lattices, one at the centres of the other's cells.
    let mean = (x + y + z) * (2.0 / 3.0);
    let [x, y, z] = [mean - x, mean - y, mean - z];
    let mut has_stepped = [mask32x8::splat(x.token(), false); 3];
    cubic::<S, IS_SMOOTH>(seeds[0], [x, y, z], &mut has_stepped, &term)
        + cubic::<S, IS_SMOOTH>(seeds[1], [x + 0.5, y + 0.5, z + 0.5], &mut has_stepped, &term)
}

/// Returns the weight of a lattice point, given its squared radius less its squared distance.
#[inline(always)]
fn falloff<S: Simd>(room: f32x8<S>) -> f32x8<S> {
    let room = room.max(0.0);
    (room * room) * (room * room)
}

/// Sums over the corners of a square grid that is skewed into triangles.
#[inline(always)]
fn triangular<S: Simd, const IS_SMOOTH: bool>(
    seed: u32,
    [x, y]: [f64x8<S>; 2],
    term: impl Fn(u32x8<S>, Offset<S>) -> f32x8<S>,
) -> f32x8<S> {
    let skew = (x + y) * SKEW;
    let [u0, v0] = [Plane::below(x + skew, 0), Plane::below(y + skew, 1)];
    let [u1, v1] = [u0.stepped(1, 0), v0.stepped(1, 1)];
    let corner = identity(
        #[inline(always)]
        |u: Plane<S>, v: Plane<S>| {
            let unskew = (u.offset + v.offset) * UNSKEW;
            let [x, y] = [u.offset - unskew, v.offset - unskew];
            let room = -(x * x + y * y) + if IS_SMOOTH { 2.0 / 3.0 } else { 0.5 };
            falloff(room) * term(hash(u.primed ^ v.primed ^ seed), [x, y, y])
        },
    );
    let diagonal = corner(u0, v0) + corner(u1, v1);
    let [u, v] = [u0.offset, v0.offset];
    if !IS_SMOOTH {
        let is_above = v.simd_gt(u);
        return diagonal + corner(u1.or(is_above, u0), v0.or(is_above, v1));
    }
    // Each of the other two is a corner of the square, or else its mirror image beyond the far side.
    let is_upper = (u + v).simd_gt(1.0);
    let [u_side, v_side] = [u0.or(is_upper, u1), v0.or(is_upper, v1)];
    let along_u = u_side.stepped(-1, 0).or(u_side.offset.simd_gt(v - u), u_side.stepped(1, 0));
    let along_v = v_side.stepped(-1, 1).or(v_side.offset.simd_gt(u - v), v_side.stepped(1, 1));
    diagonal + corner(along_u, v_side) + corner(u_side, along_v)
}

/// The two lattice planes on one axis that a point is between.
#[derive(Clone, Copy)]
struct Planes<S: Simd> {
    near: Plane<S>,
    far: Plane<S>,
    /// How much less the squared distance is to the far plane than to the near one. It is never positive.
    gain: f32x8<S>,
}

impl<S: Simd> Planes<S> {
    #[inline(always)]
    fn new(coordinate: f64x8<S>, axis: usize) -> Self {
        let near = Plane::nearest(coordinate, axis);
        let far = near.stepped(1, axis).or(near.offset.simd_lt(0.0), near.stepped(-1, axis));
        Self { near, far, gain: near.offset.abs() * 2.0 - 1.0 }
    }

    #[inline(always)]
    fn far_if(self, mask: mask32x8<S>) -> Plane<S> {
        self.near.or(mask, self.far)
    }

    #[inline(always)]
    fn near_if(self, mask: mask32x8<S>) -> Plane<S> {
        self.far.or(mask, self.near)
    }
}

/// Sums over the corners of one cubic lattice's cell.
///
/// The smooth variant takes the corner that is one step along an axis from only one of its two lattices,
/// though both may be just within reach. `has_stepped` records where the first has.
#[inline(always)]
fn cubic<S: Simd, const IS_SMOOTH: bool>(
    seed: u32,
    point: [f64x8<S>; 3],
    has_stepped: &mut [mask32x8<S>; 3],
    term: &impl Fn(u32x8<S>, Offset<S>) -> f32x8<S>,
) -> f32x8<S> {
    let [x, y, z] = [Planes::new(point[0], 0), Planes::new(point[1], 1), Planes::new(point[2], 2)];
    let corner = identity(
        #[inline(always)]
        |room: f32x8<S>, [x, y, z]: [Plane<S>; 3]| {
            falloff(room)
                * term(hash(x.primed ^ y.primed ^ z.primed ^ seed), [x.offset, y.offset, z.offset])
        },
    );
    let [a, b, c] = [x.near.offset, y.near.offset, z.near.offset];
    let room = -(a * a + b * b + c * c) + if IS_SMOOTH { 0.75 } else { 0.6 };
    let nearest = corner(room, [x.near, y.near, z.near]);
    if !IS_SMOOTH {
        let is_x = x.gain.simd_ge(y.gain) & x.gain.simd_ge(z.gain);
        let is_y = !is_x & y.gain.simd_ge(z.gain);
        let gain = x.gain.max(y.gain).max(z.gain);
        return nearest
            + corner(room + gain, [x.far_if(is_x), y.far_if(is_y), z.near_if(is_x | is_y)]);
    }
    // Of two opposite corners, at most one is within reach.
    let is_x = (room + x.gain).simd_gt(0.0) & !has_stepped[0];
    let is_y = (room + y.gain).simd_gt(0.0) & !has_stepped[1];
    let is_z = (room + z.gain).simd_gt(0.0) & !has_stepped[2];
    *has_stepped = [is_x, is_y, is_z];
    nearest
        + corner(
            room + is_x.select(x.gain, y.gain + z.gain),
            [x.far_if(is_x), y.near_if(is_x), z.near_if(is_x)],
        )
        + corner(
            room + is_y.select(y.gain, x.gain + z.gain),
            [x.near_if(is_y), y.far_if(is_y), z.near_if(is_y)],
        )
        + corner(
            room + is_z.select(z.gain, x.gain + y.gain),
            [x.near_if(is_z), y.near_if(is_z), z.far_if(is_z)],
        )
}
