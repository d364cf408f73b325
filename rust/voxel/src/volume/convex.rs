//! Convex volumes: finding the hull of some points, and the depth behind its planes.

use fearless_simd::{f64x8, prelude::*};
use glam::{DVec3, DVec4, IVec3};
use rustc_hash::FxHashSet;

use super::VolumeError;
use crate::shape::{FACE_NUDGE, Overlap};
use crate::{CellBox, RAMP_REACH};

const MAX_POINTS: u64 = 4096;
/// A point that is within this share of the hull's size of a plane lies on it. The engine's points have 24 bits.
const FLATNESS: f64 = 1e-6;

/// The part of a box of cells that is behind each of some planes.
pub struct Convex {
    /// Each has its outward normal, and its distance from the box's first corner.
    planes: Vec<DVec4>,
    cells: CellBox,
}

impl Convex {
    /// A hull with more planes than this is quicker as a mesh.
    pub const MAX_PLANES: usize = 64;

    /// Takes planes as [`Self::planes`] gives them, unless they are too many or a normal is no unit vector.
    pub fn new(planes: Vec<DVec4>, cells: CellBox) -> Option<Self> {
        let is_valid = |it: &DVec4| it.truncate().is_normalized() && it.w.is_finite();
        let fits = (1..=Self::MAX_PLANES).contains(&planes.len()) && planes.iter().all(is_valid);
        fits.then_some(Self { planes, cells })
    }

    pub(super) fn of_triangles(triangles: &[[DVec3; 3]], cells: CellBox) -> Option<Self> {
        let mut planes = Vec::<DVec4>::new();
        for &[a, b, c] in triangles {
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            if planes.iter().all(|it| it.truncate().distance(normal) > 10.0 * FLATNESS) {
                planes.push(normal.extend(normal.dot(a - cells.min.as_dvec3() - FACE_NUDGE)));
            }
            (planes.len() <= Self::MAX_PLANES).then_some(())?;
        }
        Self::new(planes, cells)
    }

    /// Returns each plane's outward normal, with its distance from the first corner of [`Self::cells`].
    pub fn planes(&self) -> &[DVec4] {
        &self.planes
    }

    /// Returns the box around it.
    pub fn cells(&self) -> CellBox {
        self.cells
    }

    fn center_of(&self, cell: IVec3) -> DVec3 {
        cell.as_dvec3() - self.cells.min.as_dvec3() + 0.5
    }

    fn depth_at(&self, point: DVec3) -> f64 {
        self.planes.iter().map(|it| it.w - it.truncate().dot(point)).fold(f64::MAX, f64::min)
    }

    /// Returns the greatest depth. It searches a lattice of points, and then finer ones around the deepest.
    pub(super) fn inradius(&self) -> f64 {
        let mut deepest = self.cells.size().as_dvec3() / 2.0;
        let mut step = deepest / 4.0;
        for _ in 0..6 {
            let lattice = CellBox::new(IVec3::splat(-4), IVec3::splat(5)).iter();
            let depths =
                lattice.map(|at| deepest + at.as_dvec3() * step).map(|it| (self.depth_at(it), it));
            deepest = depths.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(deepest, |(_, it)| it);
            step /= 2.0;
        }
        self.depth_at(deepest).max(0.0)
    }

    pub(super) fn overlap(&self, cells: CellBox) -> Overlap {
        let half = (cells.size() - 1).as_dvec3() / 2.0;
        let center = self.center_of(cells.min) + half;
        let mut overlap = Overlap::Inside;
        for plane in &self.planes {
            let depth = plane.w - plane.truncate().dot(center);
            let margin = plane.truncate().abs().dot(half) + f64::from(RAMP_REACH);
            if depth < -margin {
                return Overlap::Outside;
            } else if depth <= margin {
                overlap = Overlap::Surface;
            }
        }
        overlap
    }

    #[inline(always)]
    pub(super) fn depths<S: Simd>(&self, simd: S, first: IVec3) -> f64x8<S> {
        let center = self.center_of(first);
        let offsets = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let mut depths = f64x8::splat(simd, f64::MAX);
        for plane in &self.planes {
            depths = depths.min(offsets * -plane.x + (plane.w - plane.truncate().dot(center)));
        }
        depths
    }
}

/// Returns the triangles of the convex hull of some points, anticlockwise from outside.
pub fn hull(points: &[DVec3]) -> Result<Vec<[DVec3; 3]>, VolumeError> {
    VolumeError::check(points.len() as u64, "points", MAX_POINTS)?;
    let furthest = |distance: &dyn Fn(DVec3) -> f64| {
        (0..points.len())
            .max_by(|&i, &j| distance(points[i]).total_cmp(&distance(points[j])))
            .unwrap_or(0)
    };
    let height = |face: [usize; 3], point: DVec3| {
        let [a, b, c] = face.map(|it| points[it]);
        (b - a).cross(c - a).normalize_or_zero().dot(point - a)
    };
    let a = furthest(&|it| it.distance(points[0]));
    let b = furthest(&|it| it.distance(points[a]));
    let c = furthest(&|it| (it - points[a]).cross(points[b] - points[a]).length());
    let d = furthest(&|it| height([a, b, c], it).abs());
    let tolerance = FLATNESS * points[a].distance(points[b]);
    if height([a, b, c], points[d]).abs() <= tolerance {
        return Err(VolumeError::Flat);
    }
    // Two faces back to back are the hull of three points, and each other point is added to that.
    let mut faces = vec![[a, b, c], [a, c, b]];
    for new in [d].into_iter().chain(0..points.len()) {
        let seen = faces.extract_if(.., |&mut face| height(face, points[new]) > tolerance);
        let edges = FxHashSet::from_iter(seen.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]));
        let horizon = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from)));
        faces.extend(horizon.map(|&(from, to)| [from, to, new]));
        VolumeError::check(faces.len() as u64, "faces", 4 * MAX_POINTS)?;
    }
    Ok(faces.into_iter().map(|face| face.map(|it| points[it])).collect())
}
