//! How far the view has got with its work, and its figures.

use std::time::Duration;

use glam::IVec3;
use quarry_mesh::lod::Octant;

use super::{View, ViewCounters};
use crate::frame::MeshStatus;
use crate::geometry::{MeshTotals, Staged};

impl<M: Staged> View<M> {
    pub(crate) fn mesh_status(&self, chunk: IVec3) -> MeshStatus {
        self.states.status(chunk)
    }

    /// Returns whether a chunk is shown with every edit up to a revision, and in full detail if an area holds it.
    pub(crate) fn is_ready(&self, chunk: IVec3, revision: u64) -> bool {
        match self.layout.cut().covering(chunk.into()) {
            Some(Octant { level: 0, .. }) => {
                self.states.shows(chunk, revision) && !self.is_being_revealed(chunk)
            }
            Some(coarse) => self.coarse.shows(coarse, revision) && !self.tree.is_in_area(chunk),
            None => false,
        }
    }

    /// Returns whether every wanted octant is drawn as it should be, and no other is.
    pub(crate) fn has_all_meshes(&self) -> bool {
        self.states.is_settled()
            && self.relights.is_empty()
            && self.plan.unfinished() == 0
            && self.coarse.unfinished() == 0
    }

    /// Returns whether that holds for skirts, culling and far tiles too.
    pub(crate) fn is_settled(&self) -> bool {
        self.has_all_meshes()
            && self.layout.is_settled()
            && self.culling.is_settled()
            && self.far.is_settled()
    }

    /// Returns whether no job is left to collect, not even a cancelled one, and no audit is left to start.
    pub(crate) fn is_idle(&self) -> bool {
        self.dispatcher.is_idle()
            && self.coarse.is_idle()
            && self.audits.is_idle()
            && self.far.is_idle()
    }

    /// Returns the sums over the meshes of all octants and their skirts.
    pub(crate) fn totals(&self) -> MeshTotals {
        self.states.totals().meshes.plus(self.coarse.totals()).plus(self.layout.skirt_totals())
    }

    /// Returns how many chunks are in view, whether or not they have anything to draw.
    pub(crate) fn chunk_count(&self) -> usize {
        self.layout.chunk_count()
    }

    /// Returns how often an edit has reached a chunk that was dirty already.
    pub(crate) fn coalesced_edits(&self) -> u64 {
        self.states.totals().coalesced
    }

    pub(crate) fn counters(&self) -> ViewCounters {
        self.counters
    }

    /// Returns how many chunks and tiles wait for a mesh or are getting one.
    pub(crate) fn queue_depth(&self) -> usize {
        self.states.unfinished()
            + self.relights.len()
            + self.plan.unfinished()
            + self.coarse.unfinished()
            + self.far.unfinished()
    }

    /// Returns when the mesh that has waited longest was first wanted.
    pub(crate) fn waiting_since(&self) -> Option<Duration> {
        let running = self.dispatcher.oldest().filter(|_| self.states.totals().running > 0);
        running.into_iter().chain(self.states.dirty_since()).min()
    }

    /// Returns the memory of the meshes that wait to be shown.
    pub(crate) fn result_bytes(&self) -> usize {
        self.dispatcher.result_bytes()
    }
}
