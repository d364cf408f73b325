//! One world's share of a pool.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use crate::backlog::Backlog;
use crate::pool::Client;
use crate::queue::Destination;
use crate::{Job, Limits, Pool, Priority, Queue};

/// Runs the jobs of its queues on a bounded share of a [`Pool`]'s workers. Dropping it waits for the
/// steps that are running, and drops the jobs that have not started.
pub struct Scheduler {
    pool: Arc<Pool>,
    id: u64,
    threads: usize,
}

impl Scheduler {
    /// Returns a scheduler in inline mode, with these priorities from the most urgent down.
    pub fn new(pool: &Arc<Pool>, priorities: &[Priority]) -> Self {
        let backlog = Backlog::new(priorities);
        let mut state = pool.lock();
        let id = state.next_client;
        state.next_client += 1;
        state.clients.insert(id, Client { backlog, share: 0, running: 0, used: Duration::ZERO });
        Self { pool: pool.clone(), id, threads: 0 }
    }

    /// Returns a new queue whose jobs run at one of the scheduler's priorities, by its index.
    pub fn queue<J: Job>(&self, priority: usize, limits: Limits) -> Queue<J> {
        Queue::new(&self.pool, Destination::Workers { client: self.id, priority }, limits)
    }

    /// Returns a new queue for jobs that mostly wait for the disk. They start at once on the pool's I/O
    /// thread, whatever the scheduler's share, and hold up no worker.
    pub fn blocking_queue<J: Job>(&self, limits: Limits) -> Queue<J> {
        Queue::new(&self.pool, Destination::IoThread, limits)
    }

    /// Returns the most workers that run its jobs at once. Zero is inline mode.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Changes its share of the workers, and waits until no more than that are running its jobs.
    /// Waiting jobs and results stay.
    pub fn set_threads(&mut self, count: usize) -> io::Result<()> {
        if count == self.threads {
            return Ok(());
        }
        self.set_share(count);
        let outcome = self.pool.resize(self.id);
        if outcome.is_err() {
            // It makes do with the workers that there are, and the next call tries again.
            self.set_share(count.min(self.pool.workers()));
        }
        outcome
    }

    fn set_share(&mut self, count: usize) {
        self.threads = count;
        self.pool.lock().clients.entry(self.id).and_modify(|client| client.share = count);
    }

    /// Wakes workers for the jobs that have been submitted or unblocked. A wake-up is a system call,
    /// so submitting does not make one: call this after each batch.
    pub fn wake(&self) {
        self.pool.wake();
    }

    /// Runs the step that a worker would run next on this thread, and returns whether there was one.
    pub fn run_next(&self) -> bool {
        self.pool.run_step(&mut self.pool.lock(), self.id)
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        // Only starting a thread can fail.
        let _ = self.set_threads(0);
        // Its jobs are dropped after the lock is released.
        let _client = self.pool.lock().clients.remove(&self.id);
        self.pool.join_io_thread();
    }
}
