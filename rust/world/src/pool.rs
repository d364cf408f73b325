//! The worker threads, and the bounded queues to and from them.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::bake::Plan;
use crate::bench::Bench;
use crate::far;
use crate::job::{Done, Job, Staged};
use crate::lock;

/// A worker takes no job from a lane while this much waits in it to be shown.
const MAX_RESULT_BYTES: usize = 12 << 20;
/// After this many edits in a row a worker loads one chunk, so that digging cannot halt streaming.
const EDIT_STREAK: u32 = 8;
/// After this many jobs a worker does a step of a bake, so that streaming cannot halt that.
const JOB_STREAK: u32 = 512;
/// It does so after this many steps of distant terrain too, which take about as long as one of a bake.
const FAR_STREAK: u32 = 64;

/// As much as a main thread has, since a script stage may recurse as deeply here as there.
const STACK_BYTES: usize = 8 << 20;

static LIVE_WORKERS: AtomicUsize = AtomicUsize::new(0);

/// The threads of all worlds that have been started and not joined.
pub fn live_workers() -> usize {
    LIVE_WORKERS.load(Relaxed)
}

/// Edits have queues of their own, so that they pass everything that is loading.
#[derive(Clone, Copy)]
pub enum Lane {
    Edit,
    Load,
}

impl Lane {
    /// The most jobs in it, waiting, running and finished. A frame's worth for several workers.
    const fn capacity(self) -> usize {
        match self {
            Self::Edit => 256,
            Self::Load => 768,
        }
    }
}

struct Queue<T> {
    sender: Sender<T>,
    receiver: Receiver<T>,
}

impl<T> Queue<T> {
    fn new(capacity: usize) -> Self {
        let (sender, receiver) = bounded(capacity);
        Self { sender, receiver }
    }

    /// Waits while it is full. The queue owns its receiver, so nothing can be refused.
    fn push(&self, item: T) {
        let _ = self.sender.send(item);
    }

    fn pop(&self) -> Option<T> {
        self.receiver.try_recv().ok()
    }
}

struct Queues<M> {
    jobs: Queue<Job>,
    results: Queue<Done<M>>,
    result_bytes: AtomicUsize,
}

/// What the main thread and the workers share.
struct Shared<M> {
    lanes: [Queues<M>; 2],
    far: far::Lane<M>,
    bake: Mutex<Weak<Plan>>,
    stopping: AtomicBool,
}

/// What one worker has done in a row.
#[derive(Default)]
struct Streak {
    edits: u32,
    jobs: u32,
    /// Steps of distant terrain.
    far: u32,
}

impl<M: Staged> Shared<M> {
    /// Does one job, or one step of distant terrain or of a bake, and returns whether there was any.
    fn work(&self, bench: &mut Bench, streak: &mut Streak) -> bool {
        if streak.jobs < JOB_STREAK && self.mesh(bench, &mut streak.edits) {
            streak.jobs += 1;
            return true;
        }
        if streak.jobs < JOB_STREAK && streak.far < FAR_STREAK && self.far.work(&mut bench.far) {
            streak.far += 1;
            return true;
        }
        (streak.jobs, streak.far) = (0, 0);
        let plan = lock(&self.bake).upgrade();
        plan.is_some_and(|plan| plan.work())
            || self.mesh(bench, &mut streak.edits)
            || self.far.work(&mut bench.far)
    }

    /// Does one job, if there is one with room for its result. `streak` counts edits in a row.
    fn mesh(&self, bench: &mut Bench, streak: &mut u32) -> bool {
        let order =
            if *streak < EDIT_STREAK { [Lane::Edit, Lane::Load] } else { [Lane::Load, Lane::Edit] };
        for lane in order {
            let queues = &self.lanes[lane as usize];
            if queues.result_bytes.load(Relaxed) < MAX_RESULT_BYTES
                && let Some(job) = queues.jobs.pop()
            {
                *streak = if matches!(lane, Lane::Edit) { streak.saturating_add(1) } else { 0 };
                let done = job.run(bench);
                queues.result_bytes.fetch_add(done.bytes(), Relaxed);
                queues.results.push(done);
                return true;
            }
        }
        false
    }
}

pub struct Pool<M> {
    shared: Arc<Shared<M>>,
    workers: Vec<JoinHandle<()>>,
    /// Idle workers sleep on this. Dropping it wakes them all.
    alarm: Option<Sender<()>>,
    in_flight: [usize; 2],
    /// For jobs done on the calling thread.
    bench: Bench,
    streak: Streak,
}

