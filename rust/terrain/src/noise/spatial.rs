//! 3D noise on a chunk's lattice. On a grid, Perlin noise can be blended one axis at a time, so the
//! hashing is done once for each of its own lattice points and not for each sample.

use fearless_simd::{f32x16, prelude::*};
use glam::IVec3;

use super::{Fractal, Lattice, Octave, POINTS, STEP, Seed, fade, lerp};

/// What `noise` scales by: 2 / sqrt(3).
const SCALE: f32 = 1.154_700_5;

/// The gradient for the low four bits of a hash: the twelve edges of a cube, and four of them
/// again.
static GRADIENTS: [[f32; 3]; 16] = {
    let mut gradients = [[0.0; 3]; 16];
    let mut hash = 0;
    while hash < 16 {
        let edge = if hash < 12 { hash } else { [0, 1, 9, 11][hash - 12] };
        let [first, second] = [[0, 1], [0, 2], [1, 2]][edge / 4];
        gradients[hash][first] = 1.0 - 2.0 * (edge & 1) as f32;
        gradients[hash][second] = 1.0 - (edge & 2) as f32;
        hash += 1;
    }
    gradients
};

/// A field over x, y and z.
pub struct SpatialField {
    pub fractal: Fractal,
    permutation: [u8; 256],
}

/// The samples along one axis.
struct Axis<S: Simd> {
    /// The noise lattice point at or before the first sample.
    first: i32,
    /// How many lattice points past `first` each sample's own lattice point is.
    span: f32x16<S>,
    fraction: f32x16<S>,
    fade: f32x16<S>,
}

/// Noise that has been blended along some axes, as a value plus a slope for each axis that is left.
type Partial<S, const N: usize> = [f32x16<S>; N];

impl SpatialField {
    pub fn new(seed: Seed, wavelength: f32, octaves: u64, gain: f32) -> Self {
        let fractal = Fractal::new(seed, wavelength, octaves, gain);
        Self { permutation: fractal.permutation(), fractal }
    }

    /// Returns the field with its vertical frequency multiplied by `times`, which flattens its
    /// features.
    pub fn flattened(mut self, times: f64) -> Self {
        self.fractal.octaves.iter_mut().for_each(|octave| octave.frequency.y *= times);
        self
    }

    /// Samples the field on the lattice of the chunk that starts at `origin`.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, origin: IVec3) -> Lattice<S> {
        let mut lattice = Lattice::splat(simd, 0.0);
        for octave in &self.fractal.octaves {
            self.add_octave(simd, octave, origin - STEP, &mut lattice);
        }
        lattice
    }

    #[inline(always)]
    fn add_octave<S: Simd>(&self, simd: S, octave: &Octave, start: IVec3, sum: &mut Lattice<S>) {
        let x = Axis::new(simd, octave, 0, start.x);
        let y = Axis::new(simd, octave, 1, start.y);
        let z = Axis::new(simd, octave, 2, start.z);
        let mut at = 0;
        let mut sheets = [[[x.span; 2]; POINTS]; 2];
        self.sheet(&x, y.first, &z, &mut sheets[0]);
        self.sheet(&x, y.first + 1, &z, &mut sheets[1]);
        for (j, layer) in sum.0.iter_mut().enumerate() {
            while at < y.span[j] as usize {
                self.sheet(&x, y.first + at as i32 + 2, &z, &mut sheets[at % 2]);
                at += 1;
            }
            let fraction = y.fraction[j];
            let fade = f32x16::splat(simd, y.fade[j]);
            for (k, row) in layer.iter_mut().enumerate() {
                let below = sheets[at % 2][k];
                let above = sheets[1 - at % 2][k];
                let value = lerp(
                    below[0] + below[1] * fraction,
                    above[0] + above[1] * (fraction - 1.0),
                    fade,
                );
                *row += (value * SCALE).max(-1.0).min(1.0) * octave.weight;
            }
        }
    }

    /// Blends one layer of the noise lattice along x and z.
    #[inline(always)]
    fn sheet<S: Simd>(
        &self,
        x: &Axis<S>,
        y: i32,
        z: &Axis<S>,
        sheet: &mut [Partial<S, 2>; POINTS],
    ) {
        let mut at = 0;
        let mut near = self.line(x, y, z.first);
        let mut far = self.line(x, y, z.first + 1);
        for (k, row) in sheet.iter_mut().enumerate() {
            while at < z.span[k] as i32 {
                at += 1;
                near = far;
                far = self.line(x, y, z.first + at + 1);
            }
            let fraction = z.fraction[k];
            let fade = f32x16::splat(x.span.token(), z.fade[k]);
            let value =
                lerp(near[0] + near[2] * fraction, far[0] + far[2] * (fraction - 1.0), fade);
            *row = [value, lerp(near[1], far[1], fade)];
        }
    }

    /// Blends one line of the noise lattice along x.
    #[inline(always)]
    fn line<S: Simd>(&self, x: &Axis<S>, y: i32, z: i32) -> Partial<S, 3> {
        let simd = x.span.token();
        let mut before = [f32x16::splat(simd, 0.0); 3];
        let mut after = before;
        for at in 0..=x.span[POINTS - 1] as i32 + 1 {
            let hash = [x.first + at, y, z]
                .into_iter()
                .fold(0, |hash, c| self.permutation[usize::from(hash ^ c as u8)]);
            let is_before = x.span.simd_eq(at as f32);
            let is_after = x.span.simd_eq(at as f32 - 1.0);
            for axis in 0..3 {
                let slope = f32x16::splat(simd, GRADIENTS[usize::from(hash & 15)][axis]);
                before[axis] = is_before.select(slope, before[axis]);
                after[axis] = is_after.select(slope, after[axis]);
            }
        }
        [
            lerp(before[0] * x.fraction, after[0] * (x.fraction - 1.0), x.fade),
            lerp(before[1], after[1], x.fade),
            lerp(before[2], after[2], x.fade),
        ]
    }
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(simd: S, octave: &Octave, axis: usize, start: i32) -> Self {
        let (first, fraction) = octave.locate(axis, start);
        let offsets = f32x16::from_fn(simd, |lane| (lane as i32 * STEP) as f32);
        let points = offsets * octave.frequency[axis] as f32 + fraction;
        let span = points.floor();
        Self { first, span, fraction: points - span, fade: fade(points - span) }
    }
}
