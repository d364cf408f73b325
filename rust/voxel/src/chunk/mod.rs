//! A chunk's cells.

mod cell_row;
mod damage;
mod data;
mod gather;
mod liquid;
mod merge;
mod orientation;
mod rows;
mod sparse;

use std::array;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use glam::IVec3;

use crate::plane::Plane;
use crate::{CHUNK, Cell, Damage, Liquid, ROWS, SIDE, TypeId, row_index};
pub(crate) use cell_row::CellRow;
pub use data::{CellData, MAX_CELL_DATA_BYTES, MAX_CHUNK_DATA_BYTES, stored_size};
pub use gather::{Channel, ChunkTriple, RowBlock};
pub(crate) use liquid::LiquidChannel;
pub use liquid::LiquidRow;
pub use rows::{ChunkBuilder, Editor, TypeEditor};
use rows::{byte_of, join};
use sparse::SparseChannel;

/// 32 x 32 x 32 cells, packed. Rows are numbered by [`row_index`]. A clone is cheap, and shares each
/// plane until that is written.
///
/// A type is split over two planes, so that the high one is a single byte in all chunks that use
/// only the first 255 types.
#[derive(Clone, Debug)]
pub struct Chunk {
    density: Plane,
    type_low: Plane,
    type_high: Plane,
    orientation: Plane,
    liquid: LiquidChannel,
    damage: SparseChannel<Damage>,
    data: SparseChannel<CellData>,
}

impl Chunk {
    /// Returns a chunk with the same cell everywhere.
    pub const fn filled(cell: Cell) -> Self {
        let [low, high] = cell.type_id().to_le_bytes();
        Self {
            density: Plane::Uniform(cell.density()),
            type_low: Plane::Uniform(low),
            type_high: Plane::Uniform(high),
            orientation: Plane::Uniform(0),
            liquid: LiquidChannel::DRY,
            damage: SparseChannel::EMPTY,
            data: SparseChannel::EMPTY,
        }
    }

    /// Returns one cell. Only the position within a chunk counts, so a world cell will do.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Cell {
        let local = (cell & (CHUNK - 1)).as_usizevec3();
        let byte = |plane: &Plane| plane.row(row_index(local.y, local.z))[local.x];
        let type_id = TypeId::from_le_bytes([byte(&self.type_low), byte(&self.type_high)]);
        Cell::new(byte(&self.density), type_id)
    }

    /// Returns the densities of one row.
    #[inline(always)]
    pub fn densities(&self, row: usize) -> [u8; SIDE] {
        *self.density.row(row)
    }

    /// Returns the types of one row.
    #[inline(always)]
    pub fn types(&self, row: usize) -> [TypeId; SIDE] {
        join(self.type_low.row(row), self.type_high.row(row))
    }

    /// Returns one row as it is stored: its densities, and its types' low and high bytes.
    #[inline(always)]
    pub fn row_bytes(&self, row: usize) -> [&[u8; SIDE]; 3] {
        [self.density.row(row), self.type_low.row(row), self.type_high.row(row)]
    }

    /// Returns the densities of a range of one row.
    #[inline(always)]
    pub fn densities_in(&self, row: usize, xs: Range<usize>) -> &[u8] {
        &self.density.row(row)[xs]
    }

    /// Returns the types of a range of one row.
    #[inline(always)]
    pub fn types_in(&self, row: usize, xs: Range<usize>) -> impl Iterator<Item = TypeId> {
        let bytes = self.type_low.row(row)[xs.clone()].iter().zip(&self.type_high.row(row)[xs]);
        bytes.map(|(&low, &high)| TypeId::from_le_bytes([low, high]))
    }

    /// Returns the type of one cell of a row.
    #[inline(always)]
    pub fn type_at(&self, row: usize, x: usize) -> TypeId {
        TypeId::from_le_bytes([self.type_low.row(row)[x], self.type_high.row(row)[x]])
    }

    /// Returns a bit for each cell of a row whose type passes a test.
    #[inline]
    pub fn matching(&self, row: usize, test: impl Fn(TypeId) -> bool) -> u32 {
        let types = self.types(row);
        if types == [types[0]; SIDE] {
            return if test(types[0]) { u32::MAX } else { 0 };
        }
        (0..SIDE).fold(0, |bits, x| bits | u32::from(test(types[x])) << x)
    }

    /// Returns the type of every cell, if the chunk is stored as having only one.
    #[inline]
    pub fn uniform_type(&self) -> Option<TypeId> {
        let bytes = [self.type_low.uniform()?, self.type_high.uniform()?];
        Some(TypeId::from_le_bytes(bytes))
    }

    /// Returns the cells of one row.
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

    /// Opens the chunk's types for changing many rows. Solid cells must stay solid, and air must stay air.
    pub fn edit_types(&mut self) -> TypeEditor<'_> {
        TypeEditor { low: self.type_low.rows_mut(), high: &mut self.type_high }
    }

    /// Opens the chunk for changing many rows. Types must stay air exactly where densities are not solid.
    pub fn edit(&mut self) -> Editor<'_> {
        let types = TypeEditor { low: self.type_low.rows_mut(), high: &mut self.type_high };
        Editor { densities: self.density.rows_mut(), types }
    }

    /// Returns whether several rows are stored as one and the same cell. They may be equal even if not.
    #[inline(always)]
    pub fn are_alike<const N: usize>(&self, rows: [usize; N]) -> bool {
        self.density.are_alike(rows)
            & self.type_low.are_alike(rows)
            & self.type_high.are_alike(rows)
    }

    /// Returns whether the chunk is stored as having only empty cells, wet or dry.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.density.uniform() == Some(0)
    }

    /// Returns the cell that fills the chunk, if the chunk is stored as having only one.
    #[inline]
    pub fn uniform(&self) -> Option<Cell> {
        Some(Cell::new(self.density.uniform()?, self.uniform_type()?))
    }

    /// Packs the chunk again, which frees the memory of rows that writes have left with one value.
    pub fn compact(&mut self) {
        *self = self.retyped(|type_id| type_id);
    }

    /// Frees only the spare capacity that writes kept for more rows, which is faster than [`Self::compact`].
    pub fn shrunk(mut self) -> Self {
        for plane in [&mut self.density, &mut self.type_low, &mut self.type_high] {
            plane.shrink();
        }
        self
    }

    /// Returns a copy of the chunk with each type id mapped. Air must stay air.
    pub fn retyped(&self, new_id: impl Fn(TypeId) -> TypeId) -> Self {
        let cells = Self::from_rows(|row| (self.densities(row), self.types(row).map(&new_id)));
        let Self { orientation, damage, data, .. } = self.clone();
        let mut retyped = Self { orientation, damage, data, ..cells };
        if self.has_liquid() {
            retyped.set_liquids(|row| {
                self.liquids(row).map(|it| Liquid::new(new_id(it.type_id()), it.level()))
            });
        }
        retyped
    }

    /// Builds a chunk from the densities and types that `row` gives. They must agree on what is solid.
    #[inline(always)]
    pub fn from_rows(mut row: impl FnMut(usize) -> ([u8; SIDE], [TypeId; SIDE])) -> Self {
        let mut builder = ChunkBuilder::default();
        for at in 0..ROWS {
            let (densities, types) = row(at);
            builder.add(at, densities, &types);
        }
        builder.finish().shrunk()
    }

    /// Returns the memory that the chunk takes, in bytes.
    pub fn bytes(&self) -> usize {
        let planes = [&self.density, &self.type_low, &self.type_high, &self.orientation];
        let cells: usize = planes.map(Plane::heap_bytes).iter().sum();
        size_of::<Self>()
            + cells
            + self.liquid.heap_bytes()
            + self.damage.weight()
            + self.data.weight()
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |row| {
            self.row_bytes(row) == other.row_bytes(row)
                && self.orientations(row) == other.orientations(row)
                && self.liquids(row) == other.liquids(row)
        };
        (0..ROWS).all(is_same) && self.damage == other.damage && self.data == other.data
    }
}

