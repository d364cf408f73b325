//! Whole chunks of ground.

use std::cmp::Reverse;

use glam::{IVec3, Vec3};
use quarry_mesh::{
    CORNERS, Field, GroundMesh, Neighborhood, Sample, SmoothMesher, cubes_reading, march,
};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{BlockTable, Catalog, Cell, CellBox, Chunk, TypeId};

use crate::scene::*;

/// The cells around the corner where eight chunks meet.
const PATCH: CellBox = CellBox { min: IVec3::splat(-6), max: IVec3::splat(6) };

fn sorted(mut triangles: Vec<Triangle>) -> Vec<Triangle> {
    triangles.sort_unstable();
    triangles
}

#[test]
fn in_random_fields_each_side_has_one_triangle_either_way() {
    let mut centers = 0;
    for seed in 0..30 {
        let triangles = meshed(&noise(seed, PATCH), PATCH, IVec3::ZERO, ENDLESS);
        let sides = sides(&triangles);
        assert!(sides.iter().all(|(&[a, b], &count)| count == 1 && sides[&[b, a]] == 1));
        assert!(triangles.iter().all(|triangle| facing(triangle) != Vec3::ZERO));
        assert!(triangles.iter().flatten().all(|vertex| vertex.normal().is_normalized()));
        let is_inside = |vertex: &&Vertex| vertex.steps.iter().all(|s| s.rem_euclid(1024) != 512);
        centers += triangles.iter().flatten().filter(is_inside).count();
    }
    assert!(centers > 0, "no case needed a centre");
}

#[test]
fn where_the_chunks_fall_changes_no_bit() {
    for seed in 0..12 {
        let scene = noise(seed, PATCH);
        let whole = sorted(meshed(&scene, PATCH, IVec3::splat(-16), ENDLESS));
        for offset in [IVec3::ZERO, IVec3::new(1, -3, 5)] {
            assert!(sorted(meshed(&scene, PATCH, offset, ENDLESS)) == whole);
        }
    }
}

/// Returns the types of the corners that touch air: the commonest first, and then by id.
fn top_types(samples: [Sample; 8]) -> [TypeId; 4] {
    let touches_air = |at: &usize| [1, 2, 4].iter().any(|step| !samples[at ^ step].is_solid());
    let exposed: Vec<_> = (0..8).filter(touches_air).map(|at| samples[at].ground).collect();
    let mut types: Vec<_> = exposed.iter().copied().filter(|&id| id != 0).collect();
    types.sort_by_key(|id| (Reverse(exposed.iter().filter(|other| *other == id).count()), *id));
    types.dedup();
    std::array::from_fn(|at| types.get(at).copied().unwrap_or(0))
}

#[test]
fn the_mesher_agrees_with_marching_each_cube_alone() {
    for seed in 0..12 {
        let scene = noise(seed, PATCH);
        let mut ours = meshed(&scene, PATCH, IVec3::ZERO, ENDLESS);
        ours.sort_by_key(|triangle| triangle.map(|vertex| vertex.steps));
        let fall = |cell: IVec3| {
            let density = |cell| f32::from(scene(cell).density);
            Vec3::from(IVec3::AXES.map(|axis| density(cell - axis) - density(cell + axis)))
        };
        let mut count = 0;
        for cube in PATCH.grown(1).iter() {
            let samples = CORNERS.map(|corner| scene(cube + corner));
            for points in march(samples).triangles() {
                let steps = points.map(|point| (cube * 1024 + 512 + point.steps).to_array());
                let at = ours.binary_search_by_key(&steps, |it| it.map(|vertex| vertex.steps));
                count += 1;
                for (point, vertex) in points.iter().zip(ours[at.unwrap()]) {
                    assert_eq!(vertex.types, top_types(samples));
                    let total: u32 = vertex.weights.map(u32::from).iter().sum();
                    assert!((244..=255).contains(&total));
                    let Some([corner, axis]) = point.edge.map(|(a, b)| [a, b].map(usize::from))
                    else {
                        continue;
                    };
                    let ends = [0, 1].map(|end| cube + CORNERS[corner] + IVec3::AXES[axis] * end);
                    let own = scene(ends[0]).ground.max(scene(ends[1]).ground);
                    let slot = vertex.types.iter().position(|&id| id == own).unwrap_or(0);
                    assert_eq!(vertex.weights[slot], 255);
                    let normal = fall(ends[0]).lerp(fall(ends[1]), point.position()[axis]);
                    let error = vertex.normal().distance(normal.normalize_or_zero());
                    assert!(normal.length() < 1.0 || error < 0.002, "{normal} is off by {error}");
                }
            }
        }
        assert_eq!(count, ours.len());
    }
}

#[test]
fn a_ball_with_whole_numbers_is_round_and_faces_out() {
    for center in [Vec3::ZERO, Vec3::splat(0.5)] {
        let ball = shape(|point| 5.0 - point.distance(center));
        let triangles = meshed(&ball, PATCH, IVec3::ZERO, ENDLESS);
        for triangle in &triangles {
            let outwards = triangle[0].position() - center;
            assert!((outwards.length() - 5.0).abs() < 0.04 && facing(triangle).dot(outwards) > 0.0);
            assert!(triangle[0].normal().dot(outwards.normalize()) > 0.999);
        }
        let area: f32 = triangles.iter().map(|triangle| facing(triangle).length() / 2.0).sum();
        assert!((area / (100.0 * std::f32::consts::PI) - 1.0).abs() < 0.02);
    }
}

