//! Reading cells. Ground that is not loaded is loaded or generated on the spot.

use glam::IVec3;
use quarry_mesh::collider::CollisionGrid;
use quarry_voxel::{
    CHUNK, Cell, CellBox, Chunk, Orientation, ROWS, SIDE, TypeId, chunk_of, index_in,
    place_in_chunk,
};

use super::Map;

impl Map {
    /// Returns one cell. Outside the world it is empty.
    pub fn cell(&mut self, at: IVec3) -> Cell {
        if self.bounds().contains(at) { self.chunk(chunk_of(at)).get(at) } else { Cell::EMPTY }
    }

    /// Returns how a cell's block is turned. Air is upright.
    pub fn orientation(&mut self, at: IVec3) -> Orientation {
        if !self.bounds().contains(at) {
            return Orientation::UPRIGHT;
        }
        self.chunk(chunk_of(at)).placed(at).orientation
    }

    /// Returns a cell's damage: 0 if it has not been struck, and towards 1 if it is about to break.
    pub fn damage(&mut self, at: IVec3) -> f64 {
        let cell = self.cell(at);
        if !cell.is_solid() {
            return 0.0;
        }
        let (row, x) = place_in_chunk(at);
        let wear = self.style.wear(self.blocks().form(cell.type_id()));
        self.chunk(chunk_of(at)).damage(row)[x].share(cell, wear)
    }

    /// Returns each cell's stage of cracks, from 0 to 16, if any cube of the chunk is damaged. They run
    /// along x, then z, then y.
    pub fn cracks(&mut self, chunk: IVec3) -> Option<Vec<u8>> {
        let chunk = self.share(chunk);
        let mut stages = None;
        for (at, damage) in chunk.cells().damaged() {
            let type_id = chunk.cells().type_at(at / SIDE, at % SIDE);
            if self.style.is_cube(self.blocks().form(type_id)) {
                stages.get_or_insert_with(|| vec![0; ROWS * SIDE])[at] = damage.stage();
            }
        }
        stages
    }

    /// Writes the types of a box into `types`, along x, then z, then y. Entries for cells outside the
    /// world are left as they are.
    pub fn read_types<T: From<TypeId>>(&mut self, from: IVec3, size: IVec3, types: &mut [T]) {
        self.read_rows(from, size, types, |chunk, row| chunk.types(row));
    }

    /// Writes the index of each orientation in a box into `orientations`, as [`Self::read_types`] does types.
    pub fn read_orientations(&mut self, from: IVec3, size: IVec3, orientations: &mut [u8]) {
        self.read_rows(from, size, orientations, |chunk, row| *chunk.orientations(row));
    }

    /// Writes each density in a box into `densities`, as [`Self::read_types`] does types.
    pub fn read_densities(&mut self, from: IVec3, size: IVec3, densities: &mut [u8]) {
        self.read_rows(from, size, densities, |chunk, row| chunk.densities(row));
    }

    fn read_rows<V: Copy, T: From<V>>(
        &mut self,
        from: IVec3,
        size: IVec3,
        values: &mut [T],
        read: impl Fn(&Chunk, usize) -> [V; SIDE],
    ) {
        let cells = CellBox::sized(from, size).intersection(self.bounds());
        for at in cells.chunks().iter() {
            let chunk = self.chunk(at);
            let part = cells.intersection(CellBox::of_chunk(at));
            for start in part.rows() {
                let (row, x) = place_in_chunk(start);
                let row = read(chunk, row);
                let wanted = &mut values[index_in(from, size, start)..][..part.size().x as usize];
                wanted.iter_mut().zip(&row[x..]).for_each(|(to, &from)| *to = from.into());
            }
        }
    }

    /// Fills a collision grid with a box of cells.
    pub(crate) fn gather(&mut self, grid: &mut CollisionGrid, cells: CellBox) {
        grid.reset(cells, self.bounds()).iter().for_each(|at| self.add_to(grid, at));
    }

    /// Copies into a collision grid the cells that it needs of one chunk.
    pub(crate) fn add_to(&mut self, grid: &mut CollisionGrid, chunk: IVec3) {
        self.cache.get(chunk).add_to(grid, self.style);
    }

    /// Returns the top of the highest cell that stops rays at a cell's x and z, if those are in the world.
    pub(super) fn column_height(&mut self, column: IVec3) -> Option<i32> {
        let bounds = self.bounds();
        let blocks = self.source().blocks.clone();
        let bottom = column.with_y(bounds.min.y);
        let cells = CellBox::sized(bottom, IVec3::new(1, bounds.size().y, 1)).intersection(bounds);
        let chunks = cells.chunks();
        (chunks.min.y..chunks.max.y).rev().find_map(|y| {
            let chunk = self.chunk(chunks.min.with_y(y));
            let is_surface = |&y: &i32| blocks.stops_rays(chunk.get(bottom.with_y(y)).type_id());
            (y * CHUNK..(y + 1) * CHUNK).rfind(is_surface).map(|top| top + 1)
        })
    }
}
