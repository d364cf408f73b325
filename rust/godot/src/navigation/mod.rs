//! `VoxelNavigation`: its properties, and the frame in which it passes tiles between the world and the engine.

mod parser;
mod regions;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DAffine3, DVec3, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};
use parking_lot::Mutex;
use quarry_voxel::{CellBox, Style};
use quarry_world::{NavigationTiles, decompose};

use crate::api_error::{self, ApiError, attempt};
use crate::convert::ToPlain;
use crate::node_watch::NodeWatch;
use crate::render::layer_bits;
use crate::signal::{self, Watch};
use crate::world::VoxelWorld;
pub use parser::GeometryParser;
use regions::{Placement, Regions};
pub use server::call;

const CLASS: &str = "VoxelNavigation";
const MESH_CLASS: &str = "NavigationMesh";
/// The most tiles that are at work at once.
const MAX_BUSY: usize = 12;
/// An agent's default `path_search_max_polygons`, which a cave soon uses up, and what that is raised to.
const DEFAULT_SEARCH: i64 = 4096;
const RAISED_SEARCH: i64 = 65_536;
/// An agent's default `path_desired_distance`, and what that is raised to. On steps of a metre, a path runs further than that from its feet.
const DEFAULT_REACH: f64 = 1.0;
const RAISED_REACH: f64 = 1.5;

/// Keeps navigation meshes of its parent [VoxelWorld] in the default navigation map, so that a [NavigationAgent3D] needs no set-up.
///
/// It bakes square tiles of the world's whole height around the camera, each [VoxelAnchor] and each agent, on other threads, and
/// bakes them again after edits. Its own transform does not matter. It does nothing in the editor.
///
/// As an agent enters the tree, its [member NavigationAgent3D.path_search_max_polygons] and
/// [member NavigationAgent3D.path_desired_distance] are raised, if they have their defaults.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct VoxelNavigation {
    /// The [NavigationMesh] whose settings each tile is baked with. A tile is 64 of its cells a side. With none, agents have a
    /// radius of 0.25 m and a height of 1.75 m, and step up 1 m. On smooth ground they keep to slopes of 42 degrees.
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "NavigationMesh")]
    navigation_mesh: Option<Gd<Resource>>,
    /// How far around the camera, each anchor and each agent there are tiles, in metres. There are at most 4,096 tiles.
    #[export(range = (0.0, 512.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 64.0)]
    distance: f64,
    /// The navigation layers that the tiles are in. For agents of another size, add a second node with other layers.
    #[export(flags_3d_navigation)]
    #[var(set)]
    #[init(val = 1)]
    navigation_layers: i64,
    /// `None` unless it is in a running game, under a world.
    running: Option<Running>,
    base: Base<Node3D>,
}

struct Running {
    world: InstanceId,
    /// The listener for the world's `voxels_changed`, and the boxes that it has heard of.
    on_change: Callable,
    changes: Arc<Mutex<Vec<CellBox>>>,
    new_agents: NodeWatch,
    agents: Vec<Gd<Node>>,
    template_watch: Watch,
    is_template_changed: Arc<AtomicBool>,
    /// The style that the tiles are baked for.
    style: Option<Style>,
    tiles: Option<(NavigationTiles, Regions)>,
}

#[godot_api]
impl INode3D for VoxelNavigation {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE if !godot::init::is_editor_hint() => self.start(),
            Node3DNotification::EXIT_TREE => self.stop(),
            Node3DNotification::INTERNAL_PROCESS => {
                for area in self.update() {
                    // A handler may free the node, which is borrowed here.
                    self.base_mut().call_deferred("emit_signal", vslice!["updated", area]);
                }
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.hint_info.hint == PropertyHint::RESOURCE_TYPE
            && property.property_name == "navigation_mesh"
        {
            property.class_name = MESH_CLASS.into();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let advice = "it does nothing here. Make it a child of a VoxelWorld";
        api_error::node_warnings(self.parent_world().is_none().then(|| advice.into()))
    }
}

#[godot_api]
impl VoxelNavigation {
    /// Paths now go through a new or changed tile, which is within a global box. An agent finds its path again by itself, unless it has finished.
    #[signal]
    fn updated(_box: Aabb);

    /// Whether paths go through every tile that is wanted, with every edit and after any jump of the world.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.follow_viewers();
        let Some(Running { world, tiles: Some((tiles, regions)), .. }) = &self.running else {
            return false;
        };
        regions.is_settled()
            && VoxelWorld::with(*world, |it| tiles.is_settled(it.map())) == Ok(true)
    }

    #[func]
    fn set_navigation_mesh(&mut self, mesh: Option<Gd<Resource>>) {
        if let Some(other) = mesh.as_ref().filter(|it| !it.is_class(MESH_CLASS)) {
            ApiError::invalid(format_args!(
                "navigation_mesh is a {}, and must be a {MESH_CLASS}",
                other.get_class()
            ))
            .report(CLASS);
        } else {
            self.navigation_mesh = mesh;
            self.running.iter().for_each(|it| it.is_template_changed.store(true, Relaxed));
        }
    }

    #[func]
    fn set_distance(&mut self, metres: f64) {
        attempt(CLASS, || api_error::length("distance", metres).map(|it| self.distance = it));
    }

    #[func]
    fn set_navigation_layers(&mut self, bits: i64) {
        self.navigation_layers = layer_bits(bits);
    }
}

