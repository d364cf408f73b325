//! Classifying cells a row at a time, at a cost that does not depend on their type ids.
//!
//! A catalog may have 65,535 types, which is too many for a lookup in SIMD registers, but a chunk has
//! few. So a mesher first lists the types of a class that occur in its cells, and then compares whole
//! rows with each of those.
//!
//! Listing them looks at few cells. The first cell of each type must differ from every cell before
//! it, so only the cells that differ from their neighbours before them on all three axes are looked up.

use fearless_simd::{mask16x32, prelude::*, u16x32};
use quarry_voxel::{AIR, BlockTable, Form, LodClass, SIDE, Transparency, TypeId};

/// The most types that a palette lists. With more, comparing a row with each type is slower than
/// looking up the types that the row has.
const CAPACITY: usize = 16;
/// A power of two that is above the number of rows in any mesher's input.
const QUEUE: usize = 2048;

/// A class of types, as the block table defines it. Air is in no palette, whatever its class.
#[derive(Clone, Copy)]
pub enum TypeClass {
    /// All but opaque cubes.
    SeeThrough,
    NonGround,
    /// The cubes of one transparency.
    Transparency(Transparency),
    Form(Form),
    Lod(LodClass),
}

impl TypeClass {
    #[inline(always)]
    fn contains(self, table: &BlockTable, type_id: TypeId) -> bool {
        match self {
            Self::SeeThrough => {
                table.transparency(type_id) != Transparency::Opaque || table.is_shaped(type_id)
            }
            Self::NonGround => table.form(type_id) != Form::Ground,
            Self::Transparency(transparency) => {
                table.transparency(type_id) == transparency && !table.is_shaped(type_id)
            }
            Self::Form(form) => table.form(type_id) == form,
            Self::Lod(class) => table.lod_class(type_id) == class,
        }
    }
}

/// Returns a mask of the cells that hold a block of any type, which is all but air.
#[inline(always)]
pub fn occupied<S: Simd>(types: u16x32<S>) -> mask16x32<S> {
    types.simd_ne(AIR)
}

/// The types of one class that occur in a mesher's input.
pub struct Palette<'a> {
    table: &'a BlockTable,
    class: TypeClass,
    types: [TypeId; CAPACITY],
    count: usize,
    /// Whether more types occur than fit, so that rows are looked up in the table instead.
    has_overflowed: bool,
}

impl<'a> Palette<'a> {
    /// Returns the palette of a class that no cell has.
    fn empty(table: &'a BlockTable, class: TypeClass) -> Self {
        Self { table, class, types: [AIR; CAPACITY], count: 0, has_overflowed: false }
    }

    /// Lists the types that are not ground in a cube of cells, `side` cells a side.
    #[inline(always)]
    pub fn non_ground<S: Simd>(
        simd: S,
        table: &'a BlockTable,
        cells: &[TypeId],
        side: usize,
    ) -> Self {
        if !table.has_non_ground() {
            return Self::empty(table, TypeClass::NonGround);
        }
        let mut firsts = FirstCells::new();
        for run in 0..cells.len().div_ceil(SIDE) {
            let start = (run * SIDE).min(cells.len() - SIDE);
            let types = u16x32::from_slice(simd, &cells[start..][..SIDE]);
            let mut may_be_first = occupied(types);
            if !may_be_first.any_true() {
                continue;
            }
            for step in [1, side, side * side] {
                if let Some(before) = start.checked_sub(step) {
                    may_be_first &=
                        types.simd_ne(u16x32::from_slice(simd, &cells[before..][..SIDE]));
                }
            }
            firsts.push(start, may_be_first.to_bitmask());
        }
        firsts.palette(table, TypeClass::NonGround, cells)
    }

    /// Returns the palette of a class that is a subset of this palette's class.
    pub fn narrowed(&self, class: TypeClass) -> Self {
        let mut narrowed =
            Self { has_overflowed: self.has_overflowed, ..Self::empty(self.table, class) };
        self.types[..self.count].iter().for_each(|&type_id| narrowed.offer(type_id));
        narrowed
    }

    /// Lists a type if it is of the class, and is not listed yet.
    #[inline(always)]
    fn offer(&mut self, type_id: TypeId) {
        if !self.class.contains(self.table, type_id) || self.types.contains(&type_id) {
            return;
        }
        if self.count == CAPACITY {
            self.has_overflowed = true;
        } else {
            self.types[self.count] = type_id;
            self.count += 1;
        }
    }

