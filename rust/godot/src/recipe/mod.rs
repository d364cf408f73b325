//! `VoxelRecipe` and its stages: the resources that describe a world.

mod stage_list;
mod stages;
mod watched;

use godot::prelude::*;
use godot::register::property::Var;
use quarry_terrain::Recipe;
use quarry_voxel::VERTICAL_LIMIT;

use crate::problem::{self, Checked, Problem, attempt};
use stage_list::StageList;
use stages::VoxelStage;
use watched::Watched;
pub use watched::change_count;

/// The stages that generate a [VoxelWorld].
///
/// Changing a recipe, or one of its stages, starts a new world in each node that uses it.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelRecipe {
    /// They run in order, and each works on what those before it made. Bedrock always comes last.
    #[export]
    #[var(set)]
    stages: Watched<StageList>,
}

#[godot_api]
impl VoxelRecipe {
    /// A copy of the built-in recipe: hills, mountains and caves.
    #[func]
    fn create_default() -> Gd<Self> {
        Self::from_plain(&Recipe::default())
    }

    /// Stone in each cell whose y is less than `height`, and air above.
    #[func]
    fn create_flat(height: i64) -> Option<Gd<Self>> {
        attempt("VoxelRecipe.create_flat", || {
            let limit = i64::from(VERTICAL_LIMIT);
            let height = problem::within("height", height, -limit..=limit)?;
            Ok(Self::from_plain(&Recipe::flat(height as i32)))
        })
    }

    #[func]
    fn set_stages(&mut self, stages: AnyArray) {
        Var::var_pub_set(&mut self.stages, stages);
    }

    fn from_plain(recipe: &Recipe) -> Gd<Self> {
        let stages = recipe.stages.iter().map(|stage| Some(VoxelStage::from_plain(stage)));
        Gd::from_object(Self { stages: Watched(StageList(stages.collect())) })
    }

    /// Its enabled stages, as plain values.
    pub fn to_plain(&self) -> Checked<Recipe> {
        let mut stages = Vec::new();
        for (index, stage) in self.stages.0.0.iter_shared().enumerate() {
            let null = || Problem::invalid(format_args!("stage {index} of the recipe is null"));
            stages.extend(VoxelStage::to_plain(stage.ok_or_else(null)?));
        }
        Ok(Recipe { stages })
    }
}
