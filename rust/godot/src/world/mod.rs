//! `VoxelWorld`: its properties and constants. Each of its jobs has a module of its own.

pub mod access;
mod anchors;
mod authoring;
mod blocks;
mod brushes;
mod calls;
mod collision;
mod debris;
mod definition;
mod diagnostics;
mod edits;
mod events;
mod files;
mod foliage;
mod frame;
mod game_data;
mod gate;
mod generation;
mod light;
mod liquids;
mod loading;
mod monitors;
mod movement;
mod network;
mod observers;
mod paths;
mod preview;
mod queries;
mod reader;
mod regions;
mod rendering;
mod saving;
mod session;
mod siblings;
mod signals;
mod slots;
mod ticker;
mod tree;
mod types;
mod updates;
mod warnings;

use godot::classes::{Material, Texture2D};
use godot::prelude::*;
use quarry_voxel::{CHUNK, Style};
use quarry_world::{DEFAULT_HEIGHTS, SaveMode};

use crate::api_error::LogOnce;
use crate::catalog::VoxelCatalog;
use crate::debris::DebrisPool;
use crate::foliage::FoliageLayers;
use crate::physics::Colliders;
use crate::property::ResourceList;
use crate::recipe::VoxelRecipe;
use crate::render::TerrainRenderer;
pub use calls::report;
pub use movement::hull;
pub use network::{ClientSignal, Network, ServerRules};
pub use reader::{WorldReader, WorldSnapshot};

pub const CLASS: &str = "VoxelWorld";
/// The styles, indexed by the `STYLE_` constants.
const STYLES: [Style; 2] = [Style::Blocky, Style::Smooth];
/// The save modes, indexed by the `SAVE_` constants.
const SAVE_MODES: [SaveMode; 2] = [SaveMode::Automatic, SaveMode::Manual];

