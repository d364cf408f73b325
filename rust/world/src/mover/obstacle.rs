//! A moving box against one cube or one triangle, by separating axes.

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

pub struct Obstacle {
    /// The box around it.
    center: DVec3,
    half: DVec3,
    /// Unless it is that box: its corners, and its normal.
    triangle: Option<([DVec3; 3], DVec3)>,
}

impl Obstacle {
    pub fn cube(center: DVec3) -> Self {
        Self { center, half: DVec3::splat(0.5), triangle: None }
    }

    pub fn triangle([a, b, c]: [DVec3; 3]) -> Self {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let triangle = Some(([a, b, c], (c - a).cross(b - a).normalize()));
        Self { center: (low + high) / 2.0, half: (high - low) / 2.0, triangle }
    }

    /// Visits each direction that could part a box from it, with the gap along that, until one returns
    /// `None`. They overlap exactly if no gap is positive.
    #[inline(always)]
    fn gaps(&self, hull: Hull, mut visit: impl FnMut(DVec3, f64) -> Option<()>) -> Option<()> {
        let (offset, reach) = (hull.center - self.center, hull.half + self.half);
        if let Some(([a, ..], normal)) = self.triangle {
            let (height, reach) = ((hull.center - a).dot(normal), hull.half.dot(normal.abs()));
            visit(normal, height - reach)?;
            visit(-normal, -height - reach)?;
        }
        for (axis, along) in DVec3::AXES.into_iter().enumerate() {
            visit(along, offset[axis] - reach[axis])?;
            visit(-along, -offset[axis] - reach[axis])?;
        }
        let Some((corners, front)) = self.triangle else { return Some(()) };
        let [a, b, c] = corners.map(|corner| hull.center - corner);
        // Across each side of its shadow along each axis, outwards. In the plane of a shadow the triangle
        // and the box are polygons, so no other direction can part them.
        for [axis, u, v] in [[1, 2, 0], [0, 1, 2], [2, 0, 1]] {
            for (from, to, other) in [(a, b, c), (b, c, a), (c, a, b)] {
                let across = DVec2::new(to[v] - from[v], from[u] - to[u]);
                // One that runs along the grid is a side of the box around it.
                if across.x == 0.0 || across.y == 0.0 {
                    continue;
                }
                let across = across.normalize() * front[axis].signum();
                let height = |point: DVec3| across.x * point[u] + across.y * point[v];
                let reach = across.x.abs() * hull.half[u] + across.y.abs() * hull.half[v];
                let normal = DVec3::AXES[u] * across.x + DVec3::AXES[v] * across.y;
                debug_assert!(height(other) >= height(from) - 1e-6);
                visit(normal, height(from) - reach)?;
            }
        }
        Some(())
    }

    /// Whether it is near enough to any box between these two to matter.
    #[inline(always)]
    pub fn is_near(&self, hull: Hull, motion: DVec3) -> bool {
        let reach = hull.half + self.half + motion.abs() / 2.0 + hull.skin;
        (hull.center + motion / 2.0 - self.center).abs().cmple(reach).all()
    }

    /// The way out for a box that is in it, and how far that is. From a triangle, that is never backwards.
    pub fn overlap(&self, hull: Hull) -> Option<(DVec3, f64)> {
        let mut way_out = (DVec3::Y, f64::INFINITY);
        self.gaps(hull, |normal, gap| {
            if -gap < way_out.1 && self.triangle.is_none_or(|(_, front)| front.dot(normal) > 0.0) {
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
        if self.triangle.is_some_and(|(_, front)| front.dot(motion) > PARALLEL) {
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
