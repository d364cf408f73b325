//! One row of a chunk, split into byte planes as the chunk stores it. Edits read and write these.

use super::{Chunk, ChunkBuilder};
use crate::plane::{Plane, Row};
use crate::simd::prefetch;
use crate::{Cell, SIDE, TypeId};

/// Replacing this many rows of a chunk may leave it simpler, so it is packed again.
const REPACK_ROWS: usize = 128;

/// The 32 cells of a row. A type is air exactly where the density is not solid.
#[derive(Clone, Copy)]
pub struct CellRow {
    pub densities: Row,
    pub type_low: Row,
    pub type_high: Row,
}

impl CellRow {
    pub const EMPTY: Self =
        Self { densities: [0; SIDE], type_low: [0; SIDE], type_high: [0; SIDE] };

    #[inline(always)]
    pub fn type_at(&self, x: usize) -> TypeId {
        TypeId::from_le_bytes([self.type_low[x], self.type_high[x]])
    }

    #[inline(always)]
    pub fn get(&self, x: usize) -> Cell {
        Cell::new(self.densities[x], self.type_at(x))
    }

    #[inline(always)]
    pub fn set(&mut self, x: usize, cell: Cell) {
        self.densities[x] = cell.density();
        self.type_low[x] = cell.type_id() as u8;
        self.type_high[x] = (cell.type_id() >> 8) as u8;
    }
}

impl Chunk {
    /// Returns a copy of one row.
    #[inline(always)]
    pub(crate) fn cell_row(&self, row: usize) -> CellRow {
        CellRow {
            densities: *self.density.row(row),
            type_low: *self.type_low.row(row),
            type_high: *self.type_high.row(row),
        }
    }

    /// Copies one row straight to its place.
    #[inline(always)]
    pub(crate) fn copy_cell_row(&self, row: usize, to: &mut CellRow) {
        to.densities = *self.density.row(row);
        to.type_low = *self.type_low.row(row);
        to.type_high = *self.type_high.row(row);
    }

    /// Starts loading the index entries of a row and its neighbours into the cache.
    #[inline(always)]
    pub(crate) fn prefetch_index(&self, row: usize) {
        for plane in [&self.density, &self.type_low] {
            if let Plane::Mixed(rows) = plane {
                prefetch(&rows.index[row]);
            }
        }
    }

    /// Starts loading a row into the cache. This waits for its index entries.
    #[inline(always)]
    pub(crate) fn prefetch_row(&self, row: usize) {
        prefetch(self.density.row(row));
        prefetch(self.type_low.row(row));
    }

    /// Returns true only if every density of a row is 0. It reads just the index.
    #[inline(always)]
    pub(crate) fn is_row_empty(&self, row: usize) -> bool {
        self.density.is_zero(row)
    }

    /// Replaces rows, given in order with their numbers, of which `changed` differ from the chunk's own.
    pub(crate) fn replace_rows(&mut self, rows: &[(usize, CellRow)], changed: usize) {
        write_plane(&mut self.density, rows.iter().map(|(at, it)| (*at, &it.densities)), changed);
        write_plane(&mut self.type_low, rows.iter().map(|(at, it)| (*at, &it.type_low)), changed);
        write_plane(&mut self.type_high, rows.iter().map(|(at, it)| (*at, &it.type_high)), changed);
    }
}

pub(super) fn write_plane<'a>(
    plane: &mut Plane,
    rows: impl Iterator<Item = (usize, &'a Row)> + Clone,
    changed: usize,
) {
    if changed < REPACK_ROWS {
        plane.set_rows(rows);
    } else {
        ChunkBuilder::with_plane_builder(|builder| plane.repack(rows, builder));
    }
}
