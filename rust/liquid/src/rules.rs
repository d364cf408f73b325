//! What becomes of one cell, given the cells around it.

use quarry_voxel::{BlockTable, Liquid, TypeId};

use crate::side::{DOWN, LEVEL, UP};
use crate::{GridCell, LiquidGrid};

/// What is due to happen in a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// It has this liquid next, which may be the one that it has.
    Flows(Liquid),
    /// The same, but it touches a source of its own liquid, and so may be in a basin that fills.
    Fed(Liquid),
    /// Its liquid meets another, and becomes a block.
    Reacts { other: TypeId, product: TypeId },
}

/// Returns the block that the liquid at an index becomes, if it touches one that it reacts with.
#[inline(always)]
pub fn reaction(grid: &LiquidGrid, index: usize, blocks: &BlockTable) -> Option<Outcome> {
    let own = grid.get(index);
    blocks.flow(own.liquid().type_id())?.reactions.iter().find_map(|&(other, product)| {
        let touches = |side| {
            let next = grid.get(LiquidGrid::beside(index, side));
            next.liquid().type_id() == other && own.opens_to(side, next)
        };
        (0..6).any(touches).then_some(Outcome::Reacts { other, product })
    })
}

/// Returns the next liquid of the open cell at an index, which is no source.
#[inline(always)]
pub fn flow(grid: &LiquidGrid, index: usize, blocks: &BlockTable) -> Outcome {
    let own = grid.get(index);
    let is_wet = own.liquid().is_wet();
    // A wet cell takes no other liquid.
    let inflow = |side: usize| {
        let next = grid.get(LiquidGrid::beside(index, side));
        let fits = !is_wet || next.liquid().type_id() == own.liquid().type_id();
        if fits && own.opens_to(side, next) { next.liquid() } else { Liquid::DRY }
    };
    let above = inflow(UP);
    let mut best = Liquid::new(above.type_id(), Liquid::SOURCE - 1);
    let mut sources = 0;
    for side in LEVEL {
        let liquid = inflow(side);
        sources += u32::from(liquid.is_source());
        let offer = Liquid::new(liquid.type_id(), liquid.level().saturating_sub(1));
        // Between equal offers the lower id wins, whichever side it is on.
        let is_better = offer.level() > best.level()
            || offer.level() == best.level() && offer.type_id() < best.type_id();
        if is_better
            && spreads(grid, LiquidGrid::beside(index, side))
            && blocks.flow(offer.type_id()).is_some_and(|it| offer.level() >= it.min_level)
        {
            best = offer;
        }
    }
    let is_fed = is_wet
        && (sources > 0 || above.is_source())
        && blocks.flow(own.liquid().type_id()).is_some_and(|it| it.forms_sources);
    if is_fed && sources >= 2 && rests(own, grid.get(LiquidGrid::beside(index, DOWN))) {
        Outcome::Flows(Liquid::source(own.liquid().type_id()))
    } else if is_fed {
        Outcome::Fed(best)
    } else {
        Outcome::Flows(best)
    }
}

/// Returns whether a cell has a floor or a source under it.
#[inline(always)]
pub fn rests(own: GridCell, below: GridCell) -> bool {
    !own.opens_to(DOWN, below) || below.liquid().is_source()
}

/// Returns whether the liquid at an index spreads sideways. What flows onto its own source ends there.
#[inline(always)]
fn spreads(grid: &LiquidGrid, index: usize) -> bool {
    let own = grid.get(index);
    let below = grid.get(LiquidGrid::beside(index, DOWN));
    let merges = own.opens_to(DOWN, below) && below.liquid().type_id() == own.liquid().type_id();
    rests(own, below) && (own.liquid().is_source() || !merges)
}
