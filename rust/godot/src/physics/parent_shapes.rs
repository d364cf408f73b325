//! The boxes that a volume adds to its parent body, as a `CollisionShape3D` adds its shape.

use godot::classes::{Area3D, CollisionObject3D, PhysicsServer3D, ProjectSettings};
use godot::prelude::*;
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use super::BoxShapeCache;

/// Jolt rebuilds a body after each change to its shapes. If the number of changes times the number
/// of shapes exceeds this, the body is taken out of its space during the changes. GodotPhysics does
/// not need that, and would lose the body's joints.
const MAX_REBUILD_WORK: usize = 20_000;

fn is_jolt() -> bool {
    let engine =
        ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine");
    engine.to_string().contains("Jolt")
}

/// One volume's shapes in its parent body. Dropping this removes them.
pub struct ParentShapes {
    parent: Gd<CollisionObject3D>,
    volume: InstanceId,
    /// Each box's shape owner.
    owners: FxHashMap<CellBox, u32>,
}

impl ParentShapes {
    pub fn new(parent: Gd<CollisionObject3D>, volume: InstanceId) -> Self {
        Self { parent, volume, owners: FxHashMap::default() }
    }

    pub fn change(
        &mut self,
        removed: &FxHashSet<CellBox>,
        added: &[CellBox],
        shapes: &mut BoxShapeCache,
    ) {
        let mut server = PhysicsServer3D::singleton();
        let rid = self.parent.get_rid();
        let is_area = self.parent.clone().try_cast::<Area3D>().is_ok();
        let space = if is_area { server.area_get_space(rid) } else { server.body_get_space(rid) };
        let work = (removed.len() + added.len()) * (self.owners.len() + added.len());
        let stays_in_space = work <= MAX_REBUILD_WORK || !is_jolt();
        let mut move_to = |space| match is_area {
            _ if stays_in_space => {}
            true => server.area_set_space(rid, space),
            false => server.body_set_space(rid, space),
        };
        move_to(Rid::Invalid);
        let mut owners =
            Vec::from_iter(removed.iter().filter_map(|cells| self.owners.remove(cells)));
        // Removing from the end shifts fewer shapes.
        owners.sort_unstable();
        owners.into_iter().rev().for_each(|owner| self.parent.remove_shape_owner(owner));
        let volume = Gd::<Object>::try_from_instance_id(self.volume).ok();
        for &cells in added {
            self.owners.insert(cells, shapes.add_to(&mut self.parent, volume.clone(), cells));
        }
        move_to(space);
    }
}

impl Drop for ParentShapes {
    fn drop(&mut self) {
        if self.parent.is_instance_valid() {
            self.change(&self.owners.keys().copied().collect(), &[], &mut BoxShapeCache::default());
        }
    }
}
