//! Writing the densities of a box of cells, and finding a type for the cells that an edit makes solid.

use glam::IVec3;

use super::patch::{Operation, Patch, Target};
use super::{ChunkAccess, EditContext, index_in};
use crate::simd::Level;
use crate::{AIR, Cell, CellBox, Form, TypeId, chunk_of};

pub struct SetDensities<'a> {
    pub cells: CellBox,
    pub densities: &'a [u8],
    /// The type of a cell that was air.
    pub new_type: TypeId,
}

impl Operation for SetDensities<'_> {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        let [xs, ..] = target.ranges();
        for row in target.rows() {
            let first = index_in(self.cells.min, self.cells.size(), target.cell_at(row, xs.start));
            let cells = patch.open_row(target.chunk, row);
            for (x, &density) in xs.clone().zip(&self.densities[first..]) {
                let type_id =
                    Some(cells.type_at(x)).filter(|&it| it != AIR).unwrap_or(self.new_type);
                cells.set(x, Cell::new(density, type_id));
            }
        }
    }

    fn repairs(&self, _: IVec3, old: Cell, new: Cell) -> bool {
        new.density() > old.density()
    }
}

/// Returns the type of the highest ground in or under the middle of a box, bedrock aside. With none, it is the catalog's first.
pub fn ground_type_in(
    cells: CellBox,
    chunks: &mut impl ChunkAccess,
    context: EditContext,
) -> TypeId {
    let EditContext { blocks, world, .. } = context;
    let is_ground = |&id: &TypeId| {
        id != AIR
            && blocks.form(id) == Form::Ground
            && !blocks.is_liquid(id)
            && Some(id) != blocks.bedrock()
    };
    let top =
        (cells.min + cells.size() / 2).with_y(cells.max.y - 1).clamp(world.min, world.max - 1);
    let column = (world.min.y..=top.y).rev().map(|y| top.with_y(y));
    let types = column.map(|cell| chunks.read(chunk_of(cell)).get(cell).type_id());
    let solid = || blocks.type_ids().find(|&id| id != AIR && !blocks.is_liquid(id));
    types.chain(blocks.type_ids()).find(is_ground).or_else(solid).unwrap_or(AIR)
}
