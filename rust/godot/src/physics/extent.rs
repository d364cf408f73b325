//! Measures a body from the shapes that the physics server has for it.

use std::f32::consts::PI;

use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{CollisionObject3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;

/// The share of its AABB that a convex or concave shape is taken to fill.
const MESH_SHARE: f32 = 0.65;

/// The size of a body's shapes, in the body's local space.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// The AABB of all the shapes.
    pub bounds: Aabb,
    /// The centre of the thickest shape.
    pub core: Vector3,
    /// Half the smallest width of the thickest shape.
    pub radius: f32,
    /// The sum of the shapes' volumes. That of a mesh is an estimate.
    pub volume: f32,
}

impl Extent {
    /// Measures a body's enabled shapes, if it has any.
    pub fn of(body: &mut Gd<CollisionObject3D>) -> Option<Self> {
        let mut parts = Vec::new();
        for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let count = if body.is_shape_owner_disabled(owner) {
                0
            } else {
                body.shape_owner_get_shape_count(owner)
            };
            let transform = body.shape_owner_get_transform(owner);
            for shape in (0..count).filter_map(|at| body.shape_owner_get_shape(owner, at)) {
                let (bounds, center) = measure(&shape);
                let size = (bounds.size * transform.basis.get_scale()).abs();
                parts.push(Self {
                    bounds: transform * bounds,
                    core: transform * center,
                    radius: size.x.min(size.y).min(size.z) / 2.0,
                    volume: size.x * size.y * size.z * share_of_box(&shape, bounds.size),
                });
            }
        }
        parts.into_iter().filter(|it| it.bounds.is_finite()).reduce(|a, b| Self {
            bounds: a.bounds.merge(b.bounds),
            volume: a.volume + b.volume,
            ..if a.radius >= b.radius { a } else { b }
        })
    }
}

/// Returns the share of its AABB, which has a size, that a shape fills.
fn share_of_box(shape: &Gd<Shape3D>, size: Vector3) -> f32 {
    match PhysicsServer3D::singleton().shape_get_type(shape.get_rid()) {
        ShapeType::BOX => 1.0,
        ShapeType::SPHERE => PI / 6.0,
        ShapeType::CYLINDER => PI / 4.0,
        ShapeType::CAPSULE => PI / 4.0 * (1.0 - size.x / (3.0 * size.y).max(f32::MIN_POSITIVE)),
        _ => MESH_SHARE,
    }
}

/// Returns a shape's AABB.
pub fn shape_bounds(shape: &Gd<Shape3D>) -> Aabb {
    measure(shape).0
}

/// Returns a shape's AABB, and a point well inside the shape.
fn measure(shape: &Gd<Shape3D>) -> (Aabb, Vector3) {
    let server = PhysicsServer3D::singleton();
    let data = server.shape_get_data(shape.get_rid());
    let entry =
        |key: &str| data.try_to::<VarDictionary>().map(|it| it.get_or_nil(key)).unwrap_or_default();
    let number = |value: Variant| value.try_to::<f32>().unwrap_or_default();
    let of_half_size = |half: Vector3| (Aabb::new(-half.abs(), half.abs() * 2.0), Vector3::ZERO);
    let of_points = |points: Variant| {
        let points: PackedVector3Array = points.try_to().unwrap_or_default();
        let first = Aabb::new(points.get(0).unwrap_or_default(), Vector3::ZERO);
        let mean = points.as_slice().iter().sum::<Vector3>() / points.len().max(1) as f32;
        (points.as_slice().iter().fold(first, |bounds, &point| bounds.expand(point)), mean)
    };
    match server.shape_get_type(shape.get_rid()) {
        ShapeType::BOX => of_half_size(data.try_to().unwrap_or_default()),
        ShapeType::SPHERE => of_half_size(Vector3::splat(number(data.clone()))),
        ShapeType::CAPSULE | ShapeType::CYLINDER => {
            let radius = number(entry("radius"));
            of_half_size(Vector3::new(radius, number(entry("height")) / 2.0, radius))
        }
        ShapeType::CONVEX_POLYGON => of_points(data.clone()),
        ShapeType::CONCAVE_POLYGON => of_points(entry("faces")),
        ShapeType::SEPARATION_RAY => of_half_size(Vector3::BACK * number(entry("length"))),
        _ => of_half_size(Vector3::ZERO),
    }
}
