//! 2D noise at any points, which lets one field warp another.

use std::f32::consts::SQRT_2;
use std::sync::Arc;

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use glam::IVec2;

use super::{Fractal, Octave, Seed, fade, lerp};

/// A field over x and z.
pub struct PlanarField {
    /// The field's definition.
    pub fractal: Fractal,
    /// The gradients at the four corners of each lattice square, two bits each, so that a sample
    /// takes one lookup where hashing takes six.
    corners: Arc<[u8]>,
}

impl PlanarField {
    pub(crate) fn new(seed: Seed, wavelength: f32, octaves: u64, gain: f32) -> Self {
        let fractal = Fractal::new(seed, wavelength, octaves, gain);
        let permutation = fractal.permutation();
        let gradients = |x: usize| -> [u8; 257] {
            std::array::from_fn(|z| permutation[usize::from(permutation[x % 256] ^ z as u8)] & 3)
        };
        let mut corners = Vec::with_capacity(256 * 256);
        let mut near = gradients(0);
        for far in (1..=256).map(gradients) {
            corners.extend(
                (0..256).map(|z| near[z] | near[z + 1] << 2 | far[z] << 4 | far[z + 1] << 6),
            );
            near = far;
        }
        Self { fractal, corners: corners.into() }
    }

    /// Returns the same field with its wavelengths multiplied by a factor.
    pub(crate) fn scaled(&self, factor: f32) -> Self {
        let scaled = |it: &Octave| Octave { frequency: it.frequency / f64::from(factor), ..*it };
        let octaves = self.fractal.octaves.iter().map(scaled).collect();
        Self {
            fractal: Fractal { seed: self.fractal.seed, octaves },
            corners: self.corners.clone(),
        }
    }

    /// Returns a byte for each of the 256 x 256 lattice squares, z fastest. From its lowest bits up, it has the
    /// signs of the gradient's x and z at the corners (0, 0), (0, 1), (1, 0) and (1, 1).
    pub fn gradients(&self) -> &[u8] {
        &self.corners
    }

    /// Returns the field at `origin + (x, z)`, from -1 to 1.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(&self, origin: IVec2, x: f32x16<S>, z: f32x16<S>) -> f32x16<S> {
        let mut sum = f32x16::splat(x.token(), 0.0);
        for octave in &self.fractal.octaves {
            sum += self.perlin(octave, origin, x, z) * octave.weight;
        }
        sum
    }

    /// Returns ridged noise from 0 to 1, with sharp crests where an octave crosses zero. Each
    /// octave is scaled by the one before, which leaves the valleys smooth.
    #[inline(always)]
    pub(crate) fn sample_ridged<S: Simd>(
        &self,
        origin: IVec2,
        x: f32x16<S>,
        z: f32x16<S>,
    ) -> f32x16<S> {
        let mut sum = f32x16::splat(x.token(), 0.0);
        let mut last = f32x16::splat(x.token(), 1.0);
        for octave in &self.fractal.octaves {
            let crest = -self.perlin(octave, origin, x, z).abs() + 1.0;
            last *= crest * crest;
            sum += last * octave.weight;
            last = (last * 2.0).min(1.0);
        }
        sum
    }

    #[inline(always)]
    fn perlin<S: Simd>(
        &self,
        octave: &Octave,
        origin: IVec2,
        x: f32x16<S>,
        z: f32x16<S>,
    ) -> f32x16<S> {
        let (square_x, x) = locate(octave, 0, origin.x, x);
        let (square_z, z) = locate(octave, 1, origin.y, z);
        let mut corners = (square_x << 8 | square_z).cast_unsigned();
        let table = &self.corners[..256 * 256];
        for lane in corners.as_mut_array() {
            *lane = table[usize::from(*lane as u16)].into();
        }
        let fade_x = fade(x);
        let fade_z = fade(z);
        let near = lerp(slope(corners, x, z), slope(corners >> 2, x, z - 1.0), fade_z);
        let far =
            lerp(slope(corners >> 4, x - 1.0, z), slope(corners >> 6, x - 1.0, z - 1.0), fade_z);
        (lerp(near, far, fade_x) * SQRT_2).max(-1.0).min(1.0)
    }
}

/// Returns the lattice coordinates of points on one axis, and their fractions.
#[inline(always)]
fn locate<S: Simd>(
    octave: &Octave,
    axis: usize,
    origin: i32,
    offset: f32x16<S>,
) -> (i32x16<S>, f32x16<S>) {
    let (whole, fraction) = octave.locate(axis, origin);
    let point = offset * octave.frequency[axis] as f32 + fraction;
    let floor = point.floor();
    ((floor.to_int::<i32x16<S>>() + whole) & 255, point - floor)
}

/// Returns the dot product of a diagonal gradient and an offset. The two low bits of `signs` are
/// the gradient's signs.
#[inline(always)]
fn slope<S: Simd>(signs: u32x16<S>, x: f32x16<S>, z: f32x16<S>) -> f32x16<S> {
    f32x16::from_bits(x.to_bits() ^ signs << 31) + f32x16::from_bits(z.to_bits() ^ signs >> 1 << 31)
}
