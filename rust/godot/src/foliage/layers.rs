//! The layers of all of one world's `VoxelFoliage` children, and what the world has yet to hear of them.

use std::collections::BTreeMap;
use std::mem;

use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_world::{FoliageAccess, FoliageId, Map};

use super::layer::FoliageLayer;
use super::{CLASS, CellSize, Description, WorldSettings};
use crate::api_error::{ApiError, ApiResult};
use crate::convert::ToEngine;

/// A layer for each child, by the node's instance id.
#[derive(Default)]
pub struct FoliageLayers {
    layers: BTreeMap<FoliageId, FoliageLayer>,
    /// The children that the world has yet to hear of, because they are new or changed.
    changed: Vec<FoliageId>,
    /// The size of cells that the world last heard of.
    cell_size: CellSize,
    /// The block table that the warnings were last checked against.
    checked_types: Option<u64>,
}

/// Returns what the world knows a node's foliage by.
pub fn id_of(node: InstanceId) -> FoliageId {
    node.to_i64() as FoliageId
}

/// Returns the node whose foliage has an id.
pub fn node_of(id: FoliageId) -> InstanceId {
    InstanceId::from_i64(id as i64)
}

impl FoliageLayers {
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    pub fn get_mut(&mut self, id: FoliageId) -> Option<&mut FoliageLayer> {
        self.layers.get_mut(&id)
    }

    /// Takes a child's properties, and returns whether they replace its scene.
    pub fn describe(&mut self, id: FoliageId, description: Description) -> bool {
        if !self.changed.contains(&id) {
            self.changed.push(id);
        }
        let Some(layer) = self.layers.get_mut(&id) else {
            self.layers.insert(id, FoliageLayer::new(description));
            return false;
        };
        let old = mem::replace(&mut layer.description, description);
        old.scene != layer.description.scene
    }

    pub fn remove(&mut self, id: FoliageId) {
        self.layers.remove(&id);
        self.changed.retain(|&other| other != id);
    }

    /// Returns the first numbered name that no child goes by.
    pub fn spare_name(&self) -> String {
        let is_free = |name: &String| self.layers.values().all(|it| it.description.name != *name);
        (0..).map(|number| format!("@{number}")).find(is_free).unwrap_or_default()
    }

    /// Tells a world of the children that have changed, or of all if its cells have another size.
    pub fn configure(&mut self, foliage: &mut FoliageAccess, cell_size: CellSize) {
        let is_resized = mem::replace(&mut self.cell_size, cell_size) != cell_size;
        let changed = mem::take(&mut self.changed);
        for (id, layer) in &self.layers {
            if layer.take_is_reshaped() || is_resized || changed.contains(id) {
                foliage.set_kind(*id, &layer.description.settings(cell_size));
                self.checked_types = None;
            }
        }
    }

    /// Moves each layer's meshes and colliders to where the world's are.
    pub fn place(&mut self, world: &WorldSettings) {
        self.layers.iter_mut().for_each(|(&id, layer)| layer.place(node_of(id), world));
    }

    /// Logs the warnings that are new, or in the editor has the nodes show them.
    pub fn update_warnings(&mut self, map: &Map) {
        let types = Some(map.blocks().id());
        // A client may not have the real recipe.
        if map.is_remote() || mem::replace(&mut self.checked_types, types) == types {
            return;
        }
        for (&id, layer) in &mut self.layers {
            let warnings = layer.description.warnings(self.cell_size, map.generator());
            if !is_editor_hint() {
                for warning in warnings.iter().filter(|it| !layer.warnings.contains(it)) {
                    godot_warn!("{CLASS} \"{}\": {warning}.", layer.description.name);
                }
            } else if warnings != layer.warnings {
                Gd::<Node>::from_instance_id(node_of(id))
                    .call_deferred("update_configuration_warnings", &[]);
            }
            layer.warnings = warnings;
        }
    }

    /// Returns the global transform of the instance that a shape of one of a child's bodies stands for.
    pub fn collider_instance(
        &self,
        node: InstanceId,
        body: Rid,
        shape: i64,
    ) -> ApiResult<Transform3D> {
        let layer = self.layers.get(&id_of(node));
        let found = layer.and_then(|it| it.collider_instance(body, usize::try_from(shape).ok()?));
        found.ok_or_else(|| {
            ApiError::invalid(format_args!(
                "body and shape {shape} are none of this node's colliders"
            ))
        })
    }

    /// Maps the RID of each MultiMesh of a child to the cell that its instances are measured from.
    pub fn multimeshes(&self, node: InstanceId) -> VarDictionary {
        let layer = self.layers.get(&id_of(node));
        let mut corners = VarDictionary::new();
        for (key, rid) in layer.into_iter().flat_map(FoliageLayer::multimeshes) {
            corners.set(rid, key.corner().to_engine());
        }
        corners
    }

    pub fn rids(&self) -> usize {
        self.layers.values().map(FoliageLayer::rids).sum()
    }
}
