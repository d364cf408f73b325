//! The physics bodies around a walker, as obstacles for its box.
//!
//! The engine is asked only which shapes are near. The walker sweeps against those itself, so that it
//! slides, steps and keeps its gap as it does on cells, in either physics engine.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::{BodyState, ShapeType};
use godot::classes::{BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use quarry_voxel::CellBox;
use quarry_world::Obstacles;

use crate::convert::{ToEngine, ToPlain};
use crate::space::Space;

/// The most shapes that stop a walker at once.
const MAX_SHAPES: i32 = 128;
/// How many corners stand for the rim of a cylinder.
const RIM_CORNERS: i32 = 12;

/// Finds the bodies that stop one walker.
pub struct BodyQuery<'a> {
    pub walker: &'a Node3D,
    /// The world that it walks on, whose own colliders do not count.
    pub world: InstanceId,
    pub space: &'a Space,
    pub layers: u32,
}

impl BodyQuery<'_> {
    /// Returns the shapes that overlap a box of cells, leaving out the terrain's and the walker's own.
    pub fn obstacles_in(&self, cells: CellBox) -> Obstacles {
        let mut obstacles = Obstacles::default();
        let state = self.walker.get_world_3d().and_then(|it| it.get_direct_space_state());
        let Some(mut state) = state else { return obstacles };
        let bounds = self.space.to_global.to_engine() * cells.to_engine();
        let mut shape = BoxShape3D::new_gd();
        shape.set_size(bounds.size);
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape(&shape);
        query.set_transform(Transform3D::IDENTITY.translated(bounds.center()));
        query.set_collision_mask(self.layers);

        let mut excluded = Array::<Rid>::new();
        let hits = loop {
            let hits = state.intersect_shape_ex(&query).max_results(MAX_SHAPES).done();
            let (ignored, others): (Vec<_>, Vec<_>) =
                hits.iter_shared().partition(|it| self.ignores(it));
            // Ignored shapes may have taken the place of others in a full result.
            if ignored.is_empty() || hits.len() < MAX_SHAPES as usize {
                break others;
            }
            excluded
                .extend(ignored.iter().map(|hit| field::<Rid>(hit, "rid").unwrap_or(Rid::Invalid)));
            query.set_exclude(&excluded);
        };
        for hit in hits {
            self.add_shape(&hit, cells, &mut obstacles);
        }
        obstacles
    }

    fn ignores(&self, hit: &VarDictionary) -> bool {
        let id = field::<i64>(hit, "collider_id").and_then(InstanceId::try_from_i64);
        // The world is told by its id, since another thread may be using the node.
        id == Some(self.world)
            || id.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()).is_some_and(|node| {
                self.walker.is_ancestor_of(&node) || node.is_class("SoftBody3D")
            })
    }

    /// Adds the shape of a query's result. Of many triangles, only those near a box of cells are added.
    fn add_shape(
        &self,
        hit: &VarDictionary,
        near: CellBox,
        obstacles: &mut Obstacles,
    ) -> Option<()> {
        let server = PhysicsServer3D::singleton();
        let body = field::<Rid>(hit, "rid")?;
        let index = field::<i32>(hit, "shape")?;
        let shape = server.body_get_shape(body, index);
        let placed: Transform3D =
            server.body_get_state(body, BodyState::TRANSFORM).try_to().ok()?;
        let placed = placed * server.body_get_shape_transform(body, index);
        let to_cells = self.space.to_cells * placed.to_plain();
        let data = server.shape_get_data(shape);
        let fields = data.try_to::<VarDictionary>().unwrap_or_default();
        match server.shape_get_type(shape) {
            ShapeType::CONCAVE_POLYGON => {
                let points: PackedVector3Array = field(&fields, "faces")?;
                let triangles =
                    points.as_slice().as_chunks().0.iter().map(|it| it.map(ToPlain::to_plain));
                add_triangles(triangles, to_cells, near, obstacles);
            }
            ShapeType::HEIGHTMAP => {
                let around = to_cells.inverse().to_engine() * near.to_engine();
                add_triangles(height_map(&fields, around)?, to_cells, near, obstacles);
            }
            kind => {
                let center = (near.min + near.max).as_dvec3() / 2.0;
                let around = to_cells.inverse().transform_point3(center);
                let (points, radius) = convex_hull(kind, &data, &fields, around)?;
                let points =
                    Vec::from_iter(points.into_iter().map(|it| to_cells.transform_point3(it)));
                obstacles.add_convex(&points, radius * to_cells.x_axis.length());
            }
        }
        Some(())
    }
}

