//! The agents in the order of the cells that they are in, by a counting sort.
//!
//! A cell is at least as high and deep as the perception radius, and a quarter as long. So the
//! neighbours of agents that follow each other in a row of cells are all within nine short runs.

use std::ops::Range;

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::{UVec3, Vec3};

use crate::agents::{Agent, BLOCK, Block, vector};
use crate::lanes::{LANES, Vectors};

/// Cells along x in one radius.
const SLICES: u32 = 4;
/// The factor by which a cell is oversized, which is more than rounding can move an agent in it.
const SLACK: f32 = 1.002;
/// The most cells along each axis for which [`SLACK`] is enough.
const MAX_ALONG: Vec3 = Vec3::new(2048.0, 1024.0, 1024.0);
/// There are no more cells than this for each agent, or `MIN_CELLS` in all.
const CELLS_PER_AGENT: usize = 4;
const MIN_CELLS: usize = 4096;

#[derive(Default)]
pub struct Grid {
    /// Cells along each axis. They run along x, then z, then y.
    size: UVec3,
    /// How many cells along x a radius spans.
    reach: u32,
    /// Where each cell's agents start, and then where the last one's end.
    starts: Vec<u32>,
    pub count: usize,
    // These arrays are padded, so that a SIMD load may start at the last agent.
    pub ids: Vec<u32>,
    pub positions: [Vec<f32>; 3],
    pub velocities: [Vec<f32>; 3],
    cells: Vec<u32>,
    /// Each agent's cell, before sorting.
    unsorted_cells: Vec<u32>,
}

/// Up to one SIMD vector of agents in one row of cells, and all that could be their neighbours.
pub struct Group {
    pub agents: Range<usize>,
    /// The candidate neighbours, as ranges in ascending order.
    pub runs: [Range<usize>; 9],
}

impl Grid {
    /// Allocates all that sorting `count` agents will need.
    pub fn resize(&mut self, count: usize) {
        let floats = || vec![0.0; count + LANES];
        let numbers = || vec![0; count + LANES];
        *self = Self {
            starts: vec![0; (CELLS_PER_AGENT * count).max(MIN_CELLS) + 2],
            count,
            ids: numbers(),
            positions: [floats(), floats(), floats()],
            velocities: [floats(), floats(), floats()],
            cells: numbers(),
            unsorted_cells: numbers(),
            ..Self::default()
        };
    }

    pub fn get(&self, at: usize) -> Agent {
        Agent {
            id: self.ids[at],
            position: vector(&self.positions, at),
            velocity: vector(&self.velocities, at),
        }
    }

    /// Chooses the cell size for a box of agents, and returns the cells per metre on each axis.
    fn lay_out(&mut self, extent: Vec3, radius: f32) -> Vec3 {
        let radius = (radius * SLACK).max(1e-6);
        let mut cell = Vec3::new(radius / SLICES as f32, radius, radius).max(extent / MAX_ALONG);
        loop {
            self.size = (extent / cell).as_uvec3() + 1;
            if self.size.as_u64vec3().element_product() as usize + 2 <= self.starts.len() {
                self.reach = ((radius / cell.x).ceil() as u32).clamp(1, SLICES);
                return cell.recip();
            }
            cell *= 1.125;
        }
    }

    /// Sorts the agents of `blocks` into the grid. Agents in one cell keep their order.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, blocks: &mut [impl AsMut<Block>], radius: f32) {
        let [low, high] = bounds(simd, blocks);
        let scale = self.lay_out(high - low, radius);
        let [low, scale, last] =
            [low, scale, (self.size - 1).as_vec3()].map(|it| Vectors::splat(simd, it));
        let mut first = 0;
        for block in blocks.iter_mut().map(AsMut::as_mut) {
            for at in (0..block.count).step_by(LANES) {
                let place = (Vectors::load(simd, &block.positions, at) - low).with(
                    scale,
                    #[inline(always)]
                    |a, b| a * b,
                );
                let [x, y, z] = place
                    .with(
                        last,
                        #[inline(always)]
                        |place, last| place.max(0.0).min(last),
                    )
                    .0;
                let whole = |value: f32x8<S>| value.to_int::<i32x8<S>>();
                let cell =
                    (whole(y) * self.size.z as i32 + whole(z)) * self.size.x as i32 + whole(x);
                cell.cast_unsigned().store_slice(&mut self.unsorted_cells[first + at..][..LANES]);
            }
            first += block.count;
        }

