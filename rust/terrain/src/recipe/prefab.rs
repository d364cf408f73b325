//! A prefab that a scatter stage builds, as a recipe keeps it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::{AIR, Cell, CellArray, Liquid, Orientation, TypeId};
use serde::{Deserialize, Serialize};

use super::ScatterModel;

/// A box of cells with every channel but damage, whose types go by name. A world's file holds all of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prefab {
    size: [i32; 3],
    /// Whether the prefab's air clears the ground.
    pub paste_air: bool,
    /// The names of the types, whose ids count from 1.
    pub types: Vec<String>,
    /// The cells as runs of a block and a count: x fastest, then z, then y.
    runs: Arc<Vec<(Block, u32)>>,
    /// The data of the cells that have any, by index.
    data: BTreeMap<usize, Vec<u8>>,
}

/// A density, a type, an orientation, and a liquid's type and level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Block(u8, TypeId, u8, TypeId, u8);

impl Prefab {
    /// Creates a prefab from cells whose types are numbered as in `types`.
    pub fn new(cells: &CellArray, types: Vec<String>) -> Self {
        let block = |index: usize| {
            let liquid = cells.liquids.get(index).copied().unwrap_or_default();
            let orientation = cells.orientations.get(index).copied().unwrap_or_default();
            Block(
                cells.densities[index],
                cells.types[index],
                orientation,
                liquid.type_id(),
                liquid.level(),
            )
        };
        let blocks = Vec::from_iter((0..cells.types.len()).map(block));
        let runs = blocks.chunk_by(Block::eq).map(|run| (run[0], run.len() as u32));
        Self {
            size: cells.size.into(),
            paste_air: !cells.skips_air,
            types,
            runs: Arc::new(runs.collect()),
            data: cells.data.iter().map(|(&index, data)| (index, data.to_vec())).collect(),
        }
    }

    pub(crate) fn size(&self) -> IVec3 {
        self.size.into()
    }

    /// Returns the cells of a valid prefab, in which each type is `ids[type]`.
    pub fn cells(&self, ids: &[TypeId]) -> CellArray {
        let mut cells =
            CellArray { size: self.size.into(), skips_air: !self.paste_air, ..Default::default() };
        for &(Block(density, type_id, orientation, liquid, level), count) in self.runs.iter() {
            let length = cells.types.len() + count as usize;
            cells.densities.resize(length, density);
            cells.types.resize(length, ids[usize::from(type_id)]);
            cells.orientations.resize(length, orientation);
            cells.liquids.resize(length, Liquid::new(ids[usize::from(liquid)], level));
        }
        cells.data =
            self.data.iter().map(|(&index, data)| (index, data.as_slice().into())).collect();
        cells
    }

    /// Returns about the most bytes that the prefab takes in a world's file.
    pub(crate) fn stored_bytes(&self) -> usize {
        32 * self.runs.len() + self.data.values().map(|data| 4 * data.len() + 16).sum::<usize>()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_valid =
            |&(Block(density, type_id, orientation, liquid, level), _): &(Block, u32)| {
                let cell = Cell::new(density, type_id);
                (cell.density(), cell.type_id()) == (density, type_id)
                    && usize::from(type_id.max(liquid)) <= self.types.len()
                    && Orientation::new(orientation)
                        .is_some_and(|_| type_id != AIR || orientation == 0)
                    && level <= Liquid::SOURCE
            };
        let count: u64 = self.runs.iter().map(|&(_, count)| u64::from(count)).sum();
        self.size.iter().all(|side| (1..=ScatterModel::MAX_SIDE).contains(side))
            && count == IVec3::from(self.size).element_product() as u64
            && self.runs.iter().all(is_valid)
            && self.data.keys().all(|&index| (index as u64) < count)
    }
}
