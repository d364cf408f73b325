//! One frame: the order in which the subsystems run, and the few calls that couple them.

use glam::IVec3;
use glam::Vec3Swizzles;
use quarry_voxel::{CellBox, Edit};

use super::World;
use crate::frame::{Event, Frame, FrameBudget, MeshStatus};
use crate::geometry::Staged;
use crate::interest::{Arrival, MemoryPressure};
use crate::map::Cause;
use crate::sim::{Flowed, Piece, Simulated, SimulationStep};
use crate::view::{Lane, View, ViewContext};

/// How many chunks a frame admits, and how many it unloads, whatever the budget.
const MIN_CHUNKS: usize = 16;
/// The most chunks whose meshes a frame frees. Freeing many at once stalls Vulkan.
const MAX_FREES: usize = 128;

impl<M: Staged> World<M> {
    /// Lets some game time pass for the blocks and liquids near anchors. It comes before the frame that shows the result.
    pub fn simulate(&mut self, step: SimulationStep) -> Simulated {
        let mut simulated = Simulated::default();
        if self.map.is_remote() {
            return simulated;
        }
        if let Some(Flowed { liquids, reactions, failures }) =
            self.behaviors.collect_flow(step, &mut self.map)
        {
            self.apply_simulated(Some(liquids), Cause::Flow, &mut simulated);
            self.apply_simulated(reactions, Cause::Reaction, &mut simulated);
            simulated.failures = failures;
        }
        let falls = self.behaviors.fall(step, self.interests.anchors(), &mut self.map);
        self.apply_simulated(falls, Cause::Edit, &mut simulated);
        let is_streaming = !self.interests.is_settled() || self.map.is_loading();
        self.behaviors.start_flow(step, is_streaming, &self.map);
        Simulated { ticked: self.behaviors.tick(step, &self.map), ..simulated }
    }

    fn apply_simulated(&mut self, edit: Option<Edit>, cause: Cause, simulated: &mut Simulated) {
        if let Some(change) = edit.and_then(|edit| self.apply_as(&edit, cause).ok()) {
            simulated.changed = simulated.changed.union(change.cells);
            simulated.flowed = simulated.flowed.union(change.liquids);
        }
    }

    /// Runs one frame.
    pub fn update(&mut self, frame: Frame<M>) {
        let budget = &mut FrameBudget::new(frame);
        self.now = budget.start();
        self.was_busy |= !self.is_settled();
        budget.report(self.map.update());
        // This takes its time out of the budget, rather than on top of it at the end.
        let is_resident = self.interests.residency().is_settled();
        self.with_view(budget, |view, context| {
            view.replan(context);
            view.renew_floods(is_resident && view.has_all_meshes(), context);
        });
        self.was_busy |= !self.is_settled();
        if self.is_idle() {
            return self.save_when_due();
        }
        self.colliders.report_clearing(budget);

        // Edits go first, so that digging answers at once.
        self.with_view(budget, |view, context| view.show_finished(Lane::Edits, context));
        self.update_collapse(budget);
        self.with_view(budget, |view, context| {
            view.mesh_small_edits(context);
            view.show_cracks(context);
            view.dispatch_edits(context);
            view.relight(context);
        });

        // Chunks leave and arrive, and the workers get their jobs before this thread uploads anything.
        self.unload_chunks(budget);
        self.with_view(budget, View::free_departed);
        self.with_view(budget, View::close_far_holes);
        self.save_when_due();
        self.baker.update();
        self.admit_chunks(budget);
        self.interests.remote_mut().load(&mut self.map);
        let are_arriving = self.interests.residency().missing_count() > 0;
        self.with_view(budget, |view, context| view.dispatch_lod(are_arriving, context));
        self.jobs.wake();

        // Colliders get the first part of the time that is left, and whatever foliage and streamed meshes leave.
        self.update_colliders(40, budget);
        if self.foliage.is_used() {
            self.foliage().update(budget);
        }
        self.with_view(budget, |view, context| {
            view.show_finished(Lane::Streaming, context);
            view.show_coarse(context);
            view.finish_splits(context);
            view.cull(context);
        });
        let seen = self.view.as_mut().map(View::take_seen_columns);
        seen.into_iter().flatten().for_each(|column| self.game_data.visit(column));
        self.jobs.wake();
        if budget.within(90) {
            self.update_colliders(90, budget);
        }

        // Far terrain comes last.
        self.with_view(budget, |view, context| {
            view.show_cracks(context);
            view.update_far(context);
        });
        let is_settled = self.is_settled();
        self.with_view(budget, |view, context| view.audit(is_settled, context));
        self.jobs.wake();
        if is_settled && std::mem::take(&mut self.was_busy) {
            budget.emit(Event::Settled);
        }
    }

    /// Shows what a camera or a light has come to see since the frame's update. Call it just before drawing.
    pub fn follow_observers(&mut self, frame: Frame<M>) {
        self.with_view(&mut FrameBudget::new(frame), |view, context| {
            if !view.floods_hold(1.0, context.budget.start(), context.map) {
                view.cull(context);
            }
        });
        self.jobs.wake();
    }

