//! Opening the world behind the node, and starting a new one when what defines it changes.

use std::ops::Range;

use godot::prelude::*;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CellBox};
use quarry_world::World;

use super::{CLASS, VoxelWorld};
use crate::problem::{Checked, Complaint, Problem};
use crate::recipe;

/// The default `min_height` and `max_height`.
pub const HEIGHTS: Range<i32> = -96..160;

/// All that decides a world's cells, edits aside.
#[derive(PartialEq)]
pub struct Definition {
    seed: i64,
    /// Another resource starts a new world even if it says the same.
    resource: Option<InstanceId>,
    recipe: Recipe,
    heights: Range<i32>,
}

impl Definition {
    pub fn generator(&self, catalog: &Catalog) -> Checked<Generator> {
        let Range { start, end } = self.heights;
        if start >= end {
            let message = format!("min_height is {start}, and must be less than max_height, {end}");
            return Err(Problem::invalid(message));
        }
        let bounds = CellBox::world(start, end);
        Generator::new(&self.recipe, catalog, self.seed as u64, bounds, Level::new())
            .map_err(Problem::invalid)
    }
}

/// The world, once something has needed it.
#[derive(Default)]
pub struct Ground {
    pub world: Option<World>,
    /// What the world was made from.
    definition: Option<Definition>,
    /// The count of recipe changes when the definition was last compared.
    checked_at: Option<u64>,
    /// How many worlds there have been.
    pub generation: u64,
    complaint: Complaint,
}

impl Ground {
    /// Sets a property whose change starts a new world.
    pub fn redefine<T>(&mut self, property: &mut T, value: T) {
        (*property, self.checked_at) = (value, None);
    }

    fn start(&mut self, definition: Definition, catalog: &Catalog) -> Checked<()> {
        if self.definition.as_ref() != Some(&definition) {
            let generator = definition.generator(catalog)?;
            match &mut self.world {
                Some(world) => world.restart(generator),
                None => self.world = Some(World::new(generator)),
            }
            self.definition = Some(definition);
            self.generation += 1;
        }
        Ok(())
    }

    /// The world as it stands, after `VoxelWorld::refresh_ground`.
    pub fn opened(&mut self) -> &mut World {
        self.world.as_mut().expect("refreshing opens a world")
    }
}

impl VoxelWorld {
    /// The world that the properties now describe.
    pub(super) fn world(&mut self) -> &mut World {
        if self.ground.checked_at != Some(recipe::change_count()) {
            self.refresh_ground();
        }
        self.ground.opened()
    }

    /// Starts a new world if the properties describe one. While they make no sense the last one
    /// stays, and if there is none the built-in recipe stands in.
    pub(super) fn refresh_ground(&mut self) {
        self.ground.checked_at = Some(recipe::change_count());
        let outcome = self.definition().and_then(|wanted| self.ground.start(wanted, &self.catalog));
        self.ground.complaint.update(CLASS, outcome.err());
        if self.ground.world.is_none() {
            let heights = Some(self.heights()).filter(|range| !range.is_empty()).unwrap_or(HEIGHTS);
            let recipe = Recipe::default();
            let stand_in = Definition { seed: self.seed, resource: None, recipe, heights };
            self.ground.start(stand_in, &self.catalog).expect("the defaults are valid");
        }
    }

    pub(super) fn definition(&self) -> Checked<Definition> {
        let recipe = self.recipe.as_ref().map(|recipe| recipe.bind().to_plain()).transpose()?;
        Ok(Definition {
            seed: self.seed,
            resource: self.recipe.as_ref().map(Gd::instance_id),
            recipe: recipe.unwrap_or_default(),
            heights: self.heights(),
        })
    }

    fn heights(&self) -> Range<i32> {
        self.min_height as i32..self.max_height as i32
    }
}
