//! `VoxelRecipe` and its stages: the resources that describe a world.

mod biome;
mod biomes;
mod caves;
mod chunk;
mod exports;
mod formula;
mod formula_inputs;
mod height_file;
mod height_image;
mod images;
mod listener;
mod mirror;
mod noise;
mod road;
mod scatter;
mod script;
mod script_call;
mod script_errors;
mod seams;
mod splat_texture;
mod stratum;
mod terrain;
mod water;

use godot::prelude::*;
use quarry_terrain::{Recipe, Stage};
use quarry_voxel::VERTICAL_LIMIT;

use crate::api_error::{self, ApiResult, attempt};
use crate::property::ResourceList;
pub use biomes::VoxelStageBiomes;
use caves::VoxelStageCaves;
pub use formula::VoxelStageFormula;
use road::VoxelStageRoad;
pub use scatter::VoxelStageScatter;
pub use script::VoxelStageScript;
pub use script_call::{is_in_script, report_call_error};
pub use script_errors::ErrorWatch;
use seams::VoxelStageSeams;
use terrain::VoxelStageTerrain;
use water::VoxelStageWater;

/// One step of a [VoxelRecipe]. Every stage has an `enabled` property.
// `entry::classes` makes this the base class. Only its name is used, and it is never bound.
#[derive(GodotClass)]
#[class(no_init, tool, base = Resource)]
pub struct VoxelStage;

/// The stages that generate a [VoxelWorld].
///
/// Changing a recipe, or one of its stages, starts a new world in each node that uses it. A world with
/// a file keeps the recipe in that file, until [method VoxelWorld.upgrade_recipe] gives it another.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelRecipe {
    /// The stages run in order, and each works on what those before it made. Bedrock always comes last.
    #[export]
    #[var(set)]
    stages: ResourceList<VoxelStage>,
}

#[godot_api]
impl VoxelRecipe {
    /// A copy of the built-in recipe: terrain, caves, three ores, boulders and two kinds of forest.
    #[func]
    fn create_default() -> Gd<Self> {
        Self::from_plain(&Recipe::default(), [])
    }

    /// Stone in each cell whose y is less than `height`, and air above.
    #[func]
    fn create_flat(height: i64) -> Option<Gd<Self>> {
        attempt("VoxelRecipe.create_flat", || {
            let limit = i64::from(VERTICAL_LIMIT);
            let height = api_error::within("height", height, -limit..=limit)?;
            Ok(Self::from_plain(&Recipe::flat(height as i32), []))
        })
    }

    #[func]
    fn set_stages(&mut self, stages: AnyArray) {
        self.stages.set("VoxelRecipe.stages", stages);
    }
}

impl VoxelRecipe {
    /// Builds a recipe resource, with `scripts` as its script stages in order. A script stage that
    /// has no resource is omitted.
    pub fn from_plain(
        recipe: &Recipe,
        scripts: impl IntoIterator<Item = Option<Gd<VoxelStageScript>>>,
    ) -> Gd<Self> {
        let mut scripts = scripts.into_iter();
        let stages = recipe.stages.iter().filter_map(|stage| {
            Some(match stage {
                Stage::Terrain(settings) => VoxelStageTerrain::resource(settings).to_variant(),
                Stage::Caves(settings) => VoxelStageCaves::resource(settings).to_variant(),
                Stage::Seams(settings) => VoxelStageSeams::resource(settings).to_variant(),
                Stage::Scatter(settings) => {
                    VoxelStageScatter::named_resource(settings).to_variant()
                }
                Stage::Formula(settings) => VoxelStageFormula::resource(settings).to_variant(),
                Stage::Biomes(settings) => VoxelStageBiomes::resource(settings).to_variant(),
                Stage::Water(settings) => VoxelStageWater::resource(settings).to_variant(),
                Stage::Road(settings) => VoxelStageRoad::resource(settings).to_variant(),
                Stage::Script(_) => scripts.next()??.to_variant(),
            })
        });
        Gd::from_object(Self { stages: stages.map(|stage| stage.to()).collect() })
    }

    /// Returns the enabled stages as plain values.
    pub fn to_plain(&self) -> ApiResult<Recipe> {
        let mut stages = Vec::new();
        for stage in self.stages.items("the recipe's stages") {
            stages.extend(plain_stage(stage?)?);
        }
        Ok(Recipe { stages })
    }

    /// Returns the enabled stages, without the scripts.
    pub fn native_stages(&self) -> ApiResult<Vec<Stage>> {
        native(self.stages.present())
    }

    /// Returns the enabled stages before one of the recipe's, without its scripts, and then any later biomes stage.
    pub fn native_stages_before(&self, stage: InstanceId) -> ApiResult<Vec<Stage>> {
        let mut is_before = true;
        native(self.stages.present().filter(|it| {
            is_before &= it.instance_id() != stage;
            is_before || it.clone().upcast::<Resource>().try_cast::<VoxelStageBiomes>().is_ok()
        }))
    }

