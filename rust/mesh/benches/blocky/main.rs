//! `cargo xtask bench blocky`: the blocky mesher beside its peers, on chunks of the default recipe
//! that hold both air and ground. The last line is the report, as JSON.

#[path = "../contest/mod.rs"]
mod contest;
mod peers;
#[path = "../../tests/reference/mod.rs"]
mod reference;

use std::hint::black_box;

use contest::catalogs::{self, Shuffled};
use contest::{Benchmark, Side, Terrain, WHOLE};
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{BlockTable, Catalog, TypeId};

/// Whether a row's time includes gathering the chunk and its halo.
#[derive(Clone, Copy, PartialEq)]
enum Gather {
    Timed,
    Untimed,
}

fn quarry<'a>(
    name: &str,
    level: Level,
    gather: Gather,
    table: &'a BlockTable,
) -> Side<'a, PaddedTypes> {
    let mut mesher = BlockyMesher::new(level);
    let mut mesh = CubeMesh::default();
    let mut side = Side::new(name, move |chunks, cells: &mut PaddedTypes| {
        if gather == Gather::Timed {
            cells.gather(level, chunks);
        }
        mesher.mesh(cells, table, WHOLE, &mut mesh);
        black_box(mesh.view()).triangles() / 2
    });
    side.is_cold = gather == Gather::Timed;
    side
}

fn main() {
    let level = Level::new();
    // The peers take every type as opaque, so Quarry does too, except in the rows about catalogs.
    let opaque = BlockTable::default();
    let default = BlockTable::of(&Catalog::default());
    let appended = catalogs::with_blended_type();
    let shuffled = Shuffled::among(TypeId::MAX.into());
    let terrain = Terrain::generate(level);
    let inputs = terrain.inputs();
    let shuffled_terrain = terrain.retyped(&shuffled.new_ids);
    let shuffled_inputs = shuffled_terrain.inputs();

    let mut bgm = peers::Bgm::new();
    let mut block_mesh = peers::BlockMesh::new();
    let mut binary = peers::BinaryGreedy::new(level);
    let mut mesher = BlockyMesher::new(level);
    let mut mesh = CubeMesh::default();
    let mut cells = PaddedTypes::default();
    for chunks in &inputs {
        cells.gather(level, chunks);
        let expected = reference::naive(&cells, WHOLE, |_| false);
        mesher.mesh(&cells, &opaque, WHOLE, &mut mesh);
        bgm.mesh(&cells);
        block_mesh.mesh(&cells);
        binary.mesh(&cells);
        let own = mesh.view().surfaces().next().map(|surface| surface.streams).unwrap_or_default();
        assert!(reference::read(own) == expected, "Quarry's faces are wrong");
        assert!(reference::read(bgm.streams()) == expected, "the peer's faces are wrong");
        assert_eq!([block_mesh.area(), binary.area()], [expected.len(); 2]);
    }

    let mut shuffled_side = quarry(
        "quarry, leaves, ids shuffled among 65,535",
        level,
        Gather::Untimed,
        &shuffled.table,
    );
    shuffled_side.inputs = Some(&shuffled_inputs);
    let mut sides = vec![
        quarry("quarry", level, Gather::Untimed, &opaque),
        Side::new("block-mesh-bgm, with AO and vertex bytes", |_, cells| {
            let quads = bgm.mesh(cells);
            black_box(bgm.streams());
            quads
        }),
        quarry("quarry, with the halo gather", level, Gather::Timed, &opaque),
        quarry("quarry, with see-through leaves", level, Gather::Untimed, &default),
        quarry("quarry, leaves, a blended type appended", level, Gather::Untimed, &appended),
        shuffled_side,
        Side::new("binary-greedy-meshing, quads only, no AO", |_, cells| binary.mesh(cells)),
        Side::new("block-mesh, quads only, no AO", |_, cells| block_mesh.mesh(cells)),
    ];
    for lower in simd::levels().into_iter().skip(1) {
        let name = format!("quarry, held to {}", simd::name(lower));
        sides.push(quarry(&name, lower, Gather::Untimed, &opaque));
    }
    let gather = |cells: &mut PaddedTypes, chunks: &Neighborhood| cells.gather(level, chunks);
    let benchmark = Benchmark { name: "blocky", unit: "quads", inputs: &inputs };
    println!("{}", benchmark.run(&mut sides, &mut cells, gather));
}
