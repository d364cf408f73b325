//! The methods of `VoxelWorld` that concern blocks: their orientations and meshes, and what they do by themselves.

use godot::classes::Mesh;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::SimulationStep;

use super::signals::QueuedSignal;
use super::{CLASS, VoxelWorld};
use crate::catalog::type_mesh;
use crate::convert::ToPlain;

#[godot_api(secondary)]
impl VoxelWorld {
    /// How a cell's block is turned, as one of [GridMap]'s orientations from 0 to 23. It is 0 for air.
    #[func(gd_self)]
    fn get_orientation(this: Gd<Self>, cell: Vector3i) -> i64 {
        Self::query(this, "get_orientation", |this| {
            Ok(this.map().orientation(cell.to_plain()).index().into())
        })
    }

    /// The orientations of a box of cells, in the order of [method get_voxels]. The limit is 2^24 cells.
    #[func(gd_self)]
    fn get_orientations(this: Gd<Self>, from: Vector3i, size: Vector3i) -> PackedByteArray {
        Self::query(this, "get_orientations", |this| {
            let (size, count) = this.check_bulk(from, size)?;
            let mut orientations = vec![0; count];
            this.map().read_orientations(from.to_plain(), size, &mut orientations);
            Ok(orientations.into())
        })
    }

    /// A new textured mesh of one block, for held items, drops and icons. It is centred on its cell, whose
    /// side is [member voxel_size]. A fence or a pane runs along x. Air has none, and gives null.
    #[func(gd_self)]
    fn get_type_mesh(this: Gd<Self>, _type: i64) -> Option<Gd<Mesh>> {
        Self::query(this, "get_type_mesh", |this| {
            let type_id = this.known_type(_type)?;
            let info = this.map().generator().catalog().get(type_id).cloned();
            let mesh = |(info, appearances): (_, &crate::catalog::Appearances)| {
                type_mesh(&info, &appearances[usize::from(type_id) - 1], this.voxel_size)
            };
            Ok(info.zip(this.session.state.appearances()).map(mesh))
        })
    }
}

impl VoxelWorld {
    /// Lets this frame's game time pass for the blocks and liquids. None does in the editor, or while the node is paused.
    pub(super) fn simulate(&mut self) {
        let blocks = self.session.world().map().blocks();
        if !blocks.has_falling_types() && !blocks.has_ticking_types() && !blocks.has_liquids() {
            return;
        }
        let is_running = !is_editor_hint() && self.base().can_process();
        let step = SimulationStep {
            seconds: if is_running { self.base().get_process_delta_time() } else { 0.0 },
            distance: self
                .space()
                .map_or(0.0, |space| self.simulation_distance / space.cell_size()),
            tick_interval: self.random_tick_interval,
        };
        let simulated = self.session.world().simulate(step);
        self.signal_queue.push_changes(simulated.changed, simulated.flowed);
        simulated.failures.iter().for_each(|message| godot_error!("{CLASS}: {message}"));
        for (type_id, cells) in simulated.ticked {
            self.signal_queue.push(QueuedSignal::CellsTicked(type_id, cells));
        }
    }
}
