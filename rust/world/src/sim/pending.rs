//! The cells that wait for a simulation: for a support check, or to fall.

use std::ops::Bound::{Excluded, Unbounded};

use glam::IVec3;
use quarry_voxel::{Bits, CHUNK, CellBox, CellSet, ChunkChange, chunk_of, place_in_chunk};

/// Past this many boxes, a save has one box around each further chunk's cells.
const MAX_EXACT_BOXES: usize = 4096;

#[derive(Default)]
pub struct PendingCells {
    cells: CellSet,
    /// The last chunk that was taken.
    cursor: [i32; 3],
}

impl PendingCells {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn cells(&self) -> &CellSet {
        &self.cells
    }

    /// Adds the solid cells that an edit changed in one chunk.
    pub fn add_change(&mut self, change: &ChunkChange) {
        let bits = self.cells.entry(change.chunk.into()).or_default();
        change.solid_rows.iter().for_each(|&(row, changed)| bits.0[usize::from(row)] |= changed);
    }

    /// Adds the cells with these bits in the row that starts at a cell.
    pub fn add_row(&mut self, first: IVec3, cells: u32) {
        self.cells.entry(chunk_of(first).into()).or_default().0[place_in_chunk(first).0] |= cells;
    }

    /// Adds a box that lies in one chunk.
    pub fn add_box(&mut self, cells: CellBox) {
        let bits = self.cells.entry(cells.chunks().min.into()).or_default();
        cells.each(|cell| bits.insert(cell));
    }

    pub fn add(&mut self, cells: &CellSet) {
        cells.iter().for_each(|(&at, bits)| self.cells.entry(at).or_default().add(bits));
    }

    /// Returns the chunks with pending cells, from after the last that was taken, so that none waits for ever.
    pub fn chunks_in_turn(&self) -> Vec<IVec3> {
        let after = self.cells.range((Excluded(self.cursor), Unbounded));
        after.chain(self.cells.range(..=self.cursor)).map(|(&at, _)| at.into()).collect()
    }

    /// Takes out one chunk's cells.
    pub fn take_chunk(&mut self, chunk: IVec3) -> Bits {
        self.cursor = chunk.into();
        self.cells.remove(&self.cursor).unwrap_or_default()
    }

    /// Takes out the cells of the next few chunks.
    pub fn take(&mut self, max_chunks: usize) -> CellSet {
        let chunks = self.chunks_in_turn().into_iter().take(max_chunks);
        chunks.map(|at| (at.into(), self.take_chunk(at))).collect()
    }
}

/// Returns boxes that hold all cells of some sets, each within one chunk.
pub fn to_boxes<'a>(sets: impl Iterator<Item = &'a CellSet>) -> Vec<CellBox> {
    let mut boxes = Vec::new();
    for (&chunk, bits) in sets.flatten() {
        let corner = IVec3::from(chunk) * CHUNK;
        if boxes.len() < MAX_EXACT_BOXES {
            boxes.extend(bits.clone().into_boxes(corner));
        } else {
            boxes.push(bits.bounds(corner));
        }
    }
    boxes
}
