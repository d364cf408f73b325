//! Which chunks are wanted: from anchors and areas to the order in which chunks come and go.

mod remote;
mod residency;
mod volume;

use std::time::Duration;

use glam::DVec3;
use quarry_voxel::CellBox;

use crate::map::{Cause, ChangeSet};
pub use remote::{RemoteViewer, RemoteViewers};
pub use residency::{Arrival, Residency};
pub use volume::{Interest, InterestVolume, MAX_AREA_CELLS, MAX_VIEW_DISTANCE};

/// Once cells and meshes take this much memory, the view distance is reduced, unless another ceiling is set.
const MEMORY_CEILING: u64 = 6 << 30;
/// Memory pressure never reduces the view distance below this many cells.
const MIN_VIEW_LIMIT: i32 = 64;

/// What the game wants loaded, and which chunks are resident for it.
pub struct Interests {
    interests: Vec<Interest>,
    /// No anchor sees further than this many cells.
    view_limit: i32,
    /// No anchor keeps the cells of chunks further than this many cells away.
    cell_reach: i32,
    memory_ceiling: u64,
    /// Where chunks are drawn. The residency's volumes are the same, but end at the reach of cells.
    views: Vec<InterestVolume>,
    residency: Residency,
    remote: RemoteViewers,
}

/// How the memory of cells and meshes stands against the ceiling.
pub enum MemoryPressure {
    /// More chunks may be loaded.
    Low,
    /// No more may, until those that are leaving have gone.
    High,
    /// No more may, and the view distance has just been reduced to this many cells.
    ViewReduced(i32),
}

impl Default for Interests {
    fn default() -> Self {
        Self {
            interests: Vec::new(),
            view_limit: MAX_VIEW_DISTANCE as i32,
            cell_reach: i32::MAX,
            memory_ceiling: MEMORY_CEILING,
            views: Vec::new(),
            residency: Residency::default(),
            remote: RemoteViewers::default(),
        }
    }
}

impl Interests {
    /// Replaces the interests. They count from the next [`Self::plan`] on.
    pub fn set(&mut self, interests: &[Interest]) {
        // A view distance that was reduced gets another chance when the game changes any.
        if !radii(interests).eq(radii(&self.interests)) {
            self.view_limit = MAX_VIEW_DISTANCE as i32;
        }
        interests.clone_into(&mut self.interests);
    }

    pub fn set_memory_ceiling(&mut self, bytes: u64) {
        self.memory_ceiling = bytes;
    }

    /// Forgets every resident chunk when a new world begins.
    pub fn on_change(&mut self, changes: &ChangeSet) {
        if changes.cause == Cause::NewWorld {
            self.residency = Residency::default();
            self.remote = RemoteViewers::default();
            self.view_limit = MAX_VIEW_DISTANCE as i32;
        }
    }

    /// Works out which chunks of a world should come and go.
    pub fn plan(&mut self, world: CellBox, now: Duration) {
        let volumes = |reach| {
            self.interests.iter().filter_map(move |&it| InterestVolume::new(it, world, reach))
        };
        self.views.clear();
        self.views.extend(volumes(self.view_limit));
        self.residency.set_volumes(volumes(self.view_limit.min(self.cell_reach)), now);
    }

    /// Sets how far from an anchor chunks are resident, if it sees further. It counts from the next [`Self::plan`] on.
    pub fn set_cell_reach(&mut self, cells: i32) {
        self.cell_reach = cells;
    }

    /// Returns where chunks are drawn.
    pub fn views(&self) -> &[InterestVolume] {
        &self.views
    }

    /// Returns the position of each anchor that sees anything, and of each client, in cells.
    pub fn anchors(&self) -> impl Iterator<Item = DVec3> {
        let own = self.anchors_with_radii().filter(|&(_, radius)| radius > 0.0);
        own.map(|(center, _)| center).chain(self.remote.centers())
    }

    /// Returns the position of every anchor, with how many cells it sees.
    pub fn anchors_with_radii(&self) -> impl Iterator<Item = (DVec3, f64)> {
        self.interests.iter().filter_map(|interest| match *interest {
            Interest::Anchor { center, radius } if center.is_finite() => {
                Some((center, radius.min(self.view_limit.into())))
            }
            _ => None,
        })
    }

    pub fn remote_mut(&mut self) -> &mut RemoteViewers {
        &mut self.remote
    }

    /// Returns whether exactly the wanted chunks are resident or held.
    pub fn is_settled(&self) -> bool {
        self.residency.is_settled() && self.remote.is_settled()
    }

    pub fn residency(&self) -> &Residency {
        &self.residency
    }

    pub fn residency_mut(&mut self) -> &mut Residency {
        &mut self.residency
    }

    /// Reduces the view distance if cells and meshes take more than the ceiling.
    pub fn limit_memory(&mut self, bytes: u64, world: CellBox, now: Duration) -> MemoryPressure {
        let furthest = (radii(&self.interests).fold(0.0, f64::max) as i32).min(self.view_limit);
        if bytes <= self.memory_ceiling || furthest <= MIN_VIEW_LIMIT {
            return MemoryPressure::Low;
        } else if self.residency.has_departures() {
            return MemoryPressure::High;
        }
        // One step may stay within the unload margin and free nothing, and the world would seem settled.
        self.view_limit = furthest;
        while self.view_limit > MIN_VIEW_LIMIT && !self.residency.has_departures() {
            self.view_limit = (self.view_limit * 7 / 8).max(MIN_VIEW_LIMIT);
            self.plan(world, now);
        }
        MemoryPressure::ViewReduced(self.view_limit)
    }
}

/// Returns the radius of each anchor.
fn radii(interests: &[Interest]) -> impl Iterator<Item = f64> {
    interests.iter().filter_map(|interest| match interest {
        Interest::Anchor { radius, .. } => Some(*radius),
        Interest::Area(_) => None,
    })
}
