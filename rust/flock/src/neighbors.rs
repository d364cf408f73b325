//! Sums over each agent's neighbours. Agents occupy the SIMD lanes, and each candidate is compared
//! with all of them.
//!
//! A candidate that is not a neighbour adds exactly zero, so the sums do not depend on how agents
//! are grouped.

use std::ops::Range;

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::{Vec3, Vec3A};

use crate::agents::{BLOCK, Column, vector};
use crate::grid::Grid;
use crate::lanes::{LANES, Vectors};

/// How many candidates are filtered at a time.
const WORD: usize = u64::BITS as usize;

/// For each agent of a block, sums over all that are within the radius, itself included.
pub struct Sums {
    pub counts: Column,
    /// The sum of the offsets to each neighbour.
    pub offsets: [Column; 3],
    pub velocities: [Column; 3],
    /// The sum of each offset times `1 / distance^2 - 4 / radius^2`, a weight that is clamped to
    /// zero beyond half the radius.
    pub crowding: [Column; 3],
}

impl Sums {
    #[inline(always)]
    pub fn new() -> Self {
        let zeros = [0.0; BLOCK + LANES];
        Self { counts: zeros, offsets: [zeros; 3], velocities: [zeros; 3], crowding: [zeros; 3] }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, grid: &Grid, agents: Range<usize>, radius: f32) {
        let mut first = agents.start;
        while first < agents.end {
            let group = grid.group(first..agents.end);
            let mut totals = Totals::new(simd, grid, group.agents.clone(), radius);
            for run in group.runs {
                for start in run.clone().step_by(WORD) {
                    let [near, close] = totals.shortlist(simd, start..run.end.min(start + WORD));
                    totals.add_near(simd, start, near);
                    totals.add_close(simd, start, close);
                }
            }
            // Lanes past the group's end are overwritten by the next.
            let at = first - agents.start;
            totals.counts.to_float::<f32x8<S>>().store_slice(&mut self.counts[at..at + LANES]);
            totals.offsets.store(&mut self.offsets, at);
            totals.velocities.store(&mut self.velocities, at);
            totals.crowding.store(&mut self.crowding, at);
            first = group.agents.end;
        }
    }
}

/// The sums of one group, so far.
struct Totals<'a, S: Simd> {
    /// The positions of all agents in the grid, and below them their velocities.
    positions: [&'a [f32]; 3],
    all_velocities: [&'a [f32]; 3],
    own: Vectors<S>,
    /// The corners of the box around the group.
    corners: [Vectors<S>; 2],
    /// The square of the radius.
    reach: f32,
    counts: i32x8<S>,
    offsets: Vectors<S>,
    velocities: Vectors<S>,
    crowding: Vectors<S>,
}

impl<'a, S: Simd> Totals<'a, S> {
    #[inline(always)]
    fn new(simd: S, grid: &'a Grid, agents: Range<usize>, radius: f32) -> Self {
        // With all slices of one length, one bounds check serves for a candidate.
        let cut = |[x, y, z]: &'a [Vec<f32>; 3]| {
            let length = grid.ids.len();
            [&x[..length], &y[..length], &z[..length]]
        };
        let positions = cut(&grid.positions);
        let all_velocities = cut(&grid.velocities);
        let own = Vectors::load(simd, &positions, agents.start);
        let zero = Vectors::splat(simd, Vec3::ZERO);
        let mut low = Vec3A::MAX;
        let mut high = Vec3A::MIN;
        for at in agents {
            let position = Vec3A::from(vector(&positions, at));
            low = low.min(position);
            high = high.max(position);
        }
        let corners = [Vectors::splat(simd, low.into()), Vectors::splat(simd, high.into())];
        let reach = radius * radius;
        let counts = i32x8::splat(simd, 0);
        Self {
            positions,
            all_velocities,
            own,
            corners,
            reach,
            counts,
            offsets: zero,
            velocities: zero,
            crowding: zero,
        }
    }

    /// Returns two masks of the candidates: those within the radius of the group's box, and those
    /// within half of it.
    #[inline(always)]
    fn shortlist(&self, simd: S, candidates: Range<usize>) -> [u64; 2] {
        let mut near = 0;
        let mut close = 0;
        for at in (0..candidates.len()).step_by(LANES) {
            let places = Vectors::load(simd, &self.positions, candidates.start + at);
            let gaps = (self.corners[0] - places).with(
                places - self.corners[1],
                #[inline(always)]
                |a, b| a.max(b).max(0.0),
            );
            near |= gaps.length_squared().simd_le(self.reach).to_bitmask() << at;
            close |= gaps.length_squared().simd_le(self.reach / 4.0).to_bitmask() << at;
        }
        let all = u64::MAX >> (WORD - candidates.len());
        [near & all, close & all]
    }

    #[inline(always)]
    fn add_near(&mut self, simd: S, first: usize, mut marked: u64) {
        while marked != 0 {
            let other = first + marked.trailing_zeros() as usize;
            marked &= marked - 1;
            let offset = Vectors::splat(simd, vector(&self.positions, other)) - self.own;
            // All ones where it is out of reach: a sign, spread over its lane. Masking by that is
            // quicker than selecting.
            let is_far = (-offset.length_squared() + self.reach).bitcast::<i32x8<S>>() >> 31;
            let add = |sum: f32x8<S>, value: f32x8<S>| {
                sum + (value.bitcast::<i32x8<S>>() & !is_far).bitcast::<f32x8<S>>()
            };
            self.counts -= !is_far;
            self.offsets = self.offsets.with(offset, add);
            self.velocities = self
                .velocities
                .with(Vectors::splat(simd, vector(&self.all_velocities, other)), add);
        }
    }

    #[inline(always)]
    fn add_close(&mut self, simd: S, first: usize, mut marked: u64) {
        // Keeps the crowding of two agents on one point finite.
        let softness = (self.reach * 1e-6).max(1e-12);
        let one = f32x8::splat(simd, 1.0);
        let at_half = 4.0 / self.reach.max(1e-12);
        while marked != 0 {
            let other = first + marked.trailing_zeros() as usize;
            marked &= marked - 1;
            let offset = Vectors::splat(simd, vector(&self.positions, other)) - self.own;
            self.crowding = self.crowding
                + offset * (one / (offset.length_squared() + softness) - at_half).max(0.0);
        }
    }
}
