//! The queue of work on distant terrain, to the workers and back.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use quarry_mesh::far::FarMesh;

use super::Job;
use super::drawing::Drawing;
use crate::Staged;
use crate::lock;

/// The most work in it for each worker, in columns: about a tenth of a second.
const ROOM_PER_WORKER: usize = 384;

pub struct Lane<M> {
    jobs: Mutex<VecDeque<Job>>,
    results: Mutex<VecDeque<Job>>,
    /// Those that wait for a worker, and those that are made.
    drawings: [Mutex<VecDeque<Drawing<M>>>; 2],
    /// Of all jobs that have not been collected.
    weight: AtomicUsize,
    workers: AtomicUsize,
}

impl<M> Default for Lane<M> {
    fn default() -> Self {
        let (jobs, results, drawings, weight, workers) = Default::default();
        Self { jobs, results, drawings, weight, workers }
    }
}

impl<M: Staged> Lane<M> {
    pub fn set_workers(&self, count: usize) {
        self.workers.store(count, Relaxed);
    }

    pub fn has_room(&self) -> bool {
        self.weight.load(Relaxed) < ROOM_PER_WORKER * self.workers.load(Relaxed).clamp(1, 16)
    }

    pub fn submit(&self, job: Job) {
        self.weight.fetch_add(job.weight(), Relaxed);
        lock(&self.jobs).push_back(job);
    }

    /// How many jobs wait for a worker.
    pub fn waiting(&self) -> usize {
        lock(&self.jobs).len() + lock(&self.drawings[0]).len()
    }

    pub fn submit_drawing(&self, drawing: Drawing<M>) {
        lock(&self.drawings[0]).push_back(drawing);
    }

    pub fn collect_drawing(&self) -> Option<Drawing<M>> {
        lock(&self.drawings[1]).pop_front()
    }

    /// Meshes a tile or does one step of the first job, and returns whether there was either.
    pub fn work(&self, mesh: &mut FarMesh) -> bool {
        let drawing = lock(&self.drawings[0]).pop_front();
        if let Some(mut drawing) = drawing {
            drawing.make(mesh);
            lock(&self.drawings[1]).push_back(drawing);
            return true;
        }
        let Some(mut job) = lock(&self.jobs).pop_front() else { return false };
        if job.step() {
            lock(&self.results).push_back(job)
        } else {
            lock(&self.jobs).push_front(job)
        }
        true
    }

    pub fn collect(&self) -> Option<Job> {
        lock(&self.results)
            .pop_front()
            .inspect(|job| _ = self.weight.fetch_sub(job.weight(), Relaxed))
    }
}
