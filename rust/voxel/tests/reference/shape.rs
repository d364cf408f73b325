//! The reference's shapes, which measure the depth of one cell at a time.

use glam::{DAffine3, DVec3, IVec3};
use quarry_voxel::{CellBox, RAMP_REACH};

/// A sphere, a capsule or a box, placed in the grid by any invertible transform.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    solid: Solid,
    /// From cells to the shape's own space, where it is centred and upright.
    to_own: DAffine3,
    /// The longest side of a cell in the shape's own space.
    cell_size: f64,
}

#[derive(Clone, Copy, Debug)]
enum Solid {
    /// The points within a radius of the line from `-tip` to `tip`.
    Capsule {
        tip: DVec3,
        radius: f64,
    },
    Box {
        half_size: DVec3,
    },
}

impl Shape {
    /// Returns a sphere in some space, such as a scene's metres, to which `to_space` takes cells.
    pub fn sphere(to_space: DAffine3, center: DVec3, radius: f64) -> Self {
        Self::capsule(to_space, center, center, radius)
    }

    /// Returns the volume that a sphere sweeps between two points.
    pub fn capsule(to_space: DAffine3, from: DVec3, to: DVec3, radius: f64) -> Self {
        let tip = (to - from) / 2.0;
        Self::place(Solid::Capsule { tip, radius }, to_space, from + tip)
    }

    /// Returns a box that is upright in the space to which `to_space` takes cells.
    pub fn cuboid(to_space: DAffine3, low: DVec3, size: DVec3) -> Self {
        let half_size = size / 2.0;
        Self::place(Solid::Box { half_size }, to_space, low + half_size)
    }

    fn place(solid: Solid, to_space: DAffine3, center: DVec3) -> Self {
        let axes = DVec3::AXES.map(|axis| to_space.transform_vector3(axis).length());
        Self {
            solid,
            to_own: DAffine3::from_translation(-center) * to_space,
            cell_size: DVec3::from(axes).max_element(),
        }
    }

    /// Returns the cells that the shape overlaps.
    pub fn cells(&self) -> CellBox {
        self.cells_within(0.0)
    }

    /// Returns the cells that the shape or its ramp overlaps. A shape with no volume has none.
    pub fn cells_with_ramp(&self) -> CellBox {
        let has_volume = match self.solid {
            Solid::Capsule { radius, .. } => radius > 0.0,
            Solid::Box { half_size } => half_size.min_element() > 0.0,
        };
        let ramp = f64::from(RAMP_REACH) * self.cell_size;
        if has_volume { self.cells_within(ramp) } else { CellBox::EMPTY }
    }

    fn cells_within(&self, margin: f64) -> CellBox {
        let to_cells = self.to_own.inverse();
        let rows = [0, 1, 2].map(|axis| to_cells.matrix3.row(axis));
        let reach = DVec3::from(rows.map(|row| match self.solid {
            Solid::Capsule { tip, radius } => row.dot(tip).abs() + row.length() * (radius + margin),
            Solid::Box { half_size } => row.abs().dot(half_size + margin),
        }));
        CellBox::covering(to_cells.translation - reach, to_cells.translation + reach)
    }

    /// Returns how many cells inside the shape a cell's centre is; negative outside.
    #[inline]
    pub fn depth(&self, cell: IVec3) -> f64 {
        let point = self.to_own.transform_point3(cell.as_dvec3() + 0.5);
        let depth = match self.solid {
            Solid::Capsule { tip: DVec3::ZERO, radius } => radius - point.length(),
            Solid::Capsule { tip, radius } => {
                let along = point.dot(tip) / tip.length_squared().max(f64::MIN_POSITIVE);
                radius - point.distance(tip * along.clamp(-1.0, 1.0))
            }
            Solid::Box { half_size } => {
                // A centre on a far face is left out, so boxes that touch share no cell.
                let beyond = (point + 1e-6 * self.cell_size).abs() - half_size;
                -beyond.max(DVec3::ZERO).length() - beyond.max_element().min(0.0)
            }
        };
        depth / self.cell_size
    }
}