    /// Returns the scatter stages of some name with their numbers among the enabled scatter stages, or
    /// `None` if not even a disabled one has that name.
    pub fn scatter_stages_named(&self, name: &str) -> Option<Vec<(usize, Gd<VoxelStageScatter>)>> {
        let scatters = self.volatile_stages().scatters;
        let has_name = |stage: &Gd<VoxelStageScatter>| !name.is_empty() && stage.get_name() == name;
        let enabled = scatters.iter().filter(|it| it.bind().is_enabled()).cloned().enumerate();
        scatters.iter().any(has_name).then(|| enabled.filter(|(_, it)| has_name(it)).collect())
    }

    /// Returns the stages that can change without a property being set.
    pub fn volatile_stages(&self) -> VolatileStages {
        let stages = || self.stages.present().map(Gd::upcast::<Resource>);
        VolatileStages {
            terrains: stages().filter_map(|stage| stage.try_cast().ok()).collect(),
            biomes: stages().filter_map(|stage| stage.try_cast().ok()).collect(),
            scatters: stages().filter_map(|stage| stage.try_cast().ok()).collect(),
            formulas: stages().filter_map(|stage| stage.try_cast().ok()).collect(),
            scripts: stages().filter_map(|stage| stage.try_cast().ok()).collect(),
        }
    }

    /// Hashes the list of stages, and the arrays, models, inputs and script variables in them.
    pub fn fingerprint(&self, stages: &VolatileStages) -> Fingerprint {
        let strata = stages.terrains.iter().map(|stage| stage.bind().strata_fingerprint().into());
        let scripts = stages.scripts.iter().map(VoxelStageScript::fingerprint);
        let models = stages.scatters.iter().map(|stage| stage.bind().model_fingerprint());
        let inputs = stages.formulas.iter().map(|stage| stage.bind().inputs_fingerprint().into());
        let biomes = stages.biomes.iter().map(|stage| stage.bind().biomes_fingerprint().into());
        let own = strata
            .chain(biomes)
            .chain(models)
            .chain(inputs)
            .chain([self.stages.fingerprint().into()]);
        scripts.fold(Fingerprint::of(own), Fingerprint::and)
    }
}

/// Returns the enabled ones of some stages as plain values, without the scripts.
fn native(stages: impl Iterator<Item = Gd<VoxelStage>>) -> ApiResult<Vec<Stage>> {
    let native =
        stages.filter(|it| it.clone().upcast::<Resource>().try_cast::<VoxelStageScript>().is_err());
    native.filter_map(|it| plain_stage(it).transpose()).collect()
}

/// Returns a stage as a plain value, if it is enabled.
fn plain_stage(stage: Gd<VoxelStage>) -> ApiResult<Option<Stage>> {
    Ok(match_class! { stage.upcast::<Resource>(),
        it @ VoxelStageTerrain => it.bind().stage()?,
        it @ VoxelStageCaves => it.bind().stage()?,
        it @ VoxelStageSeams => it.bind().stage()?,
        it @ VoxelStageScatter => VoxelStageScatter::named_stage(&it)?,
        it @ VoxelStageBiomes => it.bind().stage()?,
        it @ VoxelStageWater => it.bind().stage()?,
        it @ VoxelStageRoad => it.bind().stage()?,
        it @ VoxelStageFormula => it.bind().stage()?,
        it @ VoxelStageScript => VoxelStageScript::script(&it)?.map(Stage::Script),
        _ => None,
    })
}

/// The stages of a recipe that can change without a property being set. Sorting stages by class is
/// too slow to do for each edit, so a world caches the result.
#[derive(Default)]
pub struct VolatileStages {
    terrains: Vec<Gd<VoxelStageTerrain>>,
    biomes: Vec<Gd<VoxelStageBiomes>>,
    scatters: Vec<Gd<VoxelStageScatter>>,
    formulas: Vec<Gd<VoxelStageFormula>>,
    pub scripts: Vec<Gd<VoxelStageScript>>,
}

/// Hashes of what can change in a recipe with no property being set.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fingerprint {
    /// Covers the changes that are detected at once.
    pub immediate: u64,
    /// Covers writes within large arrays and dictionaries, which are detected on the next frame.
    pub delayed: u64,
}

impl Fingerprint {
    fn of(parts: impl IntoIterator<Item = u64>) -> Self {
        Self { immediate: parts.into_iter().fold(0, mix), delayed: 0 }
    }

    fn and(self, other: Self) -> Self {
        Self {
            immediate: mix(self.immediate, other.immediate),
            delayed: mix(self.delayed, other.delayed),
        }
    }
}

fn mix(hash: u64, part: u64) -> u64 {
    (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
