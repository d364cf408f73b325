//! The methods of `VoxelWorld` that keep a game's own state with the world.

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_storage::MAX_USER_VALUE_BYTES;
use quarry_voxel::{CHUNK, CellBox, Edit, MAX_CELL_DATA_BYTES};

use super::VoxelWorld;
use crate::api_error::{self, ApiError};
use crate::convert::{ToEngine, ToPlain};
use crate::optional::OptionalValue;
use crate::stored_value;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Keeps a copy of a value with the world, such as an inventory. It is saved in the same transaction
    /// as the cells, so the two always agree. Null erases the key.
    ///
    /// The value may be anything but an [Object], [Callable] or [Signal], up to 16 MiB as
    /// `var_to_bytes` counts. A world holds up to 65,536 keys of up to 256 bytes.
    #[func(gd_self)]
    fn set_user_data(mut this: Gd<Self>, key: GString, value: Variant) -> Error {
        let outcome = Self::run(&mut this, "set_user_data", |this| {
            let bytes = stored_value::encode(&value, MAX_USER_VALUE_BYTES)?;
            this.check_recipe_before_edit();
            let data = this.world().game_data_mut();
            let outcome = data.set(&key.to_string(), bytes.as_ref().map(|it| it.as_slice()));
            if outcome.map_err(ApiError::invalid)? {
                this.mark_base_changed();
            }
            Ok(())
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// A copy of what [method set_user_data] stored under a key, or else of the value in
    /// [member base_path], or else `default`.
    #[func(gd_self)]
    fn get_user_data(
        this: Gd<Self>,
        key: GString,
        #[opt(default = OptionalValue::default())] default: OptionalValue,
    ) -> Variant {
        let bytes = Self::query(this, "get_user_data", |this| {
            Ok(this.world().game_data().get(&key.to_string()).cloned())
        });
        bytes.map_or(default.0, |bytes| stored_value::decode(&bytes))
    }

    /// Keeps a copy of a value in a cell, such as a chest's contents. Null erases it, and so does any
    /// change to the cell's type: see [member VoxelEdit.removed_data]. It is saved and exported with the cell.
    ///
    /// The value may be anything but an [Object], [Callable] or [Signal], up to 1 MiB as
    /// `var_to_bytes` counts. One chunk holds up to 8 MiB.
    #[func(gd_self)]
    fn set_cell_data(this: Gd<Self>, cell: Vector3i, value: Variant) -> Error {
        let outcome = Self::edit(this, "set_cell_data", |this| {
            let at = cell.to_plain();
            let bytes = stored_value::encode(&value, MAX_CELL_DATA_BYTES)?;
            if bytes.is_some() && !this.map().bounds().editable().contains(at) {
                let message = format_args!(
                    "cell is {cell}, which is outside the world or in its lowest layer"
                );
                return Err(ApiError::invalid(message));
            }
            api_error::within_limits("cell", CellBox::sized(at, IVec3::ONE))?;
            this.apply(Edit::SetData { at, data: bytes.map(|it| it.as_slice().into()) }, "value")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// A copy of what [method set_cell_data] stored in a cell, or null.
    #[func(gd_self)]
    fn get_cell_data(this: Gd<Self>, cell: Vector3i) -> Variant {
        let bytes = Self::query(this, "get_cell_data", |this| Ok(this.map().data(cell.to_plain())));
        bytes.map(|bytes| stored_value::decode(&bytes)).unwrap_or_default()
    }

    /// The cells of a box that have data, along x first, then z, then y. The box may have any size,
    /// since only chunks that have data are read. If the recipe scatters prefabs with data, those may reach up to 4,096 chunks of it.
    #[func(gd_self)]
    fn find_cell_data(this: Gd<Self>, from: Vector3i, size: Vector3i) -> Array<Vector3i> {
        Self::query(this, "find_cell_data", |this| {
            let (size, _) = api_error::cell_count(size, u64::MAX)?;
            let cells = CellBox::sized(from.to_plain(), size);
            let generated = this.map().generator().chunks_with_data(cells);
            let generated = generated.map_err(|error| {
                ApiError::invalid(format_args!("size gives a box that {error}"))
            })?;
            let cells = this.map().find_data(cells, generated)?;
            Ok(cells.into_iter().map(|cell| cell.to_engine()).collect())
        })
    }

    /// While [signal piece_detached] is being emitted, the data that the piece's cells had, by cell.
    /// At any other time it is empty.
    #[func(gd_self)]
    fn get_detached_data(this: Gd<Self>) -> VarDictionary {
        Self::query(this, "get_detached_data", |this| {
            Ok(stored_value::decode_cells(&this.signal_queue.detached_data))
        })
    }

    /// The first cell of each chunk that has been edited, in this run or in [member save_path]. Chunks
    /// that were only baked, or are only in [member base_path], do not count.
    #[func(gd_self)]
    fn get_edited_chunks(this: Gd<Self>) -> Array<Vector3i> {
        Self::query(this, "get_edited_chunks", |this| {
            let chunks = this.map().edited_chunks()?;
            Ok(chunks.into_iter().map(|chunk| (chunk * CHUNK).to_engine()).collect())
        })
    }
}
