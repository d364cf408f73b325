//! A `VoxelWorld`'s side of its `VoxelFoliage` children: keeping the world in step with them, and answering their methods.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{FoliageAccess, FoliageBoxError, FoliageId};

use super::VoxelWorld;
use super::signals::QueuedSignal;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToEngine;
use crate::foliage::{CellSize, Description, FoliageLayer, FoliageMessage, WorldSettings};

/// A layer for each child, by the node's instance id.
#[derive(Default)]
pub struct FoliageLayers {
    pub layers: BTreeMap<FoliageId, FoliageLayer>,
    /// The children that the world has yet to hear of, because they are new, changed or gone.
    changed: Vec<FoliageId>,
    /// The size of cells that the world last heard of.
    cell_size: CellSize,
    /// The block table that the warnings were last checked against.
    checked_types: Option<u64>,
}

fn id_of(node: InstanceId) -> FoliageId {
    node.to_i64() as FoliageId
}

pub fn node_of(id: FoliageId) -> InstanceId {
    InstanceId::from_i64(id as i64)
}

impl VoxelWorld {
    /// Takes a child's properties, or `None` when it leaves.
    pub fn describe_foliage(&mut self, node: InstanceId, description: Option<Description>) {
        let id = id_of(node);
        let layers = &mut self.foliage.layers;
        match (description, layers.get_mut(&id)) {
            (Some(description), Some(layer)) => {
                let old = std::mem::replace(&mut layer.description, description);
                if old.scene != layer.description.scene
                    && let Some(world) = self.session.state.world_mut()
                {
                    world.foliage().resend_scenes(id);
                    self.signal_queue
                        .push(QueuedSignal::Foliage(node, FoliageMessage::ClearScenes));
                }
            }
            (Some(description), None) => _ = layers.insert(id, FoliageLayer::new(description)),
            (None, _) => {
                layers.remove(&id);
                self.session
                    .state
                    .world_mut()
                    .into_iter()
                    .for_each(|it| it.foliage().remove_kind(id));
            }
        }
        if !self.foliage.changed.contains(&id) {
            self.foliage.changed.push(id);
        }
    }

    /// Returns the first numbered name that no child goes by.
    pub fn spare_foliage_name(&self) -> String {
        let is_free =
            |name: &String| self.foliage.layers.values().all(|it| it.description.name != *name);
        (0..).map(|number| format!("@{number}")).find(is_free).unwrap_or_default()
    }

    fn cell_size(&self) -> CellSize {
        // Turning the node rounds its scale, which must not count as a change.
        let scale = self.space().map_or(1.0, |space| space.cell_size() / self.voxel_size);
        CellSize {
            local: self.voxel_size,
            global: self.voxel_size * ((scale * 1024.0).round() / 1024.0).max(1e-4),
        }
    }

    /// Tells the open world of the children that have changed.
    pub(super) fn configure_foliage(&mut self) {
        if self.foliage.layers.is_empty() {
            return self.foliage.changed.clear();
        }
        let cell_size = self.cell_size();
        let is_resized = std::mem::replace(&mut self.foliage.cell_size, cell_size) != cell_size;
        let changed = std::mem::take(&mut self.foliage.changed);
        let mut foliage = self.session.world().foliage();
        foliage.set_keeps_removals(!is_editor_hint() && !self.network.is_client());
        for (id, layer) in &self.foliage.layers {
            if layer.take_is_reshaped() || is_resized || changed.contains(id) {
                foliage.set_kind(*id, &layer.description.settings(cell_size));
                self.foliage.checked_types = None;
            }
        }
    }

    /// Moves each layer's meshes and colliders to where the world's are.
    pub(super) fn place_foliage(&mut self) {
        let settings = WorldSettings {
            placement: self.renderer.placement(),
            bodies: self.physics.colliders.settings(),
            has_light: self.light_enabled,
            voxel_size: self.voxel_size as f32,
        };
        self.foliage.layers.iter_mut().for_each(|(&id, layer)| layer.place(node_of(id), &settings));
    }

