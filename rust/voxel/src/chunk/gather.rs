//! Copying rows out of chunks in bulk, into the padded arrays that meshers read.
//!
//! The chunks are seldom in the cache, and reading a row takes two dependent loads: its entry in the
//! plane's index, then its bytes. So a gather first prefetches the indices of all its chunks, then
//! their rows, and copies last.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::Chunk;
use crate::plane::{FIRST_STORED, PLAIN_ROWS, Plane, Row, Rows};
use crate::simd::prefetch;
use crate::{SIDE, TypeId, row_index};

const CACHE_LINE: usize = 64;

/// A rectangle of a chunk's rows.
pub struct RowBlock {
    /// The layers that it spans.
    pub ys: Range<usize>,
    /// The rows that it has in each layer.
    pub zs: Range<usize>,
}

impl RowBlock {
    /// Returns the row numbers of each layer.
    #[inline(always)]
    pub fn layers(&self) -> impl Iterator<Item = Range<usize>> {
        self.ys.clone().map(|y| row_index(y, self.zs.start)..row_index(y, self.zs.end))
    }
}

/// One of the values that every cell has.
#[derive(Clone, Copy)]
pub enum Channel {
    /// The cell's density.
    Density,
    /// The cell's type id.
    Type,
}

/// Three chunks that follow each other along x. A padded row runs through the middle one, and `HALO`
/// cells into each of the others.
#[derive(Clone, Copy)]
pub struct ChunkTriple<'a, const HALO: usize>(pub [&'a Chunk; 3]);

impl<const HALO: usize> ChunkTriple<'_, HALO> {
    /// Starts loading the index entries of a block of rows into the cache.
    #[inline]
    pub fn prefetch_indices(&self, channel: Channel, block: &RowBlock) {
        self.each_mixed_plane(channel, |plane| {
            prefetch(&plane.stored);
            // A layer's entries are one line long, so each line but the last has the start of a layer.
            for rows in block.layers() {
                prefetch(&plane.index[rows.start]);
            }
            prefetch(&plane.index[row_index(block.ys.end - 1, block.zs.end - 1)]);
        });
    }

    /// Starts loading a block of rows into the cache. This waits for their index entries.
    #[inline]
    pub fn prefetch_rows(&self, channel: Channel, block: &RowBlock) {
        self.each_mixed_plane(channel, |plane| {
            for rows in block.layers() {
                plane.index[rows].iter().for_each(|&entry| prefetch(row_of(&plane.stored, entry)));
            }
        });
    }

    /// Loads every stored row into the cache, in the order of memory. For this many lines, reading a
    /// byte of each measures faster than prefetching it.
    #[inline]
    pub fn load_all_rows(&self, channel: Channel) {
        self.each_mixed_plane(channel, |plane| {
            for row in plane.stored.iter().step_by(CACHE_LINE / SIDE) {
                black_box(row[0]);
            }
        });
    }

    #[inline(always)]
    fn each_mixed_plane(&self, channel: Channel, mut visit: impl FnMut(&Rows)) {
        for chunk in self.0 {
            let planes: &[&Plane] = match channel {
                Channel::Density => &[&chunk.density],
                Channel::Type => &[&chunk.type_low, &chunk.type_high],
            };
            for plane in planes {
                if let Plane::Mixed(rows) = plane {
                    visit(rows);
                }
            }
        }
    }

    /// Copies the densities of consecutive rows to the start of `padded`.
    #[inline(always)]
    pub fn copy_densities<const N: usize>(&self, rows: Range<usize>, padded: &mut [[u8; N]]) {
        Self::copy_bytes(self.0.map(|chunk| &chunk.density), rows, padded);
    }

    /// Copies the orientations of consecutive rows to the start of `padded`.
    #[inline(always)]
    pub fn copy_orientations<const N: usize>(&self, rows: Range<usize>, padded: &mut [[u8; N]]) {
        Self::copy_bytes(self.0.map(|chunk| &chunk.orientation), rows, padded);
    }

    #[inline(always)]
    fn copy_bytes<const N: usize>(planes: [&Plane; 3], rows: Range<usize>, padded: &mut [[u8; N]]) {
        let [west, middle, east] = planes;
        let padded = &mut padded[..rows.len()];
        each_row(middle, rows.start, padded, |from, to| {
            to[HALO..HALO + SIDE].copy_from_slice(from);
        });
        each_row(west, rows.start, padded, |from, to| {
            to[..HALO].copy_from_slice(&from[SIDE - HALO..]);
        });
        each_row(east, rows.start, padded, |from, to| {
            to[HALO + SIDE..].copy_from_slice(&from[..HALO]);
        });
    }

    /// Copies the types of consecutive rows to the start of `padded`.
    #[inline(always)]
    pub fn copy_types<const N: usize>(&self, rows: Range<usize>, padded: &mut [[TypeId; N]]) {
        let [west, middle, east] = self.0;
        let padded = &mut padded[..rows.len()];
        copy_columns::<SIDE, N>(middle, rows.start, 0, padded, HALO);
        copy_columns::<HALO, N>(west, rows.start, SIDE - HALO, padded, 0);
        copy_columns::<HALO, N>(east, rows.start, 0, padded, HALO + SIDE);
    }
}

/// Copies the types of `WIDTH` cells of each row, from `from_x` in the chunk to `to_x` in `padded`.
#[inline(always)]
fn copy_columns<const WIDTH: usize, const N: usize>(
    chunk: &Chunk,
    first_row: usize,
    from_x: usize,
    padded: &mut [[TypeId; N]],
    to_x: usize,
) {
    let widen = |row: &Row| -> [TypeId; WIDTH] { std::array::from_fn(|x| row[from_x + x].into()) };
    each_row(&chunk.type_low, first_row, padded, |from, to| {
        to[to_x..][..WIDTH].copy_from_slice(&widen(from));
    });
    if chunk.type_high.uniform() != Some(0) {
        each_row(&chunk.type_high, first_row, padded, |from, to| {
            to[to_x..].iter_mut().zip(widen(from)).for_each(|(id, high)| *id |= high << 8);
        });
    }
}

/// Visits a plane's rows from `first_row` on, each with the next of `targets`.
#[inline(always)]
fn each_row<T>(plane: &Plane, first_row: usize, targets: &mut [T], visit: impl Fn(&Row, &mut T)) {
    match plane {
        &Plane::Uniform(value) => {
            for target in targets {
                visit(&[value; SIDE], target);
            }
        }
        Plane::Mixed(rows) => {
            let stored = rows.stored.as_slice();
            for (target, &entry) in targets.iter_mut().zip(&rows.index[first_row..]) {
                visit(row_of(stored, entry), target);
            }
        }
    }
}

/// Returns the row that an index entry names. Whether that is a stored one cannot be predicted, so
/// this has no branch.
#[inline(always)]
fn row_of(stored: &[Row], entry: u16) -> &Row {
    let stored = stored.get(usize::from(entry).wrapping_sub(FIRST_STORED.into()));
    let plain = &PLAIN_ROWS[usize::from(entry as u8)];
    select_unpredictable(stored.is_some(), stored, Some(plain)).unwrap_or(plain)
}
