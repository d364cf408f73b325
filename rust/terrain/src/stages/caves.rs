//! The caves stage. A tunnel follows the line where two noise fields are both zero, and a cavern is
//! where a third is high.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::IVec3;
use quarry_voxel::{AIR, CHUNK, RAMP_REACH, SIDE, SOLID, density_at, row_index};

use super::Step;
use crate::draft::Draft;
use crate::noise::{Lattice, POINTS, STEP, Seed, SpatialField};
use crate::{CaveSettings, RecipeError};

/// Distances are clamped to this. Two lattice points then differ by less than 1.5 cells for each
/// cell between them, so the density never jumps, whatever the noise does.
const FURTHEST: f32 = 2.95;

pub struct Caves {
    settings: CaveSettings,
    tunnels: [SpatialField; 2],
    caverns: SpatialField,
    level: Level,
}

impl Caves {
    pub fn new(settings: &CaveSettings, seed: Seed, level: Level) -> Result<Self, RecipeError> {
        settings.check()?;
        Ok(Self {
            settings: settings.clone(),
            tunnels: [0, 1]
                .map(|i| SpatialField::new(seed.with(i), settings.tunnel_spacing, 2, 0.2)),
            caverns: SpatialField::new(seed.with(2), settings.cavern_size, 2, 0.35),
            level,
        })
    }

    /// How far each lattice point is from the nearest cave; negative inside one.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, origin: IVec3) -> Lattice<S> {
        let settings = &self.settings;
        let [first, second] =
            [self.tunnels[0].sample(simd, origin), self.tunnels[1].sample(simd, origin)];
        let caverns = self.caverns.sample(simd, origin);
        let threshold = 0.75 * (1.0 - settings.cavern_amount.sqrt());
        let mut distances = Lattice::splat(simd, FURTHEST);
        for y in 1..POINTS - 1 {
            let height = (origin.y + (y as i32 - 1) * STEP) as f32 + 0.5;
            for z in 1..POINTS - 1 {
                let mut distance = f32x16::splat(simd, FURTHEST);
                if settings.tunnel_radius > 0.0 {
                    let (a, b) = (first.distance(y, z, 0.0), second.distance(y, z, 0.0));
                    let radius = (caverns.0[y][z] * 0.6 + 1.0) * settings.tunnel_radius;
                    distance = distance.min((a * a + b * b).sqrt() - radius);
                }
                if settings.cavern_amount > 0.0 {
                    // Caverns shrink towards their ceiling, which keeps it from being flat.
                    let squeeze = (height - settings.cavern_ceiling + 24.0).max(0.0) / 48.0;
                    let cavern = -caverns.distance(y, z, threshold + squeeze * squeeze);
                    distance = distance.min(cavern.max(height - settings.cavern_ceiling));
                }
                distances.0[y][z] =
                    distance.max(settings.floor_height - height).max(-FURTHEST).min(FURTHEST);
            }
        }
        distances
    }

    #[inline(always)]
    fn carve<S: Simd>(&self, simd: S, origin: IVec3, draft: &mut Draft) {
        let distances = self.distances(simd, origin);
        let mut near = [[false; POINTS]; POINTS];
        for (near, row) in near.as_flattened_mut().iter_mut().zip(distances.0.as_flattened()) {
            let own_lanes = (1 << (POINTS - 1)) - 2;
            *near = row.simd_lt(RAMP_REACH).to_bitmask() & own_lanes != 0;
        }
        if !near.as_flattened().contains(&true) {
            return;
        }
        let (distances, cells) = (distances.upsample(), draft.cells());
        for y in 0..SIDE {
            for z in 0..SIDE {
                let (j, k) = (1 + y / STEP as usize, 1 + z / STEP as usize);
                if !(near[j][k] | near[j][k + 1] | near[j + 1][k] | near[j + 1][k + 1]) {
                    continue;
                }
                let (distances, row) = (distances.row(y, z), row_index(y, z));
                let (mut densities, mut types) = (cells.densities[row], cells.types[row]);
                for x in 0..SIDE {
                    densities[x] = densities[x].min(density_at(distances[x]));
                    types[x] = if densities[x] >= SOLID { types[x] } else { AIR };
                }
                (cells.densities[row], cells.types[row]) = (densities, types);
            }
        }
    }
}

impl Step for Caves {
    fn apply(&self, chunk: IVec3, draft: &mut Draft) {
        let top = ((chunk.y + 1) * CHUNK) as f32;
        if !draft.is_empty() && top + FURTHEST + 1.0 > self.settings.floor_height {
            dispatch!(self.level, simd => self.carve(simd, chunk * CHUNK, draft));
        }
    }
}
