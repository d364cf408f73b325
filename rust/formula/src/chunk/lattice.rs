//! Smooth octaves, sampled every few cells and interpolated by cubics in between.
//!
//! Every chunk takes its samples from one grid, so neighbours agree in their halos. A horizontal plane of
//! samples is taken only once some row needs it, and is interpolated along x and z at once.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DVec4, IVec3};

use super::{BAND, BANDS, PADDED, center};
use crate::graph::{Graph, NodeId, Op, Variable};
use crate::interval::Interval;
use crate::lanes::{LANES, Strip, VECTORS, load, store, store_wide};
use crate::noise::Octave;

/// The spacings that a lattice may have, in cells. Each divides a chunk.
const STEPS: [usize; 4] = [16, 8, 4, 2];
/// The spacings for an octave of only x and z. At the first, one strip already holds all samples.
const COLUMN_STEPS: [usize; 2] = [4, 2];
/// The most samples along an axis.
const MAX_POINTS: usize = points(2);
/// More than the rounding error of an interpolated value.
const ROUNDING: f32 = 1e-5;

/// A row with its halo, rounded up to whole vectors.
type Row = [f32; ROW_LANES];
const ROW_LANES: usize = PADDED.next_multiple_of(8);

/// Returns the number of samples along an axis: those across a chunk and its halo, and one beyond each end.
const fn points(step: usize) -> usize {
    PADDED.div_ceil(step) + 3
}

/// The four samples that give a cell its value on one axis.
#[derive(Clone, Copy)]
struct Taps {
    first: usize,
    weights: [f32; 4],
}

impl Taps {
    /// Returns the weights of Lagrange's cubic for a padded coordinate.
    fn new(at: usize, step: usize) -> Self {
        let t = (at % step) as f32 / step as f32;
        let [a, b, c, d] = [t + 1.0, t, t - 1.0, t - 2.0];
        let weights = [-b * c * d / 6.0, a * c * d / 2.0, -a * b * d / 2.0, a * b * c / 6.0];
        Self { first: at / step, weights }
    }

    /// Blends one vector of four rows or strips.
    #[inline(always)]
    fn blend<S: Simd>(self, simd: S, [a, b, c, d]: [&[f32]; 4], lane: usize) -> f32x8<S> {
        let ends = load(simd, a, lane) * self.weights[0] + load(simd, d, lane) * self.weights[3];
        ends + (load(simd, b, lane) * self.weights[1] + load(simd, c, lane) * self.weights[2])
    }
}

/// An octave whose point is linear in x, y and z, and which is smooth enough for a lattice.
pub struct LatticeOctave {
    pub node: NodeId,
    octave: Octave,
    /// Each coordinate of the octave's point, as factors of x, y and z and a constant.
    point: [DVec4; 3],
    /// The spacing of samples along x, y and z.
    steps: [usize; 3],
}

impl LatticeOctave {
    /// Returns the lattice of a node, if it should have one.
    pub fn new(graph: &Graph, node: NodeId) -> Option<Self> {
        Self::with_spacing(graph, node, 1.0)
    }

    /// Returns a node's lattice with at most some share of the usual spacing, if there is one.
    pub fn with_spacing(graph: &Graph, node: NodeId, share: f64) -> Option<Self> {
        let own = &graph.nodes[node];
        let Op::Octave(octave) = own.op else { return None };
        let [has_x, has_y, has_z] =
            [Variable::X, Variable::Y, Variable::Z].map(|it| own.variables.has(it));
        if u8::from(has_x) + u8::from(has_y) + u8::from(has_z) < 2 {
            return None;
        }
        let steps = if has_y { &STEPS[..] } else { &COLUMN_STEPS };
        let [a, b, c] = own.operands.map(|id| graph.nodes[id].affine);
        let point = [a?, b?, c?];
        let step = |axis: usize| {
            let rate = point.iter().map(|it| it[axis] * it[axis]).sum::<f64>().sqrt();
            steps.iter().copied().find(|&step| step as f64 * rate < share * octave.max_spacing())
        };
        Some(Self { node, octave, point, steps: [step(0)?, step(1)?, step(2)?] })
    }

    /// Returns the number of samples for a chunk.
    pub fn size(&self) -> usize {
        self.steps.into_iter().map(points).product()
    }
}

/// The rows of one plane, with room for the end of the last vector.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Plane([f32; PADDED * PADDED + 8]);

