//! Giving the land that nobody has been near a new recipe.

use quarry_storage::StorageError;
use quarry_terrain::{GENERATOR_VERSION, Generator, Recipe, RecipeError};
use quarry_voxel::simd::Level;

use super::{HasPlaceholder, OpenWorld, Session};
use crate::geometry::Staged;

/// Why a world has not been given a new recipe.
#[derive(Debug, thiserror::Error)]
pub enum UpgradeError {
    /// No file fixes the world's recipe.
    #[error("the world has no file. Set its recipe instead")]
    NoFile,
    /// The recipe makes no sense, or names a type that the catalog lacks.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    /// The list of stored chunks cannot be read.
    #[error(transparent)]
    Storage(#[from] StorageError),
}

impl<M: Staged, A: HasPlaceholder> Session<M, A> {
    /// Has all unvisited land made by a recipe from now on. Returns false if it is already, and
    /// after an error nothing has changed.
    pub fn upgrade(&mut self, recipe: &Recipe) -> Result<bool, UpgradeError> {
        let is_attached = self.is_attached();
        let open = self.open.as_mut().filter(|it| is_attached && it.world.map().header().is_some());
        let OpenWorld { world, definition, .. } = open.ok_or(UpgradeError::NoFile)?;
        let map = world.map();
        let current = map.generator().blueprint();
        if current.generator_version == GENERATOR_VERSION && current.recipe.has_stages_of(recipe) {
            return Ok(false);
        }
        let catalog = map.generator().catalog();
        recipe.check_liquids(catalog)?;
        let blueprint = current.upgraded(recipe, catalog, world.game_data().settled_land(map)?);
        let generator =
            Generator::from_blueprint(blueprint.clone(), catalog, map.bounds(), Level::new())?;
        world.adapt(generator);
        definition.recipe = recipe.clone();
        definition.saved = Some(blueprint);
        self.size_stage_cache();
        Ok(true)
    }
}
