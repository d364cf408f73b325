//! A moving box against one box, triangle or convex shape, by separating axes.

use std::cell::OnceCell;

use glam::{DVec2, DVec3};

use super::convex::{Plane, enclosing_planes};

/// A box along the grid's axes, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// The box's centre.
    pub center: DVec3,
    /// Half the box's size.
    pub half: DVec3,
    /// The box stops this far short of obstacles, and may be as far into them without counting as stuck.
    /// The skin must be more than the position is ever rounded by.
    pub skin: f64,
}

impl Hull {
    /// Returns a box that is at least four skins thick, since a thinner one would slip between two cubes.
    pub fn new(center: DVec3, half: DVec3, skin: f64) -> Self {
        Self { center, half: half.max(DVec3::splat(2.0 * skin)), skin }
    }

    /// Returns the box after a motion.
    #[inline]
    pub fn moved(self, motion: DVec3) -> Self {
        Self { center: self.center + motion, ..self }
    }
}

/// Where a box is stopped.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// How much of the motion is done at the contact, from 0 to 1.
    pub fraction: f64,
    /// Points away from the obstacle.
    pub normal: DVec3,
}

/// Boxes, triangles and convex shapes, in cells. Their bounding boxes are stored apart, since those alone rule out most.
#[derive(Default)]
pub struct Obstacles {
    /// The centre and half size of each bounding box: first the triangles, then the convex shapes, and then the boxes.
    boxes: Vec<[DVec3; 2]>,
    triangles: Vec<Triangle>,
    convex_shapes: Vec<Vec<Plane>>,
}

pub struct Obstacle<'a> {
    /// The centre of the obstacle's bounding box.
    center: DVec3,
    half: DVec3,
    triangle: Option<&'a Triangle>,
    /// The sides of a convex shape. An obstacle with no triangle and no planes is its own bounding box.
    planes: &'a [Plane],
}

struct Triangle {
    corners: [DVec3; 3],
    front: DVec3,
    /// The outward normal of each side of the triangle's projection in each of [`PLANES`]. Most sweeps never need them.
    sides: OnceCell<[[DVec2; 3]; 3]>,
}

/// For each projection: the axis that it is along, and the two axes of its plane.
const PLANES: [[usize; 3]; 3] = [[1, 2, 0], [0, 1, 2], [2, 0, 1]];

impl Triangle {
    /// Returns whether all of a box is in front of the triangle's plane.
    fn is_behind(&self, hull: Hull) -> bool {
        (hull.center - self.corners[0]).dot(self.front) >= hull.half.dot(self.front.abs())
    }

    /// Computes `sides`. A side that runs along the grid gets zero, since the bounding box covers that axis.
    fn find_sides(&self) -> [[DVec2; 3]; 3] {
        PLANES.map(|[axis, u, v]| {
            [0, 1, 2].map(|side| {
                let along = self.corners[side] - self.corners[(side + 1) % 3];
                let across = DVec2::new(along[v], -along[u]) * self.front[axis].signum();
                if across.element_product() == 0.0 { DVec2::ZERO } else { across.normalize() }
            })
        })
    }
}

impl Obstacles {
    pub(super) fn clear(&mut self) {
        self.boxes.clear();
        self.triangles.clear();
        self.convex_shapes.clear();
    }

    /// Returns whether there are no obstacles.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Adds a triangle that is clockwise from the front, unless it has no area.
    pub fn add_triangle(&mut self, [a, b, c]: [DVec3; 3]) {
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let Some(front) = (c - a).cross(b - a).try_normalize() else { return };
        self.insert_box(self.triangles.len(), [(low + high) / 2.0, (high - low) / 2.0]);
        self.triangles.push(Triangle { corners: [a, b, c], front, sides: OnceCell::new() });
    }

    /// Adds all that is within `radius` of the convex hull of some points.
    pub fn add_convex(&mut self, points: &[DVec3], radius: f64) {
        let low = points.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let high = points.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
        if low.is_finite() && high.is_finite() {
            let index = self.triangles.len() + self.convex_shapes.len();
            self.insert_box(index, [(low + high) / 2.0, (high - low) / 2.0 + radius]);
            self.convex_shapes.push(enclosing_planes(points, radius));
        }
    }

    /// Inserts the bounding box of a triangle or a convex shape, at a cost that the plain boxes do not add to.
    fn insert_box(&mut self, index: usize, bounds: [DVec3; 2]) {
        let first_plain = self.triangles.len() + self.convex_shapes.len();
        let last = self.boxes.len();
        self.boxes.push(bounds);
        self.boxes.swap(first_plain, last);
        self.boxes[index..=first_plain].rotate_right(1);
    }

    pub(super) fn add_box(&mut self, center: DVec3, half: DVec3) {
        self.boxes.push([center, half]);
    }

