//! The threads, and how they are shared between schedulers.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::backlog::{Backlog, Task};
use crate::{Step, wait_while};

/// As much as a main thread has, since a script stage may recurse as deeply on a worker as there.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Worker threads for any number of [`crate::Scheduler`]s.
///
/// The pool has as many workers as its schedulers ask for in all, but no more than its usual limit or
/// the largest single request. One more thread runs jobs that block on the disk, while there are any.
pub struct Pool {
    usual_limit: usize,
    state: Mutex<State>,
    /// Wakes idle workers.
    work_arrived: Condvar,
    /// Wakes the threads that wait for a step to end, or for a worker to exit.
    progressed: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    pub clients: BTreeMap<u64, Client>,
    pub next_client: u64,
    /// The time that the last chosen client had used. A client that was idle starts again from here.
    fair_clock: Duration,
    /// How many workers are running, and how many should be.
    workers: usize,
    wanted_workers: usize,
    /// Jobs for the I/O thread, each with the id of its queue.
    pub blocking: VecDeque<(usize, Box<dyn Task>)>,
    has_io_thread: bool,
    threads: Vec<JoinHandle<()>>,
    /// The threads that have returned, or are about to, and have not been joined.
    exited: Vec<JoinHandle<()>>,
}

/// One scheduler, as the pool sees it.
pub(crate) struct Client {
    pub backlog: Backlog,
    /// The most workers that may run its jobs at once.
    pub share: usize,
    pub running: usize,
    /// The workers' time that it has had.
    pub used: Duration,
}

impl Client {
    fn runnable(&self) -> usize {
        self.backlog.runnable().min(self.share.saturating_sub(self.running))
    }
}

impl Pool {
    /// Returns a pool with no threads yet, which starts up to `usual_limit` unless one scheduler asks for more.
    pub fn new(usual_limit: usize) -> Arc<Self> {
        let state = Mutex::default();
        Arc::new(Self {
            usual_limit,
            state,
            work_arrived: Condvar::new(),
            progressed: Condvar::new(),
        })
    }

    /// Returns the pool of the whole process, whose usual limit leaves one core to the main thread.
    pub fn shared() -> &'static Arc<Self> {
        static SHARED: LazyLock<Arc<Pool>> = LazyLock::new(|| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            Pool::new((cores - 1).max(1))
        });
        &SHARED
    }

    /// Returns how many worker threads are running.
    pub fn workers(&self) -> usize {
        self.lock().workers
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Wakes as many idle workers as there are jobs that they may run.
    pub(crate) fn wake(&self) {
        let state = self.lock();
        let wanted = state.clients.values().map(Client::runnable).sum::<usize>().min(state.workers);
        drop(state);
        (0..wanted).take_while(|_| self.work_arrived.notify_one()).count();
    }

    /// Starts or stops workers to suit the clients' shares, and waits until `client` is within its own.
    pub(crate) fn resize(self: &Arc<Self>, client: u64) -> io::Result<()> {
        let mut state = self.lock();
        let shares = || state.clients.values().map(|client| client.share);
        let limit = shares().fold(self.usual_limit, usize::max);
        state.wanted_workers = shares().sum::<usize>().min(limit);
        while state.workers < state.wanted_workers {
            let thread = self.spawn(format!("quarry-{}", state.workers), Self::work)?;
            state.threads.push(thread);
            state.workers += 1;
        }
        self.work_arrived.notify_all();
        self.settle(state, |state| {
            let is_over_share = state.clients.get(&client).is_some_and(|it| it.running > it.share);
            is_over_share || state.workers > state.wanted_workers
        });
        Ok(())
    }

    /// Waits for the I/O thread to exit if no client is left, so that no thread outlives the last one.
    pub(crate) fn join_io_thread(&self) {
        self.settle(self.lock(), |state| state.clients.is_empty() && state.has_io_thread);
    }

    /// Waits while `is_pending` holds, and then joins the threads that have exited.
    fn settle(&self, mut state: MutexGuard<State>, is_pending: impl FnMut(&mut State) -> bool) {
        // A job that drops its own scheduler would otherwise wait for itself.
        if IS_WORKER.get() {
            return;
        }
        wait_while(&self.progressed, &mut state, is_pending);
        let exited = std::mem::take(&mut state.exited);
        drop(state);
        // Jobs' panics are caught, so a thread has none to pass on.
        exited.into_iter().for_each(|thread| _ = thread.join());
    }

    /// Dispatches a job to the I/O thread. If that cannot be started, the job is run here.
    pub(crate) fn submit_blocking(self: &Arc<Self>, queue: usize, mut task: Box<dyn Task>) {
        let mut state = self.lock();
        if !state.has_io_thread {
            let Ok(thread) = self.spawn("quarry-io".into(), Self::work_on_io) else {
                drop(state);
                while task.step() == Step::More {}
                return;
            };
            state.threads.push(thread);
            state.has_io_thread = true;
        }
        state.blocking.push_back((queue, task));
        self.settle(state, |_| false);
    }

    fn spawn(self: &Arc<Self>, name: String, work: fn(&Self)) -> io::Result<JoinHandle<()>> {
        let pool = self.clone();
        thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(move || {
            IS_WORKER.set(true);
            work(&pool);
        })
    }

    fn work(&self) {
        let mut state = self.lock();
        while state.workers <= state.wanted_workers {
            let ready = state.clients.iter().filter(|(_, client)| client.runnable() > 0);
            match ready.min_by_key(|(_, client)| client.used).map(|(&id, _)| id) {
                Some(client) => _ = self.run_step(&mut state, client),
                None => self.work_arrived.wait(&mut state),
            }
        }
        state.workers -= 1;
        self.exit(state);
        // This worker may have been woken for a job, which another must now take.
        self.wake();
    }

    fn work_on_io(&self) {
        let mut state = self.lock();
        while let Some((_, mut task)) = state.blocking.pop_front() {
            MutexGuard::unlocked(&mut state, move || while task.step() == Step::More {});
        }
        state.has_io_thread = false;
        self.exit(state);
    }

    fn exit(&self, mut state: MutexGuard<State>) {
        let own = state.threads.iter().position(|it| it.thread().id() == thread::current().id());
        let own = own.map(|at| state.threads.swap_remove(at));
        state.exited.extend(own);
        self.progressed.notify_all();
    }

    /// Runs one step of a client's next job with the lock released, and returns whether there was one.
    pub(crate) fn run_step(&self, state: &mut MutexGuard<State>, id: u64) -> bool {
        let fair_clock = state.fair_clock;
        let Some(client) = state.clients.get_mut(&id) else { return false };
        let Some((level, mut task)) = client.backlog.pop() else { return false };
        client.running += 1;
        client.used = client.used.max(fair_clock);
        state.fair_clock = client.used;
        let start = Instant::now();
        let unfinished = MutexGuard::unlocked(state, move || {
            let step = task.step();
            (step == Step::More).then_some(task)
        });
        if let Some(client) = state.clients.get_mut(&id) {
            client.running -= 1;
            client.used += start.elapsed();
            if let Some(task) = unfinished {
                client.backlog.push_front(level, task);
            }
        }
        self.progressed.notify_all();
        true
    }
}
