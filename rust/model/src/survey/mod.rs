//! What is found in a model's cells, and kept right page by page as they change.

mod boxes;
mod lamps;

pub use boxes::Boxes;
pub use lamps::{Lamp, Lamps};
