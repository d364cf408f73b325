//! The blocky mesher against a naive one.

mod reference;

use std::sync::LazyLock;

use glam::IVec3;
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes, SurfaceKind};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, BlockTable, Catalog, CellBox, Chunk, Transparency, TypeId, TypeInfo};

fn padded(mut type_at: impl FnMut(IVec3) -> TypeId) -> PaddedTypes {
    let mut cells = PaddedTypes::default();
    let positions = CellBox::of_chunk(IVec3::ZERO).grown(1).iter();
    for (cell, position) in
        cells.ids.as_flattened_mut().as_flattened_mut().iter_mut().zip(positions)
    {
        *cell = type_at(position);
    }
    cells
}

const OPAQUE: &[TypeId] = &[AIR, AIR, 1, 513, 0x8001, TypeId::MAX];
const MIXED: &[TypeId] = &[AIR, AIR, 1, 3, 4, 5, 257, 300];

/// Returns boxes of air and of a few types, which have large faces, with loose cells among them.
fn ruins(seed: u64, types: &[TypeId]) -> PaddedTypes {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut any_box = |_| {
        let [from, size] =
            [-8..32, 1..36].map(|range| IVec3::from([(); 3].map(|()| random.i32(range.clone()))));
        (CellBox::sized(from, size), types[random.usize(..types.len())])
    };
    let boxes: Vec<_> = (0..5 + seed * 4).map(&mut any_box).collect();
    let loose = [0, 2, 30, 700][seed as usize % 4];
    padded(|cell| match boxes.iter().find(|(cells, _)| cells.contains(cell)) {
        _ if random.u32(..1000) < loose => types[random.usize(..types.len())],
        Some(&(_, type_id)) => type_id,
        None => AIR,
    })
}

fn checkerboard() -> PaddedTypes {
    padded(|cell| (cell.element_sum() & 1) as TypeId)
}

const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };

/// Returns a type's transparency: 3 and 300 are cutouts, 4 and 5 are blended, and the rest are opaque.
fn transparency(type_id: TypeId) -> Transparency {
    match type_id {
        3 | 300 => Transparency::Cutout,
        4 | 5 => Transparency::Blended,
        _ => Transparency::Opaque,
    }
}

static TABLE: LazyLock<BlockTable> = LazyLock::new(|| {
    let info = |id: TypeId| TypeInfo {
        name: id.to_string(),
        transparency: transparency(id),
        ..Default::default()
    };
    BlockTable::of(&Catalog::new((1..=400).map(info).collect()).unwrap())
});

/// Meshes at every level, checks all that can be checked, and returns the number of quads.
fn check(
    cells: &PaddedTypes,
    own: CellBox,
    meshers: &mut [BlockyMesher],
    mesh: &mut CubeMesh,
) -> usize {
    let expected = reference::naive(cells, own, |id| transparency(id) != Transparency::Opaque);
    let mut outputs = meshers.iter_mut().map(|mesher| {
        mesher.mesh(cells, &TABLE, own, mesh);
        let surfaces = mesh.view().surfaces().map(|s| (s.kind, s.streams.map(<[u8]>::to_vec)));
        (surfaces.collect::<Vec<_>>(), mesh.view().bounds)
    });
    let first = outputs.next().unwrap();
    assert!(outputs.all(|other| other == first), "the levels differ");

    let (surfaces, bounds) = first;
    let mut faces = reference::Faces::new();
    for (kind, streams) in surfaces {
        let own = reference::read([0, 1, 2].map(|i| streams[i].as_slice()));
        assert!(
            own.values().all(|&(type_id, _)| SurfaceKind::Cubes(transparency(type_id)) == kind)
        );
        faces.extend(own);
    }
    assert!(faces == expected, "{} faces differ from the {} expected", faces.len(), expected.len());
    let corners = faces.keys().flat_map(|&(cell, normal)| {
        let cell = IVec3::from(cell);
        let normal = IVec3::from(normal);
        [cell + normal.max(IVec3::ZERO), cell + 1 + normal.min(IVec3::ZERO)]
    });
    if let (Some(min), Some(max)) = (corners.clone().reduce(IVec3::min), corners.reduce(IVec3::max))
    {
        assert_eq!(bounds, CellBox::new(min, max));
    }
    mesh.view().triangles() / 2
}

fn meshers() -> Vec<BlockyMesher> {
    simd::levels().into_iter().map(BlockyMesher::new).collect()
}

fn quads(cells: &PaddedTypes) -> usize {
    check(cells, WHOLE, &mut meshers(), &mut CubeMesh::default())
}

