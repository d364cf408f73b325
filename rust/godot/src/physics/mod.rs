//! The colliders of worlds and volumes in the physics server, and the moving bodies that worlds
//! track.

mod ancestry;
mod bodies;
mod body;
mod boxes;
mod colliders;
mod debug_shapes;
mod extent;
mod parent_shapes;
mod shapes;
mod wake;

pub use ancestry::Ancestry;
pub use bodies::Bodies;
pub use body::Body;
pub use boxes::{Attachment, BoxColliders};
pub use colliders::{BodySettings, Colliders, MAX_RIDE, Surface};
pub use extent::shape_bounds;
pub use shapes::BoxShapeCache;
