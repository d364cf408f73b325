//! Walking a ray through the grid, cell by cell.

use std::iter;

use glam::{DVec3, IVec3};

use crate::{AIR, CellBox, TypeId, cell_at};

/// A ray ends after this many cells.
pub const MAX_RAY_LENGTH: f64 = 8192.0;

/// A line this near to a triangle, as a share of its size, still hits. So no ray slips between two triangles.
const EPSILON: f64 = 1e-7;

/// Returns where a line crosses a clockwise triangle, in multiples of `along`, and the triangle's normal.
/// A crossing behind `from` does not count.
#[inline]
pub fn line_crossing([a, b, c]: [DVec3; 3], from: DVec3, along: DVec3) -> Option<(f64, DVec3)> {
    let normal = (c - a).cross(b - a);
    let times = (a - from).dot(normal) / along.dot(normal);
    let point = from + along * times;
    let least = -EPSILON * normal.length_squared();
    let is_beside = |p: DVec3, q: DVec3| (point - p).cross(q - p).dot(normal) >= least;
    let is_met = times >= -EPSILON && is_beside(a, b) && is_beside(b, c) && is_beside(c, a);
    (is_met && times.is_finite()).then(|| (times.max(0.0), normal.normalize()))
}

/// Where a ray first met a cell that stops rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The point on the surface, or the ray's start if that is inside.
    pub position: DVec3,
    /// The surface's outward direction, or zero if the ray started inside.
    pub normal: DVec3,
    /// The cell that was hit.
    pub cell: IVec3,
    /// The cell in front of the surface, or the hit cell if the ray started inside.
    pub adjacent: IVec3,
    /// The type of the cell that was hit.
    pub type_id: TypeId,
}

/// A line segment from a point, measured in cells.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// The ray's origin.
    pub from: DVec3,
    /// The ray's direction: a unit vector, or zero.
    pub direction: DVec3,
    /// The ray's length, up to [`MAX_RAY_LENGTH`].
    pub length: f64,
}

/// A cell that a ray enters.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The cell that is entered.
    pub cell: IVec3,
    /// The distance along the ray at which the cell is entered.
    pub distance: f64,
    /// The outward direction of the face that the ray enters by, or zero for the first cell.
    pub normal: IVec3,
}

impl Ray {
    /// Returns the ray between two finite points, unless it starts too far off to reach a box.
    pub fn towards(from: DVec3, to: DVec3, bounds: CellBox) -> Option<Self> {
        let is_near = bounds.grown(MAX_RAY_LENGTH as i32 + 1).contains(cell_at(from));
        let direction = (to - from).normalize_or_zero();
        let length = from.distance(to).min(MAX_RAY_LENGTH);
        is_near.then_some(Self { from, direction, length })
    }

    /// Returns the point at a distance along the ray.
    pub fn at(self, distance: f64) -> DVec3 {
        self.from + self.direction * distance
    }

    /// Returns each cell that the ray passes through, in order.
    pub fn steps(self) -> impl Iterator<Item = Step> {
        let Self { from, direction, length } = self;
        // How far along the ray it leaves a cell on one axis. This is worked out afresh for each
        // cell, so that no error builds up.
        let exit = move |cell: IVec3, axis: usize| {
            if direction[axis] == 0.0 {
                return f64::INFINITY;
            }
            let wall = cell[axis] + i32::from(direction[axis] > 0.0);
            (f64::from(wall) - from[axis]) / direction[axis]
        };
        let first = Step { cell: cell_at(from), distance: 0.0, normal: IVec3::ZERO };
        let mut exits = DVec3::from([0, 1, 2].map(|axis| exit(first.cell, axis)));
        iter::successors(Some(first), move |last| {
            let axis = exits.min_position();
            let normal = IVec3::AXES[axis] * if direction[axis] > 0.0 { -1 } else { 1 };
            let step = Step { cell: last.cell - normal, distance: exits[axis], normal };
            exits[axis] = exit(step.cell, axis);
            (step.distance <= length).then_some(step)
        })
    }

    /// Returns the ray's hit on a cube of a type, at one of its steps.
    pub fn hit(self, Step { cell, distance, normal }: Step, type_id: TypeId) -> Hit {
        let position = self.at(distance).clamp(cell.as_dvec3(), cell.as_dvec3() + 1.0);
        Hit { position, normal: normal.as_dvec3(), cell, adjacent: cell + normal, type_id }
    }

    /// Returns the hit on the first cube. `type_at` must give air for each cell whose type does not
    /// [stop rays](crate::BlockTable::stops_rays).
    pub fn cast(self, mut type_at: impl FnMut(IVec3) -> TypeId) -> Option<Hit> {
        let mut steps = self.steps().map(|step| (step, type_at(step.cell)));
        steps.find(|&(_, type_id)| type_id != AIR).map(|(step, type_id)| self.hit(step, type_id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn over_flat_ground(from: [f64; 3], to: [f64; 3]) -> Option<Hit> {
        let ground = |cell: IVec3| TypeId::from(cell.y < 0);
        Ray::towards(from.into(), to.into(), CellBox::world(-96, 160))?.cast(ground)
    }

    #[test]
    fn a_ray_hits_the_cell_that_testing_every_cell_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let bounds = CellBox::sized(IVec3::splat(-6), IVec3::splat(12));
        let solid: Vec<_> = bounds.iter().filter(|_| random.u8(..) < 12).collect();
        let mut hits = 0;
        for _ in 0..2000 {
            let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 16.0 - 8.0;
            let (from, to) = (point(), point());
            let entry = |cell: &IVec3| {
                let walls = [0.0, 1.0].map(|far| (cell.as_dvec3() + far - from) / (to - from));
                let enters = walls[0].min(walls[1]).max_element().max(0.0);
                let leaves = walls[0].max(walls[1]).min_element().min(1.0);
                (enters <= leaves).then_some((enters, *cell))
            };
            let nearest = solid.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0));
            let hit =
                Ray::towards(from, to, bounds).unwrap().cast(|cell| solid.contains(&cell).into());
            assert_eq!(hit.map(|hit| hit.cell), nearest.map(|(_, cell)| cell));
            if let (Some(hit), Some((share, _))) = (hit, nearest) {
                assert!(hit.position.distance(from.lerp(to, share)) < 1e-9);
                hits += 1;
            }
        }
        assert!(hits > 300, "only {hits} rays hit");
    }

    #[test]
    fn zero_components_of_either_sign_keep_to_their_column() {
        for (start, end) in [(0.0, -0.0), (-0.0, 0.0), (0.0, 0.0)] {
            let hit = over_flat_ground([start, 5.0, start], [end, -5.0, end]).unwrap();
            assert_eq!((hit.cell, hit.normal), (IVec3::NEG_Y, DVec3::Y));
        }
    }

    #[test]
    fn odd_rays_end() {
        assert_eq!(over_flat_ground([0.5; 3], [0.5; 3]), None);
        assert_eq!(over_flat_ground([-0.5; 3], [-0.5; 3]).unwrap().normal, DVec3::ZERO);
        assert_eq!(over_flat_ground([0.5; 3], [1e38; 3]), None);
        assert_eq!(over_flat_ground([1e38; 3], [-1.0; 3]), None);
        assert_eq!(over_flat_ground([0.0, 8193.0, 0.0], [0.0, -1e38, 0.0]), None);
        assert!(over_flat_ground([0.0, 8191.0, 0.0], [0.0, -1e38, 0.0]).is_some());
    }
}
