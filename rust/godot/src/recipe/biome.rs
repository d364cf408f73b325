//! `VoxelBiome`: one biome of a biomes stage.

use godot::prelude::*;
use quarry_terrain::Biome;

use super::mirror::{Mirror, mirror};
use crate::api_error::ApiResult;
use crate::property::{ResourceList, Watched};

/// One of [member VoxelStageBiomes.biomes]: the climate that it is found in, and its relief, soil and tint. Lengths are
/// in cells, and types go by their names in the catalog.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelBiome {
    /// What [method VoxelWorld.get_biome] and other stages call it. Several biomes may share a name, such as a cold
    /// and a warm ocean.
    #[export]
    biome_name: Watched<StringName>,
    /// From 0 for the coldest places to 1 for the hottest.
    #[export(range = (0.0, 1.0, 0.01))]
    temperature: Watched<f32>,
    /// From 0 for the driest places to 1 for the wettest. It changes more slowly than temperature, so the wettest
    /// biome makes a good ocean.
    #[export(range = (0.0, 1.0, 0.01))]
    humidity: Watched<f32>,

    /// The height that its hills rise and fall around.
    #[export_group(name = "Relief")]
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    base_height: Watched<f32>,
    /// How far hills rise and fall, at most. A third of that is usual.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    hill_height: Watched<f32>,
    /// Roughly the distance from one hill to the next.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    hill_size: Watched<f32>,
    /// What the highest peaks add.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    mountain_height: Watched<f32>,
    /// From 0, even hills, to 1, level ledges between cliffs.
    #[export(range = (0.0, 1.0, 0.01))]
    terrace_strength: Watched<f32>,
    /// The height from one ledge to the next.
    #[export(range = (2.0, 256.0, suffix = "cells"))]
    terrace_height: Watched<f32>,

    /// The top cell of gentle ground. Leave it empty for the terrain stage's.
    #[export_group(name = "Soil")]
    #[export]
    topsoil_type: Watched<StringName>,
    /// The cells under the topsoil. Leave it empty for the terrain stage's.
    #[export]
    subsoil_type: Watched<StringName>,
    /// Its beaches and its seabed. Leave it empty for [member VoxelStageWater.beach_type].
    #[export]
    beach_type: Watched<StringName>,
    /// Multiplies the colour of each type that has [member VoxelType.biome_tint]. Each part may be up to 4.
    #[export(color_no_alpha)]
    tint: Watched<Color>,
}

mirror!(VoxelBiome, Biome: biome_name, temperature, humidity, base_height, hill_height, hill_size,
    mountain_height, terrace_strength, terrace_height, topsoil_type, subsoil_type, beach_type, tint);

impl Mirror<[f32; 3]> for Watched<Color> {
    fn from_plain(&[red, green, blue]: &[f32; 3]) -> Self {
        Self(Color::from_rgb(red, green, blue))
    }

    fn to_plain(&self) -> ApiResult<[f32; 3]> {
        Ok([self.0.r, self.0.g, self.0.b])
    }
}

impl Mirror<Vec<Biome>> for ResourceList<VoxelBiome> {
    fn from_plain(biomes: &Vec<Biome>) -> Self {
        biomes.iter().map(VoxelBiome::resource).collect()
    }

    fn to_plain(&self) -> ApiResult<Vec<Biome>> {
        self.items("biomes").map(|biome| biome?.bind().settings()).collect()
    }
}
