//! The chunks that one client has asked for, from its wish to the last byte.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::IVec3;
use quarry_jobs::{CancelSource, CancelToken, Job, Step};
use quarry_terrain::Generator;
use quarry_voxel::Chunk;
use quarry_world::{Map, SharedChunk};
use rustc_hash::FxHashMap;

use super::shared::SharedWorld;
use crate::message::ToClient;
use crate::patch::Patch;
use crate::wire;

const CHUNKS_IN_BATCH: usize = 16;
/// A batch leaves out the rest of its chunks once it has this many bytes.
const FULL_BATCH_BYTES: usize = 1 << 20;
/// The most chunks that are on their way to one client.
const MAX_CHUNKS: usize = 4 * CHUNKS_IN_BATCH;

#[derive(Default)]
pub struct Fetches {
    /// The chunks that it wants, and that no batch has. The last is next.
    pub wanted: Vec<IVec3>,
    /// The chunks of all batches, and whether each has changed since it was put in.
    in_batches: FxHashMap<IVec3, bool>,
    encoded: VecDeque<Batch>,
    /// Dropping this cancels the batches.
    cancel: CancelSource,
}

/// The job that finds how some chunks differ from what a client generates.
pub struct Batch {
    generator: Arc<Generator>,
    token: CancelToken,
    waiting: Vec<(IVec3, SharedChunk)>,
    /// The chunks that `bytes` has, as they are there.
    done: Vec<(IVec3, Chunk)>,
    /// Messages, which are compressed at the end.
    bytes: Vec<u8>,
}

impl Job for Batch {
    fn step(&mut self) -> Step {
        let Some((at, chunk)) = self.waiting.last().filter(|_| self.bytes.len() < FULL_BATCH_BYTES)
        else {
            self.bytes = wire::compress(&self.bytes);
            return Step::Done;
        };
        let patch = Patch::between(&self.generator.chunk(*at), chunk.cells());
        self.bytes.extend(wire::encode(&ToClient::Chunk { at: at.to_array(), patch }));
        self.done.push((*at, chunk.cells().clone()));
        self.waiting.pop();
        Step::More
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }
}

impl Batch {
    /// Returns the batch without its messages.
    pub fn emptied(self) -> Self {
        Self { bytes: Vec::new(), ..self }
    }

    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}

impl Fetches {
    /// Records that a chunk has changed, and returns whether it is on its way.
    pub fn note_change(&mut self, at: IVec3) -> bool {
        self.in_batches.get_mut(&at).map(|has_changed| *has_changed = true).is_some()
    }

    /// Starts batches of the wanted chunks that pass a test, as far as there is room.
    pub fn dispatch(
        &mut self,
        is_due: impl Fn(IVec3, &SharedWorld) -> bool,
        generator: &Arc<Generator>,
        shared: &mut SharedWorld,
        map: &mut Map,
    ) {
        while !self.wanted.is_empty() && self.in_batches.len() + CHUNKS_IN_BATCH <= MAX_CHUNKS {
            let mut waiting = Vec::new();
            while waiting.len() < CHUNKS_IN_BATCH
                && let Some(at) = self.wanted.pop()
            {
                if is_due(at, shared) && !self.in_batches.contains_key(&at) {
                    self.in_batches.insert(at, false);
                    let as_sent =
                        shared.as_sent(at).map(|cells| map.share_cells(at, cells.clone()));
                    waiting.insert(0, (at, as_sent.unwrap_or_else(|| map.share(at))));
                }
            }
            if !waiting.is_empty() {
                shared.submit(Batch {
                    generator: generator.clone(),
                    token: self.cancel.token(),
                    waiting,
                    done: Vec::new(),
                    bytes: Vec::new(),
                });
            }
        }
    }

    pub fn has_issued(&self, batch: &Batch) -> bool {
        self.cancel.issued(&batch.token)
    }

    /// Takes a batch that has ended. The client asks again for the chunks that it has left out.
    pub fn accept(&mut self, mut batch: Batch) {
        let failed = batch.done.extract_if(.., |_| batch.bytes.is_empty()).map(|(at, _)| at);
        for at in batch.waiting.drain(..).map(|(at, _)| at).chain(failed) {
            self.in_batches.remove(&at);
        }
        self.encoded.extend(Some(batch).filter(|it| !it.done.is_empty()));
    }

    pub fn next_to_send(&mut self) -> Option<Batch> {
        self.encoded.pop_front()
    }

    /// Ends a batch that has been sent. Returns each of its chunks, with the cells that were sent if those are out of date.
    pub fn finish(&mut self, batch: Batch) -> Vec<(IVec3, Option<Chunk>)> {
        let outcome =
            |(at, cells)| (at, (self.in_batches.remove(&at) == Some(true)).then_some(cells));
        batch.done.into_iter().map(outcome).collect()
    }
}
