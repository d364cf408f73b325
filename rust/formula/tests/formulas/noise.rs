//! Every kind of noise, fractal and domain warp against `fastnoise-lite`.

use fastnoise_lite as reference;
use fastnoise_lite::FastNoiseLite;

use super::*;

/// Sets up the crate's noise and its warp as Godot does.
fn reference_value(noise: &NoiseSettings, point: DVec3, is_spatial: bool) -> f32 {
    use reference::{CellularDistanceFunction as D, CellularReturnType as R, DomainWarpType as W};
    use reference::{FractalType as F, NoiseType as N};
    let with_octaves = |octaves: Octaves| {
        let mut it = FastNoiseLite::with_seed(noise.seed);
        it.set_frequency(Some(octaves.frequency));
        it.set_fractal_octaves(Some(octaves.count));
        it.set_fractal_lacunarity(Some(octaves.lacunarity));
        it.set_fractal_gain(Some(octaves.gain));
        it
    };
    let mut point = point + DVec3::from(noise.offset.map(f64::from));
    if let Some(settings) = noise.domain_warp {
        let mut warp = with_octaves(settings.octaves);
        warp.set_domain_warp_type(Some(
            [W::OpenSimplex2, W::OpenSimplex2Reduced, W::BasicGrid][settings.warp_type as usize],
        ));
        warp.set_fractal_type(Some(
            [F::None, F::DomainWarpProgressive, F::DomainWarpIndependent]
                [settings.fractal_type as usize],
        ));
        warp.set_domain_warp_amp(Some(settings.amplitude));
        point = match is_spatial {
            true => warp.domain_warp_3d(point.x, point.y, point.z).into(),
            false => glam::DVec2::from(warp.domain_warp_2d(point.x, point.y)).extend(0.0),
        };
    }
    let mut it = with_octaves(noise.octaves);
    let kinds =
        [N::OpenSimplex2, N::OpenSimplex2S, N::Cellular, N::Perlin, N::ValueCubic, N::Value];
    let values = [
        R::CellValue,
        R::Distance,
        R::Distance2,
        R::Distance2Add,
        R::Distance2Sub,
        R::Distance2Mul,
        R::Distance2Div,
    ];
    it.set_noise_type(Some(kinds[noise.noise_type as usize]));
    it.set_fractal_type(Some(
        [F::None, F::FBm, F::Ridged, F::PingPong][noise.fractal_type as usize],
    ));
    it.set_fractal_weighted_strength(Some(noise.weighted_strength));
    it.set_fractal_ping_pong_strength(Some(noise.ping_pong_strength));
    it.set_cellular_distance_function(Some(
        [D::Euclidean, D::EuclideanSq, D::Manhattan, D::Hybrid]
            [noise.cellular_distance_function as usize],
    ));
    it.set_cellular_return_type(Some(values[noise.cellular_return_type as usize]));
    it.set_cellular_jitter(Some(noise.cellular_jitter));
    if is_spatial {
        it.get_noise_3d(point.x, point.y, point.z)
    } else {
        it.get_noise_2d(point.x, point.y)
    }
}

fn assert_matches(noise: &NoiseSettings, center: DVec3) {
    let mut random = fastrand::Rng::with_seed(3);
    for (text, is_spatial) in [("distance = n(x, y)", false), ("distance = n(x, y, z)", true)] {
        let formula = compile(text, &[("n", Input::Noise(*noise))]);
        let mut sampler = Sampler::new(&formula);
        for _ in 0..40 {
            let points = [(); 32]
                .map(|()| center + DVec3::from([(); 3].map(|()| random.f64() - 0.5)) * 3000.0);
            for (point, (value, _)) in points.into_iter().zip(sampler.sample(&points)) {
                let expected = f64::from(reference_value(noise, point, is_spatial));
                assert!(
                    (value - expected).abs() < 2e-4,
                    "{text} at {point}: {value}, not {expected}\n{noise:?}"
                );
            }
        }
    }
}

#[test]
fn every_noise_and_fractal_matches_here_and_at_the_limit_of_the_world() {
    for (&noise_type, seed) in NoiseKind::ALL.iter().zip([0, -5, 77, i32::MIN, 1 << 30, 9]) {
        for &fractal_type in FractalKind::ALL {
            let octaves = Octaves { count: 3, frequency: 0.013, lacunarity: 2.25, gain: 0.6 };
            let offset = [10.0, -20.0, 0.5];
            let usual = NoiseSettings {
                weighted_strength: 0.4,
                ping_pong_strength: 1.7,
                ..Default::default()
            };
            let noise = NoiseSettings { noise_type, fractal_type, octaves, seed, offset, ..usual };
            assert_matches(&noise, DVec3::ZERO);
            assert_matches(&noise, DVec3::new(268_000_000.0, 30_000.0, -268_000_000.0));
        }
    }
}

#[test]
fn every_cellular_setting_matches() {
    for &cellular_distance_function in CellDistance::ALL {
        for &cellular_return_type in CellValue::ALL {
            for cellular_jitter in [0.3, 1.0, -2.5] {
                let usual = octave(NoiseKind::Cellular, 0.02);
                let noise = NoiseSettings {
                    cellular_distance_function,
                    cellular_return_type,
                    cellular_jitter,
                    ..usual
                };
                assert_matches(&noise, DVec3::ZERO);
            }
        }
    }
}

#[test]
fn every_domain_warp_matches() {
    for &warp_type in WarpKind::ALL {
        for &fractal_type in WarpFractal::ALL {
            // These frequencies are exact in the crate's `f32`, so only the warp's own rounding differs.
            let octaves = Octaves { count: 3, frequency: 1.0 / 64.0, lacunarity: 2.0, gain: 0.5 };
            let domain_warp =
                Some(WarpSettings { warp_type, fractal_type, amplitude: 30.0, octaves });
            assert_matches(
                &NoiseSettings { domain_warp, seed: 4, ..octave(NoiseKind::Perlin, 0.02) },
                DVec3::ZERO,
            );
        }
    }
}

#[test]
fn every_bit_of_the_seed_shifts_a_noise_and_zero_does_not() {
    let noise = octave(NoiseKind::Perlin, 0.05);
    let point = DVec3::new(3.0, 14.0, 15.0);
    let settings = settings("distance = n(x, y, z)", &[("n", Input::Noise(noise))]);
    let value = |seed| distance_at(&compile_at(&settings, seed, Level::new()).unwrap(), point);
    assert!((value(0) - f64::from(reference_value(&noise, point, true))).abs() < 1e-5);
    assert!((0..64).all(|bit| value(1 << bit) != value(0)));
}
