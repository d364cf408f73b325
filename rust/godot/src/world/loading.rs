//! The methods of `VoxelWorld` that ask for chunks, and tell whether they are shown.

use std::sync::{Arc, Weak};

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox};
use quarry_world::{Interest, MAX_AREA_CELLS, TooLarge};

use super::VoxelWorld;
use crate::problem::{self, Checked, Problem, attempt};
use crate::task::{VoxelTask, Work};

/// An area is looked over this many times for chunks that edits have outdated while it loaded.
/// Without a limit, digging in it on every frame could keep its task from completing.
const MAX_ROUNDS: u32 = 3;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Shows the chunks of a box, wherever the anchors are, for as long as the task is referenced.
    /// The limit is 2^30 cells, counted in whole chunks.
    #[func]
    fn load_area(&mut self, r#box: Aabb) -> Gd<VoxelTask> {
        let work = self.hold(r#box).map_err(|problem| problem.report("VoxelWorld.load_area"));
        VoxelTask::start(work)
    }

    /// Whether every chunk of a box is shown, with every edit.
    #[func]
    fn is_area_ready(&mut self, r#box: Aabb) -> bool {
        let cells = attempt("VoxelWorld.is_area_ready", || self.cells_around(r#box));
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
        Ok(Box::new(AreaLoad { node, cells, generation: 0, rounds: 0, pending: Vec::new() }))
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
    /// Which of the node's worlds `rounds` and `pending` are about.
    generation: u64,
    rounds: u32,
    pending: Vec<IVec3>,
}

impl Work for AreaLoad {
    fn progress(&mut self) -> Result<f64, Error> {
        let node = Gd::<VoxelWorld>::try_from_instance_id(self.node).ok();
        let mut node = node.filter(|n| n.bind().ticker.is_some()).ok_or(Error::ERR_UNAVAILABLE)?;
        let mut node = node.bind_mut();
        let world = node.world();
        self.pending.retain(|&chunk| !world.is_ready(chunk));
        if self.generation != node.ground.generation {
            (self.generation, self.rounds) = (node.ground.generation, 0);
            self.pending.clear();
        }
        if self.pending.is_empty() && self.rounds < MAX_ROUNDS {
            self.rounds += 1;
            self.pending.extend(node.world().unready(*self.cells));
        }
        Ok(1.0 - self.pending.len() as f64 / self.cells.chunks().volume().max(1) as f64)
    }
}