impl VoxelNavigation {
    fn parent_world(&self) -> Option<Gd<VoxelWorld>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn start(&mut self) {
        let Some(mut world) = self.parent_world().filter(|_| server::has_method("region_create"))
        else {
            return godot_error!(
                "{CLASS}: it must be a child of a VoxelWorld, in a build of Godot that has 3D navigation."
            );
        };
        let changes = Arc::<Mutex<Vec<CellBox>>>::default();
        let heard = changes.clone();
        let on_change = Callable::from_sync_fn("VoxelNavigation.invalidate", move |arguments| {
            let [from, size] = [0, 1].map(|at| arguments[at].to::<Vector3i>().to_plain());
            heard.lock().push(CellBox::sized(from, size));
        });
        signal::connect(world.upcast_mut(), "voxels_changed", &on_change);
        let (template_watch, is_template_changed) = Watch::with_flag("VoxelNavigation.rebake");
        let mut new_agents = NodeWatch::default();
        new_agents.start(self.base().get_tree(), &["NavigationAgent3D"]);
        let world = world.instance_id();
        self.running = Some(Running {
            world,
            on_change,
            changes,
            new_agents,
            agents: Vec::new(),
            template_watch,
            is_template_changed,
            style: None,
            tiles: None,
        });
        self.base_mut().set_process_internal(true);
    }

    fn stop(&mut self) {
        let Some(mut running) = self.running.take() else { return };
        running.new_agents.stop(self.base().get_tree());
        if let Ok(mut world) = Gd::<Object>::try_from_instance_id(running.world) {
            world.disconnect("voxels_changed", &running.on_change);
        }
        self.base_mut().set_process_internal(false);
    }

    /// Runs a frame, and returns the boxes in which paths have changed.
    fn update(&mut self) -> Vec<Aabb> {
        self.follow_viewers();
        let Some(Running { world, tiles: Some((tiles, regions)), .. }) = &mut self.running else {
            return Vec::new();
        };
        regions.collect().into_iter().for_each(|tile| tiles.finish(tile));
        let sources = VoxelWorld::with(*world, |it| {
            let sources = tiles.update(MAX_BUSY, it.map());
            it.world().scheduler().wake();
            sources
        });
        sources.into_iter().flatten().for_each(|source| regions.bake(source));
        regions.hand_over()
    }

    /// Brings the wanted tiles in line with the properties, the world's place and edits, and the viewers.
    fn follow_viewers(&mut self) -> Option<()> {
        let world_3d = self.running.as_ref().and_then(|_| self.base().get_world_3d())?;
        let owner = self.base().instance_id();
        let running = self.running.as_mut().filter(|_| godot::init::is_main_thread())?;
        let mut viewers = running.agent_positions(&world_3d);
        let (template, layers, distance) =
            (self.navigation_mesh.clone(), self.navigation_layers as u32, self.distance);
        VoxelWorld::with(running.world, |world| {
            let space = world.space().ok()?;
            let (rotation, stretch) = decompose(space.to_global);
            let cell = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
            let to_global =
                DAffine3::from_rotation_translation(rotation, space.to_global.translation);
            let placement =
                Placement { map: world_3d.get_navigation_map(), to_global, layers, owner };
            let style = world.map().style();
            let is_restyled = running.style.replace(style) != Some(style) && template.is_none();
            let is_changed = running.is_template_changed.swap(false, Relaxed) || is_restyled;
            running.tiles.take_if(|(_, regions)| {
                is_changed || !regions.layout.cell.abs_diff_eq(cell, 1e-5 * cell.x)
            });
            let (tiles, regions) = running.tiles.get_or_insert_with(|| {
                running.template_watch.set(template.as_ref().map(Gd::instance_id));
                let regions = Regions::new(
                    &template.unwrap_or_else(|| regions::default_template(style)),
                    cell,
                    placement,
                );
                (NavigationTiles::new(regions.layout, world.world().scheduler()), regions)
            });
            regions.set_placement(placement);
            viewers.extend(world.viewers().into_iter().map(|(position, _)| position));
            let viewers = Vec::from_iter(
                viewers.iter().map(|it| (space.in_cells(it.to_plain()) * cell).xz()),
            );
            tiles
                .set_viewers(&viewers, distance, world.map())
                .into_iter()
                .for_each(|tile| regions.remove(tile));
            std::mem::take(&mut *running.changes.lock())
                .into_iter()
                .for_each(|cells| tiles.invalidate(cells, world.map()));
            Some(())
        })
        .ok()?
    }
}

impl Running {
    /// Returns where the agents of a 3D world are.
    fn agent_positions(&mut self, world_3d: &Gd<godot::classes::World3D>) -> Vec<Vector3> {
        self.agents.retain(|it| it.is_instance_valid() && it.is_inside_tree());
        for mut agent in self.new_agents.take::<Node>() {
            if body_of(&agent, world_3d).is_some() {
                raise_default(
                    &mut agent,
                    "path_search_max_polygons",
                    DEFAULT_SEARCH,
                    RAISED_SEARCH,
                );
                raise_default(&mut agent, "path_desired_distance", DEFAULT_REACH, RAISED_REACH);
            }
            self.agents
                .extend(Some(agent).filter(|it| it.is_inside_tree() && !self.agents.contains(it)));
        }
        let bodies = self.agents.iter().filter_map(|it| body_of(it, world_3d));
        bodies.map(|it| it.get_global_position()).collect()
    }
}

/// Returns the node that an agent steers, if that is in a 3D world.
fn body_of(agent: &Gd<Node>, world_3d: &Gd<godot::classes::World3D>) -> Option<Gd<Node3D>> {
    let body = agent.get_parent()?.try_cast::<Node3D>().ok()?;
    (body.is_inside_tree() && body.get_world_3d().as_ref() == Some(world_3d)).then_some(body)
}

/// Sets an agent's property, if that has its default value.
fn raise_default<T: ToGodot>(agent: &mut Gd<Node>, property: &str, default: T, raised: T) {
    if agent.get(property) == default.to_variant() {
        agent.set(property, &raised.to_variant());
    }
}
