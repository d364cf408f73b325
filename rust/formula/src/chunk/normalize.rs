//! From a field of any scale to densities: its value over its gradient is the distance to its surface.
//!
//! First each cell's sign is found, from bounds where they decide it. Only a cell with the other sign within
//! two cells of it can be on the ramp. So every other cell is full or empty whatever its value, and bounds
//! never change a result.

use fearless_simd::{dispatch, f32x8, f64x8, i32x8, mask8x32, mask32x8, prelude::*, u8x64, u32x16};
use quarry_voxel::{RAMP_REACH, SIDE, SOLID, row_index};

use super::densities::{Densities, RowSet};
use super::evaluator::Evaluator;
use super::{BAND, BANDS, Field, HALO, PADDED, set_bits, sign};
use crate::lanes::{LANES, load, narrowed, store};

/// The number of solid densities, and of the others.
const STEPS: f32 = SOLID as f32;

/// A bit for each padded x, in each row of a chunk and its halo, as `[y][z]`.
type CellBits = [[u64; PADDED]; PADDED];

/// The memory that normalising keeps from one field to the next.
#[derive(bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct FieldScratch {
    values: [[f32; PADDED * PADDED]; PADDED],
    is_negative: CellBits,
    /// A bit for each band whose strip has values, by y.
    evaluated: [u64; PADDED],
}

/// Returns the densities of the cells where a field is negative. Only the wanted rows are valid.
pub fn normalize(
    evaluator: &mut Evaluator,
    field: &Field,
    wanted: &RowSet,
    scratch: &mut FieldScratch,
) -> Densities {
    if let Some(is_inside) = sign(evaluator.chunk_bounds(field)) {
        return Densities::uniform(is_inside);
    }
    scratch.evaluated = [0; PADDED];
    scratch.find_signs(evaluator, field, &dilated(wanted, HALO));

    let mut ramps = [[0; SIDE]; SIDE];
    let mut ramp_rows = [0; SIDE];
    let level = evaluator.formula.level;
    dispatch!(level, _ => find_ramps(&scratch.is_negative, wanted, &mut ramps, &mut ramp_rows));
    for (y, rows) in dilated(&ramp_rows, 1).into_iter().enumerate() {
        scratch.evaluate(evaluator, field, y, bands_of(rows));
    }

    let mut densities = Densities::zeroed_rows();
    dispatch!(level, simd => for y in 0..SIDE {
        let layer = &mut densities[row_index(y, 0)..][..SIDE];
        for (z, row) in layer.iter_mut().enumerate() {
            let is_inside = mask8x32::from_bitmask(simd, scratch.is_negative[y + HALO][z + HALO] >> HALO);
            *row = is_inside.to_vector().cast_unsigned().to_array();
        }
        for (half, rows) in ramps[y].as_chunks().0.iter().enumerate() {
            // Each byte of a row's bits is one vector of cells.
            let bytes: u8x64<_> = u32x16::load_array_ref(simd, rows).bitcast();
            for part in set_bits(bytes.simd_ne(0).to_bitmask()) {
                let [z, x] = [16 * half + part / 4, part % 4 * 8];
                layer[z][x..x + 8].copy_from_slice(&scratch.ramp(simd, [x, y, z], ramps[y][z] >> x));
            }
        }
    });
    Densities::Rows(densities)
}

/// Returns the rows within `reach` of a set, in padded coordinates.
fn dilated(rows: &RowSet, reach: usize) -> [u64; PADDED] {
    let mut near = [0; PADDED];
    for (y, &layer) in rows.iter().enumerate() {
        let span = HALO - reach..=HALO + reach;
        let widened = span.clone().fold(0, |bits, shift| bits | u64::from(layer) << shift);
        span.for_each(|step| near[y + step] |= widened);
    }
    near
}

/// Returns a bit for each band that has some of a layer's rows.
fn bands_of(rows: u64) -> u64 {
    (0..BANDS)
        .fold(0, |bands, k| bands | u64::from(rows >> (k * BAND) & ((1 << BAND) - 1) != 0) << k)
}

