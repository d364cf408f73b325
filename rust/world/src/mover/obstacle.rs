//! A moving box against one cube or one triangle, by separating axes.

use std::cell::OnceCell;

use glam::{DVec2, DVec3};

/// A box along the grid's axes, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// Its middle.
    pub center: DVec3,
    /// Half its size.
    pub half: DVec3,
    /// It stops this far short of things, and may be as far into them without counting as stuck. This
    /// must be more than its position is ever rounded by.
    pub skin: f64,
}

impl Hull {
    /// A box that is thinner than its skin would slip between two cubes, so none is.
    pub fn new(center: DVec3, half: DVec3, skin: f64) -> Self {
        Self { center, half: half.max(DVec3::splat(2.0 * skin)), skin }
    }

    /// The same box, elsewhere.
    #[inline]
    pub fn moved(self, motion: DVec3) -> Self {
        Self { center: self.center + motion, ..self }
    }
}

/// Where a box is stopped.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// After how much of its motion, from 0 to 1.
    pub share: f64,
    /// Away from what stopped it.
    pub normal: DVec3,
}

/// Cubes and triangles. Their boxes are kept apart, since most are passed over for those alone.
#[derive(Default)]
pub struct Obstacles {
    /// The middle and half the size of each: first those of the triangles, and then the cubes.
    boxes: Vec<[DVec3; 2]>,
    triangles: Vec<Triangle>,
}

pub struct Obstacle<'a> {
    /// The box around it.
    center: DVec3,
    half: DVec3,
    /// Unless it is that box.
    triangle: Option<&'a Triangle>,
}

struct Triangle {
    corners: [DVec3; 3],
    front: DVec3,
    /// Across each side of its shadow in each of [`PLANES`], outwards. Most sweeps never need them.
    sides: OnceCell<[[DVec2; 3]; 3]>,
}

/// An axis, and the two that a shadow along it lies in.
const PLANES: [[usize; 3]; 3] = [[1, 2, 0], [0, 1, 2], [2, 0, 1]];

impl Triangle {
    /// A side that runs along the grid gets zero, since it is a side of the box around the triangle.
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
    pub fn clear(&mut self) {
        self.boxes.clear();
        self.triangles.clear();
    }

    /// These come before any cube.
    pub fn add_triangle(&mut self, [a, b, c]: [DVec3; 3]) {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let front = (c - a).cross(b - a).normalize();
        self.boxes.push([(low + high) / 2.0, (high - low) / 2.0]);
        self.triangles.push(Triangle { corners: [a, b, c], front, sides: OnceCell::new() });
    }

    pub fn add_cube(&mut self, center: DVec3) {
        self.boxes.push([center, DVec3::splat(0.5)]);
    }

    /// Those that are near enough to a moving box to matter.
    #[inline(always)]
    pub fn near(&self, hull: Hull, motion: DVec3) -> impl Iterator<Item = Obstacle<'_>> {
        let middle = hull.center + motion / 2.0;
        let reach = hull.half + motion.abs() / 2.0 + hull.skin;
        self.boxes.iter().enumerate().filter_map(move |(at, &[center, half])| {
            let is_near = (middle - center).abs().cmple(reach + half).all();
            is_near.then(|| Obstacle { center, half, triangle: self.triangles.get(at) })
        })
    }
}

impl Obstacle<'_> {
    /// Visits each direction that could part a box from it, with the gap along that, until one returns
    /// `None`. They overlap exactly if no gap is positive.
    #[inline(always)]
    fn gaps(&self, hull: Hull, mut visit: impl FnMut(DVec3, f64) -> Option<()>) -> Option<()> {
        let (offset, reach) = (hull.center - self.center, hull.half + self.half);
        if let Some(&Triangle { corners: [a, ..], front: normal, .. }) = self.triangle {
            let (height, reach) = ((hull.center - a).dot(normal), hull.half.dot(normal.abs()));
            visit(normal, height - reach)?;
            visit(-normal, -height - reach)?;
        }
        for (axis, along) in DVec3::AXES.into_iter().enumerate() {
            visit(along, offset[axis] - reach[axis])?;
            visit(-along, -offset[axis] - reach[axis])?;
        }
        let Some(triangle) = self.triangle else { return Some(()) };
        // In the plane of a shadow the triangle and the box are polygons, so no other direction can part them.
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

    /// The way out for a box that is in it, and how far that is. From a triangle, that is never backwards.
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

    /// Where it stops a box, if that is by some share of its motion. One that is already in it may go any way but further in.
    #[inline]
    pub fn sweep(&self, hull: Hull, motion: DVec3, latest: f64) -> Option<Contact> {
        // Sliding along a face must not count as closing on it, however it is rounded.
        const PARALLEL: f64 = 1e-10;
        if self.triangle.is_some_and(|it| it.front.dot(motion) > PARALLEL) {
            return None;
        }
        let (mut enters, mut leaves) = (None::<Contact>, f64::INFINITY);
        self.gaps(hull, |normal, gap| {
            let closing = -normal.dot(motion);
            if gap <= -hull.skin {
                if closing < 0.0 {
                    leaves = leaves.min((gap - hull.skin / 2.0) / closing);
                }
                return Some(());
            }
            (closing > PARALLEL && gap - closing < hull.skin / 2.0).then_some(())?;
            let share = (gap - hull.skin) / closing;
            (share <= latest).then_some(())?;
            if enters.is_none_or(|it| share > it.share) {
                enters = Some(Contact { share, normal });
            }
            Some(())
        })?;
        match enters {
            Some(it) => (it.share < leaves).then_some(Contact { share: it.share.max(0.0), ..it }),
            None => {
                let (normal, _) = self.overlap(hull)?;
                (normal.dot(motion) < -PARALLEL).then_some(Contact { share: 0.0, normal })
            }
        }
    }
}
