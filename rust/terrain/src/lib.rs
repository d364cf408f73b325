//! The staged terrain generator and its noise.
//!
//! Cells depend only on the blueprint and their position: not on the order of calls, the thread or
//! the SIMD level. To keep it so, nothing here uses a fused multiply-add, or a function such as
//! `sin` whose rounding belongs to the platform.

mod blueprint;
mod cache;
mod features;
mod generator;
mod height_file;
mod land;
mod noise;
mod overview;
mod pipeline;
mod recipe;
mod stages;
mod surface;

pub use blueprint::{Blueprint, GENERATOR_VERSION, OldLand};
pub use features::SearchTooLarge;
pub use generator::Generator;
pub use height_file::{HeightFileError, decode_height_file};
pub use land::BiomeMap;
pub use noise::{Fractal, Octave, PlanarField};
pub use overview::{Canopy, Crown, Detail, Overview, OverviewPoint, OverviewRequest, Structure};
pub use quarry_formula::{FormulaSettings, Ground, Raster, Samples};
pub use recipe::{
    Biome, BiomeSettings, CaveSettings, Feature, Prefab, Recipe, RecipeError, RoadCurve,
    RoadSettings, ScatterModel, ScatterSettings, Script, ScriptInput, ScriptTraits, SeamSettings,
    Stage, StageName, Stratum, TerrainSettings, WaterSettings,
};
pub use stages::FoundFeature;
pub use surface::SurfaceHeights;
