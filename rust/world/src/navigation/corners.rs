//! Keeping a baked tile clear of the corners of walls.
//!
//! The baker keeps an agent's radius from the face of a wall, but a small radius leaves the mesh touching its corners.
//! Paths turn exactly there, and a body that follows one runs into the jamb of each door.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Corners are matched on a grid of this many steps to a metre, which is too coarse to see how far triangles are inset.
const STEPS: f32 = 16.0;
/// A path keeps this many metres more than an agent's radius from a corner, so that a box as wide as a walker's passes.
const MARGIN: f32 = 0.1;

/// An upright edge where two walls along the axes meet, with the open side outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WallCorner {
    at: Vec2,
    /// The signs of the x and the z that its walls face.
    outward: Vec2,
    heights: [f32; 2],
}

/// The settings that a tile was baked with, in metres.
#[derive(Clone, Copy)]
pub struct BakeSettings {
    /// The size of the baker's cells. The engine takes vertices in one cell for the same.
    pub cell: Vec3,
    /// The agent's radius.
    pub radius: f32,
    /// The agent's height.
    pub height: f32,
    /// How high a step the agent climbs.
    pub climb: f32,
}

/// Returns the corners among some clockwise triangles.
pub(super) fn wall_corners(triangles: &[[Vec3; 3]]) -> Vec<WallCorner> {
    // By place and outward signs, the heights of the edges of walls that face along x, and of those that face along z.
    let mut edges = FxHashMap::<[i32; 4], [Vec<[f32; 2]>; 2]>::default();
    for &[a, b, c] in triangles {
        let front = (c - a).cross(b - a);
        if front.y != 0.0 || (front.x == 0.0) == (front.z == 0.0) {
            continue;
        }
        let axis = usize::from(front.x == 0.0);
        for [from, to, other] in [[a, b, c], [b, c, a], [c, a, b]] {
            if from.xz() == to.xz() {
                let mut outward = from.xz() - other.xz();
                outward[axis] = front.xz()[axis];
                let [at, outward] =
                    [from.xz() * STEPS, outward.signum()].map(|it| it.round().as_ivec2());
                let sides = edges.entry([at.x, at.y, outward.x, outward.y]).or_default();
                sides[axis].push([from.y.min(to.y), from.y.max(to.y)]);
            }
        }
    }
    let mut corners = Vec::new();
    for (key, [along_x, along_z]) in edges {
        let [x, z, outward_x, outward_z] = key.map(|it| it as f32);
        for (first, second) in
            along_x.iter().flat_map(|it| along_z.iter().map(move |other| (it, other)))
        {
            let heights = [first[0].max(second[0]), first[1].min(second[1])];
            let corner = WallCorner {
                at: Vec2::new(x, z) / STEPS,
                outward: Vec2::new(outward_x, outward_z),
                heights,
            };
            corners.extend((heights[0] < heights[1]).then_some(corner));
        }
    }
    // Two tiles must choose alike between corners in one place.
    let order = |it: &WallCorner| (it.at.to_array(), it.outward.to_array(), it.heights);
    corners.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("corners are finite"));
    corners
}

/// Moves each vertex that is too near to a corner out to where an agent clears both its walls. Triangles that this
/// collapses are dropped. Returns whether any vertex has moved.
pub fn clear_corners(
    vertices: &mut [Vec3],
    triangles: &mut Vec<[i32; 3]>,
    corners: &[WallCorner],
    settings: BakeSettings,
) -> bool {
    let baked_radius = (settings.radius / settings.cell.x).ceil() * settings.cell.x;
    // Sixty-fourths add exactly, so two tiles put the vertices that they share in the very same place.
    let clearance = ((baked_radius + MARGIN) * 64.0).ceil() / 64.0;
    let key = |vertex: Vec3| (vertex / settings.cell).floor().as_ivec3();
    let mut moved = FxHashMap::<IVec3, i32>::default();
    for (index, vertex) in (0..).zip(vertices.iter_mut()) {
        // The mesh lies one of the baker's cells above the floor.
        let floor = vertex.y - settings.cell.y;
        let is_in_way = |it: &&WallCorner| {
            let offset = (vertex.xz() - it.at) * it.outward;
            offset.min_element() > -0.01
                && offset.max_element() < clearance
                && it.heights[1] > floor + settings.climb + settings.cell.y
                && it.heights[0] < floor + settings.height
        };
        let first = corners.partition_point(|it| it.at.x < vertex.x - clearance);
        let mut near = corners[first..].iter().take_while(|it| it.at.x < vertex.x + clearance);
        let Some(corner) = near.find(is_in_way) else { continue };
        // A vertex on the tile's side may leave it, since the next tile moves its twin alike.
        *vertex = vertex.with_xz(corner.at + corner.outward * clearance);
        moved.entry(key(*vertex)).or_insert(index);
    }
    if moved.is_empty() {
        return false;
    }
    triangles.retain_mut(|triangle| {
        *triangle =
            triangle.map(|it| moved.get(&key(vertices[it as usize])).copied().unwrap_or(it));
        let [a, b, c] = *triangle;
        a != b && b != c && c != a
    });
    true
}

#[test]
fn a_vertex_at_a_corner_moves_clear_of_both_walls_unless_that_is_a_step() {
    let settings = BakeSettings { cell: Vec3::splat(0.25), radius: 0.25, height: 1.75, climb: 1.0 };
    for (top, expected) in [(3.0, [3.64, 4.36]), (1.0, [4.0, 4.0])] {
        let [foot, head] = [0.0, top].map(|y| Vec3::new(4.0, y, 4.0));
        // One wall faces -x, and the other +z.
        let corners = wall_corners(&[[foot, foot - Vec3::Z, head], [foot, head, foot + Vec3::X]]);
        let mut vertices =
            [[4.0, 4.0], [3.75, 4.25], [1.0, 6.0], [6.0, 6.0]].map(|[x, z]| Vec3::new(x, 0.25, z));
        let mut triangles = vec![[0, 1, 2], [1, 3, 2]];
        let has_moved = clear_corners(&mut vertices, &mut triangles, &corners, settings);
        assert!(vertices[0].xz().distance(expected.into()) < 0.002, "{vertices:?}");
        assert_eq!(triangles.len(), if has_moved { 1 } else { 2 });
    }
}
