//! The way into every method of `VoxelWorld`.

use godot::global::Error;
use godot::prelude::*;

use super::{CLASS, VoxelWorld};
use crate::problem::Checked;

impl VoxelWorld {
    /// Runs the body of a method, and logs its problem if it has one.
    ///
    /// Even a read borrows the node mutably. Threads then take turns, where the binding can panic
    /// if they mix shared and mutable borrows.
    pub(super) fn run<T>(
        this: &mut Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Result<T, Error> {
        let outcome = body(&mut this.bind_mut());
        outcome.map_err(|problem| problem.report(&format!("{CLASS}.{method}")))
    }

    /// Runs a task's look at its node, unless that has been freed or gets no frames.
    pub(super) fn while_running<T>(
        node: InstanceId,
        body: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Error> {
        let mut node = Gd::<Self>::try_from_instance_id(node).ok();
        let node = node.as_mut().map(Gd::bind_mut).filter(|node| node.ticker.is_some());
        node.map(|mut node| body(&mut node)).ok_or(Error::ERR_UNAVAILABLE)
    }

    /// Like `run`, for a method whose result is empty after a problem.
    pub(super) fn ask<T: Default>(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> T {
        Self::run(&mut this, method, body).unwrap_or_default()
    }
}
