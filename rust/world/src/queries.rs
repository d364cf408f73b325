//! The ways to read cells. Ground that is not loaded is generated on the spot.

use glam::IVec3;
use quarry_voxel::{
    AIR, CHUNK, Cell, CellBox, Chunk, Form, ROWS, SIDE, TypeId, chunk_of, place_in_chunk,
};

use crate::{Staged, World};

impl<M: Staged> World<M> {
    /// One cell.
    pub fn cell(&mut self, at: IVec3) -> Cell {
        if self.bounds().contains(at) { self.store.read(chunk_of(at)).get(at) } else { Cell::EMPTY }
    }

    /// One chunk, with any cells that it has outside the world.
    pub fn chunk(&mut self, at: IVec3) -> &Chunk {
        self.store.read(at)
    }

    /// Whether reading that would neither load nor generate it.
    pub fn has_in_memory(&self, chunk: IVec3) -> bool {
        self.store.has_in_memory(chunk)
    }

    pub(crate) fn form(&self, type_id: TypeId) -> Form {
        self.store.source().forms.form(type_id)
    }

    /// From 0 for a cell that has not been struck, towards 1 for one that is about to break.
    pub fn damage(&mut self, at: IVec3) -> f64 {
        let (cell, (row, x)) = (self.cell(at), place_in_chunk(at));
        if !cell.is_solid() {
            return 0.0;
        }
        let damage = self.store.read(chunk_of(at)).damage(row)[x];
        damage.share(cell, self.style().wear(self.form(cell.type_id())))
    }

    /// How cracked each cell of a chunk looks, from 0 to 4, if any of its cubes is: x fastest, then z,
    /// then y.
    pub fn cracks(&mut self, chunk: IVec3) -> Option<Vec<u8>> {
        let (style, chunk, mut stages) = (self.style(), self.store.share(chunk), None);
        for (at, damage) in chunk.cells().damaged() {
            if style.is_cube(self.form(chunk.cells().type_at(at / SIDE, at % SIDE))) {
                stages.get_or_insert_with(|| vec![0; ROWS * SIDE])[at] = damage.stage();
            }
        }
        stages
    }

    /// Fills in the types of a box: x fastest, then z, then y. `types` has room for each cell, and
    /// those outside the world are left as they are.
    pub fn read_types<T: From<TypeId>>(&mut self, from: IVec3, size: IVec3, types: &mut [T]) {
        let cells = CellBox::sized(from, size).intersection(self.bounds());
        for at in cells.chunks().iter() {
            let (chunk, part) = (self.store.read(at), cells.intersection(CellBox::of_chunk(at)));
            for start in part.rows() {
                let (row, x) = place_in_chunk(start);
                let row = chunk.types(row);
                let wanted = &mut types[index_in(from, size, start)..][..part.size().x as usize];
                wanted.iter_mut().zip(&row[x..]).for_each(|(to, &from)| *to = from.into());
            }
        }
    }

    /// The height of the top of the highest solid cell at a cell's x and z, if those are in the world.
    pub(crate) fn column_height(&mut self, column: IVec3) -> Option<i32> {
        let bounds = self.bounds();
        let bottom = column.with_y(bounds.min.y);
        let cells = CellBox::sized(bottom, IVec3::new(1, bounds.size().y, 1)).intersection(bounds);
        let chunks = cells.chunks();
        (chunks.min.y..chunks.max.y).rev().find_map(|y| {
            let chunk = self.store.read(chunks.min.with_y(y));
            let top = (y * CHUNK..(y + 1) * CHUNK)
                .rfind(|&y| chunk.get(bottom.with_y(y)).type_id() != AIR);
            top.map(|y| y + 1)
        })
    }
}

/// Where a cell of a box is in a list of them.
pub fn index_in(from: IVec3, size: IVec3, cell: IVec3) -> usize {
    let (offset, size) = ((cell - from).as_usizevec3(), size.as_usizevec3());
    (offset.y * size.z + offset.z) * size.x + offset.x
}
