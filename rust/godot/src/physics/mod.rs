//! What a world has in the physics server, and the bodies that it looks after there.

mod bodies;
mod colliders;
mod extent;

pub use bodies::{Bodies, Sighting};
pub use colliders::{Colliders, Setting};
