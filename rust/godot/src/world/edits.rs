//! The methods of `VoxelWorld` that change cells.
//!
//! The editor shows `_type` as `type_`, where it would keep the `r#` of a raw name.

use std::time::Instant;

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{AIR, Brush, Cell, CellBox, SOLID, Shape, TypeId};
use quarry_world::{Change, MAX_BULK_CELLS};

use super::VoxelWorld;
use super::notices::Notice;
use super::space::Space;
use crate::convert::ToPlain;
use crate::edit::VoxelEdit;
use crate::problem::{self, Checked, Problem};

#[godot_api(secondary)]
impl VoxelWorld {
    /// Sets one cell. A `density` of -1 is full, or empty for air. A cell is solid from 128; below
    /// that it is air, whatever the type.
    #[func(gd_self)]
    fn set_voxel(
        this: Gd<Self>,
        cell: Vector3i,
        _type: i64,
        #[opt(default = -1)] density: i64,
    ) -> Error {
        let outcome = Self::edit(this, "set_voxel", |this| {
            let type_id = this.known_type(_type)?;
            let most = if type_id == AIR { SOLID - 1 } else { u8::MAX };
            let value = match problem::within("density", density, -1..=most.into())? {
                -1 => Cell::full(type_id),
                density => Cell::new(density as u8, type_id),
            };
            problem::within_limits("cell", CellBox::sized(cell.to_plain(), glam::IVec3::ONE))?;
            Ok(this.world().set_cell(cell.to_plain(), value))
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Makes each cell of a box full of its type, or empty for air. `types` runs along x first, then
    /// z, then y. The limit is 2^24 cells.
    #[func(gd_self)]
    fn set_voxels(
        this: Gd<Self>,
        from: Vector3i,
        size: Vector3i,
        types: PackedInt32Array,
    ) -> Error {
        let outcome = Self::edit(this, "set_voxels", |this| {
            let (size, count) = problem::cell_count(size, MAX_BULK_CELLS)?;
            let types = problem::known_types(&types, count, this.world().generator().catalog())?;
            if count > 0 {
                problem::within_limits("from", CellBox::sized(from.to_plain(), size))?;
            }
            Ok(this.world().set_types(from.to_plain(), size, &types))
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Empties the cells whose centres are in a sphere. `strength`, from 0 to 1, is the most that one
    /// call changes a cell's density, as a share of 255. Bedrock at the bottom never changes.
    #[func(gd_self)]
    fn carve_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "carve_sphere", AIR.into(), strength, |space| {
            sphere(space, center, radius)
        })
    }

    /// Fills the cells whose centres are in a sphere, as [method carve_sphere] empties them.
    #[func(gd_self)]
    fn fill_sphere(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        _type: i64,
        #[opt(default = 1.0)] strength: f64,
    ) -> Gd<VoxelEdit> {
        Self::brush(this, "fill_sphere", _type, strength, |space| sphere(space, center, radius))
    }

    /// Empties the cells whose centres are in a box.
    #[func(gd_self)]
    fn carve_box(this: Gd<Self>, _box: Aabb) -> Gd<VoxelEdit> {
        Self::brush(this, "carve_box", AIR.into(), 1.0, |space| cuboid(space, _box))
    }

    /// Fills the cells whose centres are in a box.
    #[func(gd_self)]
    fn fill_box(this: Gd<Self>, _box: Aabb, _type: i64) -> Gd<VoxelEdit> {
        Self::brush(this, "fill_box", _type, 1.0, |space| cuboid(space, _box))
    }
}

impl VoxelWorld {
    /// Every edit goes through here, to be timed, and then reported or announced.
    pub(super) fn edit(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> Checked<Change>,
    ) -> Result<Change, Error> {
        let change = Self::run(&mut this, method, |this| {
            let start = Instant::now();
            this.catch_up_with_recipe();
            let change = body(this)?;
            if !change.cells.is_empty() {
                this.notices.push(Notice::Changed(change.cells));
            }
            this.timing.edits += start.elapsed();
            Ok(change)
        })?;
        Self::announce(&this);
        Ok(change)
    }

    fn brush(
        this: Gd<Self>,
        method: &str,
        type_id: i64,
        strength: f64,
        shape: impl FnOnce(&Space) -> Checked<Named>,
    ) -> Gd<VoxelEdit> {
        let mut cell_volume = 0.0;
        let outcome = Self::edit(this, method, |this| {
            let space = this.space()?;
            cell_volume = space.cell_volume();
            let Named { shape, place, extent } = shape(&space)?;
            let type_id = this.known_type(type_id)?;
            let brush =
                Brush::new(shape, type_id, problem::within("strength", strength, 0.0..=1.0)?);
            problem::within_limits(place, brush.cells())?;
            this.world().apply(&brush).map_err(|error| Problem::too_large(extent, error))
        });
        outcome.map_or_else(VoxelEdit::refused, |change| VoxelEdit::done(&change, cell_volume))
    }

    fn known_type(&mut self, id: i64) -> Checked<TypeId> {
        problem::known_type("type", id, self.world().generator().catalog())
    }
}

/// A shape, and the arguments to blame if it is too far away or too large.
struct Named {
    shape: Shape,
    place: &'static str,
    extent: &'static str,
}

fn sphere(space: &Space, center: Vector3, radius: f64) -> Checked<Named> {
    let (center, radius) = (problem::point("center", center)?, problem::length("radius", radius)?);
    let shape = Shape::sphere(space.to_global, center, radius);
    Ok(Named { shape, place: "center", extent: "radius" })
}

fn cuboid(space: &Space, bounds: Aabb) -> Checked<Named> {
    let (low, size) = problem::cuboid(bounds)?;
    Ok(Named { shape: Shape::cuboid(space.to_global, low, size), place: "box", extent: "box" })
}
