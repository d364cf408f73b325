//! The layers of rock that sit at fixed heights, whatever the surface does.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use glam::IVec2;
use quarry_voxel::{SIDE, TypeId};

use super::Slab;
use crate::noise::{PlanarField, Seed};
use crate::stages::Context;
use crate::{Fractal, RecipeError, Stratum, TerrainSettings};

/// The sample spacing. Both fields vary slowly, so a column samples them at its corners and halfway
/// between.
const HALF: usize = SIDE / 2;
/// Each stratum reads the thickness field this much further along x than the one before.
const SHIFT: i32 = 10_007;

pub struct Strata {
    layers: Vec<(TypeId, Stratum)>,
    warp_height: f32,
    warp: PlanarField,
    thickness: PlanarField,
}

/// A stratum in one column.
pub struct Bed {
    type_id: TypeId,
    /// The bed's underside and, in `tops`, its top, at three values of z. It pinches out where they
    /// cross.
    bottoms: [[f32; SIDE]; 3],
    tops: [[f32; SIDE]; 3],
    span: [f32; 2],
}

impl Strata {
    pub fn new(
        settings: &TerrainSettings,
        seed: Seed,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let layer = |s: &Stratum| {
            Ok::<_, RecipeError>((context.find("a stratum's type_name", &s.type_name)?, s.clone()))
        };
        Ok(Self {
            layers: settings.strata.iter().map(layer).collect::<Result<_, _>>()?,
            warp_height: settings.strata_warp,
            warp: PlanarField::new(seed.with(0), 210.0, 2, 0.3),
            thickness: PlanarField::new(seed.with(1), 150.0, 1, 1.0),
        })
    }

    pub fn fields(&self) -> [(&'static str, &Fractal); 2] {
        [("strata_warp", &self.warp.fractal), ("thickness", &self.thickness.fractal)]
    }

    #[inline(always)]
    pub fn beds<S: Simd>(&self, simd: S, origin: IVec2) -> Vec<Bed> {
        let mut beds = Vec::with_capacity(self.layers.len());
        self.sample(simd, origin, |type_id, bottom, top| {
            let span = [
                bottom.into_iter().fold(f32::MAX, super::lesser),
                top.into_iter().fold(f32::MIN, super::greater),
            ];
            beds.push(Bed { type_id, bottoms: along_x(&bottom), tops: along_x(&top), span });
        });
        beds
    }

    /// Returns the type and the heights of each stratum at one x and z.
    #[inline(always)]
    pub fn layers_at<S: Simd>(&self, simd: S, cell: IVec2) -> Vec<(TypeId, Range<f32>)> {
        let mut layers = Vec::with_capacity(self.layers.len());
        self.sample(simd, cell, |type_id, bottom, top| layers.push((type_id, bottom[0]..top[0])));
        layers
    }

    /// Visits each stratum's type, with its bottom and top at 3 x 3 points over a column of chunks.
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        origin: IVec2,
        mut visit: impl FnMut(TypeId, [f32; 16], [f32; 16]),
    ) {
        let x = f32x16::from_fn(simd, |lane| (lane % 3 * HALF) as f32);
        let z = f32x16::from_fn(simd, |lane| (lane / 3 % 3 * HALF) as f32);
        let warp = self.warp.sample(origin, x, z) * self.warp_height;
        for (index, (type_id, stratum)) in self.layers.iter().enumerate() {
            let noise = self.thickness.sample(origin + IVec2::X * SHIFT * index as i32, x, z);
            let bottom = warp + stratum.height;
            let top = bottom + noise * stratum.thickness_variation + stratum.thickness;
            visit(*type_id, bottom.to_array(), top.to_array());
        }
    }
}

#[inline(always)]
fn along_x(samples: &[f32; 16]) -> [[f32; SIDE]; 3] {
    let mut rows = [[0.0; SIDE]; 3];
    for (row, samples) in rows.iter_mut().zip(samples.chunks_exact(3)) {
        for (half, ends) in row.chunks_exact_mut(HALF).zip(samples.windows(2)) {
            (0..HALF)
                .for_each(|x| half[x] = ends[0] + (ends[1] - ends[0]) * (x as f32 / HALF as f32));
        }
    }
    rows
}

impl Bed {
    #[inline(always)]
    pub fn paint(&self, z: usize, slab: &mut Slab<impl Simd>) {
        if self.span[1] <= slab.bottom || self.span[0] >= slab.bottom + SIDE as f32 {
            return;
        }
        let near = z / HALF;
        let share = (z % HALF) as f32 / HALF as f32;
        let at = |rows: &[[f32; SIDE]; 3], x: usize| {
            rows[near][x] + (rows[near + 1][x] - rows[near][x]) * share
        };
        slab.paint(
            &[self.type_id; SIDE],
            #[inline(always)]
            |x| [at(&self.bottoms, x), at(&self.tops, x)],
        );
    }
}
