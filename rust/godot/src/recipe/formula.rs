//! `VoxelStageFormula`: the stage that is a few lines of expressions.

use std::sync::Arc;

use godot::prelude::*;
use quarry_formula::{AnyBiomes, Formula, FormulaSettings};
use quarry_voxel::TypeId;
use quarry_voxel::simd::Level;

use super::formula_inputs::FormulaInputs;
use super::mirror::mirror;
use crate::api_error::{ApiError, ApiResult};
use crate::property::Watched;

/// Shapes the ground, or gives it types, by a few lines of expressions that run at native speed.
///
/// With a noise called `hills` among its inputs, [code]distance = y - 40 * hills(x, z)[/code] makes hills of stone. A
/// second line, [code]type = "grass" if distance > -2 else "stone"[/code], covers them in grass.
///
/// `x`, `y` and `z` are a cell's centre, in cells. `distance` is negative inside the ground, and may have any
/// scale. It and `type` start as what earlier stages left. With a [VoxelStageBiomes] in the recipe there are also
/// `temperature`, `humidity` and `biome`, as in [code]biome == "desert"[/code].
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageFormula {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// One assignment on each line, in GDScript's expression syntax, with its usual maths functions and with
    /// `smooth_min`, `smooth_max` and `length`. Every number is a float. While the formula has a mistake, a
    /// world stays as it last was.
    #[export(multiline)]
    formula: Watched<GString>,
    /// What the formula can name. A number is a constant. A [FastNoiseLite] is called with two or three
    /// numbers, and the world's seed shifts its own. A [Curve] is called with one. An [Image] or a [Texture2D]
    /// is called with a position in pixels, and gives its red.
    ///
    /// A change to any of them starts a new world. After changing an image's pixels, call its
    /// [method Resource.emit_changed].
    #[export]
    inputs: FormulaInputs,
}

mirror!(VoxelStageFormula, FormulaSettings as Formula: formula, inputs);

#[godot_api]
impl VoxelStageFormula {
    /// The first mistake in the formula, with its line and column, or in its inputs. It is empty if there is
    /// none. The names of types and biomes are checked by each world.
    #[func]
    fn get_error(&self) -> GString {
        self.checked(&|_| Some(1))
            .err()
            .map(|error| GString::from(&error.message))
            .unwrap_or_default()
    }
}

impl VoxelStageFormula {
    /// Returns the stage's settings, if they compile with the types that `find_type` knows.
    pub fn checked(
        &self,
        find_type: &dyn Fn(&str) -> Option<TypeId>,
    ) -> ApiResult<FormulaSettings> {
        let settings = self.settings()?;
        Formula::new(&settings, 0, find_type, Some(Arc::new(AnyBiomes)), 1, Level::new())
            .map_err(ApiError::invalid)?;
        Ok(settings)
    }

    pub fn inputs_fingerprint(&self) -> u32 {
        self.inputs.fingerprint()
    }
}