fn field<T: FromGodot>(fields: &VarDictionary, key: &str) -> Option<T> {
    fields.get(key)?.try_to().ok()
}

/// Returns a convex shape as all that is within a radius of the hull of some points. An endless one is
/// cut off well away from the point `around`.
fn convex_hull(
    kind: ShapeType,
    data: &Variant,
    fields: &VarDictionary,
    around: DVec3,
) -> Option<(Vec<DVec3>, f64)> {
    let corners = |[x, y, z]: [DVec3; 3], center: DVec3| {
        let sign = |at: i32, bit: i32| f64::from(at >> bit & 1) * 2.0 - 1.0;
        (0..8).map(|at| center + x * sign(at, 0) + y * sign(at, 1) + z * sign(at, 2)).collect()
    };
    let round = || Some((field::<f64>(fields, "radius")?, field::<f64>(fields, "height")? / 2.0));
    Some(match kind {
        ShapeType::BOX => {
            let half = data.try_to::<Vector3>().ok()?.to_plain();
            (corners(DVec3::AXES.map(|axis| axis * half), DVec3::ZERO), 0.0)
        }
        ShapeType::SPHERE => (vec![DVec3::ZERO], data.try_to().ok()?),
        ShapeType::CAPSULE => {
            let (radius, half) = round()?;
            (vec![DVec3::Y * (half - radius), DVec3::Y * (radius - half)], radius)
        }
        ShapeType::CYLINDER => {
            let (radius, half) = round()?;
            let angles = (0..RIM_CORNERS).map(|at| TAU * f64::from(at) / f64::from(RIM_CORNERS));
            let rim = angles.map(|angle| DVec3::new(angle.cos(), 0.0, angle.sin()) * radius);
            (rim.flat_map(|it| [it.with_y(half), it.with_y(-half)]).collect(), 0.0)
        }
        ShapeType::CONVEX_POLYGON => {
            let points = data.try_to::<PackedVector3Array>().ok()?;
            (points.as_slice().iter().map(|it| it.to_plain()).collect(), 0.0)
        }
        ShapeType::WORLD_BOUNDARY => {
            const REACH: f64 = 1000.0;
            let plane = data.try_to::<Plane>().ok()?;
            let normal = plane.normal.to_plain().try_normalize()?;
            let (u, v) = normal.any_orthonormal_pair();
            let center = around + normal * (f64::from(plane.d) - around.dot(normal) - REACH);
            (corners([u, normal, v].map(|axis| axis * REACH), center), 0.0)
        }
        _ => return None,
    })
}

/// Returns the triangles of a height map under a box in its own space.
fn height_map(fields: &VarDictionary, around: Aabb) -> Option<impl Iterator<Item = [DVec3; 3]>> {
    let width: i32 = field(fields, "width")?;
    let depth: i32 = field(fields, "depth")?;
    let heights: PackedFloat32Array = field(fields, "heights")?;
    let middle = DVec3::new((width - 1).into(), 0.0, (depth - 1).into()) / 2.0;
    let [low, high] =
        [around.position, around.end()].map(|it| (it.to_plain() + middle).with_y(0.0));
    let squares = CellBox::new(glam::IVec3::ZERO, glam::IVec3::new(width - 1, 1, depth - 1));
    Some(CellBox::covering(low, high).intersection(squares).iter().flat_map(move |square| {
        let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[right, down]| {
            let [x, z] = [square.x + right, square.z + down];
            let height = heights.get((z * width + x) as usize).unwrap_or_default();
            DVec3::new(x.into(), height.into(), z.into()) - middle
        });
        [[a, b, d], [b, c, d]]
    }))
}

fn add_triangles(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    to_cells: DAffine3,
    near: CellBox,
    obstacles: &mut Obstacles,
) {
    let is_mirrored = to_cells.matrix3.determinant() < 0.0;
    for [a, b, c] in triangles.map(|it| it.map(|point| to_cells.transform_point3(point))) {
        if !CellBox::covering(a.min(b).min(c), a.max(b).max(c)).intersection(near).is_empty() {
            obstacles.add_triangle(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
    }
}