#[test]
fn ground_on_a_plane_of_the_grid_is_where_cubes_would_put_it() {
    for normal in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|it| it.as_vec3()) {
        for height in [2.0, 2.5] {
            let plane = shape(|point| height - point.dot(normal));
            let triangles = meshed(&plane, PATCH, IVec3::ZERO, ENDLESS);
            assert_eq!(triangles.len(), 2 * 14 * 14);
            for vertex in triangles.iter().flatten() {
                assert!((vertex.position().dot(normal) - height).abs() <= 1.0 / 128.0);
                assert!(vertex.normal().distance(normal) < 1e-3);
            }
        }
    }
}

fn checkerboard(cell: IVec3) -> Sample {
    ground((cell.element_sum() & 1) as u8 * 255, 1 + (cell.x & 2) as TypeId)
}

#[test]
fn with_no_gradient_a_normal_follows_its_edge() {
    let chunk = CellBox::of_chunk(IVec3::ZERO);
    let mut mesher = SmoothMesher::new(Level::new());
    let mut mesh = GroundMesh::default();
    mesher.mesh(&field(&checkerboard, IVec3::ZERO), chunk, ENDLESS, &mut mesh);
    assert!(mesh.view().surfaces().all(|surface| surface.vertices > 65_536));
    let triangles = read(&mesh, IVec3::ZERO);
    assert_eq!(triangles.len(), 4 * 32 * 32 * 32);
    for vertex in triangles.iter().flatten() {
        let ahead = (vertex.position() + vertex.normal() / 2.0).floor().as_ivec3();
        assert!(!checkerboard(ahead).is_solid() && vertex.normal().abs().max_element() > 0.999);
    }
}

#[test]
fn the_ground_ends_at_the_sides_of_the_world_and_has_no_wall_there() {
    let slope = shape(|point| (1.0 + point.x / 8.0 - point.y) * 0.99);
    for (min, max) in [(0, 32), (-5, 7), (-32, 1), (31, 33)] {
        let world = CellBox::new(IVec3::new(min, -40, min), IVec3::new(max, 40, max));
        let cut = |cell| if world.contains(cell) { slope(cell) } else { EMPTY };
        let cells = CellBox::new(world.min.with_y(-8), world.max.with_y(8));
        let triangles = meshed(&cut, cells, IVec3::ZERO, world);
        assert!(triangles.iter().all(|triangle| facing(triangle).normalize().y > 0.95));
        let covered: f32 = triangles.iter().map(|triangle| facing(triangle).y / 2.0).sum();
        assert!((covered - ((max - min) as f32).powi(2)).abs() < 0.01, "{covered}");
    }
}

#[test]
fn a_cell_changes_only_the_cubes_that_read_it() {
    let scene = noise(4, PATCH);
    let cell = IVec3::ZERO;
    let changed = |at| if at == cell { ground(!scene(at).density, 5) } else { scene(at) };
    let before = field(&scene, PATCH.min);
    let after = field(&changed, PATCH.min);
    let mut mesher = SmoothMesher::new(Level::new());
    let mut mesh = GroundMesh::default();
    let differing = PATCH.iter().map(|cube| CellBox::sized(cube, IVec3::ONE)).filter(|cube| {
        let [before, after] = [&before, &after].map(|field| {
            mesher.mesh(
                field,
                CellBox::sized(cube.min - PATCH.min, IVec3::ONE),
                ENDLESS,
                &mut mesh,
            );
            read(&mesh, PATCH.min)
        });
        before != after
    });
    assert_eq!(
        differing.reduce(CellBox::union),
        Some(cubes_reading(CellBox::sized(cell, IVec3::ONE)))
    );
}

fn scrambled(cell: IVec3) -> Cell {
    let bits = cell.dot(IVec3::new(7, 1009, 131)).wrapping_mul(cell.x + 99) as u32;
    Cell::new((bits / 7) as u8, (bits % 12 + bits % 5 / 4 * 300) as TypeId)
}

fn scrambled_chunks() -> [Chunk; 27] {
    Neighborhood::coordinates(IVec3::ZERO).map(|chunk| {
        Chunk::from_rows(|row| {
            let first = chunk * 32 + IVec3::new(0, row as i32 / 32, row as i32 % 32);
            let cells: [_; 32] = std::array::from_fn(|x| scrambled(first + IVec3::X * x as i32));
            (cells.map(Cell::density), cells.map(Cell::type_id))
        })
    })
}

#[test]
fn every_level_gathers_and_meshes_alike_and_allocates_nothing_once_warm() {
    let chunks = scrambled_chunks();
    let catalog = Catalog::default();
    let chunks = Neighborhood(chunks.each_ref());
    let table = BlockTable::of(&catalog);
    let whole = CellBox::of_chunk(IVec3::ZERO);
    let mut outputs = Vec::new();
    for level in simd::levels() {
        let mut field = Field::default();
        let mut mesher = SmoothMesher::new(level);
        let mut mesh = GroundMesh::default();
        let mut round = || {
            assert!(field.gather(level, &chunks, &table));
            mesher.mesh(&field, whole, ENDLESS, &mut mesh);
        };
        assert!(allocation_counter::measure(&mut round).count_total > 0);
        assert_eq!(allocation_counter::measure(&mut round).count_total, 0);
        for (at, cell) in whole.grown(2).iter().map(|at| (at, scrambled(at))) {
            assert_eq!(field.get(at), Sample::of(cell, catalog.form(cell.type_id())));
        }
        outputs.push(Vec::from_iter(mesh.view().streams().map(<[u8]>::to_vec)));
    }
    assert!(outputs.iter().all(|output| *output == outputs[0] && !output.is_empty()));
}
