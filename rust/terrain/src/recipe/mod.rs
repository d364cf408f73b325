//! What a world is made from, as plain values. Lengths are in cells, and types go by name.

mod built_in;
mod check;
mod height_map;
mod script;
mod settings;

use serde::{Deserialize, Serialize};

pub use check::RecipeError;
pub use height_map::HeightMap;
pub use script::{Script, ScriptInput};
pub use settings::{
    CaveSettings, Feature, ScatterSettings, SeamSettings, Stratum, TerrainSettings,
};

/// The stages that make a world, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Each reads only what those before it made.
    pub stages: Vec<Stage>,
}

/// One step of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Adds ground.
    Terrain(TerrainSettings),
    /// Hollows it out.
    Caves(CaveSettings),
    /// Threads it with ore.
    Seams(SeamSettings),
    /// Stands trees or boulders on it.
    Scatter(ScatterSettings),
    /// Does whatever the game wants, to one chunk at a time.
    Script(Script),
}