/// The steps of sampling a plane, which are too large to clear for each one.
#[derive(bytemuck::Zeroable)]
#[repr(C, align(32))]
struct PlaneScratch {
    point: [Strip; 3],
    samples: [Strip; (MAX_POINTS * MAX_POINTS).div_ceil(LANES)],
    /// The samples after they have been interpolated along x.
    rows: [Row; MAX_POINTS],
}

/// The samples of one lattice octave in one chunk.
pub struct Lattice {
    origin: IVec3,
    steps: [usize; 3],
    /// For each sample along x, its weight in each lane.
    x_weights: [Row; MAX_POINTS],
    y_taps: [Taps; PADDED],
    z_taps: [Taps; PADDED],
    /// The x and z of a plane's samples from its first, along x and then z, in as few strips as hold them.
    offsets: Vec<[Strip; 2]>,
    planes: Vec<Plane>,
    scratch: Box<PlaneScratch>,
    /// A bit for each plane that has been sampled.
    sampled: u32,
    /// The bounds of each block, once they are known.
    bounds: [[Option<Interval>; BANDS]; BANDS],
}

impl Default for Lattice {
    fn default() -> Self {
        let taps = [Taps::new(0, 1); PADDED];
        Self {
            origin: IVec3::ZERO,
            steps: [0; 3],
            x_weights: [[0.0; ROW_LANES]; MAX_POINTS],
            y_taps: taps,
            z_taps: taps,
            offsets: Vec::new(),
            planes: Vec::new(),
            scratch: bytemuck::zeroed_box(),
            sampled: 0,
            bounds: [[None; BANDS]; BANDS],
        }
    }
}

/// Prepares a lattice for each of some octaves, in the chunk whose first cell is `origin`.
pub fn reset_all(lattices: &mut Vec<Lattice>, octaves: &[LatticeOctave], origin: IVec3) {
    lattices.resize_with(octaves.len().max(lattices.len()), Lattice::default);
    lattices.iter_mut().zip(octaves).for_each(|(it, octave)| it.reset(octave, origin));
}

impl Lattice {
    /// Forgets all samples, and starts on the chunk whose first cell is `origin`.
    fn reset(&mut self, octave: &LatticeOctave, origin: IVec3) {
        self.origin = origin;
        self.sampled = 0;
        self.bounds = [[None; BANDS]; BANDS];
        if std::mem::replace(&mut self.steps, octave.steps) == octave.steps {
            return;
        }
        let [x_step, y_step, z_step] = octave.steps;
        self.x_weights = [[0.0; ROW_LANES]; MAX_POINTS];
        for lane in 0..PADDED {
            let Taps { first, weights } = Taps::new(lane, x_step);
            (first..).zip(weights).for_each(|(point, weight)| self.x_weights[point][lane] = weight);
        }
        self.y_taps = std::array::from_fn(|y| Taps::new(y, y_step));
        self.z_taps = std::array::from_fn(|z| Taps::new(z, z_step));
        let across = points(x_step);
        let strip = |first: usize| {
            let x = std::array::from_fn(|lane| ((first + lane) % across * x_step) as f64);
            [x, std::array::from_fn(|lane| ((first + lane) / across * z_step) as f64)]
        };
        self.offsets = (0..across * points(z_step)).step_by(LANES).map(strip).collect();
        self.planes.resize(points(y_step), Plane([0.0; _]));
    }

    /// Samples the planes that a layer of cells needs, unless that has been done.
    #[inline(always)]
    pub fn prepare(&mut self, octave: &LatticeOctave, y: usize, level: Level) {
        let mut missing = 0b1111 << self.y_taps[y].first & !self.sampled;
        self.sampled |= missing;
        while missing != 0 {
            self.sample_plane(octave, missing.trailing_zeros() as usize, level);
            missing &= missing - 1;
        }
    }

