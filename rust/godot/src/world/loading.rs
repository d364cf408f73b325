//! The methods of `VoxelWorld` that ask for chunks, and tell whether they are shown.

use std::sync::{Arc, Weak};

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox};
use quarry_world::{Interest, MAX_AREA_CELLS, MapVersion, TooLarge};

use super::anchors::{MAX_COLLIDING_AREA, gets_colliders};
use super::{CLASS, VoxelWorld};
use crate::api_error::{self, ApiError, ApiResult};
use crate::task::{VoxelTask, Work};

#[godot_api(secondary)]
impl VoxelWorld {
    /// Gives a box its meshes and colliders, wherever the anchors are, for as long as the task is
    /// referenced. The limit is 2^30 cells, counted in whole chunks, and 2^26 for colliders.
    #[func(gd_self)]
    fn load_area(mut this: Gd<Self>, _box: Aabb) -> Gd<VoxelTask> {
        VoxelTask::start(Self::run(&mut this, "load_area", |this| this.hold_area(_box)))
    }

    /// Whether every chunk of a box is shown and has the colliders that are wanted there, with every edit.
    /// Outside the tree none is.
    #[func(gd_self)]
    fn is_area_ready(this: Gd<Self>, _box: Aabb) -> bool {
        Self::query(this, "is_area_ready", |this| {
            let cells = this.cells_around(_box)?;
            Ok(this.is_running() && {
                let world = this.world();
                world.unready(cells, world.map().revision(), false).next().is_none()
            })
        })
    }

    /// Whether all that the anchors now want is shown, with every edit. Outside the tree it is not.
    #[func(gd_self)]
    fn is_settled(this: Gd<Self>) -> bool {
        Self::query(this, "is_settled", |this| Ok(this.is_running() && this.world().is_settled()))
    }
}

impl VoxelWorld {
    /// Returns whether the node gets frames, and if so tells the world what is wanted now.
    fn is_running(&mut self) -> bool {
        if self.ticker.is_some() && godot::init::is_main_thread() {
            self.refresh_interests();
            self.configure_collapse();
            self.configure_light();
        }
        self.ticker.is_some()
    }

    fn cells_around(&self, bounds: Aabb) -> ApiResult<CellBox> {
        let (low, size) = api_error::cuboid(bounds)?;
        let cells = self.space()?.cells_around(low, size);
        api_error::within_limits("box", cells).map(|()| cells)
    }

    fn hold_area(&mut self, bounds: Aabb) -> ApiResult<Box<dyn Work>> {
        let cells = self.cells_around(bounds)?.intersection(self.map().bounds());
        let whole_chunks = cells.chunks().volume().saturating_mul(CHUNK.pow(3) as u64);
        TooLarge::check(whole_chunks, MAX_AREA_CELLS).map_err(|e| ApiError::too_large("box", e))?;
        if self.collision_enabled && !gets_colliders(cells) {
            godot_warn!(
                "{CLASS}.load_area: box has more than {MAX_COLLIDING_AREA} cells, and gets no colliders."
            );
        }
        let cells = Arc::new(cells);
        self.areas.0.push(Arc::downgrade(&cells));
        let node = self.base().instance_id();
        let version = self.map().version();
        Ok(Box::new(AreaLoad { node, cells, version }))
    }
}

/// The areas that tasks hold.
#[derive(Default)]
pub struct Areas(Vec<Weak<CellBox>>);

impl Areas {
    pub fn interests(&mut self) -> Vec<Interest> {
        self.0.retain(|area| area.strong_count() > 0);
        self.0.iter().filter_map(Weak::upgrade).map(|cells| Interest::Area(*cells)).collect()
    }
}

struct AreaLoad {
    node: InstanceId,
    cells: Arc<CellBox>,
    /// The map's version when the area was asked for. Later edits are
    /// not waited for, or digging on every frame could keep the task from completing.
    version: MapVersion,
}

impl Work for AreaLoad {
    fn progress(&mut self) -> Result<f64, Error> {
        VoxelWorld::while_running(self.node, |node| {
            let version = node.map().version();
            if self.version.generation != version.generation {
                self.version = version;
            }
            let collides = gets_colliders(*self.cells) && node.place_colliders().is_some();
            let unready =
                node.world().unready(*self.cells, self.version.revision, collides).count();
            1.0 - unready as f64 / self.cells.chunks().volume().max(1) as f64
        })
    }
}
