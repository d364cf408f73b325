//! Boxes that a volume lends to its parent body, as a `CollisionShape3D` does its shape.

use godot::classes::{Area3D, CollisionObject3D, PhysicsServer3D, ProjectSettings};
use godot::prelude::*;
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Shapes;

/// Jolt rebuilds a body after each change to its shapes. If the changes times the shapes come to more than this,
/// the body leaves its space meanwhile. GodotPhysics has no need of that, and would forget the body's joints.
const MOST_WORK: usize = 20_000;

fn is_jolt() -> bool {
    let engine =
        ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine");
    engine.to_string().contains("Jolt")
}

pub struct Lent {
    parent: Gd<CollisionObject3D>,
    volume: InstanceId,
    /// Each box's shape owner.
    owners: FxHashMap<CellBox, u32>,
}

impl Lent {
    pub fn new(parent: Gd<CollisionObject3D>, volume: InstanceId) -> Self {
        Self { parent, volume, owners: FxHashMap::default() }
    }

    pub fn change(&mut self, gone: &FxHashSet<CellBox>, added: &[CellBox], shapes: &mut Shapes) {
        let (mut server, rid) = (PhysicsServer3D::singleton(), self.parent.get_rid());
        let is_area = self.parent.clone().try_cast::<Area3D>().is_ok();
        let space = if is_area { server.area_get_space(rid) } else { server.body_get_space(rid) };
        let work = (gone.len() + added.len()) * (self.owners.len() + added.len());
        let stays = work <= MOST_WORK || !is_jolt();
        let mut move_to = |space| match is_area {
            _ if stays => {}
            true => server.area_set_space(rid, space),
            false => server.body_set_space(rid, space),
        };
        move_to(Rid::Invalid);
        let mut owners = Vec::from_iter(gone.iter().filter_map(|cells| self.owners.remove(cells)));
        // From the last, so that fewer shapes have to move up.
        owners.sort_unstable();
        owners.into_iter().rev().for_each(|owner| self.parent.remove_shape_owner(owner));
        let volume = Gd::<Object>::try_from_instance_id(self.volume).ok();
        for &cells in added {
            self.owners.insert(cells, shapes.add_to(&mut self.parent, volume.clone(), cells));
        }
        move_to(space);
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.parent.is_instance_valid() {
            self.change(&self.owners.keys().copied().collect(), &[], &mut Shapes::default());
        }
    }
}
