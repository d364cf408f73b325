//! `cargo xtask bench blocky`: the blocky mesher beside its peers, on chunks of the default recipe
//! that hold both air and ground. The last line is the report, as JSON.

#[path = "../contest/mod.rs"]
mod contest;
mod peers;
#[path = "../../tests/reference/mod.rs"]
mod reference;

use std::hint::black_box;

use contest::{Side, Terrain, WHOLE};
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{BlockTable, Catalog};

fn ours<'a>(
    name: &str,
    level: Level,
    gathers: bool,
    table: &'a BlockTable,
) -> Side<'a, PaddedTypes> {
    let (mut mesher, mut mesh) = (BlockyMesher::new(level), CubeMesh::default());
    Side::new(name, move |chunks, cells: &mut PaddedTypes| {
        if gathers {
            cells.gather(level, chunks);
        }
        mesher.mesh(cells, table, WHOLE, &mut mesh);
        black_box(mesh.view()).triangles() / 2
    })
}

fn main() {
    let level = Level::new();
    // The peers take every type as opaque, so we do too, but for one row.
    let (opaque, leafy) = (BlockTable::default(), BlockTable::of(&Catalog::default()));
    let terrain = Terrain::generate(level);
    let inputs = terrain.inputs();

    let (mut bgm, mut block_mesh) = (peers::Bgm::new(), peers::BlockMesh::new());
    let mut binary = peers::BinaryGreedy::new(level);
    let (mut mesher, mut mesh) = (BlockyMesher::new(level), CubeMesh::default());
    let mut cells = PaddedTypes::default();
    for chunks in &inputs {
        cells.gather(level, chunks);
        let expected = reference::naive(&cells, WHOLE, |_| false);
        mesher.mesh(&cells, &opaque, WHOLE, &mut mesh);
        _ = (bgm.mesh(&cells), block_mesh.mesh(&cells), binary.mesh(&cells));
        let own = mesh.view().surfaces().next().map(|surface| surface.streams).unwrap_or_default();
        assert!(reference::read(own) == expected, "our faces are wrong");
        assert!(reference::read(bgm.streams()) == expected, "the peer's faces are wrong");
        assert_eq!([block_mesh.area(), binary.area()], [expected.len(); 2]);
    }

    let mut sides = vec![
        ours("quarry", level, false, &opaque),
        Side::new("block-mesh-bgm, with AO and vertex bytes", |_, cells| {
            let quads = bgm.mesh(cells);
            black_box(bgm.streams());
            quads
        }),
        ours("quarry, with the halo gather", level, true, &opaque),
        ours("quarry, with see-through leaves", level, false, &leafy),
        Side::new("binary-greedy-meshing, quads only, no AO", |_, cells| binary.mesh(cells)),
        Side::new("block-mesh, quads only, no AO", |_, cells| block_mesh.mesh(cells)),
    ];
    for lower in simd::levels().into_iter().skip(1) {
        sides.push(ours(&format!("quarry, held to {}", simd::name(lower)), lower, false, &opaque));
    }
    let gather = |cells: &mut PaddedTypes, chunks: &Neighborhood| cells.gather(level, chunks);
    println!("{}", contest::hold(("blocky", "quads"), &mut sides, &inputs, &mut cells, gather));
}
