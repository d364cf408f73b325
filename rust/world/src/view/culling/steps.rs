//! The view's steps that hide octants, and mesh the deferred chunks that come into sight.

use std::time::Duration;

use glam::IVec3;
use quarry_jobs::Finished;
use quarry_voxel::Style;

use super::Upkeep;
use super::observers::{Observers, Outlook};
use crate::geometry::{MeshExtras, Staged};
use crate::map::Map;
use crate::view::states::StartedGroup;
use crate::view::{Lane, View, ViewContext};

/// While the view keeps changing, floods start afresh this often.
const FLOOD_INTERVAL: Duration = Duration::from_millis(500);
/// The most deferred chunks that a frame meshes on the main thread, after a dig has broken through or a camera has jumped.
const MAX_SUDDEN_REVEALS: usize = 1024;
/// The most after other chunks have arrived.
const MAX_STREAMED_REVEALS: usize = 2;
/// How many are dispatched whatever the budget.
const MIN_REVEALS: usize = 4;
/// No chunk within this many cells of a camera is deferred.
const NEVER_DEFERRED: i32 = 32;

impl<M: Staged> View<M> {
    /// Sets what looks at the world from now on, or turns culling off.
    pub(crate) fn set_observers(&mut self, observers: Option<Observers>, map: &Map, now: Duration) {
        // Chunks have no openings from the time that it was off.
        if !std::mem::replace(&mut self.culling.is_enabled, observers.is_some())
            && observers.is_some()
        {
            self.states.invalidate_all(map.revision(), now);
        }
        self.culling.observers = observers.unwrap_or_default();
    }

    /// Returns what LOD and culling need of a chunk's next job.
    pub(in crate::view) fn extras(&self, chunk: IVec3) -> MeshExtras {
        let is_unmeshed = !self.layout.is_built(chunk.into()) || self.states.is_deferred(chunk);
        let coarser = self.layout.cut().covering(chunk.into()).filter(|it| it.level > 0);
        let may_defer = is_unmeshed
            && self.culling.outlook != Outlook::SeesAll
            && !self.culling.revealed.contains(&chunk)
            && !self
                .culling
                .observers
                .cameras
                .iter()
                .any(|it| it.chunks(NEVER_DEFERRED).contains(chunk))
            && !self.tree.is_in_area(chunk)
            && coarser.is_none_or(|it| !self.layout.visibility(it).is_seen());
        MeshExtras {
            has_seams: self.tree.is_on(),
            has_openings: self.culling.is_enabled,
            may_defer,
        }
    }

    /// Returns whether a chunk has no meshes yet, though it may be seen.
    pub(in crate::view) fn is_being_revealed(&self, chunk: IVec3) -> bool {
        self.culling.revealed.contains(&chunk)
    }

    fn outlook(&self, map: &Map) -> Outlook {
        self.culling.observers.outlook(map, &self.layout, &self.tree)
    }

    /// Returns whether the floods hold for the observers as they are now, with some share of their slack.
    pub(crate) fn floods_hold(&self, share: f64, now: Duration, map: &Map) -> bool {
        self.culling.holds_for(&self.outlook(map), share, now)
    }

    /// Starts a flood afresh if one will soon not hold. Those that have grown also do so now and then, and once all
    /// else `is_settled`, to hide what has been closed off.
    pub(crate) fn renew_floods(&mut self, is_settled: bool, context: &mut ViewContext<M>) {
        let now = context.budget.start();
        let is_due = |since| is_settled || now >= since + FLOOD_INTERVAL;
        if self.culling.loose_since.is_some_and(is_due) {
            self.cull_with(Upkeep::Tighten, context);
        } else if self.culling.has_loose_floods() || !self.floods_hold(0.5, now, context.map) {
            self.cull_with(Upkeep::Renew, context);
        }
    }

    /// Shows all that the observers may now see of the drawn octants.
    pub(crate) fn cull(&mut self, context: &mut ViewContext<M>) {
        self.cull_with(Upkeep::None, context);
    }

    fn cull_with(&mut self, upkeep: Upkeep, context: &mut ViewContext<M>) {
        let now = context.budget.start();
        let outlook = self.outlook(context.map);
        let is_sudden = std::mem::take(&mut self.culling.has_breakthrough)
            || !self.culling.holds_for(&outlook, 1.0, now);
        let is_smooth = context.map.style() == Style::Smooth;
        for (octant, sight) in
            self.culling.update(outlook, (&|it| self.tree.is_in_view(it), is_smooth), now, upkeep)
        {
            self.layout.set_visibility(octant, sight.visibility, context.budget);
            if sight.needs_meshes && octant.level == 0 && self.states.is_deferred(octant.at) {
                self.culling.revealed.insert(octant.at);
            }
        }
        let allowance = match self.culling.outlook {
            Outlook::Eyes { .. } if is_sudden => MAX_SUDDEN_REVEALS,
            Outlook::Eyes { .. } => MAX_STREAMED_REVEALS,
            _ => 0,
        };
        self.reveal(allowance, context);
        self.layout.update_skirts(context.budget);
    }

    /// Meshes up to `allowance` of the revealed chunks that are in sight on this thread, and dispatches the others.
    fn reveal(&mut self, mut allowance: usize, context: &mut ViewContext<M>) {
        self.culling.revealed.retain(|&chunk| self.states.is_deferred(chunk));
        let mut chunks = Vec::from_iter(self.culling.revealed.iter().copied());
        chunks.sort_by_cached_key(|&chunk| self.tree.nearness(chunk.into()));
        let mut steps = 0;
        for chunk in chunks {
            let is_urgent = allowance > 0
                && self.layout.visibility(chunk.into()).is_seen()
                && context.can_mesh_now(chunk);
            let has_time = self.has_room() && (steps < MIN_REVEALS || context.budget.within(70));
            let Some(request) = (is_urgent || has_time)
                .then(|| self.states.start_reveal(chunk, is_urgent))
                .flatten()
            else {
                continue;
            };
            let job = self.job_for(
                StartedGroup { requests: vec![request], since: context.budget.start() },
                context,
            );
            if is_urgent {
                allowance -= 1;
                self.show(Finished::run_here(job), context);
                self.culling.revealed.remove(&chunk);
            } else {
                steps += 1;
                self.dispatcher.submit(Lane::Streaming, job);
            }
        }
    }
}
