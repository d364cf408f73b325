//! The methods of `VoxelWorld` that read cells and convert coordinates.

use glam::{IVec3, Vec3Swizzles};
use godot::prelude::*;
use quarry_voxel::cell_at;
use quarry_world::MAX_BULK_CELLS;

use super::VoxelWorld;
use crate::convert::{ToEngine, ToPlain};
use crate::problem::{self, attempt};

#[godot_api(secondary)]
impl VoxelWorld {
    /// The type of a cell, or 0 if it is not solid. Outside the world there is air.
    #[func]
    fn get_voxel(&mut self, cell: Vector3i) -> i64 {
        self.world().cell(cell.to_plain()).type_id().into()
    }

    /// How full a cell is, from 0 to 255. It is solid from 128.
    #[func]
    fn get_density(&mut self, cell: Vector3i) -> i64 {
        self.world().cell(cell.to_plain()).density().into()
    }

    /// The types of a box of cells: along x first, then z, then y. The limit is 2^24 cells.
    #[func]
    fn get_voxels(&mut self, from: Vector3i, size: Vector3i) -> PackedInt32Array {
        let mut types = PackedInt32Array::new();
        attempt("VoxelWorld.get_voxels", || {
            let (size, count) = problem::cell_count(size, MAX_BULK_CELLS)?;
            types.resize(count);
            types.fill(0);
            self.world().read_types(from.to_plain(), size, types.as_mut_slice());
            Ok(())
        });
        types
    }

    /// The id of the type with this name, such as `&"stone"`, or -1 if there is none.
    #[func]
    fn find_type(&self, name: StringName) -> i64 {
        self.catalog.find(&name.to_string()).map_or(-1, i64::from)
    }

    /// The cell that holds a point.
    #[func]
    fn global_to_map(&self, position: Vector3) -> Vector3i {
        let cell = attempt("VoxelWorld.global_to_map", || {
            Ok(cell_at(self.space()?.in_cells(problem::point("position", position)?)))
        });
        cell.unwrap_or_default().to_engine()
    }

    /// The centre of a cell.
    #[func]
    fn map_to_global(&self, cell: Vector3i) -> Vector3 {
        let center = attempt("VoxelWorld.map_to_global", || {
            Ok(self.space()?.in_metres(cell.to_plain().as_dvec3() + 0.5))
        });
        center.unwrap_or_default().to_engine()
    }

    /// The top of the highest ground straight above or below a point. Beside the world there is
    /// none, and the point comes back as it is.
    #[func]
    fn get_surface_point(&mut self, position: Vector3) -> Vector3 {
        let top = attempt("VoxelWorld.get_surface_point", || {
            let space = self.space()?;
            let point = space.in_cells(problem::point("position", position)?);
            let height = self.world().surface_height(cell_at(point).xz());
            Ok(height.map_or(position, |y| space.in_metres(point.with_y(y.into())).to_engine()))
        });
        top.unwrap_or_default()
    }

    /// The first solid cell between two points, within 8,192 cells. A miss gives an empty dictionary.
    ///
    /// A hit has `position`, `normal`, `cell`, `type`, `inside`, and `adjacent_cell`: the empty cell in
    /// front of the face. If the ray starts in the ground, `inside` is true, `normal` is zero, and
    /// `adjacent_cell` is `cell`.
    #[func]
    fn intersect_ray(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        let hit = attempt("VoxelWorld.intersect_ray", || {
            let space = self.space()?;
            let (from, to) = (problem::point("from", from)?, problem::point("to", to)?);
            let hit = self.world().cast_ray(space.in_cells(from), space.in_cells(to));
            Ok(hit.map(|hit| {
                vdict! {
                    "position" => space.in_metres(hit.position).to_engine(),
                    "normal" => space.normal(hit.normal.as_dvec3()).to_engine(),
                    "cell" => hit.cell.to_engine(),
                    "adjacent_cell" => (hit.cell + hit.normal).to_engine(),
                    "type" => hit.type_id,
                    "inside" => hit.normal == IVec3::ZERO,
                }
            }))
        });
        hit.flatten().unwrap_or_default()
    }
}
