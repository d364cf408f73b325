//! The colliders of worlds and volumes in the physics server, and the moving bodies that worlds
//! track.

mod bodies;
mod boxes;
mod colliders;
mod extent;
mod parent_shapes;
mod shapes;

pub use bodies::{Bodies, Body};
pub use boxes::{Attachment, BoxColliders};
pub use colliders::{BodySettings, Colliders, decompose};
pub use extent::shape_bounds;
pub use shapes::BoxShapeCache;
