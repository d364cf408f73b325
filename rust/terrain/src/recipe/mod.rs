//! What a world is made from, as plain values. Lengths are in cells, and types go by name.

mod built_in;
mod check;
mod landforms;
mod matching;
mod model;
mod prefab;
mod script;
mod settings;

use quarry_formula::{FormulaSettings, Input, Raster};
use serde::{Deserialize, Serialize};

pub use check::RecipeError;
pub use landforms::{Biome, BiomeSettings, RoadCurve, RoadSettings, WaterSettings};
pub use model::ScatterModel;
pub use prefab::Prefab;
pub use script::{Script, ScriptInput, ScriptTraits};
pub use settings::{
    CaveSettings, Feature, ScatterSettings, SeamSettings, StageName, Stratum, TerrainSettings,
};

/// The stages that make a world, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// The stages. Each reads only the output of those before it.
    pub stages: Vec<Stage>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.stages == other.stages && self.centers().eq(other.centers())
    }
}

impl Recipe {
    /// Returns the index of the stage that each `near_stage` names.
    pub(crate) fn centers(&self) -> impl Iterator<Item = usize> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Scatter(it) => Some(it.center_among(&self.stages)?.0),
            _ => None,
        })
    }

    /// Returns the scripts of the script stages, in order.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Script(script) => Some(script),
            _ => None,
        })
    }
}

/// One step of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Adds ground.
    Terrain(TerrainSettings),
    /// Carves tunnels and caverns.
    Caves(CaveSettings),
    /// Adds seams of ore.
    Seams(SeamSettings),
    /// Places trees, boulders, plants, models or prefabs on the ground.
    Scatter(ScatterSettings),
    /// Runs a game's script on one chunk at a time.
    Script(Script),
    /// Shapes the ground, or gives it types, by a formula.
    Formula(FormulaSettings),
    /// Divides the land into biomes.
    Biomes(BiomeSettings),
    /// Adds a sea, with rivers and lakes.
    Water(WaterSettings),
    /// Builds a road.
    Road(RoadSettings),
}

impl Stage {
    /// Returns the stage's splat weights or input images, in a fixed order.
    pub fn images_mut(&mut self) -> Vec<&mut Raster> {
        match self {
            Self::Terrain(terrain) => terrain.splat_map.iter_mut().collect(),
            Self::Formula(formula) => {
                let inputs = formula.inputs.values_mut();
                inputs
                    .filter_map(|it| if let Input::Image(image) = it { Some(image) } else { None })
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
