//! The blocky mesher against a naive one.

mod reference;

use glam::IVec3;
use quarry_mesh::{BlockyMesher, ChunkMesh, Neighborhood, PaddedTypes};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, Cell, CellBox, Chunk, DenseChunk, TypeId, chunk_of, row_index};

fn padded(mut type_at: impl FnMut(IVec3) -> TypeId) -> PaddedTypes {
    let mut cells = PaddedTypes::default();
    let places = CellBox::of_chunk(IVec3::ZERO).grown(1).iter();
    for (cell, place) in cells.0.as_flattened_mut().as_flattened_mut().iter_mut().zip(places) {
        *cell = type_at(place);
    }
    cells
}

/// Boxes of air and of a few types, which have large faces, with some loose cells among them.
fn ruins(seed: u64) -> PaddedTypes {
    let mut random = fastrand::Rng::with_seed(seed);
    let types = [AIR, AIR, 1, 257, 0x8001, TypeId::MAX];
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

/// Meshes at every level, checks all that can be checked, and returns the number of quads.
fn check(cells: &PaddedTypes, meshers: &mut [BlockyMesher], mesh: &mut ChunkMesh) -> usize {
    let expected = reference::naive(cells);
    let mut outputs = meshers.iter_mut().map(|mesher| {
        mesher.mesh(cells, mesh);
        let streams = mesh.surfaces().next().map(|surface| surface.streams().map(<[u8]>::to_vec));
        (streams.unwrap_or_default(), mesh.bounds())
    });
    let first = outputs.next().unwrap();
    assert!(outputs.all(|other| other == first), "the levels differ");

    let (streams, bounds) = first;
    let faces = reference::read([0, 1, 2].map(|i| streams[i].as_slice()));
    assert!(faces == expected, "{} faces differ from the {} expected", faces.len(), expected.len());
    let corners = faces.keys().flat_map(|&(cell, normal)| {
        let (cell, normal) = (IVec3::from(cell), IVec3::from(normal));
        [cell + normal.max(IVec3::ZERO), cell + 1 + normal.min(IVec3::ZERO)]
    });
    if let (Some(min), Some(max)) = (corners.clone().reduce(IVec3::min), corners.reduce(IVec3::max))
    {
        assert_eq!(bounds, CellBox::new(min, max));
    }
    mesh.quads()
}

fn meshers() -> Vec<BlockyMesher> {
    simd::levels().into_iter().map(BlockyMesher::new).collect()
}

fn quads(cells: &PaddedTypes) -> usize {
    check(cells, &mut meshers(), &mut ChunkMesh::default())
}

#[test]
fn it_covers_exactly_the_naive_faces_at_every_level() {
    // One buffer and one set of meshers throughout, so that anything left over would show.
    let (mut meshers, mut mesh) = (meshers(), ChunkMesh::default());
    for seed in 0..24 {
        assert!(check(&ruins(seed), &mut meshers, &mut mesh) > 0);
    }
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
        let mut dense = DenseChunk::filled(Cell::EMPTY);
        for cell in CellBox::of_chunk(chunk).iter() {
            let local = (cell - chunk_of(cell) * 32).as_usizevec3();
            dense.types[row_index(local.y, local.z)][local.x] = scrambled(cell);
        }
        dense.pack()
    })
}

#[test]
fn the_halo_comes_from_the_right_neighbours() {
    let chunks = scrambled_chunks();
    for level in simd::levels() {
        let mut cells = PaddedTypes::default();
        cells.gather(level, &Neighborhood(chunks.each_ref()));
        assert!(cells.0 == padded(scrambled).0);
    }
}

#[test]
fn warm_meshing_allocates_nothing() {
    let (chunks, others) = (scrambled_chunks(), [ruins(1), checkerboard(), ruins(2)]);
    let (mut mesher, mut mesh) = (BlockyMesher::new(Level::new()), ChunkMesh::default());
    let mut gathered = PaddedTypes::default();
    let mut round = || {
        gathered.gather(Level::new(), &Neighborhood(chunks.each_ref()));
        for cells in others.iter().chain([&gathered]) {
            mesher.mesh(cells, &mut mesh);
            assert!(mesh.bytes() > 0);
        }
    };
    assert!(allocation_counter::measure(&mut round).count_total > 0);
    assert_eq!(allocation_counter::measure(&mut round).count_total, 0);
}
