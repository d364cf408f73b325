//! The layers that follow the surface: topsoil, subsoil, sand, snow and weathered rock.

use fearless_simd::Simd;
use quarry_voxel::{AIR, SIDE, TypeId};

use super::height_field::{HALO, Surface};
use super::ramp::Ramp;
use super::{Map, Slab, extremes};
use crate::stages::Context;
use crate::{RecipeError, TerrainSettings};

/// The cosines of the slopes at which soil is gone, and at which it has its full depth.
const BARE: f32 = 0.5;
const DEEP: f32 = 0.9;
/// How far the edges of sand and snow wander up and down.
const SAND_EDGE_NOISE: f32 = 3.0;
const SNOW_EDGE_NOISE: f32 = 22.0;

/// The soil layers' types. `AIR` stands for an omitted layer.
pub struct Soil {
    settings: TerrainSettings,
    topsoil: TypeId,
    subsoil: TypeId,
    weathered: TypeId,
    sand: TypeId,
    snow: TypeId,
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

/// Returns whether a layer has a type, as opposed to being omitted.
#[inline(always)]
fn is_enabled(layer: TypeId) -> bool {
    layer != AIR
}

impl Soil {
    pub fn new(settings: &TerrainSettings, context: &Context) -> Result<Self, RecipeError> {
        let find = |setting, name| {
            Ok::<_, RecipeError>(context.find_optional(setting, name)?.unwrap_or(AIR))
        };
        Ok(Self {
            settings: settings.clone(),
            topsoil: find("topsoil_type", &settings.topsoil_type)?,
            subsoil: find("subsoil_type", &settings.subsoil_type)?,
            weathered: find("weathered_type", &settings.weathered_type)?,
            sand: find("sand_type", &settings.sand_type)?,
            snow: find("snow_type", &settings.snow_type)?,
        })
    }

    /// Returns the topsoil and the subsoil at some height.
    #[inline(always)]
    fn layers(&self, height: f32, edge_noise: f32) -> (TypeId, TypeId) {
        let sandy = is_enabled(self.sand)
            & (height + edge_noise * SAND_EDGE_NOISE < self.settings.sand_height);
        let snowy = is_enabled(self.snow)
            & (height + edge_noise * SNOW_EDGE_NOISE > self.settings.snow_height);
        let usual = if snowy { (self.snow, self.weathered) } else { (self.topsoil, self.subsoil) };
        if sandy { (self.sand, self.sand) } else { usual }
    }

    /// Returns the topsoil, if a slope with this cosine holds any.
    pub fn on_top(&self, height: f32, edge_noise: f32, flatness: f32) -> Option<TypeId> {
        let depth = (flatness - BARE) / (DEEP - BARE) * self.settings.soil_depth;
        Some(self.layers(height, edge_noise).0).filter(|&soil| is_enabled(soil) && depth >= 1.0)
    }

    #[inline(always)]
    pub fn cover(&self, surface: &Surface, ramp: &Ramp, cover: &mut Cover) {
        let TerrainSettings { soil_depth, weathered_depth, .. } = self.settings;
        for z in 0..SIDE {
            for x in 0..SIDE {
                (cover.topsoil[z][x], cover.subsoil[z][x]) =
                    self.layers(ramp.height[z][x], surface.edge_noise[z + HALO][x + HALO]);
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
