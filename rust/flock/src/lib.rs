//! A flock of boids: separation, alignment and cohesion, between walls and away from a predator.
//!
//! This crate depends on no other of Quarry's. A step reads only the old state, and adds up each
//! agent's neighbours in one fixed order, with no fused multiply-add. So the same seed gives the
//! same bits at any SIMD level and with any number of threads.

mod agents;
mod flock;
mod grid;
mod lanes;
mod neighbors;
mod obstacles;
mod rules;
mod settings;
mod thread_pool;
mod timestep;
mod transforms;

pub use agents::tie_breaker;
pub use flock::{Flock, MAX_AGENTS, StepEnvironment};
pub use obstacles::Obstacles;
pub use settings::{FlockError, Settings};
pub use timestep::{FixedTimestep, STEP};
pub use transforms::FLOATS_PER_AGENT;
