//! What an edit did.

use std::collections::BTreeMap;

use glam::IVec3;

use super::LiquidChange;
use crate::{CellBox, CellData, TypeId};

/// What one edit did to the cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// The smallest box around the cells that changed, if only in their orientation, damage or data. Liquids aside.
    pub cells: CellBox,
    /// The smallest box around the cells whose liquid changed.
    pub liquids: CellBox,
    /// By type, how many solid cells of that type were removed.
    pub removed: BTreeMap<TypeId, u64>,
    /// By type, how many solid cells of that type were added.
    pub added: BTreeMap<TypeId, u64>,
    /// The cell data that was removed or replaced, by cell.
    pub removed_data: Vec<(IVec3, CellData)>,
    /// Each chunk that was modified, once.
    pub chunks: Vec<ChunkChange>,
}

impl Change {
    /// Returns the smallest box around the cells that changed in any channel.
    pub fn bounds(&self) -> CellBox {
        self.cells.union(self.liquids)
    }
}

/// What one edit did to one chunk, by channel. Boxes are in world cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChunkChange {
    /// The chunk's coordinate.
    pub chunk: IVec3,
    /// The box around the cells whose sample of smooth ground changed. It is empty in the blocky style.
    pub ground: CellBox,
    /// The box around the cells that became a cube or a shape, stopped being one, became another, or turned.
    pub cubes: CellBox,
    /// Whether some cube's stage of cracks changed.
    pub cracks: bool,
    /// Row numbers, in order, each with a bit for the cells that changed and are solid before or after.
    /// Rows with no such cell are left out.
    pub solid_rows: Vec<(u16, u32)>,
    /// Each row that has cells whose orientation changed, with a bit for each of those.
    pub turned_rows: Vec<(u16, u32)>,
    /// What became of the liquids.
    pub liquid: LiquidChange,
}
