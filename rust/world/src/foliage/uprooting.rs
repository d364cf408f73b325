//! What edits do to instances: those whose ground has changed are removed, and no other moves.
//!
//! The changed cells are placed as they were and as they are, once for all the edits of a frame.

use glam::{IVec3, Vec3Swizzles};
use quarry_foliage::{Instance, InstanceKey, REACH};
use quarry_voxel::{CellBox, Change};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reader::ChunkReader;
use super::species::{Filters, Species};

/// By chunk, the box around the cells whose instances the edits so far may have changed.
#[derive(Default)]
pub struct EditedCells(pub FxHashMap<IVec3, CellBox>);

impl EditedCells {
    pub fn add(&mut self, change: &Change, world: CellBox) {
        for part in &change.chunks {
            let cells =
                change.cells.intersection(CellBox::of_chunk(part.chunk)).union(part.liquid.sources);
            if cells.is_empty() {
                continue;
            }
            let reached = CellBox::new(cells.min - REACH, cells.max + REACH).intersection(world);
            for chunk in reached.chunks().iter() {
                let known = self.0.entry(chunk).or_default();
                *known = known.union(reached.intersection(CellBox::of_chunk(chunk)));
            }
        }
    }
}

/// How the instances on a box within one chunk have changed, whatever their light and earlier removals.
pub struct Difference {
    /// The instances that have lost the ground that they stood on.
    pub uprooted: Vec<Instance>,
    /// The instances that the cells now have, and did not before.
    pub sprouted: Vec<InstanceKey>,
}

impl Difference {
    pub fn of(
        species: &Species,
        cells: CellBox,
        before: &ChunkReader,
        after: &ChunkReader,
    ) -> Self {
        let candidates = species.candidates(cells, after);
        let mut old = species.place(&candidates, cells, &Filters::default(), before);
        let new = species.place(&candidates, cells, &Filters::default(), after);
        if old == new {
            return Self { uprooted: Vec::new(), sprouted: Vec::new() };
        }
        let mut new = FxHashMap::from_iter(new.into_iter().map(|it| (it.key(), it)));
        old.retain(|instance| new.remove(&instance.key()) != Some(*instance));
        Self { uprooted: old, sprouted: new.into_keys().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.uprooted.is_empty() && self.sprouted.is_empty()
    }
}

/// Returns the instances that are to stay away after some differences: each that was uprooted, and its double on
/// the ground that the edit left above or below. Unless new ones `may_sprout`, that is all of those.
pub fn removals(differences: &[Difference], may_sprout: bool) -> Vec<InstanceKey> {
    let candidate = |(cell, number): InstanceKey| (cell.xz(), number);
    let mut keys =
        Vec::from_iter(differences.iter().flat_map(|it| &it.uprooted).map(Instance::key));
    let uprooted = FxHashSet::from_iter(keys.iter().copied().map(candidate));
    let sprouted = differences.iter().flat_map(|it| &it.sprouted);
    keys.extend(sprouted.filter(|&&key| !may_sprout || uprooted.contains(&candidate(key))));
    keys
}
