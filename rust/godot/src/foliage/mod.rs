//! `VoxelFoliage`: its properties and methods.
//!
//! The node only describes a kind of foliage, and hands that to its parent. The world's [`FoliageLayers`] then own
//! all that is drawn and hit, and the node gets back its scenes and signals.

mod colliders;
mod description;
mod layer;
mod layers;
mod lit_mesh;
mod multimeshes;
mod scenes;
mod tree;

use godot::classes::{Mesh, PackedScene, Shape3D};
use godot::prelude::*;

use crate::api_error::{self, ApiError, ApiResult, attempt};
use crate::render::{SHADOW_SETTINGS, layer_bits};
use crate::world::VoxelWorld;
pub use description::{CellSize, Description};
pub use layer::WorldSettings;
pub use layers::{FoliageLayers, id_of, node_of};
pub use scenes::FoliageMessage;

const CLASS: &str = "VoxelFoliage";
const MAX_SCALE: f32 = 1000.0;

/// One kind of grass, tree or rock, which is scattered over the surface of its parent [VoxelWorld].
///
/// Where its instances stand follows from the world's seed, the node's name and the cells, so only removals
/// are saved. Renaming the node scatters it anew. An edit removes the instances whose ground it changes, and moves none.
///
/// Leave the node at its parent's origin: moving it moves only the scenes that it has. Hiding it hides the meshes and scenes, and leaves the colliders.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct VoxelFoliage {
    /// What each instance looks like, in metres from its foot at the origin.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// A simpler mesh, for beyond [member lod_distance].
    #[export]
    #[var(set)]
    distant_mesh: Option<Gd<Mesh>>,
    /// A scene that is added as a child for each instance within [member lod_distance] of an anchor, and freed
    /// again beyond that. Any [member mesh] is drawn as well. To remove one for good, call [method remove_instances].
    #[export]
    #[var(set)]
    scene: Option<Gd<PackedScene>>,

    /// Instances on a square metre of the map, within a patch. The limit is 255 on a cell, or 4 with a
    /// [member scene] or a [member collision_shape]. Raising it adds instances, and moves none.
    #[export_group(name = "Placement")]
    #[export(range = (0.0, 64.0, 0.0001, or_greater, exp, suffix = "/m²"))]
    #[var(set)]
    #[init(val = 1.0)]
    density: f64,
    /// About the share of the land that its patches cover. At 1 it has no gaps.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    coverage: f64,
    /// About the width of a patch, in metres.
    #[export(range = (1.0, 1024.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 64.0)]
    patch_size: f64,
    /// The names of the types that it stands on, which may be ground or cubes. With none, it stands on every type of
    /// [constant VoxelType.KIND_TERRAIN]. It never stands under a liquid's source.
    #[export]
    #[var(set)]
    ground_types: PackedStringArray,
    /// The names of the biomes that it stands in. With none, it stands anywhere.
    #[export]
    #[var(set)]
    biomes: PackedStringArray,
    /// The steepest ground that it stands on, in degrees. For cubes that is the slope of the hillside.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 45.0)]
    max_slope: f64,
    /// The lowest and the highest place that it stands, in metres above the world's origin.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector2::new(-100_000.0, 100_000.0))]
    height_range: Vector2,
    /// The least [method VoxelWorld.get_sky_light] in the cell that it stands in. Above 0, it stays out of caves.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    min_sky_light: f64,

    /// The least and the greatest scale of an instance. Each is also turned at random.
    #[export_group(name = "Look")]
    #[export]
    #[var(set)]
    #[init(val = Vector2::new(0.8, 1.2))]
    scale_range: Vector2,
    /// How far an instance leans with smooth ground: 0 is upright, and 1 is square to the slope.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    align_to_ground: f64,
    /// Whether each instance's colour is the [member VoxelBiome.tint] where it stands.
    #[export]
    #[var(set)]
    biome_tint: bool,
    /// How far it is drawn, up to 4,096 cells and no further than the terrain. It thins out from a third of that.
    #[export(range = (0.0, 4096.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 128.0)]
    view_distance: f64,
    /// About how far [member mesh] is drawn if there is a [member distant_mesh], and how far scenes are added.
    #[export(range = (0.0, 512.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 48.0)]
    lod_distance: f64,
    /// As [member GeometryInstance3D.cast_shadow]. Turn it off for grass, which saves most of its cost.
    #[export(enum = (Off, On, DoubleSided, ShadowsOnly))]
    #[var(set)]
    #[init(val = 1)]
    cast_shadow: i64,

    /// The collider of each instance, wherever the terrain has colliders. A hit on it has this node as its
    /// `collider`: see [method get_collider_instance].
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    collision_shape: Option<Gd<Shape3D>>,
    /// Where the shape's centre is, from an instance's foot.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    collision_offset: Vector3,
    /// The physics layers that the colliders are in.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: i64,

    /// The parent, if that is a world.
    world: Option<InstanceId>,
    /// What it goes by if it has no name.
    spare_name: String,
    scenes: scenes::Scenes,
    base: Base<Node3D>,
}

#[godot_api]
impl VoxelFoliage {
    /// An edit or [method remove_instances] has removed the instance with this global transform. After an edit it is
    /// emitted in the next frame, wherever that was.
    #[signal]
    fn instance_removed(transform: Transform3D);

    /// The global transform of each instance whose foot is in a box, loaded or not. The box may cover up to 65,536
    /// chunks of the world, and have room for up to 8 million instances.
    #[func(gd_self)]
    fn get_instances(this: Gd<Self>, _box: Aabb) -> Array<Transform3D> {
        Self::in_world(this, "get_instances", |world, id| world.foliage_instances(id, _box))
    }

