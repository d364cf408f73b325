//! The part of `cargo xtask bench far` that needs no engine: the blocky mesher at each stride, on chunks of
//! the default recipe that hold both air and ground. The last line is the report, as JSON.

#[path = "contest/mod.rs"]
mod contest;

use std::hint::black_box;

use contest::{Side, Terrain, WHOLE};
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes, Stride};
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockTable, Catalog};

fn main() {
    let (level, catalog) = (Level::new(), Catalog::default());
    let (table, stuffs) = (&BlockTable::of(&catalog), &BlockTable::of(&catalog));
    let mut sides = [Stride::One, Stride::Two, Stride::Four].map(|stride| {
        let (mut mesher, mut mesh) = (BlockyMesher::new(level), CubeMesh::default());
        Side::new(&format!("stride {}", stride as u8), move |_, cells: &mut PaddedTypes| {
            cells.coarsen(level, stride, WHOLE, stuffs);
            mesher.mesh_at(stride, cells, table, WHOLE, &mut mesh);
            black_box(mesh.view()).triangles()
        })
    });
    let (terrain, mut cells) = (Terrain::generate(level), PaddedTypes::default());
    let gather = |cells: &mut PaddedTypes, chunks: &Neighborhood| cells.gather(level, chunks);
    let names = ("strides", "triangles");
    println!("{}", contest::hold(names, &mut sides, &terrain.inputs(), &mut cells, gather));
}
