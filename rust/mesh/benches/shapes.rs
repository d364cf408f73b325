//! The meshing part of `cargo xtask bench shapes`: what shapes add to chunks of the default recipe. The
//! last line is the report, as JSON.

#[path = "contest/mod.rs"]
#[allow(dead_code)]
mod contest;

use std::hint::black_box;

use contest::{Benchmark, Side, Terrain, WHOLE};
use glam::IVec3;
use quarry_mesh::{BlockyMesher, CubeMesh, Neighborhood, PaddedTypes};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, BlockShape, BlockTable, Catalog, Cell, Chunk, Kind, ROWS, SIDE};
use quarry_voxel::{Transparency, TypeId, TypeInfo, index_in_chunk, place_in_chunk};

const SHAPED_CELLS: usize = 1000;
const SHAPES: [BlockShape; 7] = {
    use BlockShape::*;
    [Slab, Stairs, Ramp, Cross, Panel, Fence, Pane]
};
/// The orientations that turn a block about y.
const YAWS: [u8; 4] = [0, 16, 10, 22];

fn catalog_with_shapes() -> Catalog {
    let info = |shape: BlockShape| TypeInfo {
        name: format!("{shape:?}"),
        kind: Kind::Construction,
        transparency: match shape {
            BlockShape::Cross => Transparency::Cutout,
            BlockShape::Pane => Transparency::Blended,
            _ => Transparency::Opaque,
        },
        shape,
        ..Default::default()
    };
    let types = Catalog::default().types().iter().cloned().chain(SHAPES.map(info)).collect();
    Catalog::new(types).expect("the names differ")
}

/// Returns a chunk with blocks of some types stacked at random on its floors, if it has room for them.
fn with_blocks(chunk: &Chunk, types: &[TypeId], turns: &[u8]) -> Option<Chunk> {
    let mut chunk = chunk.clone();
    let mut random = fastrand::Rng::with_seed(1);
    let mut orientations = vec![0; ROWS * SIDE];
    let mut left = SHAPED_CELLS;
    for _ in 0..20 * SHAPED_CELLS {
        if left == 0 {
            break;
        }
        let column = IVec3::new(random.i32(0..32), 0, random.i32(0..32));
        let type_at = |y| chunk.get(column.with_y(y)).type_id();
        if let Some(y) = (1..32).find(|&y| type_at(y) == AIR && type_at(y - 1) != AIR) {
            let (row, x) = place_in_chunk(column.with_y(y));
            let mut cells = chunk.row(row);
            cells[x] = Cell::full(types[random.usize(..types.len())]);
            chunk.set_row(row, &cells);
            orientations[index_in_chunk(column.with_y(y))] = turns[random.usize(..turns.len())];
            left -= 1;
        }
    }
    chunk.set_orientations(|row| orientations.as_chunks().0[row]);
    (left == 0).then_some(chunk)
}

fn side<'a>(
    name: &str,
    table: &'a BlockTable,
    inputs: &'a [Neighborhood<'a>],
) -> Side<'a, PaddedTypes> {
    let mut mesher = BlockyMesher::new(Level::new());
    let mut mesh = CubeMesh::default();
    let mut side = Side::new(name, move |_, cells: &mut PaddedTypes| {
        mesher.mesh(cells, table, WHOLE, &mut mesh);
        black_box(mesh.view()).triangles()
    });
    side.inputs = Some(inputs);
    side
}

fn main() {
    let level = Level::new();
    let default = BlockTable::of(&Catalog::default());
    let catalog = catalog_with_shapes();
    let table = BlockTable::of(&catalog);
    let ids = SHAPES.map(|shape| catalog.find(&format!("{shape:?}")).expect("it was added"));
    let terrain = Terrain::generate(level);
    let mut plain = terrain.inputs();
    plain.retain(|chunks| with_blocks(chunks.0[Neighborhood::CENTER], &ids, &[0]).is_some());

    let workloads = [
        ("1,000 of all shapes, turned", &ids[..], &YAWS[..]),
        ("1,000 slabs", &ids[..1], &[0][..]),
        ("1,000 stairs, turned", &ids[1..2], &YAWS[..]),
        ("1,000 plants", &ids[3..4], &[0][..]),
        ("1,000 fences", &ids[5..6], &[0][..]),
        ("1,000 cubes, for comparison", &[6][..], &[0][..]),
        ("1,000 cubes, turned", &[6][..], &YAWS[..]),
    ];
    let centers = workloads.map(|(_, types, turns)| {
        let build = |it: &Neighborhood| with_blocks(it.0[Neighborhood::CENTER], types, turns);
        Vec::from_iter(plain.iter().filter_map(build))
    });
    let inputs = centers.each_ref().map(|centers| {
        let mut inputs = plain.clone();
        inputs.iter_mut().zip(centers).for_each(|(it, center)| it.0[Neighborhood::CENTER] = center);
        inputs
    });
    let mut sides = vec![
        side("No shapes", &default, &plain),
        side("Shapes in the catalog only", &table, &plain),
    ];
    sides.extend(
        workloads.iter().zip(&inputs).map(|((name, ..), inputs)| side(name, &table, inputs)),
    );
    let gather = |cells: &mut PaddedTypes, chunks: &Neighborhood| cells.gather(level, chunks);
    let benchmark = Benchmark { name: "shapes", unit: "triangles", inputs: &plain };
    println!("{}", benchmark.run(&mut sides, &mut PaddedTypes::default(), gather));
}