    /// Returns whether the input is known to have no cell of the class.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0 && !self.has_overflowed
    }

    /// Returns a mask of exactly the cells that are of the class, in a row of the input.
    #[inline(always)]
    pub fn members<S: Simd>(&self, row: u16x32<S>) -> mask16x32<S> {
        if self.has_overflowed {
            return mask16x32::from_bitmask(
                row.token(),
                self.look_up(row.token(), &row.to_array()),
            );
        }
        let mut members = mask16x32::splat(row.token(), false);
        for &type_id in self.types.iter().take(self.count) {
            members |= row.simd_eq(type_id);
        }
        members
    }

    /// Returns a bit for each cell of the class, by looking up each distinct type of a row.
    #[cold]
    #[inline(never)]
    fn look_up<S: Simd>(&self, simd: S, row: &[TypeId; SIDE]) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let types = u16x32::load_array_ref(simd, row);
                let mut pending = occupied(types).to_bitmask();
                let mut members = 0;
                while pending != 0 {
                    let type_id = row[pending.trailing_zeros() as usize];
                    let alike = types.simd_eq(type_id).to_bitmask();
                    members |= alike * u64::from(self.class.contains(self.table, type_id));
                    pending &= !alike;
                }
                members
            },
        )
    }
}

/// The cells that may be the first of their type, as a ring of runs of cells with a bit for each.
pub struct FirstCells {
    starts: [u16; QUEUE],
    bits: [u64; QUEUE],
    end: usize,
}

impl FirstCells {
    #[inline(always)]
    pub fn new() -> Self {
        Self { starts: [0; QUEUE], bits: [0; QUEUE], end: 0 }
    }

    /// Adds the cell at `start + x` for each set bit `x`. A run with none is dropped, without a branch.
    #[inline(always)]
    pub fn push(&mut self, start: usize, bits: u64) {
        self.starts[self.end % QUEUE] = start as u16;
        self.bits[self.end % QUEUE] = bits;
        self.end += usize::from(bits != 0);
    }

    /// Returns the palette of a class, given the cells that the runs index.
    #[inline(always)]
    pub fn palette<'a>(
        &mut self,
        table: &'a BlockTable,
        class: TypeClass,
        cells: &[TypeId],
    ) -> Palette<'a> {
        let mut palette = Palette::empty(table, class);
        // Each turn takes one cell from the run at the head of the ring, and puts the run back if it
        // has more. Unlike a loop over the bits of each run, that leaves no branch to mispredict.
        let mut head = 0;
        while head < self.end && !palette.has_overflowed {
            let start = usize::from(self.starts[head % QUEUE]);
            let bits = self.bits[head % QUEUE];
            self.push(start, bits & bits.wrapping_sub(1));
            palette.offer(cells[start + bits.trailing_zeros() as usize]);
            head += 1;
        }
        palette
    }
}

/// Finds the cells of a class in one row after another. Only a cell that differs from the one in the row before
/// is looked up, and each type once.
pub struct RowClassifier<S: Simd, F> {
    is_member: F,
    last: u16x32<S>,
    last_members: u32,
    all_members: u32,
}

impl<S: Simd, F: Fn(TypeId) -> bool> RowClassifier<S, F> {
    #[inline(always)]
    pub fn new(simd: S, is_member: F) -> Self {
        let last_members = if is_member(AIR) { u32::MAX } else { 0 };
        Self { is_member, last: u16x32::splat(simd, AIR), last_members, all_members: 0 }
    }

    /// Returns a bit for each cell of a row that is in the class.
    #[inline(always)]
    pub fn members(&mut self, ids: [TypeId; SIDE]) -> u32 {
        let types = u16x32::load_array(self.last.token(), ids);
        let mut pending = types.simd_ne(self.last).to_bitmask() as u32;
        self.last = types;
        self.last_members &= !pending;
        while pending != 0 {
            let type_id = ids[pending.trailing_zeros() as usize];
            let cells = types.simd_eq(type_id).to_bitmask() as u32;
            self.last_members |= cells * u32::from((self.is_member)(type_id));
            pending &= !cells;
        }
        self.all_members |= self.last_members;
        self.last_members
    }

    /// Returns whether any row so far had a cell in the class.
    pub fn has_found_any(&self) -> bool {
        self.all_members != 0
    }
}
