//! Making and changing a chunk a row at a time, as the generator does.

use std::cell::Cell as Slot;

use super::{Chunk, LiquidChannel, SparseChannel};
use crate::plane::{Plane, PlaneBuilder, Rows};
use crate::{Cell, SIDE, TypeId, row_index};

/// Write access to a chunk's types, a row at a time.
pub struct TypeEditor<'a> {
    pub(super) low: &'a mut Rows,
    pub(super) high: &'a mut Plane,
}

impl TypeEditor<'_> {
    /// Returns the types of one row.
    #[inline(always)]
    pub fn get(&self, row: usize) -> [TypeId; SIDE] {
        join(self.low.row(row), self.high.row(row))
    }

    /// Replaces the types of one row.
    #[inline(always)]
    pub fn set(&mut self, row: usize, types: &[TypeId; SIDE]) {
        self.low.set_row(row, byte_of(types, 0));
        self.high.set_row(row, byte_of(types, 8));
    }
}

/// Write access to a chunk's densities and types, a row at a time.
pub struct Editor<'a> {
    pub(super) densities: &'a mut Rows,
    pub(super) types: TypeEditor<'a>,
}

impl Editor<'_> {
    /// Returns whether the 4 x 4 rows from this y and z on are stored as empty.
    #[inline(always)]
    pub fn is_block_empty(&self, y: usize, z: usize) -> bool {
        (y..y + 4).fold(true, |is_empty, y| is_empty & self.densities.are_zero(row_index(y, z)))
    }

    /// Returns the densities and types of one row.
    #[inline(always)]
    pub fn get(&self, row: usize) -> ([u8; SIDE], [TypeId; SIDE]) {
        (*self.densities.row(row), self.types.get(row))
    }

    /// Replaces the densities and types of one row.
    #[inline(always)]
    pub fn set(&mut self, row: usize, densities: [u8; SIDE], types: &[TypeId; SIDE]) {
        self.densities.set_row(row, densities);
        self.types.set(row, types);
    }
}

/// Builds a chunk a row at a time. Each row is added at most once, in any order, with types that are
/// air exactly where its densities are not solid. Rows that are not added are empty.
pub struct ChunkBuilder(Box<[PlaneBuilder; 3]>);

thread_local! {
    /// The last builder's memory, which is too large to clear for each chunk.
    static SPARE: Slot<Option<Box<[PlaneBuilder; 3]>>> = const { Slot::new(None) };
}

impl Default for ChunkBuilder {
    fn default() -> Self {
        Self(SPARE.take().unwrap_or_else(|| Box::new([const { PlaneBuilder::new() }; 3])))
    }
}

impl ChunkBuilder {
    /// Lends this thread's spare plane builder, which must be left with no rows.
    pub(super) fn with_plane_builder(build: impl FnOnce(&mut PlaneBuilder)) {
        let mut builders = Self::default().0;
        build(&mut builders[0]);
        SPARE.set(Some(builders));
    }

    /// Adds a row.
    #[inline(always)]
    pub fn add(&mut self, row: usize, densities: [u8; SIDE], types: &[TypeId; SIDE]) {
        self.0[0].add(row, densities);
        self.add_types(row, types);
    }

    /// Adds a row of one cell.
    #[inline(always)]
    pub fn add_uniform(&mut self, row: usize, cell: Cell) {
        let [low, high] = cell.type_id().to_le_bytes();
        for (plane, value) in self.0.iter_mut().zip([cell.density(), low, high]) {
            plane.add_plain(row, value);
        }
    }

    /// Adds a row whose cells are all full.
    #[inline(always)]
    pub fn add_full(&mut self, row: usize, types: &[TypeId; SIDE]) {
        self.0[0].add_plain(row, u8::MAX);
        self.add_types(row, types);
    }

    #[inline(always)]
    fn add_types(&mut self, row: usize, types: &[TypeId; SIDE]) {
        self.0[1].add(row, byte_of(types, 0));
        let high = byte_of(types, 8);
        if high != [0; SIDE] {
            self.0[2].add(row, high);
        }
    }

    /// Returns the chunk that has been built.
    #[inline(always)]
    pub fn finish(mut self) -> Chunk {
        let [density, low, high] = &mut *self.0;
        let chunk = Chunk {
            density: density.finish(),
            type_low: low.finish(),
            type_high: high.finish(),
            orientation: Plane::Uniform(0),
            liquid: LiquidChannel::DRY,
            damage: SparseChannel::EMPTY,
            data: SparseChannel::EMPTY,
        };
        SPARE.set(Some(self.0));
        chunk
    }
}

/// Returns one byte of each type: the low one for a shift of 0, and the high one for 8.
#[inline(always)]
pub fn byte_of(types: &[TypeId; SIDE], shift: u32) -> [u8; SIDE] {
    let mut bytes = [0; SIDE];
    for x in 0..SIDE {
        bytes[x] = (types[x] >> shift) as u8;
    }
    bytes
}

/// Returns the types that have these low and high bytes.
#[inline(always)]
pub fn join(low: &[u8; SIDE], high: &[u8; SIDE]) -> [TypeId; SIDE] {
    let mut types = [0; SIDE];
    for x in 0..SIDE {
        types[x] = TypeId::from(low[x]) | TypeId::from(high[x]) << 8;
    }
    types
}
