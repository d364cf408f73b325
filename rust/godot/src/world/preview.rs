//! What a world does differently on each frame in the editor.

use std::time::{Duration, Instant};

use godot::classes::camera_3d::ProjectionType;
use godot::classes::{CanvasItem, EditorInterface};
use godot::prelude::*;

use super::VoxelWorld;
use crate::property;

const VIEWPORTS: i32 = 4;
/// How long a frame may spend on a worker's jobs.
const WORK_TIME: Duration = Duration::from_millis(12);

/// The state of the world when the editor's warnings and inspector were last refreshed.
#[derive(Default, PartialEq)]
pub struct Preview {
    changes: u64,
    generation: u64,
    is_fixed: bool,
}

/// Returns the positions of the 3D editor's cameras. The first counts even while it is hidden, so
/// that switching to a script unloads nothing.
pub fn viewpoints() -> impl Iterator<Item = Vector3> {
    (0..VIEWPORTS).filter_map(|index| {
        let viewport =
            EditorInterface::singleton().get_editor_viewport_3d_ex().idx(index).done()?;
        let frame = viewport.get_parent()?.try_cast::<CanvasItem>().ok()?;
        let camera =
            viewport.get_camera_3d().filter(|_| index == 0 || frame.is_visible_in_tree())?;
        // An orthogonal camera stands halfway through its depth from what it looks at.
        let is_orthogonal = camera.get_projection() == ProjectionType::ORTHOGONAL;
        let depth = if is_orthogonal { (camera.get_far() - camera.get_near()) / 2.0 } else { 0.0 };
        Some(camera.get_global_transform() * (Vector3::FORWARD * depth))
    })
}

impl VoxelWorld {
    /// Runs the workers' jobs on this thread. Saving a script frees its code, so in the editor no other thread may run one.
    pub(super) fn run_jobs_inline(&mut self) {
        let start = Instant::now();
        while self.session.world().run_next_job() && start.elapsed() < WORK_TIME {}
    }

    /// Keeps the node's warnings and the inspector current.
    pub(super) fn update_editor(&mut self) {
        self.record_scene();
        let now = Preview {
            changes: property::change_count(),
            generation: self.session.world().map().version().generation,
            is_fixed: self.session.state.header().is_some(),
        };
        if now.is_fixed != self.preview.is_fixed {
            self.preview.is_fixed = now.is_fixed;
            self.base_mut().notify_property_list_changed();
            self.refresh_warnings();
        }
        if now != self.preview {
            self.preview = now;
            self.refresh_warnings();
        }
    }

    /// Returns whether the inspector should only show a property, since the file decides it.
    pub(super) fn is_locked(&self, property: &StringName) -> bool {
        let fixed = ["seed", "recipe", "min_height", "max_height"];
        self.preview.is_fixed && fixed.iter().any(|name| property == name)
    }
}
