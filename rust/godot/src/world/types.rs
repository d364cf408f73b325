//! Keeping up with the node's catalog.

use godot::prelude::*;

use super::{CLASS, VoxelWorld};
use crate::api_error::LogOnce;
use crate::catalog::{Types, built_in_types, types_of};
use crate::property;

pub struct CatalogWatch {
    /// The last good contents of the catalog, or else the built-in types.
    pub types: Types,
    /// The catalog's state when it was last read.
    read_at: Option<CatalogState>,
    pub error: LogOnce,
}

#[derive(PartialEq)]
struct CatalogState {
    change_count: u64,
    resource: InstanceId,
    fingerprint: u32,
}

impl Default for CatalogWatch {
    fn default() -> Self {
        Self { types: built_in_types(), read_at: None, error: LogOnce::default() }
    }
}

impl VoxelWorld {
    /// Returns the types that the catalog now describes. This opens no world, so a script may look up a
    /// type before it has set the recipe that goes with the catalog.
    pub(super) fn types(&mut self) -> &Types {
        let watch = &mut self.catalog_watch;
        let state = self.catalog.as_ref().map(|catalog| CatalogState {
            change_count: property::change_count(),
            resource: catalog.instance_id(),
            fingerprint: catalog.bind().fingerprint(),
        });
        if state != watch.read_at {
            watch.read_at = state;
            let outcome = types_of(self.catalog.as_ref()).map(|types| watch.types = types);
            watch.error.update(CLASS, outcome.err());
            self.session.invalidate();
        }
        &watch.types
    }
}