impl<M> Default for Pool<M> {
    fn default() -> Self {
        let lanes = [Lane::Edit, Lane::Load].map(|lane| Queues {
            jobs: Queue::new(lane.capacity()),
            results: Queue::new(lane.capacity()),
            result_bytes: 0.into(),
        });
        let (far, bake, stopping) = Default::default();
        let shared = Arc::new(Shared { lanes, far, bake, stopping });
        Self {
            shared,
            workers: Vec::new(),
            alarm: None,
            in_flight: [0; 2],
            bench: Bench::default(),
            streak: Streak::default(),
        }
    }
}

impl<M: Staged> Pool<M> {
    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Replaces the workers. Waiting jobs and results stay.
    pub fn set_threads(&mut self, count: usize) -> io::Result<()> {
        self.stop();
        let (alarm, rung) = bounded(count);
        self.alarm = Some(alarm);
        self.shared.far.set_workers(count);
        for index in 0..count {
            let (shared, rung) = (self.shared.clone(), rung.clone());
            let worker = thread::Builder::new()
                .name(format!("quarry-{index}"))
                .stack_size(STACK_BYTES)
                .spawn(move || {
                    let (mut bench, mut streak) = Default::default();
                    while !shared.stopping.load(Relaxed) {
                        if !shared.work(&mut bench, &mut streak) && rung.recv().is_err() {
                            break;
                        }
                    }
                });
            self.workers.push(worker?);
            LIVE_WORKERS.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    pub fn has_room(&self, lane: Lane) -> bool {
        self.in_flight[lane as usize] < lane.capacity()
    }

    /// Queues a job in a lane that has room. Sleeping workers see it after [`Self::wake`].
    pub fn submit(&mut self, lane: Lane, job: Job) {
        self.in_flight[lane as usize] += 1;
        self.shared.lanes[lane as usize].jobs.push(job);
    }

    /// Wakes the workers, if there are jobs for them.
    pub fn wake(&self) {
        let jobs = self.shared.lanes.iter().map(|lane| lane.jobs.receiver.len());
        let jobs = jobs.sum::<usize>() + self.shared.far.waiting();
        let jobs = if self.bake().is_some_and(|plan| plan.has_work()) { usize::MAX } else { jobs };
        if let Some(alarm) = &self.alarm {
            (0..self.threads().min(jobs)).for_each(|_| _ = alarm.try_send(()));
        }
    }

    pub fn far(&self) -> &far::Lane<M> {
        &self.shared.far
    }

    /// The bake that workers turn to when they have no job.
    pub fn bake(&self) -> Option<Arc<Plan>> {
        lock(&self.shared.bake).upgrade()
    }

    pub fn set_bake(&self, plan: &Arc<Plan>) {
        *lock(&self.shared.bake) = Arc::downgrade(plan);
    }

    /// The next finished job of a lane.
    pub fn collect(&mut self, lane: Lane) -> Option<Done<M>> {
        let queues = &self.shared.lanes[lane as usize];
        let done = queues.results.pop()?;
        queues.result_bytes.fetch_sub(done.bytes(), Relaxed);
        self.in_flight[lane as usize] -= 1;
        Some(done)
    }

    /// The bytes of all finished jobs that wait to be collected.
    pub fn result_bytes(&self) -> usize {
        self.shared.lanes.iter().map(|lane| lane.result_bytes.load(Relaxed)).sum()
    }

    /// For meshing on this thread, outside the lanes.
    pub fn bench(&mut self) -> &mut Bench {
        &mut self.bench
    }

    /// Does what a worker would do next, on this thread, and returns whether that was anything.
    pub fn work(&mut self) -> bool {
        self.shared.work(&mut self.bench, &mut self.streak)
    }
}

impl<M> Pool<M> {
    /// Lets each worker finish the job that it has, and joins it.
    pub fn stop(&mut self) {
        self.shared.stopping.store(true, Relaxed);
        self.alarm = None;
        // A job's panic is caught and reported with its result.
        for worker in self.workers.drain(..) {
            let _ = worker.join();
            LIVE_WORKERS.fetch_sub(1, Relaxed);
        }
        self.shared.stopping.store(false, Relaxed);
    }
}

impl<M> Drop for Pool<M> {
    fn drop(&mut self) {
        self.stop();
    }
}
