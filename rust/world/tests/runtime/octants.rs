//! What the screen has of each octant, and rays through its triangles.

use std::cell::Cell;
use std::collections::HashMap;

use glam::{DVec3, Vec3};
use quarry_mesh::MeshView;
use quarry_mesh::lod::Octant;
use quarry_world::Visibility;

use crate::rig::Rig;

thread_local! {
    /// Whether the meshes of this test keep their triangles.
    pub static KEEPS_TRIANGLES: Cell<bool> = const { Cell::new(false) };
}

pub type OctantScreen = HashMap<Octant, DrawnOctant>;

#[derive(Default)]
pub struct DrawnOctant {
    pub hashes: [u64; 3],
    /// By layer, and then those of its skirts.
    pub triangles: [Vec<[Vec3; 3]>; 4],
    pub visibility: Visibility,
}

pub struct Hit {
    pub distance: f64,
    pub octant: Octant,
    pub is_front: bool,
}

pub fn triangles_to_keep(mesh: MeshView) -> Vec<[Vec3; 3]> {
    let surfaces = mesh.surfaces().filter(|_| KEEPS_TRIANGLES.get());
    surfaces
        .flat_map(|it| Vec::from_iter(it.indices().map(|at| at.map(|at| it.position(at)))))
        .collect()
}

pub fn random_direction(random: &mut fastrand::Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize()
}

impl Rig {
    /// Returns the first triangle that a ray meets, in the octants whose visibility passes a test.
    pub fn first_hit(
        &self,
        from: DVec3,
        direction: DVec3,
        counts: fn(Visibility) -> bool,
    ) -> Option<Hit> {
        let is_crossed = |octant: &Octant| {
            let cells = octant.cells().grown(2 * octant.scale());
            let [a, b] = [cells.min, cells.max].map(|it| (it.as_dvec3() - from) / direction);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element()
        };
        let crossed =
            self.octants.iter().filter(|(at, it)| counts(it.visibility) && is_crossed(at));
        let hits = crossed.flat_map(|(&octant, drawn)| {
            let from = from - octant.corner().as_dvec3();
            drawn.triangles.iter().flatten().filter_map(move |triangle| {
                let (distance, is_front) =
                    intersect(from, direction, triangle.map(Vec3::as_dvec3))?;
                Some(Hit { distance, octant, is_front })
            })
        });
        // Two skirts lie back to back, and the one that faces the ray is drawn.
        let order = |hit: &Hit| hit.distance + if hit.is_front { 0.0 } else { 0.05 };
        hits.min_by(|a, b| order(a).total_cmp(&order(b)))
    }
}

/// Returns how far along a ray a triangle is, and whether its corners run clockwise from there.
fn intersect(from: DVec3, direction: DVec3, corners: [DVec3; 3]) -> Option<(f64, bool)> {
    let [a, b, c] = corners.map(|it| it - from);
    let weights = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(direction)));
    let is_inside = weights.min_element() >= 0.0 || weights.max_element() <= 0.0;
    let distance = a.dot(b.cross(c)) / weights.element_sum();
    (is_inside && distance > 0.0).then(|| (distance, weights.element_sum() > 0.0))
}
