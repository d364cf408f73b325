//! The volumes that a [`crate::Sculpt`] can act on: a shape, a convex hull, or the inside of a mesh.

mod convex;
mod grid;
mod voxelizer;

use fearless_simd::{f64x8, prelude::*};
use glam::{DVec3, IVec3};

use crate::edit::DepthField;
use crate::shape::Overlap;
use crate::{CellBox, RAMP_REACH, Shape};
pub use convex::Convex;
pub use grid::DepthGrid;

/// Why some points or triangles make no volume.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum VolumeError {
    /// There is nothing to be inside of.
    #[error("has no volume")]
    Flat,
    /// A coordinate is infinite, NaN, or past the limits of any world.
    #[error("has a point that is not finite, or is beyond every world")]
    OutOfRange,
    /// It is past a limit: how many of what it has, and the limit.
    #[error("is too large: it has {0} {1}, and the limit is {2}")]
    TooLarge(u64, &'static str, u64),
}

impl VolumeError {
    fn check(count: u64, what: &'static str, limit: u64) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge(count, what, limit)) }
    }
}

/// A volume in the grid.
pub enum Volume {
    /// A sphere, a capsule, a box or a cylinder.
    Shape(Shape),
    /// The space behind some planes.
    Convex(Convex),
    /// A depth for each cell of a box.
    Grid(DepthGrid),
}

impl Volume {
    /// Returns the convex hull of some points, which are in cells.
    pub fn hull_of(points: &[DVec3]) -> Result<Self, VolumeError> {
        let cells = cells_around(points)?;
        let triangles = convex::hull(points)?;
        match Convex::of_triangles(&triangles, cells) {
            Some(convex) => Ok(Self::Convex(convex)),
            None => Self::of_mesh(&triangles),
        }
    }

    /// Returns the inside of a mesh, whose corners are in cells. It may have holes, overlapping parts and either winding.
    pub fn of_mesh(triangles: &[[DVec3; 3]]) -> Result<Self, VolumeError> {
        let cells = cells_around(triangles.as_flattened())?;
        voxelizer::voxelize(triangles, cells.grown(RAMP_REACH as i32)).map(Self::Grid)
    }

    /// Returns the cells that it overlaps.
    pub fn cells(&self) -> CellBox {
        match self {
            Self::Shape(shape) => shape.cells(),
            Self::Convex(convex) => convex.cells(),
            Self::Grid(grid) => grid.cells().grown(-(RAMP_REACH as i32)),
        }
    }

    /// Returns the cells that it or its ramp overlaps.
    pub(crate) fn cells_with_ramp(&self) -> CellBox {
        match self {
            Self::Shape(shape) => shape.cells_with_ramp(),
            _ => self.cells().grown(RAMP_REACH as i32),
        }
    }

    /// Returns about how many cells deep its deepest point is. A grid then knows its depths beyond the ramp too.
    pub fn measure_depth(&mut self) -> f64 {
        match self {
            Self::Shape(shape) => shape.inradius(),
            Self::Convex(convex) => convex.inradius(),
            Self::Grid(grid) => grid.deepen(),
        }
    }
}

fn cells_around(points: &[DVec3]) -> Result<CellBox, VolumeError> {
    let first = *points.first().ok_or(VolumeError::Flat)?;
    let limit = DVec3::splat(f64::from(i32::MAX / 2));
    let is_in_range = points.iter().all(|it| it.abs().cmplt(limit).all());
    is_in_range.then_some(()).ok_or(VolumeError::OutOfRange)?;
    let low = points.iter().fold(first, |low, &it| low.min(it));
    Ok(CellBox::covering(low, points.iter().fold(first, |high, &it| high.max(it))))
}

impl DepthField for Volume {
    fn classifier(&self, size: IVec3) -> impl Fn(IVec3) -> Overlap {
        let probe = if let Self::Shape(shape) = self { Some(shape.probe(size)) } else { None };
        move |first| match (self, &probe) {
            (_, Some(probe)) => probe.overlap(first),
            (Self::Convex(convex), _) => convex.overlap(CellBox::sized(first, size)),
            _ => Overlap::Surface,
        }
    }

    #[inline(always)]
    fn depths<S: Simd>(&self, simd: S, first: IVec3) -> f64x8<S> {
        match self {
            Self::Shape(shape) => shape.depths(simd, first),
            Self::Convex(convex) => convex.depths(simd, first),
            Self::Grid(grid) => f64x8::load_array(simd, grid.run(first)),
        }
    }
}
