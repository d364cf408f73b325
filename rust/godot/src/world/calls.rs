//! The shared entry points of `VoxelWorld`'s methods, and the space that those work in.

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CellBox, MAX_BULK_CELLS};

use super::{CLASS, VoxelWorld, access};
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToPlain;
use crate::recipe;
use crate::space::{Space, global_transform};

/// Logs the error of one of the world's methods or accessors, and returns its code.
pub fn report(member: &str, error: ApiError) -> Error {
    recipe::report_call_error(format!("{CLASS}.{member}"), error)
}

impl VoxelWorld {
    /// Borrows a world under its access lock, from any thread.
    pub fn with<T>(id: InstanceId, body: impl FnOnce(&mut Self) -> T) -> ApiResult<T> {
        let borrow =
            || Gd::<Self>::try_from_instance_id(id).ok().map(|mut it| body(&mut it.bind_mut()));
        access::hold(id, borrow)?.ok_or_else(access::freed)
    }

    /// Runs the body of a method, and logs its error if it has one.
    pub(super) fn run<T>(
        this: &mut Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> ApiResult<T>,
    ) -> Result<T, Error> {
        let outcome = access::hold(this.instance_id_unchecked(), || body(&mut this.bind_mut()));
        outcome.flatten().map_err(|error| report(method, error))
    }

    /// Runs the body of a method whose result is empty after an error.
    pub(super) fn query<T: Default>(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> ApiResult<T>,
    ) -> T {
        Self::run(&mut this, method, body).unwrap_or_default()
    }

    /// Borrows a world for a task, unless it has been freed or gets no frames.
    pub(super) fn while_running<T>(
        id: InstanceId,
        body: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Error> {
        let outcome = Self::with(id, |node| node.ticker.is_some().then(|| body(node)));
        outcome.ok().flatten().ok_or(Error::ERR_UNAVAILABLE)
    }

    /// Checks the box of one bulk read or write. Returns its size, and how many cells that is.
    pub(super) fn check_bulk(
        &mut self,
        from: Vector3i,
        size: Vector3i,
    ) -> ApiResult<(IVec3, usize)> {
        let (size, count) = api_error::cell_count(size, MAX_BULK_CELLS)?;
        let outcome = self.map().check_size(CellBox::sized(from.to_plain(), size), MAX_BULK_CELLS);
        outcome.map(|()| (size, count)).map_err(|error| ApiError::too_large("size", error))
    }

    /// Returns the space in which to check a distance against its limit. Outside the tree there is
    /// none, since a loading scene may still set `voxel_size`.
    pub(super) fn settled_space(&self) -> Option<Space> {
        self.space().ok().filter(|_| self.base().is_inside_tree())
    }

    /// Returns where the cells are in the scene.
    pub fn space(&self) -> ApiResult<Space> {
        let node = self.base();
        let is_off_limits = !godot::init::is_main_thread() && node.is_inside_tree();
        let transform = if is_off_limits { self.last_transform } else { global_transform(&node) };
        Space::new(transform.to_plain(), self.voxel_size)
    }
}
