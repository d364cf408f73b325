//! The threads that share a step's blocks with the caller. Handing those out allocates nothing.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

type Work = dyn Fn(usize) + Send + Sync;

pub struct Crew {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
}

struct Shared {
    work: Box<Work>,
    round: Mutex<Round>,
    started: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct Round {
    tasks: usize,
    taken: usize,
    /// How many of those are still being done.
    open: usize,
    is_stopping: bool,
}

/// Counts a task as done when it is dropped, so that even a panic leaves nobody waiting.
struct Turn<'a>(&'a Shared);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut round = self.0.round();
        round.open -= 1;
        if round.open == 0 && round.taken == round.tasks {
            self.0.finished.notify_one();
        }
    }
}

impl Shared {
    fn round(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does tasks until all are taken.
    fn take_part<'a>(&'a self, mut round: MutexGuard<'a, Round>) -> MutexGuard<'a, Round> {
        while round.taken < round.tasks {
            let (task, turn) = (round.taken, Turn(self));
            (round.taken, round.open) = (task + 1, round.open + 1);
            drop(round);
            (self.work)(task);
            drop(turn);
            round = self.round();
        }
        round
    }
}

impl Crew {
    /// One with no helpers, for tasks that are told apart by a number.
    pub fn new(work: impl Fn(usize) + Send + Sync + 'static) -> Self {
        let (round, started, finished) = Default::default();
        Self {
            shared: Arc::new(Shared { work: Box::new(work), round, started, finished }),
            helpers: Vec::new(),
        }
    }

    pub fn helpers(&self) -> usize {
        self.helpers.len()
    }

    /// Replaces the helpers. If the system has fewer threads to give, the work is only slower.
    pub fn hire(&mut self, count: usize) {
        self.shared.round().is_stopping = true;
        self.shared.started.notify_all();
        self.helpers.drain(..).for_each(|helper| _ = helper.join());
        self.shared.round().is_stopping = false;
        let helper = |index| {
            let shared = self.shared.clone();
            thread::Builder::new().name(format!("quarry-flock-{index}")).spawn(move || {
                let mut round = shared.take_part(shared.round());
                while !round.is_stopping {
                    round = shared.take_part(
                        shared.started.wait(round).unwrap_or_else(PoisonError::into_inner),
                    );
                }
            })
        };
        self.helpers.extend((0..count).map(helper).map_while(Result::ok));
    }

    /// Does so many tasks, and returns when all are done.
    pub fn run(&self, tasks: usize) {
        if self.helpers.is_empty() {
            return (0..tasks).for_each(&self.shared.work);
        }
        let mut round = self.shared.round();
        (round.tasks, round.taken) = (tasks, 0);
        self.shared.started.notify_all();
        drop(self.shared.finished.wait_while(self.shared.take_part(round), |round| round.open > 0));
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.hire(0);
    }
}
