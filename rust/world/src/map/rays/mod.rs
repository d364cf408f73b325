//! Rays against what is drawn: cubes, and in the smooth style the marched ground too.

mod cube;

use glam::{DVec3, IVec3};
use quarry_mesh::{CORNERS, cubes_near};
use quarry_voxel::{AIR, Hit, Ray, Step, Style, TypeId, cell_at};

use super::Map;
use cube::MarchedCube;

impl Map {
    /// Returns the first hit between two finite points.
    pub fn cast_ray(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        let ray = Ray::towards(from, to, self.bounds())?;
        if self.style == Style::Blocky {
            return ray.cast(|at| self.obstacle_at(at).unwrap_or(AIR));
        }
        // Marched cubes lie half a cell off the grid, so the ray walks both grids. The walks keep
        // pace, so that neither loads ground far past the other's hit.
        let mut cubes = Ray { from: from - 0.5, ..ray }.steps().peekable();
        let mut nearest: Option<(f64, Hit)> = None;
        let mut cells = ray.steps().peekable();
        while let Some(step) = cells.next() {
            if nearest.is_some_and(|(distance, _)| distance <= step.distance) {
                break;
            } else if let Some(hit) = self.hit_on_entering(ray, step) {
                return Some(hit);
            }
            let exit = cells.peek().map_or(ray.length, |next| next.distance);
            while nearest.is_none()
                && let Some(cube) = cubes.next_if(|cube| cube.distance <= exit)
            {
                nearest = self.marched_cube(cube.cell).and_then(|cube| cube.hit(ray));
                nearest.take_if(|(_, hit)| !self.is_between_sides(hit.position));
            }
        }
        nearest.map(|(_, hit)| hit)
    }

    /// Returns the height of the surface at a point's x and z, if those are in the world.
    pub fn surface_height(&mut self, point: DVec3) -> Option<f64> {
        let own = self.column_height(cell_at(point))?;
        if self.style == Style::Blocky {
            return Some(own.into());
        }
        let columns = CORNERS[..4].iter().map(|&corner| cell_at(point - 0.5) + corner);
        let top = columns.filter_map(|column| self.column_height(column)).fold(own, i32::max);
        let [from, to] = [top + 1, self.bounds().min.y].map(|y| point.with_y(y.into()));
        Some(self.cast_ray(from, to).map_or(own.into(), |hit| hit.position.y))
    }

    /// Returns a cell's type, if that stops rays.
    #[inline]
    fn obstacle_at(&mut self, cell: IVec3) -> Option<TypeId> {
        let type_id = self.cell(cell).type_id();
        self.blocks().stops_rays(type_id).then_some(type_id)
    }

    fn is_between_sides(&self, point: DVec3) -> bool {
        let bounds = self.bounds();
        let level = point.with_y(bounds.min.y.into());
        level.clamp(bounds.min.as_dvec3(), bounds.max.as_dvec3()) == level
    }

    /// Returns the hit on a cell that is drawn as a cube. Smooth ground counts here only where the ray
    /// starts or enters the world, since it has no triangles there to be hit.
    fn hit_on_entering(&mut self, ray: Ray, step: Step) -> Option<Hit> {
        if let Some(type_id) = self.obstacle_at(step.cell)
            && self.style.is_cube(self.blocks().form(type_id))
        {
            return Some(ray.hit(step, type_id));
        }
        let bounds = self.bounds();
        let is_within = |cell: IVec3| bounds.contains(cell.with_y(cell.y.min(bounds.max.y - 1)));
        let is_start = step.normal == IVec3::ZERO;
        if !is_within(step.cell) || !is_start && is_within(step.cell + step.normal) {
            return None;
        }
        let point = ray.at(step.distance);
        let (cell, type_id) = self.marched_cube(cell_at(point - 0.5))?.ground_around(point)?;
        Some(Hit { cell, adjacent: cell + step.normal, ..ray.hit(step, type_id) })
    }

    /// Marches the cube at a cell, unless it has no ground. Beyond the world's sides and underside, the
    /// outermost cells repeat.
    fn marched_cube(&mut self, first: IVec3) -> Option<MarchedCube> {
        let bounds = self.bounds();
        let blocks = self.source().blocks.clone();
        let read = |corner: IVec3| {
            let at = corner.clamp(bounds.min, bounds.max - IVec3::new(1, 0, 1));
            (at, self.cell(at))
        };
        cubes_near(bounds).contains(first).then(|| MarchedCube::new(first, &blocks, read))?
    }
}
