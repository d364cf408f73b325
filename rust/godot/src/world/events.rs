//! Passing on what the world has to say, to the servers and to the node's signals.

use godot::prelude::*;
use quarry_world::Event;

use super::ground::World;
use super::notices::Notice;
use super::{CLASS, VoxelWorld};
use crate::render::PackedMesh;

impl VoxelWorld {
    /// Lets the open world do something that has events.
    pub(super) fn with_events(
        &mut self,
        work: impl FnOnce(&mut World, &mut dyn FnMut(Event<PackedMesh>)),
    ) {
        let Self { ground, renderer, physics, notices, rubble, .. } = self;
        work(ground.opened(), &mut |event| match event {
            Event::Meshes(chunk, meshes) => renderer.show(chunk, &meshes),
            Event::Tile(key, mesh) => renderer.show_tile(key, &mesh),
            Event::Cracks(chunk, stages) => renderer.crack(chunk, stages.as_deref()),
            Event::Collider(chunk, tile, triangles) => {
                physics.colliders.replace(chunk, tile, triangles)
            }
            Event::Disturbed(cells) => physics.disturbed.push(cells),
            Event::Detached(change, debris) => rubble.fresh.push((change, debris)),
            Event::NoColliders => {
                physics.colliders.clear();
                physics.disturb_all();
            }
            Event::Loaded(chunk) => notices.push(Notice::Loaded(chunk)),
            Event::Unloaded(chunk) => {
                renderer.remove(chunk);
                notices.push(Notice::Unloaded(chunk));
            }
            Event::Settled => notices.push(Notice::Settled),
            Event::ViewLimited(cells) => {
                godot_warn!("{CLASS}: memory is short, so the view ends after {cells} cells.");
            }
            Event::Failed(message) => godot_error!("{CLASS}: this is a bug in Quarry: {message}"),
        });
    }
}
