//! One step of one block: the forces on each agent, and where those take it. `docs/flock.md` has the rules.

use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3;

use crate::agents::{BLOCK, Block, WHIMS};
use crate::grid::Grid;
use crate::lanes::{LANES, Vectors, load};
use crate::neighbors::Sums;
use crate::{STEP, Settings};

/// How much of its whim an agent adds to its crowding. That is enough to part two on one point.
const WHIM: f32 = 0.01;
/// Anything shorter than this has no direction.
const TINY: f32 = 1e-12;

/// All that a step reads.
#[derive(Default)]
pub struct Scene {
    pub grid: Grid,
    pub settings: Settings,
    pub predator: Option<Vec3>,
    /// If there are obstacles, how each agent of the grid steers clear of them, as a share of the most that it can.
    pub avoidance: Option<[Vec<f32>; 3]>,
}

impl Scene {
    /// Fills the block of some number with its share of the grid's agents, a step later.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, number: usize, block: &mut Block) {
        let (first, mut sums) = (number * BLOCK, Sums::new());
        sums.gather(simd, &self.grid, first..first + block.count, self.settings.perception_radius);
        block.ids[..block.count].copy_from_slice(&self.grid.ids[first..][..block.count]);
        for at in (0..block.count).step_by(LANES) {
            let position = Vectors::load(simd, &self.grid.positions, first + at);
            let velocity = Vectors::load(simd, &self.grid.velocities, first + at);
            let whim = whims(u32x8::from_slice(simd, &block.ids[at..at + LANES]));
            let neighbors = load(simd, &sums.counts, at) - 1.0;
            let mut force =
                self.flocking(simd, (&sums, at), velocity, whim) + self.walls(simd, position);
            if let Some(predator) = self.predator {
                force = force + self.fear(position - Vectors::splat(simd, predator), whim);
            }
            if let Some(avoidance) = &self.avoidance {
                force = force
                    + Vectors::load(simd, avoidance, first + at) * self.settings.max_acceleration;
            }
            let velocity =
                self.paced(velocity + force.limited(self.settings.max_acceleration) * STEP, whim);

            // One that the walls have not turned in time bounces.
            let wanted = position + velocity * STEP;
            let position = wanted.confined(Vectors::splat(simd, self.settings.size / 2.0));
            let velocity = velocity.with(
                wanted - position,
                #[inline(always)]
                |speed, beyond| (speed * beyond).simd_gt(0.0).select(-speed, speed),
            );
            position.store(&mut block.positions, at);
            velocity.store(&mut block.velocities, at);
            neighbors.store_slice(&mut block.neighbors[at..at + LANES]);
        }
    }

    #[inline(always)]
    fn flocking<S: Simd>(
        &self,
        simd: S,
        (sums, at): (&Sums, usize),
        velocity: Vectors<S>,
        whim: Vectors<S>,
    ) -> Vectors<S> {
        let (settings, others) = (&self.settings, load(simd, &sums.counts, at) - 1.0);
        let has_any = others.max(0.0).min(1.0);
        let share = has_any / others.max(1.0);
        let separation = whim * (has_any * WHIM) - Vectors::load(simd, &sums.crowding, at);
        let alignment =
            (Vectors::load(simd, &sums.velocities, at) - velocity) * share - velocity * has_any;
        let cohesion = Vectors::load(simd, &sums.offsets, at) * share;
        (separation * settings.separation_weight).limited(settings.max_acceleration)
            + (alignment * settings.alignment_weight).limited(settings.max_acceleration)
            + (cohesion * settings.cohesion_weight).limited(settings.max_acceleration)
    }

    /// A wall pushes from three quarters of a second's flight away, or a quarter of the volume, and harder the nearer it is.
    #[inline(always)]
    fn walls<S: Simd>(&self, simd: S, position: Vectors<S>) -> Vectors<S> {
        let Settings { size, max_speed, max_acceleration, .. } = self.settings;
        let margin = (size / 4.0).min(Vec3::splat(max_speed * 0.75)).max(Vec3::splat(1e-3));
        let inwards = position
            .confined(Vectors::splat(simd, (size / 2.0 - margin).max(Vec3::ZERO)))
            - position;
        inwards
            .with(
                Vectors::splat(simd, max_acceleration / margin),
                #[inline(always)]
                |a, b| a * b,
            )
            .limited(max_acceleration)
    }

    #[inline(always)]
    fn fear<S: Simd>(&self, away: Vectors<S>, whim: Vectors<S>) -> Vectors<S> {
        let Settings { predator_weight, predator_radius, max_acceleration, .. } = self.settings;
        let (distance, direction) = measured(away, whim);
        let nearness = (-distance + predator_radius).max(0.0) / predator_radius.max(TINY);
        (direction * (nearness * predator_weight)).limited(max_acceleration)
    }

    #[inline(always)]
    fn paced<S: Simd>(&self, velocity: Vectors<S>, whim: Vectors<S>) -> Vectors<S> {
        let (speed, direction) = measured(velocity, whim);
        let allowed = speed.max(self.settings.min_speed).min(self.settings.max_speed);
        // Rounding must not bend one that is left alone.
        velocity.with(
            direction * allowed,
            #[inline(always)]
            |own, other| speed.simd_eq(allowed).select(own, other),
        )
    }
}

/// The length of each vector and its direction, which is that of another if it has none.
#[inline(always)]
pub fn measured<S: Simd>(vectors: Vectors<S>, other: Vectors<S>) -> (f32x8<S>, Vectors<S>) {
    let length = vectors.length_squared().sqrt();
    let way = vectors.with(
        other,
        #[inline(always)]
        |own, other| length.simd_gt(TINY).select(own, other),
    );
    (length, way * (f32x8::splat(length.token(), 1.0) / way.length_squared().sqrt()))
}

/// [`crate::whim`], for each lane.
#[inline(always)]
fn whims<S: Simd>(ids: u32x8<S>) -> Vectors<S> {
    let part = |factor: u32| {
        (((ids + 1) * factor) >> 16).cast_signed().to_float::<f32x8<S>>() / 32_768.0
            - (1.0 - 1.0 / 65_536.0)
    };
    Vectors([part(WHIMS[0]), part(WHIMS[1]), part(WHIMS[2])])
}
