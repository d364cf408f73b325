//! A model's cells, turned and placed in a world.

use glam::IVec3;
use quarry_voxel::{CellBox, Orientation, Symmetry};

use crate::Cells;

/// A view of a model's cells, reoriented and moved so that their box starts at a given cell.
pub struct OrientedCells<'a> {
    cells: &'a Cells,
    back: Symmetry,
    /// Where the model's cell (0, 0, 0) lands.
    origin: IVec3,
    /// The box of the reoriented cells.
    pub bounds: CellBox,
}

impl<'a> OrientedCells<'a> {
    /// Creates a view whose box starts at `from`.
    pub fn new(cells: &'a Cells, orientation: Orientation, from: IVec3) -> Self {
        let rotation = orientation.rotation();
        Self {
            cells,
            back: rotation.inverse(),
            origin: from.saturating_add(rotation.shift_for(cells.size())),
            bounds: CellBox::sized(from, rotation.apply(cells.size()).abs()),
        }
    }

    /// Returns the palette index at a cell of [`Self::bounds`].
    pub fn get(&self, cell: IVec3) -> u8 {
        self.cells.get(self.back.apply(cell - self.origin))
    }
}
