//! Opening the world behind the node, and starting a new one when what defines it changes.

use std::ops::Range;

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
    /// What the world was made from, until a property asks for a new one.
    definition: Option<Definition>,
    /// The count of recipe changes when the definition was last compared.
    checked_at: Option<u64>,
    /// How many worlds there have been.
    pub generation: u64,
    complaint: Complaint,
}

impl Ground {
    /// Sets a property whose change starts a new world.
    pub fn redefine<T: PartialEq>(&mut self, property: &mut T, value: T) {
        if *property != value {
            (*property, self.definition, self.checked_at) = (value, None, None);
        }
    }

    fn start(&mut self, generator: Generator) {
        self.generation += 1;
        match &mut self.world {
            Some(world) => world.restart(generator),
            None => self.world = Some(World::new(generator)),
        }
    }

    /// The world as it stands. If no definition has made sense yet, that is the default one.
    pub fn opened(&mut self) -> &mut World {
        self.world.get_or_insert_with(|| {
            let fallback = Definition { seed: 0, recipe: Recipe::default(), heights: HEIGHTS };
            World::new(fallback.generator(&Catalog::default()).expect("the defaults are valid"))
        })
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

    /// Starts a new world if the properties describe one. While they make no sense, the last one stays.
    pub(super) fn refresh_ground(&mut self) {
        self.ground.checked_at = Some(recipe::change_count());
        let outcome = self.definition().and_then(|definition| {
            if self.ground.definition.as_ref() != Some(&definition) {
                self.ground.start(definition.generator(&self.catalog)?);
                self.ground.definition = Some(definition);
            }
            Ok(())
        });
        self.ground.complaint.update(CLASS, outcome.err());
    }

    pub(super) fn definition(&self) -> Checked<Definition> {
        let recipe = self.recipe.as_ref().map(|recipe| recipe.bind().to_plain()).transpose()?;
        Ok(Definition {
            seed: self.seed,
            recipe: recipe.unwrap_or_default(),
            heights: self.min_height as i32..self.max_height as i32,
        })
    }
}
