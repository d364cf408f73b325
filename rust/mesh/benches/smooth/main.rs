//! `cargo xtask bench smooth`: the smooth mesher beside its peers, on chunks of the default recipe
//! that hold both air and ground. The last line is the report, as JSON.

#[path = "../contest/mod.rs"]
mod contest;
mod peers;

use std::collections::HashSet;
use std::hint::black_box;

use contest::catalogs::{self, Shuffled};
use contest::{Benchmark, Side, Terrain, WHOLE};
use glam::{IVec3, Vec3};
use peers::Distances;
use quarry_mesh::{Field, GroundMesh, Neighborhood, SmoothMesher};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{BlockTable, Catalog, CellBox, TypeId};

/// One chunk, as each side takes it.
type Input = (Field, Distances);

/// Returns a row for Quarry's mesher. With a table, the row's time includes gathering the chunk.
fn quarry<'a>(name: &str, level: Level, table: Option<&'a BlockTable>) -> Side<'a, Input> {
    let mut mesher = SmoothMesher::new(level);
    let mut mesh = GroundMesh::default();
    let mut side = Side::new(name, move |chunks, (field, _): &mut Input| {
        if let Some(table) = table {
            field.gather(level, chunks, table);
        }
        mesher.mesh(field, WHOLE, WHOLE.grown(64), &mut mesh);
        black_box(mesh.view()).triangles()
    });
    side.is_cold = table.is_some();
    side
}

fn main() {
    let level = Level::new();
    // The peers know of no cubes, so trees are ground, except in the rows that gather.
    let all_ground = BlockTable::default();
    let default = BlockTable::of(&Catalog::default());
    let appended = catalogs::with_blended_type();
    let shuffled = Shuffled::among(TypeId::MAX.into());
    let terrain = Terrain::generate(level);
    let inputs = terrain.inputs();
    let shuffled_terrain = terrain.retyped(&shuffled.new_ids);
    let shuffled_inputs = shuffled_terrain.inputs();
    let gather = |(field, distances): &mut Input, chunks: &Neighborhood| {
        field.gather(level, chunks, &all_ground);
        distances.copy(field);
    };
    let mut input = (Field::default(), Distances::new());
    for chunks in &inputs {
        gather(&mut input, chunks);
        check(&input, level);
    }

    let mut buffer = Default::default();
    let mut shuffled_side =
        quarry("quarry, gather, ids shuffled among 65,535", level, Some(&shuffled.table));
    shuffled_side.inputs = Some(&shuffled_inputs);
    let mut sides = vec![
        quarry("quarry", level, None),
        Side::new("fast-surface-nets, no materials", |_, (_, it): &mut Input| {
            it.surface_nets(black_box(&mut buffer))
        }),
        Side::new("transvoxel, no materials", |_, (_, it): &mut Input| {
            black_box(it.transvoxel()).num_tris()
        }),
        quarry("quarry, with the gather, and trees as cubes", level, Some(&default)),
        shuffled_side,
        quarry("quarry, gather, a blended type appended", level, Some(&appended)),
    ];
    for lower in simd::levels().into_iter().skip(1) {
        sides.push(quarry(&format!("quarry, held to {}", simd::name(lower)), lower, None));
    }
    let benchmark = Benchmark { name: "smooth", unit: "triangles", inputs: &inputs };
    let mut report = benchmark.run(&mut sides, &mut input, gather);
    let ratio = sides[2].median() / sides[0].median();
    println!("transvoxel takes {ratio:.2} times as long");
    report["transvoxel_ratio"] = ratio.into();
    println!("{report}");
}

/// Checks that both marchers find the same points, and surface nets a quad for each crossed edge.
fn check((field, distances): &Input, level: Level) {
    let mut mesh = GroundMesh::default();
    SmoothMesher::new(level).mesh(field, WHOLE, WHOLE.grown(64), &mut mesh);
    let used = mesh.view().surfaces().flat_map(|surface| {
        Vec::from_iter(surface.indices().flatten().map(|vertex| surface.position(vertex)))
    });
    let steps = |point: Vec3| (point * 1024.0).round().as_ivec3();
    let is_on_edge =
        |point: &IVec3| (point % 1024).cmpeq(IVec3::splat(512)).bitmask().count_ones() == 2;
    let own: HashSet<_> = used.map(steps).filter(is_on_edge).collect();

    let theirs = distances.transvoxel().positions;
    let theirs: HashSet<_> = theirs.chunks(3).map(|p| steps(Vec3::new(p[2], p[0], p[1]))).collect();
    let is_ours =
        |&point| CellBox::sized(point, IVec3::ONE).grown(1).iter().any(|p| own.contains(&p));
    assert!(theirs.len() == own.len() && theirs.iter().all(is_ours), "the marchers disagree");

    let is_crossed =
        |end: IVec3, axis| field.get(end).is_solid() != field.get(end - axis).is_solid();
    let crossed = WHOLE.iter().flat_map(|end| IVec3::AXES.map(|axis| is_crossed(end, axis)));
    assert_eq!(
        distances.surface_nets(&mut Default::default()),
        2 * crossed.filter(|&is| is).count()
    );
}
