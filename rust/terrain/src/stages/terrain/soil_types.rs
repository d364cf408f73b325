//! Which topsoil and subsoil a place has: its biome's, unless snow, sand or a shore covers that.

use std::sync::Arc;

use glam::IVec2;
use quarry_voxel::{AIR, SIDE, TypeId};

use super::Map;
use crate::land::{BiomeMap, HALO, PADDED_SIDE, Sample, Surface};
use crate::stages::{Context, Landscape};
use crate::{Biome, RecipeError, Stage, TerrainSettings};

/// How far the edges of sand, snow and beaches wander up and down.
const SAND_EDGE_NOISE: f32 = 3.0;
const SNOW_EDGE_NOISE: f32 = 22.0;
const BEACH_EDGE_NOISE: f32 = 2.0;
/// How far a riverbed's type reaches up its banks, in cells.
const RIVERBED_MARGIN: f32 = 0.5;

/// A topsoil and a subsoil. `AIR` stands for an omitted layer.
type Layers = [TypeId; 2];

pub struct SoilTypes {
    usual: Layers,
    sand: TypeId,
    sand_height: f32,
    snow: Layers,
    snow_height: f32,
    map: Option<Arc<BiomeMap>>,
    /// The layers and the beach of each biome, or of all the land if it has none.
    biomes: Vec<(Layers, TypeId)>,
    /// The height that beaches reach.
    beach_top: f32,
    riverbed: TypeId,
}

/// Returns whether a layer has a type, as opposed to being omitted.
#[inline(always)]
pub fn is_enabled(layer: TypeId) -> bool {
    layer != AIR
}

impl SoilTypes {
    pub fn new(
        settings: &TerrainSettings,
        landscape: &Landscape,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let find = |setting, name: &str, otherwise| {
            Ok(context.find_optional(setting, name)?.unwrap_or(otherwise))
        };
        let usual = [
            find("topsoil_type", &settings.topsoil_type, AIR)?,
            find("subsoil_type", &settings.subsoil_type, AIR)?,
        ];
        let [mut beach, mut riverbed] = [AIR; 2];
        if let Some(sea) = &landscape.sea {
            let in_stage = |error| Stage::Water(sea.clone()).add_context(error);
            beach = find("beach_type", &sea.beach_type, AIR).map_err(in_stage)?;
            riverbed = find("riverbed_type", &sea.riverbed_type, AIR).map_err(in_stage)?;
        }
        let of_biome = |biome: &Biome| {
            let topsoil = find("topsoil_type", &biome.topsoil_type, usual[0])?;
            let subsoil = find("subsoil_type", &biome.subsoil_type, usual[1])?;
            Ok(([topsoil, subsoil], find("beach_type", &biome.beach_type, beach)?))
        };
        let biomes = match &landscape.biomes {
            Some(map) => map
                .biomes()
                .iter()
                .map(|it| of_biome(it).map_err(|error| it.add_context(error)))
                .collect::<Result<_, _>>()?,
            None => vec![(usual, beach)],
        };
        Ok(Self {
            usual,
            sand: find("sand_type", &settings.sand_type, AIR)?,
            sand_height: settings.sand_height,
            snow: [
                find("snow_type", &settings.snow_type, AIR)?,
                find("weathered_type", &settings.weathered_type, AIR)?,
            ],
            snow_height: settings.snow_height,
            map: landscape.biomes.clone(),
            biomes,
            beach_top: landscape
                .sea
                .as_ref()
                .map_or(f32::MIN, |sea| sea.level() as f32 + sea.beach_height),
            riverbed,
        })
    }

    /// Returns the index of the biome at each x and z, which is 0 if the land has none.
    pub fn biomes_at(&self, cells: &[IVec2]) -> Vec<u8> {
        self.map.as_ref().map_or_else(|| vec![0; cells.len()], |map| map.indices(cells))
    }

    /// Returns the layers at one place.
    #[inline(always)]
    pub fn at(&self, biome: u8, land: Sample) -> Layers {
        let (own, beach) = self.biomes[usize::from(biome)];
        // A valley that a river has brought down to the sea's level is no beach.
        let is_low = land.height.max(land.natural_height) + land.edge_noise * BEACH_EDGE_NOISE
            < self.beach_top;
        if is_low && is_enabled(beach) {
            [beach; 2]
        } else if land.shore < RIVERBED_MARGIN && is_enabled(self.riverbed) {
            [self.riverbed; 2]
        } else {
            self.by_height(own, land.height, land.edge_noise)
        }
    }

    #[inline(always)]
    fn by_height(&self, usual: Layers, height: f32, edge_noise: f32) -> Layers {
        let sandy =
            is_enabled(self.sand) & (height + edge_noise * SAND_EDGE_NOISE < self.sand_height);
        let snowy =
            is_enabled(self.snow[0]) & (height + edge_noise * SNOW_EDGE_NOISE > self.snow_height);
        let layer = |index: usize| {
            if sandy {
                self.sand
            } else if snowy {
                self.snow[index]
            } else {
                usual[index]
            }
        };
        [layer(0), layer(1)]
    }

    /// Finds the layers of each cell of a column.
    #[inline(always)]
    pub fn fill(
        &self,
        column: IVec2,
        surface: &Surface,
        [topsoil, subsoil]: [&mut Map<TypeId>; 2],
    ) {
        let biomes = self.map.as_ref().map(|map| map.column(column));
        for z in 0..SIDE {
            let heights = &surface.heights[z + HALO][HALO..][..SIDE];
            let edge_noise = &surface.edge_noise[z + HALO][HALO..][..SIDE];
            if biomes.is_none() && surface.samples.is_none() {
                for x in 0..SIDE {
                    [topsoil[z][x], subsoil[z][x]] =
                        self.by_height(self.usual, heights[x], edge_noise[x]);
                }
                continue;
            }
            for x in 0..SIDE {
                let biome = biomes.as_ref().map_or(0, |it| it.dithered[z][x]);
                [topsoil[z][x], subsoil[z][x]] = match &surface.samples {
                    Some(samples) => {
                        self.at(biome, samples.get((z + HALO) * PADDED_SIDE + x + HALO))
                    }
                    None => {
                        self.by_height(self.biomes[usize::from(biome)].0, heights[x], edge_noise[x])
                    }
                };
            }
        }
    }
}
