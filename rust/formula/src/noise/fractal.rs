//! Expanding a call of a noise into its octaves, and the arithmetic that joins them.

use super::cellular::Cellular;
use super::octave::Kernel;
use super::{FractalKind, NoiseKind, NoiseSettings, Octave, Octaves, WarpFractal, WarpSettings};
use crate::graph::{Builder, Value};

const MAX_OCTAVES: i32 = 16;
const MAX_SETTING: f32 = 1e9;

impl Octaves {
    /// Returns the first octave's amplitude, at which all of them sum to 1.
    fn first_amplitude(self) -> f64 {
        let amplitudes =
            std::iter::successors(Some(1.0), |it| Some(it * f64::from(self.gain.abs())));
        1.0 / amplitudes.take(self.count as usize).sum::<f64>()
    }

    /// Returns each octave's seed and frequency. Only the first is used unless `is_fractal`.
    fn each(self, seed: i32, is_fractal: bool) -> impl Iterator<Item = (i32, f64)> {
        let next = move |&(seed, frequency): &(i32, f64)| {
            Some((seed.wrapping_add(1), frequency * f64::from(self.lacunarity)))
        };
        let all = std::iter::successors(Some((seed, self.frequency.into())), next);
        all.take(if is_fractal { self.count as usize } else { 1 })
    }
}

impl NoiseSettings {
    /// Checks the settings. An error completes a sentence that starts with the noise's name.
    pub(crate) fn check(&self) -> Result<(), String> {
        let warp = self.domain_warp.iter();
        let mut numbers =
            vec![self.weighted_strength, self.ping_pong_strength, self.cellular_jitter];
        numbers.extend(self.offset.into_iter().chain(warp.clone().map(|it| it.amplitude)));
        for octaves in warp.map(|it| it.octaves).chain([self.octaves]) {
            if !(1..=MAX_OCTAVES).contains(&octaves.count) {
                return Err(format!(
                    "has {} octaves, and must have 1 to {MAX_OCTAVES}",
                    octaves.count
                ));
            }
            numbers.extend([octaves.frequency, octaves.lacunarity, octaves.gain]);
        }
        match numbers.iter().find(|it| it.is_nan() || it.abs() > MAX_SETTING) {
            Some(number) => {
                Err(format!("has a setting of {number:?}, and the limit is {MAX_SETTING:?}"))
            }
            None => Ok(()),
        }
    }

    /// Returns the noise at a point of two or three coordinates, with its seed shifted.
    pub(crate) fn call<'a>(
        &self,
        builder: &'a Builder,
        point: &[Value<'a>],
        shift: i32,
    ) -> Value<'a> {
        let seed = self.seed.wrapping_add(shift);
        let point = Vec::from_iter(
            point.iter().zip(self.offset).map(|(&it, offset)| it + f64::from(offset)),
        );
        let point =
            self.domain_warp.iter().fold(point, |point, warp| warp.apply(builder, point, seed));
        let is_fractal = self.fractal_type != FractalKind::None;
        let mut sum = builder.number(0.0);
        let mut amplitude =
            builder.number(if is_fractal { self.octaves.first_amplitude() } else { 1.0 });
        for (seed, frequency) in self.octaves.each(seed, is_fractal) {
            let noise = sample(builder, self.kernel(), seed, &point, frequency);
            let (term, weight) = match self.fractal_type {
                FractalKind::None => return noise,
                FractalKind::Fbm if point.len() == 2 => (noise, (noise + 1.0).min(2.0) * 0.5),
                FractalKind::Fbm => (noise, (noise + 1.0) * 0.5),
                FractalKind::Ridged => (noise.abs() * -2.0 + 1.0, -noise.abs() + 1.0),
                FractalKind::PingPong => {
                    let wave = (noise + 1.0) * f64::from(self.ping_pong_strength);
                    let wave = wave - (wave * 0.5).trunc() * 2.0;
                    let wave = wave.min(-wave + 2.0).clamp(-2.0, 1.0);
                    (wave * 2.0 - 1.0, wave)
                }
            };
            sum = sum + term * amplitude;
            let damping = (weight - 1.0) * f64::from(self.weighted_strength) + 1.0;
            amplitude = amplitude * (damping * f64::from(self.octaves.gain));
        }
        sum
    }

    fn kernel(&self) -> Kernel {
        match self.noise_type {
            NoiseKind::Simplex => Kernel::Simplex,
            NoiseKind::SimplexSmooth => Kernel::SimplexSmooth,
            NoiseKind::Cellular => Kernel::Cellular(Cellular {
                distance: self.cellular_distance_function,
                value: self.cellular_return_type,
                jitter: self.cellular_jitter.to_bits(),
            }),
            NoiseKind::Perlin => Kernel::Perlin,
            NoiseKind::ValueCubic => Kernel::ValueCubic,
            NoiseKind::Value => Kernel::Value,
        }
    }
}

impl WarpSettings {
    /// Returns where the warp moves a point.
    fn apply<'a>(&self, builder: &'a Builder, start: Vec<Value<'a>>, seed: i32) -> Vec<Value<'a>> {
        let mut point = start.clone();
        let mut amplitude = f64::from(self.amplitude) * self.octaves.first_amplitude();
        for (seed, frequency) in self.octaves.each(seed, self.fractal_type != WarpFractal::None) {
            let from =
                if self.fractal_type == WarpFractal::Progressive { &point } else { &start }.clone();
            for (axis, coordinate) in (0..).zip(&mut point) {
                let kernel = Kernel::Warp(self.warp_type, axis);
                *coordinate =
                    *coordinate + sample(builder, kernel, seed, &from, frequency) * amplitude;
            }
            amplitude *= f64::from(self.octaves.gain);
        }
        point
    }
}

fn sample<'a>(
    builder: &'a Builder,
    kernel: Kernel,
    seed: i32,
    point: &[Value<'a>],
    frequency: f64,
) -> Value<'a> {
    let scaled = Vec::from_iter(point.iter().map(|&it| it * frequency));
    builder.octave(Octave { kernel, seed, is_spatial: point.len() == 3 }, &scaled)
}