#[test]
fn the_mesh_covers_exactly_the_naive_faces_at_every_level() {
    // One buffer and one set of meshers throughout, so that anything left over would show.
    let mut meshers = meshers();
    let mut mesh = CubeMesh::default();
    for seed in 0..24 {
        assert!(check(&ruins(seed, OPAQUE), WHOLE, &mut meshers, &mut mesh) > 0);
        assert!(check(&ruins(seed, MIXED), WHOLE, &mut meshers, &mut mesh) > 0);
    }
}

#[test]
fn glass_hides_only_its_own_type() {
    let pair = |a, b| quads(&padded(|cell| if cell.y < 7 { a } else { b }));
    assert_eq!([pair(4, 4), pair(4, AIR), pair(4, 1), pair(4, 5), pair(4, 3)], [0, 1, 1, 2, 2]);
    assert_eq!(quads(&padded(|cell| 4 + (cell.element_sum() & 1) as TypeId)), 6 * 32 * 32 * 32);
}

#[test]
fn the_sides_of_a_world_have_no_faces() {
    let world = CellBox::new(IVec3::new(5, -99, -99), IVec3::new(99, 99, 21));
    for seed in 0..8 {
        let mut cells = ruins(seed, MIXED);
        cells.extend_sides(world);
        check(&cells, world.intersection(WHOLE), &mut meshers(), &mut CubeMesh::default());
    }
    let mut cells = padded(|cell| (cell.y < 7 && world.contains(cell)).into());
    cells.extend_sides(world);
    let mut mesh = CubeMesh::default();
    assert_eq!(check(&cells, world.intersection(WHOLE), &mut meshers(), &mut mesh), 1);
    assert_eq!(mesh.view().bounds, CellBox::new(IVec3::new(5, 7, 0), IVec3::new(32, 7, 21)));
}

#[test]
fn plain_shapes_take_the_fewest_quads() {
    let own = CellBox::of_chunk(IVec3::ZERO);
    assert_eq!(quads(&padded(|_| AIR)), 0);
    assert_eq!(quads(&padded(|_| 1)), 0);
    assert_eq!(quads(&padded(|cell| own.contains(cell).into())), 6);
    assert_eq!(quads(&padded(|cell| (cell.y < 7).into())), 1);
    assert_eq!(
        quads(&padded(|cell| if cell.y < 7 { 1 + TypeId::from(cell.x < 9) } else { AIR })),
        2
    );
    // The floor and the wall each have a strip of shade along the corner.
    assert_eq!(quads(&padded(|cell| (cell.y < 7 || cell.z < 3).into())), 4);
}

#[test]
fn a_neighbours_faces_are_never_drawn() {
    let own = CellBox::of_chunk(IVec3::ZERO);
    assert_eq!(quads(&padded(|cell| (!own.contains(cell)).into())), 0);
}

#[test]
fn a_checkerboard_meshes_with_32_bit_indices() {
    assert_eq!(quads(&checkerboard()), 98_304);
}

#[test]
fn indices_widen_just_past_65536_vertices() {
    assert_eq!(quarry_mesh::quad_indices(16_384).len(), 16_384 * 6 * 2);
    assert_eq!(quarry_mesh::quad_indices(16_385).len(), 16_385 * 6 * 4);
}

fn scrambled(cell: IVec3) -> TypeId {
    (cell.dot(IVec3::new(7, 1009, 131)) * cell.x % 600).max(0) as TypeId
}

fn scrambled_chunks() -> [Chunk; 27] {
    Neighborhood::coordinates(IVec3::ZERO).map(|chunk| {
        Chunk::from_rows(|row| {
            let first = chunk * 32 + IVec3::new(0, row as i32 / 32, row as i32 % 32);
            let types = std::array::from_fn(|x| scrambled(first + IVec3::X * x as i32));
            (types.map(|type_id| if type_id == AIR { 0 } else { 255 }), types)
        })
    })
}

#[test]
fn the_halo_comes_from_the_right_neighbours() {
    let chunks = scrambled_chunks();
    for level in simd::levels() {
        let mut cells = PaddedTypes::default();
        cells.gather(level, &Neighborhood(chunks.each_ref()));
        assert!(cells.ids == padded(scrambled).ids);
    }
}

#[test]
fn warm_meshing_allocates_nothing() {
    let chunks = scrambled_chunks();
    let others = [ruins(1, OPAQUE), checkerboard(), ruins(2, MIXED)];
    let mut mesher = BlockyMesher::new(Level::new());
    let mut mesh = CubeMesh::default();
    let mut gathered = PaddedTypes::default();
    let mut round = || {
        gathered.gather(Level::new(), &Neighborhood(chunks.each_ref()));
        for cells in others.iter().chain([&gathered]) {
            mesher.mesh(cells, &TABLE, WHOLE, &mut mesh);
            assert!(mesh.view().bytes() > 0);
        }
    };
    assert!(allocation_counter::measure(&mut round).count_total > 0);
    assert_eq!(allocation_counter::measure(&mut round).count_total, 0);
}
