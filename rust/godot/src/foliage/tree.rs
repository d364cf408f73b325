//! A `VoxelFoliage`'s handlers for the scene tree, and how it tells its parent of itself.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::{CLASS, Description, VoxelFoliage};
use crate::api_error::node_warnings;
use crate::render::SHADOW_SETTINGS;
use crate::world::VoxelWorld;

pub const NO_WORLD: &str = "its parent is no VoxelWorld. Make it a child of one";

#[godot_api]
impl INode3D for VoxelFoliage {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::PARENTED => {
                let parent = self.base().get_parent().filter(|it| it.is_class(crate::world::CLASS));
                self.world = parent.map(|it| it.instance_id());
                let ask = |id| VoxelWorld::with(id, |world| world.foliage.spare_name()).ok();
                self.spare_name = self.world.and_then(ask).unwrap_or_default();
                super::scenes::free_copied(&self.base());
                self.publish();
            }
            Node3DNotification::UNPARENTED | Node3DNotification::PREDELETE => {
                let id = self.base().instance_id();
                if let Some(world) = self.world.take() {
                    // A world that is being freed frees its foliage itself.
                    let _ = VoxelWorld::with(world, |world| world.describe_foliage(id, None));
                }
                self.scenes.release_all();
            }
            Node3DNotification::READY if self.world.is_none() && !godot::init::is_editor_hint() => {
                godot_warn!("{CLASS}: {NO_WORLD}.");
            }
            Node3DNotification::ENTER_TREE
            | Node3DNotification::PATH_RENAMED
            | Node3DNotification::VISIBILITY_CHANGED => self.publish(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let description = self.describe();
        let ask = |id| VoxelWorld::with(id, |world| world.foliage_warnings(&description)).ok();
        node_warnings(self.world.and_then(ask).unwrap_or_else(|| vec![NO_WORLD.into()]))
    }
}

impl VoxelFoliage {
    /// Tells the parent world of the properties as they are now.
    pub(super) fn publish(&mut self) {
        if let Some(world) = self.world {
            let id = self.base().instance_id();
            let description = self.describe();
            let _ = VoxelWorld::with(world, |world| world.describe_foliage(id, Some(description)));
        }
        if godot::init::is_main_thread() {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn describe(&self) -> Description {
        let names =
            |names: &PackedStringArray| names.as_slice().iter().map(GString::to_string).collect();
        let ordered = |range: Vector2| [range.x.min(range.y), range.x.max(range.y)];
        Description {
            name: self.lasting_name(),
            is_visible: self.base().is_visible(),
            meshes: [self.mesh.clone(), self.distant_mesh.clone()],
            scene: self.scene.clone(),
            density: self.density,
            coverage: self.coverage,
            patch_size: self.patch_size,
            ground_types: names(&self.ground_types),
            biomes: names(&self.biomes),
            max_slope: self.max_slope,
            heights: ordered(self.height_range),
            min_sky_light: self.min_sky_light,
            scales: ordered(self.scale_range),
            alignment: self.align_to_ground,
            biome_tint: self.biome_tint,
            view_distance: self.view_distance,
            lod_distance: self.lod_distance,
            cast_shadow: SHADOW_SETTINGS[self.cast_shadow as usize],
            shape: self.collision_shape.clone(),
            shape_offset: self.collision_offset,
            collision_layer: self.collision_layer as u32,
        }
    }

    /// Returns the node's name. The engine numbers unnamed nodes differently in each run, so the world numbers those.
    fn lasting_name(&self) -> String {
        Some(self.base().get_name().to_string())
            .filter(|it| !it.starts_with('@'))
            .unwrap_or_else(|| self.spare_name.clone())
    }
}
