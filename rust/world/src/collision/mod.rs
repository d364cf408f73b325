//! Collision: colliders for the physics engine, a mover that needs none, paths, and tunnelling correction.

mod buoyancy;
mod colliders;
mod guard;
mod mover;
mod path;
mod tunnelling;
mod zone;

pub use buoyancy::{Buoyancy, FloatingBody, may_be_wet};
pub use colliders::Colliders;
pub use guard::{BodyGuard, BodyKind, Ground, TickPhase, TrackedBody};
pub use mover::{
    Contact, Hull, MAX_HULL_SIDE, Mover, ObstacleCache, Obstacles, Surroundings, Walker,
};
pub use path::{PathOptions, find_path};
pub use tunnelling::{BodySample, Correction};
pub use zone::{MAX_COLLISION_DISTANCE, Zone};
