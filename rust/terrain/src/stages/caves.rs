//! The caves stage. A tunnel follows the line where two noise fields are both zero, and a cavern is
//! where a third is high.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, Chunk};

use super::hollow::{self, Hollow, MAX_DISTANCE};
use super::{Role, Step};
use crate::noise::{Lattice, POINTS, STEP, Seed, SpatialField};
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{CaveSettings, Fractal};

pub struct Caves {
    settings: CaveSettings,
    tunnels: [SpatialField; 2],
    caverns: SpatialField,
    level: Level,
}

impl Caves {
    pub fn new(settings: &CaveSettings, seed: Seed, level: Level) -> Self {
        Self {
            settings: settings.clone(),
            tunnels: [0, 1]
                .map(|i| SpatialField::new(seed.with(i), settings.tunnel_spacing, 2, 0.2)),
            caverns: SpatialField::new(seed.with(2), settings.cavern_size, 2, 0.35),
            level,
        }
    }

    /// Returns each lattice point's distance from the nearest cave, which is negative inside one.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, origin: IVec3) -> Lattice<S> {
        let settings = &self.settings;
        let [first, second] =
            [self.tunnels[0].sample(simd, origin), self.tunnels[1].sample(simd, origin)];
        let caverns = self.caverns.sample(simd, origin);
        let threshold = 0.75 * (1.0 - settings.cavern_amount.sqrt());
        let mut distances = Lattice::splat(simd, MAX_DISTANCE);
        for y in 1..POINTS - 1 {
            let height = (origin.y + (y as i32 - 1) * STEP) as f32 + 0.5;
            for z in 1..POINTS - 1 {
                let mut distance = f32x16::splat(simd, MAX_DISTANCE);
                if settings.tunnel_radius > 0.0 {
                    let a = first.distance(y, z, 0.0);
                    let b = second.distance(y, z, 0.0);
                    let radius = (caverns.0[y][z] * 0.6 + 1.0) * settings.tunnel_radius;
                    distance = distance.min((a * a + b * b).sqrt() - radius);
                }
                if settings.cavern_amount > 0.0 && height - settings.cavern_ceiling < MAX_DISTANCE {
                    // Caverns shrink towards their ceiling, which keeps it from being flat.
                    let squeeze = (height - settings.cavern_ceiling + 24.0).max(0.0) / 48.0;
                    let cavern = -caverns.distance(y, z, threshold + squeeze * squeeze);
                    distance = distance.min(cavern.max(height - settings.cavern_ceiling));
                }
                distances.0[y][z] = distance
                    .max(settings.floor_height - height)
                    .max(-MAX_DISTANCE)
                    .min(MAX_DISTANCE);
            }
        }
        distances
    }
}

impl Step for Caves {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let top = ((chunk.y + 1) * CHUNK) as f32;
        if !cells.is_empty() && top + MAX_DISTANCE + 1.0 > self.settings.floor_height {
            dispatch!(self.level, simd => hollow::carve(&self.distances(simd, chunk * CHUNK), cells));
        }
    }

    fn ceiling(&self, _: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        i32::MIN
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn extend_overview<'a>(&'a self, builder: &mut OverviewBuilder<'a>) {
        if builder.request.is_close() {
            builder.carve(Hollow::new(|origin| {
                Some(dispatch!(self.level, simd => hollow::keep(&self.distances(simd, origin))))
            }));
        }
    }

    fn fields(&self) -> Vec<(&'static str, &Fractal)> {
        let [first, second] = &self.tunnels;
        vec![
            ("tunnels_a", &first.fractal),
            ("tunnels_b", &second.fractal),
            ("caverns", &self.caverns.fractal),
        ]
    }
}