    #[inline(never)]
    fn sample_plane(&mut self, octave: &LatticeOctave, plane: usize, level: Level) {
        let [across, _, deep] = self.steps.map(points);
        let [x, y, z] =
            [0, 1, 2].map(|axis| center(self.origin[axis], 0) - self.steps[axis] as f64);
        let y = y + (plane * self.steps[1]) as f64;
        let PlaneScratch { point, samples, rows } = &mut *self.scratch;
        dispatch!(level, simd => {
            for ([xs, zs], samples) in self.offsets.iter().zip(samples.iter_mut()) {
                for (strip, factors) in point.iter_mut().zip(octave.point) {
                    for lane in 0..LANES {
                        strip[lane] = (x + xs[lane]) * factors.x + (z + zs[lane]) * factors.z + (y * factors.y + factors.w);
                    }
                }
                octave.octave.sample(level, point.each_ref(), samples);
            }
            for (row, samples) in rows.iter_mut().zip(samples.as_flattened().chunks(across)).take(deep) {
                for lane in (0..ROW_LANES).step_by(8) {
                    let taps = lane / self.steps[0]..((lane + 7) / self.steps[0] + 4).min(across);
                    let mut sum = f32x8::splat(simd, 0.0);
                    for (&sample, weights) in samples[taps.clone()].iter().zip(&self.x_weights[taps]) {
                        sum += load(simd, weights, lane) * sample as f32;
                    }
                    store(sum, row, lane);
                }
            }
            for (z, taps) in self.z_taps.iter().enumerate() {
                let rows = &rows[taps.first..][..4];
                // A row's last vector runs into the next row, which then overwrites it.
                let row = &mut self.planes[plane].0[z * PADDED..][..ROW_LANES];
                for lane in (0..ROW_LANES).step_by(8) {
                    store(taps.blend(simd, [&rows[0], &rows[1], &rows[2], &rows[3]], lane), row, lane);
                }
            }
        });
    }

    /// Returns the four strips that a strip of a prepared layer is blended from.
    #[inline(always)]
    fn strips_around(&self, y: usize, band: usize) -> [&[f32]; 4] {
        let planes = &self.planes[self.y_taps[y].first..][..4];
        let strip = |index: usize| &planes[index].0[band * LANES..][..LANES];
        [strip(0), strip(1), strip(2), strip(3)]
    }

    /// Returns one strip of a layer that has been prepared. Like the octave itself, it is within -1 and 1.
    #[inline(always)]
    pub fn strip<S: Simd>(&self, simd: S, y: usize, band: usize, strip: &mut Strip) {
        let taps = self.y_taps[y];
        let strips = self.strips_around(y, band);
        for vector in 0..VECTORS {
            store_wide(taps.blend(simd, strips, 8 * vector).max(-1.0).min(1.0), strip, vector);
        }
    }

    /// Returns one strip of an octave that is the same at every height.
    #[inline(always)]
    pub fn column_strip<S: Simd>(
        &mut self,
        simd: S,
        octave: &LatticeOctave,
        band: usize,
        strip: &mut Strip,
    ) {
        if std::mem::replace(&mut self.sampled, 1) == 0 {
            self.sample_plane(octave, 0, simd.level());
        }
        let values = &self.planes[0].0[band * LANES..][..LANES];
        for vector in 0..VECTORS {
            store_wide(load(simd, values, 8 * vector).max(-1.0).min(1.0), strip, vector);
        }
    }

    /// Returns bounds on a block.
    pub fn bounds(&mut self, octave: &LatticeOctave, [j, k]: [usize; 2], level: Level) -> Interval {
        if let Some(known) = self.bounds[j][k] {
            return known;
        }
        let [low, high] = dispatch!(level, simd => {
            let mut lows = f32x8::splat(simd, f32::MAX);
            let mut highs = -lows;
            for y in (j * BAND..(j + 1) * BAND).step_by(self.steps[1]) {
                self.prepare(octave, y, level);
                let [a, b, c, d] = self.strips_around(y, k);
                for lane in (0..LANES).step_by(8) {
                    // The cubic is off the line between its middle samples by at most an eighth of
                    // the larger of their second differences.
                    let [b, c] = [load(simd, b, lane), load(simd, c, lane)];
                    let rise = c - b;
                    let bend = (load(simd, a, lane) - b + rise).abs().max((load(simd, d, lane) - c - rise).abs());
                    lows = lows.min(b.min(c) - bend * 0.125);
                    highs = highs.max(b.max(c) + bend * 0.125);
                }
            }
            [lows.reduce_min() - ROUNDING, highs.reduce_max() + ROUNDING]
        });
        *self.bounds[j][k]
            .insert(Interval::new(low.clamp(-1.0, 1.0).into(), high.clamp(-1.0, 1.0).into()))
    }
}
