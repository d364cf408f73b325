//! Lines against the ground within one marched cube.

use glam::{DVec3, IVec3};
use quarry_mesh::{CORNERS, Marched, Sample, march};
use quarry_voxel::{AIR, Cell, Form, Hit, Ray, TypeId, line_crossing};

/// A crossing this near to a line's start, as a share of its length, is at the start.
const EPSILON: f64 = 1e-7;

pub struct MarchedCube {
    /// The position of the first corner.
    origin: DVec3,
    corners: [Corner; 8],
    marched: Marched,
}

#[derive(Clone, Copy)]
struct Corner {
    offset: IVec3,
    cell: IVec3,
    sample: Sample,
    /// Whether the cell is air or a shape, which leaves room around it.
    is_open: bool,
}

impl MarchedCube {
    /// Marches the cube at a cell, unless it has no ground. `read` gives the place and value of the cell for a corner.
    pub fn new(
        first: IVec3,
        form: impl Fn(TypeId) -> Form,
        mut read: impl FnMut(IVec3) -> (IVec3, Cell),
    ) -> Option<Self> {
        let corners = CORNERS.map(|offset| {
            let (cell, value) = read(first + offset);
            let sample = Sample::of(value, form(value.type_id()));
            Corner { offset, cell, sample, is_open: !value.is_solid() || sample.is_shape }
        });
        let samples = corners.map(|corner| corner.sample);
        let cube = || Self { origin: first.as_dvec3() + 0.5, corners, marched: march(samples) };
        samples.iter().any(|&sample| is_ground(sample)).then(cube)
    }

    /// Returns each crossing of a line with a triangle: its distance in multiples of `along`, and the normal.
    fn crossings(&self, from: DVec3, along: DVec3) -> impl Iterator<Item = (f64, DVec3)> {
        let start = from - self.origin;
        self.marched.triangles().filter_map(move |triangle| {
            line_crossing(triangle.map(|point| point.position().as_dvec3()), start, along)
        })
    }

    fn ground(&self) -> impl Iterator<Item = Corner> {
        self.corners.into_iter().filter(|corner| is_ground(corner.sample))
    }

    fn towards(&self, corner: Corner, from: DVec3) -> DVec3 {
        self.origin + corner.offset.as_dvec3() - from
    }

    /// Returns the distance to the first hit on the front of a triangle, and that hit. Its cells are the
    /// nearest ground and air that touch.
    pub fn hit(&self, ray: Ray) -> Option<(f64, Hit)> {
        let is_front = |&(distance, normal): &(f64, DVec3)| {
            distance <= ray.length && normal.dot(ray.direction) < 0.0
        };
        let (distance, normal) =
            min_by_key(self.crossings(ray.from, ray.direction).filter(is_front), |it| it.0)?;
        let position = ray.at(distance);
        let pairs = self.ground().flat_map(|solid| self.corners.map(|air| [solid, air]));
        let edges = pairs.filter(|[solid, air]| {
            !air.sample.is_solid() && solid.offset.distance_squared(air.offset) == 1
        });
        let [solid, air] = min_by_key(edges, |pair| {
            let distance: f64 = pair.iter().map(|&end| self.towards(end, position).length()).sum();
            // Glass is air to the ground, and yet nothing can be put there.
            distance + if pair[1].is_open { 0.0 } else { 4.0 }
        })?;
        let type_id = solid.sample.ground;
        Some((distance, Hit { position, normal, cell: solid.cell, adjacent: air.cell, type_id }))
    }

    /// Returns the nearest cell of ground and its type, if a point is beneath the surface.
    pub fn ground_around(&self, point: DVec3) -> Option<(IVec3, TypeId)> {
        let distance = |corner: &Corner| self.towards(*corner, point).length();
        let nearest = min_by_key(self.ground(), distance)?;
        let along = self.towards(nearest, point);
        let is_inside =
            match min_by_key(self.crossings(point, along).filter(|it| it.0 <= 1.0), |it| it.0) {
                Some((times, normal)) => times > EPSILON && normal.dot(along) > 0.0,
                // Where only blocks part ground from air, there are no triangles.
                None => {
                    self.marched.triangles().next().is_some()
                        || min_by_key(self.corners, distance)?.sample.is_solid()
                }
            };
        is_inside.then_some((nearest.cell, nearest.sample.ground))
    }
}

fn is_ground(sample: Sample) -> bool {
    sample.ground != AIR
}

fn min_by_key<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> Option<T> {
    items.into_iter().min_by(|a, b| key(a).total_cmp(&key(b)))
}
