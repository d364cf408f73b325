//! `cargo xtask bench smooth`: the smooth mesher beside its peers, on chunks of the default recipe
//! that hold both air and ground. The last line is the report, as JSON.

#[path = "../contest/mod.rs"]
mod contest;
mod peers;

use std::collections::HashSet;
use std::hint::black_box;

use contest::{Side, Terrain, WHOLE};
use glam::{IVec3, Vec3};
use peers::Distances;
use quarry_mesh::{Field, GroundMesh, Neighborhood, SmoothMesher};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{BlockTable, Catalog, CellBox};

/// One chunk, as each side takes it.
type Input = (Field, Distances);

fn ours<'a>(name: &str, level: Level, gathers: Option<&'a BlockTable>) -> Side<'a, Input> {
    let (mut mesher, mut mesh) = (SmoothMesher::new(level), GroundMesh::default());
    Side::new(name, move |chunks, (field, _): &mut Input| {
        if let Some(forms) = gathers {
            field.gather(level, chunks, forms);
        }
        mesher.mesh(field, WHOLE, WHOLE.grown(64), &mut mesh);
        black_box(mesh.view()).triangles()
    })
}

fn main() {
    let level = Level::new();
    // The peers know of no cubes, so trees are ground to all, but for one row.
    let (all_ground, with_cubes) = (BlockTable::default(), BlockTable::of(&Catalog::default()));
    let terrain = Terrain::generate(level);
    let inputs = terrain.inputs();
    let gather = |(field, distances): &mut Input, chunks: &Neighborhood| {
        field.gather(level, chunks, &all_ground);
        distances.copy(field);
    };
    let (mut input, mut buffer) = ((Field::default(), Distances::new()), Default::default());
    for chunks in &inputs {
        gather(&mut input, chunks);
        check(&input, level);
    }

    let mut sides = vec![
        ours("quarry", level, None),
        Side::new("fast-surface-nets, no materials", |_, (_, it): &mut Input| {
            it.surface_nets(black_box(&mut buffer))
        }),
        Side::new("transvoxel, no materials", |_, (_, it): &mut Input| {
            black_box(it.transvoxel()).num_tris()
        }),
        ours("quarry, with the gather, and trees as cubes", level, Some(&with_cubes)),
    ];
    for lower in simd::levels().into_iter().skip(1) {
        sides.push(ours(&format!("quarry, held to {}", simd::name(lower)), lower, None));
    }
    let mut report =
        contest::hold(("smooth", "triangles"), &mut sides, &inputs, &mut input, gather);
    let ratio = sides[2].median() / sides[0].median();
    println!("transvoxel takes {ratio:.2} times as long");
    report["transvoxel_ratio"] = ratio.into();
    println!("{report}");
}

/// Both marchers must find the same points, and surface nets a quad for each crossed edge.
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
