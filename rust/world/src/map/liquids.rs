//! Reading liquids: in a cell, at a point, and along a ray.

use glam::{DVec3, IVec3};
use quarry_liquid::{GridCell, current, fullness};
use quarry_voxel::{
    FLOW_TICKS_PER_SECOND, Hit, Liquid, Ray, SIDES, Style, TypeId, cell_at, chunk_of,
};

use super::Map;

/// How many cells a current carries things in the time of one of its liquid's steps.
pub const CURRENT_SPEED: f64 = 0.5;

/// The liquid at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiquidSample {
    /// The liquid's type.
    pub type_id: TypeId,
    /// How far the point is below the surface, in cells.
    pub depth: f64,
    /// The liquid's velocity, in cells a second.
    pub velocity: DVec3,
}

impl Map {
    /// Returns one cell's liquid. Outside the world it is dry.
    pub fn liquid(&mut self, at: IVec3) -> Liquid {
        if self.bounds().contains(at) { self.chunk(chunk_of(at)).liquid(at) } else { Liquid::DRY }
    }

    fn grid_cell(&mut self, at: IVec3) -> GridCell {
        let chunk = self.cache.get(chunk_of(at));
        GridCell::of(chunk.cells(), at, &chunk.source().blocks)
    }

    /// Returns how much of a cell its liquid fills, from 0 to 1.
    pub fn fullness(&mut self, at: IVec3) -> f64 {
        if !self.liquid(at).is_wet() {
            return 0.0;
        }
        fullness(self.grid_cell(at), self.grid_cell(at + IVec3::Y), self.style() == Style::Smooth)
            .into()
    }

    /// Returns the velocity of a wet cell's liquid, in cells a second.
    pub fn liquid_velocity(&mut self, at: IVec3) -> DVec3 {
        let own = self.grid_cell(at);
        let steps_per_second = self
            .blocks()
            .flow(own.liquid().type_id())
            .map_or(0.0, |it| f64::from(FLOW_TICKS_PER_SECOND) / f64::from(it.period));
        current(own, |side| self.grid_cell(at + SIDES[side])).as_dvec3()
            * CURRENT_SPEED
            * steps_per_second
    }

    /// Returns the liquid that a finite point is in, if any.
    pub fn sample_liquid(&mut self, point: DVec3) -> Option<LiquidSample> {
        let cell = cell_at(point);
        let type_id = Some(self.liquid(cell)).filter(|it| it.is_wet())?.type_id();
        let mut top = cell;
        while self.liquid(top + IVec3::Y).is_wet() {
            top.y += 1;
        }
        let depth = f64::from(top.y) + self.fullness(top) - point.y;
        (depth > 0.0).then(|| LiquidSample { type_id, depth, velocity: self.liquid_velocity(cell) })
    }

    /// Returns the share of a line that is in liquid. It goes up from a point by a height of over zero.
    pub fn submersion(&mut self, foot: DVec3, height: f64) -> f64 {
        let first = cell_at(foot);
        let wet_length = |y: i32| {
            let surface = f64::from(y) + self.fullness(first.with_y(y));
            (surface.min(foot.y + height) - f64::from(y).max(foot.y)).max(0.0)
        };
        (first.y..=(foot.y + height).floor() as i32).map(wet_length).sum::<f64>() / height
    }

    /// Returns the first hit on liquid between two finite points.
    pub fn cast_ray_at_liquid(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        let ray = Ray::towards(from, to, self.bounds())?;
        ray.steps().find_map(|step| {
            let type_id = Some(self.liquid(step.cell)).filter(|it| it.is_wet())?.type_id();
            let surface = f64::from(step.cell.y) + self.fullness(step.cell);
            let entry = ray.hit(step, type_id);
            if entry.position.y <= surface {
                return Some(Hit { adjacent: step.cell, ..entry });
            }
            let distance = (surface - ray.from.y) / ray.direction.y;
            let position = ray.at(distance).with_y(surface);
            let is_in_cell = cell_at(position).with_y(step.cell.y) == step.cell;
            let hit = Hit { position, normal: DVec3::Y, adjacent: step.cell, ..entry };
            (ray.direction.y < 0.0 && distance <= ray.length && is_in_cell).then_some(hit)
        })
    }
}
