//! Light at the vertices of a mesh, from the light in its chunk's cells.
//!
//! A vertex has the mean of the open cells that it touches on the outside, so light is smooth across faces
//! and chunks, and never comes through a wall.

mod cubes;
mod faces;
mod ground;
mod shapes;
mod stream;

pub use cubes::CubeLights;
pub use faces::face_light;
pub use ground::light_ground;
pub use shapes::light_shapes;
pub use stream::LitAttributes;

const _: () = assert!(crate::PADDED == quarry_light::FIELD_SIDE);