impl Hash for Chunk {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for row in 0..ROWS {
            for plane in [&self.density, &self.type_low, &self.type_high] {
                state.write(plane.row(row));
            }
            if !self.is_row_dry(row) {
                self.liquids(row).iter().filter(|it| it.is_wet()).for_each(|it| it.hash(state));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_chunk_follows_a_dense_one_through_random_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut dense = vec![([255; SIDE], [3; SIDE]); ROWS];
        let mut packed = Chunk::filled(Cell::full(3));
        for step in 0..3000 {
            let mut any_cell = || Cell::new(random.u8(..), random.u16(..));
            let cells = match step % 3 {
                0 => [any_cell(); SIDE],
                _ => array::from_fn(|_| any_cell()),
            };
            let (x, y, z) = (random.usize(..SIDE), random.usize(..SIDE), random.usize(..SIDE));
            let row = row_index(y, z);
            let (snapshot, before) = (packed.clone(), packed.row(row));
            packed.set_row(row, &cells);
            assert_eq!(snapshot.row(row), before);
            dense[row] = (cells.map(Cell::density), cells.map(Cell::type_id));
            let in_negative_space = IVec3::new(x as i32, y as i32, z as i32) - 64;
            assert_eq!(packed.get(in_negative_space), cells[x]);
            if step % 700 == 0 {
                packed.compact();
            }
        }
        for chunk in [packed, Chunk::from_rows(|row| dense[row])] {
            assert!((0..ROWS).all(|row| (chunk.densities(row), chunk.types(row)) == dense[row]));
        }
    }

    #[test]
    fn a_chunk_of_one_cell_takes_no_heap() {
        let mut chunk = Chunk::from_rows(|_| ([255; SIDE], [700; SIDE]));
        assert_eq!(chunk.bytes(), size_of::<Chunk>());
        chunk.set_row(5, &[Cell::EMPTY; SIDE]);
        assert_eq!(chunk.uniform_type(), None);
        chunk.set_row(5, &[Cell::full(700); SIDE]);
        chunk.compact();
        assert_eq!(chunk.uniform_type(), Some(700));
        assert_eq!(chunk.bytes(), size_of::<Chunk>());
    }
}
