//! Shapes and turned cubes are meshed as a naive reference says, at every SIMD level.

mod reference;

use std::sync::LazyLock;

use glam::{DVec3, IVec3, Quat, Vec2, Vec3};
use quarry_mesh::{BlockyMesher, CubeMesh, MAX_SHAPE_QUADS, MeshView, Neighborhood, PaddedTypes};
use quarry_mesh::{Stride, SurfaceKind, SurfaceView};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, BlockShape, BlockTable, Catalog, Cell, CellBox, Chunk, Kind, Orientation};
use quarry_voxel::{Placed, SHAPE_STEPS, SIDE, SIDES, Transparency, TypeId, TypeInfo};
use quarry_voxel::{cell_in_chunk, nearest_side, shape_boxes};

use reference::{CubeFace, ShapeQuad};

const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };
const STONE: TypeId = 1;
const SLAB: TypeId = 3;
const CROSS: TypeId = 6;
const FENCE: TypeId = 8;
const TYPE_COUNT: TypeId = 13;

static TABLE: LazyLock<BlockTable> = LazyLock::new(|| {
    use BlockShape::*;
    use Transparency::{Blended, Cutout, Opaque};
    // Their sides lie on no line of the masks' tiles.
    let low_box =
        |height| Boxes(shape_boxes(&[[DVec3::ZERO, DVec3::new(1.0, height, 0.7)]]).unwrap());
    let types: [_; TYPE_COUNT as usize] = [
        (Cube, Opaque),
        (Cube, Blended),
        (Slab, Opaque),
        (Stairs, Opaque),
        (Ramp, Opaque),
        (Cross, Cutout),
        (Panel, Opaque),
        (Fence, Opaque),
        (Pane, Blended),
        (Slab, Blended),
        (Panel, Cutout),
        (low_box(0.3), Opaque),
        (low_box(0.34), Opaque),
    ];
    let info = |(id, (shape, transparency)): (TypeId, _)| TypeInfo {
        name: id.to_string(),
        kind: if id == STONE { Kind::Terrain } else { Kind::Construction },
        shape,
        transparency,
        ..Default::default()
    };
    BlockTable::of(&Catalog::new((1..).zip(types).map(info).collect()).unwrap())
});

fn upright(type_id: TypeId) -> Placed {
    Placed { type_id, orientation: Orientation::UPRIGHT }
}

fn gather(block_at: &dyn Fn(IVec3) -> Placed) -> PaddedTypes {
    let chunks = Neighborhood::coordinates(IVec3::ZERO).map(|at| {
        let row = |row: usize| -> [Placed; SIDE] {
            std::array::from_fn(|x| block_at(at * 32 + cell_in_chunk(row * SIDE + x)))
        };
        let mut chunk = Chunk::from_rows(|at| {
            let types = row(at).map(|it| it.type_id);
            (types.map(|it| Cell::full(it).density()), types)
        });
        chunk.set_orientations(|at| row(at).map(|it| it.orientation.index()));
        chunk
    });
    let mut cells = PaddedTypes::default();
    cells.gather(Level::new(), &Neighborhood(chunks.each_ref()));
    cells
}

fn mesh_of(block_at: &dyn Fn(IVec3) -> Placed) -> CubeMesh {
    let mut mesh = CubeMesh::default();
    BlockyMesher::new(Level::new()).mesh(&gather(block_at), &TABLE, WHOLE, &mut mesh);
    mesh
}

/// Returns random blocks around a corner of the chunk, of a few types and orientations so that many meet.
fn scattered(seed: u64) -> impl Fn(IVec3) -> Placed {
    let mut random = fastrand::Rng::with_seed(seed);
    let corner = IVec3::from([0; 3].map(|_| 32 * random.i32(0..2)));
    let types = [0; 4].map(|_| random.u16(0..=TYPE_COUNT));
    let turns = [0, 0, random.u8(..24), random.u8(..24)];
    move |cell| {
        let key = cell.as_i64vec3().dot([73_856_093, 19_349_663, 83_492_791].into());
        let mut random = fastrand::Rng::with_seed(seed ^ key as u64);
        let is_near = (cell - corner).abs().max_element() < 6;
        let type_id = if is_near { random.choice(types).unwrap() } else { AIR };
        let turn =
            if seed.is_multiple_of(3) { random.u8(..24) } else { random.choice(turns).unwrap() };
        Placed { type_id, orientation: Orientation::new(turn * u8::from(type_id != AIR)).unwrap() }
    }
}

