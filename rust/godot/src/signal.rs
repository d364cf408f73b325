//! Connecting Rust closures to the engine's signals.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use godot::prelude::*;

/// Connects a closure to a signal, with an extra null argument bound. `disconnect` takes the
/// unbound closure.
///
/// In the editor gdext keeps every closure that is connected unbound, for hot reloading, and warns
/// of them at exit. This library is never reloaded.
pub fn connect(object: &mut Object, signal: &str, closure: &Callable) {
    object.connect(signal, &closure.bind(&[Variant::nil()]));
}

/// Calls a closure whenever a watched resource emits `changed`. It keeps none of them alive.
pub struct Watch {
    closure: Callable,
    watched: Vec<InstanceId>,
}

impl Watch {
    pub fn new(closure: Callable) -> Self {
        Self { closure, watched: Vec::new() }
    }

    /// Returns a watch that sets a flag, and that flag. `name` is its closure's, for the debugger.
    pub fn with_flag(name: &'static str) -> (Self, Arc<AtomicBool>) {
        let flag = Arc::new(AtomicBool::new(false));
        let shared = flag.clone();
        (Self::new(Callable::from_sync_fn(name, move |_| shared.store(true, Relaxed))), flag)
    }

    /// Listens to the resource that owns the watch, for as long as that lives. It must not be passed to
    /// [`Self::set`]: the watch is dropped while its owner is being destroyed, when looking that up would abort.
    pub fn add_owner(&self, owner: &mut Object) {
        connect(owner, "changed", &self.closure);
    }

    /// Listens to these resources, and to no others but its owner.
    pub fn set(&mut self, resources: impl IntoIterator<Item = InstanceId>) {
        let mut resources = Vec::from_iter(resources);
        resources.sort_unstable();
        resources.dedup();
        let difference = |ids: &[InstanceId], others: &[InstanceId]| -> Vec<Gd<Resource>> {
            let ids = ids.iter().filter(|id| others.binary_search(id).is_err());
            ids.filter_map(|&id| Gd::try_from_instance_id(id).ok()).collect()
        };
        difference(&self.watched, &resources)
            .iter_mut()
            .for_each(|it| it.disconnect("changed", &self.closure));
        difference(&resources, &self.watched)
            .iter_mut()
            .for_each(|it| connect(it, "changed", &self.closure));
        self.watched = resources;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.set([]);
    }
}

/// Returns a closure for one of the tree's signals, which runs `work` on a node while that node is
/// in the tree.
pub fn ticker<T: Inherits<Node>>(
    node: &Gd<T>,
    name: &'static str,
    work: impl Fn(Gd<T>) + 'static,
) -> Callable {
    let id = node.instance_id();
    node.linked_callable(name, move |_| {
        // An earlier handler of the same signal may have taken the node out of the tree.
        if let Ok(node) = Gd::<T>::try_from_instance_id(id)
            && node.upcast_ref::<Node>().is_inside_tree()
        {
            work(node);
        }
    })
}
