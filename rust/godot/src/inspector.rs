//! `QuarryInspector`: a look inside, for the project's own tests and measurements.

use godot::prelude::*;
use quarry_voxel::simd;
use quarry_world::Layer;

use crate::rid;
use crate::world::VoxelWorld;

/// Internal to Quarry's tests and measurements. It may change in any release.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct QuarryInspector;

#[godot_api]
impl QuarryInspector {
    /// The instruction set that generates and meshes terrain here.
    #[func]
    fn get_simd_level() -> GString {
        GString::from(&simd::name(simd::Level::new()))
    }

    /// The server RIDs that all worlds own.
    #[func]
    fn count_rids() -> i64 {
        rid::live_rids() as i64
    }

    /// The worker threads of all worlds.
    #[func]
    fn count_threads() -> i64 {
        quarry_world::live_workers() as i64
    }

    /// The first cell of each chunk that has cubes, with the RID of their mesh.
    #[func]
    fn get_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        world.bind().scenery().meshes(Layer::Cubes)
    }

    /// The same for smooth ground.
    #[func]
    fn get_ground_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        world.bind().scenery().meshes(Layer::Ground)
    }

    /// The corner of each distant tile that is drawn, with its level for y, with the RID of its mesh.
    #[func]
    fn get_far_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for (key, mesh) in world.bind().scenery().tiles() {
            meshes.set(Vector3i::new(key.corner().x, key.level.into(), key.corner().z), mesh);
        }
        meshes
    }

    /// A hash of where the world's meshes are, and of their bytes as the engine holds them.
    #[func]
    fn hash_meshes(world: Gd<VoxelWorld>) -> i64 {
        world.bind().scenery().hash() as i64
    }

    /// The bodies that the world has in the physics server.
    #[func]
    fn count_bodies(world: Gd<VoxelWorld>) -> i64 {
        world.bind().colliders().bodies() as i64
    }

    /// Whether the world's meshes are in a scenario, and visible.
    #[func]
    fn is_drawn(world: Gd<VoxelWorld>) -> bool {
        world.bind().scenery().is_drawn()
    }

    /// How many times each stage of the world's recipe has run.
    #[func]
    fn get_stage_runs(world: Gd<VoxelWorld>) -> PackedInt64Array {
        world.bind().stage_runs().into_iter().map(|runs| runs as i64).collect()
    }

    /// What the editor shows beside the node.
    #[func]
    fn get_warnings(world: Gd<VoxelWorld>) -> PackedStringArray {
        world.bind().warnings()
    }
}
