//! `VoxelStageWater`: the stage that adds a sea, rivers and lakes.

use godot::prelude::*;
use quarry_terrain::WaterSettings;

use super::mirror::mirror;
use crate::property::Watched;

/// Adds a sea with beaches, rivers that run down valleys to it, and lakes. Lengths are in cells.
///
/// The water is at rest, and the caves under it are sealed. Wherever the stage is listed, it runs after the last one that
/// shapes the ground. Rivers and lakes need a [VoxelStageTerrain] or a [VoxelStageBiomes].
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageWater {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The liquid, by its name in the catalog.
    #[export]
    type_name: Watched<StringName>,
    /// The y of the first cell above the sea.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    sea_level: Watched<f32>,
    /// Fills every hollow below [member sea_level], and does nothing else, as for lava deep down. A recipe may have only one
    /// water stage without this.
    #[export]
    floods_caves: Watched<bool>,

    /// The soil of beaches and of the seabed. Leave it empty to keep the land's.
    #[export_group(name = "Shores")]
    #[export]
    beach_type: Watched<StringName>,
    /// Roughly how far above the sea beaches reach.
    #[export(range = (0.0, 16.0, 0.1, suffix = "cells"))]
    beach_height: Watched<f32>,
    /// The soil under rivers and lakes. Leave it empty to keep the land's.
    #[export]
    riverbed_type: Watched<StringName>,

    /// From 0, no rivers, to 1, a stream in every valley. Rivers end in a sea that is at least about 250 cells across.
    #[export_group(name = "Rivers and Lakes")]
    #[export(range = (0.0, 1.0, 0.01))]
    river_amount: Watched<f32>,
    /// The width of the largest rivers.
    #[export(range = (4.0, 24.0, 0.1, suffix = "cells"))]
    river_width: Watched<f32>,
    /// How far from a river or a lake the sides of its valley reach.
    #[export(range = (8.0, 64.0, suffix = "cells"))]
    valley_width: Watched<f32>,
    /// From 0, no lakes, to 1, a lake in every hollow that has room for one.
    #[export(range = (0.0, 1.0, 0.01))]
    lake_amount: Watched<f32>,
    /// Roughly the length of the largest lakes.
    #[export(range = (16.0, 112.0, suffix = "cells"))]
    lake_size: Watched<f32>,
}

mirror!(VoxelStageWater, WaterSettings as Water: type_name, sea_level, floods_caves, beach_type, beach_height,
    riverbed_type, river_amount, river_width, valley_width, lake_amount, lake_size);