/// Returns each quad's corners in steps, and its vertices' COLOR.
fn quads(surface: SurfaceView) -> impl Iterator<Item = ([IVec3; 4], [[u8; 4]; 4])> {
    let stride = surface.streams[1].len() / surface.vertices;
    (0..surface.vertices).step_by(4).map(move |first| {
        let vertices = [0, 1, 2, 3].map(|corner| first + corner);
        let color = |at: usize| *surface.streams[1][at * stride..].first_chunk().unwrap();
        (
            vertices.map(|at| (surface.position(at) * SHAPE_STEPS as f32).as_ivec3()),
            vertices.map(color),
        )
    })
}

fn drawn(mesh: MeshView) -> (Vec<CubeFace>, Vec<ShapeQuad>) {
    let mut cubes = Vec::new();
    let mut shapes = Vec::new();
    for surface in mesh.surfaces() {
        for (corners, [[low, high, _, alpha], ..]) in quads(surface) {
            let type_id = TypeId::from_le_bytes([low, high]);
            let transparency = TABLE.transparency(type_id);
            if surface.kind == SurfaceKind::Shapes(transparency) {
                shapes.push((type_id, corners.map(IVec3::into)));
                continue;
            }
            assert_eq!(surface.kind, SurfaceKind::Cubes(transparency));
            let [a, b, c, _] = corners.map(|it| it / SHAPE_STEPS);
            let normal = (c - a).cross(b - a).signum();
            let cells = CellBox::new(
                a.min(c) - normal.max(IVec3::ZERO),
                a.max(c) - normal.min(IVec3::ZERO),
            );
            let side = nearest_side(normal.as_vec3());
            cubes.extend(cells.iter().map(|cell| (cell.into(), side, type_id, u8::MAX - alpha)));
        }
    }
    cubes.sort_unstable();
    shapes.sort_unstable();
    (cubes, shapes)
}

#[test]
fn exactly_the_faces_that_nothing_covers_are_drawn() {
    let mut meshers = Vec::from_iter(simd::levels().into_iter().map(BlockyMesher::new));
    let mut mesh = CubeMesh::default();
    let mut shape_quads = 0;
    for seed in 0..120 {
        let block_at = scattered(seed);
        let cells = gather(&block_at);
        let own = if seed % 5 == 0 { WHOLE.grown(-2) } else { WHOLE };
        let expected = reference::visible(&block_at, &TABLE, own);
        let outputs = Vec::from_iter(meshers.iter_mut().map(|mesher| {
            mesher.mesh(&cells, &TABLE, own, &mut mesh);
            Vec::from_iter(mesh.view().streams().map(<[u8]>::to_vec))
        }));
        assert!(outputs.iter().all(|it| *it == outputs[0]), "seed {seed}: the levels differ");
        let (cubes, shapes) = drawn(mesh.view());
        assert!(cubes == expected.0, "seed {seed}: the cubes differ");
        assert!(shapes == expected.1, "seed {seed}: the shapes differ");
        let bounds = mesh.view().bounds;
        let is_within = |at: &[i32; 3]| {
            IVec3::from(*at).clamp(bounds.min * 1024, bounds.max * 1024) == (*at).into()
        };
        assert!(shapes.iter().all(|(_, corners)| corners.iter().all(is_within)));
        shape_quads += shapes.len();
    }
    assert!(shape_quads > 20_000);
}

#[test]
fn a_wall_of_slabs_has_no_faces_inside_and_turned_cubes_still_merge() {
    let within = |size: [i32; 3], block: Placed| {
        move |cell| {
            if CellBox::sized(IVec3::ONE, size.into()).contains(cell) {
                block
            } else {
                upright(AIR)
            }
        }
    };
    let triangles = |size, block| mesh_of(&within(size, block)).view().triangles();
    assert_eq!(triangles([5, 1, 5], upright(SLAB)), 2 * (25 + 25 + 20));
    let turned = Placed { type_id: STONE, orientation: Orientation::new(13).unwrap() };
    assert_eq!(triangles([20, 20, 20], turned), 12);
}

