//! Which of a node and its parents has moved since the last tick.

use godot::prelude::*;

/// The local transforms of a node and of those whose motion it inherits, from the node upwards.
#[derive(Default)]
pub struct Ancestry(Vec<Transform3D>);

impl Ancestry {
    /// Returns the highest of them that has moved since the last call.
    pub fn highest_moved(&mut self, node: Gd<Node3D>) -> Option<Gd<Node3D>> {
        let nodes = Vec::from_iter(std::iter::successors(Some(node), |it| it.get_parent_node_3d()));
        let now = nodes.iter().map(|it| it.get_transform()).collect();
        let before = std::mem::replace(&mut self.0, now);
        let level = self.0.iter().zip(&before).rposition(|(now, before)| now != before)?;
        nodes.into_iter().nth(level)
    }
}
