//! A `VoxelWorld`'s side of its `VoxelFoliage` children: keeping the world in step with them, and answering their methods.

use glam::{DAffine3, DVec3};
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::{FoliageAccess, FoliageBoxError};

use super::VoxelWorld;
use super::signals::QueuedSignal;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToEngine;
use crate::foliage::{CellSize, Description, FoliageMessage, WorldSettings, id_of, node_of};

impl VoxelWorld {
    /// Takes a child's properties, or `None` when it leaves.
    pub fn describe_foliage(&mut self, node: InstanceId, description: Option<Description>) {
        let id = id_of(node);
        let world = self.session.state.world_mut();
        let Some(description) = description else {
            self.foliage.remove(id);
            return world.into_iter().for_each(|it| it.foliage().remove_kind(id));
        };
        if self.foliage.describe(id, description)
            && let Some(world) = world
        {
            world.foliage().resend_scenes(id);
            self.signal_queue.push(QueuedSignal::Foliage(node, FoliageMessage::ClearScenes));
        }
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
        if self.foliage.is_empty() {
            return;
        }
        let cell_size = self.cell_size();
        let mut foliage = self.session.world().foliage();
        foliage.set_keeps_removals(!is_editor_hint() && !self.network.is_client());
        self.foliage.configure(&mut foliage, cell_size);
    }

    /// Moves each layer's meshes and colliders to where the world's are.
    pub(super) fn place_foliage(&mut self) {
        let settings = WorldSettings {
            placement: self.renderer.placement(),
            bodies: self.physics.colliders.settings(),
            has_light: self.light_enabled,
            voxel_size: self.voxel_size as f32,
        };
        self.foliage.place(&settings);
    }

    /// Queues the signals of removed instances, and logs new warnings.
    pub(super) fn report_foliage(&mut self) {
        if self.foliage.is_empty() {
            return;
        }
        self.queue_removed_foliage();
        self.foliage.update_warnings(self.session.world().map());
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
}
