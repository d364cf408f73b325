//! The methods of `VoxelWorld` that ask for chunks, and tell whether they are shown.

use std::sync::{Arc, Weak};

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox};
use quarry_world::{Interest, MAX_AREA_CELLS, TooLarge};

use super::VoxelWorld;
use crate::problem::{self, Checked, Problem, attempt};
use crate::task::{VoxelTask, Work};

#[godot_api(secondary)]
impl VoxelWorld {
    /// Shows the chunks of a box, wherever the anchors are, for as long as the task is referenced.
    /// The limit is 2^30 cells, counted in whole chunks.
    #[func]
    fn load_area(&mut self, _box: Aabb) -> Gd<VoxelTask> {
        let work = self.hold(_box).map_err(|problem| problem.report("VoxelWorld.load_area"));
        VoxelTask::start(work)
    }

    /// Whether every chunk of a box is shown, with every edit.
    #[func]
    fn is_area_ready(&mut self, _box: Aabb) -> bool {
        let cells = attempt("VoxelWorld.is_area_ready", || self.cells_around(_box));
        cells.is_some_and(|cells| self.world().unready(cells).next().is_none())
    }

    /// Whether all that the anchors now want is shown, with every edit. Outside the tree it is not.
    #[func]
    fn is_settled(&mut self) -> bool {
        if self.ticker.is_some() && godot::init::is_main_thread() {
            self.refresh_interests();
        }
        self.ticker.is_some() && self.world().is_settled()
    }
}

impl VoxelWorld {
    fn cells_around(&self, bounds: Aabb) -> Checked<CellBox> {
        let (low, size) = problem::cuboid(bounds)?;
        Ok(self.space()?.cells_around(low, size))
    }

    fn hold(&mut self, bounds: Aabb) -> Checked<Box<dyn Work>> {
        let cells = self.cells_around(bounds)?.intersection(self.world().bounds());
        let whole_chunks = cells.chunks().volume().saturating_mul(CHUNK.pow(3) as u64);
        TooLarge::check(whole_chunks, MAX_AREA_CELLS).map_err(|e| Problem::too_large("box", e))?;
        let cells = Arc::new(cells);
        self.areas.0.push(Arc::downgrade(&cells));
        let node = self.base().instance_id();
        let (revision, generation) = (self.world().revision(), self.ground.generation);
        Ok(Box::new(AreaLoad { node, cells, generation, revision }))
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
    /// Which of the node's worlds it was asked of, and that world's revision then. Later edits are
    /// not waited for, or digging on every frame could keep the task from completing.
    generation: u64,
    revision: u64,
}

impl Work for AreaLoad {
    fn progress(&mut self) -> Result<f64, Error> {
        let node = Gd::<VoxelWorld>::try_from_instance_id(self.node).ok();
        let mut node = node.filter(|n| n.bind().ticker.is_some()).ok_or(Error::ERR_UNAVAILABLE)?;
        let mut node = node.bind_mut();
        let revision = node.world().revision();
        if self.generation != node.ground.generation {
            (self.generation, self.revision) = (node.ground.generation, revision);
        }
        let unready = node.world().unready_as_of(*self.cells, self.revision).count();
        Ok(1.0 - unready as f64 / self.cells.chunks().volume().max(1) as f64)
    }
}
