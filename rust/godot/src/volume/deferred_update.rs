//! One deferred call for any number of changes, from any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::prelude::*;

use crate::signal::Watch;

pub struct DeferredUpdate {
    /// Queues the call, unless it is already queued.
    trigger: Callable,
    /// The resources whose changes request the update. They are not held, since a volume copies its
    /// model on write if anything else holds it.
    watch: Watch,
}

impl DeferredUpdate {
    pub fn new(update: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let is_queued = Arc::new(AtomicBool::new(false));
        let trigger = Callable::from_sync_fn("VoxelVolume.request_refresh", move |_| {
            if !is_queued.swap(true, Relaxed) {
                defer(is_queued.clone(), update.clone());
            }
        });
        Self { watch: Watch::new(trigger.clone()), trigger }
    }

    pub fn request(&self) {
        self.trigger.call(&[]);
    }

    /// Requests the update when one of `resources` changes, and stops listening to any others.
    pub fn watch(&mut self, resources: Vec<InstanceId>) {
        self.watch.set(resources);
    }
}

fn defer(is_queued: Arc<AtomicBool>, update: impl Fn() + Send + Sync + 'static) {
    let call = Callable::from_sync_fn("VoxelVolume.refresh", move |_| {
        is_queued.store(false, Relaxed);
        // A thread that loads resources has a queue of its own.
        if godot::init::is_main_thread() {
            update();
        }
    });
    call.call_deferred(&[]);
}

impl Drop for DeferredUpdate {
    fn drop(&mut self) {
        self.watch(Vec::new());
    }
}
