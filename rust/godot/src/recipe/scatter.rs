//! `VoxelStageScatter`: the stage that places trees, boulders, plants, models and prefabs.

use godot::prelude::*;
use quarry_terrain::{Feature, Prefab, ScatterModel, ScatterSettings, Stage, StageName};

use super::mirror::{Mirror, mirror};
use crate::api_error::{self, ApiResult};
use crate::model::VoxelModel;
use crate::prefab::VoxelPrefab;
use crate::property::Watched;

/// Stands trees, boulders, plants, models or prefabs on the ground, in patches. Lengths are in cells.
///
/// Scatter stages in a row all stand on the ground that the stage before the first of them left. They keep out of
/// water, and off roads.
///
/// A feature is a [i]structure[/i] if its stage has a [member prefab], a [member foundation_type], a [member depth],
/// [member avoid_overlap] or a [member near_stage], or a [member model] with a [member max_slope]. A structure is placed by
/// all the land under it, and [method VoxelWorld.find_features] finds it quickly. Other features also stand on the floors of caves.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageScatter {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The shape: one of the `FEATURE_` constants.
    #[export(enum = (Tree, Conifer, Boulder, Plant))]
    feature: Watched<i64>,
    /// Stands in place of [member feature], on the middle of its base and facing any of four ways. It has up to 64 cells a
    /// side, whose types come from [member VoxelModel.types].
    #[export]
    model: Watched<Option<Gd<VoxelModel>>>,
    /// Is built in place of [member feature] and [member model], on the middle of its base and facing any of four ways. It has
    /// up to 64 cells a side, and keeps its orientations, liquids and cell data.
    #[export]
    prefab: Watched<Option<Gd<VoxelPrefab>>>,
    /// The type of a trunk, a boulder or a plant, by its name in the catalog.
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
    /// The mean distance between features in a patch. For structures it is at least 4.
    #[export(range = (1.0, 8192.0, exp, suffix = "cells"))]
    spacing: Watched<f32>,
    /// Roughly the share of the land that patches cover. With a [member near_stage], it is the chance that a place has a feature.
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
    /// The names of the biomes that features stand in. With none, they stand in any.
    #[export]
    biomes: Watched<PackedStringArray>,
    /// The steepest ground that features stand on.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    max_slope: Watched<f32>,
    /// Whether features stand under water, as weeds and wrecks do, and not on dry land. Lower [member min_height] to the seabed
    /// too. A prefab's air is then not pasted.
    #[export]
    on_seabed: Watched<bool>,

    /// Fills the air under a structure's lowest blocks, down to the ground or for 48 cells. The structure then stands on the
    /// highest ground under those blocks. Without it, it stands on the lowest.
    #[export_group(name = "Structure")]
    #[export]
    foundation_type: Watched<StringName>,
    /// How far a structure is sunk. At 1 its floor is level with the ground, and at more than its height it is buried.
    #[export(range = (0.0, 1024.0, suffix = "cells"))]
    depth: Watched<f32>,
    /// Gives each structure its box to itself. Every other feature keeps clear of that, whichever stage comes first. Of two
    /// stages that both have this, the earlier one wins.
    #[export]
    avoid_overlap: Watched<bool>,
    /// The [member Resource.resource_name] of an earlier stage that has [member avoid_overlap]. Features then stand only near
    /// its structures, and turn their -z sides to them, as houses do around a well.
    #[export]
    near_stage: Watched<StringName>,
    /// How far from those structures features may be. It is at most 16 times their [member spacing].
    #[export(range = (4.0, 256.0, suffix = "cells"))]
    near_distance: Watched<f32>,
}

mirror!(VoxelStageScatter, ScatterSettings as Scatter: feature, model, prefab, type_name, leaf_type,
    ground_types, size, spacing, coverage, patch_size, min_height, max_height, biomes, max_slope,
    on_seabed, foundation_type, depth, avoid_overlap, near_stage, near_distance; without name);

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
    /// One block, such as a flower.
    #[constant]
    const FEATURE_PLANT: i64 = Feature::Plant as i64;
}

impl VoxelStageScatter {
    /// Returns the resource of some settings, with their name as its own.
    pub fn named_resource(settings: &ScatterSettings) -> Gd<Self> {
        let mut resource = Self::resource(settings);
        resource.set_name(&settings.name.0);
        resource
    }

    /// Returns a resource's plain stage with its name, if it is enabled.
    pub fn named_stage(resource: &Gd<Self>) -> ApiResult<Option<Stage>> {
        let mut stage = resource.bind().stage()?;
        if let Some(Stage::Scatter(settings)) = &mut stage {
            settings.name = StageName(resource.get_name().to_string());
        }
        Ok(stage)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled.0
    }

    /// Hashes the parts of the stage's model that can change in place.
    pub fn model_fingerprint(&self) -> u64 {
        self.model.0.as_ref().map_or(0, |model| model.bind().fingerprint())
    }
}

impl Mirror<Option<ScatterModel>> for Watched<Option<Gd<VoxelModel>>> {
    fn from_plain(plain: &Option<ScatterModel>) -> Self {
        Self(plain.as_ref().map(VoxelModel::from_scatter_model))
    }

    fn to_plain(&self) -> ApiResult<Option<ScatterModel>> {
        self.0.as_ref().map(|model| model.bind().to_scatter_model()).transpose()
    }
}

impl Mirror<Option<Prefab>> for Watched<Option<Gd<VoxelPrefab>>> {
    fn from_plain(plain: &Option<Prefab>) -> Self {
        Self(plain.as_ref().map(VoxelPrefab::from_plain))
    }

    fn to_plain(&self) -> ApiResult<Option<Prefab>> {
        self.0.as_ref().map(|prefab| prefab.bind().to_plain()).transpose()
    }
}

impl Mirror<Feature> for Watched<i64> {
    fn from_plain(feature: &Feature) -> Self {
        Self(*feature as i64)
    }

    fn to_plain(&self) -> ApiResult<Feature> {
        api_error::choice(
            "feature",
            self.0,
            [Feature::Tree, Feature::Conifer, Feature::Boulder, Feature::Plant],
        )
    }
}
