//! Simulations that change the cells by themselves. They write through the map, as any edit does.

mod collapse;
mod falling;
mod pending;
mod range;
mod ticks;

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use quarry_voxel::{CellBox, CellSet, Edit, TypeId};

use crate::map::{ChangeSet, Map};
pub use collapse::{Collapse, Piece};
use falling::Falling;
pub use range::MAX_SIMULATION_DISTANCE;
use range::Range;
use ticks::RandomTicks;

/// One frame's share of game time, and the settings that blocks behave by.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimulationStep {
    /// The game time that has passed. It is zero while the game is paused.
    pub seconds: f64,
    /// How many cells from an anchor blocks fall and tick, up to [`MAX_SIMULATION_DISTANCE`].
    pub distance: f64,
    /// The mean seconds between one cell's random ticks, or zero for none.
    pub tick_interval: f64,
}

/// What blocks did in one step.
#[derive(Debug, Default)]
pub struct Simulated {
    /// The box around the cells that changed.
    pub changed: CellBox,
    /// The cells that got a random tick, by type.
    pub ticked: BTreeMap<TypeId, Vec<IVec3>>,
}

/// What blocks do by themselves near anchors: they fall, and get random ticks.
#[derive(Default)]
pub struct Behaviors {
    range: Range,
    falling: Falling,
    ticks: RandomTicks,
}

impl Behaviors {
    pub fn on_change(&mut self, changes: &ChangeSet, map: &mut Map) {
        self.falling.on_change(changes, map);
        self.ticks.on_change(changes, map);
    }

    /// Starts a step. Returns the edit that moves the falling blocks, if it is time for one.
    pub fn fall(
        &mut self,
        step: SimulationStep,
        anchors: impl Iterator<Item = DVec3>,
        map: &mut Map,
    ) -> Option<Edit> {
        self.range.set(anchors, step.distance);
        self.falling.advance(step.seconds, &self.range, map)
    }

    /// Ends a step. Returns the cells that get a random tick in it.
    pub fn tick(&mut self, step: SimulationStep, map: &Map) -> BTreeMap<TypeId, Vec<IVec3>> {
        self.ticks.advance(step, &self.range, map)
    }

    /// Lets fall the blocks that collapse has found to be loose.
    pub fn release(&mut self, cells: &CellSet) {
        self.falling.release(cells);
    }

    /// Returns whether no block in range is falling.
    pub fn is_settled(&self) -> bool {
        self.falling.is_settled()
    }

    /// Returns whether any block waits to fall, in range or not.
    pub fn has_pending(&self) -> bool {
        !self.falling.pending().is_empty()
    }

    /// Returns boxes that hold every block that waits to fall, for a save.
    pub fn pending_boxes(&self) -> Vec<CellBox> {
        pending::to_boxes([self.falling.pending().cells()].into_iter())
    }

    /// Has the blocks in the boxes that a save stored fall on.
    pub fn restore_pending(&mut self, boxes: &[CellBox]) {
        self.falling.restore(boxes);
    }
}
