//! All that decides a world's unedited cells.

use std::ops::Range;

use glam::{IVec2, IVec3};
use quarry_storage::Header;
use quarry_terrain::{Blueprint, Generator, Recipe, RecipeError};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, CatalogError, CellBox, HORIZONTAL_LIMIT, VERTICAL_LIMIT};

/// The default `min_height` and `max_height`.
pub const DEFAULT_HEIGHTS: Range<i32> = -96..160;

/// What a game or a file says that a world is. Without a file, any change to it starts a new world.
#[derive(Clone)]
pub struct Definition {
    /// All of its bits matter.
    pub seed: i64,
    /// The stages.
    pub recipe: Recipe,
    /// Identifies the resource that the recipe came from. Another starts a new world even if it is equal.
    pub recipe_id: Option<i64>,
    /// From the world's lowest layer to the first layer above it.
    pub heights: Range<i32>,
    /// Whether the lowest layer is bedrock.
    pub has_bedrock: bool,
    /// The blueprint in the world's file, if it has one, with the scripts of `recipe`.
    pub saved: Option<Blueprint>,
}

/// Why no world can be made from a definition and a catalog.
#[derive(Debug, thiserror::Error)]
pub enum DefinitionError {
    /// The world would have no layers.
    #[error("min_height is {}, and must be less than max_height, {}", .0.start, .0.end)]
    Heights(Range<i32>),
    /// The recipe makes no sense, or names a type that the catalog lacks.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    /// The catalog has no room for the types that saved cells need.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
}

impl Definition {
    /// Returns the built-in recipe, with the heights if they make sense and the default ones if not.
    pub fn built_in(seed: i64, heights: Range<i32>) -> Self {
        let heights = if heights.is_empty() { DEFAULT_HEIGHTS } else { heights };
        Self {
            seed,
            recipe: Recipe::default(),
            recipe_id: None,
            heights,
            has_bedrock: true,
            saved: None,
        }
    }

    /// Returns whether both definitions generate the same cells.
    pub(super) fn has_ground_of(&self, other: &Self) -> bool {
        self.seed == other.seed
            && self.heights == other.heights
            && self.has_bedrock == other.has_bedrock
            && self.recipe == other.recipe
    }

    pub(super) fn blueprint(&self, catalog: &Catalog) -> Blueprint {
        self.saved.clone().unwrap_or_else(|| Blueprint {
            has_bedrock: self.has_bedrock,
            ..Blueprint::new(&self.recipe, catalog, self.seed as u64)
        })
    }

    /// Returns the heights that a stored world was defined with.
    pub fn heights_of(Header { bounds, blueprint, .. }: &Header) -> Range<i32> {
        bounds.min.y + i32::from(!blueprint.has_bedrock)..bounds.max.y
    }

    /// Returns the cells of a world of this size in x and z, where 0 is unbounded.
    ///
    /// The lowest layer of those never changes. So without bedrock it is a layer of air under the world's own,
    /// and the underside of the ground is meshed, lit and dug like any other face.
    pub(super) fn bounds(&self, size: IVec2) -> CellBox {
        let size = size.map(|side| if side > 0 { side } else { 2 * HORIZONTAL_LIMIT });
        let lowest = (self.heights.start - i32::from(!self.has_bedrock)).max(-VERTICAL_LIMIT);
        let first = IVec3::new(-size.x / 2, lowest, -size.y / 2);
        CellBox::sized(first, IVec3::new(size.x, self.heights.end - first.y, size.y))
    }

    /// Checks the definition, and returns the generator of a world of this size in x and z.
    pub fn generator(&self, catalog: &Catalog, size: IVec2) -> Result<Generator, DefinitionError> {
        if self.heights.is_empty() {
            return Err(DefinitionError::Heights(self.heights.clone()));
        }
        if self.saved.is_none() {
            self.recipe.check_liquids(catalog)?;
        }
        Ok(Generator::from_blueprint(
            self.blueprint(catalog),
            catalog,
            self.bounds(size),
            Level::new(),
        )?)
    }
}
