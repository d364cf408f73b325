//! Colliders: small tiles of the surface, only where something may touch them.
//!
//! A new tile is made on the main thread, since giving it to the engine there costs far more than finding
//! its triangles. An outdated one is made by the job that remeshes its chunk, and changes with that mesh.

mod plan;
mod tiles;

use glam::IVec3;
use quarry_mesh::collider;
use quarry_voxel::CellBox;

use crate::frame::Spending;
use crate::job::{Errand, Job};
use crate::pool::Lane;
use crate::shared_chunk::SharedChunk;
use crate::{Event, Frame, Staged, World};
pub use plan::{MAX_COLLISION_DISTANCE, Plan, Zone};
pub use tiles::{Shape, Tiles, cells_of, each};

/// How many chunks may wait for a worker to make their cells. These pass all that is loading.
const MAX_FETCHES: usize = 8;
/// Whatever the budget, a frame makes this many tiles, or fewer if one of them gets a collider.
const MIN_TILES: usize = 12;

impl<M: Staged> World<M> {
    /// Says where colliders are wanted from now on.
    pub fn set_zones(&mut self, zones: &[Zone]) {
        self.collision.set_zones(zones, &mut self.store);
    }

    /// Starts again with no colliders. The skirts of new ones will sink by this many cells.
    pub fn reset_colliders(&mut self, sink: f32) {
        self.collision.clear(&mut self.store);
        self.collision.sink = sink;
    }

    /// Whether all colliders that something in some cells could touch are there, with every edit.
    pub fn is_secure(&self, cells: CellBox) -> bool {
        let has = |(chunk, tiles)| {
            self.collision.entries.get(&chunk).is_some_and(|it| it.lacking(tiles) == 0)
        };
        !self.collision.is_cleared && Zone::area(cells).tiles(0, self.bounds()).all(has)
    }

    /// Makes that so now, whatever it takes. Meshes that must change with those colliders come too.
    pub fn secure(&mut self, cells: CellBox, frame: Frame<M>) {
        let mut spending = Spending::new(frame);
        self.report_clearing(&mut spending);
        for (chunk, tiles) in Zone::area(cells).tiles(0, self.bounds()) {
            let entry = self.collision.entry(chunk, &mut self.store);
            entry.kept |= tiles;
            if entry.lacking(tiles) != 0 && self.slots.is_behind(chunk) {
                self.mesh_now(chunk, &mut spending);
            }
            each(self.collision.entries[&chunk].lacking(tiles))
                .for_each(|tile| self.build(chunk, tile, &mut spending));
        }
    }

    /// Whether a chunk has the colliders of some cells, with every edit up to a revision. Unless they are
    /// `required`, only those that are wanted count.
    pub(crate) fn has_colliders(
        &self,
        (chunk, cells): (IVec3, CellBox),
        revision: u64,
        required: bool,
    ) -> bool {
        let tiles = tiles::overlapping(chunk, cells);
        self.collision.entries.get(&chunk).map_or(!required, |entry| {
            let tiles = if required { tiles } else { tiles & (entry.wanted | entry.built) };
            let is_recent = |tile: usize| entry.versions[tile].0 >= revision.max(1);
            tiles & !entry.built == 0 && each(tiles & entry.stale).all(is_recent)
        })
    }

    pub(crate) fn report_clearing(&mut self, spending: &mut Spending<M>) {
        if std::mem::take(&mut self.collision.is_cleared) {
            spending.emit(Event::NoColliders);
        }
    }

    /// Makes wanted tiles and frees others, while less than this share of the frame's time is gone.
    pub(crate) fn tend_colliders(&mut self, percent: u32, spending: &mut Spending<M>) {
        let mut steps = 0;
        while (steps == 0 || spending.within(percent))
            && let Some(chunk) = self.collision.surplus.pop()
        {
            steps += 1;
            self.free_unkept(chunk, spending);
        }
        let (mut at, mut fetches) = (self.collision.queue.len(), 0);
        let (mut steps, colliders) = (0, self.collision.colliders);
        while at > 0 {
            at -= 1;
            let chunk = self.collision.queue[at];
            let work = self.collision.entries.get(&chunk).map_or(0, |entry| entry.work());
            if work != 0 && self.slots.is_behind(chunk) {
                let revision = self.slots.revision(chunk);
                self.collision.entries.entry(chunk).and_modify(|it| it.leave_some_to_job(revision));
                continue;
            } else if work != 0 && !self.has_cells(chunk, work, &mut fetches) {
                continue;
            }
            for tile in each(work) {
                let is_due = steps < MIN_TILES && self.collision.colliders == colliders;
                if !is_due && !spending.within(percent) {
                    return;
                }
                steps += 1;
                self.build(chunk, tile, spending);
            }
            self.collision.entries.entry(chunk).and_modify(|entry| entry.fetching.clear());
            self.collision.queue.remove(at);
        }
    }

