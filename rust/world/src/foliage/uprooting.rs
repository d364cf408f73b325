//! What edits do to instances: those whose ground has changed are removed, and no other moves.
//!
//! The changed cells are placed as they were and as they are, once for all the edits of a frame.

use glam::{IVec3, Vec3Swizzles};
use quarry_foliage::{Instance, InstanceKey, REACH};
use quarry_voxel::{CellBox, Change};
use rustc_hash::FxHashMap;

use super::placer::{Filters, Placer};
use super::reader::ChunkReader;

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
    pub fn of(placer: &Placer, cells: CellBox, before: &ChunkReader, after: &ChunkReader) -> Self {
        let candidates = placer.candidates(cells, after);
        let mut old = placer.place(&candidates, cells, &Filters::default(), before);
        let new = placer.place(&candidates, cells, &Filters::default(), after);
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

/// Returns the instances that are to stay away after some differences: each that was uprooted, and the same
/// candidate in the hole that was dug there. Unless new ones `may_sprout`, no other new one is to show either.
pub fn removals(differences: &[Difference], may_sprout: bool) -> Vec<InstanceKey> {
    let candidate = |(cell, number): InstanceKey| (cell.xz(), number);
    let mut keys =
        Vec::from_iter(differences.iter().flat_map(|it| &it.uprooted).map(Instance::key));
    let heights = FxHashMap::from_iter(keys.iter().map(|&key| (candidate(key), key.0.y)));
    let is_in_hole = |key: InstanceKey| heights.get(&candidate(key)).is_some_and(|&y| key.0.y <= y);
    let sprouted = differences.iter().flat_map(|it| &it.sprouted);
    keys.extend(sprouted.filter(|&&key| !may_sprout || is_in_hole(key)));
    keys
}
