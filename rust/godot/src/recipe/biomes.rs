//! `VoxelStageBiomes`: the stage that divides the land into biomes.

use godot::prelude::*;
use quarry_terrain::BiomeSettings;

use super::biome::VoxelBiome;
use super::mirror::mirror;
use crate::property::{ResourceList, Watched};

/// Divides the land into biomes, by a temperature and a humidity that vary from place to place. Lengths are in cells.
///
/// Their relief is added to the land of the recipe's first [VoxelStageTerrain], and their soil replaces its own. With no
/// such stage they make the ground themselves, over stone. A recipe has at most one biomes stage.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageBiomes {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// Roughly the width of one biome, if there are about ten.
    #[export(range = (32.0, 65536.0, exp, suffix = "cells"))]
    biome_size: Watched<f32>,
    /// How wide the borders are over which relief and tint change, as a distance between climates.
    #[export(range = (0.02, 1.0, 0.01))]
    blend: Watched<f32>,
    /// Roughly the distance from one ridge to the next, in biomes that have mountains.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    mountain_size: Watched<f32>,
    /// Up to 64 biomes. Each place has the one whose temperature and humidity are nearest to its own.
    #[export]
    #[var(set)]
    biomes: ResourceList<VoxelBiome>,
}

mirror!(VoxelStageBiomes, BiomeSettings as Biomes: biome_size, blend, mountain_size, biomes);

#[godot_api]
impl VoxelStageBiomes {
    #[func]
    fn set_biomes(&mut self, biomes: AnyArray) {
        self.biomes.set("VoxelStageBiomes.biomes", biomes);
    }

    pub fn biomes_fingerprint(&self) -> u32 {
        self.biomes.fingerprint()
    }
}
