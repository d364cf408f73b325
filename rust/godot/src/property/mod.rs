//! Properties of resources that count their changes, so that a world can tell cheaply when to look.

mod list;
mod watched;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use list::ResourceList;
pub use watched::Watched;

static CHANGES: AtomicU64 = AtomicU64::new(0);
static PEEKS: AtomicU64 = AtomicU64::new(0);

/// Says that some recipe or catalog has changed.
pub fn note_change() {
    CHANGES.fetch_add(1, Relaxed);
}

/// Says that a script has taken a part of one, which it can change in place.
pub fn note_peek() {
    PEEKS.fetch_add(1, Relaxed);
}

/// A number that moves on whenever a property of any recipe or catalog is set.
pub fn change_count() -> u64 {
    CHANGES.load(Relaxed)
}

/// One that also moves on when a script takes an array, which it can then change in place.
pub fn activity() -> u64 {
    change_count() + PEEKS.load(Relaxed)
}
