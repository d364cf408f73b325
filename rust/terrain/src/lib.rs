//! The staged terrain generator and its noise.
//!
//! This crate depends on `quarry-voxel` alone. Cells depend only on the seed, the recipe and their
//! position: not on the order of calls, the thread or the SIMD level. To keep it so, nothing here
//! uses a fused multiply-add, or a function such as `sin` whose rounding belongs to the platform.

mod cache;
mod draft;
mod generator;
mod noise;
mod recipe;
mod stages;

pub use generator::Generator;
pub use recipe::{CaveSettings, Recipe, RecipeError, Stage, TerrainSettings};
