//! Comparing chunks, and a three-way merge of them.

use std::array;

use glam::IVec3;

use super::Chunk;
use crate::{CellBox, ROWS, SIDE, cell_in_chunk};

impl Chunk {
    /// Returns the box around the cells that differ from another chunk's in any channel, measured from the corner.
    pub fn difference(&self, other: &Self) -> CellBox {
        let mut cells = CellBox::EMPTY;
        let mut add = |index| cells = cells.union(CellBox::sized(cell_in_chunk(index), IVec3::ONE));
        for row in 0..ROWS {
            let is_dry = self.is_row_dry(row) && other.is_row_dry(row);
            if self.row_bytes(row) == other.row_bytes(row)
                && self.orientations(row) == other.orientations(row)
                && (is_dry || self.liquids(row) == other.liquids(row))
            {
                continue;
            }
            let [own, others] =
                [self, other].map(|it| (it.row(row), it.orientations(row), it.liquids(row)));
            let differs = |&x: &usize| {
                (own.0[x], own.1[x], own.2[x]) != (others.0[x], others.1[x], others.2[x])
            };
            let ends = (0..SIDE).find(differs).into_iter().chain((0..SIDE).rfind(differs));
            ends.for_each(|x| add(row * SIDE + x));
        }
        for (first, second) in [(self, other), (other, self)] {
            first
                .damaged()
                .filter(|&(at, it)| second.damage_at(at) != it)
                .for_each(|(at, _)| add(at));
            first
                .data()
                .filter(|&(at, it)| second.data_at(at) != Some(it))
                .for_each(|(at, _)| add(at));
        }
        cells
    }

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
