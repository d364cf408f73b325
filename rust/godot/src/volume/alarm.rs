//! One deferred call for any number of changes, from any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::prelude::*;

use crate::signal::Watch;

pub struct Alarm {
    /// Queues the call, unless it is already queued.
    bell: Callable,
    /// The resources that ring it. They are not held, since a volume goes by who else holds its model.
    watch: Watch,
}

impl Alarm {
    pub fn new(answer: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let is_queued = Arc::new(AtomicBool::new(false));
        let bell = Callable::from_sync_fn("VoxelVolume.outdate", move |_| {
            if !is_queued.swap(true, Relaxed) {
                defer(is_queued.clone(), answer.clone());
            }
        });
        Self { watch: Watch::new(bell.clone()), bell }
    }

    pub fn ring(&self) {
        self.bell.call(&[]);
    }

    /// Listens to these resources' changes, and to no others.
    pub fn watch(&mut self, resources: Vec<InstanceId>) {
        self.watch.set(resources);
    }
}

fn defer(is_queued: Arc<AtomicBool>, answer: impl Fn() + Send + Sync + 'static) {
    let call = Callable::from_sync_fn("VoxelVolume.refresh", move |_| {
        is_queued.store(false, Relaxed);
        // A thread that loads resources has a queue of its own.
        if godot::init::is_main_thread() {
            answer();
        }
    });
    call.call_deferred(&[]);
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.watch(Vec::new());
    }
}
