//! Where the ground meets construction.

use std::collections::HashSet;

use glam::{IVec3, Vec3};
use quarry_mesh::Sample;
use quarry_voxel::{Cell, CellBox, Form};

use crate::scene::*;

const YARD: CellBox = CellBox { min: IVec3::splat(-5), max: IVec3::splat(5) };

/// Returns the cells that a point is in, once pushed a little along each of `pushes`.
fn cells_at(point: Vec3, pushes: &[Vec3]) -> Vec<IVec3> {
    pushes.iter().map(|&push| (point + push * 1e-4).floor().as_ivec3()).collect()
}

#[test]
fn the_ground_is_open_only_within_blocks_and_lies_in_none_of_their_faces() {
    let diagonals = quarry_mesh::CORNERS.map(|it| it.as_vec3() - 0.5);
    let mut open = 0;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let blocks: HashSet<_> = YARD.iter().filter(|_| random.u64(..50) < seed).collect();
        let earth = noise(seed, YARD);
        // Full cells beside empty ones put the ground exactly on the planes between cells.
        let sharp = |it: Sample| ground(it.density / 128 * 255, it.ground);
        let scene = |cell| match seed % 2 {
            _ if blocks.contains(&cell) => BLOCK,
            0 => earth(cell),
            _ => sharp(earth(cell)),
        };
        let triangles = meshed(&scene, YARD, IVec3::ZERO, ENDLESS);
        let sides = sides(&triangles);
        let is_open = |[a, b]: &&[[i32; 3]; 2]| sides.get(&[*b, *a]) != sides.get(&[*a, *b]);
        for [a, b] in sides.keys().filter(is_open).map(|side| side.map(IVec3::from)) {
            open += 1;
            for step in 0..=16 {
                let point = a.as_vec3().lerp(b.as_vec3(), step as f32 / 16.0) / 1024.0;
                assert!(cells_at(point, &diagonals).iter().any(|cell| blocks.contains(cell)));
            }
        }
        for triangle in &triangles {
            let middle = triangle.iter().map(Vertex::position).sum::<Vec3>() / 3.0;
            let normal = facing(triangle).try_normalize().expect("it has an area");
            let [behind, ahead] = cells_at(middle, &[-normal, normal])[..] else { unreachable!() };
            let is_level = normal.abs().max_element() == 1.0;
            assert!(!(is_level && behind != ahead && blocks.contains(&behind)), "at {middle}");
        }
    }
    assert!(open > 1000);
}

#[test]
fn a_wall_has_no_skin_above_its_foot() {
    let wall = CellBox::new(IVec3::new(-3, 0, 0), IVec3::new(3, 4, 1));
    // As after a brush, the air around it is all but solid.
    let earth = shape(|point| -point.y);
    let scene = |cell: IVec3| match wall.grown(1).contains(cell) && cell.y > 0 {
        _ if wall.contains(cell) => BLOCK,
        true => ground(120, 0),
        false => earth(cell),
    };
    let triangles = meshed(&scene, YARD, IVec3::ZERO, ENDLESS);
    let highest = triangles.iter().flatten().map(|vertex| vertex.position().y).fold(0.0, f32::max);
    assert_eq!(highest, 0.5);
}

#[test]
fn a_room_that_is_built_underground_shows_no_earth() {
    let scene = |cell: IVec3| match cell
        .abs()
        .to_array()
        .map(|far| far.saturating_sub(1).max(0))
        .iter()
        .sum()
    {
        0 => EMPTY,
        1 => BLOCK,
        _ => ground(255, 1),
    };
    assert_eq!(meshed(&scene, YARD, IVec3::ZERO, ENDLESS), Vec::<Triangle>::new());
}

#[test]
fn a_floor_lies_flush_with_level_ground() {
    let floor = CellBox::new(IVec3::new(-2, -1, -2), IVec3::new(2, 0, 1));
    let earth = shape(|point| -point.y);
    let scene = |cell| if floor.contains(cell) { BLOCK } else { earth(cell) };
    let triangles = meshed(&scene, YARD, IVec3::ZERO, ENDLESS);
    let lowest = triangles.iter().flatten().map(|vertex| vertex.position().y).fold(0.0, f32::min);
    assert_eq!(lowest, -1.0 / 32.0);
}

#[test]
fn level_ground_stays_level_under_glass() {
    let earth = shape(|point| -point.y);
    let glass = Sample::of(Cell::full(8), Form::ClearBlock);
    let scene = |cell| if cell == IVec3::ZERO { glass } else { earth(cell) };
    let [with, without] =
        [&scene as Scene, &earth].map(|it| meshed(it, YARD, IVec3::ZERO, ENDLESS));
    assert!(with == without && !with.is_empty());
}
