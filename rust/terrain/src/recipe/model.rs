//! A model that a scatter stage places, as a recipe keeps it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;
use quarry_voxel::CellBox;
use serde::{Deserialize, Serialize};

/// A small box of cells, whose types go by name. A world's file holds all of it, and so needs no
/// asset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScatterModel {
    size: [i32; 3],
    /// The type name for each palette index in use.
    pub types: BTreeMap<u8, String>,
    /// The cells as runs of a palette index and a count: x fastest, then z, then y. Index 0 is
    /// empty.
    runs: Arc<Vec<(u8, u32)>>,
}

/// Returns whether a cell with this palette index is part of the model.
fn is_filled(index: u8) -> bool {
    index != 0
}

impl ScatterModel {
    /// The longest side that a model may have, so that a chunk reads only its neighbours' sites.
    pub const MAX_SIDE: i32 = 64;

    /// Creates a model from the palette index of each cell in a box at the origin.
    pub fn new(size: IVec3, types: BTreeMap<u8, String>, index_at: impl Fn(IVec3) -> u8) -> Self {
        let indices: Vec<_> = CellBox::sized(IVec3::ZERO, size).iter().map(index_at).collect();
        let runs = indices.chunk_by(u8::eq).map(|run| (run[0], run.len() as u32));
        Self { size: size.into(), types, runs: Arc::new(runs.collect()) }
    }

    /// Returns the number of cells along each side.
    pub fn size(&self) -> IVec3 {
        self.size.into()
    }

    /// Returns each cell that is not empty, with its index.
    pub fn cells(&self) -> impl Iterator<Item = (IVec3, u8)> {
        let indices =
            self.runs.iter().flat_map(|&(index, count)| std::iter::repeat_n(index, count as usize));
        CellBox::sized(IVec3::ZERO, self.size())
            .iter()
            .zip(indices)
            .filter(|&(_, index)| is_filled(index))
    }

    pub(crate) fn is_valid(&self) -> bool {
        let count: u64 = self.runs.iter().map(|&(_, count)| u64::from(count)).sum();
        self.size.iter().all(|side| (0..=Self::MAX_SIDE).contains(side))
            && count == self.size().element_product() as u64
            && self
                .runs
                .iter()
                .all(|(index, _)| !is_filled(*index) || self.types.contains_key(index))
    }
}
