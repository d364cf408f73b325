//! What worlds and volumes have in the physics server, and the bodies that they look after there.

mod bodies;
mod boxes;
mod colliders;
mod extent;
mod lent;
mod shapes;

pub use bodies::{Bodies, Body};
pub use boxes::{BoxColliders, Home};
pub use colliders::{Colliders, Setting, split};
pub use shapes::Shapes;
