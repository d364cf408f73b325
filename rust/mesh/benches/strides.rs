//! The part of `cargo xtask bench far` that needs no engine: the blocky mesher at each stride, on
//! chunks of the default recipe that hold both air and ground. The last line is the report, as JSON.

#[path = "contest/mod.rs"]
mod contest;

use std::hint::black_box;

use contest::catalogs::{self, Shuffled};
use contest::{Benchmark, Side, Terrain, WHOLE};
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes, Stride};
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, Catalog, TypeId};

fn side<'a>(stride: Stride, suffix: &str, table: &'a BlockTable) -> Side<'a, PaddedTypes> {
    let level = Level::new();
    let mut mesher = BlockyMesher::new(level);
    let mut mesh = CubeMesh::default();
    Side::new(&format!("stride {}{suffix}", stride as u8), move |_, cells: &mut PaddedTypes| {
        cells.coarsen(level, stride, WHOLE, table);
        mesher.mesh_at(stride, cells, table, WHOLE, None, &mut mesh);
        black_box(mesh.view()).triangles()
    })
}

fn main() {
    let level = Level::new();
    let default = BlockTable::of(&Catalog::default());
    let appended = catalogs::with_blended_type();
    let shuffled = Shuffled::among(TypeId::MAX.into());
    let terrain = Terrain::generate(level);
    let shuffled_terrain = terrain.retyped(&shuffled.new_ids);
    let shuffled_inputs = shuffled_terrain.inputs();

    let mut shuffled_side = side(Stride::Two, ", ids shuffled among 65,535", &shuffled.table);
    shuffled_side.inputs = Some(&shuffled_inputs);
    let mut sides = [
        side(Stride::One, "", &default),
        side(Stride::Two, "", &default),
        side(Stride::Four, "", &default),
        side(Stride::Two, ", a blended type appended", &appended),
        shuffled_side,
    ];
    let gather = |cells: &mut PaddedTypes, chunks: &Neighborhood| cells.gather(level, chunks);
    let benchmark = Benchmark { name: "strides", unit: "triangles", inputs: &terrain.inputs() };
    println!("{}", benchmark.run(&mut sides, &mut PaddedTypes::default(), gather));
}
