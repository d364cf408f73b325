//! The view's steps that remesh and relight what edits have changed.

use std::time::Duration;

use glam::IVec3;
use quarry_jobs::Finished;

use super::dispatcher::Lane;
use super::states::StartedGroup;
use super::{MIN_STEPS, View, ViewContext};
use crate::frame::{Event, MeshStatus};
use crate::geometry::Staged;

/// An edit of up to this many chunks is meshed at once, on the main thread.
const SMALL_EDIT: usize = 8;

impl<M: Staged> View<M> {
    /// Sends the cracks that have changed.
    pub(crate) fn show_cracks(&mut self, context: &mut ViewContext<M>) {
        let mut steps = 0;
        while (steps < SMALL_EDIT || context.budget.within(100))
            && let Some(chunk) = self.states.pop_stale_cracks()
        {
            steps += 1;
            context.budget.emit(Event::Cracks(chunk, context.map.cracks(chunk)));
        }
    }

    /// Meshes small edits on this thread, so that they show in this frame. An edit whose surroundings
    /// are not loaded is left to the workers.
    pub(crate) fn mesh_small_edits(&mut self, context: &mut ViewContext<M>) {
        let mut cursor = 0;
        // One edit can take a good part of the budget, so it must start early.
        while context.budget.within(50)
            && let Some(group) = self.states.start_group(&mut cursor, |group| {
                let is_small = !group.is_bulk && group.chunks.len() <= SMALL_EDIT;
                is_small && group.chunks.iter().all(|&chunk| context.can_mesh_now(chunk))
            })
        {
            let job = self.job_for(group, context);
            self.show(Finished::run_here(job), context);
        }
    }

    /// Remeshes a stale chunk on this thread with the rest of its edit, unless a job for it is running.
    pub(crate) fn remesh_now(&mut self, chunk: IVec3, context: &mut ViewContext<M>) {
        if matches!(self.mesh_status(chunk), MeshStatus::Stale(_))
            && let Some(group) = self.states.start_group(&mut 0, |it| it.chunks.contains(&chunk))
        {
            let job = self.job_for(group, context);
            self.show(Finished::run_here(job), context);
        }
    }

    /// Cancels the jobs that would keep [`Self::remesh_now`] from these chunks.
    pub(crate) fn cancel_jobs(&mut self, chunks: &[IVec3], now: Duration) {
        self.states.cancel_edit_jobs(chunks, now);
    }

    /// Dispatches the remaining edits to the workers.
    pub(crate) fn dispatch_edits(&mut self, context: &mut ViewContext<M>) {
        let mut cursor = 0;
        let mut steps = 0;
        while self.dispatcher.has_room(Lane::Edits)
            && (steps < MIN_STEPS || context.budget.within(100))
            && let Some(group) = self.states.start_group(&mut cursor, |_| true)
        {
            steps += 1;
            let job = self.job_for(group, context);
            self.dispatcher.submit(Lane::Edits, job);
        }
    }

    /// Brings light up to date after edits: on this thread for a small one while there is time, and else on workers.
    pub(crate) fn relight(&mut self, context: &mut ViewContext<M>) {
        let waiting = self.relights.len();
        // Many would fill the lane of edits, and keep the next dig waiting.
        let is_small = waiting + self.dispatcher.count(Lane::Edits) <= MIN_STEPS;
        let lane = if is_small { Lane::Edits } else { Lane::Streaming };
        for steps in 0..waiting {
            if !self.dispatcher.has_room(lane) || steps >= MIN_STEPS && !context.budget.within(60) {
                return;
            }
            let Some(chunk) = self.relights.pop() else { return };
            if self.states.has_job(chunk) {
                // That job may have taken its snapshot before the edit.
                self.relights.push(chunk);
            } else if self.states.needs_relight(chunk)
                && let Some(request) = self.states.start_relight(chunk)
            {
                let job = self.job_for(
                    StartedGroup { requests: vec![request], since: context.budget.start() },
                    context,
                );
                if is_small && context.budget.within(50) && context.can_mesh_now(chunk) {
                    self.show(Finished::run_here(job), context);
                } else {
                    self.dispatcher.submit(lane, job);
                }
            }
        }
    }
}
