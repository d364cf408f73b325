//! `VoxelStageTerrain`: the stage that shapes the ground, and gives it soil and rock.

use godot::prelude::*;
use quarry_terrain::TerrainSettings;

use super::height_file::HeightFile;
use super::height_image::HeightImage;
use super::mirror::mirror;
use super::splat_texture::SplatTexture;
use super::stratum::VoxelStratum;
use crate::property::{ResourceList, Watched};

/// Adds ground: plains, cliffs, hills and mountains, in soil and strata. Lengths are in cells, and
/// types go by their names in the catalog.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageTerrain {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,

    /// The height that hills rise and fall around.
    #[export_group(name = "Shape")]
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    base_height: Watched<f32>,
    /// How far hills rise and fall, at most.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    hill_height: Watched<f32>,
    /// Roughly the distance from one hill to the next.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    hill_size: Watched<f32>,
    /// What the highest peaks add.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    mountain_height: Watched<f32>,
    /// Roughly the distance from one ridge to the next.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    mountain_size: Watched<f32>,
    /// How far uplands stand above plains, behind a cliff.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    cliff_height: Watched<f32>,
    /// How far hills and ridges are bent sideways.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    warp: Watched<f32>,
    /// From 0, even slopes, to 1, level ledges between cliffs.
    #[export(range = (0.0, 1.0, 0.01))]
    terrace_strength: Watched<f32>,
    /// The height from one ledge to the next.
    #[export(range = (2.0, 256.0, suffix = "cells"))]
    terrace_height: Watched<f32>,
    /// How far notches cut in under steep ground.
    #[export(range = (0.0, 32.0, 0.1, suffix = "cells"))]
    overhang: Watched<f32>,
    /// How deeply branching gullies cut into slopes, those of a height map included. At 1 the largest are
    /// about 15 cells deep.
    #[export(range = (0.0, 1.0, 0.01))]
    erosion: Watched<f32>,

    /// A height map that is added to the ground, centred on the origin, with its edges running on for ever:
    /// a PNG of 8 or 16 bits, an EXR in any range, or a square RAW or R16 file, of up to 8,193 pixels a side.
    /// The file itself is read, whatever its import settings.
    #[export_group(name = "Height Map")]
    #[export(file = "*.png,*.exr,*.raw,*.r8,*.r16,*.r32")]
    height_map_file: HeightFile,
    /// An image whose red is used in place of [member height_map_file]. It is read when it is set.
    #[export]
    height_map: HeightImage,
    /// What white adds in a height map. For a map of floats that holds heights in cells, set it to 1.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    height_map_height: Watched<f32>,
    /// The side of one pixel of a height map.
    #[export(range = (0.25, 1024.0, 0.01, exp, suffix = "cells"))]
    height_map_scale: Watched<f32>,
    /// Paints the surface with whichever of [member splat_types] has the strongest channel. Where it is dark,
    /// the soil stays. It is stretched over the height map, or without one has pixels of [member height_map_scale].
    #[export]
    splat_map: SplatTexture,
    /// The types for the red, green, blue and alpha of [member splat_map]. An empty name leaves the soil.
    #[export]
    splat_types: Watched<PackedStringArray>,

    /// The top cell of gentle ground. Leave it, or another of the soil's types, empty to do without it.
    #[export_group(name = "Soil")]
    #[export]
    topsoil_type: Watched<StringName>,
    /// The cells under the topsoil.
    #[export]
    subsoil_type: Watched<StringName>,
    /// The cells between soil and rock.
    #[export]
    weathered_type: Watched<StringName>,
    /// What takes the place of both soils below [member sand_height].
    #[export]
    sand_type: Watched<StringName>,
    /// What lies on weathered rock above [member snow_height].
    #[export]
    snow_type: Watched<StringName>,
    /// The depth of both soils on level ground. They thin as it steepens, and cliffs have none.
    #[export(range = (0.0, 32.0, 0.1, suffix = "cells"))]
    soil_depth: Watched<f32>,
    /// The depth of weathered rock under level ground.
    #[export(range = (0.0, 32.0, 0.1, suffix = "cells"))]
    weathered_depth: Watched<f32>,
    /// Roughly the top of the sand.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    sand_height: Watched<f32>,
    /// Roughly the bottom of the snow.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    snow_height: Watched<f32>,

    /// The type of all ground that no layer covers.
    #[export_group(name = "Rock")]
    #[export]
    rock_type: Watched<StringName>,
    /// Layers of rock at fixed heights. A later one lies over an earlier one.
    #[export]
    #[var(set)]
    strata: ResourceList<VoxelStratum>,
    /// The most that slow noise moves all strata up and down.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    strata_warp: Watched<f32>,
}

mirror!(VoxelStageTerrain, TerrainSettings as Terrain: base_height, hill_height, hill_size,
    mountain_height, mountain_size, cliff_height, warp, terrace_strength, terrace_height,
    overhang, erosion, height_map, height_map_height, height_map_scale, splat_map, splat_types,
    topsoil_type, subsoil_type, weathered_type, sand_type, snow_type, soil_depth, weathered_depth, sand_height, snow_height,
    rock_type, strata, strata_warp; with height_map_file);

#[godot_api]
impl VoxelStageTerrain {
    #[func]
    fn set_strata(&mut self, strata: AnyArray) {
        self.strata.set("VoxelStageTerrain.strata", strata);
    }

    pub fn strata_fingerprint(&self) -> u32 {
        self.strata.fingerprint()
    }
}
