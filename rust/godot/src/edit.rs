//! `VoxelEdit`: what one brush or strike did.

use std::collections::BTreeMap;

use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::Change;
use quarry_voxel::TypeId;

use crate::convert::ToEngine;
use crate::stored_value;

/// What one brush or strike did to a [VoxelWorld].
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct VoxelEdit {
    /// [constant OK], or why nothing was done.
    #[var(no_set)]
    error: Error,
    /// The first cell of the smallest box around the cells that changed, if only in their orientation, damage or data.
    #[var(no_set)]
    from: Vector3i,
    /// The size of the box that starts at [member from]. It is zero if nothing changed.
    #[var(no_set)]
    size: Vector3i,
    /// By type id, the cubic metres of whole cells that stopped being solid of that type.
    #[var(no_set)]
    removed: VarDictionary,
    /// By type id, the cubic metres of whole cells that began being solid of that type.
    #[var(no_set)]
    added: VarDictionary,
    /// By cell, the data that went because the cell changed type. See [method VoxelWorld.set_cell_data].
    #[var(no_set)]
    removed_data: VarDictionary,
}

/// Converts cell counts by type to a dictionary of cubic metres by type.
pub fn volumes(counts: &BTreeMap<TypeId, u64>, cell_volume: f64) -> VarDictionary {
    let mut volumes = VarDictionary::new();
    for (&type_id, &cells) in counts {
        volumes.set(type_id, cells as f64 * cell_volume);
    }
    volumes
}

impl VoxelEdit {
    pub fn done(change: &Change, cell_volume: f64) -> Gd<Self> {
        Gd::from_object(Self {
            error: Error::OK,
            from: change.bounds().min.to_engine(),
            size: change.bounds().size().to_engine(),
            removed: volumes(&change.removed, cell_volume),
            added: volumes(&change.added, cell_volume),
            removed_data: stored_value::decode_cells(&change.removed_data),
        })
    }

    pub fn refused(error: Error) -> Gd<Self> {
        let mut edit = Self::done(&Change::default(), 0.0);
        edit.bind_mut().error = error;
        edit
    }
}
