//! The parts of coarse meshes, and of culling: mips, rounded leaves and openings, each beside a plain reference.

use std::collections::BTreeSet;

use glam::IVec3;
use quarry_mesh::PaddedTypes;
use quarry_mesh::lod::{MAX_LEVEL, MipGrid};
use quarry_mesh::openings::{Openings, Space};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{AIR, BlockTable, CHUNK, Catalog, Cell, CellBox, Chunk, SIDES, Style, TypeId};

const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };
const STONE: TypeId = 2;
const GRASS: TypeId = 4;
const BRICK: TypeId = 6;
const LEAVES: TypeId = 9;

fn table() -> BlockTable {
    BlockTable::of(&Catalog::default())
}

fn padded(type_at: impl Fn(IVec3) -> TypeId) -> PaddedTypes {
    let mut cells = PaddedTypes::default();
    let ids = cells.ids.as_flattened_mut().as_flattened_mut();
    ids.iter_mut().zip(WHOLE.grown(1).iter()).for_each(|(id, at)| *id = type_at(at));
    cells
}

fn get(cells: &PaddedTypes, cell: IVec3) -> TypeId {
    let at = (cell + 1).as_usizevec3();
    cells.ids[at.y][at.z][at.x]
}

fn chunk(cell_at: impl Fn(IVec3) -> Cell) -> Chunk {
    Chunk::from_rows(|row| {
        let row = row as i32;
        let cells =
            std::array::from_fn(|x| cell_at(IVec3::new(x as i32, row / CHUNK, row % CHUNK)));
        (cells.map(Cell::density), cells.map(Cell::type_id))
    })
}

/// Returns a value from -3 to 3 that rolls in all three dimensions.
fn swell(seed: u8, cell: IVec3) -> f32 {
    let point = cell.as_vec3() * 0.27 + f32::from(seed);
    point.x.sin() + (point.y * 1.3).sin() + (point.z * 0.8 + point.x).cos()
}

#[test]
fn a_texel_is_the_plain_mean_of_its_cells() {
    let cell_at = |at| Cell::new((128.0 + 150.0 * swell(1, at)) as u8, STONE);
    let cells = chunk(cell_at);
    for (level, style) in (1..=MAX_LEVEL).flat_map(|it| [(it, Style::Blocky), (it, Style::Smooth)])
    {
        let weight = |at| match (style, cells.get(at)) {
            (Style::Smooth, cell) => f64::from(cell.density()),
            (Style::Blocky, cell) => 255.0 * f64::from(cell.is_solid()),
        };
        for simd in simd::levels() {
            let mut grid = MipGrid::new(level, style);
            assert!(!grid.set_chunk(simd, IVec3::X * CHUNK, &cells, &table()));
            for texel in grid.texels_of(WHOLE).iter() {
                let own = CellBox::sized(texel * grid.step(), grid.step());
                let mean = own.iter().map(weight).sum::<f64>() / own.volume() as f64;
                let (density, type_id) = grid.get(texel + IVec3::X * CHUNK / grid.step());
                assert!((f64::from(density) - mean).abs() <= 0.5, "{texel} at level {level}");
                assert_eq!(type_id == STONE, own.iter().any(|it| cells.get(it).is_solid()));
            }
        }
    }
}

#[test]
fn thin_topsoil_outvotes_rock_and_blocks_are_no_ground() {
    let cells = chunk(|at| match at.y {
        ..6 => Cell::full(STONE),
        6 => Cell::new(200, GRASS),
        7.. if at.x == 3 => Cell::full(BRICK),
        _ => Cell::EMPTY,
    });
    let mut grid = MipGrid::new(3, Style::Smooth);
    assert!(grid.set_chunk(Level::new(), IVec3::ZERO, &cells, &table()));
    assert_eq!([0, 1].map(|y| grid.get(IVec3::Y * y).1), [GRASS, AIR]);
}

#[test]
fn leaves_are_rounded_inside_the_shell_and_nothing_else_changes() {
    let scene = |at: IVec3| match swell(2, at) {
        1.5.. => BRICK,
        0.0.. => LEAVES,
        ..-2.0 => STONE,
        _ => AIR,
    };
    for level in simd::levels() {
        let mut cells = padded(scene);
        cells.round_leaves(level, WHOLE, &table());
        for at in WHOLE.grown(1).iter() {
            let block = CellBox::sized(at & -2, IVec3::splat(2));
            if !WHOLE.grown(-1).contains(at) || [BRICK, STONE].contains(&scene(at)) {
                assert_eq!(get(&cells, at), scene(at), "at {at}");
            } else if block.iter().filter(|&it| scene(it) == LEAVES).count() >= 3 {
                assert_eq!(get(&cells, at), LEAVES, "at {at}");
            } else if scene(at) == AIR {
                assert_eq!(get(&cells, at), AIR, "at {at}");
            }
        }
    }
}

/// Returns the spaces of a chunk by a plain flood of its cells.
fn flooded(is_open: impl Fn(IVec3) -> bool) -> Vec<Space> {
    let mut left =
        BTreeSet::from_iter(WHOLE.iter().filter(|&it| is_open(it)).map(|it| it.to_array()));
    let mut spaces = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut space = Space::default();
        let mut stack = vec![IVec3::from(first)];
        while let Some(cell) = stack.pop() {
            for (side, next) in SIDES.map(|step| cell + step).into_iter().enumerate() {
                let [u, v] = [1, 2].map(|step| cell[(side / 2 + step) % 3] / 4);
                space[side] |= u64::from(!WHOLE.contains(next)) << (v * 8 + u);
                stack.extend(left.remove(&next.to_array()).then_some(next));
            }
        }
        spaces.extend(Some(space).filter(|it| *it != Space::default()));
    }
    spaces
}

#[test]
fn openings_have_every_space_of_a_plain_flood_and_keep_distant_ones_apart() {
    let mut most_spaces = 0;
    for seed in 0..30 {
        let is_open = |at| swell(seed, at) > 0.5 + f32::from(seed) / 20.0;
        let cells =
            padded(|at| if is_open(at) { [AIR, LEAVES][(at.x & 1) as usize] } else { STONE });
        let expected = flooded(is_open);
        for level in simd::levels() {
            let Openings(found) = Openings::of_cubes(level, &cells, &table());
            for space in &expected {
                assert!(
                    found.iter().any(|it| (0..6).all(|side| space[side] & !it[side] == 0)),
                    "seed {seed}"
                );
            }
            most_spaces = most_spaces.max(found.len());
        }
    }
    assert!(most_spaces > 8);
    assert_eq!(Openings::of_cubes(Level::new(), &padded(|_| STONE), &table()), Openings::default());
    assert_eq!(Openings::of_cubes(Level::new(), &padded(|_| AIR), &table()), Openings::all());
}
