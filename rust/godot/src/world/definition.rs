//! All that decides a world's cells. A change to any of it starts a new world.

use std::ops::Range;

use glam::{IVec2, IVec3};
use godot::prelude::*;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox, HORIZONTAL_LIMIT};

use super::VoxelWorld;
use crate::problem::{Checked, Problem};
use crate::recipe::VoxelStageScript;

/// The default `min_height` and `max_height`.
pub const HEIGHTS: Range<i32> = -96..160;

pub struct Definition {
    seed: i64,
    /// Another resource starts a new world even if it says the same.
    resource: Option<InstanceId>,
    recipe: Recipe,
    heights: Range<i32>,
    /// Keeps alive what the recipe calls.
    pub scripts: Vec<Gd<VoxelStageScript>>,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        (self.seed, self.resource, &self.heights, &self.recipe)
            == (other.seed, other.resource, &other.heights, &other.recipe)
    }
}

impl Definition {
    /// The cells of a world of this size in x and z.
    pub fn bounds(&self, size: Vector2i) -> CellBox {
        let size = IVec2::new(size.x, size.y)
            .map(|side| if side > 0 { side } else { 2 * HORIZONTAL_LIMIT });
        let first = IVec3::new(-size.x / 2, self.heights.start, -size.y / 2);
        CellBox::sized(first, IVec3::new(size.x, self.heights.end - first.y, size.y))
    }

    pub fn generator(&self, catalog: &Catalog, size: Vector2i) -> Checked<Generator> {
        let Range { start, end } = self.heights;
        if start >= end {
            let message = format!("min_height is {start}, and must be less than max_height, {end}");
            return Err(Problem::invalid(message));
        }
        Generator::new(&self.recipe, catalog, self.seed as u64, self.bounds(size), Level::new())
            .map_err(Problem::invalid)
    }
}

impl VoxelWorld {
    pub(super) fn definition(&self) -> Checked<Definition> {
        let resource = self.recipe.as_ref().map(Gd::bind);
        Ok(Definition {
            seed: self.seed,
            resource: self.recipe.as_ref().map(Gd::instance_id),
            recipe: resource.as_ref().map(|it| it.to_plain()).transpose()?.unwrap_or_default(),
            heights: self.min_height as i32..self.max_height as i32,
            scripts: resource.map(|it| it.volatile_stages().scripts).unwrap_or_default(),
        })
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
            scripts: Vec::new(),
        }
    }
}
