//! `VoxelAnchor`: an extra position that terrain streams around.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::api_error::{self, attempt};

/// The group of every anchor that is in a tree.
const GROUP: &str = "_quarry_anchors";
/// How many anchors are in a tree. Most games have none, and their worlds then never search for any.
static IN_TREE: AtomicUsize = AtomicUsize::new(0);
/// The value of `view_distance` that means the world's own distance.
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
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().add_to_group(GROUP);
                IN_TREE.fetch_add(1, Relaxed);
            }
            Node3DNotification::EXIT_TREE => _ = IN_TREE.fetch_sub(1, Relaxed),
            _ => {}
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

    /// Returns the anchors that share a node's `World3D`.
    pub fn all_around(node: &Node3D) -> Vec<Gd<Self>> {
        if IN_TREE.load(Relaxed) == 0 {
            return Vec::new();
        }
        let world_3d = node.get_world_3d();
        let members = node.get_tree().get_nodes_in_group(GROUP);
        let anchors = members.iter_shared().filter_map(|it| it.try_cast::<Self>().ok());
        anchors.filter(|it| it.is_inside_tree() && it.get_world_3d() == world_3d).collect()
    }

    /// Returns the anchor's own view distance, unless it takes the world's.
    pub fn own_view_distance(&self) -> Option<f64> {
        Some(self.view_distance).filter(|&metres| metres != INHERITED)
    }
}
