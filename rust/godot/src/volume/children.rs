//! A volume's internal children. They have no owner, so no scene saves them.

use godot::classes::node::InternalMode;
use godot::obj::NewAlloc;
use godot::prelude::*;

const MARK: &str = "_quarry";

/// A node that is made when it is first needed.
pub struct Child<T: GodotClass>(Option<Gd<T>>);

impl<T: GodotClass> Default for Child<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: NewAlloc + Inherits<Node>> Child<T> {
    /// Returns the node, unless it has not been created or a script has freed it.
    pub fn get(&self) -> Option<Gd<T>> {
        self.0.as_ref().filter(|node| node.is_instance_valid()).cloned()
    }

    pub fn get_or_add(&mut self, parent: &Gd<Node3D>) -> Gd<T> {
        self.get().unwrap_or_else(|| {
            let mut node = self.0.insert(T::new_alloc()).clone().upcast::<Node>();
            node.set_meta(MARK, &true.to_variant());
            parent.clone().add_child_ex(&node).internal(InternalMode::BACK).done();
            node.cast()
        })
    }
}

/// Hides a child and queues it for freeing, which is safe even while its parent is busy.
pub fn free_child<T: NewAlloc + Inherits<Node> + Inherits<Node3D>>(child: Child<T>) {
    if let Some(mut node) = child.get().map(Gd::upcast::<Node3D>) {
        node.hide();
        node.queue_free();
    }
}

/// Frees the internal children left from an earlier time in the tree, and any that Godot 4.4 has
/// duplicated along with their parent.
pub fn free_leftovers(parent: &Gd<Node3D>) {
    let children = parent.get_children_ex().include_internal(true).done();
    children.iter_shared().filter(|child| child.has_meta(MARK)).for_each(Gd::free);
}
