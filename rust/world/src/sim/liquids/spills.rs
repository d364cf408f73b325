//! The cells that a source feeds and that are in no basin. A change far from them can put them in one.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_liquid::{ChunkStep, Searched};

/// The spills of each chunk, with where their searches have been.
#[derive(Default)]
pub struct Spills(BTreeMap<[i32; 3], (Vec<IVec3>, Searched)>);

impl Spills {
    /// Adds those that a step has found.
    pub fn add(&mut self, step: &ChunkStep) {
        if step.spills.is_empty() {
            return;
        }
        let (cells, searched) = self.0.entry(step.chunk.into()).or_default();
        cells.extend(&step.spills);
        cells.sort_unstable_by_key(IVec3::to_array);
        cells.dedup();
        searched.chunks = searched.chunks.union(step.searched.chunks);
        searched.met_unloaded |= step.searched.met_unloaded;
    }

    /// Takes out the spills whose searches pass a test.
    pub fn take(&mut self, test: impl Fn(&Searched) -> bool) -> Vec<IVec3> {
        let taken = self.0.extract_if(.., |_, (_, searched)| test(searched));
        taken.flat_map(|(_, (cells, _))| cells).collect()
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec3> {
        self.0.values().flat_map(|(cells, _)| cells).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
