//! A world's cells, as obstacles for a flock.

use glam::{DAffine3, Vec3};
use quarry_flock::Obstacles;
use quarry_voxel::cell_at;
use quarry_world::SolidProbe;

/// The obstacles for one step.
pub struct Ground<'a> {
    pub cells: SolidProbe<'a>,
    /// From the flock's space to the cells.
    pub to_cells: DAffine3,
}

impl Obstacles for Ground<'_> {
    fn is_solid(&mut self, point: Vec3) -> bool {
        self.cells.is_solid(cell_at(self.to_cells.transform_point3(point.as_dvec3())))
    }

    fn resolution(&self) -> f32 {
        (1.0 / self.to_cells.matrix3.x_axis.length()).clamp(1e-4, 1e4) as f32
    }
}
