//! The methods of `VoxelWorld` that change given cells, and the shared entry point of every edit.

use std::time::Instant;

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{AIR, Cell, CellBox, Change, Edit, SOLID, TypeId};

use super::VoxelWorld;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToPlain;
use crate::edit::VoxelEdit;
use crate::space::Space;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Sets one cell. A `density` of -1 is full, or empty for air. A cell is solid from 128; below
    /// that it is air, whatever the type. `orientation` turns the block, as one of [GridMap]'s from 0 to 23.
    /// A liquid type leaves the block as it is, and puts a source there if the cell can hold one.
    #[func(gd_self)]
    fn set_voxel(
        this: Gd<Self>,
        cell: Vector3i,
        _type: i64,
        #[opt(default = -1)] density: i64,
        #[opt(default = 0)] orientation: i64,
    ) -> Error {
        let outcome = Self::edit(this, "set_voxel", |this| {
            let type_id = this.known_type(_type)?;
            let max_density = if type_id == AIR { SOLID - 1 } else { u8::MAX };
            let value = match api_error::within("density", density, -1..=max_density.into())? {
                -1 => Cell::full(type_id),
                density @ 1..24 if this.map().blocks().is_shaped(type_id) => {
                    return Err(ApiError::invalid(format_args!(
                        "density is {density}, which would leave air. An orientation is the fourth argument, after a density of -1"
                    )));
                }
                density => Cell::new(density as u8, type_id),
            };
            let orientation = api_error::orientation("orientation", orientation)?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), glam::IVec3::ONE))?;
            this.apply(Edit::SetCell { at: cell.to_plain(), cell: value, orientation }, "cell")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Makes each cell of a box full of its type, or empty for air. `types` runs along x first, then
    /// z, then y. So does `orientations`, unless it is empty and all are 0. The limit is 2^24 cells.
    #[func(gd_self)]
    fn set_voxels(
        this: Gd<Self>,
        from: Vector3i,
        size: Vector3i,
        types: PackedInt32Array,
        #[opt(default = &PackedByteArray::new())] orientations: PackedByteArray,
    ) -> Error {
        let outcome = Self::edit(this, "set_voxels", |this| {
            let (size, count) = this.check_bulk(from, size)?;
            let types = api_error::known_types(&types, count, this.map().generator().catalog())?;
            let expected = if orientations.is_empty() { 0 } else { count };
            let orientations = api_error::orientations(&orientations, expected)?;
            if count > 0 {
                api_error::within_limits("from", CellBox::sized(from.to_plain(), size))?;
            }
            this.apply(Edit::SetTypes { from: from.to_plain(), size, types, orientations }, "size")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Gives each cell of a box a density, in the order of [method set_voxels]. A cell that becomes solid takes the type of the
    /// highest ground in or under the middle of the box. The limit is 2^24 cells.
    #[func(gd_self)]
    fn set_densities(
        this: Gd<Self>,
        from: Vector3i,
        size: Vector3i,
        densities: PackedByteArray,
    ) -> Error {
        let outcome = Self::edit(this, "set_densities", |this| {
            let (size, count) = this.check_bulk(from, size)?;
            api_error::one_each("densities", densities.len(), count)?;
            let cells = CellBox::sized(from.to_plain(), size);
            if count > 0 {
                api_error::within_limits("from", cells)?;
            }
            this.apply(Edit::SetDensities { cells, densities: densities.to_vec() }, "size")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Hits one cell. A full one breaks after as many strikes of power 1 as its type's toughness, and
    /// weaker strikes add up. Smooth ground recedes meanwhile, so a cell that is not full breaks sooner.
    /// A cube or a shape cracks, and always needs its full toughness. Bedrock takes no damage.
    #[func(gd_self)]
    fn strike(this: Gd<Self>, cell: Vector3i, #[opt(default = 1.0)] power: f64) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, "strike", |this, _| {
            let power = api_error::length("power", power)?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), glam::IVec3::ONE))?;
            this.apply(Edit::Strike { at: cell.to_plain(), power }, "cell")
        })
    }
}

impl VoxelWorld {
    /// Runs and times an edit, and then logs its error or signals its change. Every edit goes
    /// through here.
    pub(super) fn edit(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> ApiResult<Change>,
    ) -> Result<Change, Error> {
        let (change, can_flush) = Self::run(&mut this, method, |this| {
            let start = Instant::now();
            this.confirm_role();
            this.check_recipe_before_edit();
            this.configure_collapse();
            this.configure_foliage();
            this.session.invalidate_reader();
            let change = body(this)?;
            if !change.bounds().is_empty() {
                this.signal_queue.push_changes(change.cells, change.liquids);
                this.mark_base_changed();
            }
            this.timing.edits += start.elapsed();
            Ok((change, this.signal_queue.can_flush()))
        })?;
        if can_flush {
            Self::flush_signals(this.instance_id_unchecked());
        }
        Ok(change)
    }

    /// Applies an edit. `argument` names what to blame if it is too large.
    pub(super) fn apply(&mut self, edit: Edit, argument: &str) -> ApiResult<Change> {
        if self.network.is_client() {
            return self.predict(edit, argument);
        }
        let change =
            self.world().apply(&edit).map_err(|error| ApiError::too_large(argument, error))?;
        self.session.remember(edit);
        Ok(change)
    }

    /// Runs an edit whose method returns what it removed and added.
    pub(super) fn edit_with_yield(
        this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self, &Space) -> ApiResult<Change>,
    ) -> Gd<VoxelEdit> {
        let mut cell_volume = 0.0;
        let outcome = Self::edit(this, method, |this| {
            let space = this.space()?;
            cell_volume = space.cell_volume();
            body(this, &space)
        });
        outcome.map_or_else(VoxelEdit::refused, |change| VoxelEdit::done(&change, cell_volume))
    }

    pub(super) fn known_type(&mut self, id: i64) -> ApiResult<TypeId> {
        api_error::known_type("type", id, self.map().generator().catalog())
    }
}