        // Each count is stored at `cell + 2`, so the prefix sum leaves a cell's start at `cell +
        // 1`. Placing its agents advances that to its end, which is the next cell's start.
        let starts = &mut self.starts[..self.size.element_product() as usize + 2];
        starts.fill(0);
        self.unsorted_cells[..self.count].iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        let count = self.count;
        let mut cells = self.unsorted_cells.iter();
        let [ids, sorted_cells] = [&mut self.ids[..count], &mut self.cells[..count]];
        let mut positions = self.positions.each_mut().map(|axis| &mut axis[..count]);
        let mut velocities = self.velocities.each_mut().map(|axis| &mut axis[..count]);
        for block in blocks.iter_mut().map(AsMut::as_mut) {
            for (from, &cell) in (0..block.count.min(BLOCK)).zip(&mut cells) {
                let to = starts[cell as usize + 1] as usize;
                starts[cell as usize + 1] += 1;
                ids[to] = block.ids[from];
                sorted_cells[to] = cell;
                for (axis, (position, velocity)) in
                    positions.iter_mut().zip(&mut velocities).enumerate()
                {
                    position[to] = block.positions[axis][from];
                    velocity[to] = block.velocities[axis][from];
                }
            }
        }
    }

    /// Returns the group that starts at the first of a range of agents.
    #[inline(always)]
    pub fn group(&self, Range { start, end }: Range<usize>) -> Group {
        let size = self.size;
        let start_of = |cell: u32| self.starts[cell as usize] as usize;
        let row = self.cells[start] / size.x;
        let end = end.min(start + LANES).min(start_of((row + 1) * size.x));
        let from = (self.cells[start] - row * size.x).saturating_sub(self.reach);
        let to = (self.cells[end - 1] - row * size.x + self.reach + 1).min(size.x);
        let own_y = row / size.z;
        let own_z = row % size.z;
        let mut runs = [const { 0..0 }; 9];
        for (at, run) in (0..).zip(&mut runs) {
            let y = (own_y + at / 3).wrapping_sub(1);
            let z = (own_z + at % 3).wrapping_sub(1);
            if y < size.y && z < size.z {
                let first = (y * size.z + z) * size.x;
                *run = start_of(first + from)..start_of(first + to);
            }
        }
        Group { agents: start..end, runs }
    }

    /// Returns whether a step would make more than `limit` candidate-to-group comparisons.
    pub fn has_more_work_than(&self, limit: usize) -> bool {
        let rows = self.starts[..=self.size.element_product() as usize]
            .iter()
            .step_by(self.size.x as usize);
        let fullest =
            rows.clone().zip(rows.skip(1)).map(|(start, end)| end - start).max().unwrap_or(0);
        let mut at = 0;
        let mut work = 0;
        while at < self.count && 9 * fullest as usize * self.count > limit && work <= limit {
            let group = self.group(at..self.count);
            at = group.agents.end;
            work += group.runs.iter().map(Range::len).sum::<usize>();
        }
        work > limit
    }
}

/// Returns the corners of the box around some agents.
#[inline(always)]
fn bounds<S: Simd>(simd: S, blocks: &mut [impl AsMut<Block>]) -> [Vec3; 2] {
    let mut low = Vec3::MAX;
    let mut high = Vec3::MIN;
    let mut lows = Vectors::splat(simd, low);
    let mut highs = Vectors::splat(simd, high);
    for block in blocks.iter_mut().map(AsMut::as_mut) {
        let whole = block.count / LANES * LANES;
        for at in (0..whole).step_by(LANES) {
            let positions = Vectors::load(simd, &block.positions, at);
            lows = lows.with(
                positions,
                #[inline(always)]
                |a, b| a.min(b),
            );
            highs = highs.with(
                positions,
                #[inline(always)]
                |a, b| a.max(b),
            );
        }
        for position in (whole..block.count).map(|at| vector(&block.positions, at)) {
            low = low.min(position);
            high = high.max(position);
        }
    }
    for lane in 0..LANES {
        low = low.min(lows.0.map(|axis| axis[lane]).into());
        high = high.max(highs.0.map(|axis| axis[lane]).into());
    }
    [low, high]
}
