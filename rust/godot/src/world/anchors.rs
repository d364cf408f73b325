//! Telling the world where chunks and colliders are wanted: around the camera and anchors, and in held
//! areas.

use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{Interest, MAX_FAR_DISTANCE, MAX_VIEW_DISTANCE, Zone};

use super::{CLASS, VoxelWorld, preview};
use crate::anchor::VoxelAnchor;
use crate::api_error::{ApiError, ApiResult, number};
use crate::convert::ToPlain;
use crate::space::Space;

/// Colliders take several times the memory of meshes, so an area of more cells than this gets none.
pub const MAX_COLLIDING_AREA: u64 = 1 << 26;

/// Converts a view distance to cells, if it is within the limit.
pub fn view_radius(name: &str, metres: f64, space: &Space) -> ApiResult<f64> {
    radius(name, metres, space, MAX_VIEW_DISTANCE)
}

/// Converts the far distance to cells, if it is within the limit.
pub fn far_radius(metres: f64, space: &Space) -> ApiResult<f64> {
    radius("far_distance", metres, space, MAX_FAR_DISTANCE)
}

fn radius(name: &str, metres: f64, space: &Space, limit: f64) -> ApiResult<f64> {
    space.distance_in_cells(metres, limit).ok_or_else(|| {
        let metres = number(metres);
        ApiError::invalid(format_args!(
            "{name} is {metres} m, which is more than the limit of {limit} cells. Lower it, or raise voxel_size"
        ))
    })
}

impl VoxelWorld {
    /// Gives the world its interests and zones. The node is in the tree, and this is the main thread.
    pub(super) fn refresh_interests(&mut self) {
        let mut interests = self.areas.interests();
        let mut error = None;
        // A world with no volume shows nothing, and has a node warning.
        let transform = self.base().get_global_transform().to_plain();
        if let Ok(space) = Space::new(transform, self.voxel_size) {
            for (position, own_distance) in self.viewers() {
                let name = own_distance.map_or("view_distance", |_| "an anchor's view_distance");
                let radius = view_radius(name, own_distance.unwrap_or(self.view_distance), &space);
                let radius = radius.map_err(|too_far| error = Some(too_far));
                interests.push(Interest::Anchor {
                    center: space.in_cells(position.to_plain()),
                    radius: radius.unwrap_or(MAX_VIEW_DISTANCE).min(self.network.max_view()),
                });
            }
            let detail =
                view_radius("lod_distance", self.lod_distance, &space).unwrap_or(MAX_FAR_DISTANCE);
            let far =
                far_radius(self.far_distance, &space).map_err(|too_far| error = Some(too_far));
            let far = far.unwrap_or(MAX_FAR_DISTANCE).min(self.network.max_far());
            if let Some(view) = self.world().view_mut() {
                view.set_distances(detail, far);
            }
        }
        self.view_error.update(CLASS, error);
        self.refresh_session_if_stale();
        self.configure_foliage();
        self.world().set_interests(&interests);
        if let Some((space, _)) = self.place_colliders() {
            let radius = self.collision_distance / space.cell_size();
            let zones = interests.iter().filter_map(|interest| match *interest {
                Interest::Anchor { center, .. } => {
                    center.is_finite().then(|| Zone::anchor(center, radius))
                }
                Interest::Area(cells) => gets_colliders(cells).then(|| Zone::area(cells)),
            });
            let zones = Vec::from_iter(zones.chain(self.zones_of_bodies(&space)));
            self.world().set_zones(&zones);
        }
    }

    /// Returns the places to stream around, each with its own view distance if it has one.
    pub fn viewers(&mut self) -> Vec<(Vector3, Option<f64>)> {
        self.observers.update();
        let node = self.base();
        if godot::init::is_editor_hint() && node.is_part_of_edited_scene() {
            return preview::viewpoints().map(|position| (position, None)).collect();
        }
        let camera = node.get_viewport().filter(|_| self.follow_camera);
        let camera = camera.and_then(|viewport| viewport.get_camera_3d());
        let cameras = match (camera, self.follow_camera) {
            (None, true) => self.observers.cameras(node.get_world_3d(), self.layers as u32),
            (camera, _) => Vec::from_iter(camera),
        };
        let mut viewers =
            Vec::from_iter(cameras.iter().map(|camera| (camera.get_global_position(), None)));
        for anchor in VoxelAnchor::all_around(&node) {
            let distance = anchor.bind().own_view_distance();
            viewers.push((anchor.get_global_position(), distance));
        }
        viewers
    }
}

/// Returns whether an area is small enough to get colliders.
pub fn gets_colliders(cells: CellBox) -> bool {
    cells.volume() <= MAX_COLLIDING_AREA
}
