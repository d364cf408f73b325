//! Where a node's cells are in the scene.

use std::ops::{Deref, RangeInclusive};

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use quarry_voxel::Hit;
use quarry_world::GridTransform;

use crate::api_error::{ApiError, ApiResult};
use crate::convert::ToEngine;

/// The valid range of a `voxel_size`.
pub const VOXEL_SIZES: RangeInclusive<f64> = 0.0001..=10_000.0;

/// How a world's or a volume's cells lie in the scene.
#[derive(Clone, Copy)]
pub struct Space(GridTransform);

impl Deref for Space {
    type Target = GridTransform;

    fn deref(&self) -> &GridTransform {
        &self.0
    }
}

impl Space {
    pub fn new(transform: DAffine3, voxel_size: f64) -> ApiResult<Self> {
        let message = "the node's scale is zero or not finite. Leave it at 1, and set voxel_size";
        GridTransform::new(transform, voxel_size)
            .map(Self)
            .ok_or_else(|| ApiError::invalid(message))
    }

    /// Returns the dictionary that `intersect_ray` gives for a hit in cells.
    pub fn describe(&self, hit: Option<Hit>) -> VarDictionary {
        hit.map_or_else(VarDictionary::new, |hit| {
            vdict! {
                "position" => self.in_metres(hit.position).to_engine(),
                "normal" => self.normal(hit.normal).to_engine(),
                "cell" => hit.cell.to_engine(),
                "adjacent_cell" => hit.adjacent.to_engine(),
                "type" => hit.type_id,
                "inside" => hit.normal == DVec3::ZERO,
            }
        })
    }
}

/// Returns where a node is, or will be when the branch that it hangs from enters the tree.
pub fn global_transform(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    let parent = parent.and_then(|parent| parent.try_cast::<Node3D>().ok());
    parent.map_or(Transform3D::IDENTITY, |parent| global_transform(&parent)) * node.get_transform()
}
