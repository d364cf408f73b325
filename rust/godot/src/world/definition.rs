//! Reading the properties that decide a world's cells into a [`Definition`].

use std::ops::Range;
use std::sync::LazyLock;

use godot::prelude::*;
use quarry_terrain::{Blueprint, Script};
use quarry_world::Definition;

use super::{CLASS, VoxelWorld};
use crate::api_error::ApiResult;
use crate::recipe::VoxelStageScript;

/// Stands in for a script that a file needs, and the node lacks. It fails, so nothing of it is stored.
static NO_SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(String::new(), |_| None));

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
            saved: None,
        })
    }

    /// Returns the definition of a file's world, with the node's scripts for its script stages.
    pub(super) fn saved_definition(&self, mut saved: Blueprint) -> Definition {
        let mut scripts = self.script_stages().into_iter().map(|(_, script)| script);
        saved.recipe =
            saved.recipe.with_scripts(|old| scripts.next().unwrap_or_else(|| missing(old)));
        let recipe = saved.recipe.clone();
        Definition {
            seed: self.seed,
            recipe,
            recipe_id: self.recipe_id(),
            heights: self.heights(),
            saved: Some(saved),
        }
    }

    /// Returns the recipe's script stages that can run, in order.
    pub(super) fn script_stages(&self) -> Vec<(Gd<VoxelStageScript>, Script)> {
        let stages = self.recipe.iter().flat_map(|it| it.bind().volatile_stages().scripts);
        stages.filter_map(|it| Some((it.clone(), VoxelStageScript::script(&it).ok()??))).collect()
    }
}

/// Returns the stand-in for a script that the node lacks, and warns the first time.
fn missing(script: &Script) -> Script {
    let mut stand_in = NO_SCRIPT.clone();
    stand_in.name.clone_from(&script.name);
    if stand_in != *script {
        godot_warn!(
            "{CLASS}: the world's file was made with the script stage \"{}\", which the recipe lacks. \
             Ground that the file does not hold is made without it.",
            script.name
        );
    }
    stand_in
}
