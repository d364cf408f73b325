//! All that decides a world's cells, in a form that outlasts changes to its catalog.

use std::collections::BTreeSet;

use quarry_voxel::{Catalog, Kind};
use serde::{Deserialize, Serialize};

use crate::Recipe;

/// Which generator this is. Saved worlds get their unedited ground from it, so the cells of a
/// blueprint must never change. Other cells need a new version, beside the code for this one.
pub const GENERATOR_VERSION: u32 = 1;

/// A seed and a recipe, with the facts about types that the generator goes by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    /// All of its bits matter.
    pub seed: u64,
    /// The stages.
    pub recipe: Recipe,
    /// The type of the lowest layer.
    pub bedrock: String,
    /// The types that are scattered as whole cubes.
    pub construction: BTreeSet<String>,
}

impl Blueprint {
    /// The lowest layer is `bedrock`, or the catalog's first type if it has none of that name.
    pub fn new(recipe: &Recipe, catalog: &Catalog, seed: u64) -> Self {
        let types = catalog.types();
        let bedrock =
            types.iter().find(|info| info.name == quarry_voxel::BEDROCK).unwrap_or(&types[0]);
        let construction = types.iter().filter(|info| info.kind == Kind::Construction);
        Self {
            seed,
            recipe: recipe.clone(),
            bedrock: bedrock.name.clone(),
            construction: construction.map(|info| info.name.clone()).collect(),
        }
    }
}
