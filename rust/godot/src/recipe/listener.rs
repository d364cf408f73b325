//! Noticing that a resource that a stage uses has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use godot::prelude::*;

use super::is_in_script;
use crate::property::note_change;
use crate::signal::Watch;

/// Counts the `changed` signals of some resources.
pub struct Listener {
    changes: Arc<AtomicU64>,
    watch: Watch,
}

impl Default for Listener {
    fn default() -> Self {
        let changes = Arc::new(AtomicU64::new(0));
        let counter = changes.clone();
        let count = Callable::from_sync_fn("VoxelStage.count_change", move |_| {
            // A script may set its noise's seed for each chunk, which must not start a new world.
            if !is_in_script() {
                counter.fetch_add(1, Relaxed);
                note_change();
            }
        });
        Self { changes, watch: Watch::new(count) }
    }
}

impl Listener {
    /// Returns a listener that also counts the signals of the resource that owns it.
    pub fn owned_by(owner: &mut Object) -> Self {
        let listener = Self::default();
        listener.watch.add_owner(owner);
        listener
    }

    /// Listens to these resources, and to no others but its owner.
    pub fn listen(&mut self, sources: impl IntoIterator<Item = InstanceId>) {
        self.watch.set(sources);
    }

    /// Returns how many changes there have been.
    pub fn changes(&self) -> u64 {
        self.changes.load(Relaxed)
    }
}
