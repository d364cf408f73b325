//! The pool's rules. Order is tested in inline mode, and sharing with real threads.

use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quarry_jobs::{
    CancelSource, CancelToken, Job, Limits, Once, Outcome, Pool, Priority, Queue, Scheduler, Step,
    set_wait_hook,
};

const STRICT: Priority = Priority { step_cost: 1, patience: None };
const ROOMY: Limits = Limits::weight(usize::MAX);

/// A job that calls a closure in each of its steps.
struct Probe {
    work: Box<dyn FnMut() + Send>,
    steps: usize,
    token: Option<CancelToken>,
}

fn probe(work: impl FnMut() + Send + 'static) -> Probe {
    Probe { work: Box::new(work), steps: 1, token: None }
}

impl Job for Probe {
    fn step(&mut self) -> Step {
        (self.work)();
        self.steps -= 1;
        if self.steps == 0 { Step::Done } else { Step::More }
    }

    fn is_cancelled(&self) -> bool {
        self.token.as_ref().is_some_and(CancelToken::is_cancelled)
    }

    fn result_bytes(&self) -> usize {
        100
    }
}

/// The order in which steps ran, as a letter for each.
#[derive(Clone, Default)]
struct Trace(Arc<Mutex<String>>);

impl Trace {
    fn job(&self, letter: char) -> Probe {
        let trace = self.clone();
        probe(move || trace.0.lock().push(letter))
    }

    fn after_running(&self, scheduler: &Scheduler) -> String {
        while scheduler.run_next() {}
        self.0.lock().clone()
    }
}

fn threaded(pool: &Arc<Pool>, threads: usize) -> (Scheduler, Queue<Probe>) {
    let mut scheduler = Scheduler::new(pool, &[STRICT]);
    scheduler.set_threads(threads).unwrap();
    let queue = scheduler.queue(0, ROOMY);
    (scheduler, queue)
}

/// Waits for the outcomes of all of a queue's jobs.
fn outcomes(scheduler: &Scheduler, queue: &mut Queue<Probe>) -> Vec<Outcome> {
    let start = Instant::now();
    let mut outcomes = Vec::new();
    scheduler.wake();
    while !queue.is_idle() {
        assert!(start.elapsed() < Duration::from_secs(60), "the jobs never ended");
        outcomes.extend(queue.collect().map(|it| it.outcome));
        thread::yield_now();
    }
    outcomes
}

#[test]
fn urgent_jobs_go_first_even_between_the_steps_of_another() {
    let (scheduler, trace) = (Scheduler::new(&Pool::new(4), &[STRICT; 2]), Trace::default());
    let [mut urgent, mut later] = [0, 1].map(|priority| scheduler.queue(priority, ROOMY));
    later.submit(Probe { steps: 3, ..trace.job('a') });
    later.submit(trace.job('b'));
    assert!(scheduler.run_next());
    urgent.submit(trace.job('X'));
    urgent.submit(trace.job('Y'));
    assert_eq!(trace.after_running(&scheduler), "aXYaab");
}

#[test]
fn a_priority_with_patience_does_not_starve() {
    let priorities = [STRICT, Priority { step_cost: 1, patience: Some(3) }, STRICT];
    let (scheduler, trace) = (Scheduler::new(&Pool::new(4), &priorities), Trace::default());
    for (priority, letter, steps) in [(2, 'c', 1), (1, 'b', 3), (0, 'A', 7)] {
        scheduler.queue(priority, ROOMY).submit(Probe { steps, ..trace.job(letter) });
    }
    assert_eq!(trace.after_running(&scheduler), "AAAbAAAbAbc");
}

#[test]
fn a_cancelled_job_comes_back_without_its_remaining_steps() {
    let (scheduler, mut queue) = threaded(&Pool::new(4), 0);
    let (trace, source) = (Trace::default(), CancelSource::default());
    for letter in ['a', 'b'] {
        queue.submit(Probe { steps: 9, token: Some(source.token()), ..trace.job(letter) });
    }
    queue.submit(trace.job('c'));
    scheduler.run_next();
    drop(source);
    assert_eq!(trace.after_running(&scheduler), "ac");
    let expected = [Outcome::Cancelled, Outcome::Cancelled, Outcome::Completed];
    assert_eq!(outcomes(&scheduler, &mut queue), expected);
}

