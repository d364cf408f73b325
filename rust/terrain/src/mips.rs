//! A chunk's mip chain: its real cells, halved again and again, down to one.

use fearless_simd::{Level, dispatch, prelude::*, u8x32, u16x16, u16x32};
use glam::UVec3;
use quarry_voxel::{AIR, Cell, Chunk, SIDE, SOLID, TypeId};

/// How eight densities become one.
pub trait Downsample: Copy {
    /// Joins two values, in any order.
    fn join<S: Simd>(self, a: u16x16<S>, b: u16x16<S>) -> u16x16<S>;

    /// Turns the join of all eight values into a density.
    #[inline(always)]
    fn finish<S: Simd>(self, joined: u16x16<S>) -> u16x16<S> {
        joined
    }
}

/// Downsamples to the rounded mean density, which keeps the surface where it is.
#[derive(Clone, Copy, Default)]
pub struct Average;
/// Downsamples to the lowest density, so that a coarse cell is solid only if all of it is.
#[derive(Clone, Copy)]
pub struct Min;
/// Downsamples to the highest density, so that a coarse cell is solid if any of it is.
#[derive(Clone, Copy)]
pub struct Max;

impl Downsample for Average {
    #[inline(always)]
    fn join<S: Simd>(self, a: u16x16<S>, b: u16x16<S>) -> u16x16<S> {
        a + b
    }

    #[inline(always)]
    fn finish<S: Simd>(self, sum: u16x16<S>) -> u16x16<S> {
        (sum + 4) >> 3
    }
}

impl Downsample for Min {
    #[inline(always)]
    fn join<S: Simd>(self, a: u16x16<S>, b: u16x16<S>) -> u16x16<S> {
        a.min(b)
    }
}

impl Downsample for Max {
    #[inline(always)]
    fn join<S: Simd>(self, a: u16x16<S>, b: u16x16<S>) -> u16x16<S> {
        a.max(b)
    }
}

/// Levels 1 to 5 of a chunk. Each is made from the one before, and the chunk is level 0.
///
/// A coarse cell that is solid has the commonest solid type of its eight. In a tie the highest cell
/// wins, so that grass stays on top.
pub struct MipChain(Levels);

const LEVELS: usize = SIDE.ilog2() as usize;

enum Levels {
    Uniform(Cell),
    /// Level after level, each by y and then z. One with a side under 16 uses the start of each
    /// row.
    Rows(Vec<Row>),
}

/// The densities and types of a row of one level.
type Row = ([u8; 16], [TypeId; 16]);

impl MipChain {
    pub(crate) fn new(cells: &Chunk, operator: impl Downsample, level: Level) -> Self {
        if let Some(cell) = cells.uniform() {
            return Self(Levels::Uniform(cell));
        }
        let mut rows = Vec::with_capacity(first_row(LEVELS + 1));
        dispatch!(level, simd => {
            first_level(simd, cells, operator, &mut rows);
            for level in 2..=LEVELS {
                next_level(simd, level, operator, &mut rows);
            }
        });
        Self(Levels::Rows(rows))
    }

    /// Returns one cell of a level from 1 to 5.
    pub fn get(&self, level: usize, cell: UVec3) -> Cell {
        let cell = cell.as_usizevec3();
        match &self.0 {
            Levels::Uniform(cell) => *cell,
            Levels::Rows(rows) => {
                let (densities, types) =
                    &rows[first_row(level) + cell.y * (SIDE >> level) + cell.z];
                Cell::new(densities[cell.x], types[cell.x])
            }
        }
    }
}

fn first_row(level: usize) -> usize {
    (1..level).map(|finer| (SIDE >> finer).pow(2)).sum()
}

/// Returns the four finer rows of a coarse one, the upper pair first.
#[inline(always)]
fn finer_rows(at: usize, side: usize) -> [usize; 4] {
    let first = at / side * 4 * side + at % side * 2;
    [first + 2 * side, first + 2 * side + 1, first, first + 1]
}

#[inline(always)]
fn first_level<S: Simd>(simd: S, cells: &Chunk, operator: impl Downsample, rows: &mut Vec<Row>) {
    rows.resize(16 * 16, Row::default());
    // The generator stores rows with y running fastest, and reading them so is kinder to the cache.
    for at in (0..16 * 16).map(|step| step % 16 * 16 + step / 16) {
        let [a, b, c, d] = finer_rows(at, 16);
        rows[at] = if cells.are_alike([a, b, c, d]) {
            ([cells.densities(a)[0]; 16], [cells.type_at(a, 0); 16])
        } else {
            let densities =
                [cells.densities(a), cells.densities(b), cells.densities(c), cells.densities(d)];
            halve(
                simd,
                operator,
                densities,
                [cells.types(a), cells.types(b), cells.types(c), cells.types(d)],
            )
        };
    }
}

#[inline(always)]
fn next_level<S: Simd>(simd: S, level: usize, operator: impl Downsample, rows: &mut Vec<Row>) {
    let side = SIDE >> level;
    let first = first_row(level - 1);
    for at in 0..side * side {
        let mut densities = [[0; SIDE]; 4];
        let mut types = [[AIR; SIDE]; 4];
        for (index, finer) in finer_rows(at, side).into_iter().enumerate() {
            densities[index][..16].copy_from_slice(&rows[first + finer].0);
            types[index][..16].copy_from_slice(&rows[first + finer].1);
        }
        rows.push(halve(simd, operator, densities, types));
    }
}

/// Downsamples four rows to one.
#[inline(always)]
fn halve<S: Simd>(
    simd: S,
    operator: impl Downsample,
    densities: [[u8; SIDE]; 4],
    types: [[TypeId; SIDE]; 4],
) -> Row {
    let air = u16x16::splat(simd, AIR);
    let mut pairs = [air; 4];
    let mut votes = [air; 8];
    for index in 0..4 {
        let both: u16x16<S> = u8x32::load_array(simd, densities[index]).bitcast();
        pairs[index] = operator.join(both & 0xff, both >> 8);
        let (first, second) = u16x32::load_array(simd, types[index]).split();
        (votes[2 * index], votes[2 * index + 1]) = first.deinterleave(second);
    }
    let [a, b, c, d] = pairs;
    let density = operator.finish(operator.join(operator.join(a, b), operator.join(c, d)));
    let type_id = density.simd_ge(u16::from(SOLID)).select(commonest(votes), air);
    let mut bytes = [0; 16];
    bytes.iter_mut().zip(density.to_array()).for_each(|(byte, density)| *byte = density as u8);
    (bytes, type_id.to_array())
}

/// Returns the commonest solid type in each lane. The first wins a tie.
#[inline(always)]
fn commonest<S: Simd>(types: [u16x16<S>; 8]) -> u16x16<S> {
    let zero = u16x16::splat(types[0].token(), 0);
    let mut best = zero;
    let mut most = zero;
    for (index, &candidate) in types.iter().enumerate() {
        // Only a type's first occurrence gets its full count, and only that one needs it.
        let mut count = zero + 1;
        for &later in &types[index + 1..] {
            count -= later.simd_eq(candidate).select(!zero, zero);
        }
        let count = candidate.simd_eq(AIR).select(zero, count);
        best = count.simd_le(most).select(best, candidate);
        most = most.max(count);
    }
    best
}
