//! One step of one block: the forces on each agent, and where those take it. `docs/flock.md` has
//! the rules.

use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3;

use crate::agents::{BLOCK, Block, TIE_BREAKER_FACTORS};
use crate::grid::Grid;
use crate::lanes::{LANES, Vectors, load};
use crate::neighbors::Sums;
use crate::{STEP, Settings};

/// How much of its tie breaker an agent adds to its separation. That is enough to part two on one
/// point.
const TIE_BREAKER_WEIGHT: f32 = 0.01;
/// Anything shorter than this has no direction.
const TINY: f32 = 1e-12;

/// All that a step reads.
#[derive(Default)]
pub struct StepInput {
    pub grid: Grid,
    pub settings: Settings,
    pub predator: Option<Vec3>,
    /// With obstacles, each agent's steering away from them in grid order, as a fraction of the
    /// maximum acceleration.
    pub avoidance: Option<[Vec<f32>; 3]>,
}

impl StepInput {
    /// Fills block `number` with its share of the grid's agents, one step later.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, number: usize, block: &mut Block) {
        let first = number * BLOCK;
        let mut sums = Sums::new();
        sums.gather(simd, &self.grid, first..first + block.count, self.settings.perception_radius);
        block.ids[..block.count].copy_from_slice(&self.grid.ids[first..][..block.count]);
        for at in (0..block.count).step_by(LANES) {
            let position = Vectors::load(simd, &self.grid.positions, first + at);
            let velocity = Vectors::load(simd, &self.grid.velocities, first + at);
            let tie_breaker = tie_breakers(u32x8::from_slice(simd, &block.ids[at..at + LANES]));
            let neighbors = load(simd, &sums.counts, at) - 1.0;
            let mut force =
                self.flocking(simd, &sums, at, velocity, tie_breaker) + self.walls(simd, position);
            if let Some(predator) = self.predator {
                force = force + self.flee(position - Vectors::splat(simd, predator), tie_breaker);
            }
            if let Some(avoidance) = &self.avoidance {
                force = force
                    + Vectors::load(simd, avoidance, first + at) * self.settings.max_acceleration;
            }
            let velocity = self.clamp_speed(
                velocity + force.clamp_length(self.settings.max_acceleration) * STEP,
                tie_breaker,
            );

            // An agent that the walls have not turned in time bounces.
            let wanted = position + velocity * STEP;
            let position = wanted.clamp_to_box(Vectors::splat(simd, self.settings.size / 2.0));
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
        sums: &Sums,
        at: usize,
        velocity: Vectors<S>,
        tie_breaker: Vectors<S>,
    ) -> Vectors<S> {
        let settings = &self.settings;
        let others = load(simd, &sums.counts, at) - 1.0;
        let has_any = others.max(0.0).min(1.0);
        let share = has_any / others.max(1.0);
        let separation =
            tie_breaker * (has_any * TIE_BREAKER_WEIGHT) - Vectors::load(simd, &sums.crowding, at);
        let alignment =
            (Vectors::load(simd, &sums.velocities, at) - velocity) * share - velocity * has_any;
        let cohesion = Vectors::load(simd, &sums.offsets, at) * share;
        (separation * settings.separation_weight).clamp_length(settings.max_acceleration)
            + (alignment * settings.alignment_weight).clamp_length(settings.max_acceleration)
            + (cohesion * settings.cohesion_weight).clamp_length(settings.max_acceleration)
    }

    /// Returns the push of the walls. It starts three quarters of a second's flight away, or a
    /// quarter of the volume, and grows nearer the wall.
    #[inline(always)]
    fn walls<S: Simd>(&self, simd: S, position: Vectors<S>) -> Vectors<S> {
        let Settings { size, max_speed, max_acceleration, .. } = self.settings;
        let margin = (size / 4.0).min(Vec3::splat(max_speed * 0.75)).max(Vec3::splat(1e-3));
        let inwards = position
            .clamp_to_box(Vectors::splat(simd, (size / 2.0 - margin).max(Vec3::ZERO)))
            - position;
        inwards
            .with(
                Vectors::splat(simd, max_acceleration / margin),
                #[inline(always)]
                |a, b| a * b,
            )
            .clamp_length(max_acceleration)
    }

    #[inline(always)]
    fn flee<S: Simd>(&self, away: Vectors<S>, tie_breaker: Vectors<S>) -> Vectors<S> {
        let Settings { predator_weight, predator_radius, max_acceleration, .. } = self.settings;
        let (distance, direction) = length_and_direction(away, tie_breaker);
        let nearness = (-distance + predator_radius).max(0.0) / predator_radius.max(TINY);
        (direction * (nearness * predator_weight)).clamp_length(max_acceleration)
    }

    #[inline(always)]
    fn clamp_speed<S: Simd>(&self, velocity: Vectors<S>, tie_breaker: Vectors<S>) -> Vectors<S> {
        let (speed, direction) = length_and_direction(velocity, tie_breaker);
        let allowed = speed.max(self.settings.min_speed).min(self.settings.max_speed);
        // A velocity within the limits is kept as it is, so that rounding does not bend it.
        velocity.with(
            direction * allowed,
            #[inline(always)]
            |own, other| speed.simd_eq(allowed).select(own, other),
        )
    }
}

/// Returns each vector's length and direction. A vector of no length takes the direction of
/// `other`.
#[inline(always)]
pub fn length_and_direction<S: Simd>(
    vectors: Vectors<S>,
    other: Vectors<S>,
) -> (f32x8<S>, Vectors<S>) {
    let length = vectors.length_squared().sqrt();
    let direction = vectors.with(
        other,
        #[inline(always)]
        |own, other| length.simd_gt(TINY).select(own, other),
    );
    (length, direction * (f32x8::splat(length.token(), 1.0) / direction.length_squared().sqrt()))
}

/// Computes [`crate::tie_breaker`] in each lane.
#[inline(always)]
fn tie_breakers<S: Simd>(ids: u32x8<S>) -> Vectors<S> {
    let part = |factor: u32| {
        (((ids + 1) * factor) >> 16).cast_signed().to_float::<f32x8<S>>() / 32_768.0
            - (1.0 - 1.0 / 65_536.0)
    };
    Vectors([
        part(TIE_BREAKER_FACTORS[0]),
        part(TIE_BREAKER_FACTORS[1]),
        part(TIE_BREAKER_FACTORS[2]),
    ])
}
