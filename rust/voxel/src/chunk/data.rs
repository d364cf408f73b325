//! The data channel: bytes that a game attaches to cells, such as a chest's contents.

use std::sync::Arc;

use super::Chunk;
use super::sparse::SparseValue;
use crate::{CellBox, SIDE};

/// One cell's data. Only the binding knows what the bytes mean.
pub type CellData = Arc<[u8]>;

/// The most bytes in one cell's data.
pub const MAX_CELL_DATA_BYTES: usize = 1 << 20;
/// The most bytes of data in one chunk, as [`stored_size`] counts them.
pub const MAX_CHUNK_DATA_BYTES: usize = 8 << 20;

/// Returns the bytes that one cell's data takes in a file: its own, its cell's number and its length.
pub fn stored_size(data: &[u8]) -> usize {
    data.len() + 8
}

impl SparseValue for CellData {
    fn weight(&self) -> usize {
        stored_size(self)
    }
}

impl Chunk {
    /// Returns the number and data of each cell that has some, in order.
    pub fn data(&self) -> impl Iterator<Item = (usize, &CellData)> {
        self.data.iter()
    }

    /// Returns each cell with data in a box that is measured from the chunk's corner, and not empty.
    pub fn data_in(&self, cells: CellBox) -> impl Iterator<Item = (usize, &CellData)> {
        self.data.iter_in(cells)
    }

    /// Returns the data of one cell.
    pub fn data_at(&self, at: usize) -> Option<&CellData> {
        self.data.get(at)
    }

    /// Returns whether any cell has data.
    #[inline]
    pub fn has_data(&self) -> bool {
        self.data.values().is_some()
    }

    /// Returns the [`stored_size`] of all the chunk's data.
    pub fn data_bytes(&self) -> usize {
        self.data.weight()
    }

    /// Gives the data that it has in `earlier` to each cell that has the same type there, and drops all other.
    pub fn keep_data_of(&mut self, earlier: &Self) {
        self.data = earlier.data.clone();
        for (at, _) in earlier.data() {
            if self.type_at(at / SIDE, at % SIDE) != earlier.type_at(at / SIDE, at % SIDE) {
                self.set_data(at, None);
            }
        }
    }

    /// Replaces or removes one cell's data.
    pub fn set_data(&mut self, at: usize, data: Option<CellData>) {
        self.data.set(at, data);
    }
}
