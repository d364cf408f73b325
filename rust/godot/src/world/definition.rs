//! All that decides a world's cells. Without a file, a change to any of it starts a new world.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{IVec2, IVec3};
use godot::prelude::*;
use quarry_terrain::{Blueprint, Generator, Recipe, Script};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox, HORIZONTAL_LIMIT};

use super::{CLASS, VoxelWorld};
use crate::api_error::{ApiError, ApiResult};
use crate::recipe::VoxelStageScript;

/// The default `min_height` and `max_height`.
pub const HEIGHTS: Range<i32> = -96..160;

/// Stands in for a script that a file needs, and the node lacks. It fails, so nothing of it is stored.
static NO_SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(String::new(), |_| None));

pub struct Definition {
    seed: i64,
    /// Another resource starts a new world even if it says the same.
    resource: Option<InstanceId>,
    recipe: Recipe,
    heights: Range<i32>,
    /// What the world's file says, if it has one. Its scripts are those of `recipe`.
    pub saved: Option<Blueprint>,
    /// Keeps alive what the recipe calls.
    pub scripts: Vec<Gd<VoxelStageScript>>,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.resource == other.resource && self.has_ground_of(other)
    }
}

impl Definition {
    pub fn has_ground_of(&self, other: &Self) -> bool {
        (self.seed, &self.heights, &self.recipe) == (other.seed, &other.heights, &other.recipe)
    }

    pub fn blueprint(&self, catalog: &Catalog) -> Blueprint {
        self.saved
            .clone()
            .unwrap_or_else(|| Blueprint::new(&self.recipe, catalog, self.seed as u64))
    }

    /// The cells of a world of this size in x and z.
    pub fn bounds(&self, size: Vector2i) -> CellBox {
        let size = IVec2::new(size.x, size.y)
            .map(|side| if side > 0 { side } else { 2 * HORIZONTAL_LIMIT });
        let first = IVec3::new(-size.x / 2, self.heights.start, -size.y / 2);
        CellBox::sized(first, IVec3::new(size.x, self.heights.end - first.y, size.y))
    }

    pub fn generator(&self, catalog: &Catalog, size: Vector2i) -> ApiResult<Generator> {
        let Range { start, end } = self.heights;
        if start >= end {
            let message = format!("min_height is {start}, and must be less than max_height, {end}");
            return Err(ApiError::invalid(message));
        }
        Generator::from_blueprint(self.blueprint(catalog), catalog, self.bounds(size), Level::new())
            .map_err(ApiError::invalid)
    }
}

impl VoxelWorld {
    pub(super) fn definition(&self) -> ApiResult<Definition> {
        let resource = self.recipe.as_ref().map(Gd::bind);
        Ok(Definition {
            seed: self.seed,
            resource: self.recipe.as_ref().map(Gd::instance_id),
            recipe: resource.as_ref().map(|it| it.to_plain()).transpose()?.unwrap_or_default(),
            heights: self.min_height as i32..self.max_height as i32,
            saved: None,
            scripts: resource.map(|it| it.volatile_stages().scripts).unwrap_or_default(),
        })
    }

    /// The recipe's script stages that can run, in order.
    pub(super) fn script_stages(&self) -> Vec<(Gd<VoxelStageScript>, Script)> {
        let stages = self.recipe.iter().flat_map(|it| it.bind().volatile_stages().scripts);
        stages.filter_map(|it| Some((it.clone(), VoxelStageScript::script(&it).ok()??))).collect()
    }

    /// A file's world, with the node's scripts.
    pub(super) fn saved_definition(&self, mut saved: Blueprint) -> Definition {
        let (scripts, own): (_, Vec<_>) = self.script_stages().into_iter().unzip();
        let mut own = own.into_iter();
        saved.recipe = saved.recipe.with_scripts(|old| own.next().unwrap_or_else(|| missing(old)));
        Definition {
            seed: self.seed,
            resource: self.recipe.as_ref().map(Gd::instance_id),
            recipe: saved.recipe.clone(),
            heights: self.min_height as i32..self.max_height as i32,
            saved: Some(saved),
            scripts,
        }
    }

    /// The built-in recipe, with as much of the node's definition as makes sense.
    pub(super) fn stand_in(&self) -> Definition {
        let heights = self.min_height as i32..self.max_height as i32;
        let heights = if heights.is_empty() { HEIGHTS } else { heights };
        Definition {
            seed: self.seed,
            resource: None,
            recipe: Recipe::default(),
            heights,
            saved: None,
            scripts: Vec::new(),
        }
    }
}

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
