//! The ways to read cells. Ground that is not loaded is generated on the spot.

use glam::{DVec3, IVec2, IVec3};
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Hit, TypeId, cast_ray, chunk_of, row_index};

use crate::{Staged, World};

impl<M: Staged> World<M> {
    /// One cell.
    pub fn cell(&mut self, at: IVec3) -> Cell {
        if self.bounds().contains(at) { self.store.read(chunk_of(at)).get(at) } else { Cell::EMPTY }
    }

    /// Fills in the types of a box: x fastest, then z, then y. `types` has room for each cell, and
    /// those outside the world are left as they are.
    pub fn read_types<T: From<TypeId>>(&mut self, from: IVec3, size: IVec3, types: &mut [T]) {
        let cells = CellBox::sized(from, size).intersection(self.bounds());
        for at in cells.chunks().iter() {
            let (chunk, part) = (self.store.read(at), cells.intersection(CellBox::of_chunk(at)));
            for start in part.rows() {
                let local = (start & (CHUNK - 1)).as_usizevec3();
                let row = chunk.types(row_index(local.y, local.z));
                let wanted = &mut types[index_in(from, size, start)..][..part.size().x as usize];
                wanted.iter_mut().zip(&row[local.x..]).for_each(|(to, &from)| *to = from.into());
            }
        }
    }

    /// The height of the top of the highest solid cell at this x and z, if it is in the world.
    pub fn surface_height(&mut self, column: IVec2) -> Option<i32> {
        let bounds = self.bounds();
        let bottom = IVec3::new(column.x, bounds.min.y, column.y);
        let cells = CellBox::sized(bottom, IVec3::new(1, bounds.size().y, 1)).intersection(bounds);
        let chunks = cells.chunks();
        (chunks.min.y..chunks.max.y).rev().find_map(|y| {
            let chunk = self.store.read(chunks.min.with_y(y));
            let top = (y * CHUNK..(y + 1) * CHUNK)
                .rfind(|&y| chunk.get(bottom.with_y(y)).type_id() != AIR);
            top.map(|y| y + 1)
        })
    }

    /// The first solid cell between two finite points.
    pub fn cast_ray(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        cast_ray(from, to, self.bounds(), |at| self.store.read(chunk_of(at)).get(at).type_id())
    }
}

/// Where a cell of a box is in a list of them.
pub fn index_in(from: IVec3, size: IVec3, cell: IVec3) -> usize {
    let (offset, size) = ((cell - from).as_usizevec3(), size.as_usizevec3());
    (offset.y * size.z + offset.z) * size.x + offset.x
}
