//! The chunks whose light may have changed though their cells have not. They wait apart from edits, so
//! that light never holds up geometry.

use std::collections::VecDeque;

use glam::IVec3;
use rustc_hash::FxHashSet;

/// Chunks in the order that they were added, each once.
#[derive(Default)]
pub struct RelightQueue {
    order: VecDeque<IVec3>,
    members: FxHashSet<IVec3>,
}

impl RelightQueue {
    pub fn push(&mut self, chunk: IVec3) {
        if self.members.insert(chunk) {
            self.order.push_back(chunk);
        }
    }

    pub fn pop(&mut self) -> Option<IVec3> {
        self.order.pop_front().inspect(|chunk| _ = self.members.remove(chunk))
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }
}
