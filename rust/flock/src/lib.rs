//! A flock of boids: separation, alignment and cohesion, between walls and away from a predator.
//!
//! This crate depends on no other of Quarry's. A step reads only the old state, and adds up each agent's
//! neighbours in one fixed order, with no fused multiply-add. So the same seed gives the same bits at any
//! SIMD level and with any number of threads.

mod agents;
mod crew;
mod flock;
mod grid;
mod lanes;
mod neighbors;
mod obstacles;
mod pace;
mod rules;
mod settings;
mod transforms;

pub use agents::whim;
pub use flock::{Flock, MAX_AGENTS, Surroundings};
pub use obstacles::Obstacles;
pub use pace::{Pace, STEP};
pub use settings::{Refusal, Settings};
pub use transforms::FLOATS_PER_AGENT;
