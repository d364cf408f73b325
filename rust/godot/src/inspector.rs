//! `QuarryInspector`: access to internal state, for the project's own tests and measurements.

use std::cell::RefCell;
use std::time::Instant;

use glam::IVec3;
use godot::classes::{Mesh, ProjectSettings};
use godot::prelude::*;
use quarry_mesh::far::TileKey;
use quarry_mesh::{BlockyMesher, CubeMesh, PaddedTypes};
use quarry_terrain::Generator;
use quarry_voxel::{BlockTable, CellBox, TypeId, simd};
use quarry_world::{Layer, Staged, Visibility};

use crate::convert::ToEngine;
use crate::flock::{BoidFlock, bird};
use crate::model::{VoxelModel, greedy_mesh};
use crate::render::{PackedMesh, with_shader};
use crate::rid;
use crate::volume::{self, VoxelVolume};
use crate::world::VoxelWorld;

pub const CLASS: &str = "QuarryInspector";

/// Returns whether the class is exposed to scripts. Only this project's own settings turn that on.
pub fn is_wanted() -> bool {
    let settings = ProjectSettings::singleton();
    let name = "quarry/expose_inspector";
    settings.has_setting(name) && settings.get_setting_with_override(name).booleanize()
}

fn inspect<T: Default>(world: &Gd<VoxelWorld>, read: impl FnOnce(&mut VoxelWorld) -> T) -> T {
    VoxelWorld::with(world.instance_id(), read).unwrap_or_default()
}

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
        quarry_jobs::Pool::shared().workers() as i64
    }

    /// The first cell of each chunk that has cubes, with the RID of their mesh.
    #[func]
    fn get_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        inspect(&world, |it| it.renderer().meshes(Layer::Cubes))
    }

    /// The first cell of each chunk that has smooth ground, with the RID of that mesh.
    #[func]
    fn get_ground_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        inspect(&world, |it| it.renderer().meshes(Layer::Ground))
    }

    /// The RID of each drawn far tile's mesh. A key has the tile's corner in x and z, and its level
    /// in y.
    #[func]
    fn get_far_meshes(world: Gd<VoxelWorld>) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for (key, mesh) in inspect(&world, |it| it.renderer().tiles()) {
            meshes.set(Vector3i::new(key.corner().x, key.level.into(), key.corner().z), mesh);
        }
        meshes
    }

    /// The RID of each MultiMesh that a world has for one of its `VoxelFoliage` children, with the cell at its origin.
    #[func]
    fn get_multimeshes(world: Gd<VoxelWorld>, foliage: Gd<Node>) -> VarDictionary {
        inspect(&world, |it| it.foliage.multimeshes(foliage.instance_id()))
    }

    /// A hash of where the world's meshes are, and of their bytes as the engine holds them.
    #[func]
    fn hash_meshes(world: Gd<VoxelWorld>) -> i64 {
        inspect(&world, |it| it.renderer().hash()) as i64
    }

    /// How many of the world's near meshes are shown, are shown with no shadows, only cast shadows, and are hidden.
    #[func]
    fn count_by_visibility(world: Gd<VoxelWorld>) -> PackedInt64Array {
        let all = [
            Visibility::Shown,
            Visibility::Shadowless,
            Visibility::ShadowsOnly,
            Visibility::Hidden,
        ];
        inspect(&world, |it| all.map(|visibility| it.renderer().count(visibility) as i64)).into()
    }

    /// The bodies that the world has in the physics server.
    #[func]
    fn count_bodies(world: Gd<VoxelWorld>) -> i64 {
        inspect(&world, |it| it.colliders().bodies()) as i64
    }

    /// Whether the world's meshes are in a scenario, and visible.
    #[func]
    fn is_drawn(world: Gd<VoxelWorld>) -> bool {
        inspect(&world, |it| it.renderer().is_drawn())
    }

    /// How many times each stage of the world's recipe has run.
    #[func]
    fn get_stage_runs(world: Gd<VoxelWorld>) -> PackedInt64Array {
        let runs = inspect(&world, |it| it.generator().map(Generator::stage_runs));
        runs.into_iter().flatten().map(|runs| runs as i64).collect()
    }

    /// Makes a square of whole columns of a world's chunks, on this thread. Returns the
    /// microseconds for each column.
    #[func]
    fn time_columns(world: Gd<VoxelWorld>, side: i32) -> f64 {
        let Some(generator) = inspect(&world, |it| it.generator().map(Generator::sweep)) else {
            return f64::NAN;
        };
        let layers = generator.bounds().chunks();
        let start = Instant::now();
        for column in CellBox::sized(IVec3::splat(-side / 2), IVec3::new(side, 1, side)).iter() {
            for y in layers.min.y..layers.max.y {
                std::hint::black_box(generator.chunk(column.with_y(y)));
            }
        }
        start.elapsed().as_secs_f64() * 1e6 / f64::from(side * side)
    }

    /// How many pixels each vertex is off, in the sampled far tile of some level over a cell.
    #[func]
    fn measure_sampling(world: Gd<VoxelWorld>, cell: Vector2i, level: u8) -> PackedFloat64Array {
        let key = TileKey::over(glam::IVec2::new(cell.x, cell.y), level);
        let errors =
            inspect(&world, |it| it.open_map().map(|map| quarry_world::sampling_errors(key, map)));
        errors.into_iter().flatten().collect()
    }

    /// The RID of a flock's MultiMesh, once it has been in a tree.
    #[func]
    fn get_multimesh(flock: Gd<BoidFlock>) -> Rid {
        flock.bind().drawn().map_or(Rid::Invalid, |(multimesh, _)| multimesh)
    }

    /// The transform buffer that was last submitted to a flock's MultiMesh.
    #[func]
    fn get_transforms(flock: Gd<BoidFlock>) -> PackedFloat32Array {
        flock.bind().drawn().map(|(_, buffer)| buffer.clone()).unwrap_or_default()
    }

    /// The built-in bird, whose material has a `clock` in seconds.
    #[func]
    fn create_bird() -> Option<Gd<Mesh>> {
        bird::mesh(&with_shader("bird"))
    }

    /// `bytes` of all volumes' texture that are in use, and `uploaded_bytes` since it was made.
    #[func]
    fn get_atlas_stats() -> VarDictionary {
        let (bytes, uploaded) = volume::atlas_stats();
        vdict! { "bytes" => bytes as i64, "uploaded_bytes" => uploaded as i64 }
    }

    /// A volume's configuration warnings.
    #[func]
    fn get_volume_warnings(volume: Gd<VoxelVolume>) -> PackedStringArray {
        volume.bind().warnings()
    }

    /// A model as the importer's mesh.
    #[func]
    fn create_mesh(model: Gd<VoxelModel>, voxel_size: f64) -> Option<Gd<Mesh>> {
        let model = model.bind();
        greedy_mesh(model.cells(), model.palette(), voxel_size).ok().map(Gd::upcast)
    }

    /// Meshes a chunk of opaque cubes from its types with a ring of one cell, in the order of
    /// [method VoxelWorld.get_voxels]. Gives the `usec` from those to the engine's arrays, and each quad's four
    /// `corners` with their `colors`.
    #[func]
    fn mesh_cubes(types: PackedInt32Array) -> VarDictionary {
        thread_local!(static SCRATCH: RefCell<(BlockyMesher, PaddedTypes, CubeMesh)> = {
            RefCell::new((BlockyMesher::new(simd::Level::new()), Default::default(), Default::default()))
        });
        SCRATCH.with_borrow_mut(|(mesher, cells, mesh)| {
            let own = cells.ids.as_flattened_mut().as_flattened_mut();
            own.iter_mut().zip(types.as_slice()).for_each(|(cell, &id)| *cell = id as TypeId);
            let start = Instant::now();
            mesher.mesh(cells, &BlockTable::default(), CellBox::of_chunk(IVec3::ZERO), mesh);
            let _staged = PackedMesh::stage(mesh.view());
            let time = start.elapsed();
            let mut corners = PackedVector3Array::new();
            let mut colors = PackedByteArray::new();
            for surface in mesh.view().surfaces() {
                corners.extend((0..surface.vertices).map(|at| surface.position(at).as_dvec3().to_engine()));
                colors.extend(surface.streams[1].iter().copied());
            }
            vdict! { "usec" => time.as_secs_f64() * 1e6, "corners" => &corners, "colors" => &colors }
        })
    }

    /// A world's configuration warnings.
    #[func]
    fn get_warnings(world: Gd<VoxelWorld>) -> PackedStringArray {
        inspect(&world, |it| it.warnings())
    }
}
