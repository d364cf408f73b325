//! The settings of each built-in stage.

use serde::{Deserialize, Serialize};

use super::{HeightMap, Prefab};

/// The shape of the ground, and its layers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainSettings {
    /// The height that hills rise and fall around.
    pub base_height: f32,
    /// How far they do so, at most.
    pub hill_height: f32,
    /// Roughly the distance from one hill to the next.
    pub hill_size: f32,
    /// What the highest peaks add.
    pub mountain_height: f32,
    /// Roughly the distance from one ridge to the next.
    pub mountain_size: f32,
    /// The highest that the cliffs between plains and uplands are.
    pub cliff_height: f32,
    /// How far hills and ridges are bent sideways.
    pub warp: f32,
    /// From 0, even slopes, to 1, level ledges between cliffs.
    pub terrace_strength: f32,
    /// From one ledge to the next.
    pub terrace_height: f32,
    /// How far notches cut in under steep ground.
    pub overhang: f32,
    /// A picture of heights, centred on the origin, that is added to all the above.
    pub height_map: Option<HeightMap>,
    /// What its white adds.
    pub height_map_height: f32,
    /// The side of one of its pixels.
    pub height_map_scale: f32,
    /// The type of all ground that no layer covers.
    pub rock_type: String,
    /// The top cell of gentle ground. Any of these five may be empty, to leave it out.
    pub topsoil_type: String,
    /// The cells under the topsoil.
    pub subsoil_type: String,
    /// The cells between soil and rock.
    pub weathered_type: String,
    /// What takes the place of both soils below `sand_height`.
    pub sand_type: String,
    /// What takes the place of topsoil above `snow_height`.
    pub snow_type: String,
    /// The depth of both soils on level ground. They thin as it steepens, and cliffs have none.
    pub soil_depth: f32,
    /// The same for weathered rock.
    pub weathered_depth: f32,
    /// Roughly the top of the sand.
    pub sand_height: f32,
    /// Roughly the bottom of the snow.
    pub snow_height: f32,
    /// Layers of rock at fixed heights. A later one lies over an earlier one.
    pub strata: Vec<Stratum>,
    /// How far slow noise moves all of them up and down.
    pub strata_warp: f32,
}

/// One layer of rock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stratum {
    /// What it is made of.
    pub type_name: String,
    /// The height of its underside.
    pub height: f32,
    /// Its mean thickness.
    pub thickness: f32,
    /// The most that noise adds to that, or takes from it. Where nothing is left, it pinches out.
    pub thickness_variation: f32,
}

/// Winding tunnels, and caverns deep down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaveSettings {
    /// A tunnel's usual radius. 0 makes none.
    pub tunnel_radius: f32,
    /// Roughly the distance between tunnels.
    pub tunnel_spacing: f32,
    /// From 0, no caverns, to 1, as much cavern as rock.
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
    /// The types that it replaces. With none, it replaces any.
    pub host_types: Vec<String>,
    /// The mean number of seams in a chunk's volume.
    pub frequency: f32,
    /// The length of the longest.
    pub length: f32,
    /// The radius of the thickest.
    pub radius: f32,
    /// The lowest that the middle of one can be.
    pub min_height: f32,
    /// The highest.
    pub max_height: f32,
}

/// What a scatter stage stands on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// A trunk with a round crown.
    Tree,
    /// A trunk with tiers that narrow to a point.
    Conifer,
    /// A half-sunk lump.
    Boulder,
}

/// Features of one sort, in patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScatterSettings {
    /// Their shape.
    pub feature: Feature,
    /// What stands there in place of that, whatever `type_name`, `leaf_type` and `size` are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Prefab>,
    /// The type of a trunk or a boulder.
    pub type_name: String,
    /// The type of a crown. It may be empty, for bare trunks.
    pub leaf_type: String,
    /// The types that they stand on. With none, they stand on any.
    pub ground_types: Vec<String>,
    /// The height of the tallest tree, or the width of the widest boulder.
    pub size: f32,
    /// The mean distance between them in a patch.
    pub spacing: f32,
    /// From 0 to 1: roughly the share of the land that patches cover.
    pub coverage: f32,
    /// Roughly the distance from one patch to the next.
    pub patch_size: f32,
    /// The lowest ground that they stand on.
    pub min_height: f32,
    /// The highest.
    pub max_height: f32,
}
