//! In debug builds, idle workers remesh clean chunks near recent edits. A mesh that comes out different
//! depends on a cell whose change did not invalidate it, which is a bug.

use std::collections::VecDeque;

use glam::IVec3;
use quarry_jobs::{Job, Limits, Queue, Scheduler, Step};
use quarry_voxel::{CHUNK, CellBox};

use crate::geometry::{HASHES_MESHES, Layer, MeshLight, MeshOptions, MeshSummary, WorkerScratch};
use crate::map::ChunkSnapshot;
use crate::priority;

/// How many cells from an edit chunks are audited: far more than any mesher reads.
const REACH: i32 = CHUNK / 4;
/// Past this many waiting chunks, those of older edits are forgotten.
const MAX_WAITING: usize = 128;

struct AuditJob {
    cells: ChunkSnapshot,
    options: MeshOptions,
    light: Option<MeshLight>,
    shown: [MeshSummary; Layer::COUNT],
    differs: bool,
}

impl Job for AuditJob {
    fn step(&mut self) -> Step {
        let rebuilt = WorkerScratch::with(|it| {
            it.mesh(&self.cells, self.options, self.light.as_ref()).views.map(MeshSummary::of)
        });
        self.differs = rebuilt != self.shown;
        Step::Done
    }
}

/// The chunks that wait for an audit, one at a time.
pub struct AuditQueue {
    waiting: VecDeque<IVec3>,
    jobs: Queue<AuditJob>,
}

impl AuditQueue {
    pub fn new(jobs: &Scheduler) -> Self {
        Self { waiting: VecDeque::new(), jobs: jobs.queue(priority::STREAMING, Limits::weight(1)) }
    }

    pub fn add_around(&mut self, edited: CellBox) {
        if !HASHES_MESHES {
            return;
        }
        for chunk in edited.grown(REACH).chunks().iter().take(MAX_WAITING) {
            if !self.waiting.contains(&chunk) {
                self.waiting.push_front(chunk);
            }
        }
        self.waiting.truncate(MAX_WAITING);
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.jobs.is_idle()
    }

    /// Returns the next chunk to audit, unless an audit is running.
    pub fn pop(&mut self) -> Option<IVec3> {
        self.waiting.pop_back_if(|_| self.jobs.has_room())
    }

    pub fn submit(
        &mut self,
        cells: ChunkSnapshot,
        options: MeshOptions,
        light: Option<MeshLight>,
        shown: [MeshSummary; Layer::COUNT],
    ) {
        self.jobs.submit(AuditJob { cells, options, light, shown, differs: false });
    }

    /// Returns a message if an audit has just failed.
    pub fn collect(&mut self) -> Option<String> {
        let finished = self.jobs.collect()?;
        let chunk = finished.job.cells.center().coordinate();
        let stale = || format!("chunk {chunk} counts as clean, and its mesh is out of date");
        finished.outcome.failure("an audit").or_else(|| finished.job.differs.then(stale))
    }
}
