//! Between global metres and cells, in double precision.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use quarry_voxel::CellBox;

/// How a grid of cells lies in the scene.
#[derive(Clone, Copy)]
pub struct GridTransform {
    /// From cells to global metres.
    pub to_global: DAffine3,
    /// From global metres to cells.
    pub to_cells: DAffine3,
    cell_size: f64,
}

impl GridTransform {
    /// Returns the grid of a node with this global transform, unless that is flat or not finite.
    pub fn new(transform: DAffine3, voxel_size: f64) -> Option<Self> {
        let to_global = transform * DAffine3::from_scale(DVec3::splat(voxel_size));
        let sides = DVec3::AXES.map(|axis| to_global.transform_vector3(axis).length());
        let cell_size = DVec3::from(sides).max_element();
        let grid = Self { to_global, to_cells: to_global.inverse(), cell_size };
        // A scale that is all but zero is as useless, and the renderer cannot invert it either.
        let is_flat =
            grid.cell_volume() < 1e-4 * cell_size.powi(3) || cell_size < 2e-5 * voxel_size;
        (!is_flat && grid.to_cells.is_finite()).then_some(grid)
    }

    /// Converts a global point to cells.
    #[inline]
    pub fn in_cells(&self, point: DVec3) -> DVec3 {
        self.to_cells.transform_point3(point)
    }

    /// Converts a point in cells to global metres.
    #[inline]
    pub fn in_metres(&self, point: DVec3) -> DVec3 {
        self.to_global.transform_point3(point)
    }

    /// Converts a global motion to cells.
    #[inline]
    pub fn vector_in_cells(&self, vector: DVec3) -> DVec3 {
        self.to_cells.transform_vector3(vector)
    }

    /// Converts a motion in cells to global metres.
    #[inline]
    pub fn vector_in_metres(&self, vector: DVec3) -> DVec3 {
        self.to_global.transform_vector3(vector)
    }

    /// Returns half the size of the box of cells around a global box, given half the size of that.
    pub fn reach_in_cells(&self, half: DVec3) -> DVec3 {
        self.to_cells.matrix3.abs() * half
    }

    /// Returns the gap in cells that a moving box keeps at a global point: more than an `f32` there is rounded by.
    #[inline]
    pub fn skin(&self, point: DVec3) -> f64 {
        let rounding = point.abs().max_element() * f64::from(f32::EPSILON);
        (2.0 * rounding / self.cell_size).clamp(1.0 / 8192.0, 0.1)
    }

    /// Converts a triangle in cells to global metres, keeping its front.
    pub fn triangle(&self, [a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
        let is_mirrored = self.to_global.matrix3.determinant() < 0.0;
        if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|point| self.in_metres(point))
    }

    /// Converts a surface's normal from cells to a global direction.
    #[inline]
    pub fn normal(&self, normal: DVec3) -> DVec3 {
        (self.to_cells.matrix3.transpose() * normal).normalize_or_zero()
    }

    /// Returns the cells that a global box may overlap.
    pub fn cells_around(&self, low: DVec3, size: DVec3) -> CellBox {
        let center = self.in_cells(low + size / 2.0);
        let reach = self.reach_in_cells(size / 2.0);
        CellBox::covering(center - reach, center + reach)
    }

    /// Returns the global transform of something that stands at a point in cells, after some quarter turns about the grid's y. It has no scale.
    pub fn standing_at(&self, point: DVec3, turns: usize) -> DAffine3 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.vector_in_metres(axis).normalize());
        let [cosine, sine] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]][turns % 4];
        let basis = DMat3::from_cols(x * cosine - z * sine, y, x * sine + z * cosine);
        DAffine3::from_mat3_translation(basis, self.in_metres(point))
    }

    /// Converts a distance to cells, unless that is more than `limit` of them.
    pub fn distance_in_cells(&self, metres: f64, limit: f64) -> Option<f64> {
        let cells = metres / self.cell_size;
        // A rotation's rounding must not tip the limit itself over, or add a cell to a whole number.
        let is_whole = (cells - cells.round()).abs() < 5e-7 * limit;
        Some(if is_whole { cells.round() } else { cells }).filter(|&it| it <= limit)
    }

    /// Returns a cell's longest side, in metres.
    #[inline]
    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// Returns a cell's volume, in cubic metres.
    pub fn cell_volume(&self) -> f64 {
        self.to_global.matrix3.determinant().abs()
    }

    /// Returns whether cells are cubes, and not mirrored.
    pub fn is_even(&self) -> bool {
        self.to_global.matrix3.determinant() > 0.999 * self.cell_size().powi(3)
    }
}

/// Splits a transform's basis into a rotation and a stretch. A body cannot be scaled, so it takes
/// the rotation, and the stretch is baked into its shapes.
pub fn decompose(DAffine3 { matrix3: matrix, .. }: DAffine3) -> (DQuat, DMat3) {
    let x = matrix.x_axis.normalize();
    let z = x.cross(matrix.y_axis).normalize();
    let rotation = DMat3::from_cols(x, z.cross(x), z);
    (DQuat::from_mat3(&rotation), rotation.transpose() * matrix)
}