    /// Removes each instance whose foot is in a box, and returns how many there were. They stay removed, also in the
    /// world's save. A box of no size at an instance's origin removes just that one.
    #[func(gd_self)]
    fn remove_instances(this: Gd<Self>, _box: Aabb) -> i64 {
        Self::in_world(this, "remove_instances", |world, id| world.remove_foliage(id, _box))
    }

    /// Lets the instances that were removed from the cells at a box grow again, wherever the ground suits them.
    #[func(gd_self)]
    fn restore_instances(this: Gd<Self>, _box: Aabb) {
        Self::in_world(this, "restore_instances", |world, id| world.restore_foliage(id, _box));
    }

    /// The global transform of the instance that a ray or a body has hit, given the hit's `rid` and `shape`.
    #[func(gd_self)]
    fn get_collider_instance(this: Gd<Self>, body: Rid, shape: i64) -> Transform3D {
        Self::in_world(this, "get_collider_instance", |world, id| {
            world.foliage.collider_instance(id, body, shape)
        })
    }

    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.mesh = mesh;
        self.publish();
    }

    #[func]
    fn set_distant_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.distant_mesh = mesh;
        self.publish();
    }

    #[func]
    fn set_scene(&mut self, scene: Option<Gd<PackedScene>>) {
        self.scene = scene;
        self.publish();
    }

    #[func]
    fn set_density(&mut self, density: f64) {
        self.change(|this| api_error::length("density", density).map(|it| this.density = it));
    }

    #[func]
    fn set_coverage(&mut self, share: f64) {
        self.change(|this| {
            api_error::within("coverage", share, 0.0..=1.0).map(|it| this.coverage = it)
        });
    }

    #[func]
    fn set_patch_size(&mut self, metres: f64) {
        self.change(|this| api_error::length("patch_size", metres).map(|it| this.patch_size = it));
    }

    #[func]
    fn set_ground_types(&mut self, names: PackedStringArray) {
        self.ground_types = names;
        self.publish();
    }

    #[func]
    fn set_biomes(&mut self, names: PackedStringArray) {
        self.biomes = names;
        self.publish();
    }

    #[func]
    fn set_max_slope(&mut self, degrees: f64) {
        self.change(|this| {
            api_error::within("max_slope", degrees, 0.0..=90.0).map(|it| this.max_slope = it)
        });
    }

    #[func]
    fn set_height_range(&mut self, metres: Vector2) {
        self.change(|this| {
            pair("height_range", metres, f32::NEG_INFINITY, f32::INFINITY)
                .map(|it| this.height_range = it)
        });
    }

    #[func]
    fn set_min_sky_light(&mut self, level: f64) {
        self.change(|this| {
            api_error::within("min_sky_light", level, 0.0..=1.0).map(|it| this.min_sky_light = it)
        });
    }

    #[func]
    fn set_scale_range(&mut self, scales: Vector2) {
        self.change(|this| {
            pair("scale_range", scales, 1.0 / MAX_SCALE, MAX_SCALE).map(|it| this.scale_range = it)
        });
    }

    #[func]
    fn set_align_to_ground(&mut self, share: f64) {
        self.change(|this| {
            api_error::within("align_to_ground", share, 0.0..=1.0)
                .map(|it| this.align_to_ground = it)
        });
    }

    #[func]
    fn set_biome_tint(&mut self, enabled: bool) {
        self.biome_tint = enabled;
        self.publish();
    }

    #[func]
    fn set_view_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("view_distance", metres).map(|it| this.view_distance = it)
        });
    }

    #[func]
    fn set_lod_distance(&mut self, metres: f64) {
        self.change(|this| {
            api_error::length("lod_distance", metres).map(|it| this.lod_distance = it)
        });
    }

    #[func]
    fn set_cast_shadow(&mut self, setting: i64) {
        self.change(|this| {
            api_error::choice("cast_shadow", setting, SHADOW_SETTINGS)
                .map(|_| this.cast_shadow = setting)
        });
    }

    #[func]
    fn set_collision_shape(&mut self, shape: Option<Gd<Shape3D>>) {
        self.collision_shape = shape;
        self.publish();
    }

    #[func]
    fn set_collision_offset(&mut self, offset: Vector3) {
        self.change(|this| {
            api_error::point("collision_offset", offset).map(|_| this.collision_offset = offset)
        });
    }

    #[func]
    fn set_collision_layer(&mut self, bits: i64) {
        self.collision_layer = layer_bits(bits);
        self.publish();
    }

    fn change(&mut self, set: impl FnOnce(&mut Self) -> ApiResult<()>) {
        if attempt(CLASS, || set(self)).is_some() {
            self.publish();
        }
    }

    /// Runs the body of a method on the parent world, and then emits the signals that it has caused.
    fn in_world<T: Default>(
        this: Gd<Self>,
        method: &str,
        body: impl FnOnce(&mut VoxelWorld, InstanceId) -> ApiResult<T>,
    ) -> T {
        let world = this.bind().world;
        let outcome = attempt(&format!("{CLASS}.{method}"), || {
            let world = world.ok_or_else(|| ApiError::invalid(tree::NO_WORLD))?;
            VoxelWorld::with(world, |world| body(world, this.instance_id()))?
        });
        world.into_iter().for_each(VoxelWorld::flush_signals);
        outcome.unwrap_or_default()
    }
}

/// Checks that both numbers of a range are within limits. They may be in either order, as they are while one is typed.
fn pair(name: &str, range: Vector2, least: f32, greatest: f32) -> ApiResult<Vector2> {
    api_error::within(&format!("{name}.x"), range.x, least..=greatest)?;
    api_error::within(&format!("{name}.y"), range.y, least..=greatest).map(|_| range)
}
