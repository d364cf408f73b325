//! The settings of each built-in stage.

use quarry_formula::Raster;
use serde::{Deserialize, Serialize};

use super::{Prefab, ScatterModel, Stage};

/// The shape of the ground, and its layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainSettings {
    /// The height that hills rise and fall around.
    pub base_height: f32,
    /// The most that hills rise above or fall below `base_height`.
    pub hill_height: f32,
    /// Roughly the distance from one hill to the next.
    pub hill_size: f32,
    /// The height that the highest peaks add.
    pub mountain_height: f32,
    /// Roughly the distance from one ridge to the next.
    pub mountain_size: f32,
    /// The greatest height of the cliffs between plains and uplands.
    pub cliff_height: f32,
    /// How far hills and ridges are bent sideways.
    pub warp: f32,
    /// The strength of terracing, from 0 (even slopes) to 1 (level ledges between cliffs).
    pub terrace_strength: f32,
    /// The height from one ledge to the next.
    pub terrace_height: f32,
    /// How far notches cut in under steep ground.
    pub overhang: f32,
    /// The depth of the gullies in slopes, from 0 (none) to 1.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub erosion: f32,
    /// A height map, centred on the origin, that is added to the noise terrain.
    pub height_map: Option<Raster>,
    /// The height that a value of 1 in the height map adds.
    pub height_map_height: f32,
    /// The side of one height map pixel, in cells.
    pub height_map_scale: f32,
    /// The weight of each of `splat_types` at each pixel. They cover the same land as the height map.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub splat_map: Vec<Raster>,
    /// The types that are painted over the surface. The soil stays where an empty one is the heaviest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub splat_types: Vec<String>,
    /// The type of all ground that no layer covers.
    pub rock_type: String,
    /// The type of the top cell of gentle ground. The topsoil, subsoil, weathered, sand and snow
    /// types may each be empty, to omit that layer.
    pub topsoil_type: String,
    /// The type of the cells under the topsoil.
    pub subsoil_type: String,
    /// The type of the cells between soil and rock.
    pub weathered_type: String,
    /// The type that replaces topsoil and subsoil below `sand_height`.
    pub sand_type: String,
    /// The type that replaces topsoil above `snow_height`.
    pub snow_type: String,
    /// The depth of both soils on level ground. They thin as it steepens, and cliffs have none.
    pub soil_depth: f32,
    /// The depth of weathered rock on level ground. It thins as the ground steepens.
    pub weathered_depth: f32,
    /// Roughly the top of the sand.
    pub sand_height: f32,
    /// Roughly the bottom of the snow.
    pub snow_height: f32,
    /// Layers of rock at fixed heights. A later one lies over an earlier one.
    pub strata: Vec<Stratum>,
    /// How far low-frequency noise moves all strata up and down.
    pub strata_warp: f32,
}

/// One layer of rock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stratum {
    /// The type of the layer.
    pub type_name: String,
    /// The height of the layer's underside.
    pub height: f32,
    /// The layer's mean thickness.
    pub thickness: f32,
    /// The most that noise adds to or takes from `thickness`. Where nothing is left, the layer
    /// pinches out.
    pub thickness_variation: f32,
}

/// Winding tunnels, and caverns deep down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaveSettings {
    /// A tunnel's usual radius. 0 makes none.
    pub tunnel_radius: f32,
    /// Roughly the distance between tunnels.
    pub tunnel_spacing: f32,
    /// The amount of cavern, from 0 (none) to 1 (as much cavern as rock).
    pub cavern_amount: f32,
    /// Roughly the distance from one cavern to the next.
    pub cavern_size: f32,
    /// Caverns stay below this height.
    pub cavern_ceiling: f32,
    /// All caves stay above this height.
    pub floor_height: f32,
}

/// Seams of one ore. They change types, and never density.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeamSettings {
    /// The ore.
    pub type_name: String,
    /// The types that the ore replaces. If empty, it replaces any solid type.
    pub host_types: Vec<String>,
    /// The mean number of seams in a chunk's volume.
    pub frequency: f32,
    /// The length of the longest seam.
    pub length: f32,
    /// The radius of the thickest seam.
    pub radius: f32,
    /// The lowest height of a seam's centre.
    pub min_height: f32,
    /// The greatest height of a seam's centre.
    pub max_height: f32,
    /// The biomes that a seam's centre may lie under. If empty, it may lie under any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub biomes: Vec<String>,
}

