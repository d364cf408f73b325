//! The planes that enclose a physics body's convex shape, for sweeping a box against it.

use std::f64::consts::TAU;

use glam::{DVec3, IVec3};
use quarry_voxel::CellBox;

/// Up to this many points, a hull's own faces are found. Trying each three of more would take too long.
const MAX_EXACT_POINTS: usize = 16;
/// How many level planes go round a shape that is rounded, or has many points.
const LEVEL_PLANES: i32 = 16;

/// The side of a convex shape.
pub struct Plane {
    /// Points out of the shape.
    pub normal: DVec3,
    /// A point on the plane.
    pub point: DVec3,
}

/// Returns planes that enclose all that is within `radius` of the hull of some points.
pub fn enclosing_planes(points: &[DVec3], radius: f64) -> Vec<Plane> {
    let is_exact = radius == 0.0 && points.len() <= MAX_EXACT_POINTS;
    let normals = if is_exact { face_normals(points) } else { even_directions().collect() };
    let plane = |normal: DVec3| {
        let furthest = points.iter().max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal)))?;
        Some(Plane { normal, point: furthest + normal * radius })
    };
    normals.into_iter().filter_map(plane).collect()
}

fn face_normals(points: &[DVec3]) -> Vec<DVec3> {
    let mut normals: Vec<DVec3> = Vec::new();
    for (first, &a) in points.iter().enumerate() {
        for (second, &b) in points.iter().enumerate().skip(first + 1) {
            for &c in &points[second + 1..] {
                let Some(across) = (b - a).cross(c - a).try_normalize() else { continue };
                for normal in [across, -across] {
                    let is_face = points.iter().all(|point| (point - a).dot(normal) < 1e-5);
                    if is_face && normals.iter().all(|known| known.dot(normal) < 1.0 - 1e-9) {
                        normals.push(normal);
                    }
                }
            }
        }
    }
    normals
}

fn even_directions() -> impl Iterator<Item = DVec3> {
    let around = CellBox::new(IVec3::NEG_ONE, IVec3::splat(2)).iter();
    let sloping = around.filter(|it| it.y != 0).map(|it| it.as_dvec3().normalize());
    let level = (0..LEVEL_PLANES).map(|at| TAU * f64::from(at) / f64::from(LEVEL_PLANES));
    sloping.chain(level.map(|angle| DVec3::new(angle.cos(), 0.0, angle.sin())))
}
