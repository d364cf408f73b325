//! Foliage: meshes and scenes that are scattered over the surface.
//!
//! Instances are derived from the cells by `quarry-foliage`, and only their removals are saved. Each [`Kind`] keeps
//! [`tiles`] to draw, and the [`instances_for`] instances that have colliders or scenes. A world with no kinds does none of this.

mod chunk_instances;
mod column;
mod kind;
mod layout;
mod placer;
mod queries;
mod reader;
mod settings;
mod streaming;
mod tile_job;
mod tile_meshes;
mod tiles;
mod uprooting;

use glam::DAffine3;
use quarry_jobs::Scheduler;
use quarry_voxel::CellBox;

use crate::map::{Cause, ChangeSet, Map};
use kind::Kind;
pub use layout::Viewer;
pub use placer::Sources;
pub use queries::FoliageBoxError;
use reader::ChunkReader;
pub use settings::{FoliageId, FoliagePlacement, FoliageSettings};
use streaming::Queues;
use uprooting::{Difference, EditedCells};

/// Edits are followed at once, and not in the next frame, when they have reached this many chunks.
const MAX_EDITED_CHUNKS: usize = 512;

/// The foliage of one world.
pub struct Foliage {
    kinds: Vec<Kind>,
    viewers: Vec<Viewer>,
    edited: EditedCells,
    /// Whether edits remove instances for good. In the editor they do not, and instances follow the ground.
    keeps_removals: bool,
    /// Whether the engine still has the instances of an earlier world.
    must_clear: bool,
    queues: Queues,
    /// The index of the kind that last had a turn to upload.
    turn: usize,
}

impl Foliage {
    pub fn new(jobs: &Scheduler) -> Self {
        Self {
            kinds: Vec::new(),
            viewers: Vec::new(),
            edited: EditedCells::default(),
            keeps_removals: true,
            must_clear: false,
            queues: Queues::new(jobs),
            turn: 0,
        }
    }

    pub fn is_used(&self) -> bool {
        !self.kinds.is_empty() || !self.queues.is_idle()
    }

    /// Follows a change to the map. `relit` has boxes around the cells whose light it may have changed.
    pub fn on_change(&mut self, changes: &ChangeSet, relit: &[CellBox], map: &Map, is_lit: bool) {
        if self.kinds.is_empty() {
            return;
        } else if changes.cause == Cause::NewWorld {
            self.must_clear = true;
            self.kinds =
                self.kinds.drain(..).map(|it| Kind::new(it.id, it.settings, map)).collect();
        }
        if changes.is_global() {
            self.edited = EditedCells::default();
            return self.restart(map);
        }
        self.edited.add(&changes.change, map.bounds());
        for kind in &mut self.kinds {
            match kind.placer.min_sky_light {
                0 if is_lit => relit.iter().for_each(|&cells| kind.tiles.invalidate(cells)),
                0 => {}
                _ => relit.iter().for_each(|&cells| kind.invalidate(cells)),
            }
        }
    }

    /// Places all foliage again.
    pub fn restart(&mut self, map: &Map) {
        self.kinds.iter_mut().for_each(|kind| kind.restart(map));
    }

    /// Returns whether so many edits wait that they should not wait for a frame.
    pub fn is_full_of_edits(&self) -> bool {
        self.edited.0.len() >= MAX_EDITED_CHUNKS
    }

    pub fn set_viewers(&mut self, viewers: impl Iterator<Item = Viewer>) {
        self.viewers.clear();
        self.viewers.extend(viewers);
        self.kinds.iter_mut().for_each(|kind| kind.follow_viewers(&self.viewers));
    }

    /// Sets the boxes of cells in which colliders are wanted.
    pub fn set_zones(&mut self, zones: impl Iterator<Item = CellBox>, map: &Map) {
        let zones = Vec::from_iter(zones.take_while(|_| !self.kinds.is_empty()));
        self.kinds.iter_mut().for_each(|kind| kind.follow_zones(&zones, map.bounds()));
    }

    /// Returns whether every collider that something in these cells could touch is built.
    pub fn has_colliders(&self, cells: CellBox, map: &Map) -> bool {
        self.kinds.iter().all(|kind| {
            kind.chunks_touching(cells, map.bounds()).iter().all(|chunk| kind.colliders.has(chunk))
        })
    }

