//! How walkers see a `VoxelWorld` without borrowing it, which costs more than a move does.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use godot::prelude::*;
use quarry_world::{Nearby, Replica, Walker};

use super::VoxelWorld;
use crate::api_error::{ApiError, ApiResult};
use crate::property;
use crate::space::Space;

pub struct Lookout {
    node: InstanceId,
    is_outdated: AtomicBool,
    copy: Mutex<Copy>,
}

#[derive(Default)]
struct Copy {
    replica: Replica,
    facts: Option<Facts>,
}

#[derive(Clone, Copy)]
struct Facts {
    space: Space,
    /// Which of the node's worlds it is, and that world's revision.
    version: (u64, u64),
    /// That of all resources.
    activity: u64,
}

/// The world as it is now.
pub struct View<'a> {
    node: InstanceId,
    facts: Facts,
    copy: MutexGuard<'a, Copy>,
}

impl Lookout {
    /// Says that the node's cells, style or place may have changed.
    pub fn outdate(&self) {
        self.is_outdated.store(true, Relaxed);
        // Otherwise an edit would have to copy each chunk that is shared with it.
        if let Ok(mut copy) = self.copy.try_lock() {
            copy.replica.clear();
        }
    }

    pub fn view(&self) -> ApiResult<View<'_>> {
        let busy = |_| ApiError::invalid("another walker of the same world is moving");
        let mut copy = self.copy.try_lock().map_err(busy)?;
        let is_current =
            |it: &Facts| it.activity == property::activity() && !self.is_outdated.load(Relaxed);
        let facts = match copy.facts.take().filter(is_current) {
            Some(facts) => facts,
            None => {
                let mut node = Gd::<VoxelWorld>::from_instance_id(self.node);
                let mut node = node.bind_mut();
                copy.replica.renew(node.world());
                self.is_outdated.store(false, Relaxed);
                let version = (node.ground.generation, node.ground.opened().revision());
                Facts { space: node.space()?, version, activity: property::activity() }
            }
        };
        copy.facts = Some(facts);
        Ok(View { node: self.node, facts, copy })
    }
}

impl View<'_> {
    pub fn space(&self) -> Space {
        self.facts.space
    }

    /// The node hears late that it has moved, so this asks.
    pub fn check_space(&mut self) -> ApiResult<()> {
        self.facts.space = Gd::<VoxelWorld>::from_instance_id(self.node).bind_mut().space()?;
        self.copy.facts = Some(self.facts);
        Ok(())
    }

    /// It changes whenever a cell may have.
    pub fn version(&self) -> (u64, u64) {
        self.facts.version
    }

    pub fn walk(&mut self, walker: (&mut Walker, &mut Nearby), seconds: f64) {
        let borrow = |chunk| {
            Gd::<VoxelWorld>::from_instance_id(self.node).bind_mut().ground.opened().lend(chunk)
        };
        self.copy.replica.walk(walker, seconds, borrow);
    }
}

impl VoxelWorld {
    /// It lasts as long as the node.
    pub fn lookout(&mut self) -> Weak<Lookout> {
        let node = self.base().instance_id();
        let new = || Arc::new(Lookout { node, is_outdated: true.into(), copy: Mutex::default() });
        Arc::downgrade(self.ground.lookout.get_or_insert_with(new))
    }
}
