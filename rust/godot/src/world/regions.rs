//! The methods of `VoxelWorld` that copy cells: into bytes or a prefab and back, and from a model.

use std::fmt::Display;

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_model::OrientedCells;
use quarry_storage::RegionData;
use quarry_voxel::{CellBox, Edit};
use quarry_world::MAX_BRUSH_CELLS;

use super::VoxelWorld;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::{ToEngine, ToPlain};
use crate::edit::VoxelEdit;
use crate::model::VoxelModel;
use crate::prefab::{VoxelPrefab, bad_prefab};

#[godot_api(secondary)]
impl VoxelWorld {
    /// A box of cells with nothing lost, for undo, copying, or sending to another machine. The bytes
    /// say where the box was, and name its types. The limit is 2^24 cells.
    #[func(gd_self)]
    fn export_region(this: Gd<Self>, from: Vector3i, size: Vector3i) -> PackedByteArray {
        Self::query(this, "export_region", |this| Ok(this.copy(from, size)?.encode().into()))
    }

    /// Writes what [method export_region] gave, `offset` cells from where it was. Types are matched by
    /// name. Damaged bytes, or a type that the catalog lacks, change nothing.
    #[func(gd_self)]
    fn import_region(
        this: Gd<Self>,
        bytes: PackedByteArray,
        #[opt(default = Vector3i::ZERO)] offset: Vector3i,
    ) -> Error {
        let outcome = Self::edit(this, "import_region", |this| {
            let region = RegionData::decode(bytes.as_slice()).map_err(bad_bytes)?;
            let from = region.from.saturating_add(offset.to_plain());
            if region.size.min_element() > 0 {
                api_error::within_limits("offset", CellBox::sized(from, region.size))?;
            }
            this.check_bulk(from.to_engine(), region.size.to_engine())?;
            let cells = this.map().import(region, from).map_err(bad_bytes)?;
            this.apply(Edit::SetCells(cells), "size")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// A box of cells as a resource, with their orientations, damage and data. The limit is 2^24 cells. After an
    /// error it returns null.
    #[func(gd_self)]
    fn copy_prefab(this: Gd<Self>, from: Vector3i, size: Vector3i) -> Option<Gd<VoxelPrefab>> {
        Self::query(this, "copy_prefab", |this| {
            Ok(Some(VoxelPrefab::of_region(this.copy(from, size)?)))
        })
    }

    /// Builds a prefab. It is turned by one of [GridMap]'s orientations, from 0 to 23, with each of its blocks, and
    /// then its box starts at `cell`. Types are matched by name, and one that the catalog lacks changes nothing.
    #[func(gd_self)]
    fn paste_prefab(
        this: Gd<Self>,
        prefab: Option<Gd<VoxelPrefab>>,
        cell: Vector3i,
        #[opt(default = 0)] orientation: i64,
    ) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, "paste_prefab", |this, _| {
            let prefab = prefab.ok_or_else(|| ApiError::invalid("prefab is null"))?;
            let orientation = api_error::orientation("orientation", orientation)?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), IVec3::ONE))?;
            let region = prefab.bind().region()?;
            let mut cells = this.map().import(region, cell.to_plain()).map_err(bad_prefab)?;
            cells.skips_air = !prefab.bind().paste_air.0;
            this.apply(Edit::SetCells(cells.turned(orientation)), "prefab")
        })
    }

    /// Sets the cells that a model's current frame has, and leaves those that it lacks. The model is turned by one of
    /// [GridMap]'s orientations, from 0 to 23, and then its box starts at `cell`. [member VoxelModel.types] gives
    /// the types. The limit for that box is 2^27 cells.
    #[func(gd_self)]
    fn paste_model(
        this: Gd<Self>,
        model: Option<Gd<VoxelModel>>,
        cell: Vector3i,
        #[opt(default = 0)] orientation: i64,
    ) -> Gd<VoxelEdit> {
        Self::edit_with_yield(this, "paste_model", |this, _| {
            let model = model.ok_or_else(|| ApiError::invalid("model is null"))?;
            let model = model.bind();
            let orientation = api_error::orientation("orientation", orientation)?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), IVec3::ONE))?;
            let types = model.type_ids(this.map().generator().catalog())?;
            let turned = OrientedCells::new(model.cells(), orientation, cell.to_plain());
            let checked = this.map().check_size(turned.bounds, MAX_BRUSH_CELLS);
            checked.map_err(|error| ApiError::too_large("model", error))?;
            let cells = turned.bounds.intersection(this.map().bounds());
            let edit = Edit::paste(cells, |at| types[usize::from(turned.get(at))]);
            // The edit may wait for a script stage, which must be able to use the model.
            drop(model);
            this.apply(edit, "model")
        })
    }
}

impl VoxelWorld {
    fn copy(&mut self, from: Vector3i, size: Vector3i) -> ApiResult<RegionData> {
        let (size, count) = self.check_bulk(from, size)?;
        if count > 0 {
            api_error::within_limits("from", CellBox::sized(from.to_plain(), size))?;
        }
        Ok(self.map().export(from.to_plain(), size))
    }
}

fn bad_bytes(cause: impl Display) -> ApiError {
    ApiError { code: Error::ERR_INVALID_DATA, message: format!("bytes {cause}") }
}
