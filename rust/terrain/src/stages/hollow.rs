//! Shapes that are given by their signed distance at each lattice point: carving one out of a chunk, and probing single cells.

use fearless_simd::prelude::*;
use glam::{FloatExt, IVec2, IVec3};
use quarry_voxel::{AIR, CHUNK, Chunk, RAMP_REACH, SIDE, SOLID, density_at, row_index};

use crate::noise::{Lattice, POINTS, STEP};

/// Distances are clamped to this. Two lattice points then differ by less than 1.5 cells for each
/// cell between them, so the density never jumps, whatever the noise does.
pub const MAX_DISTANCE: f32 = 2.95;
/// A shaft is followed no further down than this many cells.
const MAX_PIT_DEPTH: i32 = 256;

/// A chunk's lattice of distances, as `[y][z][x]`.
type Distances = [[[f32; 16]; POINTS]; POINTS];

/// Tells which cells a shape would carve, without making any.
pub struct Hollow<'a> {
    /// Returns the distances of the chunk that starts at a cell, unless the shape is nowhere near it.
    sample: Box<dyn Fn(IVec3) -> Option<Box<Distances>> + 'a>,
    /// The first cell and the distances of each chunk that has been probed.
    chunks: Vec<(IVec3, Option<Box<Distances>>)>,
    /// The index of the chunk that was probed last, which is mostly the next one too.
    last: usize,
}

impl<'a> Hollow<'a> {
    pub fn new(sample: impl Fn(IVec3) -> Option<Box<Distances>> + 'a) -> Self {
        Self { sample: Box::new(sample), chunks: Vec::new(), last: 0 }
    }

    /// Returns a cell's distance from the shape, up to [`MAX_DISTANCE`].
    fn distance(&mut self, cell: IVec3) -> f32 {
        let origin = cell & -CHUNK;
        if self.chunks.get(self.last).is_none_or(|it| it.0 != origin) {
            self.last = self.chunks.iter().position(|it| it.0 == origin).unwrap_or_else(|| {
                self.chunks.push((origin, (self.sample)(origin)));
                self.chunks.len() - 1
            });
        }
        self.chunks[self.last].1.as_ref().map_or(MAX_DISTANCE, |it| interpolate(it, cell - origin))
    }

    pub fn contains(&mut self, cell: IVec3) -> bool {
        self.distance(cell) < 0.0
    }

    /// Returns whether the shape may reach ground that is between two heights, within two cells of an x and z.
    pub fn is_near(&mut self, at: IVec2, [low, high]: [f32; 2]) -> bool {
        let heights = (low - 0.5).floor() as i32..(high + 1.5).floor() as i32;
        heights.step_by(2).any(|y| self.distance(IVec3::new(at.x, y, at.y)) < MAX_DISTANCE - 0.1)
    }

    /// Returns how far the shape lowers ground of some height at an x and z.
    pub fn depth_under(&mut self, at: IVec2, height: f32) -> f32 {
        let top = IVec3::new(at.x, (height - 0.5).floor() as i32, at.y);
        (0..MAX_PIT_DEPTH).take_while(|&depth| self.contains(top - IVec3::Y * depth)).count() as f32
    }
}

/// Copies a lattice out of its SIMD vectors, for a [`Hollow`].
#[inline(always)]
pub fn keep<S: Simd>(distances: &Lattice<S>) -> Box<Distances> {
    Box::new(distances.0.map(|layer| layer.map(|row| row.to_array())))
}

/// Returns the value of a lattice at a cell of its chunk.
fn interpolate(lattice: &Distances, cell: IVec3) -> f32 {
    let cell = cell.as_uvec3();
    let first = (cell / STEP as u32 + 1).as_usizevec3();
    let share = (cell % STEP as u32).as_vec3() / STEP as f32;
    let row = |y: usize, z: usize| lattice[y][z][first.x].lerp(lattice[y][z][first.x + 1], share.x);
    let layer = |y: usize| row(y, first.z).lerp(row(y, first.z + 1), share.z);
    layer(first.y).lerp(layer(first.y + 1), share.y)
}

/// Carves a shape out of `cells`. Its `distances` are negative inside it, and within
/// [`MAX_DISTANCE`] of zero.
#[inline(always)]
pub fn carve<S: Simd>(distances: &Lattice<S>, cells: &mut Chunk) {
    let mut near = [[false; POINTS]; POINTS];
    for (near, row) in near.as_flattened_mut().iter_mut().zip(distances.0.as_flattened()) {
        let own_lanes = (1 << (POINTS - 1)) - 2;
        *near = row.simd_lt(RAMP_REACH).to_bitmask() & own_lanes != 0;
    }
    if !near.as_flattened().contains(&true) {
        return;
    }
    let step = STEP as usize;
    let mut cells = cells.edit();
    for j in 1..POINTS - 2 {
        for k in 1..POINTS - 2 {
            let is_near = near[j][k] | near[j][k + 1] | near[j + 1][k] | near[j + 1][k + 1];
            if !is_near || cells.is_block_empty((j - 1) * step, (k - 1) * step) {
                continue;
            }
            let block = distances.block(j, k);
            for (y, z) in (0..step * step).map(|at| (at / step, at % step)) {
                let distances = block.row(y, z);
                let row = row_index((j - 1) * step + y, (k - 1) * step + z);
                let (mut densities, mut types) = cells.get(row);
                for x in 0..SIDE {
                    densities[x] = densities[x].min(density_at(distances[x]));
                    types[x] = if densities[x] >= SOLID { types[x] } else { AIR };
                }
                cells.set(row, densities, &types);
            }
        }
    }
}
