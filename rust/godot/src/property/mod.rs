//! Resource properties that count their changes, so that a world can tell cheaply when to read them
//! again.

mod derived;
mod list;
mod name_map;
mod watched;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use derived::derived_property;
pub use list::{List, ResourceList};
pub use name_map::NameMap;
pub use watched::Watched;

static CHANGES: AtomicU64 = AtomicU64::new(0);
static SHARED_READS: AtomicU64 = AtomicU64::new(0);

/// Records that a recipe or catalog has changed.
pub fn note_change() {
    CHANGES.fetch_add(1, Relaxed);
}

/// Records that a script has read a part of a recipe or catalog that it can then change in place.
pub fn note_shared_read() {
    SHARED_READS.fetch_add(1, Relaxed);
}

/// Returns a counter that increases whenever a property of any recipe or catalog is set.
pub fn change_count() -> u64 {
    CHANGES.load(Relaxed)
}

/// Returns a counter that increases with [`change_count`], and also when a script reads an array
/// that it can then change in place.
pub fn activity() -> u64 {
    change_count() + SHARED_READS.load(Relaxed)
}
