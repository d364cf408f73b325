//! Reading the properties that decide a world's cells into a [`Definition`].

use std::ops::Range;

use godot::prelude::*;
use quarry_terrain::{Blueprint, Script};
use quarry_world::Definition;

use super::VoxelWorld;
use crate::api_error::ApiResult;
use crate::recipe::{VoxelRecipe, VoxelStageScript};

impl VoxelWorld {
    pub(super) fn heights(&self) -> Range<i32> {
        self.min_height as i32..self.max_height as i32
    }

    fn recipe_id(&self) -> Option<i64> {
        self.recipe.as_ref().map(|recipe| recipe.instance_id().to_i64())
    }

    /// Returns the definition that the properties give.
    pub(super) fn definition(&self) -> ApiResult<Definition> {
        let recipe =
            self.recipe.as_ref().map(|it| it.bind().to_plain()).transpose()?.unwrap_or_default();
        Ok(Definition {
            seed: self.seed,
            recipe,
            recipe_id: self.recipe_id(),
            heights: self.heights(),
            has_bedrock: self.bedrock_enabled,
            saved: None,
        })
    }

    /// Returns the definition of a file's world, with the node's scripts for its script stages.
    pub(super) fn saved_definition(&self, saved: Blueprint) -> Definition {
        let scripts = Vec::from_iter(self.script_stages().into_iter().map(|(_, script)| script));
        let saved = saved.with_scripts(&scripts);
        let recipe = saved.recipe.clone();
        Definition {
            seed: self.seed,
            recipe,
            recipe_id: self.recipe_id(),
            heights: self.heights(),
            has_bedrock: self.bedrock_enabled,
            saved: Some(saved),
        }
    }

    /// Returns the game's script stages that can run: the recipe's in order, and then any that it had
    /// before a file or an upgrade replaced it.
    pub(super) fn script_stages(&self) -> Vec<(Gd<VoxelStageScript>, Script)> {
        let scene_recipe = self.session.scene_recipe.as_ref().and_then(|it| it.recipe.as_ref());
        let stages_of = |recipe: &Gd<VoxelRecipe>| recipe.bind().volatile_stages().scripts;
        let mut stages = Vec::from_iter(self.recipe.iter().flat_map(stages_of));
        let earlier = scene_recipe.into_iter().flat_map(stages_of);
        for stage in earlier.chain(self.session.former_scripts.clone()) {
            if !stages.contains(&stage) {
                stages.push(stage);
            }
        }
        let script = |stage| VoxelStageScript::script(&stage).ok()?.map(|script| (stage, script));
        stages.into_iter().filter_map(script).collect()
    }
}
