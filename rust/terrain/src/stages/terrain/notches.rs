//! Overhangs. Flat pockets of 3D noise are cut from under steep ground, and the rock above them stays.

use fearless_simd::{f32x16, prelude::*};
use glam::IVec3;
use quarry_voxel::{CHUNK, Chunk};

use super::relief::{Land, RING};
use crate::Fractal;
use crate::noise::{Lattice, POINTS, STEP, Seed, SpatialField};
use crate::stages::hollow::{self, FURTHEST};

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
pub struct Steeps {
    floors: [[f32; 16]; POINTS],
    roofs: [[f32; 16]; POINTS],
    span: [f32; 2],
}

impl Notches {
    pub fn new(overhang: f32, seed: Seed) -> Self {
        Self { overhang, pockets: SpatialField::new(seed, 36.0, 1, 1.0).flattened(2.4) }
    }

    pub fn fields(&self) -> [(&'static str, &Fractal); 1] {
        [("pockets", &self.pockets.fractal)]
    }

    /// Where a column has room for notches, if it has any.
    #[inline(always)]
    pub fn steeps(&self, land: &Land) -> Option<Steeps> {
        let (floors, roofs) = ([[f32::MAX; 16]; POINTS], [[0.0; 16]; POINTS]);
        let mut steeps = Steeps { floors, roofs, span: [f32::MAX, f32::MIN] };
        for k in 1..POINTS - 1 {
            for i in 1..POINTS - 1 {
                let [z, x] = [k, i].map(|point| (point - 1) * STEP as usize + RING);
                let (heights, depth) =
                    (&land.heights, land.steepness(z, x) * self.overhang * DEPTH);
                if depth > 0.0 {
                    let slope = (heights[z][x + 1] - heights[z][x - 1]).abs()
                        + (heights[z + 1][x] - heights[z - 1][x]).abs();
                    let (floor, roof) = (heights[z][x] - depth, heights[z][x] - ROOF + slope * 1.5);
                    (steeps.floors[k][i], steeps.roofs[k][i]) = (floor, roof);
                    steeps.span = [steeps.span[0].min(floor), steeps.span[1].max(roof)];
                }
            }
        }
        (steeps.span[0] < f32::MAX).then_some(steeps)
    }

    #[inline(always)]
    pub fn carve<S: Simd>(&self, simd: S, origin: IVec3, steeps: &Steeps, cells: &mut Chunk) {
        let (bottom, top) = (origin.y as f32, (origin.y + CHUNK + 1) as f32);
        if top + FURTHEST < steeps.span[0] || bottom - FURTHEST > steeps.span[1] {
            return;
        }
        let (pockets, mut distances) =
            (self.pockets.sample(simd, origin), Lattice::splat(simd, FURTHEST));
        for j in 1..POINTS - 1 {
            let height = bottom + ((j as i32 - 1) * STEP) as f32 + 0.5;
            for k in 1..POINTS - 1 {
                let (floor, roof) = (
                    f32x16::load_array(simd, steeps.floors[k]),
                    f32x16::load_array(simd, steeps.roofs[k]),
                );
                let outside = (floor - height).max(-roof + height);
                distances.0[j][k] =
                    (-pockets.distance(j, k, THRESHOLD)).max(outside).max(-FURTHEST).min(FURTHEST);
            }
        }
        hollow::carve(&distances, cells);
    }
}
