//! How high liquid stands in its cell, and which way it runs.

use glam::Vec3;
use quarry_voxel::{Liquid, SIDES};

use crate::GridCell;
use crate::side::{DOWN, LEVEL, UP};

/// Returns how much of its cell a source fills, under the open air.
///
/// A cell is ground if its centre is. So only at the height of the centres does smooth ground meet
/// the edge of the wet cells, however gentle its slope.
#[inline(always)]
pub fn source_height(is_smooth: bool) -> f32 {
    if is_smooth { 31.0 / 64.0 } else { 0.875 }
}

/// Returns how much of its cell a liquid fills: all of it under more liquid, and as a source under a roof.
#[inline(always)]
pub fn fullness(liquid: Liquid, above: GridCell, is_smooth: bool) -> f32 {
    let is_covered = above.liquid().is_wet() || liquid.is_source() && above.is_opaque();
    if is_covered && liquid.is_wet() {
        return 1.0;
    }
    source_height(is_smooth) * f32::from(liquid.level()) / f32::from(Liquid::SOURCE)
}

/// Returns the direction in which a wet cell's liquid runs, with a length of up to 1. `beside` gives the cell on one of its sides.
#[inline(always)]
pub fn current(own: GridCell, mut beside: impl FnMut(usize) -> GridCell) -> Vec3 {
    let liquid = own.liquid();
    let mut current = Vec3::ZERO;
    for side in LEVEL {
        let next = beside(side);
        if own.opens_to(side, next) && next.liquid().type_id() == liquid.type_id() {
            current += SIDES[side].as_vec3()
                * (f32::from(liquid.level()) - f32::from(next.liquid().level()))
                / 2.0;
        }
    }
    let below = beside(DOWN);
    let falls =
        own.opens_to(DOWN, below) && !below.liquid().is_source() || beside(UP).liquid().is_wet();
    if falls && !liquid.is_source() {
        current.y = -1.0;
    }
    current.clamp_length_max(1.0)
}