    /// Returns whether the world has settled, and has none of the work either that settling does not wait for.
    fn is_idle(&self) -> bool {
        !self.was_busy
            && self.view.as_ref().is_none_or(View::is_idle)
            && self.colliders.is_idle()
            && self.collapse.is_idle()
            && self.baker.is_idle()
    }

    /// Builds every collider that something in these cells could touch, whatever the budget. A mesh
    /// that must change with one of them is rebuilt too.
    pub fn build_colliders(&mut self, cells: CellBox, frame: Frame<M>) {
        let budget = &mut FrameBudget::new(frame);
        self.colliders.report_clearing(budget);
        for (chunk, sections) in self.colliders.require(cells, &mut self.map) {
            if !self.map.require_known(CellBox::sized(chunk, IVec3::ONE)) {
                continue;
            }
            self.with_view(budget, |view, context| view.remesh_now(chunk, context));
            self.colliders.build_now(chunk, sections, &mut self.map, budget);
        }
        self.foliage().build_colliders(cells, budget);
    }

    /// Runs a step of the view, if there is one.
    fn with_view(
        &mut self,
        budget: &mut FrameBudget<M>,
        step: impl FnOnce(&mut View<M>, &mut ViewContext<M>),
    ) {
        if let Some(view) = &mut self.view {
            step(
                view,
                &mut ViewContext {
                    map: &mut self.map,
                    lighting: &mut self.lighting,
                    colliders: &mut self.colliders,
                    budget,
                },
            );
        }
    }

    fn update_colliders(&mut self, percent: u32, budget: &mut FrameBudget<M>) {
        let mesh_status =
            |chunk| self.view.as_ref().map_or(MeshStatus::Idle, |it| it.mesh_status(chunk));
        self.colliders.update(percent, &mesh_status, &mut self.map, budget);
    }

    fn update_collapse(&mut self, budget: &mut FrameBudget<M>) {
        self.collapse.collect(&mut self.map, budget);
        self.collapse.take_falling().iter().for_each(|cells| self.behaviors.release(cells));
        while let Some(piece) = self.collapse.pop_piece() {
            self.detach(piece, budget);
            if !budget.within(100) {
                break;
            }
        }
        self.collapse.dispatch(&mut self.map);
    }

    /// Takes a piece out of the cells, the meshes and the colliders, all in this frame.
    fn detach(&mut self, Piece { cells, debris }: Piece<M>, budget: &mut FrameBudget<M>) {
        let changes = self.map.apply(&Edit::Erase(cells), Cause::Collapse);
        self.publish(&changes);
        let chunks = changes.affected_chunks();
        self.view.iter_mut().for_each(|view| view.cancel_jobs(&chunks, self.now));
        for chunk in chunks {
            self.with_view(budget, |view, context| view.remesh_now(chunk, context));
            self.colliders.build_now(chunk, self.colliders.stale(chunk), &mut self.map, budget);
        }
        budget.emit(Event::Detached(changes.change.into(), debris));
    }

    /// Unloads the meshes of an earlier world, and the chunks that nothing wants.
    fn unload_chunks(&mut self, budget: &mut FrameBudget<M>) {
        let residency = self.interests.residency_mut();
        // Far terrain must take their place at once, so it is given one block of columns at a time.
        let has_far = self.view.as_ref().is_some_and(|view| view.far().is_on());
        let block = residency.next_block();
        let mut steps = 0;
        let mut frees = 0;
        while frees < MAX_FREES && (steps < MIN_CHUNKS || budget.within(35)) {
            steps += 1;
            if self.view.as_mut().is_some_and(|view| view.remove_orphan(budget)) {
                frees += 1;
            } else if (!has_far || residency.next_block() == block)
                && let Some(chunk) = residency.evict()
            {
                self.map.unpin(chunk);
                match &mut self.view {
                    Some(view) => frees += usize::from(view.remove_chunk(chunk, &self.map, budget)),
                    None => budget.emit(Event::Unloaded(chunk)),
                }
            } else {
                break;
            }
        }
    }

    /// Has the wanted chunks loaded, and then meshed, as far as memory and the queues allow.
    fn admit_chunks(&mut self, budget: &mut FrameBudget<M>) {
        let meshes = self.view.as_ref().map_or(0, |view| view.totals().bytes);
        let bytes = (self.map.source().bytes() + meshes) as u64;
        match self.interests.limit_memory(bytes, self.map.bounds(), self.now) {
            MemoryPressure::Low => {}
            MemoryPressure::High => return,
            MemoryPressure::ViewReduced(cells) => {
                self.follow_interests();
                return budget.emit(Event::ViewLimited(cells));
            }
        }
        let mut steps = 0;
        while self.map.can_hold_more()
            && self.view.as_ref().is_none_or(View::has_room)
            && (steps < MIN_CHUNKS || budget.within(60))
            && let Some(Arrival { chunk, since }) = self
                .interests
                .residency_mut()
                .admit(|at| self.map.require_known(CellBox::sized(at, IVec3::ONE)))
        {
            steps += 1;
            self.game_data.visit(chunk.xz());
            // The loading job is queued first, so the mesh job finds its cells with no frame in between.
            let cells = self.map.hold(chunk);
            match &mut self.view {
                Some(view) => view.add_chunk(cells, since, &mut self.map, &mut self.lighting),
                None => budget.emit(Event::Loaded(chunk)),
            }
        }
    }
}
