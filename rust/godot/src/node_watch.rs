//! Noticing the nodes of some classes that enter a scene tree.

use std::sync::Arc;

use godot::prelude::*;
use parking_lot::Mutex;

#[derive(Default)]
pub struct NodeWatch {
    /// The tree reports nodes while the watch's owner may be borrowed, so the list is shared separately.
    added: Arc<Mutex<Vec<InstanceId>>>,
    listener: Option<Callable>,
}

impl NodeWatch {
    /// Starts with the nodes that are in a tree already.
    pub fn start(&mut self, mut tree: Gd<SceneTree>, classes: &'static [&'static str]) {
        let root = tree.get_root();
        for (root, &class) in root.iter().flat_map(|root| classes.iter().map(move |it| (root, it)))
        {
            let present = root.find_children_ex("*").type_(class).owned(false).done();
            self.added.lock().extend(present.iter_shared().map(|node| node.instance_id()));
        }
        let added = self.added.clone();
        let listener = Callable::from_sync_fn("VoxelWorld.track_node", move |arguments| {
            let node = arguments[0].try_to::<Gd<Node>>().ok();
            let node = node.filter(|node| classes.iter().any(|&class| node.is_class(class)));
            added.lock().extend(node.map(|node| node.instance_id()));
        });
        tree.connect("node_added", &listener);
        self.listener = Some(listener);
    }

    pub fn stop(&mut self, mut tree: Gd<SceneTree>) {
        self.listener.take().inspect(|listener| tree.disconnect("node_added", listener));
        self.added.lock().clear();
    }

    /// Returns the nodes that have entered the tree since the last call, and have not been freed.
    pub fn take<T: Inherits<Node>>(&mut self) -> impl Iterator<Item = Gd<T>> + use<T> {
        let added = std::mem::take(&mut *self.added.lock());
        added.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok())
    }
}
