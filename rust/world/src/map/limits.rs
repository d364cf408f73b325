//! How much one call may read or change.

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, CellData, Edit, cell_in_chunk, chunk_of, stored_size};
use quarry_voxel::{MAX_BULK_CELLS, MAX_CELL_DATA_BYTES, MAX_CHUNK_DATA_BYTES};
use rustc_hash::FxHashMap;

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
    /// Too much data for one cell: how many bytes.
    #[error("it takes {0} bytes, and the limit for one cell is {MAX_CELL_DATA_BYTES}")]
    CellData(usize),
    /// Too much data for one chunk: how many bytes.
    #[error("its chunk would hold {0} bytes of cell data, and the limit is {MAX_CHUNK_DATA_BYTES}")]
    ChunkData(usize),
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
    pub(crate) fn check_edit(&mut self, edit: &Edit) -> Result<(), TooLarge> {
        match edit {
            Edit::Brush(brush) => self.check_size(brush.cells(), MAX_BRUSH_CELLS),
            Edit::Sculpt(sculpt) => self.check_size(sculpt.volume.cells(), MAX_BRUSH_CELLS),
            Edit::ClearLiquids(cells) | Edit::SetDensities { cells, .. } => {
                self.check_size(*cells, MAX_BULK_CELLS)
            }
            Edit::SetTypes { from, size, .. } => {
                self.check_size(CellBox::sized(*from, *size), MAX_BULK_CELLS)
            }
            Edit::SetCells(array) => {
                let cells = CellBox::sized(array.from, array.size);
                self.check_size(cells, MAX_BULK_CELLS)?;
                let new = array.data.iter().map(|(&at, data)| (array.cell(at), data));
                self.check_data(cells, |cell| array.replaces(cell), new)
            }
            Edit::SetData { at, data } => {
                let new = data.iter().map(|data| (*at, data));
                self.check_data(CellBox::sized(*at, IVec3::ONE), |_| true, new)
            }
            // These take time in proportion to the data that they hold.
            Edit::SetCell { .. }
            | Edit::SetLiquid { .. }
            | Edit::Flow(_)
            | Edit::Strike { .. }
            | Edit::Paste(_)
            | Edit::SetList(_)
            | Edit::Erase(_) => Ok(()),
        }
    }

    /// Fails if giving `new` data to the cells of a box that an edit `replaces` would leave too much in a cell or a chunk.
    fn check_data<'a>(
        &mut self,
        cells: CellBox,
        replaces: impl Fn(IVec3) -> bool,
        new: impl Iterator<Item = (IVec3, &'a CellData)>,
    ) -> Result<(), TooLarge> {
        let cells = cells.intersection(self.bounds().editable());
        let mut added = FxHashMap::<IVec3, usize>::default();
        for (cell, data) in new.filter(|(cell, _)| cells.contains(*cell) && replaces(*cell)) {
            if data.len() > MAX_CELL_DATA_BYTES {
                return Err(TooLarge::CellData(data.len()));
            }
            *added.entry(chunk_of(cell)).or_default() += stored_size(data);
        }
        for (at, added) in added {
            let chunk = self.chunk(at);
            let local = cells.intersection(CellBox::of_chunk(at)).seen_from(at * CHUNK);
            let old = chunk
                .data_in(local)
                .filter(|(index, _)| replaces(at * CHUNK + cell_in_chunk(*index)));
            let removed: usize = old.map(|(_, data)| stored_size(data)).sum();
            let bytes = chunk.data_bytes() - removed + added;
            if bytes > MAX_CHUNK_DATA_BYTES {
                return Err(TooLarge::ChunkData(bytes));
            }
        }
        Ok(())
    }
}
