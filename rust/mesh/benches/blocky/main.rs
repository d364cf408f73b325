//! `cargo xtask bench blocky`: the blocky mesher beside its peers, on chunks of the default recipe
//! that hold both air and ground. The last line is the report, as JSON.

mod peers;
#[path = "../../tests/reference/mod.rs"]
mod reference;

use std::collections::HashMap;
use std::hint::black_box;

use cpu_time::ThreadTime;
use glam::IVec3;
use quarry_mesh::{BlockyMesher, ChunkMesh, Neighborhood, PaddedTypes, Transparencies};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, Catalog, CellBox, Chunk};
use serde_json::json;

const SEED: u64 = 20_260_911;
const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };
const ROUNDS: usize = 21;

/// Meshes a chunk, and returns the number of quads.
type Mesher<'a> = dyn FnMut(&Neighborhood, &mut PaddedTypes) -> usize + 'a;

/// One contestant.
struct Side<'a> {
    name: String,
    mesh: Box<Mesher<'a>>,
    /// Microseconds a chunk, in each round.
    times: Vec<f64>,
    quads: f64,
}

fn side<'a>(
    name: &str,
    mesh: impl FnMut(&Neighborhood, &mut PaddedTypes) -> usize + 'a,
) -> Side<'a> {
    Side { name: name.into(), mesh: Box::new(mesh), times: Vec::new(), quads: 0.0 }
}

fn ours<'a>(name: &str, level: Level, gathers: bool, table: &'a Transparencies) -> Side<'a> {
    let (mut mesher, mut mesh) = (BlockyMesher::new(level), ChunkMesh::default());
    side(name, move |chunks, cells| {
        if gathers {
            cells.gather(level, chunks);
        }
        mesher.mesh(cells, table, WHOLE, &mut mesh);
        black_box(mesh.surfaces().next().map(|surface| surface.streams()));
        mesh.quads()
    })
}

fn main() {
    let level = Level::new();
    // The peers take every type as opaque, so we do too, but for one row.
    let (opaque, leafy) = (Transparencies::default(), Transparencies::of(&Catalog::default()));
    let (world, centers) = terrain(level);
    let around = |&chunk| Neighborhood(Neighborhood::coordinates(chunk).map(|at| &world[&at]));
    let inputs: Vec<_> = centers.iter().map(around).collect();

    let (mut bgm, mut block_mesh) = (peers::Bgm::new(), peers::BlockMesh::new());
    let mut binary = peers::BinaryGreedy::new(level);
    let (mut mesher, mut mesh) = (BlockyMesher::new(level), ChunkMesh::default());
    let mut cells = PaddedTypes::default();
    for chunks in &inputs {
        cells.gather(level, chunks);
        let expected = reference::naive(&cells, WHOLE, |_| false);
        mesher.mesh(&cells, &opaque, WHOLE, &mut mesh);
        _ = (bgm.mesh(&cells), block_mesh.mesh(&cells), binary.mesh(&cells));
        let own = mesh.surfaces().next().map(|surface| surface.streams()).unwrap_or_default();
        assert!(reference::read(own) == expected, "our faces are wrong");
        assert!(reference::read(bgm.streams()) == expected, "the peer's faces are wrong");
        assert_eq!([block_mesh.area(), binary.area()], [expected.len(); 2]);
    }

    let mut sides = vec![
        ours("quarry", level, false, &opaque),
        side("block-mesh-bgm, with AO and vertex bytes", |_, cells| {
            let quads = bgm.mesh(cells);
            black_box(bgm.streams());
            quads
        }),
        ours("quarry, with the halo gather", level, true, &opaque),
        ours("quarry, with see-through leaves", level, false, &leafy),
        side("binary-greedy-meshing, quads only, no AO", |_, cells| binary.mesh(cells)),
        side("block-mesh, quads only, no AO", |_, cells| block_mesh.mesh(cells)),
    ];
    for lower in simd::levels().into_iter().skip(1) {
        sides.push(ours(&format!("quarry, held to {}", simd::name(lower)), lower, false, &opaque));
    }
    for _ in 0..ROUNDS {
        sides.iter_mut().for_each(|side| side.run(&inputs, level, &mut cells));
    }
    report(&mut sides, inputs.len(), level);
}

/// Columns all over the map with their neighbours, and those of their chunks that are to be meshed.
fn terrain(level: Level) -> (HashMap<IVec3, Chunk>, Vec<IVec3>) {
    let bounds = CellBox::world(-96, 160);
    let generator = Generator::new(&Recipe::default(), &Catalog::default(), SEED, bounds, level);
    let generator = generator.expect("the default recipe is valid");
    let column = |i: i32| (-3..5).map(move |y| IVec3::new(i % 8 * 9 - 30, y, i / 8 * 9 - 30));
    let all = (0..64).flat_map(column).flat_map(Neighborhood::coordinates);
    let mut world = HashMap::new();
    all.for_each(|at| _ = world.entry(at).or_insert_with(|| generator.chunk(at)));
    let mixed = |at: &IVec3| {
        let has =
            |air| CellBox::of_chunk(*at).iter().any(|c| (world[at].get(c).type_id() == AIR) == air);
        has(true) && has(false)
    };
    let centers = (0..64).flat_map(column).filter(mixed).collect();
    (world, centers)
}

impl Side<'_> {
    /// Meshes each input once, freshly gathered, as a worker would find it.
    fn run(&mut self, inputs: &[Neighborhood], level: Level, cells: &mut PaddedTypes) {
        let (mut seconds, mut quads) = (0.0, 0);
        for (index, chunks) in inputs.iter().enumerate() {
            // A side that gathers for itself must not find its chunks in the cache.
            let other = &inputs[(index + inputs.len() / 2) % inputs.len()];
            cells.gather(level, if self.name.contains("gather") { other } else { chunks });
            let start = ThreadTime::now();
            quads += (self.mesh)(chunks, black_box(cells));
            seconds += start.elapsed().as_secs_f64();
        }
        self.times.push(seconds * 1e6 / inputs.len() as f64);
        self.quads = quads as f64 / inputs.len() as f64;
    }

    fn median(&self) -> f64 {
        self.times[self.times.len() / 2]
    }
}

fn report(sides: &mut [Side], chunks: usize, level: Level) {
    println!("{chunks} chunks, {}, median of {ROUNDS} rounds", simd::name(level));
    println!("{:44}{:>10}{:>10}", "", "us", "quads");
    for side in sides.iter_mut() {
        side.times.sort_by(f64::total_cmp);
        println!("{:44}{:>10.1}{:>10.1}", side.name, side.median(), side.quads);
    }
    let ratio = sides[1].median() / sides[0].median();
    println!("block-mesh-bgm takes {ratio:.2} times as long");
    let row =
        |side: &Side| json!({ "name": side.name, "usec": side.median(), "quads": side.quads });
    let report = json!({
        "name": "blocky",
        "ratio": ratio,
        "simd": simd::name(level),
        "chunks": chunks,
        "quads": sides[0].quads,
        "peer_quads": sides[1].quads,
        "sides": sides.iter().map(row).collect::<Vec<_>>(),
    });
    println!("{report}");
}