/// An endless, diggable voxel landscape that loads around the camera.
///
/// [Vector3], [AABB] and distances are global metres, whatever the node's transform. [Vector3i] is
/// always a cell, and a box of cells leaves its far end out. Type 0 is air.
///
/// Reads and edits work anywhere, loaded or not, and take effect before the call returns. They are saved
/// in [member save_path], or else last as long as the node. A bad argument logs one error, and changes
/// nothing.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct VoxelWorld {
    /// Picks the landscape. A new one starts a new world, without the old one's edits. A world with a
    /// [member save_path] or [member base_path] keeps its file's seed, recipe and heights instead, and
    /// the new seed then applies to the next new [member save_path].
    #[export]
    #[var(set)]
    seed: i64,
    /// How the landscape is generated; null is the built-in recipe. A new one starts a new world.
    #[export]
    #[var(set)]
    recipe: Option<Gd<VoxelRecipe>>,
    /// The types of cells; null is the built-in catalog. A new one keeps edits, matching types by name.
    #[export]
    #[var(set)]
    catalog: Option<Gd<VoxelCatalog>>,
    /// Whether terrain is cubes or a smooth surface: one of the `STYLE_` constants. Both show the same
    /// cells, so it can change at any time.
    #[export(enum = (Blocky, Smooth))]
    #[var(set)]
    style: i64,
    /// The side of a cell, in metres.
    #[export(range = (0.01, 16.0, 0.001, or_greater, or_less, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    voxel_size: f64,
    /// Cells in x and z, centred on the origin; 0 is unbounded. It only clips: growing a world changes
    /// nothing that was there, and edits are kept even outside it.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:cells")]
    world_size: Vector2i,
    /// The lowest layer of cells, which is bedrock if [member bedrock_enabled] is on. A new one starts a new world.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    #[var(set)]
    #[init(val = DEFAULT_HEIGHTS.start.into())]
    min_height: i64,
    /// The first layer above the world. A new one starts a new world.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    #[var(set)]
    #[init(val = DEFAULT_HEIGHTS.end.into())]
    max_height: i64,
    /// Whether the lowest layer is bedrock, which nothing changes. Without it the world is open below, as for
    /// floating islands. Changing it starts a new world, and a world with a file keeps that file's.
    #[export]
    #[var(set)]
    #[init(val = true)]
    bedrock_enabled: bool,
    /// Whether invisible walls keep bodies and walkers within [member world_size].
    #[export]
    #[var(set)]
    #[init(val = true)]
    edge_walls: bool,

    /// Whether the viewport's current camera acts as a [VoxelAnchor]. If it has none, those of other viewports that show the world do.
    #[export_group(name = "View")]
    #[export]
    #[init(val = true)]
    follow_camera: bool,
    /// The radius of the disc that is shown around each anchor, in metres. It reaches as far up and
    /// down. The limit is 2,048 cells.
    #[export(range = (0.0, 2048.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 256.0)]
    view_distance: f64,
    /// Chunks have full detail to here. Beyond, the ground has half the detail for each doubling of the distance,
    /// in either style. 0 is off. Reads, rays and collision always have every cell.
    #[export(range = (0.0, 2048.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 128.0)]
    lod_distance: f64,
    /// The radius of distant terrain, which shows the same cells and edits in less detail beyond
    /// [member view_distance]. 0 is off, and the limit is 65,536 cells. Set the camera's
    /// [member Camera3D.far] to match.
    #[export(range = (0.0, 16384.0, or_greater, suffix = "m"))]
    #[var(set)]
    far_distance: f64,
    /// Whether chunks that no camera can see through the air are hidden, and sealed caves are not even meshed.
    /// The picture stays the same. Turn it off if you draw the world through a camera that is no [Camera3D] or [ReflectionProbe].
    #[export]
    #[init(val = true)]
    cave_culling: bool,
    /// Whether caves are dark, and types with a [member VoxelType.light_range] light what is near them. Voxel light
    /// dims ambient light, reflections and directional lights, and leaves point and spot lights alone.
    #[export]
    light_enabled: bool,

    /// Replaces the material of every surface, whatever the next four are.
    ///
    /// A [ShaderMaterial] in any of the five that includes `res://addons/quarry/shaders/quarry.gdshaderinc` gets the
    /// types' textures and voxel light, and works on every kind of surface. Any other material is used as it is.
    #[export_group(name = "Materials")]
    #[export]
    #[var(set)]
    material_override: Option<Gd<Material>>,
    /// The material of cubes and shapes, transparent ones included; null is the built-in one.
    #[export]
    cube_material: Option<Gd<Material>>,
    /// The material of smooth ground; null is the built-in one.
    #[export]
    ground_material: Option<Gd<Material>>,
    /// The material of distant terrain; null is the built-in one.
    #[export]
    far_material: Option<Gd<Material>>,
    /// The material of liquids; null is the built-in one.
    #[export]
    liquid_material: Option<Gd<Material>>,
    /// Up to 16 pictures of cracks, from slight to severe, which darken a damaged block. With none, cracks are drawn as lines.
    #[export]
    #[var(set)]
    crack_textures: ResourceList<Texture2D>,
    /// How much colours vary from cell to cell, and in broad patches. At 0, textures show as they are.
    #[export(range = (0.0, 4.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    color_variation: f64,
    /// Whether each pixel of smooth ground blends only its two heaviest types, and not four. That reads
    /// up to half as many textures.
    #[export]
    two_type_blending: bool,
    /// The render layers of the terrain, its debris and its foliage, as [member VisualInstance3D.layers].
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = 1)]
    layers: i64,
    /// As [member GeometryInstance3D.cast_shadow]. Liquids and distant terrain never cast one.
    #[export(enum = (Off, On, DoubleSided, ShadowsOnly))]
    #[var(set)]
    #[init(val = 1)]
    cast_shadow: i64,
    /// As [member GeometryInstance3D.gi_mode].
    #[export(enum = (Disabled, Static, Dynamic))]
    #[var(set)]
    #[init(val = 1)]
    gi_mode: i64,

    /// Whether the terrain has colliders, for Godot's physics. [method move_box] and [VoxelWalker] need none.
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    collision_enabled: bool,
    /// The physics layers that the terrain is in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: i64,
    /// The physics layers that the terrain scans.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: i64,
    /// The friction and bounce of the terrain's colliders, and of its foliage and debris.
    #[export]
    physics_material: Option<Gd<godot::classes::PhysicsMaterial>>,
    /// Colliders are kept this far around each anchor, up to 256 cells.
    #[export(range = (0.0, 256.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 32.0)]
    collision_distance: f64,
    /// Whether each [RigidBody3D], [CharacterBody3D], [PhysicalBone3D] and moving [Area3D] whose mask meets
    /// [member collision_layer] gets ground before it needs it, wherever it is.
    #[export]
    #[init(val = true)]
    track_bodies: bool,
    /// Whether liquids lift, slow and carry the rigid bodies that [member track_bodies] finds.
    #[export]
    #[init(val = true)]
    buoyancy_enabled: bool,

    /// Whether what an edit leaves with no support falls. Edits that are made while it is off bring nothing down.
    #[export_group(name = "Collapse")]
    #[export]
    collapse_enabled: bool,
    /// The most bodies that fallen pieces have. Past that, the oldest is freed.
    #[export(range = (0.0, 4096.0))]
    #[var(set)]
    #[init(val = 128)]
    max_debris: i64,

    /// Blocks fall and get random ticks, and liquids flow, this near to an anchor, up to 512 cells. What
    /// falls or flows out of range waits there, also in a save. All of it stops while the node is paused.
    #[export_group(name = "Simulation")]
    #[export(range = (0.0, 512.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 64.0)]
    simulation_distance: f64,
    /// The mean time between two random ticks of one cell. 0 is off. See [signal cells_ticked].
    #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 60.0)]
    random_tick_interval: f64,

    /// The world's file, such as `user://worlds/first.quarry`, which is made if it is not there. Edits
    /// are saved to it with no further code. A world with a file keeps that file's seed, recipe and
    /// heights, and the properties show them.
    ///
    /// A new path saves and closes the old file. A world that had none takes its edits into a new one.
    #[export_group(name = "Saving")]
    #[export]
    #[var(set)]
    save_path: GString,
    /// Whether the world also saves by itself, or only when it is told to: one of the `SAVE_` constants.
    #[export(enum = (Automatic, Manual))]
    #[var(set)]
    save_mode: i64,
    /// With [constant SAVE_AUTOMATIC], how long after a change it is saved. 0 is off: the world then saves
    /// only when it is told to, when an edit leaves view or memory, and when the node leaves the tree.
    #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 5.0)]
    autosave_interval: f64,
    /// An authored world's file, which is only read, also from an exported game's pack. It gives the
    /// seed, recipe and bounds, and a chunk in [member save_path] hides its own.
    ///
    /// The editor stores sculpting here when the scene is saved, and picks a path if there is none. A path
    /// with no file takes a copy of the world. Clear it to start again, with another seed or recipe.
    #[export(file = "*.quarry")]
    #[var(set)]
    base_path: GString,

    /// The most worker threads that this world uses at once. 0 picks one fewer than the cores, and at least 1.
    /// All worlds share one pool of them.
    #[export_group(name = "Performance")]
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    thread_count: i64,
    /// The main thread's time for showing and freeing chunks in each frame. A little work is done
    /// however small it is.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 2.0)]
    frame_budget_ms: f64,
    /// The most memory for cells. Those that were used longest ago go first, and edited ones are stored
    /// before they do: in a temporary file, if they cannot be saved yet.
    #[export(range = (1.0, 16384.0, 1.0, or_greater, suffix = "MB"))]
    #[var(set)]
    #[init(val = 1024)]
    memory_limit_mb: i64,

    /// Declared before the session, so that its jobs are cancelled first.
    pub network: Network,
    renderer: TerrainRenderer,
    navigation_source: Option<crate::navigation::GeometryParser>,
    observers: observers::ObserverNodes,
    pub foliage: FoliageLayers,
    physics: collision::Physics,
    debris_pool: DebrisPool,
    session: session::WorldSession,
    /// Declared after the session, which may have one of its files open.
    authoring: authoring::Authoring,
    preview: preview::Preview,
    catalog_watch: types::CatalogWatch,
    type_optics: light::TypeOptics,
    areas: loading::Areas,
    signal_queue: signals::SignalQueue,
    timing: frame::Timing,
    /// The node's global transform, for calls from other threads, which may not ask for it.
    last_transform: Transform3D,
    view_error: LogOnce,
    thread_error: LogOnce,
    /// What the tree calls on each frame and each physics tick, while the node is in a running one.
    ticker: Option<ticker::Ticker>,
    base: Base<Node3D>,
}

