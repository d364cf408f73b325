//! A three-way merge of chunks.

use std::array;

use super::Chunk;
use crate::{ROWS, SIDE, cell_in_chunk};

impl Chunk {
    /// Returns `target` with the changes that turned `base` into this chunk. A cell that changed in
    /// any channel is taken whole.
    pub fn rebased(&self, base: &Self, target: &Self) -> Self {
        let source_of = |index: usize| {
            let cell = cell_in_chunk(index);
            let is_unchanged =
                self.state(cell) == base.state(cell) && self.liquid(cell) == base.liquid(cell);
            if is_unchanged { target } else { self }
        };
        let mut merged = target.clone();
        for row in 0..ROWS {
            let cells = array::from_fn(|x| {
                let index = row * SIDE + x;
                let source = source_of(index);
                merged.set_damage(index, source.damage_at(index));
                merged.set_data(index, source.data_at(index).cloned());
                source.get(cell_in_chunk(index))
            });
            merged.set_row(row, &cells);
        }
        merged.set_orientations(|row| {
            array::from_fn(|x| source_of(row * SIDE + x).orientations(row)[x])
        });
        merged.set_liquids(|row| {
            array::from_fn(|x| source_of(row * SIDE + x).liquid(cell_in_chunk(row * SIDE + x)))
        });
        merged
    }
}
