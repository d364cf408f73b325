//! Data that is derived from a model's cells, and updated page by page as they change.

mod boxes;
mod emitters;

pub use boxes::Boxes;
pub use emitters::{Emitter, Emitters};