    /// Queues the signals of removed instances, and logs new warnings.
    pub(super) fn report_foliage(&mut self) {
        if self.foliage.layers.is_empty() {
            return;
        }
        self.queue_removed_foliage();
        let map = self.session.world().map();
        // A client may not have the real recipe.
        if map.is_remote()
            || self.foliage.checked_types.replace(map.blocks().id()) == Some(map.blocks().id())
        {
            return;
        }
        for (&id, layer) in &mut self.foliage.layers {
            let warnings = layer.description.warnings(self.foliage.cell_size, map.generator());
            if is_editor_hint() && warnings != layer.warnings {
                Gd::<Node>::from_instance_id(node_of(id))
                    .call_deferred("update_configuration_warnings", &[]);
            }
            for warning in
                warnings.iter().filter(|it| !is_editor_hint() && !layer.warnings.contains(it))
            {
                godot_warn!("VoxelFoliage \"{}\": {warning}.", layer.description.name);
            }
            layer.warnings = warnings;
        }
    }

    fn queue_removed_foliage(&mut self) {
        for (id, removed) in self.session.world().foliage().take_removed() {
            let Ok(space) = self.space() else { continue };
            let transforms = removed.into_iter().map(|it| (space.to_global * it).to_engine());
            self.signal_queue.push(QueuedSignal::Foliage(
                node_of(id),
                FoliageMessage::Removed(transforms.collect()),
            ));
        }
    }

    pub fn foliage_warnings(&mut self, description: &Description) -> Vec<String> {
        description.warnings(self.cell_size(), self.map().generator())
    }

    /// Runs a query on the instances whose feet are in a global box. It gets the cells around that box, and a test.
    fn query_foliage<T>(
        &mut self,
        bounds: Aabb,
        query: impl FnOnce(
            FoliageAccess,
            CellBox,
            &dyn Fn(&DAffine3) -> bool,
        ) -> Result<T, FoliageBoxError>,
    ) -> ApiResult<T> {
        let (low, size) = api_error::cuboid(bounds)?;
        let space = self.space()?;
        self.check_recipe_before_edit();
        self.refresh_session_if_stale();
        self.configure_light();
        self.configure_foliage();
        // Scripts have only rounded positions, so the rounded foot is what must be in the box.
        let is_inside = |transform: &DAffine3| {
            let foot = space.in_metres(transform.translation).as_vec3().as_dvec3();
            foot.cmpge(low).all() && foot.cmple(low + size).all()
        };
        let margin = DVec3::splat(1e-6 * low.abs().max_element().min(1e9) + 1e-3);
        let cells = space.cells_around(low - margin, size + 2.0 * margin);
        let outcome = query(self.session.world().foliage(), cells, &is_inside);
        self.queue_removed_foliage();
        outcome.map_err(ApiError::invalid)
    }

    pub fn foliage_instances(
        &mut self,
        node: InstanceId,
        bounds: Aabb,
    ) -> ApiResult<Array<Transform3D>> {
        let found = self.query_foliage(bounds, |mut foliage, cells, is_inside| {
            foliage.instances(id_of(node), cells, is_inside)
        })?;
        let to_global = self.space()?.to_global;
        Ok(found.into_iter().map(|it| (to_global * it).to_engine()).collect())
    }

    pub fn remove_foliage(&mut self, node: InstanceId, bounds: Aabb) -> ApiResult<i64> {
        let count = self.query_foliage(bounds, |mut foliage, cells, is_inside| {
            foliage.remove(id_of(node), cells, is_inside)
        })?;
        if count > 0 {
            self.mark_base_changed();
        }
        Ok(count as i64)
    }

    pub fn restore_foliage(&mut self, node: InstanceId, bounds: Aabb) -> ApiResult<()> {
        self.query_foliage(bounds, |mut foliage, cells, _| {
            foliage.restore(id_of(node), cells);
            Ok(())
        })?;
        self.mark_base_changed();
        Ok(())
    }

    pub fn foliage_collider(
        &self,
        node: InstanceId,
        body: Rid,
        shape: i64,
    ) -> ApiResult<Transform3D> {
        let layer = self.foliage.layers.get(&id_of(node));
        let found =
            layer.and_then(|layer| layer.collider_instance(body, usize::try_from(shape).ok()?));
        found.ok_or_else(|| {
            ApiError::invalid(format_args!(
                "body and shape {shape} are none of this node's colliders"
            ))
        })
    }

    /// Maps the RID of each MultiMesh of a child to the cell that its instances are measured from.
    pub fn foliage_multimeshes(&self, node: InstanceId) -> VarDictionary {
        let mut corners = VarDictionary::new();
        for (key, rid) in
            self.foliage.layers.get(&id_of(node)).into_iter().flat_map(FoliageLayer::multimeshes)
        {
            corners.set(rid, key.corner().to_engine());
        }
        corners
    }
}
