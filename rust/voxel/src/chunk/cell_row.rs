//! One row of a chunk, split into byte planes as the chunk stores it. Edits read and write these.

use super::{Chunk, ChunkBuilder};
use crate::plane::Row;
use crate::{Cell, TypeId};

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

    /// Replaces rows, given with their numbers, of which `changed` differ from the chunk's own.
    pub(crate) fn replace_rows(&mut self, rows: &[(usize, CellRow)], changed: usize) {
        if changed < REPACK_ROWS {
            for (row, cells) in rows {
                self.density.set_row(*row, cells.densities);
                self.type_low.set_row(*row, cells.type_low);
                self.type_high.set_row(*row, cells.type_high);
            }
            return;
        }
        ChunkBuilder::with_plane_builder(|builder| {
            self.density.repack(rows.iter().map(|(row, it)| (*row, &it.densities)), builder);
            self.type_low.repack(rows.iter().map(|(row, it)| (*row, &it.type_low)), builder);
            self.type_high.repack(rows.iter().map(|(row, it)| (*row, &it.type_high)), builder);
        });
    }
}
