//! `VoxelStageScatter`: the stage that places trees, boulders and models.

use godot::prelude::*;
use quarry_terrain::{Feature, Prefab, ScatterSettings};

use super::mirror::{Mirror, mirror};
use crate::api_error::{self, ApiResult};
use crate::model::VoxelModel;
use crate::property::Watched;

/// Stands trees, boulders or models on the ground, in patches. Lengths are in cells.
///
/// Scatter stages in a row all stand on the ground that the stage before the first of them left.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageScatter {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The shape: one of the `FEATURE_` constants.
    #[export(enum = (Tree, Conifer, Boulder))]
    feature: Watched<i64>,
    /// Stands in place of [member feature], on the middle of its base and facing any of four ways. It has up to 64 cells a
    /// side, whose types come from [member VoxelModel.types].
    #[export]
    model: Watched<Option<Gd<VoxelModel>>>,
    /// The type of a trunk or a boulder, by its name in the catalog.
    #[export]
    type_name: Watched<StringName>,
    /// The type of a crown. Leave it empty for bare trunks.
    #[export]
    leaf_type: Watched<StringName>,
    /// The height of the tallest tree, or the width of the widest boulder.
    #[export(range = (2.0, 24.0, 0.1, suffix = "cells"))]
    size: Watched<f32>,
    /// The types that features stand on. With none, they stand on any.
    #[export_group(name = "Placement")]
    #[export]
    ground_types: Watched<PackedStringArray>,
    /// The mean distance between features in a patch.
    #[export(range = (3.0, 1024.0, exp, suffix = "cells"))]
    spacing: Watched<f32>,
    /// Roughly the share of the land that patches cover.
    #[export(range = (0.0, 1.0, 0.01))]
    coverage: Watched<f32>,
    /// Roughly the distance from one patch to the next.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    patch_size: Watched<f32>,
    /// The lowest ground that features stand on.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    min_height: Watched<f32>,
    /// The highest ground that features stand on.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    max_height: Watched<f32>,
}

mirror!(VoxelStageScatter, ScatterSettings as Scatter: feature, model, type_name, leaf_type,
    ground_types, size, spacing, coverage, patch_size, min_height, max_height);

#[godot_api]
impl VoxelStageScatter {
    /// A trunk with a round crown.
    #[constant]
    const FEATURE_TREE: i64 = Feature::Tree as i64;
    /// A trunk with tiers that narrow to a point.
    #[constant]
    const FEATURE_CONIFER: i64 = Feature::Conifer as i64;
    /// A rock that is half sunk into the ground.
    #[constant]
    const FEATURE_BOULDER: i64 = Feature::Boulder as i64;
}

impl VoxelStageScatter {
    /// Hashes the parts of the stage's model that can change in place.
    pub fn model_fingerprint(&self) -> u64 {
        self.model.0.as_ref().map_or(0, |model| model.bind().fingerprint())
    }
}

impl Mirror<Option<Prefab>> for Watched<Option<Gd<VoxelModel>>> {
    fn from_plain(prefab: &Option<Prefab>) -> Self {
        Self(prefab.as_ref().map(VoxelModel::from_prefab))
    }

    fn to_plain(&self) -> ApiResult<Option<Prefab>> {
        self.0.as_ref().map(|model| model.bind().to_prefab()).transpose()
    }
}

impl Mirror<Feature> for Watched<i64> {
    fn from_plain(feature: &Feature) -> Self {
        Self(*feature as i64)
    }

    fn to_plain(&self) -> ApiResult<Feature> {
        api_error::choice("feature", self.0, [Feature::Tree, Feature::Conifer, Feature::Boulder])
    }
}
