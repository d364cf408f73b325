//! Showing a client's edits before the server has answered, and putting right what it then says.
//!
//! The map holds the server's cells with the pending edits made on top. Both are worked out beside the map, and only
//! the difference is written, so a prediction that was right changes no cell and remeshes nothing.

use std::collections::VecDeque;

use glam::IVec3;
use quarry_voxel::{CellArray, Change, Chunk, ChunkAccess, Edit, EditContext, EditScratch};
use quarry_world::{Map, Staged, TooLarge, World};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Prediction {
    /// The edits that the server has not answered, oldest first.
    pending: VecDeque<Edit>,
    /// The number of the last that it has.
    answered: u32,
    /// The server's cells, for each chunk where the map may have others.
    confirmed: FxHashMap<IVec3, Chunk>,
    /// The chunks that may no longer be as they were generated.
    written: FxHashSet<IVec3>,
    is_outdated: bool,
    scratch: EditScratch,
}

impl Prediction {
    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// Returns the number that the next edit will have.
    pub fn next_sequence(&self) -> u32 {
        self.answered + self.pending.len() as u32 + 1
    }

    /// Returns the edit with a number, if it is pending.
    pub fn pending(&self, sequence: u32) -> Option<&Edit> {
        self.pending.get(sequence.checked_sub(self.answered + 1)? as usize)
    }

    /// Makes an edit, and keeps it until it is answered.
    pub fn make<M: Staged>(
        &mut self,
        edit: Edit,
        world: &mut World<M>,
    ) -> Result<Change, TooLarge> {
        world.map_mut().keep_journal(true);
        let outcome = world.apply(&edit);
        for (at, before) in world.map_mut().take_journal() {
            self.confirmed.entry(at).or_insert(before);
            self.written.insert(at);
        }
        world.map_mut().keep_journal(false);
        outcome.inspect(|_| self.pending.push_back(edit))
    }

    /// Drops the edits up to a number, and returns whether that was one of those pending.
    pub fn answer(&mut self, sequence: u32) -> bool {
        let is_pending = self.pending(sequence).is_some();
        if is_pending {
            self.pending.drain(..(sequence - self.answered) as usize);
            self.answered = sequence;
            self.is_outdated = true;
        }
        is_pending
    }

    pub fn is_as_generated(&self, at: IVec3) -> bool {
        !self.written.contains(&at)
    }

    /// Returns the server's cells of a chunk, for changing them.
    pub fn confirmed(&mut self, at: IVec3, map: &mut Map) -> &mut Chunk {
        self.is_outdated = true;
        self.written.insert(at);
        self.confirmed.entry(at).or_insert_with(|| map.chunk(at).clone())
    }

    /// Makes the pending edits again on the server's cells, and writes the outcome to the world. A chunk that
    /// `is_on_its_way` stays as it is until it comes.
    pub fn reconcile<M: Staged>(
        &mut self,
        world: &mut World<M>,
        is_on_its_way: impl Fn(IVec3, &Map) -> bool,
    ) -> Vec<Change> {
        if !std::mem::take(&mut self.is_outdated) {
            return Vec::new();
        }
        let map = world.map_mut();
        let blocks = map.shared_blocks();
        let context = EditContext { blocks: &blocks, style: map.style(), world: map.bounds() };
        let mut replay =
            Replay { map, confirmed: &mut self.confirmed, predicted: FxHashMap::default() };
        self.pending
            .iter()
            .for_each(|edit| _ = edit.apply(&mut replay, context, &mut self.scratch));
        let mut chunks = Vec::from_iter(replay.predicted);
        let predicted = FxHashSet::from_iter(chunks.iter().map(|(at, _)| *at));
        chunks.extend(self.confirmed.extract_if(|at, _| !predicted.contains(at)));
        chunks.retain(|(at, _)| !is_on_its_way(*at, world.map()));
        self.written.extend(predicted);
        let write = |(at, cells): (IVec3, Chunk)| {
            let array =
                CellArray::of_chunk(at, &cells, cells.difference(world.map_mut().chunk(at)));
            // It is too large only for cell data that both the server and a pending edit have added.
            world.apply(&Edit::SetCells(array)).ok().filter(|it| !it.bounds().is_empty())
        };
        chunks.into_iter().filter_map(write).collect()
    }
}

/// The server's cells, with edits made on top.
struct Replay<'a> {
    map: &'a mut Map,
    confirmed: &'a mut FxHashMap<IVec3, Chunk>,
    predicted: FxHashMap<IVec3, Chunk>,
}

impl ChunkAccess for Replay<'_> {
    fn read(&mut self, at: IVec3) -> &Chunk {
        self.predicted.get(&at).or(self.confirmed.get(&at)).unwrap_or_else(|| self.map.chunk(at))
    }

    fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk)) {
        let confirmed = self.confirmed.entry(at).or_insert_with(|| self.map.chunk(at).clone());
        change(self.predicted.entry(at).or_insert_with(|| confirmed.clone()));
    }
}
