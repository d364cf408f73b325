//! The methods of `VoxelWorld` that change given cells, and the way into every edit.

use std::time::Instant;

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{AIR, Cell, CellBox, SOLID, TypeId};
use quarry_world::Change;

use super::VoxelWorld;
use super::notices::Notice;
use crate::api_error::{self, ApiResult};
use crate::convert::ToPlain;
use crate::edit::VoxelEdit;
use crate::space::Space;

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
            let value = match api_error::within("density", density, -1..=most.into())? {
                -1 => Cell::full(type_id),
                density => Cell::new(density as u8, type_id),
            };
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), glam::IVec3::ONE))?;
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
            let (size, count) = this.bulk(from, size)?;
            let types = api_error::known_types(&types, count, this.world().generator().catalog())?;
            if count > 0 {
                api_error::within_limits("from", CellBox::sized(from.to_plain(), size))?;
            }
            Ok(this.world().set_types(from.to_plain(), size, &types))
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Hits one cell. A full one breaks after as many strikes of power 1 as its type's toughness, and
    /// weaker strikes add up. Smooth ground recedes meanwhile, so a cell that is not full breaks sooner.
    /// A cube cracks, and always needs its full toughness. Bedrock takes no damage.
    #[func(gd_self)]
    fn strike(this: Gd<Self>, cell: Vector3i, #[opt(default = 1.0)] power: f64) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, "strike", |this, _| {
            let power = api_error::length("power", power)?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), glam::IVec3::ONE))?;
            Ok(this.world().strike(cell.to_plain(), power))
        })
    }
}

impl VoxelWorld {
    /// Every edit goes through here, to be timed, and then reported or announced.
    pub(super) fn edit(
        mut this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut Self) -> ApiResult<Change>,
    ) -> Result<Change, Error> {
        let change = Self::run(&mut this, method, |this| {
            let start = Instant::now();
            this.catch_up_with_recipe();
            this.pass_on_collapse();
            this.ground.outdate_lookout();
            let change = body(this)?;
            if !change.cells.is_empty() {
                this.notices.push(Notice::Changed(change.cells));
                this.note_authoring();
            }
            this.timing.edits += start.elapsed();
            Ok(change)
        })?;
        Self::announce(&this);
        Ok(change)
    }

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
        api_error::known_type("type", id, self.world().generator().catalog())
    }
}
