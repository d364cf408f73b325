//! What a world is made from, as plain values. Lengths are in cells.

use std::ops::RangeInclusive;

use quarry_voxel::VERTICAL_LIMIT;

/// The stages that make a world, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// Each reads only what those before it made.
    pub stages: Vec<Stage>,
}

/// One step of a recipe.
#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// Adds ground.
    Terrain(TerrainSettings),
    /// Hollows it out.
    Caves(CaveSettings),
}

/// The shape of the ground, and its layers.
#[derive(Clone, Debug, PartialEq)]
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
    /// How far hills and ridges are bent sideways.
    pub warp: f32,
    /// From 0, even slopes, to 1, level ledges between cliffs.
    pub terrace_strength: f32,
    /// From one ledge to the next.
    pub terrace_height: f32,
    /// How far 3D noise pushes rugged ground out and in.
    pub overhang: f32,
    /// Whether there are soil, sand, snow and bands of rock, or only stone.
    pub layers_enabled: bool,
}

/// Winding tunnels, and caverns deep down.
#[derive(Clone, Debug, PartialEq)]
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

/// Why a world cannot be generated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecipeError {
    /// There is nothing to run.
    #[error("the recipe has no enabled stages")]
    NoStages,
    /// A setting is NaN, or too small or large.
    #[error("{name} is {value}, and must be from {} to {}", range.start(), range.end())]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f32,
        /// What it may be.
        range: RangeInclusive<f32>,
    },
    /// A stage needs a type that the catalog lacks.
    #[error("the catalog has no type named \"{0}\"")]
    UnknownType(String),
}

impl Default for Recipe {
    fn default() -> Self {
        let stages = vec![Stage::Terrain(Default::default()), Stage::Caves(Default::default())];
        Self { stages }
    }
}

impl Recipe {
    /// Stone in each cell below this height, and air above.
    pub fn flat(height: i32) -> Self {
        let settings = TerrainSettings {
            base_height: height as f32,
            hill_height: 0.0,
            mountain_height: 0.0,
            terrace_strength: 0.0,
            overhang: 0.0,
            layers_enabled: false,
            ..Default::default()
        };
        Self { stages: vec![Stage::Terrain(settings)] }
    }
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            base_height: 8.0,
            hill_height: 36.0,
            hill_size: 190.0,
            mountain_height: 135.0,
            mountain_size: 340.0,
            warp: 48.0,
            terrace_strength: 0.6,
            terrace_height: 14.0,
            overhang: 12.0,
            layers_enabled: true,
        }
    }
}

impl Default for CaveSettings {
    fn default() -> Self {
        Self {
            tunnel_radius: 3.5,
            tunnel_spacing: 80.0,
            cavern_amount: 0.35,
            cavern_size: 72.0,
            cavern_ceiling: -28.0,
            floor_height: -256.0,
        }
    }
}

const HEIGHTS: RangeInclusive<f32> = -VERTICAL_LIMIT as f32..=VERTICAL_LIMIT as f32;
const RISES: RangeInclusive<f32> = 0.0..=4096.0;
const SIZES: RangeInclusive<f32> = 16.0..=65536.0;
const SHARES: RangeInclusive<f32> = 0.0..=1.0;

impl TerrainSettings {
    pub(crate) fn check(&self) -> Result<(), RecipeError> {
        check("base_height", self.base_height, HEIGHTS)?;
        check("hill_height", self.hill_height, RISES)?;
        check("hill_size", self.hill_size, SIZES)?;
        check("mountain_height", self.mountain_height, RISES)?;
        check("mountain_size", self.mountain_size, SIZES)?;
        check("warp", self.warp, RISES)?;
        check("terrace_strength", self.terrace_strength, SHARES)?;
        check("terrace_height", self.terrace_height, 2.0..=256.0)?;
        check("overhang", self.overhang, 0.0..=32.0)
    }
}

impl CaveSettings {
    pub(crate) fn check(&self) -> Result<(), RecipeError> {
        check("tunnel_radius", self.tunnel_radius, 0.0..=32.0)?;
        check("tunnel_spacing", self.tunnel_spacing, SIZES)?;
        check("cavern_amount", self.cavern_amount, SHARES)?;
        check("cavern_size", self.cavern_size, SIZES)?;
        check("cavern_ceiling", self.cavern_ceiling, HEIGHTS)?;
        check("floor_height", self.floor_height, HEIGHTS)
    }
}

fn check(name: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<(), RecipeError> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(RecipeError::OutOfRange { name, value, range })
    }
}
