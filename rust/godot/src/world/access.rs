//! The lock that each thread holds while it uses a `VoxelWorld`.
//!
//! gdext's own borrow makes threads take turns too, but it is not enough:
//!
//! - The main thread must go on serving the engine while it waits, since the thread that has the world
//!   may be running a script stage that waits for the main thread.
//! - A script stage must be refused. The world may be waiting for the very chunk that it is making.
//! - A thread that waits while the world is freed must not go on to use it.
//!
//! So the node is borrowed only under this lock, and the borrow itself never waits.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use godot::global::Error;
use godot::prelude::*;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard, RwLock};
use rustc_hash::FxHashMap;

use super::gate::Gate;
use crate::api_error::{ApiError, ApiResult};
use crate::{recipe, threads};

/// How long a thread waits for the lock before it serves other threads and tries again.
const WAIT_SLICE: Duration = Duration::from_micros(500);

/// What one world's callers share. It outlives the node for as long as one of them waits.
#[derive(Default)]
struct Access {
    /// The flag in the lock says whether the world has been closed.
    lock: ReentrantMutex<Cell<bool>>,
    /// Whether the main thread waits for the lock. A thread that calls in a loop would else take it back each time.
    is_main_waiting: AtomicBool,
    gate: Gate,
}

fn access_to(world: InstanceId) -> Arc<Access> {
    static ALL: LazyLock<RwLock<FxHashMap<InstanceId, Arc<Access>>>> =
        LazyLock::new(RwLock::default);
    if let Some(access) = ALL.read().get(&world) {
        return access.clone();
    }
    let mut all = ALL.write();
    all.retain(|other, _| other.lookup_validity());
    all.entry(world).or_default().clone()
}

fn locked<T>(world: InstanceId, work: impl FnOnce(&Cell<bool>) -> T) -> T {
    let access = access_to(world);
    let is_closed = access.lock.try_lock().unwrap_or_else(|| access.wait_for_lock());
    let result = work(&is_closed);
    if access.is_main_waiting.load(Relaxed) {
        ReentrantMutexGuard::unlock_fair(is_closed);
    }
    result
}

impl Access {
    fn wait_for_lock(&self) -> ReentrantMutexGuard<'_, Cell<bool>> {
        let is_main = godot::init::is_main_thread();
        self.is_main_waiting.fetch_or(is_main, Relaxed);
        loop {
            if let Some(guard) = self.lock.try_lock_for(WAIT_SLICE) {
                self.is_main_waiting.fetch_and(!is_main, Relaxed);
                return guard;
            }
            threads::serve_other_threads();
        }
    }
}

/// Runs some work with the sole use of a world. A thread that has it already may call this again.
pub fn hold<T>(world: InstanceId, work: impl FnOnce() -> T) -> ApiResult<T> {
    if recipe::is_in_script() {
        return Err(ApiError::invalid(
            "a script stage cannot use a world. Use the chunk that it is given",
        ));
    }
    locked(world, |is_closed| (!is_closed.get()).then(work)).ok_or_else(freed)
}

/// Makes a call from a thread other than the main one, unless the world is being freed.
pub fn admit<T>(world: InstanceId, call: impl FnOnce() -> T) -> ApiResult<T> {
    // The freeing waits for script stages, so they must not wait for it. `hold` refuses them.
    if recipe::is_in_script() {
        return Ok(call());
    }
    access_to(world).gate.pass(world, call).ok_or_else(freed)
}

/// Keeps other threads out of a world that the main thread has begun to free.
pub fn begin_closing(world: InstanceId) {
    if godot::init::is_main_thread() {
        access_to(world).gate.close();
    }
}

/// Waits for the thread that is using a world, and refuses all later use. The node is about to be destroyed.
pub fn close(world: InstanceId) {
    begin_closing(world);
    locked(world, |is_closed| is_closed.set(true));
}

/// Returns the error for a world that is no longer there.
pub fn freed() -> ApiError {
    ApiError { code: Error::ERR_UNAVAILABLE, message: "the world has been freed".into() }
}
