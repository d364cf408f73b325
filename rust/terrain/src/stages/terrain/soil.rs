//! The layers that follow the surface: topsoil, subsoil, sand, snow and weathered rock.

use fearless_simd::Simd;
use glam::IVec2;
use quarry_voxel::{AIR, SIDE, TypeId};

use super::ramp::Ramp;
use super::soil_types::{SoilTypes, is_enabled};
use super::{Map, Slab, extremes};
use crate::land::{Sample, Surface};
use crate::stages::Context;
use crate::{RecipeError, TerrainSettings};

/// The cosines of the slopes at which soil is gone, and at which it has its full depth.
const BARE: f32 = 0.5;
const DEEP: f32 = 0.9;

pub struct Soil {
    settings: TerrainSettings,
    pub types: SoilTypes,
    /// The type between soil and rock. `AIR` stands for none.
    weathered: TypeId,
}

/// The soil of one column.
#[derive(bytemuck::Zeroable)]
pub struct Cover {
    topsoil: Map<TypeId>,
    subsoil: Map<TypeId>,
    /// The share of each layer's full depth that the slope holds.
    share: Map,
    /// For each z, the heights that all its layers are between.
    spans: [[f32; 2]; SIDE],
}

impl Soil {
    pub fn new(
        settings: &TerrainSettings,
        types: SoilTypes,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let weathered = context.find_optional("weathered_type", &settings.weathered_type)?;
        Ok(Self { settings: settings.clone(), types, weathered: weathered.unwrap_or(AIR) })
    }

    /// Returns the topsoil, if a slope with this cosine holds any.
    pub fn on_top(&self, biome: u8, land: Sample, flatness: f32) -> Option<TypeId> {
        let depth = (flatness - BARE) / (DEEP - BARE) * self.settings.soil_depth;
        Some(self.types.at(biome, land)[0]).filter(|&soil| is_enabled(soil) && depth >= 1.0)
    }

    #[inline(always)]
    pub fn cover(&self, column: IVec2, surface: &Surface, ramp: &Ramp, cover: &mut Cover) {
        let TerrainSettings { soil_depth, weathered_depth, .. } = self.settings;
        self.types.fill(column, surface, [&mut cover.topsoil, &mut cover.subsoil]);
        for z in 0..SIDE {
            for x in 0..SIDE {
                cover.share[z][x] = ((ramp.flatness(z, x) - BARE) / (DEEP - BARE)).clamp(0.0, 1.0);
            }
            let [low, high] = extremes(ramp.height[z], ramp.height[z]);
            cover.spans[z] = [low - soil_depth - weathered_depth - 1.0, high + 1.0];
        }
    }

    #[inline(always)]
    pub fn paint(
        &self,
        cover: &Cover,
        heights: &[f32; SIDE],
        z: usize,
        slab: &mut Slab<impl Simd>,
    ) {
        if slab.layers(cover.spans[z]).is_empty() {
            return;
        }
        let TerrainSettings { soil_depth, weathered_depth, .. } = self.settings;
        // Each layer is painted from its underside up, over the one below. Where there is less than
        // a cell of soil, the rock is bare.
        let layers = [
            (&[self.weathered; SIDE], soil_depth + weathered_depth, f32::MAX),
            (&cover.subsoil[z], soil_depth, f32::MAX),
            (&cover.topsoil[z], soil_depth, 1.0),
        ];
        for (types, depth, at_most) in layers {
            let thinnest = if soil_depth >= 1.0 { soil_depth } else { depth };
            slab.paint(
                types,
                #[inline(always)]
                |x| {
                    let share = cover.share[z][x];
                    let is_there =
                        is_enabled(types[x]) & (share * thinnest >= 1.0) & (depth >= 1.0);
                    let top = heights[x] + 1.0;
                    [
                        if is_there {
                            heights[x] - super::lesser(share * depth, at_most)
                        } else {
                            top
                        },
                        top,
                    ]
                },
            );
        }
    }
}
