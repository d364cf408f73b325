//! How liquids flow, as pure functions of the cells.
//!
//! A cell's next liquid depends only on the cells as they were before the step. So chunks may step in any order,
//! on any threads. Only *awake* cells are looked at, and each change wakes those that read it.
//!
//! ```text
//! a chunk and its neighbours -> LiquidGrid -> rules, for each awake cell -> ChunkStep
//! ```
//!
//! `docs/liquids.md` has the rules in words. This crate depends on `quarry-voxel` alone. It has no threads, and calls no engine.

mod basin;
mod grid;
mod rows;
mod rules;
mod step;
mod surface;
mod wake;

pub use basin::Searched;
pub use grid::{GridCell, LiquidGrid};
pub use rows::RowSet;
pub use step::{Cells, ChunkStep, Stepper};
pub use surface::{current, fullness, source_height};
pub use wake::Waker;

/// The sides of a cell, as indices of [`quarry_voxel::SIDES`].
pub mod side {
    /// The top.
    pub const UP: usize = 2;
    /// The bottom.
    pub const DOWN: usize = 3;
    /// The four upright sides.
    pub const LEVEL: [usize; 4] = [0, 1, 4, 5];
}
