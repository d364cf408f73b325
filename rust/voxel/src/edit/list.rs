//! Scattered cells with every channel, and the edit that writes them. Simulations move blocks with it.

use glam::IVec3;

use super::patch::{Operation, Patch, Target};
use crate::simd::Level;
use crate::{Cell, CellBox, CellData, Damage, Orientation, SIDE, chunk_of, index_in_chunk};

/// Every channel of one cell.
#[derive(Clone, Debug, PartialEq)]
pub struct CellState {
    /// The density and type.
    pub cell: Cell,
    /// How the block is turned.
    pub orientation: Orientation,
    /// What strikes have done to the block.
    pub damage: Damage,
    /// What the game has attached to the cell.
    pub data: Option<CellData>,
}

impl From<Cell> for CellState {
    fn from(cell: Cell) -> Self {
        Self { cell, orientation: Orientation::UPRIGHT, damage: Damage::NONE, data: None }
    }
}

/// New states for different cells, by chunk and then in the order of a chunk's cells.
pub struct CellList(Vec<(IVec3, CellState)>);

impl CellList {
    /// Sorts the states of some cells, no two of which may be the same.
    pub fn new(mut cells: Vec<(IVec3, CellState)>) -> Self {
        cells.sort_by_cached_key(|&(at, _)| {
            let [x, y, z] = chunk_of(at).to_array().map(|it| u128::from(it as u32));
            x << 96 | y << 64 | z << 32 | index_in_chunk(at) as u128
        });
        Self(cells)
    }

    /// Returns each cell with its state.
    pub fn cells(&self) -> &[(IVec3, CellState)] {
        &self.0
    }

    /// Returns the part of the list in each chunk, with the box around its cells.
    pub(super) fn by_chunk(&self) -> impl Iterator<Item = (CellBox, ChunkList<'_>)> {
        self.0.chunk_by(|a, b| chunk_of(a.0) == chunk_of(b.0)).map(|part| {
            let min = part.iter().fold(IVec3::MAX, |min, (at, _)| min.min(*at));
            let last = part.iter().fold(IVec3::MIN, |last, (at, _)| last.max(*at));
            (CellBox::new(min, last + 1), ChunkList(part))
        })
    }
}

/// Sets some cells of one chunk.
pub(super) struct ChunkList<'a>(&'a [(IVec3, CellState)]);

impl Operation for ChunkList<'_> {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        let chunk = target.chunk;
        let editable = target.cells();
        for (at, state) in self.0.iter().filter(|(at, _)| editable.contains(*at)) {
            let index = index_in_chunk(*at);
            let cells = match patch.rows.last_mut() {
                Some((row, cells)) if *row == index / SIDE => cells,
                _ => patch.open_row(chunk, index / SIDE),
            };
            cells.set(index % SIDE, state.cell);
            if state.damage != chunk.damage_at(index) {
                patch.damage.push((index, state.damage));
            }
            if state.data.is_some() || chunk.data_at(index).is_some() {
                patch.data.push((index, state.data.clone()));
            }
        }
    }

    fn repairs(&self, _: IVec3, _: Cell, _: Cell) -> bool {
        false
    }

    fn turns_cells(&self) -> bool {
        self.0.iter().any(|(_, state)| state.orientation != Orientation::UPRIGHT)
    }

    fn orient(&self, start: IVec3, run: &mut [u8]) {
        let first = index_in_chunk(start);
        let from = self.0.partition_point(|(at, _)| index_in_chunk(*at) < first);
        for (at, state) in &self.0[from..] {
            let Some(orientation) = run.get_mut(index_in_chunk(*at) - first) else { break };
            *orientation = state.orientation.index();
        }
    }
}
