//! The way for one kind of job to the workers, and back.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

use crate::backlog::Task;
use crate::{Finished, Job, Pool, Step, job, wait_while};

/// The bounds of a [`Queue`].
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The queue has room while its jobs that wait, run or are finished weigh less than this.
    pub weight: usize,
    /// No job at the queue's priority passes one of its own while this many bytes of results are uncollected.
    pub result_bytes: usize,
}

impl Limits {
    /// Returns limits on the jobs' weight alone.
    pub const fn weight(weight: usize) -> Self {
        Self { weight, result_bytes: usize::MAX }
    }
}

pub(crate) enum Destination {
    Workers { client: u64, priority: usize },
    IoThread,
}

/// Submits jobs of one type, and collects them when they have ended.
pub struct Queue<J> {
    pool: Arc<Pool>,
    destination: Destination,
    results: Arc<Results<J>>,
    max_weight: usize,
    /// The weight of the jobs that have been submitted and not collected.
    weight: usize,
}

struct Results<J> {
    finished: Mutex<VecDeque<Collected<J>>>,
    arrived: Condvar,
    bytes: AtomicUsize,
    max_bytes: usize,
}

struct Collected<J> {
    finished: Finished<J>,
    weight: usize,
    bytes: usize,
}

struct Submitted<J> {
    /// The job, which is taken out when it ends.
    job: Option<J>,
    weight: usize,
    results: Arc<Results<J>>,
}

impl<J: Job> Task for Submitted<J> {
    fn is_held_back(&self) -> bool {
        self.results.bytes.load(Relaxed) >= self.results.max_bytes
    }

    fn step(&mut self) -> Step {
        let Some(mut job) = self.job.take() else { return Step::Done };
        let Some(outcome) = job::step(&mut job) else {
            self.job = Some(job);
            return Step::More;
        };
        let bytes = job.result_bytes();
        self.results.bytes.fetch_add(bytes, Relaxed);
        let finished = Finished { job, outcome };
        self.results.finished.lock().push_back(Collected { finished, weight: self.weight, bytes });
        self.results.arrived.notify_all();
        Step::Done
    }
}

impl<J: Job> Queue<J> {
    pub(crate) fn new(pool: &Arc<Pool>, destination: Destination, limits: Limits) -> Self {
        let results = Arc::new(Results {
            finished: Mutex::default(),
            arrived: Condvar::new(),
            bytes: AtomicUsize::new(0),
            max_bytes: limits.result_bytes,
        });
        Self { pool: pool.clone(), destination, results, max_weight: limits.weight, weight: 0 }
    }

    /// Returns whether another job may be submitted.
    pub fn has_room(&self) -> bool {
        self.weight < self.max_weight
    }

    /// Changes [`Limits::weight`].
    pub fn set_max_weight(&mut self, weight: usize) {
        self.max_weight = weight;
    }

    /// Returns whether every job that was submitted has been collected.
    pub fn is_idle(&self) -> bool {
        self.weight == 0
    }

    /// Returns the memory of the finished jobs that wait to be collected.
    pub fn result_bytes(&self) -> usize {
        self.results.bytes.load(Relaxed)
    }

    /// Adds a job behind the others of its priority. Idle workers see it after [`crate::Scheduler::wake`].
    pub fn submit(&mut self, job: J) {
        let weight = job.weight().max(1);
        self.weight += weight;
        let task = Box::new(Submitted { job: Some(job), weight, results: self.results.clone() });
        match self.destination {
            Destination::Workers { client, priority } => {
                if let Some(client) = self.pool.lock().clients.get_mut(&client) {
                    client.backlog.push_back(priority, task);
                }
            }
            Destination::IoThread => self.pool.submit_blocking(self.id(), task),
        }
    }

    /// Returns the next job that has ended, if one has.
    pub fn collect(&mut self) -> Option<Finished<J>> {
        if self.is_idle() {
            return None;
        }
        let Collected { finished, weight, bytes } = self.results.finished.lock().pop_front()?;
        self.weight -= weight;
        self.results.bytes.fetch_sub(bytes, Relaxed);
        Some(finished)
    }

    /// Waits for the next job of a blocking queue to end, unless there is none. A job that the I/O thread
    /// has not reached is run here, so that the wait does not depend on other queues.
    pub fn wait(&mut self) -> Option<Finished<J>> {
        debug_assert!(matches!(self.destination, Destination::IoThread), "workers may be stopped");
        if self.is_idle() {
            return None;
        }
        let mut state = self.pool.lock();
        let own = state.blocking.iter().position(|(queue, _)| *queue == self.id());
        let unstarted = own.and_then(|at| state.blocking.remove(at));
        drop(state);
        if let Some((_, mut task)) = unstarted {
            while task.step() == Step::More {}
        }
        wait_while(&self.results.arrived, &mut self.results.finished.lock(), |it| it.is_empty());
        self.collect()
    }

    fn id(&self) -> usize {
        Arc::as_ptr(&self.results).addr()
    }
}
