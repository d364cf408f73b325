//! Overhangs. Flat pockets of 3D noise are cut from under steep ground, and the rock above them
//! stays.

use fearless_simd::{f32x16, prelude::*};
use glam::IVec3;
use quarry_voxel::{CHUNK, Chunk};

use crate::Fractal;
use crate::land::{HALO, Surface};
use crate::noise::{Lattice, POINTS, STEP, Seed, SpatialField};
use crate::stages::hollow::{self, MAX_DISTANCE};

/// The noise is a pocket where it is above this.
const THRESHOLD: f32 = 0.22;
/// Level ground keeps a roof this thick. Steeper ground keeps less, so that notches open in cliffs.
const ROOF: f32 = 5.0;
/// How far below the surface notches go, for each cell of `overhang`.
const DEPTH: f32 = 3.0;

pub struct Notches {
    overhang: f32,
    pockets: SpatialField,
}

/// At a column's lattice points, the heights that notches stay between.
pub struct NotchBounds {
    floors: [[f32; 16]; POINTS],
    roofs: [[f32; 16]; POINTS],
    span: [f32; 2],
}

impl Notches {
    pub fn new(overhang: f32, seed: Seed) -> Self {
        Self { overhang, pockets: SpatialField::new(seed, 36.0, 1, 1.0).flattened(2.4) }
    }

    pub fn exist(&self) -> bool {
        self.overhang > 0.0
    }

    pub fn fields(&self) -> [(&'static str, &Fractal); 1] {
        [("pockets", &self.pockets.fractal)]
    }

    /// Returns the heights where a column has room for notches, if it has any.
    #[inline(always)]
    pub fn bounds(&self, surface: &Surface) -> Option<NotchBounds> {
        let floors = [[f32::MAX; 16]; POINTS];
        let roofs = [[0.0; 16]; POINTS];
        let mut bounds = NotchBounds { floors, roofs, span: [f32::MAX, f32::MIN] };
        for k in 1..POINTS - 1 {
            for i in 1..POINTS - 1 {
                let [z, x] = [k, i].map(|point| (point - 1) * STEP as usize + HALO);
                let heights = &surface.heights;
                let depth = surface.steepness(z, x) * self.overhang * DEPTH;
                if depth > 0.0 {
                    let slope = (heights[z][x + 1] - heights[z][x - 1]).abs()
                        + (heights[z + 1][x] - heights[z - 1][x]).abs();
                    let floor = heights[z][x] - depth;
                    let roof = heights[z][x] - ROOF + slope * 1.5;
                    bounds.floors[k][i] = floor;
                    bounds.roofs[k][i] = roof;
                    bounds.span = [bounds.span[0].min(floor), bounds.span[1].max(roof)];
                }
            }
        }
        (bounds.span[0] < f32::MAX).then_some(bounds)
    }

    #[inline(always)]
    pub fn carve<S: Simd>(&self, simd: S, origin: IVec3, bounds: &NotchBounds, cells: &mut Chunk) {
        if let Some(distances) = self.distances(simd, origin, bounds) {
            hollow::carve(&distances, cells);
        }
    }

    /// Returns the distance of each lattice point of a chunk from the nearest notch, if any may be near.
    #[inline(always)]
    pub fn distances<S: Simd>(
        &self,
        simd: S,
        origin: IVec3,
        bounds: &NotchBounds,
    ) -> Option<Lattice<S>> {
        let bottom = origin.y as f32;
        let top = (origin.y + CHUNK + 1) as f32;
        if top + MAX_DISTANCE < bounds.span[0] || bottom - MAX_DISTANCE > bounds.span[1] {
            return None;
        }
        let pockets = self.pockets.sample(simd, origin);
        let mut distances = Lattice::splat(simd, MAX_DISTANCE);
        for j in 1..POINTS - 1 {
            let height = bottom + ((j as i32 - 1) * STEP) as f32 + 0.5;
            for k in 1..POINTS - 1 {
                let floor = f32x16::load_array(simd, bounds.floors[k]);
                let roof = f32x16::load_array(simd, bounds.roofs[k]);
                let outside = (floor - height).max(-roof + height);
                distances.0[j][k] = (-pockets.distance(j, k, THRESHOLD))
                    .max(outside)
                    .max(-MAX_DISTANCE)
                    .min(MAX_DISTANCE);
            }
        }
        Some(distances)
    }
}
