//! Finding the cameras and lights that draw a world, for cave culling.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use glam::DVec3;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::light_3d::Param;
use godot::classes::{
    Camera3D, DirectionalLight3D, Light3D, ReflectionProbe, RenderingServer, World3D,
};
use godot::prelude::*;
use quarry_world::{Camera, Frame, Observers};

use super::{VoxelWorld, access};
use crate::convert::ToPlain;
use crate::node_watch::NodeWatch;
use crate::space::Space;

/// The distance to the corners of the near plane that the engine gives a reflection probe, in metres.
const PROBE_NEAR_REACH: f64 = 0.02;

/// The Compatibility renderer draws no caster that is more than a sun's pancake size beyond its shadow's box.
static CLIPS_CASTERS: LazyLock<bool> = LazyLock::new(|| {
    RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility"
});

/// Every camera, reflection probe and light in the tree.
#[derive(Default)]
pub struct ObserverNodes {
    added: NodeWatch,
    nodes: Vec<Gd<Node3D>>,
}

impl ObserverNodes {
    pub fn watch(&mut self, tree: Gd<SceneTree>) {
        self.added.start(tree, &["Camera3D", "ReflectionProbe", "Light3D"]);
    }

    pub fn unwatch(&mut self, tree: Gd<SceneTree>) {
        self.added.stop(tree);
        self.nodes.clear();
    }

    pub fn update(&mut self) {
        self.nodes.retain(|node| node.is_instance_valid() && node.is_inside_tree());
        for node in self.added.take::<Node3D>() {
            if node.is_inside_tree() && !self.nodes.contains(&node) {
                self.nodes.push(node);
            }
        }
    }

    /// Returns the current cameras that draw some layers of a 3D world.
    pub fn cameras(&self, world_3d: Option<Gd<World3D>>, layers: u32) -> Vec<Gd<Camera3D>> {
        let cameras = self.nodes.iter().filter_map(|it| it.clone().try_cast::<Camera3D>().ok());
        cameras
            .filter(|it| {
                it.is_current() && it.get_cull_mask() & layers != 0 && it.get_world_3d() == world_3d
            })
            .collect()
    }

    /// Returns those that draw some layers of a 3D world, or cast shadows in it.
    fn observers(&self, world_3d: &Gd<World3D>, layers: u32, space: &Space) -> Observers {
        let mut observers = Observers { clips_casters: *CLIPS_CASTERS, ..Observers::default() };
        let is_in_world = |node: &Gd<Node3D>| node.get_world_3d().as_ref() == Some(world_3d);
        for node in &self.nodes {
            if let Ok(light) = node.clone().try_cast::<Light3D>() {
                if light.has_shadow() && light.is_visible_in_tree() && is_in_world(node) {
                    add_light(&light, space, &mut observers);
                }
            } else if let Ok(camera) = node.clone().try_cast::<Camera3D>() {
                if camera.is_current() && camera.get_cull_mask() & layers != 0 && is_in_world(node)
                {
                    observers.cameras.push(camera_of(&camera, space));
                }
            } else if let Ok(probe) = node.clone().try_cast::<ReflectionProbe>()
                && probe.is_visible_in_tree()
                && probe.get_cull_mask() & layers != 0
                && is_in_world(node)
            {
                let position = probe.get_global_transform() * probe.get_origin_offset();
                let near_reach = PROBE_NEAR_REACH / space.cell_size();
                observers
                    .cameras
                    .push(Camera { position: space.in_cells(position.to_plain()), near_reach });
            }
        }
        observers
    }
}

fn camera_of(camera: &Gd<Camera3D>, space: &Space) -> Camera {
    let corner = camera.get_camera_projection().inverse() * Vector4::new(1.0, 1.0, -1.0, 1.0);
    let reach = f64::from(Vector3::new(corner.x, corner.y, corner.z).length() / corner.w.abs());
    let is_perspective = camera.get_projection() == ProjectionType::PERSPECTIVE;
    Camera {
        position: space.in_cells(camera.get_camera_transform().origin.to_plain()),
        near_reach: if is_perspective { reach / space.cell_size() } else { f64::INFINITY },
    }
}

fn add_light(light: &Gd<Light3D>, space: &Space, observers: &mut Observers) {
    let transform = light.get_global_transform();
    if light.clone().try_cast::<DirectionalLight3D>().is_ok() {
        observers.suns.push(space.vector_in_cells((-transform.basis.col_c()).to_plain()));
    } else {
        let range = f64::from(light.get_param(Param::RANGE));
        observers.lamps.push(
            space.cells_around(transform.origin.to_plain() - range, DVec3::splat(2.0 * range)),
        );
    }
}

impl VoxelWorld {
    /// Tells the world what looks at it now. The node is in the tree, and this is the main thread.
    pub(super) fn refresh_observers(&mut self) {
        // The editor's cameras fly through the ground, and are not in the scene.
        let is_on = self.cave_culling && !godot::init::is_editor_hint();
        self.observers.update();
        let place = self
            .base()
            .get_world_3d()
            .zip(self.space().ok())
            .filter(|_| is_on && self.renderer.is_opaque());
        let observers = place.map(|(world_3d, space)| {
            self.observers.observers(&world_3d, self.layers as u32, &space)
        });
        self.world().set_observers(is_on.then(|| observers.unwrap_or_default()));
    }

    /// Shows what the cameras have come to see since the world's update, which came before the scripts that move them.
    pub(super) fn cull_before_drawing(id: InstanceId) {
        let cull = || {
            let Ok(mut node) = Gd::<Self>::try_from_instance_id(id) else { return };
            let mut node = node.bind_mut();
            if node.cave_culling && node.ticker.is_some() && node.session.state.world().is_some() {
                let start = Instant::now();
                node.refresh_observers();
                let clock = node.timing.clock();
                node.with_events(|world, on_event| {
                    world.follow_observers(Frame {
                        clock: &clock,
                        budget: Duration::ZERO,
                        on_event,
                    });
                });
                node.timing.edits += start.elapsed();
            }
        };
        // This fails only for a world that is being freed.
        let _ = access::hold(id, cull);
    }
}
