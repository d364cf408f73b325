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
        let mut chosen = Vec::new();
        for batch in candidates.chunks(16) {
            let offsets = |axis: usize| -> [f32; 16] {
                std::array::from_fn(|lane| {
                    (batch[lane.min(batch.len() - 1)].0 - origin)[axis] as f32
                })
            };
            let values = dispatch!(self.level, simd => {
                let x = f32x16::load_array(simd, offsets(0));
                let z = f32x16::load_array(simd, offsets(1));
                self.field.sample(origin, x, z).to_array()
            });
            // A patch thins out towards its edge.
            let in_patch = batch
                .iter()
                .zip(values)
                .filter(|((_, seed), value)| *value > self.edge + 0.1 * seed.unit(3) - 0.05);
            chosen.extend(in_patch.map(|(candidate, _)| *candidate));
        }
        chosen
    }
}
