//! Moving boxes through the cells of a `VoxelWorld`, with no physics engine.

use glam::DVec3;
use godot::prelude::*;
use quarry_world::{Hull, MAX_HULL_SIDE};

use super::VoxelWorld;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToEngine;
use crate::space::Space;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Sweeps a box through the terrain, loaded or not, along the world's y, then x, then z. It cannot
    /// tunnel, and needs no collider. Nothing is changed.
    ///
    /// The result has `motion`, how far it got; `collided`; and `normal`, that of the contact that took the
    /// most from its motion. A box that starts in the ground can move out, and no further in. The limits
    /// are 128 cells for a side, and 8,192 along each axis.
    #[func(gd_self)]
    fn move_box(this: Gd<Self>, _box: Aabb, motion: Vector3) -> VarDictionary {
        Self::query(this, "move_box", |this| {
            let space = this.space()?;
            let (low, size) = api_error::cuboid(_box)?;
            let wanted = space.vector_in_cells(api_error::point("motion", motion)?);
            let hull = hull("box", &space, low + size / 2.0, space.reach_in_cells(size / 2.0))?;
            this.refresh_session_if_stale();
            let (done, normal) =
                this.physics.mover.move_box(this.session.world().map_mut(), hull, wanted);
            let done =
                if done == wanted { motion } else { space.vector_in_metres(done).to_engine() };
            Ok(vdict! {
                "motion" => done,
                "normal" => space.normal(normal).to_engine(),
                "collided" => normal != DVec3::ZERO,
            })
        })
    }
}

/// Returns the box around a global point, if it is within the limit. Half its size is in cells.
pub fn hull(name: &str, space: &Space, center: DVec3, half: DVec3) -> ApiResult<Hull> {
    if half.max_element() * 2.0 > MAX_HULL_SIDE {
        return Err(ApiError::invalid(format_args!(
            "{name} is too large: the limit is {MAX_HULL_SIDE} cells a side"
        )));
    }
    Ok(Hull::new(space.in_cells(center), half, space.skin(center)))
}