/// The shape that a scatter stage places on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// A trunk with a round crown.
    Tree,
    /// A trunk with tiers that narrow to a point.
    Conifer,
    /// A half-buried rock.
    Boulder,
    /// One block, such as a flower.
    Plant,
}

/// Features of one sort, in patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScatterSettings {
    /// What the game calls the stage.
    #[serde(skip_serializing_if = "StageName::is_empty")]
    pub name: StageName,
    /// The shape of the features.
    pub feature: Feature,
    /// A model to place instead of `feature`. With one, `type_name`, `leaf_type` and `size` are
    /// ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ScatterModel>,
    /// A prefab to build instead of either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefab: Option<Prefab>,
    /// The type of a trunk, a boulder or a plant.
    pub type_name: String,
    /// The type of a crown. It may be empty, for bare trunks.
    pub leaf_type: String,
    /// The types that features stand on. If empty, they stand on any solid type.
    pub ground_types: Vec<String>,
    /// The height of the tallest tree, or the width of the widest boulder.
    pub size: f32,
    /// The mean distance between features in a patch.
    pub spacing: f32,
    /// From 0 to 1: roughly the share of the land that patches cover.
    pub coverage: f32,
    /// Roughly the distance from one patch to the next.
    pub patch_size: f32,
    /// The lowest ground that features stand on.
    pub min_height: f32,
    /// The highest ground that features stand on.
    pub max_height: f32,
    /// The biomes that features stand in. If empty, they stand in any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub biomes: Vec<String>,
    /// The steepest ground that features stand on, in degrees.
    #[serde(skip_serializing_if = "is_any_slope")]
    pub max_slope: f32,
    /// Whether features stand under the sea, and not on dry land.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub on_seabed: bool,
    /// The type that fills the air under a feature. It may be empty, for none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub foundation_type: String,
    /// How far a feature's base is sunk into the ground.
    #[serde(skip_serializing_if = "is_zero")]
    pub depth: f32,
    /// Whether each feature has its ground to itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub avoid_overlap: bool,
    /// The name of an earlier stage whose features these gather around. It may be empty, for none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub near_stage: String,
    /// How far from those these may be.
    #[serde(skip_serializing_if = "is_default_near_distance")]
    pub near_distance: f32,
}

impl ScatterSettings {
    /// Returns the stage that `near_stage` names, with its index.
    pub(crate) fn center_among<'a>(&self, stages: &'a [Stage]) -> Option<(usize, &'a Self)> {
        let is_named = |it: &Self| it.avoid_overlap && it.name.0 == self.near_stage;
        let named = stages.iter().enumerate().find_map(|(index, stage)| match stage {
            Stage::Scatter(it) if is_named(it) => Some((index, it)),
            _ => None,
        });
        named.filter(|_| !self.near_stage.is_empty())
    }

    /// Returns whether the features are placed by the land under all of each, and not by one cell.
    pub(crate) fn is_structure(&self) -> bool {
        self.prefab.is_some()
            || self.model.is_some() && self.max_slope < 90.0
            || self.avoid_overlap
            || self.depth > 0.0
            || !self.foundation_type.is_empty()
            || !self.near_stage.is_empty()
    }

    /// Returns `leaf_type`, unless the feature is a plant.
    pub(crate) fn leaf_type_in_use(&self) -> &str {
        if self.feature == Feature::Plant { "" } else { &self.leaf_type }
    }
}

/// A stage's name. All are equal, since naming a stage must not start a new world. A recipe compares what they refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StageName(pub String);

impl StageName {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PartialEq for StageName {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn is_any_slope(degrees: &f32) -> bool {
    *degrees == 90.0
}

fn is_default_near_distance(cells: &f32) -> bool {
    *cells == ScatterSettings::default().near_distance
}

fn is_zero(number: &f32) -> bool {
    *number == 0.0
}
