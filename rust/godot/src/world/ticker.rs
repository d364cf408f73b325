//! A world's connections to the tree's frames and physics ticks.
//!
//! They are the tree's own signals, so pausing and `set_process(false)` do not stop them.

use godot::classes::RenderingServer;
use godot::prelude::*;
use quarry_world::TickPhase;

use super::VoxelWorld;
use crate::signal;

/// Calls a world on each frame, before each is drawn, and on each physics tick while it needs those.
pub struct Ticker {
    tree: Gd<SceneTree>,
    on_frame: Callable,
    on_draw: Callable,
    on_physics_tick: Callable,
    has_physics_ticks: bool,
}

impl Ticker {
    /// Connects a world to a tree's frames.
    pub fn connect(mut tree: Gd<SceneTree>, mut node: Gd<VoxelWorld>) -> Self {
        let world = node.instance_id();
        let on_frame = Callable::from_fn("VoxelWorld.update", move |_| {
            VoxelWorld::run_frame(&mut node);
        });
        let on_draw =
            Callable::from_fn("VoxelWorld.cull", move |_| VoxelWorld::cull_before_drawing(world));
        let after_scripts = Callable::from_sync_fn("VoxelWorld.guard", move |_| {
            VoxelWorld::guard_bodies(world, TickPhase::AfterScripts);
        });
        let on_physics_tick = Callable::from_fn("VoxelWorld.tick", move |_| {
            VoxelWorld::guard_bodies(world, TickPhase::BeforeScripts);
            after_scripts.call_deferred(&[]);
        });
        signal::connect(&mut tree, "process_frame", &on_frame);
        signal::connect(&mut RenderingServer::singleton(), "frame_pre_draw", &on_draw);
        Self { tree, on_frame, on_draw, on_physics_tick, has_physics_ticks: false }
    }

    /// Starts or stops the calls on physics ticks.
    pub fn set_physics_ticks(&mut self, is_wanted: bool) {
        match (std::mem::replace(&mut self.has_physics_ticks, is_wanted), is_wanted) {
            (false, true) => {
                signal::connect(&mut self.tree, "physics_frame", &self.on_physics_tick)
            }
            (true, false) => self.tree.disconnect("physics_frame", &self.on_physics_tick),
            _ => {}
        }
    }

    /// Stops all calls.
    pub fn disconnect(mut self) {
        self.set_physics_ticks(false);
        self.tree.disconnect("process_frame", &self.on_frame);
        RenderingServer::singleton().disconnect("frame_pre_draw", &self.on_draw);
    }
}