#[test]
fn uncollected_results_hold_back_their_own_priority_and_nothing_is_dropped() {
    let (scheduler, trace) = (Scheduler::new(&Pool::new(4), &[STRICT; 2]), Trace::default());
    let mut bounded = scheduler.queue(0, Limits { weight: 4, result_bytes: 200 });
    while bounded.has_room() {
        bounded.submit(trace.job('a'));
    }
    scheduler.queue(1, ROOMY).submit(trace.job('b'));
    assert_eq!(trace.after_running(&scheduler), "aab");
    assert_eq!((bounded.has_room(), bounded.result_bytes()), (false, 200));
    assert_eq!(iter::from_fn(|| bounded.collect()).count(), 2);
    assert!(bounded.has_room());
    assert_eq!(trace.after_running(&scheduler), "aabaa");
}

#[test]
fn a_panic_is_an_outcome_and_the_thread_goes_on() {
    let (scheduler, on_worker) = threaded(&Pool::new(1), 1);
    for mut queue in [on_worker, scheduler.blocking_queue(ROOMY)] {
        queue.submit(probe(|| panic!("it broke")));
        queue.submit(probe(|| {}));
        let expected = [Outcome::Panicked("it broke".into()), Outcome::Completed];
        assert_eq!(outcomes(&scheduler, &mut queue), expected);
    }
}

#[test]
fn twenty_schedulers_share_one_set_of_threads_and_the_last_takes_them_along() {
    let pool = Pool::new(3);
    let mut schedulers = Vec::from_iter((0..20).map(|_| threaded(&pool, 2)));
    assert_eq!(pool.workers(), 3);
    for (scheduler, queue) in &mut schedulers {
        queue.submit(probe(|| {}));
        assert_eq!(outcomes(scheduler, queue), [Outcome::Completed]);
    }
    schedulers[0].0.set_threads(5).unwrap();
    assert_eq!(pool.workers(), 5);
    schedulers.drain(..19);
    assert_eq!(pool.workers(), 2);
    drop(schedulers);
    assert_eq!(pool.workers(), 0);
}

#[test]
fn a_scheduler_runs_on_exactly_its_share_of_the_workers() {
    let pool = Pool::new(6);
    let (_other, (scheduler, mut queue)) = (threaded(&pool, 4), threaded(&pool, 2));
    let shared = Arc::new((Barrier::new(2), AtomicUsize::new(0)));
    for _ in 0..40 {
        let shared = shared.clone();
        queue.submit(probe(move || {
            let (pair, running) = &*shared;
            let others = running.fetch_add(1, SeqCst);
            pair.wait();
            thread::sleep(Duration::from_millis(1));
            running.fetch_sub(1, SeqCst);
            assert!(others < 2);
        }));
    }
    assert_eq!(outcomes(&scheduler, &mut queue), vec![Outcome::Completed; 40]);
}

#[test]
fn an_endless_job_does_not_starve_another_scheduler() {
    let pool = Pool::new(1);
    let [(_busy, mut endless), (other, mut queue)] = [(); 2].map(|()| threaded(&pool, 1));
    endless.submit(Probe { steps: usize::MAX, ..probe(thread::yield_now) });
    queue.submit(Probe { steps: 50, ..probe(|| {}) });
    assert_eq!(outcomes(&other, &mut queue), [Outcome::Completed]);
}

#[test]
fn a_job_that_needs_the_waiting_thread_is_served_by_the_wait_hook() {
    static REQUESTS: Mutex<Vec<mpsc::Sender<()>>> = Mutex::new(Vec::new());
    set_wait_hook(|| REQUESTS.lock().drain(..).for_each(|answer| answer.send(()).unwrap()));
    fn ask(started: &Barrier) {
        let (answer, answered) = mpsc::channel();
        started.wait();
        REQUESTS.lock().push(answer);
        answered.recv_timeout(Duration::from_secs(60)).unwrap();
    }

    // Waiting for a value that a worker is making.
    let (mut scheduler, mut queue) = threaded(&Pool::new(1), 1);
    let shared = Arc::new((Barrier::new(2), Once::default()));
    let theirs = shared.clone();
    queue.submit(probe(move || {
        theirs.1.get_or_init(|| {
            ask(&theirs.0);
            "the worker's"
        });
    }));
    scheduler.wake();
    shared.0.wait();
    assert_eq!(*shared.1.get_or_init(|| "this thread's"), "the worker's");

    // Waiting for a worker to stop.
    let theirs = shared.clone();
    queue.submit(probe(move || ask(&theirs.0)));
    scheduler.wake();
    shared.0.wait();
    scheduler.set_threads(0).unwrap();
    assert_eq!(outcomes(&scheduler, &mut queue), vec![Outcome::Completed; 2]);
}
