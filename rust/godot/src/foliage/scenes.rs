//! What a world tells a `VoxelFoliage` once neither is borrowed: its scenes, and its removed instances.

use glam::DAffine3;
use godot::prelude::*;
use quarry_foliage::InstanceKey;
use rustc_hash::FxHashMap;

use super::VoxelFoliage;
use crate::convert::ToEngine;

/// The metadata that tells an instance's scene from the node's other children.
const MARK: &str = "_quarry_instance";

pub enum FoliageMessage {
    /// Give an instance a new scene, or free the one that it has. The transform leads to the world's cells.
    Scene(InstanceKey, Option<DAffine3>),
    /// Free every scene.
    ClearScenes,
    /// The instances with these global transforms have been removed.
    Removed(Vec<Transform3D>),
}

/// The root of each instance's scene. The game may have freed any of them.
#[derive(Default)]
pub struct Scenes(FxHashMap<InstanceKey, InstanceId>);

impl Scenes {
    /// Frees every scene at the end of the frame.
    pub fn release_all(&mut self) {
        let nodes = self.0.drain().filter_map(|(_, id)| Gd::<Node>::try_from_instance_id(id).ok());
        nodes.for_each(|mut node| node.queue_free());
    }
}

impl VoxelFoliage {
    /// Acts on a message from a world whose cells have some size, unless the node has been freed or has left that.
    pub fn notify(id: InstanceId, world: InstanceId, voxel_size: f32, message: FoliageMessage) {
        let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) else { return };
        if this.bind().world != Some(world) {
            return;
        }
        match message {
            FoliageMessage::ClearScenes => this.bind_mut().scenes.release_all(),
            FoliageMessage::Removed(transforms) if this.has_connections("instance_removed") => {
                for transform in transforms.into_iter().take_while(|_| id.lookup_validity()) {
                    this.signals().instance_removed().emit(transform);
                }
            }
            FoliageMessage::Removed(_) => {}
            FoliageMessage::Scene(key, transform) => {
                let old = this.bind_mut().scenes.0.remove(&key);
                old.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok())
                    .iter_mut()
                    .for_each(|it| it.queue_free());
                let in_world =
                    transform.map(|it| it.to_engine().scaled(Vector3::splat(voxel_size)));
                in_world.into_iter().for_each(|transform| add_scene(this.clone(), key, transform));
            }
        }
    }
}

/// Adds the scene of an instance, whose transform is relative to the world's node.
fn add_scene(mut foliage: Gd<VoxelFoliage>, key: InstanceKey, transform: Transform3D) {
    let scene = foliage.bind().scene.clone();
    let Some(mut root) = scene.and_then(|it| it.instantiate()) else { return };
    let own = Some(foliage.get_transform()).filter(|it| it.basis.determinant() != 0.0);
    if let Ok(mut root) = root.clone().try_cast::<Node3D>() {
        let placed = own.unwrap_or_default().affine_inverse() * transform * root.get_transform();
        root.set_transform(placed);
    }
    foliage.bind_mut().scenes.0.insert(key, root.instance_id());
    root.set_meta(MARK, &true.to_variant());
    foliage.add_child(&root);
}

/// Frees the scenes that a duplicate of a node has taken along. They belong to no instance.
pub fn free_copied(foliage: &Node3D) {
    foliage
        .get_children()
        .iter_shared()
        .filter(|it| it.has_meta(MARK))
        .for_each(|mut it| it.queue_free());
}
