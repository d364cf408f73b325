//! Step three: the vertices of each quad.
//!
//! A position is four u16 in one u64, so that a quad's corners are a few integer additions.

use fearless_simd::{prelude::*, u16x16, u32x4, u64x4};
use glam::IVec3;
use quarry_voxel::{CellBox, ROWS, SIDE};

use super::direction::Direction;
use super::masks::AxisMasks;
use super::merge::Quads;
use super::occlusion::{CORNERS, SHADING};
use super::quads::NewQuads;
use crate::{PADDED, POSITION_STEPS, PaddedTypes, Stride};

/// The box around the positions written so far.
pub struct Bounds<S: Simd> {
    low: u16x16<S>,
    high: u16x16<S>,
}

impl<S: Simd> Bounds<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { low: u16x16::splat(simd, u16::MAX), high: u16x16::splat(simd, 0) }
    }

    /// Adds the four positions of a quad.
    #[inline(always)]
    pub fn add(&mut self, corners: u16x16<S>) {
        self.low = self.low.min(corners);
        self.high = self.high.max(corners);
    }

    #[inline(always)]
    pub fn cell_box(&self) -> CellBox {
        let corner = |positions: [u16; 16], pick: fn(IVec3, IVec3) -> IVec3| {
            let points =
                [0, 4, 8, 12].map(|at| IVec3::from([0, 1, 2].map(|i| positions[at + i].into())));
            points.into_iter().fold(points[0], pick)
        };
        let cell = i32::from(POSITION_STEPS);
        let max = corner(self.high.into(), IVec3::max) + cell - 1;
        CellBox::new(corner(self.low.into(), IVec3::min) / cell, max / cell)
    }
}

/// Writes the positions and colours to `out`, which has room for exactly the quads that were found.
#[inline(always)]
pub fn write<S: Simd>(
    cells: &PaddedTypes,
    masks: &AxisMasks,
    direction: &Direction,
    quads: &mut Quads,
    bounds: &mut Bounds<S>,
    out: &mut NewQuads,
) {
    let NewQuads { positions, colors, .. } = out;
    let simd = bounds.low.token();
    let axes = [direction.u, direction.v, direction.n];
    let [step_u, step_v, step_n] = axes.map(|axis| u64::from(POSITION_STEPS) << (16 * axis));
    let [stride_u, stride_v, stride_n] = axes.map(|axis| [1, PADDED * PADDED, PADDED][axis]);
    let origin = u64::from(direction.frame_angle) << 48 | (u64::from(direction.positive) * step_n);
    let shading = &SHADING[usize::from(direction.clockwise)];
    // For each diagonal and vertex, the parts of the quad's size that its position takes.
    let reach = CORNERS[usize::from(direction.clockwise)]
        .map(|order| order.map(|(u, v)| ((u as u64 * 63) * step_u) | ((v as u64 * 63) * step_v)));
    let types = cells.as_flattened();

    // Each turn takes one quad from the row at the head of the ring, and puts the row back if it
    // has more. Unlike a loop over the bits of each row, that leaves no branch to mispredict.
    let mut tail = quads.seed_count;
    for (head, (position, color)) in positions.iter_mut().zip(colors.iter_mut()).enumerate() {
        let bits = quads.seed_bits[head % ROWS];
        let row = quads.seed_rows[head % ROWS];
        let rest = bits & bits.wrapping_sub(1);
        quads.seed_bits[tail % ROWS] = rest;
        quads.seed_rows[tail % ROWS] = row;
        tail += usize::from(rest != 0);

        let row = row as usize % ROWS;
        let end = bits.trailing_zeros() % 32;
        let n = row / SIDE;
        let v = row % SIDE;
        let (width, height) = quads.size(simd, row, end);
        // Merged faces are shaded alike, so any one of them gives the quad's corners.
        let front = &masks.solid[direction.front_of(n)];
        let around = (front[v] >> end & 7
            | (front[v + 1] >> end & 7) << 3
            | (front[v + 2] >> end & 7) << 6) as usize;
        let type_id =
            types[(end as usize + 1) * stride_u + (v + 1) * stride_v + (n + 1) * stride_n];
        (u32x4::load_array(simd, shading.colors[around]) | u32::from(type_id)).store_array(color);

        let corner =
            origin + u64::from(end + 1 - width) * step_u + v as u64 * step_v + n as u64 * step_n;
        let size = u64::from(width) * step_u + u64::from(height) * step_v;
        let reach = u64x4::load_array(simd, reach[usize::from(shading.diagonal[around] & 1)]);
        let corners: u16x16<S> = ((reach & size) + corner).bitcast();
        corners.store_array(position);
        bounds.add(corners);
    }
}

/// Lights each vertex of coarse quads by the four cells in front of it. The shade spreads over a whole
/// quad, so a wide one gets less.
#[inline(always)]
pub fn shade_corners(
    masks: &AxisMasks,
    direction: &Direction,
    stride: Stride,
    quads: &mut NewQuads,
) {
    for (position, colors) in quads.positions.iter().zip(quads.colors.iter_mut()) {
        let at =
            |corner: usize, axis: usize| usize::from(position[4 * corner + axis] / POSITION_STEPS);
        let side = |axis| at(0, axis).abs_diff(at(2, axis));
        let width = side(direction.u).min(side(direction.v)).max(stride as usize);
        let front = &masks.solid[at(0, direction.n) + usize::from(direction.positive)];
        let step = (85 * stride as usize / width) as u32;
        for (corner, color) in colors.iter_mut().enumerate() {
            let u = at(corner, direction.u);
            let v = at(corner, direction.v);
            let solid = (front[v] >> u & 3 | (front[v + 1] >> u & 3) << 2).count_ones();
            *color = *color & 0xff00_ffff | (255 - solid.min(3) * step) << 16;
        }
    }
}
