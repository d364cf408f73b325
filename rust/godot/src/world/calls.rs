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

    /// The same, for a method whose result is empty after a problem.
    pub(super) fn ask<T: Default>(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> T {
        Self::run(&mut this, method, body).unwrap_or_default()
    }
}