/// Decodes a vertex's normal as the engine does.
fn normal_of(surface: SurfaceView, vertex: usize) -> Vec3 {
    let number = |at: usize| {
        f32::from(u16::from_ne_bytes(*surface.streams[0][at..].first_chunk().unwrap())) / 65_535.0
    };
    let at = 8 * surface.vertices + 4 * vertex;
    let flat = Vec2::new(number(at), number(at + 2)) * 2.0 - 1.0;
    let z = 1.0 - flat.abs().element_sum();
    let axis = (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize();
    let angle = (number(8 * vertex + 6) - 0.5) * std::f32::consts::TAU;
    assert!(angle > 0.0, "the frame is mirrored");
    Quat::from_axis_angle(axis, -angle) * Vec3::Z
}

#[test]
fn a_shape_has_its_normals_and_is_shaded_by_the_cubes_around_it() {
    let at = IVec3::new(0, 31, 7);
    for (seed, orientation) in (0..4).flat_map(|seed| Orientation::all().map(move |it| (seed, it)))
    {
        let type_id = SLAB + seed;
        let mut random = fastrand::Rng::with_seed(u64::from(orientation.index()));
        let stones = Vec::from_iter(
            CellBox::sized(at - 1, IVec3::splat(3)).iter().filter(|_| random.u8(..3) == 0),
        );
        let is_stone = |cell: IVec3| cell != at && stones.contains(&cell);
        let block_at = |cell| {
            if cell == at {
                Placed { type_id, orientation }
            } else {
                upright(is_stone(cell).into())
            }
        };
        let mesh = mesh_of(&block_at);
        let surface =
            mesh.view().surfaces().find(|it| matches!(it.kind, SurfaceKind::Shapes(_))).unwrap();
        for (number, (corners, colors)) in quads(surface).enumerate() {
            let points = corners.map(|it| it.as_dvec3() / 1024.0 - at.as_dvec3());
            let [a, b, c, _] = points;
            let flat = (c - a).cross(b - a).normalize().as_vec3();
            let normal = if type_id == CROSS {
                orientation.rotation().apply(IVec3::Y).as_vec3()
            } else {
                flat
            };
            assert!(normal_of(surface, 4 * number).distance(normal) < 1e-3);
            let side = SIDES[nearest_side(normal)];
            let is_on_side = points.iter().all(|it| (it - 0.5).dot(side.into()) == 0.5);
            let front = if is_on_side { at + side } else { at };
            for (point, color) in points.into_iter().zip(colors) {
                assert!(
                    (f64::from(color[2]) - reference::light(&is_stone, front, side, point)).abs()
                        < 8.0
                );
            }
        }
    }
}

#[test]
fn a_coarse_chunk_keeps_its_shapes_and_drops_its_plants() {
    let block_at = |cell: IVec3| match (cell.y, cell.z) {
        (..8, _) => upright(STONE),
        (8, 4) => upright(SLAB),
        (8, 9) => upright(FENCE),
        (8, 20) => upright(CROSS),
        _ => upright(AIR),
    };
    let (_, mut expected) = drawn(mesh_of(&block_at).view());
    expected.retain(|(type_id, _)| *type_id != CROSS);
    for stride in [Stride::Two, Stride::Four] {
        let mut cells = gather(&block_at);
        let mut mesh = CubeMesh::default();
        cells.take_out(Level::new(), quarry_voxel::LodClass::Detail, &TABLE);
        BlockyMesher::new(Level::new()).mesh_at(stride, &cells, &TABLE, WHOLE, None, &mut mesh);
        assert!(drawn(mesh.view()).1 == expected);
    }
}

#[test]
fn a_chunk_that_is_full_of_detailed_shapes_stays_within_its_budget() {
    let mesh = mesh_of(&|_| upright(FENCE));
    let surface = mesh.view().surfaces().next().unwrap();
    assert!((6 * 32_768..=MAX_SHAPE_QUADS).contains(&(surface.vertices / 4)));
    assert_eq!(surface.indices().last().unwrap()[2], surface.vertices - 1);
}

#[test]
fn a_warm_mesher_allocates_nothing() {
    let inputs = [1, 2, 3, 4].map(|seed| gather(&scattered(seed)));
    let mut mesher = BlockyMesher::new(Level::new());
    let mut mesh = CubeMesh::default();
    let mut run = || inputs.iter().for_each(|cells| mesher.mesh(cells, &TABLE, WHOLE, &mut mesh));
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}
