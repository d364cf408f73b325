//! The manual's rules of flow, applied to every cell of a closed box in every step.

use std::collections::HashSet;

use glam::IVec3;
use quarry_voxel::{AIR, CellBox, Liquid, TypeId, index_in};

use super::{LAVA, OIL, WATER, WATER_PERIOD};
use crate::blocks::{BRICK, FENCE, FLOWER, SLAB, STONE};

const UP: IVec3 = IVec3::Y;
const DOWN: IVec3 = IVec3::NEG_Y;
const SIDEWAYS: [IVec3; 4] = [IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z];

/// A box in solid stone. Its slabs are upright.
#[derive(Clone)]
pub struct Cave {
    pub bounds: CellBox,
    /// Each cell's block and liquid.
    pub cells: Vec<(TypeId, Liquid)>,
    pub lava_period: u32,
    /// How many cells the rule of basins has filled.
    pub basin_cells: usize,
}

impl Cave {
    pub fn new(bounds: CellBox, lava_period: u32) -> Self {
        let cells = vec![(STONE, Liquid::DRY); bounds.volume() as usize];
        Self { bounds, cells, lava_period, basin_cells: 0 }
    }

    fn get(&self, at: IVec3) -> (TypeId, Liquid) {
        if self.bounds.contains(at) { self.cells[self.index(at)] } else { (STONE, Liquid::DRY) }
    }

    fn index(&self, at: IVec3) -> usize {
        index_in(self.bounds.min, self.bounds.size(), at)
    }

    fn liquid(&self, at: IVec3) -> Liquid {
        self.get(at).1
    }

    fn holds_liquid(&self, at: IVec3) -> bool {
        [AIR, SLAB, FENCE, FLOWER].contains(&self.get(at).0)
    }

    /// Does what setting a cell to a type does.
    pub fn set(&mut self, at: IVec3, type_id: TypeId) {
        if [WATER, LAVA, OIL].contains(&type_id) {
            return self.pour(at, Liquid::source(type_id));
        }
        let index = self.index(at);
        self.cells[index].0 = type_id;
        self.pour(at, self.liquid(at));
    }

    pub fn pour(&mut self, at: IVec3, liquid: Liquid) {
        let index = self.index(at);
        self.cells[index].1 = if self.holds_liquid(at) { liquid } else { Liquid::DRY };
    }

    fn passes(&self, at: IVec3, step: IVec3) -> bool {
        let upper = if step == UP { at + UP } else { at };
        let is_slab_bottom = step.y != 0 && self.get(upper).0 == SLAB;
        self.holds_liquid(at) && self.holds_liquid(at + step) && !is_slab_bottom
    }

    fn is_supported(&self, at: IVec3) -> bool {
        !self.passes(at, DOWN) || self.liquid(at + DOWN).is_source()
    }

    fn spreads(&self, at: IVec3) -> bool {
        let own = self.liquid(at);
        let is_on_its_own_kind =
            self.passes(at, DOWN) && self.liquid(at + DOWN).type_id() == own.type_id();
        self.is_supported(at) && (own.is_source() || !is_on_its_own_kind)
    }

    /// Counts the cells that pass a test, going sideways and down from one.
    fn flood(&self, first: IVec3, test: impl Fn(Liquid) -> bool) -> usize {
        let mut seen = HashSet::from([first]);
        let mut open = vec![first];
        while let Some(at) = open.pop() {
            for step in SIDEWAYS.into_iter().chain([DOWN]) {
                if self.passes(at, step) && test(self.liquid(at + step)) && seen.insert(at + step) {
                    open.push(at + step);
                }
            }
        }
        seen.len()
    }

    fn is_in_basin(&self, at: IVec3) -> bool {
        let source = Liquid::source(self.liquid(at).type_id());
        let steps = SIDEWAYS.into_iter().chain([UP]);
        let feeding =
            steps.filter(|&step| self.passes(at, step) && self.liquid(at + step) == source);
        let body = feeding.map(|step| self.flood(at + step, |it| it == source)).max().unwrap_or(0);
        body >= 9 && self.flood(at, |it| !it.is_source()) < body
    }

    /// Returns what flows into a cell from above and from its sides.
    fn inflow(&self, at: IVec3) -> Liquid {
        let own = self.liquid(at);
        let mut offers = Vec::new();
        if self.passes(at, UP) {
            offers.push(Liquid::new(self.liquid(at + UP).type_id(), 7));
        }
        for step in
            SIDEWAYS.into_iter().filter(|&step| self.passes(at, step) && self.spreads(at + step))
        {
            let next = self.liquid(at + step);
            let range = [7, 3, 5][usize::from(next.type_id().max(WATER) - WATER)];
            if next.level() + range > 8 {
                offers.push(Liquid::new(next.type_id(), next.level() - 1));
            }
        }
        offers.retain(|it| !own.is_wet() || it.type_id() == own.type_id());
        offers.into_iter().max_by_key(|it| (it.level(), !it.type_id())).unwrap_or(Liquid::DRY)
    }

    /// Returns the cave after the step at a tick, which is a multiple of water's period.
    pub fn stepped(&self, tick: u32) -> Self {
        let mut next = self.clone();
        for at in self.bounds.iter().filter(|&at| self.holds_liquid(at)) {
            let (block, own) = self.get(at);
            let touching = |steps: &[IVec3], test: &dyn Fn(Liquid) -> bool| {
                steps
                    .iter()
                    .filter(|&&step| self.passes(at, step) && test(self.liquid(at + step)))
                    .count()
            };
            let is_water = |it: Liquid| it.type_id() == WATER;
            let touches_water =
                touching(&SIDEWAYS, &is_water) + touching(&[UP, DOWN], &is_water) > 0;
            if own.type_id() == LAVA && touches_water && [AIR, FLOWER].contains(&block) {
                next.set(at, BRICK);
                continue;
            }
            let source = Liquid::source(own.type_id());
            let forms_sources = [WATER, LAVA].contains(&own.type_id());
            let is_between_sources = forms_sources && touching(&SIDEWAYS, &|it| it == source) >= 2;
            let new = if own.is_source() || is_between_sources && self.is_supported(at) {
                source
            } else if forms_sources && self.is_in_basin(at) {
                next.basin_cells += 1;
                source
            } else {
                self.inflow(at)
            };
            let moving = if own.is_wet() { own } else { new };
            if tick.is_multiple_of(if moving.type_id() == LAVA {
                self.lava_period
            } else {
                WATER_PERIOD
            }) {
                next.pour(at, new);
            }
        }
        next
    }
}
