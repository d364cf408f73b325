//! The SIMD fields against `noise`, which defines them.

use fearless_simd::{dispatch, prelude::*};
use glam::{IVec3, Vec3Swizzles};
use noise::{NoiseFn, Perlin};
use quarry_voxel::{CellBox, HORIZONTAL_LIMIT, simd};

use super::*;

const ORIGINS: [IVec3; 4] = [
    IVec3::ZERO,
    IVec3::new(-32, -96, 4096),
    IVec3::new(HORIZONTAL_LIMIT - 32, 32_736, HORIZONTAL_LIMIT - 32),
    IVec3::new(-HORIZONTAL_LIMIT, -32_768, 64),
];

impl Fractal {
    /// Returns each octave's weight and value, straight from the `noise` crate.
    fn oracle<const N: usize>(&self, point: [f64; N]) -> Vec<(f64, f64)>
    where
        Perlin: NoiseFn<f64, N>,
    {
        let perlin = Perlin::new(self.seed);
        let value = |o: &Octave| {
            perlin.get(std::array::from_fn(|i| point[i] * o.frequency[i] + o.offset[i]))
        };
        self.octaves.iter().map(|octave| (octave.weight.into(), value(octave))).collect()
    }
}

fn sum(octaves: &[(f64, f64)]) -> f64 {
    octaves.iter().map(|(weight, value)| weight * value).sum()
}

fn assert_close(ours: f32, theirs: f64) {
    assert!((f64::from(ours) - theirs).abs() < 2e-5, "{ours} is not {theirs}");
}

#[test]
fn planar_fields_equal_the_noise_crate_at_every_level() {
    let mut random = fastrand::Rng::with_seed(4);
    for (level, origin) in simd::levels().into_iter().flat_map(|l| ORIGINS.map(|o| (l, o.xz()))) {
        let field =
            PlanarField::new(Seed::new(random.u64(..)), 16.0 + random.f32() * 300.0, 4, 0.5);
        for _ in 0..40 {
            let [x, z] = [(); 2].map(|()| [(); 16].map(|()| random.f32() * 200.0 - 100.0));
            let [plain, ridged] = dispatch!(level, simd => {
                let x = f32x16::load_array(simd, x);
                let z = f32x16::load_array(simd, z);
                [field.sample(origin, x, z).to_array(), field.sample_ridged(origin, x, z).to_array()]
            });
            for lane in 0..16 {
                let point = origin.as_dvec2() + glam::Vec2::new(x[lane], z[lane]).as_dvec2();
                let octaves = field.fractal.oracle(point.into());
                assert_close(plain[lane], sum(&octaves));
                let (ridges, _) =
                    octaves.iter().fold((0.0, 1.0), |(sum, last), (weight, value)| {
                        let crest = last * (1.0 - value.abs()).powi(2);
                        (sum + weight * crest, f64::min(crest * 2.0, 1.0))
                    });
                assert_close(ridged[lane], ridges);
            }
        }
    }
}

#[test]
fn spatial_fields_equal_the_noise_crate_at_every_level() {
    let mut random = fastrand::Rng::with_seed(5);
    for (level, origin) in simd::levels().into_iter().flat_map(|l| ORIGINS.map(|o| (l, o))) {
        let field = SpatialField::new(Seed::new(random.u64(..)), 6.0 + random.f32() * 60.0, 3, 0.4)
            .flattened(1.7);
        let values = dispatch!(level, simd => {
            field.sample(simd, origin).0.map(|layer| layer.map(|row| row.to_array()))
        });
        for at in CellBox::sized(IVec3::ZERO, IVec3::splat(POINTS as i32)).iter() {
            let cell = origin + (at - 1) * STEP;
            let ours = values[at.y as usize][at.z as usize][at.x as usize];
            assert_close(ours, sum(&field.fractal.oracle(cell.as_dvec3().into())));
        }
    }
}

#[test]
fn a_lattice_blends_and_measures_a_sloping_plane_exactly() {
    let plane = |x: usize, y: usize, z: usize| (2 * x + 3 * y + 6 * z) as f32;
    dispatch!(simd::Level::new(), simd => {
        let rows = |y| std::array::from_fn(|z| f32x16::from_fn(simd, |x| 4.0 * plane(x, y, z) - 44.0));
        let lattice = Lattice(std::array::from_fn(rows));
        for (y, z) in [(0, 0), (5, 18), (35, 31)] {
            assert_eq!(lattice.block(1 + y / 4, 1 + z / 4).row(y % 4, z % 4), std::array::from_fn(|x| plane(x, y, z)));
        }
        assert_eq!(lattice.distance(2, 3, 0.0)[9], plane(32, 4, 8) / 7.0);
    });
}

#[test]
fn the_shuffle_that_worlds_depend_on_holds_still() {
    let permutation = Fractal::new(Seed::new(1), 1.0, 1, 1.0).permutation();
    assert_eq!(permutation[..8], [255, 48, 156, 205, 25, 9, 138, 56]);
}
