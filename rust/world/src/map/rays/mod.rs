//! Rays against cubes and shapes, and in the smooth style against the marched ground too.

mod blocks;
mod cube;

use glam::{DVec3, IVec3};
use quarry_mesh::{CORNERS, cubes_near};
use quarry_voxel::{Hit, Ray, Step, Style, cell_at};

use super::Map;
use cube::MarchedCube;

/// What a ray can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayTarget {
    /// All that is drawn.
    Drawn,
    /// What bodies collide with.
    Collidable,
}

impl Map {
    /// Returns the first hit on what is drawn between two finite points.
    pub fn cast_ray(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        self.cast_ray_at(RayTarget::Drawn, from, to)
    }

    /// Returns the first hit on a target between two finite points.
    pub fn cast_ray_at(&mut self, target: RayTarget, from: DVec3, to: DVec3) -> Option<Hit> {
        let ray = Ray::towards(from, to, self.bounds())?;
        let (_, hit) = match self.style {
            Style::Blocky => ray.steps().find_map(|step| self.hit_block(ray, step, target)),
            Style::Smooth => self.hit_smooth(ray, target),
        }?;
        Some(Hit { adjacent: self.building_cell(ray, hit), ..hit })
    }

    /// Returns the distance to the first hit in the smooth style, and that hit.
    fn hit_smooth(&mut self, ray: Ray, target: RayTarget) -> Option<(f64, Hit)> {
        // Marched cubes lie half a cell off the grid, so the ray walks both grids. The walks keep
        // pace, so that neither loads ground far past the other's hit.
        let mut cubes = Ray { from: ray.from - 0.5, ..ray }.steps().peekable();
        let mut ground: Option<(f64, Hit)> = None;
        let mut cells = ray.steps().peekable();
        while let Some(step) = cells.next() {
            if ground.is_some_and(|(distance, _)| distance <= step.distance) {
                break;
            }
            let block = self.hit_block(ray, step, target);
            if block.is_some_and(|(distance, _)| distance <= step.distance) {
                return block;
            } else if let Some(hit) = self.hit_buried(ray, step, target) {
                return Some((step.distance, hit));
            }
            let exit = cells.peek().map_or(ray.length, |next| next.distance);
            while ground.is_none()
                && let Some(cube) = cubes.next_if(|cube| cube.distance <= exit)
            {
                ground = self.marched_cube(cube.cell, target).and_then(|cube| cube.hit(ray));
                ground.take_if(|(_, hit)| !self.is_between_sides(hit.position));
            }
            if let Some((to_block, _)) = block {
                return ground.filter(|&(distance, _)| distance < to_block).or(block);
            }
        }
        ground
    }

    /// Returns the height of the surface at a point's x and z, if those are in the world.
    pub fn surface_height(&mut self, point: DVec3) -> Option<f64> {
        let own = self.column_height(cell_at(point))?;
        let top_type = self.cell(cell_at(point).with_y(own - 1)).type_id();
        if self.style == Style::Blocky && !self.blocks().is_shaped(top_type) {
            return Some(own.into());
        }
        let columns = CORNERS[..4].iter().map(|&corner| cell_at(point - 0.5) + corner);
        let top = columns.filter_map(|column| self.column_height(column)).fold(own, i32::max);
        let [from, to] = [top + 1, self.bounds().min.y].map(|y| point.with_y(y.into()));
        Some(self.cast_ray(from, to).map_or(own.into(), |hit| hit.position.y))
    }

    fn is_between_sides(&self, point: DVec3) -> bool {
        let bounds = self.bounds();
        let level = point.with_y(bounds.min.y.into());
        level.clamp(bounds.min.as_dvec3(), bounds.max.as_dvec3()) == level
    }

    /// Returns the hit on smooth ground in which the ray starts or enters the world. The ground has no
    /// triangles there to be hit.
    fn hit_buried(&mut self, ray: Ray, step: Step, target: RayTarget) -> Option<Hit> {
        let bounds = self.bounds();
        let is_within = |cell: IVec3| bounds.contains(cell.with_y(cell.y.min(bounds.max.y - 1)));
        let is_start = step.normal == IVec3::ZERO;
        if !is_within(step.cell) || !is_start && is_within(step.cell + step.normal) {
            return None;
        }
        let point = ray.at(step.distance);
        let (cell, type_id) =
            self.marched_cube(cell_at(point - 0.5), target)?.ground_around(point)?;
        Some(Hit { cell, adjacent: cell + step.normal, ..ray.hit(step, type_id) })
    }

    /// Marches the cube at a cell, unless it has no ground. Beyond the world's sides and underside, the
    /// outermost cells repeat.
    fn marched_cube(&mut self, first: IVec3, target: RayTarget) -> Option<MarchedCube> {
        let bounds = self.bounds();
        let blocks = self.source().blocks.clone();
        let form = |type_id| match target {
            RayTarget::Drawn => blocks.form(type_id),
            RayTarget::Collidable => blocks.collision_form(type_id),
        };
        let read = |corner: IVec3| {
            let at = corner.clamp(bounds.min, bounds.max - IVec3::new(1, 0, 1));
            (at, self.cell(at))
        };
        cubes_near(bounds).contains(first).then(|| MarchedCube::new(first, form, read))?
    }
}
