//! A chunk's cells: packed for keeping, or dense for working on.

use std::array;
use std::hash::{Hash, Hasher};

use glam::IVec3;

use crate::plane::Plane;
use crate::{CHUNK, Cell, ROWS, SIDE, TypeId, row_index};

/// 32 x 32 x 32 cells, packed. Rows are numbered by [`row_index`].
///
/// A type is split over two planes, so that the high one is a single byte in all chunks that use
/// only the first 255 types.
#[derive(Clone, Debug)]
pub struct Chunk {
    density: Plane,
    type_low: Plane,
    type_high: Plane,
}

impl Chunk {
    /// A chunk with the same cell everywhere.
    pub const fn filled(cell: Cell) -> Self {
        let [low, high] = cell.type_id().to_le_bytes();
        Self {
            density: Plane::Uniform(cell.density()),
            type_low: Plane::Uniform(low),
            type_high: Plane::Uniform(high),
        }
    }

    /// The cell at this place. Only the place within a chunk counts, so a world cell will do.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Cell {
        let local = (cell & (CHUNK - 1)).as_usizevec3();
        let byte = |plane: &Plane| plane.row(row_index(local.y, local.z))[local.x];
        let type_id = TypeId::from_le_bytes([byte(&self.type_low), byte(&self.type_high)]);
        Cell::new(byte(&self.density), type_id)
    }

    /// The densities of one row.
    #[inline(always)]
    pub fn densities(&self, row: usize) -> [u8; SIDE] {
        *self.density.row(row)
    }

    /// The types of one row.
    #[inline(always)]
    pub fn types(&self, row: usize) -> [TypeId; SIDE] {
        let (low, high) = (self.type_low.row(row), self.type_high.row(row));
        let mut types = [0; SIDE];
        for x in 0..SIDE {
            types[x] = TypeId::from(low[x]) | TypeId::from(high[x]) << 8;
        }
        types
    }

    /// One type from a row.
    #[inline(always)]
    pub fn type_at(&self, row: usize, x: usize) -> TypeId {
        TypeId::from_le_bytes([self.type_low.row(row)[x], self.type_high.row(row)[x]])
    }

    /// The type of every cell, if the chunk is stored as having only one.
    #[inline]
    pub fn uniform_type(&self) -> Option<TypeId> {
        let bytes = [self.type_low.uniform()?, self.type_high.uniform()?];
        Some(TypeId::from_le_bytes(bytes))
    }

    /// The cells of one row.
    #[inline]
    pub fn row(&self, row: usize) -> [Cell; SIDE] {
        let (densities, types) = (self.densities(row), self.types(row));
        array::from_fn(|x| Cell::new(densities[x], types[x]))
    }

    /// Replaces one row.
    pub fn set_row(&mut self, row: usize, cells: &[Cell; SIDE]) {
        let types = cells.map(Cell::type_id);
        self.density.set_row(row, cells.map(Cell::density));
        self.type_low.set_row(row, byte_of(&types, 0));
        self.type_high.set_row(row, byte_of(&types, 8));
    }

    /// Gives back the memory of rows that [`Self::set_row`] left with one value.
    pub fn compact(&mut self) {
        for plane in [&mut self.density, &mut self.type_low, &mut self.type_high] {
            *plane = Plane::pack(|row| *plane.row(row));
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let planes = [&self.density, &self.type_low, &self.type_high];
        size_of::<Self>() + planes.map(Plane::heap_bytes).iter().sum::<usize>()
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        (0..ROWS)
            .all(|r| self.densities(r) == other.densities(r) && self.types(r) == other.types(r))
    }
}

impl Hash for Chunk {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for row in 0..ROWS {
            for plane in [&self.density, &self.type_low, &self.type_high] {
                state.write(plane.row(row));
            }
        }
    }
}

/// A chunk's cells as plain arrays. Its writer keeps each type air exactly where the density is not
/// solid.
#[derive(Clone)]
pub struct DenseChunk {
    /// Densities, by row and then x.
    pub densities: Box<[[u8; SIDE]; ROWS]>,
    /// Types, by row and then x.
    pub types: Box<[[TypeId; SIDE]; ROWS]>,
}

impl DenseChunk {
    /// A chunk with the same cell everywhere.
    #[inline(always)]
    pub fn filled(cell: Cell) -> Self {
        Self { densities: rows_of(cell.density()), types: rows_of(cell.type_id()) }
    }

    /// Sets every cell of one row.
    #[inline(always)]
    pub fn fill_row(&mut self, row: usize, cell: Cell) {
        self.densities[row] = [cell.density(); SIDE];
        self.types[row] = [cell.type_id(); SIDE];
    }

    /// The same cells, packed.
    #[inline(always)]
    pub fn pack(&self) -> Chunk {
        let all_bits = self.types.as_flattened().iter().fold(0, |all, t| all | t);
        Chunk {
            density: Plane::pack(
                #[inline(always)]
                |row| self.densities[row],
            ),
            type_low: Plane::pack(
                #[inline(always)]
                |row| byte_of(&self.types[row], 0),
            ),
            type_high: match all_bits >> 8 {
                0 => Plane::Uniform(0),
                _ => Plane::pack(|row| byte_of(&self.types[row], 8)),
            },
        }
    }
}

#[inline(always)]
fn byte_of(types: &[TypeId; SIDE], shift: u32) -> [u8; SIDE] {
    let mut bytes = [0; SIDE];
    for x in 0..SIDE {
        bytes[x] = (types[x] >> shift) as u8;
    }
    bytes
}

/// Fills the rows on the heap, where `Box::new` would fill them on the stack and copy them.
#[inline(always)]
fn rows_of<T: Copy>(value: T) -> Box<[[T; SIDE]; ROWS]> {
    let rows = vec![[value; SIDE]; ROWS];
    rows.try_into().unwrap_or_else(|_| unreachable!("there are ROWS rows"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_chunk_follows_a_dense_one_through_random_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut dense = DenseChunk::filled(Cell::full(3));
        let mut packed = Chunk::filled(Cell::full(3));
        for step in 0..3000 {
            let mut any_cell = || Cell::new(random.u8(..), random.u16(..));
            let cells = match step % 3 {
                0 => [any_cell(); SIDE],
                _ => array::from_fn(|_| any_cell()),
            };
            let (x, y, z) = (random.usize(..SIDE), random.usize(..SIDE), random.usize(..SIDE));
            let row = row_index(y, z);
            packed.set_row(row, &cells);
            dense.densities[row] = cells.map(Cell::density);
            dense.types[row] = cells.map(Cell::type_id);
            let in_negative_space = IVec3::new(x as i32, y as i32, z as i32) - 64;
            assert_eq!(packed.get(in_negative_space), cells[x]);
            if step % 700 == 0 {
                packed.compact();
            }
        }
        for chunk in [packed, dense.pack()] {
            assert!((0..ROWS).all(|row| chunk.densities(row) == dense.densities[row]));
            assert!((0..ROWS).all(|row| chunk.types(row) == dense.types[row]));
        }
    }

    #[test]
    fn a_chunk_of_one_cell_takes_no_heap() {
        let mut chunk = DenseChunk::filled(Cell::full(700)).pack();
        assert_eq!(chunk.bytes(), size_of::<Chunk>());
        chunk.set_row(5, &[Cell::EMPTY; SIDE]);
        assert_eq!(chunk.uniform_type(), None);
        chunk.set_row(5, &[Cell::full(700); SIDE]);
        chunk.compact();
        assert_eq!(chunk.uniform_type(), Some(700));
        assert_eq!(chunk.bytes(), size_of::<Chunk>());
    }
}
