//! Between global metres and cells, in double precision.

use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use quarry_voxel::{CellBox, Hit};

use crate::api_error::{ApiError, ApiResult};
use crate::convert::ToEngine;

/// What a `voxel_size` can be.
pub const VOXEL_SIZES: RangeInclusive<f64> = 0.0001..=10_000.0;

/// How a world's or a volume's cells lie in the scene.
#[derive(Clone, Copy)]
pub struct Space {
    pub to_global: DAffine3,
    pub to_cells: DAffine3,
    cell_size: f64,
}

impl Space {
    pub fn new(transform: DAffine3, voxel_size: f64) -> ApiResult<Self> {
        let to_global = transform * DAffine3::from_scale(DVec3::splat(voxel_size));
        let sides = DVec3::AXES.map(|axis| to_global.transform_vector3(axis).length());
        let space = Self {
            to_global,
            to_cells: to_global.inverse(),
            cell_size: DVec3::from(sides).max_element(),
        };
        // A scale that is all but zero is as useless, and the renderer cannot invert it either.
        let is_flat = space.cell_volume() < 1e-4 * space.cell_size().powi(3);
        if is_flat || space.cell_size() < 2e-5 * voxel_size || !space.to_cells.is_finite() {
            return Err(ApiError::invalid(
                "the node's scale is zero or not finite. Leave it at 1, and set voxel_size",
            ));
        }
        Ok(space)
    }

    /// A global point, in cells.
    pub fn in_cells(&self, point: DVec3) -> DVec3 {
        self.to_cells.transform_point3(point)
    }

    /// A point in cells, as a global one.
    pub fn in_metres(&self, point: DVec3) -> DVec3 {
        self.to_global.transform_point3(point)
    }

    /// A global motion, in cells.
    pub fn vector_in_cells(&self, vector: DVec3) -> DVec3 {
        self.to_cells.transform_vector3(vector)
    }

    /// A motion in cells, as a global one.
    pub fn vector_in_metres(&self, vector: DVec3) -> DVec3 {
        self.to_global.transform_vector3(vector)
    }

    /// Half the size of the box of cells around a global box, given half of its own.
    pub fn reach_in_cells(&self, half: DVec3) -> DVec3 {
        self.to_cells.matrix3.abs() * half
    }

    /// The gap in cells that a box at a global point keeps: more than a `Vector3` there is rounded by.
    pub fn skin(&self, point: DVec3) -> f64 {
        let rounding = point.abs().max_element() * f64::from(f32::EPSILON);
        (2.0 * rounding / self.cell_size).clamp(1.0 / 8192.0, 0.1)
    }

    /// A triangle in cells, as a global one with the same front.
    pub fn triangle(&self, [a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
        let is_mirrored = self.to_global.matrix3.determinant() < 0.0;
        if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|point| self.in_metres(point))
    }

    /// The global direction that a surface looks in.
    pub fn normal(&self, normal: DVec3) -> DVec3 {
        (self.to_cells.matrix3.transpose() * normal).normalize_or_zero()
    }

    /// What `intersect_ray` gives for a hit in cells.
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

    /// The cells that a global box may overlap.
    pub fn cells_around(&self, low: DVec3, size: DVec3) -> CellBox {
        let center = self.in_cells(low + size / 2.0);
        let reach = self.reach_in_cells(size / 2.0);
        CellBox::covering(center - reach, center + reach)
    }

    /// A cell's longest side, in metres.
    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// A cell's volume, in cubic metres.
    pub fn cell_volume(&self) -> f64 {
        self.to_global.matrix3.determinant().abs()
    }

    /// Whether cells are cubes, and not mirrored.
    pub fn is_even(&self) -> bool {
        self.to_global.matrix3.determinant() > 0.999 * self.cell_size().powi(3)
    }
}

/// Where a node is, or will be when the branch that it hangs from enters the tree.
pub fn global_transform(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    let parent = parent.and_then(|parent| parent.try_cast::<Node3D>().ok());
    parent.map_or(Transform3D::IDENTITY, |parent| global_transform(&parent)) * node.get_transform()
}
