//! Validation of recipes.

use std::ops::RangeInclusive;

use quarry_voxel::{Catalog, HORIZONTAL_LIMIT, VERTICAL_LIMIT};

use super::*;
use crate::GENERATOR_VERSION;

const MAX_STAGES: usize = 64;
const MAX_STRATA: usize = 64;
const MAX_SPLAT_CHANNELS: usize = 4;
/// A set of biomes is one word.
const MAX_BIOMES: usize = 64;
const MAX_CURVE_POINTS: usize = 8192;
/// A world's file holds a recipe in 16 MB.
const MAX_PREFAB_BYTES: usize = 12 << 20;

const HEIGHTS: RangeInclusive<f32> = -VERTICAL_LIMIT as f32..=VERTICAL_LIMIT as f32;
const RISES: RangeInclusive<f32> = 0.0..=4096.0;
const SIZES: RangeInclusive<f32> = 16.0..=65536.0;
const FRACTIONS: RangeInclusive<f32> = 0.0..=1.0;
const DEPTHS: RangeInclusive<f32> = 0.0..=32.0;

/// Why a world cannot be generated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecipeError {
    /// An error within a stage, with that stage's description.
    #[error("in the {0}, {1}")]
    InStage(String, Box<Self>),
    /// The recipe has no stages to run.
    #[error("the recipe has no enabled stages. Add one, such as a VoxelStageTerrain")]
    NoStages,
    /// A list is too long.
    #[error("the recipe has {0} {1}, and the limit is {2}")]
    TooMany(usize, &'static str, usize),
    /// A setting is NaN, or too small or large.
    #[error("{name} is {value}, and must be from {} to {}", range.start(), range.end())]
    OutOfRange {
        /// The setting's name.
        name: &'static str,
        /// The setting's value.
        value: f32,
        /// The allowed range.
        range: RangeInclusive<f32>,
    },
    /// A setting names a type that the catalog lacks, or air.
    #[error("{0} is \"{1}\", and the catalog has no such solid type. Add it, or name another")]
    UnknownType(&'static str, String),
    /// The stages' combined reach is so large that one chunk would need hundreds of others.
    #[error("too many stages read around themselves. Put the scatter stages next to each other")]
    TooFar,
    /// A height map or a splat map has a size that its samples do not fill, or a value that makes no sense.
    #[error("the {0} {1}")]
    BadMap(&'static str, String),
    /// A splat map has no types, or too few channels for them.
    #[error(
        "splat_types has {types} names, and must have 1 to {channels}: for splat_map's red, green and blue, and for its alpha unless it is all opaque"
    )]
    SplatTypes {
        /// The number of types.
        types: usize,
        /// The number of channels.
        channels: usize,
    },
    /// A formula has a mistake.
    #[error(transparent)]
    Formula(#[from] quarry_formula::FormulaError),
    /// A scattered model is too large, or its size and its cells disagree.
    #[error("model is too large, or cut short")]
    BadModel,
    /// A scattered prefab is empty or too large, or its cells make no sense.
    #[error("prefab is empty, over {} cells a side, or damaged", ScatterModel::MAX_SIDE)]
    BadPrefab,
    /// The prefabs would not fit in a world's file.
    #[error(
        "the recipe's prefabs are too detailed to be saved with a world. Use fewer or smaller ones"
    )]
    PrefabsTooLarge,
    /// A stage is limited to a biome that the recipe lacks.
    #[error(
        "biomes has \"{0}\", and the recipe has no such biome. Add it to an enabled VoxelStageBiomes, or name another"
    )]
    UnknownBiome(String),
    /// A biomes stage has none.
    #[error("biomes is empty. Add a VoxelBiome")]
    NoBiomes,
    /// A biome has no name.
    #[error("biome_name is empty")]
    UnnamedBiome,
    /// The recipe has two of a stage that it can have only one of.
    #[error("the recipe has more than one {0}")]
    Repeated(&'static str),
    /// A water stage names a type that the catalog lacks, or that is no liquid.
    #[error(
        "type_name is \"{0}\", and the catalog has no such liquid. Add it, or use the presets' catalog"
    )]
    NoLiquid(String),
    /// A road's curve cannot be built.
    #[error("curve {0}")]
    BadCurve(&'static str),
    /// A scatter stage gathers around a stage that is not there.
    #[error(
        "near_stage is \"{0}\", and no earlier scatter stage with that resource_name is enabled and has avoid_overlap"
    )]
    NoCenters(String),
    /// Each place would have to consider thousands of structures to gather around.
    #[error("near_distance reaches over 16 times the spacing of \"{0}\". Lower it, or raise that")]
    CrowdedCenters(String),
    /// A recipe that was read from a file has not been given its script.
    #[error("the script stage \"{0}\" has no script")]
    NoScript(String),
    /// The blueprint names a generator version that this build does not have.
    #[error("the world needs generator version {0}, and this Quarry has 1 to {GENERATOR_VERSION}")]
    UnknownVersion(u32),
}

