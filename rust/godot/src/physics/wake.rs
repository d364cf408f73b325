//! Waking the bodies that rested on colliders that have gone. The engines leave them hanging.

use godot::classes::object::ConnectFlags;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, SoftBody3D, World3D,
};
use godot::prelude::*;
use rustc_hash::FxHashSet;

/// The most shapes whose bodies are woken.
const MAX_HITS: i32 = 4096;

/// Has the bodies in a global box of a node's world woken, but for some. The node may be freed meanwhile.
pub fn wake_on_next_tick(node: &Gd<Node3D>, area: Aabb, except: &Array<Rid>) {
    let is_running = node.is_inside_tree() && !godot::init::is_editor_hint();
    // The viewport still knows the world that the node has just left.
    let world_3d = is_running.then(|| node.get_viewport()?.find_world_3d()).flatten();
    let Some(world_3d) = world_3d.map(|it| it.instance_id()) else { return };
    // With physics on its own thread, a shape is ready only a tick after it is made.
    let mut shape = BoxShape3D::new_gd();
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    shape.set_size(area.size);
    query.set_shape(&shape);
    query.set_transform(Transform3D::IDENTITY.translated(area.center()));
    query.set_exclude(except);
    let wake = Callable::from_fn("VoxelVolume.wake_bodies", move |_| {
        if let Ok(world_3d) = Gd::<World3D>::try_from_instance_id(world_3d) {
            wake_now(&world_3d, &query);
        }
    });
    node.get_tree().connect_flags("physics_frame", &wake, ConnectFlags::ONE_SHOT);
}

fn wake_now(world_3d: &Gd<World3D>, query: &Gd<PhysicsShapeQueryParameters3D>) {
    let Some(mut space) = world_3d.get_direct_space_state() else { return };
    let hits = space.intersect_shape_ex(query).max_results(MAX_HITS).done();
    // A soft body has no sleeping state.
    let hits = hits
        .iter_shared()
        .filter(|it| it.get_or_nil("collider").try_to::<Gd<SoftBody3D>>().is_err());
    for body in FxHashSet::from_iter(hits.filter_map(|hit| hit.get("rid")?.try_to::<Rid>().ok())) {
        PhysicsServer3D::singleton().body_set_state(body, BodyState::SLEEPING, &false.to_variant());
    }
}
