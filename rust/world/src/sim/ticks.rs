//! Random ticks: telling the game of a few blocks in each frame, so that crops can grow.
//!
//! The blocks that tick are listed once for each chunk in range, and edits keep the lists current. A
//! frame then skips through the lists by random gaps, so its cost follows the ticks and not the cells.

use std::collections::{BTreeMap, VecDeque};

use glam::IVec3;
use quarry_voxel::{Bits, BlockTable, CHUNK, Chunk, ROWS, SIDE, TypeId, cell_in_chunk};
use rustc_hash::{FxHashMap, FxHashSet};

use super::SimulationStep;
use super::range::{Range, RangeKey};
use crate::map::{ChangeSet, Map};

/// The most ticks that a frame has on average, however short the interval.
const MAX_TICKS: f64 = 16_384.0;
/// The most chunks that a frame tries to list. It stops at the first that has more than one type.
const MAX_TRIES: usize = 32;

#[derive(Default)]
pub struct RandomTicks {
    key: RangeKey,
    /// The chunks in range that are still to be listed, nearest first.
    unlisted: VecDeque<IVec3>,
    /// The chunks in range that have been listed, whether or not any of their blocks tick.
    listed: FxHashSet<IVec3>,
    /// The blocks that tick, in the listed chunks that have had any.
    lists: FxHashMap<IVec3, TickList>,
    random: fastrand::Rng,
}

/// The blocks of one chunk that tick.
#[derive(Default)]
struct TickList {
    cells: Bits,
    /// How many there are in each layer.
    counts: [u32; SIDE],
}

impl TickList {
    fn set_row(&mut self, row: usize, cells: u32) {
        let old = std::mem::replace(&mut self.cells.0[row], cells);
        self.counts[row / SIDE] = self.counts[row / SIDE] + cells.count_ones() - old.count_ones();
    }

    fn count(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// Returns the number in its chunk of the block that has `rank` others before it.
    fn nth(&self, mut rank: u32) -> usize {
        let mut holds = |count: u32| rank.checked_sub(count).map(|rest| rank = rest).is_none();
        let layer = self.counts.iter().position(|&count| holds(count)).expect("it is listed");
        let rows = &self.cells.0[layer * SIDE..];
        let z = rows.iter().position(|row| holds(row.count_ones())).expect("it is listed");
        let bits = (0..rank).fold(rows[z], |bits, _| bits & (bits - 1));
        (layer * SIDE + z) * SIDE + bits.trailing_zeros() as usize
    }
}

impl RandomTicks {
    pub fn on_change(&mut self, changes: &ChangeSet, map: &mut Map) {
        if changes.is_global() {
            *self = Self::default();
        }
        for change in &changes.change.chunks {
            if self.listed.contains(&change.chunk) {
                let chunk = map.share(change.chunk);
                let rows = change.solid_rows.iter().map(|&(row, _)| usize::from(row));
                self.list_rows(change.chunk, chunk.cells(), rows, map.blocks());
            }
        }
    }

    /// Returns the blocks in range that get a tick in a step, by type.
    pub fn advance(
        &mut self,
        step: SimulationStep,
        range: &Range,
        map: &Map,
    ) -> BTreeMap<TypeId, Vec<IVec3>> {
        let mut ticked = BTreeMap::<_, Vec<_>>::new();
        if !map.blocks().has_ticking_types() || step.tick_interval == 0.0 || step.seconds == 0.0 {
            return ticked;
        }
        self.follow(range.key(), map);
        self.list_next_chunk(map);

        let total: f64 = self.lists.values().map(|list| f64::from(list.count())).sum();
        let chance = (step.seconds / step.tick_interval).min(MAX_TICKS / total).min(1.0);
        // The blocks that are passed over between two ticks follow a geometric distribution.
        let mut gap = || ((1.0 - self.random.f64()).ln() / (-chance).ln_1p()) as u64;
        let mut rank = gap();
        for (&at, list) in &self.lists {
            let count = u64::from(list.count());
            while rank < count {
                let cell = at * CHUNK + cell_in_chunk(list.nth(rank as u32));
                let is_due = range.contains(cell) && map.bounds().contains(cell);
                if let Some(chunk) = map.loaded_chunk(at).filter(|_| is_due) {
                    ticked.entry(chunk.get(cell).type_id()).or_default().push(cell);
                }
                rank = rank.saturating_add(gap()).saturating_add(1);
            }
            rank -= count;
        }
        ticked
    }

    /// Forgets the chunks that have left the range, and queues those that have entered it.
    fn follow(&mut self, key: RangeKey, map: &Map) {
        if key == self.key {
            return;
        }
        self.key = key;
        let mut chunks = Vec::from_iter(self.key.chunks(map.bounds()));
        chunks.sort_by_key(|&(_, distance)| distance);
        let mut wanted = FxHashSet::default();
        let is_new = |at: &IVec3| wanted.insert(*at) && !self.listed.contains(at);
        self.unlisted = chunks.into_iter().map(|(at, _)| at).filter(is_new).collect();
        self.listed.retain(|at| wanted.contains(at));
        self.lists.retain(|at, _| wanted.contains(at));
    }

    fn list_next_chunk(&mut self, map: &Map) {
        for _ in 0..MAX_TRIES.min(self.unlisted.len()) {
            let Some(at) = self.unlisted.pop_front() else { return };
            let Some(chunk) = map.loaded_chunk(at) else {
                self.unlisted.push_back(at);
                continue;
            };
            self.listed.insert(at);
            if chunk.uniform_type().is_none_or(|type_id| map.blocks().has_random_ticks(type_id)) {
                return self.list_rows(at, chunk, 0..ROWS, map.blocks());
            }
        }
    }

    fn list_rows(
        &mut self,
        at: IVec3,
        chunk: &Chunk,
        rows: impl Iterator<Item = usize>,
        blocks: &BlockTable,
    ) {
        let mut list = self.lists.remove(&at);
        for row in rows {
            let cells = chunk.matching(row, |type_id| blocks.has_random_ticks(type_id));
            if cells != 0 || list.is_some() {
                list.get_or_insert_default().set_row(row, cells);
            }
        }
        self.lists.extend(list.map(|list| (at, list)));
    }
}
