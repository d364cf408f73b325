//! Reading liquids: in a cell, at a point, and along a ray.

use glam::{DVec3, IVec3};
use quarry_liquid::{GridCell, current, fullness};
use quarry_voxel::{
    CellBox, FLOW_TICKS_PER_SECOND, Flow, Hit, Liquid, Ray, SIDES, SOLID, Style, TypeId, cell_at,
    chunk_of,
};

use super::{Map, SharedChunk};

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

/// The part of an upright line that is in liquid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Submersion {
    /// Its share of the line's length.
    pub share: f64,
    /// Its lowest cell, unless the line is dry.
    pub cell: Option<IVec3>,
}

/// Reads liquids, and loads the chunks that it needs. It is quickest while it stays in one chunk.
pub struct LiquidReader<'a> {
    map: &'a mut Map,
    bounds: CellBox,
    is_smooth: bool,
    last: Option<SharedChunk>,
}

impl Map {
    /// Returns false only if a chunk is dry. This generates nothing.
    pub(crate) fn may_have_liquid(&self, at: IVec3) -> bool {
        match self.loaded_chunk(at) {
            Some(cells) => cells.has_liquid(),
            None => {
                self.generator().may_pour(at)
                    || self.storage().load(at).is_some_and(|it| it.has_liquid())
            }
        }
    }

    /// Returns a reader of the liquids.
    pub fn liquids(&mut self) -> LiquidReader<'_> {
        LiquidReader {
            bounds: self.bounds(),
            is_smooth: self.style() == Style::Smooth,
            map: self,
            last: None,
        }
    }
}

impl LiquidReader<'_> {
    #[inline]
    fn chunk_with(&mut self, cell: IVec3) -> &SharedChunk {
        self.last.take_if(|it| it.coordinate() != chunk_of(cell));
        self.last.get_or_insert_with(|| self.map.cache.get(chunk_of(cell)).clone())
    }

    /// Returns one cell's liquid. Outside the world it is dry.
    #[inline]
    pub fn get(&mut self, at: IVec3) -> Liquid {
        if self.bounds.contains(at) { self.chunk_with(at).cells().liquid(at) } else { Liquid::DRY }
    }

    /// Returns how a cell's liquid flows, if it has any.
    pub fn flow(&mut self, at: IVec3) -> Option<&Flow> {
        let type_id = self.get(at).type_id();
        self.map.blocks().flow(type_id)
    }

    fn grid_cell(&mut self, at: IVec3) -> GridCell {
        let chunk = self.chunk_with(at);
        GridCell::of(chunk.cells(), at, &chunk.source().blocks)
    }

    /// Returns how much of a cell its liquid fills, from 0 to 1.
    fn fullness(&mut self, at: IVec3) -> f64 {
        let liquid = self.get(at);
        if !liquid.is_wet() {
            return 0.0;
        }
        fullness(liquid, self.grid_cell(at + IVec3::Y), self.is_smooth).into()
    }

    /// Returns the velocity of a wet cell's liquid, in cells a second.
    pub fn velocity(&mut self, at: IVec3) -> DVec3 {
        let own = self.grid_cell(at);
        let steps_per_second =
            self.flow(at).map_or(0.0, |it| f64::from(FLOW_TICKS_PER_SECOND) / f64::from(it.period));
        current(own, |side| self.grid_cell(at + SIDES[side])).as_dvec3()
            * CURRENT_SPEED
            * steps_per_second
    }

    /// Returns the cell whose liquid a point is in. The liquid over smooth ground reaches down to its surface,
    /// which may be half a cell into a solid one.
    fn cell_holding(&mut self, point: DVec3) -> IVec3 {
        let cell = cell_at(point);
        let may_be_over_ground = self.is_smooth
            && point.y - f64::from(cell.y) >= 0.5
            && self.bounds.contains(cell)
            && (SOLID..u8::MAX).contains(&self.chunk_with(cell).cells().get(cell).density());
        if may_be_over_ground { cell + IVec3::Y } else { cell }
    }

    /// Returns the liquid that a finite point is in, if any.
    pub fn sample(&mut self, point: DVec3) -> Option<LiquidSample> {
        let cell = self.cell_holding(point);
        let type_id = Some(self.get(cell)).filter(|it| it.is_wet())?.type_id();
        let mut top = cell;
        while self.get(top + IVec3::Y).is_wet() {
            top.y += 1;
        }
        let depth = f64::from(top.y) + self.fullness(top) - point.y;
        (depth > 0.0).then(|| LiquidSample { type_id, depth, velocity: self.velocity(cell) })
    }

    /// Returns the part of a line that is in liquid. It goes up from a point by a height of over zero.
    pub fn submersion(&mut self, foot: DVec3, height: f64) -> Submersion {
        let mut cell = cell_at(foot);
        let mut wet = Submersion::default();
        while f64::from(cell.y) < foot.y + height && cell.y < self.bounds.max.y {
            let surface = f64::from(cell.y) + self.fullness(cell);
            let length = surface.min(foot.y + height) - f64::from(cell.y).max(foot.y);
            if length > 0.0 {
                wet.share += length / height;
                wet.cell.get_or_insert(cell);
            }
            cell.y += 1;
        }
        wet
    }

    /// Returns the first hit on liquid between two finite points.
    pub fn cast_ray(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        let ray = Ray::towards(from, to, self.bounds)?;
        ray.steps().find_map(|step| {
            let type_id = Some(self.get(step.cell)).filter(|it| it.is_wet())?.type_id();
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
