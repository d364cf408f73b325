//! The orientation channel: a plane that is a single zero in every chunk with no turned block.

use glam::IVec3;

use super::Chunk;
use super::cell_row::write_plane;
use crate::plane::Plane;
use crate::{AIR, CellState, Orientation, Placed, ROWS, SIDE, index_in_chunk, place_in_chunk};

impl Chunk {
    /// Returns whether any cell may be turned.
    #[inline]
    pub fn has_orientations(&self) -> bool {
        self.orientation.uniform() != Some(0)
    }

    /// Returns the index of each orientation in a row.
    #[inline(always)]
    pub fn orientations(&self, row: usize) -> &[u8; SIDE] {
        self.orientation.row(row)
    }

    /// Returns one cell's type and orientation. Only the position within a chunk counts.
    #[inline]
    pub fn placed(&self, cell: IVec3) -> Placed {
        let (row, x) = place_in_chunk(cell);
        Placed {
            type_id: self.type_at(row, x),
            orientation: Orientation(self.orientations(row)[x]),
        }
    }

    /// Returns every channel of one cell. Only the position within a chunk counts.
    #[inline]
    pub fn state(&self, cell: IVec3) -> CellState {
        let index = index_in_chunk(cell);
        CellState {
            cell: self.get(cell),
            orientation: Orientation(self.orientations(index / SIDE)[index % SIDE]),
            damage: self.damage_at(index),
            data: self.data_at(index).cloned(),
        }
    }

    /// Replaces every orientation with the valid indices that `row` gives. Air stays upright.
    pub fn set_orientations(&mut self, mut row: impl FnMut(usize) -> [u8; SIDE]) {
        let rows = Vec::from_iter((0..ROWS).map(|at| {
            let given = row(at);
            let types = self.types(at);
            std::array::from_fn(|x| if types[x] == AIR { 0 } else { given[x] })
        }));
        self.orientation = Plane::Uniform(0);
        write_plane(&mut self.orientation, rows.iter().enumerate(), ROWS);
    }

    /// Gives the orientation that it has in `earlier` to each cell that has the same type there, and
    /// sets every other upright.
    pub fn keep_orientations_of(&mut self, earlier: &Self) {
        if earlier.has_orientations() {
            let current = self.clone();
            self.set_orientations(|row| {
                let [old, new] = [earlier, &current].map(|chunk| chunk.types(row));
                std::array::from_fn(|x| earlier.orientations(row)[x] * u8::from(old[x] == new[x]))
            });
        }
    }

    /// Replaces rows of orientations, given in order with their numbers.
    pub(crate) fn replace_orientations(&mut self, rows: &[(usize, [u8; SIDE])]) {
        write_plane(&mut self.orientation, rows.iter().map(|(at, row)| (*at, row)), rows.len());
    }
}