type CheckResult = Result<(), RecipeError>;

/// Checks fields of some settings, each against its range.
macro_rules! ranges {
    ($settings:ident: $($field:ident in $range:expr),+) => {
        $(within(stringify!($field), $settings.$field, $range)?;)+
    };
}

fn within(name: &'static str, value: f32, range: RangeInclusive<f32>) -> CheckResult {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(RecipeError::OutOfRange { name, value, range })
    }
}

fn at_most(count: usize, what: &'static str, limit: usize) -> CheckResult {
    if count <= limit { Ok(()) } else { Err(RecipeError::TooMany(count, what, limit)) }
}

impl Recipe {
    /// Checks that each water stage names a liquid. A generator asks only that the type exists, since a saved
    /// world must open whatever its game has made of that type.
    pub fn check_liquids(&self, catalog: &Catalog) -> CheckResult {
        self.stages.iter().try_for_each(|stage| match stage {
            Stage::Water(water)
                if !catalog.find(&water.type_name).is_some_and(|id| catalog.is_liquid(id)) =>
            {
                Err(stage.add_context(RecipeError::NoLiquid(water.type_name.clone())))
            }
            _ => Ok(()),
        })
    }

    /// Validates everything but the names of types.
    pub(crate) fn check(&self) -> CheckResult {
        if self.stages.is_empty() {
            return Err(RecipeError::NoStages);
        }
        at_most(self.stages.len(), "enabled stages", MAX_STAGES)?;
        let count = |is_of: fn(&Stage) -> bool| self.stages.iter().filter(|it| is_of(it)).count();
        let prefabs = self
            .stages
            .iter()
            .filter_map(|it| if let Stage::Scatter(it) = it { it.prefab.as_ref() } else { None });
        if count(|it| matches!(it, Stage::Biomes(_))) > 1 {
            return Err(RecipeError::Repeated("biomes stage. Put all biomes in one"));
        } else if count(|it| matches!(it, Stage::Water(water) if !water.floods_caves)) > 1 {
            return Err(RecipeError::Repeated(
                "sea. Turn floods_caves on in all water stages but one",
            ));
        } else if prefabs.map(Prefab::stored_bytes).sum::<usize>() > MAX_PREFAB_BYTES {
            return Err(RecipeError::PrefabsTooLarge);
        }
        self.stages
            .iter()
            .try_for_each(|stage| stage.check().map_err(|error| stage.add_context(error)))
    }
}

impl Stage {
    /// Wraps an error with a description of this stage.
    pub(crate) fn add_context(&self, error: RecipeError) -> RecipeError {
        let stage = match self {
            _ if matches!(error, RecipeError::InStage(..)) => return error,
            Self::Terrain(_) => "terrain stage".into(),
            Self::Caves(_) => "caves stage".into(),
            Self::Seams(seams) => format!("seams stage of \"{}\"", seams.type_name),
            Self::Scatter(it) if !it.name.0.is_empty() => {
                format!("scatter stage \"{}\"", it.name.0)
            }
            Self::Scatter(ScatterSettings { prefab: Some(_), .. }) => "prefab scatter stage".into(),
            Self::Scatter(ScatterSettings { model: Some(_), .. }) => "model scatter stage".into(),
            Self::Scatter(scatter) => format!("{:?} scatter stage", scatter.feature).to_lowercase(),
            Self::Formula(_) => "formula stage".into(),
            Self::Biomes(_) => "biomes stage".into(),
            Self::Water(_) => "water stage".into(),
            Self::Road(_) => "road stage".into(),
            Self::Script(_) => return error,
        };
        RecipeError::InStage(stage, error.into())
    }

