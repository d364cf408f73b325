//! The settings of the stages that shape a terrain stage's land: biomes, water and roads.

use serde::{Deserialize, Serialize};

/// Regions of their own relief, soil and tint, which a climate lays out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BiomeSettings {
    /// The biomes. Each place has the one whose temperature and humidity are nearest to its own.
    pub biomes: Vec<Biome>,
    /// Roughly the width of one biome.
    pub biome_size: f32,
    /// How much further from a climate than the nearest biome another can be, and still share in its relief and tint.
    pub blend: f32,
    /// Roughly the distance from one ridge to the next.
    pub mountain_size: f32,
}

/// One biome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Biome {
    /// What stages and scripts call it. Several biomes may share a name.
    pub biome_name: String,
    /// From 0 for the coldest places to 1 for the hottest.
    pub temperature: f32,
    /// From 0 for the driest places to 1 for the wettest.
    pub humidity: f32,
    /// The height that hills rise and fall around.
    pub base_height: f32,
    /// The most that hills rise above or fall below `base_height`.
    pub hill_height: f32,
    /// Roughly the distance from one hill to the next.
    pub hill_size: f32,
    /// The height that the highest peaks add.
    pub mountain_height: f32,
    /// From 0 (even slopes) to 1 (level ledges between cliffs).
    pub terrace_strength: f32,
    /// The height from one ledge to the next.
    pub terrace_height: f32,
    /// The top cell of gentle ground. If empty, it is the terrain stage's.
    pub topsoil_type: String,
    /// The cells under the topsoil. If empty, they are the terrain stage's.
    pub subsoil_type: String,
    /// The soil of beaches and of the seabed. If empty, it is the water stage's.
    pub beach_type: String,
    /// The sRGB colour that multiplies tinted types.
    pub tint: [f32; 3],
}

/// A sea with its rivers and lakes, or a flood of everything below a height.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaterSettings {
    /// The liquid.
    pub type_name: String,
    /// The y of the first cell above the sea. It is rounded.
    pub sea_level: f32,
    /// Whether the stage fills every hollow below `sea_level`, and does nothing else.
    pub floods_caves: bool,
    /// The soil of beaches and of the seabed. It may be empty, to leave the soil.
    pub beach_type: String,
    /// Roughly how far above the sea beaches reach.
    pub beach_height: f32,
    /// The soil under rivers and lakes. It may be empty, to leave the soil.
    pub riverbed_type: String,
    /// From 0 (no rivers) to 1 (a stream in every valley).
    pub river_amount: f32,
    /// The width of the largest rivers.
    pub river_width: f32,
    /// How far from the water a valley's sides reach.
    pub valley_width: f32,
    /// From 0 (no lakes) to 1 (one in every hollow that has room).
    pub lake_amount: f32,
    /// Roughly the length of the largest lakes.
    pub lake_size: f32,
}

/// A road along a curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoadSettings {
    /// The middle of the road's surface.
    pub curve: RoadCurve,
    /// The width of the road.
    pub width: f32,
    /// The type of its surface.
    pub type_name: String,
}

/// A chain of cubic Bézier curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoadCurve {
    /// Each point's position, and its incoming and outgoing handles relative to that.
    pub points: Vec<[[f32; 3]; 3]>,
    /// Whether the last point joins the first.
    pub closed: bool,
}

impl WaterSettings {
    /// Returns the y of the first cell above the sea.
    pub fn level(&self) -> i32 {
        self.sea_level.round() as i32
    }
}

impl Default for BiomeSettings {
    fn default() -> Self {
        Self { biomes: Vec::new(), biome_size: 400.0, blend: 0.2, mountain_size: 340.0 }
    }
}

impl Default for Biome {
    fn default() -> Self {
        Self {
            biome_name: "plains".into(),
            temperature: 0.5,
            humidity: 0.5,
            base_height: 8.0,
            hill_height: 12.0,
            hill_size: 140.0,
            mountain_height: 0.0,
            terrace_strength: 0.0,
            terrace_height: 14.0,
            topsoil_type: "grass".into(),
            subsoil_type: "dirt".into(),
            beach_type: String::new(),
            tint: [1.0; 3],
        }
    }
}

impl Default for WaterSettings {
    fn default() -> Self {
        Self {
            type_name: "water".into(),
            sea_level: 0.0,
            floods_caves: false,
            beach_type: "sand".into(),
            beach_height: 2.0,
            riverbed_type: "gravel".into(),
            river_amount: 0.5,
            river_width: 14.0,
            valley_width: 48.0,
            lake_amount: 0.5,
            lake_size: 80.0,
        }
    }
}

impl Default for RoadSettings {
    fn default() -> Self {
        Self { curve: RoadCurve::default(), width: 5.0, type_name: "gravel".into() }
    }
}
