//! `quick-noise` on the generator's fields, each with its octaves and on its fastest path: a grid,
//! or a batch where the points are warped. It makes the fields only, and no cells from them.
//!
//! Its `builder_with_octaves` ignores the SIMD level that was chosen at run time, and is far
//! slower.

use std::collections::HashMap;
use std::hint::black_box;

use glam::IVec3;
use quarry_terrain::{Generator, TerrainSettings};
use quick_noise::simd::{Arch, SimdSliceIterExt, dispatch_simd, enable_targets};
use quick_noise::{Fbm, Grid, Perlin, Ridged};

pub struct Quick {
    /// Each field's number of octaves, and its lowest frequency.
    fields: HashMap<&'static str, (usize, f32)>,
    terrain: TerrainSettings,
    buffer: Vec<f32>,
}

impl Quick {
    pub fn new(generator: &Generator) -> Self {
        let fields = generator.fields().into_iter();
        Self {
            fields: fields
                .map(|(name, f)| (name, (f.octaves.len(), f.octaves[0].frequency.x as f32)))
                .collect(),
            terrain: TerrainSettings::default(),
            buffer: vec![0.0; 32 * 32 * 32],
        }
    }

    /// Evaluates the planar fields once, and the caves' fields for each chunk. Notches are left
    /// out.
    pub fn column(&mut self, chunks: &[IVec3]) {
        column(self, chunks);
    }
}

#[dispatch_simd(A)]
fn column(quick: &mut Quick, chunks: &[IVec3]) {
    planar::<A>(quick, chunks[0]);
    let caves = ["tunnels_a", "tunnels_b", "caverns"].map(|name| quick.fields[name]);
    for chunk in chunks.iter().map(|chunk| chunk.as_dvec3()) {
        let grid = Grid::<3, A>::new(32, 32, 32).grid_position(chunk.x, chunk.y, chunk.z);
        for (octaves, frequency) in caves {
            grid.builder::<Fbm, Perlin>()
                .octaves(octaves)
                .frequency(frequency)
                .fill(&mut quick.buffer);
            black_box(&quick.buffer);
        }
    }
}

#[enable_targets(A)]
fn planar<A: Arch>(quick: &mut Quick, chunk: IVec3) {
    let grid = Grid::<2, A>::new(32, 32).grid_position(chunk.x.into(), chunk.z.into());
    let [map, x, z] = quick.buffer.get_disjoint_mut([0..1024, 1024..2048, 2048..3072]).unwrap();
    let fields = &quick.fields;
    let warp = quick.terrain.warp;
    let fill = |name, map: &mut [f32]| {
        let (octaves, frequency) = fields[name];
        grid.builder::<Fbm, Perlin>().octaves(octaves).frequency(frequency).fill(map);
        black_box(map);
    };
    quick.terrain.strata.iter().for_each(|_| fill("thickness", map));
    fill("strata_warp", map);
    fill("warp_x", x);
    fill("warp_z", z);
    for (octaves, frequency) in [fields["ranges"], fields["hills"]] {
        let noise = grid.warp_builder::<Fbm, Perlin>(warp, x.simd_iter::<A>(), z.simd_iter::<A>());
        noise.octaves(octaves).frequency(frequency).fill(map);
        black_box(&map);
    }
    let (octaves, frequency) = fields["ridges"];
    let noise = grid.warp_builder::<Ridged, Perlin>(warp, x.simd_iter::<A>(), z.simd_iter::<A>());
    noise.octaves(octaves).frequency(frequency).fill(map);
    black_box(&map);
}
