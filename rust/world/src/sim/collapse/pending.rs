//! The changed cells that wait for a support check.

use std::ops::Bound::{Excluded, Unbounded};

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, CellSet, ChunkChange};

/// The most chunks whose changes one check takes.
const MAX_CHUNKS_PER_CHECK: usize = 64;
/// Past this many boxes, a save has one box around each further chunk's cells.
const MAX_EXACT_BOXES: usize = 4096;

#[derive(Default)]
pub struct PendingCells {
    cells: CellSet,
    /// The last chunk that a check took.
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

    /// Adds a box that lies in one chunk.
    pub fn add_box(&mut self, cells: CellBox) {
        let bits = self.cells.entry(cells.chunks().min.into()).or_default();
        cells.each(|cell| bits.insert(cell));
    }

    pub fn add(&mut self, cells: &CellSet) {
        cells.iter().for_each(|(&at, bits)| self.cells.entry(at).or_default().add(bits));
    }

    /// Takes out the cells for one check. Chunks take turns, so that none waits for ever.
    pub fn take(&mut self) -> CellSet {
        let after = self.cells.range((Excluded(self.cursor), Unbounded));
        let chunks = after.chain(self.cells.range(..=self.cursor)).take(MAX_CHUNKS_PER_CHECK);
        let chunks = Vec::from_iter(chunks.map(|(&at, _)| at));
        self.cursor = chunks.last().copied().unwrap_or_default();
        chunks.iter().filter_map(|at| self.cells.remove_entry(at)).collect()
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
