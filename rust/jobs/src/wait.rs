//! Waiting for another thread without starving it.
//!
//! A job may call into an engine that can only answer on the main thread. So a thread that waits for a
//! job keeps calling the *wait hook*, with which the engine's binding serves such calls.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// How long a wait lasts between two calls of the hook.
const SLICE: Duration = Duration::from_micros(500);

static HOOK: OnceLock<fn()> = OnceLock::new();

/// Sets the function that every wait in this crate calls while it lasts. Only the first one counts.
pub fn set_wait_hook(hook: fn()) {
    HOOK.get_or_init(|| hook);
}

fn call_hook() {
    HOOK.get().inspect(|hook| hook());
}

/// Waits on a condition variable for as long as `is_pending` holds, and calls the wait hook meanwhile.
pub fn wait_while<T>(
    changed: &Condvar,
    guard: &mut MutexGuard<T>,
    mut is_pending: impl FnMut(&mut T) -> bool,
) {
    while changed.wait_while_for(guard, &mut is_pending, SLICE).timed_out() {
        MutexGuard::unlocked(guard, call_hook);
    }
}

/// A value that the first thread to need it makes. Unlike with a `OnceLock`, the others call the wait hook.
pub struct Once<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }
}

impl<T> Once<T> {
    /// Returns the value, if it has been made.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// Returns the value, after making it or waiting for the thread that is making it.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _making = self.lock();
            self.value.get_or_init(make)
        })
    }

    /// Makes the value, unless it is there or another thread is making it. This never waits.
    pub fn init_if_idle(&self, make: impl FnOnce() -> T) {
        if self.get().is_none()
            && let Some(_making) = self.making.try_lock()
        {
            self.value.get_or_init(make);
        }
    }

    /// Takes the value out, so that it can be made again.
    pub fn take(&mut self) -> Option<T> {
        self.value.take()
    }

    fn lock(&self) -> MutexGuard<'_, ()> {
        loop {
            match self.making.try_lock_for(SLICE) {
                Some(guard) => return guard,
                None => call_hook(),
            }
        }
    }
}
