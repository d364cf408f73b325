//! The worker threads that share a step's blocks with the caller. Dispatching allocates nothing.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

type Work = dyn Fn(usize) + Send + Sync;

pub struct ThreadPool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

struct Shared {
    work: Box<Work>,
    batch: Mutex<Batch>,
    started: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct Batch {
    tasks: usize,
    taken: usize,
    /// How many of the taken tasks are still running.
    running: usize,
    is_stopping: bool,
}

/// Marks a task as done when dropped, so that even a panic leaves no thread waiting.
struct TaskGuard<'a>(&'a Shared);

impl Drop for TaskGuard<'_> {
    fn drop(&mut self) {
        let mut batch = self.0.batch.lock();
        batch.running -= 1;
        if batch.running == 0 && batch.taken == batch.tasks {
            self.0.finished.notify_one();
        }
    }
}

impl Shared {
    /// Runs tasks until all are taken.
    fn run_tasks(&self, batch: &mut MutexGuard<Batch>) {
        while batch.taken < batch.tasks {
            let task = batch.taken;
            batch.taken += 1;
            batch.running += 1;
            MutexGuard::unlocked(batch, || {
                let _guard = TaskGuard(self);
                (self.work)(task);
            });
        }
    }
}

impl ThreadPool {
    /// Creates a pool with no workers, which calls `work` with the number of each task.
    pub fn new(work: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self {
            shared: Arc::new(Shared {
                work: Box::new(work),
                batch: Mutex::default(),
                started: Condvar::new(),
                finished: Condvar::new(),
            }),
            workers: Vec::new(),
        }
    }

    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    /// Replaces the workers with `count` new ones. If the OS has fewer threads to give, the work is
    /// only slower.
    pub fn set_workers(&mut self, count: usize) {
        self.shared.batch.lock().is_stopping = true;
        self.shared.started.notify_all();
        self.workers.drain(..).for_each(|worker| _ = worker.join());
        self.shared.batch.lock().is_stopping = false;
        let worker = |index| {
            let shared = self.shared.clone();
            thread::Builder::new().name(format!("quarry-flock-{index}")).spawn(move || {
                let mut batch = shared.batch.lock();
                shared.run_tasks(&mut batch);
                while !batch.is_stopping {
                    shared.started.wait(&mut batch);
                    shared.run_tasks(&mut batch);
                }
            })
        };
        self.workers.extend((0..count).map(worker).map_while(Result::ok));
        if count > 0 {
            // A thread's first wait may allocate, so it happens here and not during a later step.
            self.shared.finished.wait_for(&mut self.shared.batch.lock(), Duration::ZERO);
        }
    }

    /// Runs tasks `0..tasks`, and returns when all are done.
    pub fn run(&self, tasks: usize) {
        if self.workers.is_empty() {
            return (0..tasks).for_each(&self.shared.work);
        }
        let mut batch = self.shared.batch.lock();
        batch.tasks = tasks;
        batch.taken = 0;
        self.shared.started.notify_all();
        self.shared.run_tasks(&mut batch);
        self.shared.finished.wait_while(&mut batch, |batch| batch.running > 0);
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.set_workers(0);
    }
}
