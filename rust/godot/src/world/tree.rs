//! A `VoxelWorld`'s handlers for notifications from the scene tree and the editor.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::VoxelWorld;
use super::session::World;

#[godot_api]
impl INode3D for VoxelWorld {
    // A script that extends the class can replace `_enter_tree` and its like, but not these.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.start_frames(),
            Node3DNotification::EXIT_TREE => {
                self.stop_frames();
                self.announce_flush();
                self.flush();
                self.flush_failures();
            }
            // A mobile OS may kill a paused game with no further notification.
            Node3DNotification::APPLICATION_PAUSED => {
                self.announce_flush();
                self.flush();
            }
            Node3DNotification::PREDELETE => {
                // Leaving the tree has had its save, and the game may be half gone by now.
                if self.session.state.world().is_some_and(World::has_unsaved_data) {
                    self.announce_flush();
                }
                self.flush();
            }
            Node3DNotification::EDITOR_PRE_SAVE => self.publish(),
            Node3DNotification::EXIT_WORLD => {
                self.hide_renderer();
                // The space may be freed next, and Jolt would leave its bodies pointing at it.
                self.remove_colliders();
            }
            Node3DNotification::ENTER_WORLD | Node3DNotification::VISIBILITY_CHANGED => {
                self.place_renderer();
            }
            Node3DNotification::TRANSFORM_CHANGED => {
                self.place_renderer();
                self.base_mut().update_configuration_warnings();
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if self.is_locked(&property.property_name) {
            property.usage |= PropertyUsageFlags::READ_ONLY;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
