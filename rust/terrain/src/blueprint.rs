//! Everything that determines a world's generated cells, in a form that survives changes to its
//! catalog.

use std::collections::BTreeSet;
use std::sync::Arc;

use quarry_voxel::{Catalog, ColumnSet, Kind};
use serde::{Deserialize, Serialize};

use crate::{Recipe, Script, Stage};

/// The generator version that new worlds get.
///
/// Saved worlds regenerate their unedited ground, so the cells of a blueprint must never change.
/// Different cells need a new version, selected in [`crate::Generator::from_blueprint`], with the
/// code of the old ones kept.
pub const GENERATOR_VERSION: u32 = 1;
/// How many ways there are to place one kind of foliage. A prime, so that every bit of a seed counts.
const FOLIAGE_SEEDS: u64 = 251;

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
    /// Whether the lowest layer is of that type. Otherwise it is empty, and the world is open below.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub has_bedrock: bool,
    /// The type of the ground that a stage makes and gives none. It is empty if no stage can.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rock: String,
    /// The types that are scattered as whole cubes.
    pub construction: BTreeSet<String>,
    /// How many times the world has been given a new recipe.
    #[serde(skip)]
    pub upgrades: u32,
    /// Whether the last of those was made in this world, and not in the base that it lies over.
    #[serde(skip)]
    pub has_own_upgrade: bool,
    /// The land that keeps an earlier blueprint, oldest first.
    #[serde(skip)]
    pub old_land: Vec<OldLand>,
}

fn yes() -> bool {
    true
}

/// Columns that were visited before an upgrade, and so keep the blueprint of that time.
#[derive(Clone, Debug, PartialEq)]
pub struct OldLand {
    /// The blueprint, which has no old land of its own.
    pub blueprint: Blueprint,
    /// The columns, none of which is in older land.
    pub columns: Arc<ColumnSet>,
}

impl Blueprint {
    /// Creates the blueprint of a new world, with the current generator version. The lowest layer
    /// is `bedrock`, or the catalog's first type if it has none of that name.
    pub fn new(recipe: &Recipe, catalog: &Catalog, seed: u64) -> Self {
        let types = catalog.types();
        let bedrock =
            types.iter().find(|info| info.name == quarry_voxel::BEDROCK).unwrap_or(&types[0]);
        let stone = types.iter().find(|info| info.name == "stone");
        let other =
            || types.iter().find(|it| it.kind == Kind::Terrain && it.name != quarry_voxel::BEDROCK);
        let needs_rock = |stage: &Stage| {
            matches!(stage, Stage::Formula(_) | Stage::Biomes(_) | Stage::Water(_) | Stage::Road(_))
        };
        let rock = recipe
            .stages
            .iter()
            .any(needs_rock)
            .then(|| stone.or_else(other).unwrap_or(bedrock).name.clone());
        let construction = types.iter().filter(|info| info.kind == Kind::Construction);
        Self {
            generator_version: GENERATOR_VERSION,
            seed,
            recipe: recipe.clone(),
            bedrock: bedrock.name.clone(),
            has_bedrock: true,
            rock: rock.unwrap_or_default(),
            construction: construction.map(|info| info.name.clone()).collect(),
            upgrades: 0,
            has_own_upgrade: false,
            old_land: Vec::new(),
        }
    }

    /// Returns the blueprint that generates the `kept` columns and all old land as this one does,
    /// and every other column from a new recipe.
    pub fn upgraded(&self, recipe: &Recipe, catalog: &Catalog, kept: ColumnSet) -> Self {
        let mut old_land = self.old_land.clone();
        let columns = old_land.iter().fold(kept, |kept, older| kept.without(&older.columns));
        if !columns.is_empty() {
            let blueprint =
                Self { upgrades: 0, has_own_upgrade: false, old_land: Vec::new(), ..self.clone() };
            old_land.push(OldLand { blueprint, columns: columns.into() });
        }
        let upgrades = self.upgrades.saturating_add(1);
        let has_bedrock = self.has_bedrock;
        Self {
            has_bedrock,
            upgrades,
            has_own_upgrade: true,
            old_land,
            ..Self::new(recipe, catalog, self.seed)
        }
    }

    /// Returns the scripts of every recipe: the current one's, and then those of old land.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        let old = self.old_land.iter().flat_map(|land| land.blueprint.recipe.scripts());
        self.recipe.scripts().chain(old)
    }

    /// Returns the blueprint with the `offered` scripts in its script stages, matched by identity.
    ///
    /// A stage with no match fails, so that nothing is stored without it. In old land it does
    /// nothing instead, since an upgrade may remove a stage on purpose.
    pub fn with_scripts(mut self, offered: &[Script]) -> Self {
        self.recipe = self.recipe.with_matching_scripts(offered, Script::failing);
        for OldLand { blueprint, .. } in &mut self.old_land {
            blueprint.recipe = blueprint.recipe.with_matching_scripts(offered, Script::idle);
        }
        self
    }

    /// Returns the part of the seed that foliage is placed by. It is small enough to give to a client that may not have the rest.
    pub fn foliage_seed(&self) -> u64 {
        self.seed % FOLIAGE_SEEDS
    }

    /// Returns a blueprint that makes only the lowest layer, and has nothing of the seed but [`Self::foliage_seed`].
    pub fn without_land(self) -> Self {
        let seed = self.foliage_seed() + (FOLIAGE_SEEDS << 40);
        Self { seed, recipe: Recipe::empty(), old_land: Vec::new(), ..self }
    }

    /// Returns the blueprint with each script stage changing nothing.
    pub fn without_scripts(self) -> Self {
        let recipe = self.recipe.with_matching_scripts(&[], Script::idle);
        Self { recipe, ..self.with_scripts(&[]) }
    }
}
