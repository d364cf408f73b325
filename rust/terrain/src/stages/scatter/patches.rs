//! Which places a scatter stage's patches and biomes allow.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::IVec2;

use crate::land::{BiomeMap, BiomeSet};
use crate::noise::{PlanarField, Seed};
use crate::stages::Landscape;
use crate::{RecipeError, ScatterSettings};

/// An x and z where a feature may stand, and its random numbers.
pub type Candidate = (IVec2, Seed);

pub struct Patches {
    field: PlanarField,
    /// The field's value at the edge of a patch.
    edge: f32,
    /// The biomes that features are limited to.
    pub biomes: Option<(Arc<BiomeMap>, BiomeSet)>,
    level: Level,
}

impl Patches {
    pub fn new(
        settings: &ScatterSettings,
        seed: Seed,
        landscape: &Landscape,
        level: Level,
    ) -> Result<Self, RecipeError> {
        // Approximates the threshold that `coverage` of the noise exceeds. At 0 and 1 it is outside
        // the noise's range.
        let lack = 0.5 - settings.coverage;
        Ok(Self {
            field: PlanarField::new(seed, settings.patch_size, 2, 0.4),
            edge: lack * (0.8 + 22.0 * (lack * lack) * (lack * lack)),
            biomes: landscape.select_biomes(&settings.biomes)?,
            level,
        })
    }

    /// Returns whether a column of chunks has any biome that features may stand in.
    pub fn has_biome_in(&self, column: IVec2) -> bool {
        self.biomes.as_ref().is_none_or(|(map, allowed)| allowed.meets(map.column(column).present))
    }

    /// Returns the candidates that are in a patch. They must be near to `origin`.
    pub fn choose(&self, origin: IVec2, candidates: &[Candidate]) -> Vec<Candidate> {
        let values = self.values(origin, candidates, |(at, _)| *at);
        // A patch thins out towards its edge.
        let in_patch = candidates
            .iter()
            .zip(values)
            .filter(|((_, seed), value)| *value > self.edge + 0.1 * seed.unit(3) - 0.05);
        in_patch.map(|(candidate, _)| *candidate).collect()
    }

    /// Returns the chance that [`Self::choose`] takes a candidate at each x and z.
    pub fn shares(&self, origin: IVec2, cells: &[IVec2]) -> impl Iterator<Item = f32> {
        self.values(origin, cells, |&at| at)
            .map(|value| ((value - self.edge) / 0.1 + 0.5).clamp(0.0, 1.0))
    }

    /// Returns the field at the x and z of each item.
    fn values<T>(
        &self,
        origin: IVec2,
        items: &[T],
        place: impl Fn(&T) -> IVec2,
    ) -> impl Iterator<Item = f32> {
        items.chunks(16).flat_map(move |batch| {
            let offsets = |axis: usize| -> [f32; 16] {
                std::array::from_fn(|lane| {
                    (place(&batch[lane.min(batch.len() - 1)]) - origin)[axis] as f32
                })
            };
            let values = dispatch!(self.level, simd => {
                let x = f32x16::load_array(simd, offsets(0));
                let z = f32x16::load_array(simd, offsets(1));
                self.field.sample(origin, x, z).to_array()
            });
            values.into_iter().take(batch.len())
        })
    }
}
