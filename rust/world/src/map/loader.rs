//! The jobs that load or generate cells ahead of their use.

use quarry_jobs::{Job, Limits, Queue, Scheduler, Step};

use super::SharedChunk;
use crate::priority;

/// The most unfinished jobs at streaming priority: a frame's worth for several workers.
const MAX_STREAMING_JOBS: usize = 768;
const MAX_URGENT_JOBS: usize = 256;
/// How many chunks a job loads before more urgent jobs get a turn: one chunk's neighbourhood.
const CHUNKS_PER_STEP: usize = 27;

struct LoadJob {
    chunks: std::vec::IntoIter<SharedChunk>,
    /// An urgent job loads even the chunks that the cache has dropped since, as someone has a handle on them.
    is_urgent: bool,
}

impl Job for LoadJob {
    fn step(&mut self) -> Step {
        for chunk in self.chunks.by_ref().take(CHUNKS_PER_STEP) {
            if self.is_urgent || chunk.is_requested() {
                chunk.load_if_idle();
            }
        }
        if self.chunks.len() == 0 { Step::Done } else { Step::More }
    }
}

pub struct Loader {
    streaming: Queue<LoadJob>,
    urgent: Queue<LoadJob>,
}

impl Loader {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            streaming: jobs.queue(priority::STREAMING, Limits::weight(MAX_STREAMING_JOBS)),
            urgent: jobs.queue(priority::URGENT, Limits::weight(MAX_URGENT_JOBS)),
        }
    }

    pub fn has_room(&self) -> bool {
        self.streaming.has_room()
    }

    pub fn is_idle(&self) -> bool {
        self.streaming.is_idle() && self.urgent.is_idle()
    }

    /// Queues one job for the chunks that are neither loaded nor queued already.
    pub fn load_ahead<'a>(&mut self, chunks: impl Iterator<Item = &'a SharedChunk>) {
        let missing = Vec::from_iter(chunks.filter(|chunk| chunk.request()).cloned());
        if !missing.is_empty() {
            self.streaming.submit(LoadJob { chunks: missing.into_iter(), is_urgent: false });
        }
    }

    /// Queues an urgent job for the chunks that are not loaded, and returns those, if there is room.
    pub fn load_urgently(
        &mut self,
        chunks: impl Iterator<Item = SharedChunk>,
    ) -> Option<Vec<SharedChunk>> {
        self.urgent.has_room().then(|| {
            let missing = Vec::from_iter(chunks.filter(|chunk| chunk.loaded().is_none()));
            if !missing.is_empty() {
                self.urgent
                    .submit(LoadJob { chunks: missing.clone().into_iter(), is_urgent: true });
            }
            missing
        })
    }

    /// Collects the finished jobs, and returns a message for each that panicked.
    pub fn collect(&mut self) -> Vec<String> {
        let finished =
            std::iter::from_fn(|| self.urgent.collect().or_else(|| self.streaming.collect()));
        finished.filter_map(|it| it.outcome.failure("loading cells")).collect()
    }
}
