//! Copying the settings of a `FastNoiseLite`, both ways.

use godot::classes::FastNoiseLite;
use godot::prelude::*;
use quarry_formula::{
    CellDistance, CellValue, FractalKind, NoiseKind, NoiseSettings, Octaves, WarpFractal, WarpKind,
    WarpSettings,
};

use crate::api_error::{ApiError, ApiResult};

/// The properties of a series of octaves. Those of the domain warp have a prefix.
const OCTAVES: [&str; 4] = ["fractal_octaves", "frequency", "fractal_lacunarity", "fractal_gain"];
const WARP: &str = "domain_warp_";

/// Returns a noise's settings. `name` is the noise's name in an error.
pub fn read(name: &str, noise: &Gd<FastNoiseLite>) -> ApiResult<NoiseSettings> {
    fn choice<T: Copy>(
        name: &str,
        noise: &Gd<FastNoiseLite>,
        property: &str,
        all: &[T],
    ) -> ApiResult<T> {
        let index = noise.get(property).to::<i64>();
        let unknown =
            || ApiError::invalid(format_args!("{name} has an unknown {property}, {index}"));
        all.get(index as usize).copied().ok_or_else(unknown)
    }
    let octaves = |prefix: &str| {
        let [count, frequency, lacunarity, gain] =
            OCTAVES.map(|it| noise.get(&format!("{prefix}{it}")));
        Octaves {
            count: count.to(),
            frequency: frequency.to(),
            lacunarity: lacunarity.to(),
            gain: gain.to(),
        }
    };
    let warp = || -> ApiResult<_> {
        Ok(WarpSettings {
            warp_type: choice(name, noise, "domain_warp_type", WarpKind::ALL)?,
            amplitude: noise.get_domain_warp_amplitude(),
            fractal_type: choice(name, noise, "domain_warp_fractal_type", WarpFractal::ALL)?,
            octaves: octaves(WARP),
        })
    };
    Ok(NoiseSettings {
        noise_type: choice(name, noise, "noise_type", NoiseKind::ALL)?,
        seed: noise.get_seed(),
        offset: noise.get_offset().to_array(),
        fractal_type: choice(name, noise, "fractal_type", FractalKind::ALL)?,
        octaves: octaves(""),
        weighted_strength: noise.get_fractal_weighted_strength(),
        ping_pong_strength: noise.get_fractal_ping_pong_strength(),
        cellular_distance_function: choice(
            name,
            noise,
            "cellular_distance_function",
            CellDistance::ALL,
        )?,
        cellular_return_type: choice(name, noise, "cellular_return_type", CellValue::ALL)?,
        cellular_jitter: noise.get_cellular_jitter(),
        domain_warp: noise.is_domain_warp_enabled().then(warp).transpose()?,
    })
}

/// Builds a noise from settings that came from a world's file.
pub fn resource(settings: &NoiseSettings) -> Gd<FastNoiseLite> {
    let mut noise = FastNoiseLite::new_gd();
    noise.set_seed(settings.seed);
    noise.set_offset(Vector3::from_array(settings.offset));
    noise.set_fractal_weighted_strength(settings.weighted_strength);
    noise.set_fractal_ping_pong_strength(settings.ping_pong_strength);
    noise.set_cellular_jitter(settings.cellular_jitter);
    set_octaves(&mut noise, "", settings.octaves);
    let mut choices = vec![
        ("noise_type", settings.noise_type as i64),
        ("fractal_type", settings.fractal_type as i64),
        ("cellular_distance_function", settings.cellular_distance_function as i64),
        ("cellular_return_type", settings.cellular_return_type as i64),
    ];
    if let Some(warp) = settings.domain_warp {
        noise.set_domain_warp_enabled(true);
        noise.set_domain_warp_amplitude(warp.amplitude);
        set_octaves(&mut noise, WARP, warp.octaves);
        choices.extend([
            ("domain_warp_type", warp.warp_type as i64),
            ("domain_warp_fractal_type", warp.fractal_type as i64),
        ]);
    }
    choices.into_iter().for_each(|(property, index)| noise.set(property, &index.to_variant()));
    noise
}

fn set_octaves(noise: &mut Gd<FastNoiseLite>, prefix: &str, octaves: Octaves) {
    let values = vslice![octaves.count, octaves.frequency, octaves.lacunarity, octaves.gain];
    for (property, value) in OCTAVES.iter().zip(values) {
        noise.set(&format!("{prefix}{property}"), value);
    }
}