    /// Returns the obstacles that are near enough to a moving box to matter.
    #[inline(always)]
    pub(super) fn near(&self, hull: Hull, motion: DVec3) -> impl Iterator<Item = Obstacle<'_>> {
        let middle = hull.center + motion / 2.0;
        let reach = hull.half + motion.abs() / 2.0 + hull.skin;
        self.boxes.iter().enumerate().filter_map(move |(at, &[center, half])| {
            let is_near = (middle - center).abs().cmple(reach + half).all();
            is_near.then(|| {
                let shape = self.convex_shapes.get(at.wrapping_sub(self.triangles.len()));
                let planes = shape.map_or(&[][..], Vec::as_slice);
                Obstacle { center, half, triangle: self.triangles.get(at), planes }
            })
        })
    }
}

impl Obstacle<'_> {
    /// Visits each possible separating axis between a box and the obstacle, with the gap along it, until
    /// a visit returns `None`. The two overlap exactly if no gap is positive.
    #[inline(always)]
    fn gaps(&self, hull: Hull, mut visit: impl FnMut(DVec3, f64) -> Option<()>) -> Option<()> {
        let offset = hull.center - self.center;
        let reach = hull.half + self.half;
        if let Some(&Triangle { corners: [a, ..], front: normal, .. }) = self.triangle {
            let height = (hull.center - a).dot(normal);
            let reach = hull.half.dot(normal.abs());
            visit(normal, height - reach)?;
            visit(-normal, -height - reach)?;
        }
        for (axis, along) in DVec3::AXES.into_iter().enumerate() {
            visit(along, offset[axis] - reach[axis])?;
            visit(-along, -offset[axis] - reach[axis])?;
        }
        for &Plane { normal, point } in self.planes {
            visit(normal, (hull.center - point).dot(normal) - hull.half.dot(normal.abs()))?;
        }
        let Some(triangle) = self.triangle else { return Some(()) };
        // In a projection the triangle and the box are polygons, so no other axis can separate them.
        let sides = triangle.sides.get_or_init(|| triangle.find_sides());
        for ([_, u, v], sides) in PLANES.into_iter().zip(sides) {
            for (across, corner) in sides.iter().zip(triangle.corners) {
                if across.x != 0.0 {
                    let from = hull.center - corner;
                    let reach = across.x.abs() * hull.half[u] + across.y.abs() * hull.half[v];
                    let normal = DVec3::AXES[u] * across.x + DVec3::AXES[v] * across.y;
                    visit(normal, across.x * from[u] + across.y * from[v] - reach)?;
                }
            }
        }
        Some(())
    }

    /// Returns the direction and distance out of the obstacle for a box that is in it. That never leads behind a triangle.
    pub fn overlap(&self, hull: Hull) -> Option<(DVec3, f64)> {
        let mut way_out = (DVec3::Y, f64::INFINITY);
        self.gaps(hull, |normal, gap| {
            if -gap < way_out.1 && self.triangle.is_none_or(|it| it.front.dot(normal) > 0.0) {
                way_out = (normal, -gap);
            }
            (gap <= -hull.skin).then_some(())
        })?;
        Some(way_out)
    }

    /// Returns where the obstacle stops a box, if that is by the fraction `latest` of its motion. A box that
    /// is already inside may go any way but further in.
    #[inline]
    pub fn sweep(&self, hull: Hull, motion: DVec3, latest: f64) -> Option<Contact> {
        // Sliding along a face must not count as closing on it, however it is rounded.
        const PARALLEL: f64 = 1e-10;
        if self.triangle.is_some_and(|it| it.front.dot(motion) > PARALLEL) {
            return None;
        }
        let mut enters = None::<Contact>;
        let mut leaves = f64::INFINITY;
        self.gaps(hull, |normal, gap| {
            let closing = -normal.dot(motion);
            if gap <= -hull.skin {
                if closing < 0.0 {
                    leaves = leaves.min((gap + hull.skin / 2.0) / closing);
                }
                return Some(());
            }
            (closing > PARALLEL && gap - closing < hull.skin / 2.0).then_some(())?;
            let fraction = (gap - hull.skin) / closing;
            (fraction <= latest).then_some(())?;
            if enters.is_none_or(|it| fraction > it.fraction) {
                enters = Some(Contact { fraction, normal });
            }
            Some(())
        })?;
        match enters {
            Some(it) if it.fraction >= leaves => None,
            Some(it) => {
                let fraction = it.fraction.max(0.0);
                // The edge where two slopes join is no wall to a box that slides along them.
                let face = self.triangle.filter(|it| it.is_behind(hull.moved(motion * fraction)));
                Some(Contact { fraction, normal: face.map_or(it.normal, |face| face.front) })
            }
            None => {
                let (normal, _) = self.overlap(hull)?;
                (normal.dot(motion) < -PARALLEL).then_some(Contact { fraction: 0.0, normal })
            }
        }
    }
}
