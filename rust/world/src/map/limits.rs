//! How much one call may read or change.

use quarry_voxel::{CellBox, Edit, MAX_BULK_CELLS};

use super::Map;

/// The most cells in the box around one brush or pasted model.
pub const MAX_BRUSH_CELLS: u64 = 1 << 27;
/// The most chunks that one call passes through. A long thin box has few cells, but each chunk costs in full.
const MAX_CHUNKS: u64 = 1 << 16;

/// A request for more than its limit.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum TooLarge {
    /// Too many cells: how many, and the limit.
    #[error("it spans {0} cells, and the limit is {1}")]
    Cells(u64, u64),
    /// Too many chunks: how many.
    #[error("it passes through {0} chunks, and the limit is {MAX_CHUNKS}")]
    Chunks(u64),
    /// Too many triangles: the limit.
    #[error("it holds more than the limit of {0} triangles")]
    Triangles(u64),
}

impl TooLarge {
    /// Fails if there are more cells than the limit.
    pub fn check(cells: u64, limit: u64) -> Result<(), Self> {
        if cells <= limit { Ok(()) } else { Err(Self::Cells(cells, limit)) }
    }
}

impl Map {
    /// Fails if a box has more cells than a limit, or too many of the world's chunks.
    pub fn check_size(&self, cells: CellBox, limit: u64) -> Result<(), TooLarge> {
        TooLarge::check(cells.volume(), limit)?;
        let chunks = cells.intersection(self.bounds()).chunks().volume();
        if chunks <= MAX_CHUNKS { Ok(()) } else { Err(TooLarge::Chunks(chunks)) }
    }

    /// Fails if an edit is past the limit for its kind.
    pub(crate) fn check_edit(&self, edit: &Edit) -> Result<(), TooLarge> {
        let check_bulk = |from, size| self.check_size(CellBox::sized(from, size), MAX_BULK_CELLS);
        match edit {
            Edit::Brush(brush) => self.check_size(brush.cells(), MAX_BRUSH_CELLS),
            Edit::SetTypes { from, size, .. } => check_bulk(*from, *size),
            Edit::SetCells(array) => check_bulk(array.from, array.size),
            // These take time in proportion to the data that they hold.
            Edit::SetCell { .. } | Edit::Strike { .. } | Edit::Paste(_) | Edit::Erase(_) => Ok(()),
        }
    }
}
