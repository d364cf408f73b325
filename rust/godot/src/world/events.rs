//! Applying the world's events: to the servers, and to the node's signals.

use godot::prelude::*;
use quarry_voxel::{CHUNK, CellBox};
use quarry_world::Event;

use super::session::World;
use super::signals::QueuedSignal;
use super::{CLASS, VoxelWorld};
use crate::foliage::node_of;
use crate::render::PackedMesh;

impl VoxelWorld {
    /// Runs some work on the open world, and applies the events that it emits.
    pub(super) fn with_events(
        &mut self,
        work: impl FnOnce(&mut World, &mut dyn FnMut(Event<PackedMesh>)),
    ) {
        let Self { session, renderer, physics, signal_queue, debris_pool, foliage, .. } = self;
        work(session.world(), &mut |event| match event {
            Event::Meshes(octant, meshes) => renderer.show(octant, &meshes),
            Event::Skirts(octant, mesh) => renderer.show_skirts(octant, &mesh),
            Event::Visibility(octant, visibility) => renderer.set_visibility(octant, visibility),
            Event::Freed(octant) => renderer.remove(octant),
            Event::Tile(key, mesh) => renderer.show_tile(key, &mesh),
            Event::Cracks(chunk, stages) => renderer.crack(chunk, stages.as_deref()),
            Event::Collider(chunk, section, triangles) => {
                physics.colliders.replace(chunk, section, triangles)
            }
            Event::WakeBodies(cells) => physics.disturbed.push(cells),
            Event::Detached(change, debris) => debris_pool.add(*change, debris),
            Event::ClearColliders => {
                physics.colliders.clear();
                physics.disturb_all();
            }
            Event::Foliage(id, event) => {
                let disturb = |chunk| physics.disturbed.push(CellBox::of_chunk(chunk).grown(CHUNK));
                let message = foliage.get_mut(id).and_then(|layer| layer.apply(event, disturb));
                message
                    .into_iter()
                    .for_each(|it| signal_queue.push(QueuedSignal::Foliage(node_of(id), it)));
            }
            Event::Loaded(chunk) => signal_queue.push(QueuedSignal::ChunkLoaded(chunk)),
            Event::Unloaded(chunk) => signal_queue.push(QueuedSignal::ChunkUnloaded(chunk)),
            Event::Settled => signal_queue.push(QueuedSignal::Settled),
            Event::ViewLimited(cells) => {
                godot_warn!("{CLASS}: memory is short, so the view ends after {cells} cells.");
            }
            Event::Failed(message) => godot_error!("{CLASS}: this is a bug in Quarry: {message}"),
        });
    }
}
