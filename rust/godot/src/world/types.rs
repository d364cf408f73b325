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
    /// The types' arrays and dictionaries that a script may change in place.
    shared_containers: Vec<Variant>,
    pub error: LogOnce,
}

#[derive(PartialEq)]
struct CatalogState {
    change_count: u64,
    resource: InstanceId,
    fingerprint: u32,
    containers_fingerprint: u32,
}

impl Default for CatalogWatch {
    fn default() -> Self {
        Self {
            types: built_in_types(),
            read_at: None,
            shared_containers: Vec::new(),
            error: LogOnce::default(),
        }
    }
}

impl VoxelWorld {
    /// Returns the types that the catalog now describes. This opens no world, so a script may look up a
    /// type before it has set the recipe that goes with the catalog.
    pub(super) fn types(&mut self) -> &Types {
        let watch = &mut self.catalog_watch;
        let state = |containers: &[Variant]| {
            self.catalog.as_ref().map(|catalog| CatalogState {
                change_count: property::change_count(),
                resource: catalog.instance_id(),
                fingerprint: catalog.bind().fingerprint(),
                containers_fingerprint: containers
                    .iter()
                    .fold(0, |all, it| all.rotate_left(5) ^ it.hash_u32()),
            })
        };
        if state(&watch.shared_containers) != watch.read_at {
            watch.shared_containers =
                self.catalog.iter().flat_map(|it| it.bind().shared_containers()).collect();
            watch.read_at = state(&watch.shared_containers);
            let outcome = types_of(self.catalog.as_ref()).map(|types| watch.types = types);
            watch.error.update(CLASS, outcome.err());
            self.session.invalidate();
        }
        &watch.types
    }
}
