//! The two queues of mesh jobs.

use std::collections::BTreeMap;
use std::time::Duration;

use quarry_jobs::{Finished, Limits, Queue, Scheduler};

use super::mesh_job::MeshJob;
use crate::geometry::Staged;
use crate::priority;

/// Workers take no job from a lane while this many bytes of its meshes wait to be shown.
const MAX_RESULT_BYTES: usize = 12 << 20;

/// Edits have a queue of their own, so that they pass everything that is streaming in.
#[derive(Clone, Copy)]
pub enum Lane {
    Edits,
    Streaming,
}

pub struct MeshDispatcher<M> {
    /// Indexed by lane.
    queues: [Queue<MeshJob<M>>; 2],
    /// How many uncollected jobs each lane has.
    counts: [usize; 2],
    /// How many uncollected jobs were first wanted at each time.
    in_flight: BTreeMap<Duration, usize>,
}

impl<M: Staged> MeshDispatcher<M> {
    pub fn new(jobs: &Scheduler) -> Self {
        // Each has room for a frame's worth of jobs for several workers.
        let queue = |priority, weight| {
            jobs.queue(priority, Limits { weight, result_bytes: MAX_RESULT_BYTES })
        };
        let queues = [queue(priority::URGENT, 256), queue(priority::STREAMING, 768)];
        Self { queues, counts: [0; 2], in_flight: BTreeMap::new() }
    }

    pub fn has_room(&self, lane: Lane) -> bool {
        self.queues[lane as usize].has_room()
    }

    /// Returns how many of a lane's jobs have not been collected.
    pub fn count(&self, lane: Lane) -> usize {
        self.counts[lane as usize]
    }

    pub fn is_idle(&self) -> bool {
        self.queues.iter().all(Queue::is_idle)
    }

    pub fn submit(&mut self, lane: Lane, job: MeshJob<M>) {
        *self.in_flight.entry(job.since).or_default() += 1;
        self.counts[lane as usize] += 1;
        self.queues[lane as usize].submit(job);
    }

    pub fn collect(&mut self, lane: Lane) -> Option<Finished<MeshJob<M>>> {
        let finished = self.queues[lane as usize].collect()?;
        self.counts[lane as usize] -= 1;
        match self.in_flight.get_mut(&finished.job.since) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = self.in_flight.remove(&finished.job.since),
        }
        Some(finished)
    }

    /// Returns when the oldest uncollected job was first wanted.
    pub fn oldest(&self) -> Option<Duration> {
        self.in_flight.keys().next().copied()
    }

    pub fn result_bytes(&self) -> usize {
        self.queues.iter().map(Queue::result_bytes).sum()
    }
}
