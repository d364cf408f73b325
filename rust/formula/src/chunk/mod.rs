//! Making a chunk's cells from a formula.
//!
//! Work is skipped at three scales. Bounds over the chunk, and then over each *block* of 4 x 4 rows, decide
//! most signs and types with no cell evaluated. And a part of the ground is only evaluated in the rows that
//! the parts before it have left open, so caves cost nothing in the sky.

mod column;
mod densities;
mod evaluator;
mod lattice;
mod normalize;
mod schedule;

use std::cell::Cell as Slot;

use fearless_simd::{dispatch, f64x8, i32x8, prelude::*, u8x32, u16x32, u32x8};
use glam::IVec3;
use quarry_voxel::{AIR, CHUNK, Cell, Chunk, ChunkBuilder, SIDE, SOLID, TypeId, row_index};

use crate::Formula;
use crate::interval::Interval;
use crate::lanes::narrowed;
pub use column::Column;
use densities::Densities;
use evaluator::{Evaluator, EvaluatorScratch};
use lattice::Lattice;
use normalize::FieldScratch;
pub use schedule::{Field, Schedule};

/// How far from their surface the distance that earlier stages left is known.
pub const EARLIER_REACH: f64 = 2.0;
/// The cells beyond a chunk that its densities depend on.
const HALO: usize = 2;
/// The side of a chunk with its halo.
const PADDED: usize = SIDE + 2 * HALO;
/// The rows in a strip, and the strips in a block, which lie one above another.
const BAND: usize = 4;
/// The blocks along the side of a chunk with its halo.
const BANDS: usize = PADDED / BAND;

/// The memory that is kept from one chunk to the next, since it is too large to allocate for each.
struct Scratch {
    evaluator: EvaluatorScratch,
    column_lattices: Vec<Lattice>,
    field: Box<FieldScratch>,
}

fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    thread_local! {
        static SPARE: Slot<Option<Scratch>> = const { Slot::new(None) };
    }
    let new = || Scratch {
        evaluator: EvaluatorScratch::default(),
        column_lattices: Vec::new(),
        field: bytemuck::zeroed_box(),
    };
    let mut scratch = SPARE.take().unwrap_or_else(new);
    let result = work(&mut scratch);
    SPARE.set(Some(scratch));
    result
}

/// Returns the centre of the cell at a padded coordinate, in a chunk that starts at `origin`.
#[inline(always)]
fn center(origin: i32, padded: usize) -> f64 {
    f64::from(origin) + (padded as f64 + 0.5 - HALO as f64)
}

/// Returns the distance that a density stands for.
#[inline(always)]
pub(crate) fn distance_of(density: u8) -> f64 {
    (127.5 - f64::from(density)) / 127.5 * EARLIER_REACH
}

/// Returns whether all values within some bounds are negative, or none.
pub(crate) fn sign(bounds: Interval) -> Option<bool> {
    (bounds.high < 0.0 || bounds.low >= 0.0).then_some(bounds.high < 0.0)
}

/// Returns the index of each bit that is set, from the lowest.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl Formula {
    /// Returns a chunk of `column` after the formula, given its cells as earlier stages left them.
    pub fn apply(&self, column: &Column, chunk: IVec3, earlier: &Chunk) -> Chunk {
        with_scratch(|scratch| {
            let mut evaluator =
                Evaluator::new(self, column, chunk * CHUNK, earlier, &mut scratch.evaluator);
            let densities =
                Densities::of(&self.ground, &[u32::MAX; SIDE], &mut evaluator, &mut scratch.field);
            self.fill(&densities, &mut evaluator)
        })
    }

    /// Gives densities their types.
    fn fill(&self, densities: &Densities, evaluator: &mut Evaluator) -> Chunk {
        let earlier = evaluator.earlier;
        let as_type = |bounds: Interval| bounds.single().map(|id| id as TypeId);
        let only_type = match &self.types {
            Some(field) => as_type(evaluator.chunk_bounds(field)),
            None => earlier.uniform_type(),
        };
        let or_rock = |id: TypeId| if id == AIR { self.rock } else { id };
        match (densities, only_type) {
            (&Densities::Uniform(density), _) if density < SOLID => {
                return Chunk::filled(Cell::new(density, AIR));
            }
            (&Densities::Uniform(density), Some(id)) => {
                return Chunk::filled(Cell::new(density, or_rock(id)));
            }
            _ => {}
        }
        let mut builder = ChunkBuilder::default();
        // For each block that has been asked about, its only type if it has one.
        let mut block_types = [[None; BANDS]; BANDS];
        let occupied = densities.rows_other_than(self.level, 0, &[u32::MAX; SIDE]);
        dispatch!(self.level, simd => for (y, &rows) in occupied.iter().enumerate() {
            for z in set_bits(rows.into()) {
                let row = row_index(y, z);
                let densities = densities.row(row);
                let (low, high) = u8x32::load_array(simd, densities).widen();
                let is_solid = low.combine(high).cast_signed().simd_gt(i16::from(SOLID - 1));
                let block = [(y + HALO) / BAND, (z + HALO) / BAND];
                let field = self.types.as_ref().filter(|_| is_solid.any_true());
                let known = match (only_type, field) {
                    (None, Some(field)) => *block_types[block[0]][block[1]]
                        .get_or_insert_with(|| evaluator.decide_block(field, block, as_type)),
                    _ => only_type,
                };
                let types = match (known, field) {
                    (Some(id), _) if densities == [u8::MAX; SIDE] => {
                        builder.add_uniform(row, Cell::full(or_rock(id)));
                        continue;
                    }
                    (Some(id), _) => u16x32::splat(simd, id),
                    (None, Some(field)) => {
                        let strip = evaluator.strip(field, y + HALO, block[1]);
                        type_ids(simd, &strip[(z + HALO) % BAND * PADDED + HALO..][..SIDE])
                    }
                    (None, None) => u16x32::load_array(simd, earlier.types(row)),
                };
                let types = types.simd_eq(AIR).select(u16x32::splat(simd, self.rock), types);
                builder.add(row, densities, &is_solid.select(types, u16x32::splat(simd, AIR)).to_array());
            }
        });
        builder.finish()
    }
}

/// Converts a row of types.
#[inline(always)]
fn type_ids<S: Simd>(simd: S, row: &[f64]) -> u16x32<S> {
    let mut parts = [u32x8::splat(simd, 0); SIDE / 8];
    for (part, ids) in parts.iter_mut().zip(row.as_chunks().0) {
        *part = narrowed(f64x8::load_array_ref(simd, ids)).to_int::<i32x8<S>>().cast_unsigned();
    }
    parts[0].narrow(parts[1]).combine(parts[2].narrow(parts[3]))
}