/// Marks the cells of the wanted rows that have both signs within the halo's reach, and the rows that have such cells.
#[inline(always)]
fn find_ramps(
    is_negative: &CellBits,
    wanted: &RowSet,
    ramps: &mut [[u32; SIDE]; SIDE],
    ramp_rows: &mut RowSet,
) {
    const SPAN: usize = 2 * HALO + 1;
    let mut has_inside = [[0_u32; SIDE]; PADDED];
    let mut has_outside = [[0_u32; SIDE]; PADDED];
    for y in 0..PADDED {
        for z in 0..SIDE {
            let mut any = 0;
            let mut all = u64::MAX;
            for step in 0..SPAN {
                any |= is_negative[y][z + step];
                all &= is_negative[y][z + step];
            }
            has_inside[y][z] = (0..SPAN).fold(0, |bits, step| bits | any >> step) as u32;
            has_outside[y][z] = (0..SPAN).fold(0, |bits, step| bits | !all >> step) as u32;
        }
    }
    for y in 0..SIDE {
        for z in 0..SIDE {
            let near = |layers: &[[u32; SIDE]; PADDED]| {
                (0..SPAN).fold(0, |bits, step| bits | layers[y + step][z])
            };
            ramps[y][z] =
                near(&has_inside) & near(&has_outside) & (wanted[y] >> z & 1).wrapping_neg();
            ramp_rows[y] |= u32::from(ramps[y][z] != 0) << z;
        }
    }
}

impl FieldScratch {
    /// Finds the sign of each cell in some rows.
    fn find_signs(&mut self, evaluator: &mut Evaluator, field: &Field, needed: &[u64; PADDED]) {
        for j in 0..BANDS {
            let layers = j * BAND..(j + 1) * BAND;
            let mut undecided = 0;
            for k in
                set_bits(bands_of(needed[layers.clone()].iter().fold(0, |all, rows| all | rows)))
            {
                let Some(is_inside) = evaluator.decide_block(field, [j, k], sign) else {
                    undecided |= 1 << k;
                    continue;
                };
                for layer in &mut self.is_negative[layers.clone()] {
                    layer[k * BAND..][..BAND].fill(if is_inside { u64::MAX } else { 0 });
                }
            }
            layers
                .for_each(|y| self.evaluate(evaluator, field, y, bands_of(needed[y]) & undecided));
        }
    }

    /// Evaluates some strips of a layer, unless that has been done.
    fn evaluate(&mut self, evaluator: &mut Evaluator, field: &Field, y: usize, bands: u64) {
        let missing = bands & !self.evaluated[y];
        self.evaluated[y] |= bands;
        dispatch!(evaluator.formula.level, simd => for band in set_bits(missing) {
            let strip = evaluator.strip(field, y, band);
            let values = &mut self.values[y][band * LANES..][..LANES];
            let rows = strip.as_chunks::<PADDED>().0.iter().zip(values.as_chunks_mut::<PADDED>().0);
            for ((row, values), signs) in rows.zip(&mut self.is_negative[y][band * BAND..]) {
                let mut bits = 0;
                // The last vector overlaps the one before.
                for x in [0, 8, 16, 24, PADDED - 8] {
                    // Adding zero clears the sign of a zero, and narrowing keeps that of any other value.
                    let vector = narrowed(f64x8::from_slice(simd, &row[x..x + 8]) + 0.0);
                    store(vector, values, x);
                    bits |= vector.to_bits().cast_signed().simd_lt(0).to_bitmask() << x;
                }
                *signs = bits;
            }
        });
    }

    /// Returns the densities of eight cells along x, of which those with a bit in `is_near` are on the ramp.
    #[inline(always)]
    fn ramp<S: Simd>(&self, simd: S, first: [usize; 3], is_near: u32) -> [u8; 8] {
        let [x, y, z] = [first[0] + HALO, first[1] + HALO, first[2] + HALO];
        let at = z * PADDED + x;
        let layer = &self.values[y];
        let value = load(simd, layer, at);
        let along_x = slope(load(simd, layer, at - 1), value, load(simd, layer, at + 1));
        let along_y =
            slope(load(simd, &self.values[y - 1], at), value, load(simd, &self.values[y + 1], at));
        let along_z = slope(load(simd, layer, at - PADDED), value, load(simd, layer, at + PADDED));
        let gradient = (along_x * along_x + along_y * along_y + along_z * along_z + 1e-36).sqrt();
        // These are steps of density from the surface. A cell on it is the densest air.
        let steps =
            (value.abs() * (STEPS / RAMP_REACH) / gradient).min(STEPS - 1.0).to_int::<i32x8<S>>();
        let steps = mask32x8::from_bitmask(simd, is_near.into())
            .select(steps, i32x8::splat(simd, STEPS as i32 - 1));
        // A value too small for an `f32` has lost its sign there.
        let is_inside = mask32x8::from_bitmask(simd, self.is_negative[y][z] >> x);
        let (low, high) =
            (is_inside.select(steps, !steps) + i32::from(SOLID)).cast_unsigned().split();
        let words = low.narrow(high);
        words.narrow(words).to_array().as_chunks().0[0]
    }
}

/// Returns the slope to the steeper side of a value. Across a crease or a thin sheet the two would cancel.
#[inline(always)]
fn slope<S: Simd>(before: f32x8<S>, value: f32x8<S>, after: f32x8<S>) -> f32x8<S> {
    (before.max(after) - value).max(value - before.min(after))
}
