//! A `VoxelWorld`'s side of collapse: its settings, and the children and signals that pieces become.

use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_voxel::CellBox;

use super::VoxelWorld;
use super::signals::QueuedSignal;
use crate::debris::{DebrisSettings, Detached};
use crate::edit::volumes;
use crate::space::Space;

impl VoxelWorld {
    pub(super) fn configure_collapse(&mut self) {
        let is_on = self.collapse_enabled && !is_editor_hint();
        let max_debris = self.max_debris as usize;
        self.world().set_collapse(is_on, max_debris);
    }

    /// Moves the debris with the node's parent.
    pub(super) fn shift_debris(&mut self) {
        let node = self.base().clone();
        self.debris_pool.follow_parent(&node);
    }

    /// Gives each new piece its body, and frees those that are too many or have left the world.
    pub(super) fn update_debris(&mut self) {
        if self.debris_pool.is_empty() {
            return;
        }
        let space = self.space().ok();
        let node = self.to_gd().upcast();
        self.debris_pool.free_strays(&node, self.session.world().map(), space.as_ref());
        for mut piece in self.debris_pool.take_pending() {
            let body = space.and_then(|space| self.add_body(&mut piece, space));
            let cell_volume = space.map_or(0.0, |space| space.cell_volume());
            self.signal_queue.push_changes(piece.change.cells, CellBox::EMPTY);
            self.signal_queue.push(QueuedSignal::PieceDetached {
                body,
                contents: volumes(&piece.change.removed, cell_volume),
                data: piece.change.removed_data,
            });
        }
        let vacated = self.debris_pool.free_surplus(self.max_debris as usize, space.as_ref());
        self.physics.disturbed.extend(vacated);
        if let Some(space) = space {
            self.debris_pool.follow_poses(&space, self.base().get_process_delta_time());
            self.debris_pool.update_light(self.session.world(), &space, self.light_enabled);
        }
    }

    /// Adds the body for a piece as a child, unless the piece is a crumb.
    fn add_body(&mut self, piece: &mut Detached, space: Space) -> Option<InstanceId> {
        let settings = DebrisSettings {
            space,
            renderer: (!self.network.is_dedicated()).then_some(&mut self.renderer),
            material_override: self.material_override.as_ref(),
            has_light: self.light_enabled,
            physics_material: self.physics_material.as_ref(),
            collision_layer: self.collision_layer as u32,
            collision_mask: self.collision_mask as u32,
            is_shared: self.network.has_synchronizer(),
        };
        let body = self.debris_pool.build(piece, settings)?;
        // A handler of the tree's signals may free it.
        let id = body.instance_id();
        self.base_mut().add_child(&body);
        self.shift_debris();
        Some(id)
    }
}
