//! Terrain formulas: their syntax, their noise, and their evaluation on rows of cells.
//!
//! ```text
//! text --syntax--> postfix terms --compile--> Graph --region--> a tree of unions and intersections
//!                                               \--program--> steps over strips of rows, by how often they change
//! ```
//!
//! `chunk` turns those into cells, and `sampler` evaluates them at any points. Every value is a finite
//! `f64`. Nothing uses a fused multiply-add or the platform's maths library, so a formula gives the same
//! bits on every thread, SIMD level and platform.

mod biomes;
mod chunk;
mod compile;
mod error;
mod formula;
mod graph;
mod inputs;
mod interval;
mod lanes;
mod noise;
mod ops;
mod program;
mod region;
mod sampler;
mod syntax;

pub use biomes::{AnyBiomes, BiomeValue, Biomes};
pub use chunk::Column;
pub use compile::FUNCTION_NAMES;
pub use error::FormulaError;
pub use formula::{Formula, FormulaSettings};
pub use inputs::{CurvePoint, Input, Raster, Samples};
pub use noise::{
    CellDistance, CellValue, FractalKind, NoiseKind, NoiseSettings, Octaves, WarpFractal, WarpKind,
    WarpSettings,
};
pub use ops::sin_turns;
pub use sampler::{Ground, Sampler};
