//! The interface between a kind of edit and the code that all edits share.

use std::ops::Range;

use glam::IVec3;

use crate::chunk::{CellRow, LiquidRow};
use crate::simd::Level;
use crate::{CHUNK, Cell, CellBox, CellData, Chunk, Damage, Liquid, SIDE, TypeId, row_index};

/// One kind of edit: decides the new cells, a chunk at a time.
pub trait Operation {
    /// Returns false if no cell of a box can change, so that its chunk need not be loaded.
    fn may_change(&self, _cells: CellBox) -> bool {
        true
    }

    /// Adds the target's new rows to an empty patch. Rows that cannot change may be left out.
    fn stage(&self, level: Level, target: Target, patch: &mut Patch);

    /// Returns whether a damaged cell of the target loses its damage. A cell that becomes air always does.
    fn repairs(&self, at: IVec3, old: Cell, new: Cell) -> bool;

    /// Returns whether a cell of the target loses its data. A cell that changes type always does.
    fn clears_data(&self, _at: IVec3) -> bool {
        false
    }

    /// Returns whether the edit may give some cell an orientation other than upright.
    fn turns_cells(&self) -> bool {
        false
    }

    /// Sets the orientations that the edit gives to the target's run of cells in a staged row. Those
    /// that change type are upright already, and air will be.
    fn orient(&self, _start: IVec3, _run: &mut [u8]) {}

    /// Returns whether a liquid type among the edit's new cells stands for a source.
    fn may_pour(&self) -> bool {
        false
    }

    /// Returns whether [`Self::wet`] may give liquid to a dry cell.
    fn wets_cells(&self) -> bool {
        false
    }

    /// Sets the liquids that the edit gives to the target's run of cells in a staged row.
    fn wet(&self, _start: IVec3, _run: &mut [Liquid]) {}
}

/// The cells of one chunk that an edit may change.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The chunk before the edit.
    pub chunk: &'a Chunk,
    /// The chunk's first cell.
    pub origin: IVec3,
    /// The cells, measured from the origin. The box is not empty.
    pub local: CellBox,
}

impl Target<'_> {
    /// Returns the cells in world coordinates.
    pub fn cells(self) -> CellBox {
        self.local.seen_from(-self.origin)
    }

    /// Returns the cells' local coordinates along x, y and z.
    #[inline(always)]
    pub fn ranges(self) -> [Range<usize>; 3] {
        let min = self.local.min.as_usizevec3();
        let max = self.local.max.as_usizevec3();
        [min.x..max.x, min.y..max.y, min.z..max.z]
    }

    /// Returns the numbers of the rows that hold the cells, in order.
    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = usize> {
        let [_, ys, zs] = self.ranges();
        ys.flat_map(move |y| row_index(y, zs.start)..row_index(y, zs.end))
    }

    /// Returns the world coordinate of a cell of the chunk.
    #[inline(always)]
    pub fn cell_at(self, row: usize, x: usize) -> IVec3 {
        self.origin + IVec3::new(x as i32, row as i32 / CHUNK, (row % SIDE) as i32)
    }
}

/// What an edit is about to write to one chunk.
#[derive(Default)]
pub struct Patch {
    /// Whole rows with their numbers, in order. Cells outside the target are as they were.
    pub rows: Vec<(usize, CellRow)>,
    /// The rows of orientations that change, with their numbers, in order.
    pub orientations: Vec<(usize, [u8; SIDE])>,
    /// The rows into which sources are poured, in order, with each cell's type or air. Those cells stay as they are otherwise.
    pub poured: Vec<(usize, [TypeId; SIDE])>,
    /// The rows of liquids that change, with their numbers, in order.
    pub liquids: Vec<(usize, LiquidRow)>,
    /// New damage by cell number, in order. It takes the place of [`Operation::repairs`].
    pub damage: Vec<(usize, Damage)>,
    /// New data by cell number, in order. `None` removes a cell's data.
    pub data: Vec<(usize, Option<CellData>)>,
    /// A brush's working memory: the numbers of the rows that it covers, with their coverage.
    pub coverage: Vec<(usize, [u8; SIDE])>,
}

impl Patch {
    /// Adds a row as the chunk has it, and returns it for changing.
    #[inline(always)]
    pub fn open_row(&mut self, chunk: &Chunk, row: usize) -> &mut CellRow {
        // Pushing a finished row would copy it through the stack, where wide loads stall on narrow stores.
        let (_, cells) = self.rows.push_mut((row, CellRow::EMPTY));
        chunk.copy_cell_row(row, cells);
        cells
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.rows.clear();
        self.orientations.clear();
        self.poured.clear();
        self.liquids.clear();
        self.damage.clear();
    }
}