    fn check(&self) -> CheckResult {
        match self {
            Self::Terrain(terrain) => {
                ranges!(terrain: base_height in HEIGHTS, hill_height in RISES, hill_size in SIZES,
                    mountain_height in RISES, mountain_size in SIZES, cliff_height in RISES,
                    warp in RISES, terrace_strength in FRACTIONS, terrace_height in 2.0..=256.0,
                    overhang in DEPTHS, erosion in FRACTIONS, height_map_height in RISES,
                    height_map_scale in 0.25..=1024.0, soil_depth in DEPTHS,
                    weathered_depth in DEPTHS, sand_height in HEIGHTS, snow_height in HEIGHTS,
                    strata_warp in RISES);
                at_most(terrain.strata.len(), "strata in one stage", MAX_STRATA)?;
                for stratum in &terrain.strata {
                    ranges!(stratum: height in HEIGHTS, thickness in RISES,
                        thickness_variation in RISES);
                }
                let channels = terrain.splat_map.len();
                if channels > 0 && !(1..=channels).contains(&terrain.splat_types.len()) {
                    return Err(RecipeError::SplatTypes {
                        types: terrain.splat_types.len(),
                        channels,
                    });
                }
                at_most(channels, "channels in one splat map", MAX_SPLAT_CHANNELS)?;
                let splat = terrain.splat_map.iter().map(|channel| ("splat map", channel));
                for (name, map) in
                    terrain.height_map.iter().map(|map| ("height map", map)).chain(splat)
                {
                    map.check().map_err(|error| RecipeError::BadMap(name, error))?;
                }
            }
            Self::Caves(caves) => {
                ranges!(caves: tunnel_radius in DEPTHS, tunnel_spacing in SIZES,
                    cavern_amount in FRACTIONS, cavern_size in SIZES, cavern_ceiling in HEIGHTS,
                    floor_height in HEIGHTS);
            }
            Self::Seams(seams) => {
                ranges!(seams: frequency in 0.001..=64.0, length in 0.0..=48.0, radius in 0.5..=8.0,
                    min_height in HEIGHTS, max_height in seams.min_height..=*HEIGHTS.end());
            }
            Self::Scatter(scatter) => {
                ranges!(scatter: size in 2.0..=24.0, spacing in 1.0..=8192.0, coverage in FRACTIONS,
                    patch_size in SIZES, min_height in HEIGHTS,
                    max_height in scatter.min_height..=*HEIGHTS.end(), max_slope in 0.0..=90.0,
                    depth in 0.0..=1024.0, near_distance in 4.0..=256.0);
                if scatter.is_structure() {
                    ranges!(scatter: spacing in 4.0..=8192.0);
                }
                if scatter.prefab.as_ref().is_some_and(|prefab| !prefab.is_valid()) {
                    return Err(RecipeError::BadPrefab);
                }
                if scatter.model.as_ref().is_some_and(|model| !model.is_valid()) {
                    return Err(RecipeError::BadModel);
                }
            }
            Self::Biomes(settings) => {
                ranges!(settings: biome_size in 32.0..=65536.0, blend in 0.02..=1.0, mountain_size in SIZES);
                at_most(settings.biomes.len(), "biomes", MAX_BIOMES)?;
                settings.biomes.first().ok_or(RecipeError::NoBiomes)?;
                settings
                    .biomes
                    .iter()
                    .try_for_each(|it| it.check().map_err(|error| it.add_context(error)))?;
            }
            Self::Water(water) => {
                ranges!(water: sea_level in HEIGHTS, beach_height in 0.0..=16.0, river_amount in FRACTIONS,
                    river_width in 4.0..=24.0, valley_width in 8.0..=64.0, lake_amount in FRACTIONS,
                    lake_size in 16.0..=112.0);
            }
            Self::Road(road) => {
                ranges!(road: width in 1.0..=32.0);
                road.curve
                    .points
                    .get(1)
                    .ok_or(RecipeError::BadCurve("is null, or has fewer than two points"))?;
                at_most(road.curve.points.len(), "points in one curve", MAX_CURVE_POINTS)?;
                let limits = [HORIZONTAL_LIMIT, VERTICAL_LIMIT, HORIZONTAL_LIMIT];
                let is_within = |vector: &[f32; 3]| {
                    (0..3).all(|axis| vector[axis].abs() <= limits[axis] as f32)
                };
                if !road.curve.points.as_flattened().iter().all(is_within) {
                    return Err(RecipeError::BadCurve(
                        "has a point that is not finite, or is outside any world",
                    ));
                }
            }
            // A formula is checked as it is compiled.
            Self::Script(_) | Self::Formula(_) => {}
        }
        Ok(())
    }
}

impl Biome {
    /// Wraps an error with this biome's name.
    pub(crate) fn add_context(&self, error: RecipeError) -> RecipeError {
        RecipeError::InStage(format!("biome \"{}\"", self.biome_name), error.into())
    }

    fn check(&self) -> CheckResult {
        ranges!(self: temperature in FRACTIONS, humidity in FRACTIONS, base_height in HEIGHTS,
            hill_height in RISES, hill_size in SIZES, mountain_height in RISES,
            terrace_strength in FRACTIONS, terrace_height in 2.0..=256.0);
        self.tint.iter().try_for_each(|&part| within("a part of tint", part, 0.0..=4.0))?;
        if self.biome_name.is_empty() { Err(RecipeError::UnnamedBiome) } else { Ok(()) }
    }
}
