//! Keeping up with the node's catalog.

use godot::prelude::*;

use super::{CLASS, VoxelWorld};
use crate::api_error::LogOnce;
use crate::catalog::Types;
use crate::property;

/// The last good contents of the catalog, or else the built-in types.
#[derive(Default)]
pub struct TypeList {
    pub types: Types,
    /// The count of changes, the resource and its fingerprint when it was last read.
    read_at: Option<(u64, InstanceId, u32)>,
    pub complaint: LogOnce,
}

impl VoxelWorld {
    /// The types that the catalog now describes. This opens no world, so a script may look up a type
    /// before it has set the recipe that goes with the catalog.
    pub(super) fn types(&mut self) -> &Types {
        let (list, catalog) = (&mut self.type_list, self.catalog.as_ref());
        let now =
            catalog.map(|it| (property::change_count(), it.instance_id(), it.bind().fingerprint()));
        if now != list.read_at {
            list.read_at = now;
            let outcome = Types::of(catalog).map(|types| list.types = types);
            list.complaint.update(CLASS, outcome.err());
            self.ground.outdate();
        }
        &self.type_list.types
    }
}
