//! Simulations that change the cells by themselves. They write through the map, as any edit does.

mod collapse;

pub use collapse::{Collapse, Piece};
