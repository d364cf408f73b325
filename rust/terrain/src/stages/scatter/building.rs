//! Drawing a prefab, with the orientations, liquids and data of its cells.

use glam::IVec3;
use quarry_voxel::{
    AIR, Cell, CellArray, CellBox, Chunk, Orientation, Symmetry, TypeId, index_in, index_in_chunk,
    place_in_chunk,
};

use super::shapes::{Outline, foot_of, turned};
use crate::stages::Context;
use crate::{Prefab, RecipeError};

pub struct Building {
    cells: CellArray,
    /// Whether it takes only cells that are not solid, and leaves their liquid. It could not dry them for good.
    is_submerged: bool,
    /// For each number of quarter turns, what becomes of each orientation.
    orientations: [Vec<u8>; 4],
}

impl Building {
    pub fn new(
        prefab: &Prefab,
        is_submerged: bool,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let find = |name: &String| {
            context
                .catalog
                .find(name)
                .filter(|&id| id != AIR)
                .ok_or_else(|| RecipeError::UnknownType("a type of prefab", name.clone()))
        };
        let ids = [Ok(AIR)]
            .into_iter()
            .chain(prefab.types.iter().map(find))
            .collect::<Result<Vec<_>, _>>()?;
        let orientations = std::array::from_fn(|turns| {
            let is_turn = |rotation: Symmetry| {
                [IVec3::X, IVec3::Z].iter().all(|&it| rotation.apply(it) == turned(it, turns))
            };
            let turn = Orientation::all().find(|it| is_turn(it.rotation())).unwrap_or_default();
            Orientation::all().map(|own| turn.after(own).index()).collect()
        });
        Ok(Self { cells: prefab.cells(&ids), is_submerged, orientations })
    }

    pub fn has_liquid(&self) -> bool {
        self.cells.liquids.iter().any(|liquid| liquid.is_wet())
    }

    pub fn has_data(&self) -> bool {
        !self.cells.data.is_empty()
    }

    pub fn outline(&self, turns: usize) -> Outline {
        let CellArray { size, types, liquids, .. } = &self.cells;
        let whole = CellBox::sized(IVec3::ZERO, *size);
        let is_filled =
            |&(index, _): &(usize, IVec3)| types[index] != AIR || liquids[index].is_wet();
        let filled =
            Vec::from_iter(whole.iter().enumerate().filter(is_filled).map(|(_, cell)| cell));
        Outline::of_box(*size, whole, &filled, turns)
    }

    /// Returns each solid cell after some turns, from the ground cell, with its type.
    pub fn cells(&self, turns: usize) -> impl Iterator<Item = (IVec3, TypeId)> {
        let CellArray { size, types, .. } = &self.cells;
        let cells = CellBox::sized(IVec3::ZERO, *size)
            .iter()
            .map(move |it| turned(it - foot_of(*size), turns));
        cells.zip(types.iter().copied()).filter(|&(_, type_id)| type_id != AIR)
    }

    /// Draws the prefab over the cell `ground`, relative to the chunk's corner.
    pub fn draw(&self, ground: IVec3, turns: usize, cells: &mut Chunk) {
        let CellArray { size, skips_air, .. } = self.cells;
        let corners =
            [IVec3::ZERO, size - 1].map(|cell| turned(cell - foot_of(size), turns) + ground);
        let placed = CellBox::new(corners[0].min(corners[1]), corners[0].max(corners[1]) + 1);
        let own = placed.intersection(CellBox::of_chunk(IVec3::ZERO));
        for first in own.rows() {
            let (row, _) = place_in_chunk(first);
            let mut blocks = cells.row(row);
            let mut orientations = *cells.orientations(row);
            let mut liquids = cells.liquids(row);
            for at in (own.min.x..own.max.x).map(|x| first.with_x(x)) {
                let x = at.x as usize;
                let index = index_in(
                    IVec3::ZERO,
                    size,
                    turned(at - ground, (4 - turns) % 4) + foot_of(size),
                );
                let block = Cell::new(self.cells.densities[index], self.cells.types[index]);
                let liquid = self.cells.liquids[index];
                let is_skipped = match self.is_submerged {
                    true => !block.is_solid() || blocks[x].is_solid(),
                    false => skips_air && !block.is_solid() && !liquid.is_wet(),
                };
                if is_skipped {
                    continue;
                }
                blocks[x] = block;
                orientations[x] = if block.is_solid() {
                    self.orientations[turns][usize::from(self.cells.orientations[index])]
                } else {
                    0
                };
                liquids[x] = if self.is_submerged { liquids[x] } else { liquid };
                let data = self.cells.data.get(&index);
                if data.is_some() || cells.has_data() {
                    cells.set_data(index_in_chunk(at), data.cloned());
                }
            }
            cells.set_row(row, &blocks);
            cells.set_row_channels(row, orientations, liquids);
        }
    }
}
