//! Painting the surface from a splat map.

use fearless_simd::Simd;
use glam::{DVec2, IVec2};
use quarry_voxel::{AIR, SIDE, TypeId};

use super::ramp::Ramp;
use super::{Map, Slab};
use crate::stages::Context;
use crate::{Raster, RecipeError, TerrainSettings};

pub struct Splat {
    /// Each layer's weights, and its type unless it leaves the soil.
    layers: Vec<(Raster, Option<TypeId>)>,
    pixels_per_cell: DVec2,
}

impl Splat {
    /// Returns a stage's splat map, if it has one. It is stretched over the height map, if there is one.
    pub fn new(settings: &TerrainSettings, context: &Context) -> Result<Option<Self>, RecipeError> {
        let Some(first) = settings.splat_map.first() else { return Ok(None) };
        let mut layers = Vec::new();
        for (weights, name) in settings.splat_map.iter().zip(&settings.splat_types) {
            layers.push((weights.clone(), context.find_optional("an entry of splat_types", name)?));
        }
        let covered = settings.height_map.as_ref().unwrap_or(first).size();
        let pixels_per_cell = first.size() / covered / f64::from(settings.height_map_scale);
        Ok(Some(Self { layers, pixels_per_cell }))
    }

    /// Returns the type of the heaviest layer at a point. The soil has whatever weight the layers lack of 1.
    pub fn at(&self, point: DVec2) -> Option<TypeId> {
        let mut soil = 1.0;
        let mut heaviest = (0.0, None);
        for (weights, type_id) in &self.layers {
            let weight = weights.at_centered(point * self.pixels_per_cell);
            soil -= weight;
            if weight > heaviest.0 {
                heaviest = (weight, *type_id);
            }
        }
        heaviest.1.filter(|_| heaviest.0 >= soil)
    }

    /// Returns the painted type of each cell of a column, or air where there is none.
    pub fn column(&self, origin: IVec2) -> Box<Map<TypeId>> {
        let center = |x: usize, z: usize| origin.as_dvec2() + DVec2::new(x as f64, z as f64) + 0.5;
        Box::new(std::array::from_fn(|z| {
            std::array::from_fn(|x| self.at(center(x, z)).unwrap_or(AIR))
        }))
    }
}

/// Paints one z of a chunk, to a depth of one cell whatever the slope.
#[inline(always)]
pub fn paint(types: &[TypeId; SIDE], ramp: &Ramp, z: usize, slab: &mut Slab<impl Simd>) {
    slab.paint(types, |x| {
        let height = ramp.height[z][x];
        let top = height + 1.0;
        [if types[x] == AIR { top } else { height - ramp.skin_depth(z, x) }, top]
    });
}