    /// Whether some tiles can be made with no cell being generated. If not, a worker is asked to do that.
    fn has_cells(&mut self, chunk: IVec3, work: Tiles, fetches: &mut usize) -> bool {
        let Some(entry) = self.collision.entries.get_mut(&chunk) else { return false };
        if entry.fetching.is_empty() {
            if *fetches >= MAX_FETCHES
                || self.slots.is_loading(chunk) && entry.ahead == 0
                || !self.pool.has_room(Lane::Edit)
            {
                return false;
            }
            let cells =
                each(work).map(|tile| cells_of(chunk, tile)).fold(CellBox::EMPTY, CellBox::union);
            let chunks = collider::cells_read(cells).intersection(self.store.bounds()).chunks();
            entry.fetching.extend(
                chunks.iter().map(|at| self.store.share(at)).filter(|it| !it.is_generated()),
            );
            if entry.fetching.is_empty() {
                return true;
            }
            let errand = Errand::Fetch(entry.fetching.clone());
            self.submit(Lane::Edit, Job::errand(errand, self.style(), self.slots.now));
        }
        let is_fetched =
            self.collision.entries[&chunk].fetching.iter().all(SharedChunk::is_generated);
        *fetches += usize::from(!is_fetched);
        is_fetched
    }

    fn shape(&mut self, chunk: IVec3, tile: usize) -> Shape {
        let gather = |grid: &mut _, cells| self.store.gather(grid, cells);
        Shape::new((chunk, tile), self.collision.sink, &mut self.pool.bench().grid, gather)
    }

    pub(crate) fn build(&mut self, chunk: IVec3, tile: usize, spending: &mut Spending<M>) {
        let shape = self.shape(chunk, tile);
        self.install(chunk, shape, self.revision(), spending);
    }

    /// Takes a job's shape, unless its tile has been freed meanwhile, and so has missed edits, or cells have another size.
    pub(crate) fn renew(
        &mut self,
        chunk: IVec3,
        shape: Shape,
        revision: u64,
        spending: &mut Spending<M>,
    ) {
        let entry =
            self.collision.entries.get(&chunk).filter(|_| shape.sink == self.collision.sink);
        if entry.is_some_and(|entry| entry.built >> shape.tile & 1 == 1) {
            self.install(chunk, shape, revision, spending);
        }
    }

    /// Takes a shape that was made from the cells of some revision, unless there is a later one.
    fn install(&mut self, chunk: IVec3, shape: Shape, revision: u64, spending: &mut Spending<M>) {
        let Some(entry) = self.collision.entries.get_mut(&chunk) else { return };
        let (bit, hash, (old_revision, old_hash)) =
            (1 << shape.tile, shape.hash(), entry.versions[shape.tile]);
        if revision < old_revision {
            return;
        }
        let is_change = entry.built & bit != 0;
        entry.versions[shape.tile] = (revision, hash);
        entry.built |= bit;
        entry.stale =
            if revision >= entry.changed_at { entry.stale & !bit } else { entry.stale | bit };
        if hash != old_hash {
            self.collision.colliders =
                self.collision.colliders + usize::from(hash != 0) - usize::from(old_hash != 0);
            spending.emit(Event::Collider(chunk, shape.tile, &shape.triangles));
            if is_change {
                spending.emit(Event::Disturbed(cells_of(chunk, shape.tile).grown(1)));
            }
        }
    }

    fn free_unkept(&mut self, chunk: IVec3, spending: &mut Spending<M>) {
        let Some(entry) = self.collision.entries.get_mut(&chunk) else { return };
        for tile in each(entry.built & !entry.kept) {
            if std::mem::take(&mut entry.versions[tile]).1 != 0 {
                self.collision.colliders -= 1;
                spending.emit(Event::Collider(chunk, tile, &[]));
            }
        }
        (entry.built, entry.stale) = (entry.built & entry.kept, entry.stale & entry.kept);
        if entry.kept == 0 {
            self.collision.entries.remove(&chunk);
            self.store.unpin(chunk);
        }
    }

    /// Makes every collider again from its cells, and lists the tiles that come out different.
    pub fn outdated_colliders(&mut self) -> Vec<CellBox> {
        let built = Vec::from_iter(self.collision.entries.iter().flat_map(|(&chunk, entry)| {
            each(entry.built).map(move |tile| (chunk, tile, entry.versions[tile].1))
        }));
        let outdated =
            built.into_iter().filter(|&(at, tile, hash)| self.shape(at, tile).hash() != hash);
        outdated.map(|(chunk, tile, _)| cells_of(chunk, tile)).collect()
    }
}