// It uses macros that the class's derive defines, so it must come after that.
mod setters;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Cells along a chunk's side.
    #[constant]
    const CHUNK_SIZE: i32 = CHUNK;

    /// Every solid cell is a cube, or its type's shape.
    #[constant]
    const STYLE_BLOCKY: i64 = Style::Blocky as i64;
    /// Opaque terrain is a smooth surface. Construction and see-through types stay cubes, and shapes stay as they are.
    #[constant]
    const STYLE_SMOOTH: i64 = Style::Smooth as i64;

    /// The world saves by itself: after [member autosave_interval], and when it is closed.
    #[constant]
    const SAVE_AUTOMATIC: i64 = SaveMode::Automatic as i64;
    /// The file changes only on [method save] and [method bake]. Closing the world discards the rest.
    #[constant]
    const SAVE_MANUAL: i64 = SaveMode::Manual as i64;

    /// A flag of [method intersect_ray]. The ray meets what a body would: it passes through types that do not
    /// collide, and hits [member VoxelType.collision_boxes] in place of a shape.
    #[constant]
    const RAY_COLLIDABLE_ONLY: i64 = 1;
    /// A flag for [method intersect_ray]: liquid stops the ray too. A hit on it has the liquid's `type`, and its
    /// own cell as the `adjacent_cell`.
    #[constant]
    const RAY_LIQUIDS: i64 = 2;

    pub fn renderer(&self) -> &TerrainRenderer {
        &self.renderer
    }

    pub fn colliders(&self) -> &Colliders {
        &self.physics.colliders
    }
}