    pub fn is_settled(&self) -> bool {
        self.edited.0.is_empty() && self.queues.is_idle() && self.kinds.iter().all(Kind::is_settled)
    }

    /// Returns the number of instances that each MultiMesh draws.
    pub fn drawn(&self) -> impl Iterator<Item = usize> {
        self.kinds.iter().flat_map(|kind| kind.tiles.drawn())
    }
}

/// A world's foliage, together with what it is placed from.
pub struct FoliageAccess<'a> {
    foliage: &'a mut Foliage,
    sources: Sources<'a>,
}

impl<'a> FoliageAccess<'a> {
    pub(crate) fn new(foliage: &'a mut Foliage, sources: Sources<'a>) -> Self {
        Self { foliage, sources }
    }

    /// Adds a kind, or changes it. Its density and distances are lowered to their limits.
    pub fn set_kind(&mut self, id: FoliageId, settings: &FoliageSettings) {
        self.uproot();
        let map = &mut *self.sources.map;
        match self.foliage.kinds.iter_mut().find(|kind| kind.id == id) {
            Some(kind) => kind.configure(settings.limited(), map),
            None => self.foliage.kinds.push(Kind::new(id, settings.limited(), map)),
        }
        map.keep_earlier_cells(true);
    }

    /// Takes a kind away, with no events. Its removals stay in the save.
    pub fn remove_kind(&mut self, id: FoliageId) {
        self.uproot();
        self.foliage.kinds.retain(|kind| kind.id != id);
        self.sources.map.keep_earlier_cells(!self.foliage.kinds.is_empty());
    }

    /// Sets whether edits remove instances for good. Otherwise instances follow the ground, as an editor needs.
    pub fn set_keeps_removals(&mut self, keeps_removals: bool) {
        self.foliage.keeps_removals = keeps_removals;
    }

    /// Has a kind's scenes sent again, after the engine has freed them.
    pub fn resend_scenes(&mut self, id: FoliageId) {
        let kinds = self.foliage.kinds.iter_mut().filter(|kind| kind.id == id);
        kinds.for_each(|kind| kind.scenes.forget_delivered());
    }

    /// Returns the transforms of the instances that have been removed since the last call, by kind.
    pub fn take_removed(&mut self) -> Vec<(FoliageId, Vec<DAffine3>)> {
        let kinds = self.foliage.kinds.iter_mut().filter(|kind| !kind.removed.is_empty());
        kinds.map(|kind| (kind.id, std::mem::take(&mut kind.removed))).collect()
    }

    /// Removes the instances whose ground has been edited since the last call.
    pub(crate) fn uproot(&mut self) {
        let earlier = self.sources.map.take_earlier_cells();
        let mut edited = Vec::from_iter(std::mem::take(&mut self.foliage.edited).0);
        edited.sort_unstable_by_key(|(chunk, _)| [chunk.x, chunk.z, chunk.y]);
        for column in edited.chunk_by(|(a, _), (b, _)| a.with_y(0) == b.with_y(0)) {
            let readers = Vec::from_iter(column.iter().map(|&(chunk, cells)| {
                let after = ChunkReader::around(self.sources.map, chunk);
                (cells, after.with_earlier(&earlier), after)
            }));
            for kind in &mut self.foliage.kinds {
                let differences = Vec::from_iter(readers.iter().map(|(cells, before, after)| {
                    Difference::of(&kind.placer, *cells, before, after)
                }));
                let removals =
                    uprooting::removals(&differences, !(kind.is_live && kind.settings.is_solid()));
                for (mut difference, (cells, before, _)) in differences.into_iter().zip(&readers) {
                    if difference.is_empty() {
                        continue;
                    }
                    kind.invalidate(*cells);
                    if self.foliage.keeps_removals {
                        let filters =
                            kind.placer.filters(cells.chunks().min, false, &mut self.sources);
                        kind.placer.filter(&mut difference.uprooted, &filters, before);
                        kind.report_removed(&difference.uprooted);
                    }
                }
                if self.foliage.keeps_removals {
                    self.sources.removed.insert(kind.placer.key, removals);
                }
            }
        }
    }
}
