//! `VoxelAnchor`: one more place to stream around.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::api_error::{self, attempt};

/// The group of every anchor that is in a tree.
pub const GROUP: &str = "_quarry_anchors";
/// The view distance that stands for the world's.
const INHERITED: f64 = -1.0;

/// One more place for terrain to load around, for every [VoxelWorld] in its [World3D].
///
/// Add one to whatever needs ground away from the camera, such as another player.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct VoxelAnchor {
    /// How far terrain is shown around it, in metres. -1 takes [member VoxelWorld.view_distance],
    /// and 0 shows none, and gives only collision.
    #[export(range = (-1.0, 2048.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = INHERITED)]
    view_distance: f64,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for VoxelAnchor {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            self.base_mut().add_to_group(GROUP);
        }
    }
}

#[godot_api]
impl VoxelAnchor {
    #[func]
    fn set_view_distance(&mut self, metres: f64) {
        attempt("VoxelAnchor", || {
            if metres != INHERITED {
                api_error::length("view_distance", metres)?;
            }
            self.view_distance = metres;
            Ok(())
        });
    }

    /// Its own view distance, unless it takes the world's.
    pub fn own_view_distance(&self) -> Option<f64> {
        Some(self.view_distance).filter(|&metres| metres != INHERITED)
    }
}
