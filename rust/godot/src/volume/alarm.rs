//! One deferred call for any number of changes, from any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::prelude::*;

use crate::signal;

pub struct Alarm {
    /// Queues the call, unless it is already queued.
    bell: Callable,
    /// The resources that ring it. They are not held, since a volume goes by who else holds its model.
    watched: Vec<InstanceId>,
}

impl Alarm {
    pub fn new(answer: impl Fn() + Clone + Send + Sync + 'static) -> Self {
        let is_queued = Arc::new(AtomicBool::new(false));
        let bell = Callable::from_sync_fn("VoxelVolume.outdate", move |_| {
            if !is_queued.swap(true, Relaxed) {
                defer(is_queued.clone(), answer.clone());
            }
        });
        Self { bell, watched: Vec::new() }
    }

    pub fn ring(&self) {
        self.bell.call(&[]);
    }

    /// Listens to these resources' changes, and to no others.
    pub fn watch(&mut self, mut resources: Vec<InstanceId>) {
        resources.sort_unstable();
        resources.dedup();
        let only = |ids: &[InstanceId], others: &[InstanceId]| -> Vec<Gd<Resource>> {
            let ids = ids.iter().filter(|id| !others.contains(id));
            ids.filter_map(|&id| Gd::try_from_instance_id(id).ok()).collect()
        };
        only(&self.watched, &resources)
            .iter_mut()
            .for_each(|it| it.disconnect("changed", &self.bell));
        only(&resources, &self.watched)
            .iter_mut()
            .for_each(|it| signal::connect(it, "changed", &self.bell));
        self.watched = resources;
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
