//! The methods of `VoxelWorld` that ask its recipe about a place, without making its cells.

use glam::Vec3Swizzles;
use godot::prelude::*;
use quarry_terrain::FoundFeature;
use quarry_voxel::cell_at;

use super::VoxelWorld;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToEngine;
use crate::recipe::VoxelStageScatter;

#[godot_api(secondary)]
impl VoxelWorld {
    /// The [member VoxelBiome.biome_name] of the land under or over a point. It is empty if the recipe has no
    /// [VoxelStageBiomes]. This generates nothing.
    #[func(gd_self)]
    fn get_biome(this: Gd<Self>, position: Vector3) -> StringName {
        Self::query(this, "get_biome", |this| {
            let point = this.space()?.in_cells(api_error::point("position", position)?);
            Ok(this.map().generator().biome_name(cell_at(point).xz()).unwrap_or_default().into())
        })
    }

    /// Where the features of a [VoxelStageScatter] stand in a box, given that stage's [member Resource.resource_name].
    /// Each transform is at the middle of a feature's base, and is turned as the feature is. Edits make no difference.
    ///
    /// Structures are found without making any cells, so a box may be up to 131,072 cells wide. For other features, and on
    /// ground that a formula shapes, the land under each is generated, and the limit is 4,096 places.
    #[func(gd_self)]
    fn find_features(this: Gd<Self>, stage_name: GString, _box: Aabb) -> Array<Transform3D> {
        Self::query(this, "find_features", |this| {
            let space = this.space()?;
            let (low, size) = api_error::cuboid(_box)?;
            let name = stage_name.to_string();
            let stages = this.scatter_stages_named(&name)?;
            let place = |feature: FoundFeature| {
                let base = feature.ground.as_dvec3() + feature.offset.as_dvec3();
                space.standing_at(base, feature.turns)
            };
            let grounds = space.cells_around(low, size).grown(2);
            let found = this.map().generator().find_features(&stages, &name, grounds);
            let placed = found
                .map_err(|error| ApiError::invalid(format_args!("box {error}")))?
                .into_iter()
                .map(place);
            // The far sides are left out, so that boxes side by side share no feature.
            let inside = placed.filter(|it| {
                it.translation.cmpge(low).all() && it.translation.cmplt(low + size).all()
            });
            Ok(inside.map(ToEngine::to_engine).collect())
        })
    }
}

impl VoxelWorld {
    /// Returns the numbers that the scatter stages of some name have among the generator's.
    fn scatter_stages_named(&mut self, name: &str) -> ApiResult<Vec<usize>> {
        let error =
            |cause| ApiError::invalid(format_args!("stage_name is \"{name}\", and {cause}"));
        self.refresh_session_if_stale();
        let stages = self.recipe.as_ref().and_then(|it| it.bind().scatter_stages_named(name));
        let stages = stages.ok_or_else(|| error("no scatter stage has that resource_name"))?;
        let generator = self.map().generator();
        let number_in_use = |(number, stage): (usize, Gd<VoxelStageScatter>)| {
            let settings = stage.bind().settings().ok();
            let is_in_use =
                settings.is_some_and(|it| Some(&it) == generator.scatter_settings(number));
            is_in_use.then_some(number).ok_or_else(|| {
                error("the world does not use that stage as it is now. See the node's warnings")
            })
        };
        stages.into_iter().map(number_in_use).collect()
    }
}
