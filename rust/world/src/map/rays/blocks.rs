//! Rays against the cube or the shape in one cell, and the cell to build in that a hit gives.

use glam::{DVec3, IVec3};
use quarry_voxel::{AIR, BlockModel, Hit, Placed, Ray, SHAPE_STEPS, SIDES, Step, Surface};
use quarry_voxel::{chunk_of, nearest_side};

use super::{Map, RayTarget};

/// Of two crossings within this many cells, the one on a front face is first.
const TIE: f64 = 1e-9;

impl Map {
    /// Returns the distance to the hit on the cube or the shape in a cell of a ray's path, and that hit.
    #[inline]
    pub(super) fn hit_block(
        &mut self,
        ray: Ray,
        step: Step,
        target: RayTarget,
    ) -> Option<(f64, Hit)> {
        let type_id = self.cell(step.cell).type_id();
        let blocks = self.blocks();
        let (is_solid, has_model) = match target {
            RayTarget::Drawn => (blocks.stops_rays(type_id), blocks.is_shaped(type_id)),
            RayTarget::Collidable => (blocks.collides(type_id), blocks.has_model(type_id)),
        };
        if !is_solid || !self.style.is_cube(blocks.form(type_id)) {
            return None;
        } else if !has_model {
            return Some((step.distance, ray.hit(step, type_id)));
        }
        let blocks = self.source().blocks.clone();
        let block = self.block(step.cell);
        let model = blocks.model(block, |offset| self.block(step.cell + offset))?;
        let surface = if target == RayTarget::Drawn { &model.drawn } else { &model.collider };
        let from = ray.from - step.cell.as_dvec3();
        if step.normal == IVec3::ZERO && is_inside(model, surface, from) {
            return Some((0.0, ray.hit(step, type_id)));
        }
        let crossings = surface.crossings(from, ray.direction);
        let fronts =
            crossings.filter(|(at, normal)| *at <= ray.length && normal.dot(ray.direction) < 0.0);
        let (distance, normal) = fronts.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let adjacent = step.cell + SIDES[nearest_side(normal.as_vec3())];
        let position = ray.at(distance);
        Some((distance, Hit { position, normal, cell: step.cell, adjacent, type_id }))
    }

    /// Returns a cell's block as shapes see it: smooth ground is air, and beyond the world's sides the
    /// outermost cells repeat.
    fn block(&mut self, cell: IVec3) -> Placed {
        let bounds = self.bounds();
        let cell = cell.clamp(bounds.min, bounds.max - IVec3::new(1, 0, 1));
        let block = self.chunk(chunk_of(cell)).placed(cell);
        let is_block = self.style.is_cube(self.blocks().form(block.type_id));
        if is_block && bounds.contains(cell) { block } else { Placed::default() }
    }

    /// Returns the cell in which to build at a hit. That is the hit cell if it is replaceable, and else the
    /// one in front. If a block that the ray passed or missed is there, it is the last free cell of the ray.
    pub(super) fn building_cell(&mut self, ray: Ray, hit: Hit) -> IVec3 {
        let blocks = self.source().blocks.clone();
        if hit.normal == DVec3::ZERO || blocks.is_replaceable(hit.type_id) {
            return hit.cell;
        }
        let front = self.cell(hit.adjacent).type_id();
        let is_taken = front != AIR
            && !blocks.is_replaceable(front)
            && (blocks.has_model(front)
                || blocks.has_model(hit.type_id)
                || !blocks.collides(front));
        if !is_taken {
            return hit.adjacent;
        }
        let path = Ray { length: ray.from.distance(hit.position), ..ray }.steps();
        let free = path.filter(|step| blocks.is_replaceable(self.cell(step.cell).type_id()));
        free.last().map_or(hit.adjacent, |step| step.cell)
    }
}

/// Returns whether a point is within a model's surface: the first face above it looks away from it.
fn is_inside(model: &BlockModel, surface: &Surface, point: DVec3) -> bool {
    let bounds = model.boxes.iter().fold(model.bounds, |all, steps| all.union(*steps));
    let steps = point * f64::from(SHAPE_STEPS);
    // The line leans, so that it does not run along the faces of a shape that is square to the grid.
    let up = DVec3::new(1e-3, 1.0, 2e-3);
    let order = |&(distance, normal): &(f64, DVec3)| distance + TIE * normal.dot(up).signum();
    let first = || surface.crossings(point, up).min_by(|a, b| order(a).total_cmp(&order(b)));
    steps.cmpge(bounds.min.as_dvec3()).all()
        && steps.cmplt(bounds.max.as_dvec3()).all()
        && first().is_some_and(|(distance, normal)| distance > TIE && normal.dot(up) > 0.0)
}
