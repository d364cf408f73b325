//! Simulations that change the cells by themselves. They write through the map, as any edit does.

mod collapse;
mod falling;
mod liquids;
mod pending;
mod range;
mod ticks;

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use quarry_jobs::Scheduler;
use quarry_storage::WorldState;
use quarry_voxel::{CellBox, CellSet, Edit, TypeId};

use crate::map::{ChangeSet, Map};
pub use collapse::{Collapse, Piece};
use falling::Falling;
pub use liquids::Flowed;
use liquids::Liquids;
pub use range::MAX_SIMULATION_DISTANCE;
use range::Range;
use ticks::RandomTicks;

/// One frame's share of game time, and the settings that blocks behave by.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimulationStep {
    /// The game time that has passed. It is zero while the game is paused.
    pub seconds: f64,
    /// How many cells from an anchor blocks fall and tick and liquids flow, up to [`MAX_SIMULATION_DISTANCE`].
    pub distance: f64,
    /// The mean seconds between one cell's random ticks, or zero for none.
    pub tick_interval: f64,
}

/// What blocks did in one step.
#[derive(Debug, Default)]
pub struct Simulated {
    /// The box around the cells that changed.
    pub changed: CellBox,
    /// The box around the cells whose liquid changed.
    pub flowed: CellBox,
    /// The messages of jobs that panicked.
    pub failures: Vec<String>,
    /// The cells that got a random tick, by type.
    pub ticked: BTreeMap<TypeId, Vec<IVec3>>,
}

/// What cells do by themselves near anchors: blocks fall and get random ticks, and liquids flow.
pub struct Behaviors {
    range: Range,
    falling: Falling,
    ticks: RandomTicks,
    liquids: Liquids,
}

impl Behaviors {
    pub fn new(jobs: &Scheduler) -> Self {
        let (range, falling, ticks) = Default::default();
        Self { range, falling, ticks, liquids: Liquids::new(jobs) }
    }

    pub fn on_change(&mut self, changes: &ChangeSet, map: &mut Map) {
        self.falling.on_change(changes, map);
        self.ticks.on_change(changes, map);
        self.liquids.on_change(changes, map);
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

    /// Returns what must be written, if a step of the liquids has ended and time is passing.
    pub fn collect_flow(&mut self, step: SimulationStep, map: &mut Map) -> Option<Flowed> {
        (step.seconds > 0.0).then(|| self.liquids.collect(map))?
    }

    /// Starts a step of the liquids, if one is due. `is_streaming` says whether more chunks are on their way.
    pub fn start_flow(&mut self, step: SimulationStep, is_streaming: bool, map: &Map) {
        self.liquids.advance(step.seconds, &self.range, is_streaming, map);
    }

    /// Ends a step. Returns the cells that get a random tick in it.
    pub fn tick(&mut self, step: SimulationStep, map: &Map) -> BTreeMap<TypeId, Vec<IVec3>> {
        self.ticks.advance(step, &self.range, map)
    }

    /// Lets fall the blocks that collapse has found to be loose.
    pub fn release(&mut self, cells: &CellSet) {
        self.falling.release(cells);
    }

    /// Returns how often flow has changed a cell.
    pub fn flowed_cells(&self) -> u64 {
        self.liquids.flowed_cells()
    }

    /// Returns whether nothing in range is falling or flowing.
    pub fn is_settled(&self) -> bool {
        self.falling.is_settled() && self.liquids.is_settled()
    }

    /// Returns whether any block waits to fall or any liquid to flow, in range or not.
    pub fn has_pending(&self) -> bool {
        !self.falling.pending().is_empty() || self.liquids.has_pending()
    }

    /// Returns a state with all that waits to fall or to flow, for a save.
    pub fn with_pending(&self, state: WorldState) -> WorldState {
        let pending_falls = pending::to_boxes([self.falling.pending().cells()].into_iter());
        WorldState { pending_falls, pending_flow: self.liquids.pending(), ..state }
    }

    /// Goes on with what a save stored.
    pub fn restore_pending(&mut self, state: &WorldState) {
        self.falling.restore(&state.pending_falls);
        self.liquids.restore(&state.pending_flow);
    }
}
