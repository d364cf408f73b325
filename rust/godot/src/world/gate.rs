//! Keeping other threads out of a `VoxelWorld` while the main thread frees it.
//!
//! The engine reports a call to an object that is gone, but crashes on one that is half destroyed. So
//! before that begins, the calls under way finish, and later ones wait here until the object is gone.

use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use godot::obj::InstanceId;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::threads;

/// A thread that has called within this time may have another call on its way.
const RECENT: Duration = Duration::from_millis(50);
/// No wait here is longer. A script can cancel the freeing, and nothing says that it has.
const MAX_WAIT: Duration = Duration::from_secs(1);
const WAIT_SLICE: Duration = Duration::from_micros(500);

/// The way into one world's methods for every thread but the main one.
#[derive(Default)]
pub struct Gate(Mutex<State>);

#[derive(Default)]
struct State {
    closed_at: Option<Instant>,
    callers: FxHashMap<ThreadId, Caller>,
}

struct Caller {
    /// How many of the thread's calls are under way. They may nest.
    depth: usize,
    last_return: Option<Instant>,
}

impl Caller {
    fn is_active(&self) -> bool {
        self.depth > 0 || self.last_return.is_some_and(|time| time.elapsed() < RECENT)
    }
}

impl Gate {
    /// Makes a call once the gate is open. Returns `None` if the world has been freed meanwhile.
    pub fn pass<T>(&self, world: InstanceId, call: impl FnOnce() -> T) -> Option<T> {
        let id = thread::current().id();
        while !self.try_enter(id) {
            thread::sleep(WAIT_SLICE);
            world.lookup_validity().then_some(())?;
        }
        let result = call();
        self.0.lock().callers.entry(id).and_modify(|caller| {
            caller.depth -= 1;
            caller.last_return = Some(Instant::now());
        });
        Some(result)
    }

    fn try_enter(&self, id: ThreadId) -> bool {
        let mut state = self.0.lock();
        let is_open = state.closed_at.is_none_or(|time| time.elapsed() > MAX_WAIT);
        let depth = state.callers.remove(&id).map_or(0, |caller| caller.depth);
        state.callers.retain(|_, caller| caller.is_active());
        let may_enter = is_open || depth > 0;
        if may_enter {
            state.callers.insert(id, Caller { depth: depth + 1, last_return: None });
        }
        may_enter
    }

    /// Closes the gate, and waits until each recent caller is waiting at it or has stopped calling.
    pub fn close(&self) {
        let start = Instant::now();
        loop {
            let mut state = self.0.lock();
            state.closed_at = Some(Instant::now());
            if !state.callers.values().any(Caller::is_active) || start.elapsed() > MAX_WAIT {
                return;
            }
            drop(state);
            threads::serve_other_threads();
            thread::sleep(WAIT_SLICE);
        }
    }
}
