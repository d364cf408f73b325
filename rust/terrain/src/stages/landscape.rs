//! What the stages of a recipe share, whatever their order: its biomes, its sea and its roads, and the
//! first terrain stage, whose land those shape.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use quarry_formula::Biomes;

use super::terrain::Terrain;
use super::{Context, seed_of};
use crate::land::{BiomeMap, BiomeSet, Landforms, RoadPath, Valleys};
use crate::{Recipe, RecipeError, Stage, TerrainSettings, WaterSettings};

#[derive(Default)]
pub struct Landscape {
    pub biomes: Option<Arc<BiomeMap>>,
    /// The water stage that floods no caves.
    pub sea: Option<WaterSettings>,
    /// The height below which some stage floods every hollow.
    pub flood_level: Option<i32>,
    /// Each road stage's path, in order.
    pub roads: Vec<Arc<RoadPath>>,
    pub terrain: Option<Arc<Terrain>>,
    /// Whether that terrain has a liquid among its types.
    pub terrain_names_liquid: bool,
}

impl Landscape {
    /// Builds the landscape of a recipe, given its stages [in running order](running_order).
    pub fn new(stages: &[Stage], context: &Context) -> Result<Self, RecipeError> {
        let context = &Context { names_liquid: Arc::default(), ..context.clone() };
        let seed = |stage: &Stage| seed_of(stage, &[], context);
        let mut landforms = Landforms::default();
        let mut biomes = None;
        let mut sea = None;
        let mut flood_level = None;
        for stage in &context.blueprint.recipe.stages {
            match stage {
                Stage::Biomes(settings) => {
                    biomes = Some(Arc::new(BiomeMap::new(settings, seed(stage), context.level)))
                }
                Stage::Water(settings) if settings.floods_caves => {
                    flood_level = flood_level.max(Some(settings.level()))
                }
                Stage::Water(settings) => {
                    landforms.valleys = Valleys::new(settings, seed(stage), context.level);
                    landforms.has_water = true;
                    sea = Some(settings.clone());
                }
                Stage::Road(settings) => {
                    let path = RoadPath::new(settings, context.level)
                        .map_err(|error| stage.add_context(error))?;
                    landforms.roads.push(path.into());
                }
                _ => {}
            }
        }
        let roads = landforms.roads.clone();
        let mut landscape =
            Self { biomes, sea, flood_level, roads, terrain: None, terrain_names_liquid: false };
        if let Some(stage @ Stage::Terrain(settings)) =
            stages.iter().find(|it| matches!(it, Stage::Terrain(_)))
        {
            let terrain =
                Terrain::with_landscape(settings, seed(stage), &landscape, landforms, context);
            landscape.terrain = Some(terrain.map_err(|error| stage.add_context(error))?.into());
            landscape.terrain_names_liquid = context.names_liquid.load(Relaxed);
        }
        Ok(landscape)
    }

    /// Returns the biomes that a stage is limited to, or `None` if it names none.
    pub fn select_biomes(
        &self,
        names: &[String],
    ) -> Result<Option<(Arc<BiomeMap>, BiomeSet)>, RecipeError> {
        let is_unknown =
            |name: &&String| self.biomes.as_ref().and_then(|map| map.find(name)).is_none();
        if let Some(name) = names.iter().find(is_unknown) {
            return Err(RecipeError::UnknownBiome(name.clone()));
        }
        Ok(self
            .biomes
            .as_ref()
            .filter(|_| !names.is_empty())
            .map(|map| (map.clone(), map.select(names))))
    }
}

/// Returns the stages that become steps, in the order in which they run.
///
/// Biomes are part of the first terrain stage, and bring a level one of `rock` if there is none. Roads and then
/// water follow the last stage that shapes the ground, so that no cave undermines or drains them. Scatter stages
/// follow those, so that features keep out of the water.
pub fn running_order(recipe: &Recipe, rock: &str) -> Vec<Stage> {
    let has_terrain = recipe.stages.iter().any(|stage| matches!(stage, Stage::Terrain(_)));
    let stages = recipe.stages.iter().filter_map(|stage| match stage {
        Stage::Biomes(_) if has_terrain => None,
        Stage::Biomes(_) => Some(Stage::Terrain(TerrainSettings {
            rock_type: rock.into(),
            ..TerrainSettings::flat(0)
        })),
        other => Some(other.clone()),
    });
    let mut stages = Vec::from_iter(stages);
    let shapes = |stage: &Stage| match stage {
        Stage::Formula(formula) => formula.sets_distance(),
        other => matches!(other, Stage::Terrain(_) | Stage::Caves(_)),
    };
    let rank = |stage: &Stage| match stage {
        Stage::Road(_) => Some(0),
        Stage::Water(water) => Some(1 + u8::from(water.floods_caves)),
        _ => None,
    };
    if stages.iter().any(shapes) && stages.iter().any(|stage| rank(stage).is_some()) {
        let end = |stages: &[Stage]| stages.iter().rposition(shapes).map_or(0, |last| last + 1);
        let mut moved = Vec::from_iter(stages.extract_if(.., |stage| rank(stage).is_some()));
        moved.sort_by_key(rank);
        moved.extend(stages.extract_if(..end(&stages), |it| matches!(it, Stage::Scatter(_))));
        let end = end(&stages);
        stages.splice(end..end, moved);
    }
    stages
}

/// Returns whether other stages depend on a stage, even if they come before it.
pub fn is_shared(stage: &Stage) -> bool {
    match stage {
        Stage::Biomes(_) | Stage::Water(_) | Stage::Road(_) => true,
        Stage::Scatter(scatter) => scatter.avoid_overlap,
        _ => false,
    }
}
