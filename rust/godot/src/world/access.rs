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
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use godot::global::Error;
use godot::prelude::*;
use parking_lot::{ReentrantMutex, RwLock};
use rustc_hash::FxHashMap;

use crate::api_error::{ApiError, ApiResult};
use crate::{recipe, threads};

/// How long a thread waits for the lock before it serves other threads and tries again.
const WAIT_SLICE: Duration = Duration::from_micros(500);
/// A refused thread waits for up to this many slices for a closed world to be destroyed.
const MAX_SLICES_UNTIL_FREED: u32 = 2000;

/// A world's lock. The flag in it says whether the world has been closed.
type Lock = ReentrantMutex<Cell<bool>>;

static LOCKS: LazyLock<RwLock<FxHashMap<InstanceId, Arc<Lock>>>> = LazyLock::new(RwLock::default);

fn lock_of(world: InstanceId) -> Arc<Lock> {
    if let Some(lock) = LOCKS.read().get(&world) {
        return lock.clone();
    }
    let mut locks = LOCKS.write();
    locks.retain(|other, _| other.lookup_validity());
    locks.entry(world).or_default().clone()
}

fn locked<T>(world: InstanceId, work: impl FnOnce(&Cell<bool>) -> T) -> T {
    let lock = lock_of(world);
    loop {
        match lock.try_lock_for(WAIT_SLICE) {
            Some(is_closed) => return work(&is_closed),
            None => threads::serve_other_threads(),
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
    locked(world, |is_closed| (!is_closed.get()).then(work)).ok_or_else(|| {
        // The engine reports a call to an object that is gone, but crashes on one that is half destroyed.
        let slices = if godot::init::is_main_thread() { 0 } else { MAX_SLICES_UNTIL_FREED };
        (0..slices).take_while(|_| world.lookup_validity()).for_each(|_| thread::sleep(WAIT_SLICE));
        freed()
    })
}

/// Waits for the thread that is using a world, and refuses all later use. The node is about to be destroyed.
pub fn close(world: InstanceId) {
    locked(world, |is_closed| is_closed.set(true));
}

/// Returns the error for a world that is no longer there.
pub fn freed() -> ApiError {
    ApiError { code: Error::ERR_UNAVAILABLE, message: "the world has been freed".into() }
}
