//! One cube at a time.

use std::collections::BTreeSet;

use glam::IVec3;
use quarry_mesh::{CORNERS, march};

use crate::scene::ground;

type Segment = [[i32; 3]; 2];

/// Returns the sides of a cube's triangles that lie in one face, measured within that face.
fn rim(densities: [u8; 8], axis: usize, side: i32) -> Vec<Segment> {
    let marched = march(densities.map(|density| ground(density, 1)));
    let triangles = marched.triangles().map(|triangle| triangle.map(|point| point.steps));
    let sides = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    let in_face = sides.filter(|ends| ends.iter().all(|end| end[axis] == side * 1024));
    let flatten = |end: IVec3| (end - IVec3::AXES[axis] * side * 1024).into();
    let mut rim: Vec<_> = in_face.map(|ends| ends.map(flatten)).collect();
    rim.sort_unstable();
    rim
}

#[test]
fn any_two_neighbours_agree_on_their_face() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut ambiguous = 0;
    for (case, face) in (0..256).flat_map(|case| (0..6).map(move |face| (case, face))) {
        let axis = face as usize / 2;
        let side = face % 2;
        let is_shared = |corner: usize| CORNERS[corner][axis] == side;
        let opposite = |corner: usize| corner ^ [1, 4, 2][axis];
        let mut rims = BTreeSet::new();
        // Deep solid corners are joined across the face, and shallow ones are kept apart.
        for shared in [[100, 250], [5, 150]] {
            let mut any = |solid: usize| (solid * 128) as u8 + random.u8(..128);
            let own: [u8; 8] = std::array::from_fn(|corner| match is_shared(corner) {
                true => shared[case >> corner & 1],
                false => any(case >> corner & 1),
            });
            for far in 0..16 {
                let mut far_corners = (0..4).map(|bit| any(far >> bit & 1));
                let other = std::array::from_fn(|corner| match is_shared(corner) {
                    true => far_corners.next().unwrap(),
                    false => own[opposite(corner)],
                });
                let mut reversed = rim(other, axis, 1 - side);
                reversed.iter_mut().for_each(|segment| segment.reverse());
                reversed.sort_unstable();
                assert_eq!(rim(own, axis, side), reversed, "{own:?} beside {other:?}");
            }
            let edge = |end: [i32; 3]| end.map(|steps| (steps + 1023) / 1024 + steps / 1024);
            rims.insert(BTreeSet::from_iter(rim(own, axis, side).iter().map(|s| s.map(edge))));
        }
        ambiguous += rims.len() - 1;
    }
    assert_eq!(ambiguous, 6 * 2 * 16, "each ambiguous face must have had both outcomes");
}

#[test]
fn corners_are_joined_where_the_blend_of_their_face_joins_them() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let [a, b, c, d] = [128, 0, 0, 128].map(|least| least + random.u8(..128));
        // They are joined unless some line across the face between them is all air.
        let blend = |from: u8, to: u8, t: f64| f64::from(from) * (1.0 - t) + f64::from(to) * t;
        let widest = |t: f64| blend(a, b, t).max(blend(c, d, t));
        let narrowest = (0..=4000).map(|t| widest(f64::from(t) / 4000.0)).fold(255.0, f64::min);
        let triangles = march([a, b, c, d, 0, 0, 0, 0].map(|it| ground(it, 1))).triangles().count();
        if (narrowest - 127.5).abs() > 0.05 {
            assert_eq!(triangles, if narrowest > 127.5 { 4 } else { 2 }, "{:?}", [a, b, c, d]);
        }
    }
}

#[test]
fn a_crossing_is_the_nearest_step_and_never_a_corner() {
    for (solid, air) in (128..=255).flat_map(|solid| (0..128).map(move |air| (solid, air))) {
        let marched = march(CORNERS.map(|corner| ground([solid, air][corner.y as usize], 1)));
        let height = marched.triangles().next().unwrap()[0].steps.y;
        let exact = (f64::from(solid) - 127.5) / f64::from(solid - air) * 1024.0;
        assert!((f64::from(height) - exact).abs() <= 0.5 && (1..1024).contains(&height));
    }
}
