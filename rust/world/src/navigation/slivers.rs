//! Finding the triangles that spoil a baked tile.

use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Returns the numbers of the triangles to remove so that no edge has more than two, which the engine cannot join.
///
/// Where an edge between two polygons goes over a step, the baker may give each an upright sliver there. Those have the least area from above.
///
/// The engine takes vertices in one `cell` of its grid for the same, and the tile's origin lies at `offset` on that grid.
pub fn slivers(vertices: &[Vec3], triangles: &[[i32; 3]], cell: Vec3, offset: Vec3) -> Vec<usize> {
    let key = |at: i32| ((vertices[at as usize] + offset) / cell).floor().as_ivec3().to_array();
    let edges = |triangle: &[i32; 3]| {
        let [a, b, c] = triangle.map(key);
        [(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to), from.max(to)))
    };
    let mut uses = FxHashMap::<_, u32>::default();
    triangles.iter().flat_map(edges).for_each(|edge| *uses.entry(edge).or_default() += 1);
    let area = |at: usize| {
        let [a, b, c] = triangles[at].map(|it| vertices[it as usize].xz());
        (b - a).perp_dot(c - a).abs()
    };
    let is_crowded =
        |uses: &FxHashMap<_, u32>, at: usize| edges(&triangles[at]).iter().any(|it| uses[it] > 2);
    let mut candidates = Vec::from_iter((0..triangles.len()).filter(|&at| is_crowded(&uses, at)));
    candidates.sort_by(|&a, &b| area(a).total_cmp(&area(b)));
    candidates.retain(|&at| {
        let goes = is_crowded(&uses, at);
        edges(&triangles[at])
            .into_iter()
            .for_each(|edge| *uses.entry(edge).or_default() -= u32::from(goes));
        goes
    });
    candidates
}

#[test]
fn two_slivers_on_one_edge_both_go() {
    let vertices = [Vec3::ZERO, Vec3::X * 2.0, Vec3::Z, Vec3::NEG_Z, Vec3::new(1.0, 1.0, 0.0)];
    let slivers = |triangles| slivers(&vertices, triangles, Vec3::splat(0.25), Vec3::ZERO);
    assert_eq!(slivers(&[[0, 1, 2], [0, 4, 1], [1, 0, 3], [1, 4, 0]]), [1, 3]);
    assert!(slivers(&[[0, 1, 2], [1, 0, 3]]).is_empty());
}

#[test]
fn a_sliver_with_two_vertices_in_one_cell_goes() {
    let vertices = [Vec3::ZERO, Vec3::X * 2.0, Vec3::Z, Vec3::NEG_Z, Vec3::Z * 0.1];
    let triangles = [[4, 1, 2], [0, 1, 4], [1, 0, 3]];
    assert_eq!(slivers(&vertices, &triangles, Vec3::splat(0.25), Vec3::ZERO), [1]);
    assert!(slivers(&vertices, &triangles, Vec3::splat(0.25), Vec3::Z * 0.2).is_empty());
}
