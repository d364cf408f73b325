//! Coarse chunks: that they close against any neighbour, and what they keep.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec3;
use quarry_mesh::{BlockyMesher, CubeMesh, PaddedTypes, Stride};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, BlockTable, CHUNK, Catalog, CellBox, TypeId};

const STRIDES: [Stride; 3] = [Stride::One, Stride::Two, Stride::Four];
const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };
const STONE: TypeId = 2;
const GRASS: TypeId = 4;
const BRICK: TypeId = 6;
const LEAVES: TypeId = 9;

fn coarse(
    level: Level,
    stride: Stride,
    chunk: IVec3,
    type_at: impl Fn(IVec3) -> TypeId,
) -> PaddedTypes {
    let mut cells = PaddedTypes::default();
    let positions = CellBox::of_chunk(chunk).grown(1).iter();
    for (cell, position) in
        cells.ids.as_flattened_mut().as_flattened_mut().iter_mut().zip(positions)
    {
        *cell = type_at(position);
    }
    cells.coarsen(level, stride, WHOLE, &BlockTable::of(&Catalog::default()));
    cells
}

fn get(cells: &PaddedTypes, cell: IVec3) -> TypeId {
    let at = (cell + 1).as_usizevec3();
    cells.ids[at.y][at.z][at.x]
}

/// Returns a cell of rolling ground with holes and loose cells in it.
fn wild(seed: u64, cell: IVec3) -> TypeId {
    let point = cell.as_vec3() * 0.17 + seed as f32;
    let swell = point.x.sin() + (point.y * 1.3).sin() + (point.z * 0.8 + point.x).cos();
    let mut random =
        fastrand::Rng::with_seed(seed + cell.dot(IVec3::new(1, 100, 10_000)).unsigned_abs() as u64);
    match random.u8(..40) {
        0 => BRICK,
        1 | 2 => AIR,
        _ if swell > 0.0 => [STONE, GRASS][random.usize(..2)],
        _ => AIR,
    }
}

/// Returns the cells that the meshes enclose, going along one axis. Panics if a line enters or leaves
/// twice in a row.
fn enclosed(meshes: &[(IVec3, CubeMesh)], axis: usize) -> BTreeSet<[i32; 3]> {
    let mut lines = BTreeMap::<[i32; 3], Vec<(i32, bool)>>::new();
    for (chunk, mesh) in meshes {
        for surface in mesh.view().surfaces() {
            for corners in surface.indices().step_by(2) {
                let [a, b, c] = corners.map(|at| surface.position(at).as_ivec3() + chunk * CHUNK);
                let facing = (c - a).cross(b - a)[axis];
                let low = a.min(c);
                let faces = CellBox::new(low, a.max(c).max(low + 1)).iter().filter(|_| facing != 0);
                for face in faces {
                    let line = face - IVec3::AXES[axis] * face[axis];
                    lines.entry(line.into()).or_default().push((face[axis], facing < 0));
                }
            }
        }
    }
    let mut cells = BTreeSet::new();
    for (line, mut crossings) in lines {
        crossings.sort_unstable();
        for pair in crossings.chunks(2) {
            let [(from, true), (to, false)] = *pair else {
                panic!("line {line:?} is open: {crossings:?}")
            };
            cells.extend(
                (from..to).map(|at| (IVec3::from(line) + IVec3::AXES[axis] * at).to_array()),
            );
        }
    }
    cells
}

#[test]
fn walls_are_closed_for_every_pair_of_strides_on_every_axis() {
    let pairs = STRIDES.into_iter().flat_map(|first| STRIDES.map(|second| [first, second]));
    let cases = pairs.flat_map(|pair| IVec3::AXES.map(|step| (pair, step)));
    for (seed, (strides, step)) in (0..).zip(cases) {
        let both = WHOLE.union(CellBox::of_chunk(step));
        let type_at = |cell| if both.contains(cell) { wild(seed, cell) } else { AIR };
        let meshes = [(IVec3::ZERO, strides[0]), (step, strides[1])].map(|(chunk, stride)| {
            let cells = coarse(Level::new(), stride, chunk, type_at);
            let mut mesh = CubeMesh::default();
            BlockyMesher::new(Level::new()).mesh_at(
                stride,
                &cells,
                &BlockTable::default(),
                WHOLE,
                None,
                &mut mesh,
            );
            (chunk, mesh)
        });
        let [x, y, z] = [0, 1, 2].map(|axis| enclosed(&meshes, axis));
        assert!(x.len() > 20_000 && x == y && y == z, "{strides:?} along {step}");
    }
}

#[test]
fn the_shell_and_what_is_built_stay_exact_and_the_rest_is_in_blocks() {
    for stride in [Stride::Two, Stride::Four] {
        let cells = coarse(Level::new(), stride, IVec3::ZERO, |cell| wild(1, cell));
        let inner = WHOLE.grown(-1);
        let side = stride as i32;
        for cell in WHOLE.grown(1).iter() {
            let block = CellBox::sized(cell & -side, IVec3::splat(side));
            let ground =
                || block.iter().filter(|&it| [STONE, GRASS].contains(&wild(1, it))).count();
            if !inner.contains(cell) || wild(1, cell) == BRICK {
                assert_eq!(get(&cells, cell), wild(1, cell), "at {cell}");
            } else if 2 * ground() as u64 >= block.volume() {
                assert_ne!(get(&cells, cell), AIR, "at {cell}");
            } else if wild(1, cell) == AIR {
                assert_eq!(get(&cells, cell), AIR, "at {cell}");
            }
        }
        for level in simd::levels() {
            assert!(coarse(level, stride, IVec3::ZERO, |cell| wild(1, cell)).ids == cells.ids);
        }
    }
}

#[test]
fn grass_stays_on_top_and_thin_things_stand() {
    let scene = |cell: IVec3| match (cell.x, cell.y, cell.z) {
        (_, ..8, _) => STONE,
        (_, 8, _) => GRASS,
        (9, ..28, 9) => STONE,
        (21, ..28, 21) => LEAVES,
        _ => AIR,
    };
    let cells = coarse(Level::new(), Stride::Four, IVec3::ZERO, scene);
    assert_eq!([7, 8].map(|y| get(&cells, IVec3::new(15, y, 15))), [GRASS, AIR]);
    for position in [9, 21] {
        assert!(
            (8..28)
                .map(|y| IVec3::new(position, y, position))
                .all(|it| get(&cells, it) == scene(it))
        );
    }
}
