//! Everything that determines a world's generated cells, in a form that survives changes to its
//! catalog.

use std::collections::BTreeSet;

use quarry_voxel::{Catalog, Kind};
use serde::{Deserialize, Serialize};

use crate::Recipe;

/// The generator version that new worlds get.
///
/// Saved worlds regenerate their unedited ground, so the cells of a blueprint must never change.
/// Different cells need a new version, selected in [`crate::Generator::from_blueprint`], with the
/// code of the old ones kept.
pub const GENERATOR_VERSION: u32 = 1;

/// A generator's complete input: its version, a seed, a recipe, and the facts about types that it
/// uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    /// The version of the generator that makes the cells. It is not serialised with the other
    /// fields: a world file stores it beside them, where it can be read before they are parsed.
    #[serde(skip)]
    pub generator_version: u32,
    /// The world's seed. All 64 bits matter.
    pub seed: u64,
    /// The stages.
    pub recipe: Recipe,
    /// The type of the lowest layer.
    pub bedrock: String,
    /// The types that are scattered as whole cubes.
    pub construction: BTreeSet<String>,
}

impl Blueprint {
    /// Creates the blueprint of a new world, with the current generator version. The lowest layer
    /// is `bedrock`, or the catalog's first type if it has none of that name.
    pub fn new(recipe: &Recipe, catalog: &Catalog, seed: u64) -> Self {
        let types = catalog.types();
        let bedrock =
            types.iter().find(|info| info.name == quarry_voxel::BEDROCK).unwrap_or(&types[0]);
        let construction = types.iter().filter(|info| info.kind == Kind::Construction);
        Self {
            generator_version: GENERATOR_VERSION,
            seed,
            recipe: recipe.clone(),
            bedrock: bedrock.name.clone(),
            construction: construction.map(|info| info.name.clone()).collect(),
        }
    }
}
