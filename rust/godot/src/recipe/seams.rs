//! `VoxelStageSeams`: the stage that places ore.

use godot::prelude::*;
use quarry_terrain::SeamSettings;

use super::mirror::mirror;
use crate::property::Watched;

/// Threads the rock with seams of one ore. It changes types, and never shapes. Lengths are in cells.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageSeams {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The ore, by its name in the catalog.
    #[export]
    type_name: Watched<StringName>,
    /// The types that it replaces. With none, it replaces any solid cell.
    #[export]
    host_types: Watched<PackedStringArray>,
    /// The mean number of seams in 32 x 32 x 32 cells.
    #[export(range = (0.001, 64.0, 0.001, exp))]
    frequency: Watched<f32>,
    /// The length of the longest seam. 0 makes round pockets.
    #[export(range = (0.0, 48.0, 0.1, suffix = "cells"))]
    length: Watched<f32>,
    /// The radius of the thickest seam.
    #[export(range = (0.5, 8.0, 0.1, suffix = "cells"))]
    radius: Watched<f32>,
    /// The lowest that the middle of a seam can be.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    min_height: Watched<f32>,
    /// The highest that the middle of a seam can be.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    max_height: Watched<f32>,
    /// The names of the biomes that the middle of a seam can be under. With none, it can be under any.
    #[export]
    biomes: Watched<PackedStringArray>,
}

mirror!(VoxelStageSeams, SeamSettings as Seams: type_name, host_types, frequency, length, radius,
    min_height, max_height, biomes);
