//! The way into every method of `VoxelWorld`, and the space that they work in.

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::MAX_BULK_CELLS;

use super::{CLASS, VoxelWorld};
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToPlain;
use crate::space::{Space, global_transform};

impl VoxelWorld {
    /// Runs the body of a method, and logs its problem if it has one.
    ///
    /// Even a read borrows the node mutably. Threads then take turns, where the binding can panic
    /// if they mix shared and mutable borrows.
    pub(super) fn run<T>(
        this: &mut Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> ApiResult<T>,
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
        body: impl FnOnce(&mut Self) -> ApiResult<T>,
    ) -> T {
        Self::run(&mut this, method, body).unwrap_or_default()
    }

    /// The size of a box for one bulk read or write, and how many cells that is.
    pub(super) fn bulk(&mut self, from: Vector3i, size: Vector3i) -> ApiResult<(IVec3, usize)> {
        let (size, count) = api_error::cell_count(size, MAX_BULK_CELLS)?;
        let outcome =
            self.world().check_size(CellBox::sized(from.to_plain(), size), MAX_BULK_CELLS);
        outcome.map(|()| (size, count)).map_err(|error| ApiError::too_large("size", error))
    }

    /// The space to hold a distance against its limit in. Outside the tree, `voxel_size` may still be to come.
    pub(super) fn settled_space(&self) -> Option<Space> {
        self.space().ok().filter(|_| self.base().is_inside_tree())
    }

    pub(super) fn space(&self) -> ApiResult<Space> {
        let node = self.base();
        let is_off_limits = node.is_inside_tree() && !godot::init::is_main_thread();
        let transform = if is_off_limits { self.last_transform } else { global_transform(&node) };
        Space::new(transform.to_plain(), self.voxel_size)
    }
}
