//! The ways to change cells. Each takes effect at once, wherever it is, loaded or not.

use glam::IVec3;
use quarry_voxel::{Brush, Cell, CellBox, TypeId};

use crate::{Change, Staged, World};

/// The most cells in the box around one brush.
pub const MAX_BRUSH_CELLS: u64 = 1 << 27;
/// The most cells in one bulk read or write.
pub const MAX_BULK_CELLS: u64 = 1 << 24;

/// A request for more cells than its limit.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("it spans {cells} cells, and the limit is {limit}")]
pub struct TooLarge {
    cells: u64,
    limit: u64,
}

impl TooLarge {
    /// Fails if there are more cells than the limit.
    pub fn check(cells: u64, limit: u64) -> Result<(), Self> {
        if cells <= limit { Ok(()) } else { Err(Self { cells, limit }) }
    }
}

impl<M: Staged> World<M> {
    /// Sets one cell.
    pub fn set_cell(&mut self, at: IVec3, cell: Cell) -> Change {
        self.write(CellBox::sized(at, IVec3::ONE), |_, _| cell)
    }

    /// Makes the cells of a box full of these types, or empty for air: x fastest, then z, then y.
    /// There must be a type for each cell.
    pub fn set_types(&mut self, from: IVec3, size: IVec3, types: &[TypeId]) -> Change {
        self.write(CellBox::sized(from, size), |at, _| {
            Cell::full(types[crate::queries::index_in(from, size, at)])
        })
    }

    /// Carves or fills.
    pub fn apply(&mut self, brush: &Brush) -> Result<Change, TooLarge> {
        let cells = brush.cells();
        TooLarge::check(cells.volume(), MAX_BRUSH_CELLS)?;
        // Under a very uneven scale, the ramp of a small shape can reach over far more cells.
        let reach = brush.reach().intersection(cells.grown(8));
        Ok(self.write(reach, |at, old| brush.apply(at, old)))
    }

    pub(crate) fn write(
        &mut self,
        cells: CellBox,
        paint: impl FnMut(IVec3, Cell) -> Cell,
    ) -> Change {
        let change = self.store.write(cells, &mut self.slots, paint);
        self.make_room();
        change
    }
}
