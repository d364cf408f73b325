//! The far tiles that are in memory, which parts of each are stale, and the work that rebuilds those.

use std::sync::Arc;

use glam::IVec2;
use quarry_jobs::{CancelSource, Finished, Outcome, Queue};
use quarry_mesh::far::{CHUNK_LEVEL, COARSEST, FINEST, QUARTERS, TEXELS, Tile, TileKey};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::{FxHashMap, FxHashSet};

use super::job::{Downsampling, StoredTile, TileJob, TileTask};
use super::mask::DirtyMask;
use super::sampling::{FIRST_SAMPLED_LEVEL, Sampling};
use crate::map::Map;

/// A tile that waits to be stored stays in memory, unless more than this many do.
pub const MAX_UNSAVED: usize = 512;
/// The most tiles that one trim frees.
const MAX_DROPS: usize = 4;
/// Up to this many stale parts of a tile pass the tiles that are being built.
const FEW_PARTS: usize = 16;

#[derive(Default)]
pub struct TileCache {
    entries: FxHashMap<TileKey, Entry>,
    /// Tiles that have every edit, and that the world's file does not have so.
    unsaved: FxHashSet<TileKey>,
    /// Dropping the cache cancels its jobs.
    cancel: CancelSource,
    /// A clock that ticks at each trim.
    now: u64,
}

#[derive(Default)]
struct Entry {
    /// The texels, once any are known.
    tile: Option<Arc<Tile>>,
    is_loading: bool,
    /// The parts that the tile has never had.
    unknown: DirtyMask,
    /// The parts that must be built, and have no job.
    stale: DirtyMask,
    /// The parts that a job is building.
    pending: DirtyMask,
    /// Whether a script or a job failed on the tile, so that it must not be stored.
    is_flawed: bool,
    origin: Origin,
    /// The revision of the last edit under the tile.
    edited: u64,
    last_used: u64,
}

/// Where a tile's texels come from, where nothing is edited.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Undecided,
    /// They are sampled from the generator. Such a tile is never stored.
    Samples,
    Cells,
    /// A server sends them, edits included.
    Server,
}

impl Entry {
    fn complete(&self) -> Option<&Arc<Tile>> {
        self.tile.as_ref().filter(|_| !self.unknown.any())
    }

    fn is_current(&self) -> bool {
        !self.is_loading && !(self.stale | self.pending).any()
    }

    /// Replaces some texels. The tile gets a new address only if they differ, so that whoever shares
    /// the old one can tell by that whether anything has changed.
    fn paste(&mut self, first: IVec2, part: Tile) {
        let tile = self.tile.get_or_insert_with(|| Tile::new(part.level).into());
        if !tile.has(first, &part) {
            Arc::make_mut(tile).paste(first, part);
        }
    }
}

/// What building tiles may use in one frame.
pub struct TileWork<'a> {
    pub map: &'a Map,
    pub queue: &'a mut Queue<TileJob>,
    /// Returns whether a tile is so far from all near chunks that it may be sampled.
    pub is_distant: &'a dyn Fn(TileKey) -> bool,
    /// Returns whether there is time for another step, after some number of them.
    pub has_time: &'a dyn Fn(usize) -> bool,
    /// How many jobs have been submitted, and tiles halved.
    pub steps: usize,
    /// Whether every finer tile is built on the way, as a bake needs.
    pub builds_all_levels: bool,
}

impl TileWork<'_> {
    fn can_go_on(&self) -> bool {
        self.queue.has_room() && (self.has_time)(self.steps)
    }

    fn may_sample(&self, key: TileKey) -> bool {
        key.level >= FIRST_SAMPLED_LEVEL && (self.is_distant)(key)
    }

    fn job(&mut self, key: TileKey, task: TileTask, cancel: &CancelSource) -> TileJob {
        self.steps += 1;
        TileJob { key, source: self.map.source().clone(), token: cancel.token(), task }
    }

    fn submit(&mut self, key: TileKey, task: TileTask, cancel: &CancelSource) {
        let job = self.job(key, task, cancel);
        self.queue.submit(job);
    }

    /// Returns the parts of a tile that have edits that are not stored.
    fn modified(&self, key: TileKey) -> DirtyMask {
        let modified = self.map.cache().modified_in(key.cells(self.map.bounds()).chunks());
        DirtyMask::of_chunks(key, modified.into_keys())
    }
}

impl TileCache {
    /// Returns a tile if it has all its parts, even if some are stale.
    pub fn complete(&self, key: TileKey) -> Option<&Arc<Tile>> {
        self.entries.get(&key)?.complete()
    }

    /// Returns whether a tile is complete, with every edit.
    pub fn is_current(&self, key: TileKey) -> bool {
        self.entries.get(&key).is_some_and(Entry::is_current)
    }

    pub fn is_sampled(&self, key: TileKey) -> bool {
        self.entries.get(&key).is_some_and(|entry| entry.origin == Origin::Samples)
    }

    pub fn is_from_cells(&self, key: TileKey) -> bool {
        self.entries.get(&key).is_some_and(|entry| entry.origin == Origin::Cells)
    }

    /// Takes a tile from the server, in place of any that it has.
    pub fn receive(&mut self, key: TileKey, tile: Tile) {
        let tile = Some(tile.into());
        self.entries.insert(key, Entry { tile, origin: Origin::Server, ..Entry::default() });
    }

    pub fn is_edited_since(&self, key: TileKey, revision: u64) -> bool {
        self.entries.get(&key).is_some_and(|entry| entry.edited > revision)
    }

    /// Marks the parts of every tile over some changed cells as stale.
    pub fn invalidate(&mut self, cells: CellBox, revision: u64) {
        if self.entries.is_empty() {
            return;
        }
        for key in (FINEST..=COARSEST).flat_map(|level| TileKey::covering(cells, level)) {
            if let Some(entry) = self.entries.get_mut(&key).filter(|it| it.origin != Origin::Server)
            {
                entry.stale = entry.stale | DirtyMask::of(key, cells);
                entry.edited = revision;
                self.unsaved.remove(&key);
            }
        }
    }

    /// Adds a tile that is not in the cache, and has it looked for in the world's files.
    pub fn open(&mut self, key: TileKey, work: &mut TileWork) {
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.last_used = self.now;
        } else if work.can_go_on() {
            let cells = key.cells(work.map.bounds());
            let unknown = DirtyMask::of(key, cells);
            let is_loading = work.map.storage().may_have_tiles();
            let mut stale = unknown;
            if is_loading {
                // A stored tile lacks only the edits that are not stored.
                stale = unknown & work.modified(key);
                work.submit(key, TileTask::Load(None), &self.cancel);
            }
            let entry =
                Entry { is_loading, unknown, stale, last_used: self.now, ..Entry::default() };
            self.entries.insert(key, entry);
        }
    }

    /// Does or dispatches what it can of the work that a tile needs.
    pub fn advance(&mut self, key: TileKey, work: &mut TileWork) {
        self.open(key, work);
        self.choose_origin(key, work);
        if self
            .entries
            .get(&key)
            .is_none_or(|it| it.is_loading || !it.stale.any() || it.origin == Origin::Undecided)
        {
            return;
        }
        let needs_children =
            key.level > CHUNK_LEVEL || work.builds_all_levels && key.level > FINEST;
        for quarter in QUARTERS.into_iter().filter(|_| key.level > FINEST) {
            let parts = DirtyMask::of(key, key.child(quarter).cells(work.map.bounds()));
            let entry = &self.entries[&key];
            if (entry.stale & parts).any() && !(entry.pending & parts).any() && work.can_go_on() {
                if needs_children {
                    let child = key.child(quarter);
                    // A tile of cells needs children of cells.
                    let is_distant =
                        if entry.origin == Origin::Cells { &|_| false } else { work.is_distant };
                    let outer = std::mem::replace(&mut work.is_distant, is_distant);
                    self.advance(child, work);
                    work.is_distant = outer;
                }
                work.steps += usize::from(self.take_from_child(key, quarter, parts));
            }
        }
        if !needs_children {
            self.dispatch_stale_rows(key, work);
        }
    }

    /// Has a new tile sampled if it may be, and a sampled one built from its cells once it may not.
    fn choose_origin(&mut self, key: TileKey, work: &mut TileWork) {
        let Some(entry) =
            self.entries.get_mut(&key).filter(|it| !it.is_loading && it.origin != Origin::Cells)
        else {
            return;
        };
        if !work.may_sample(key) {
            entry.stale = DirtyMask::of(key, work.map.bounds());
            entry.origin = Origin::Cells;
        } else if entry.origin == Origin::Undecided && work.can_go_on() {
            entry.stale = entry.unknown & work.modified(key);
            entry.is_loading = true;
            work.submit(key, TileTask::Sample(Sampling::new(key)), &self.cancel);
        }
    }

    /// Dispatches the few stale parts of a complete tile, to a queue that passes all tiles that are being built.
    pub fn advance_edited(
        &mut self,
        key: TileKey,
        work: &mut TileWork,
        queue: &mut Queue<TileJob>,
    ) {
        let is_edited =
            |it: &&mut Entry| it.stale.any() && it.complete().is_some() && !it.pending.any();
        let Some(entry) = self.entries.get_mut(&key).filter(is_edited) else { return };
        if key.level <= CHUNK_LEVEL
            && entry.stale.iter().nth(FEW_PARTS).is_none()
            && queue.has_room()
        {
            entry.pending = std::mem::take(&mut entry.stale);
            let modified = work.map.cache().modified_in(key.cells(work.map.bounds()).chunks());
            let job = work.job(
                key,
                TileTask::Downsample(Downsampling::new(entry.pending, modified)),
                &self.cancel,
            );
            queue.submit(job);
        }
    }

    /// Submits a downsampling job for each row of a tile's parts that has stale ones.
    fn dispatch_stale_rows(&mut self, key: TileKey, work: &mut TileWork) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        for z in 0..TEXELS as usize {
            if entry.stale.0[z] & !entry.pending.0[z] == 0 {
                continue;
            } else if !work.can_go_on() {
                return;
            }
            let parts = (entry.stale & !entry.pending).row(z);
            entry.stale = entry.stale & !parts;
            entry.pending = entry.pending | parts;
            let mut row = key.cells(work.map.bounds()).chunks();
            row.min.z = key.corner().z / CHUNK + z as i32;
            row.max.z = row.min.z + 1;
            let downsampling = Downsampling::new(parts, work.map.cache().modified_in(row));
            work.submit(key, TileTask::Downsample(downsampling), &self.cancel);
        }
    }

    /// Halves a child into its quarter of a tile, if that is any gain, and returns whether it was.
    fn take_from_child(&mut self, key: TileKey, quarter: IVec2, parts: DirtyMask) -> bool {
        let [Some(entry), Some(child)] = self.entries.get_disjoint_mut([&key, &key.child(quarter)])
        else {
            return false;
        };
        let is_exact_enough = child.origin == Origin::Cells || entry.origin == Origin::Samples;
        let is_gain = is_exact_enough && (child.is_current() || (entry.unknown & parts).any());
        let Some(tile) = child.complete().filter(|_| is_gain) else { return false };
        entry.paste(quarter * TEXELS / 2, tile.halved());
        entry.unknown = entry.unknown & !parts;
        if child.is_current() {
            entry.stale = entry.stale & !parts;
        }
        entry.is_flawed |= child.is_flawed;
        self.mark_unsaved_if_current(key);
        true
    }

    /// Takes a job's result, unless it was meant for an earlier cache.
    pub fn accept(&mut self, Finished { job, outcome }: Finished<TileJob>) {
        let Some(entry) = self.entries.get_mut(&job.key).filter(|_| self.cancel.issued(&job.token))
        else {
            return;
        };
        match job.task {
            TileTask::Load(Some(StoredTile { tile, stale })) => {
                entry.stale = entry.stale | stale & entry.unknown;
                entry.tile = Some(tile.into());
                entry.unknown = DirtyMask::default();
                entry.origin = Origin::Cells;
                entry.is_loading = false;
            }
            TileTask::Sample(Sampling { tile: Some(tile), needs_cells, .. })
                if outcome == Outcome::Completed =>
            {
                entry.stale = entry.stale | needs_cells & entry.unknown;
                entry.tile = Some(tile.into());
                // An edit that is known of must not be missing from the first picture.
                entry.unknown = entry.unknown & entry.stale;
                entry.origin = Origin::Samples;
                entry.is_loading = false;
            }
            TileTask::Sample(_) => {
                entry.stale = entry.unknown;
                entry.origin = Origin::Cells;
                entry.is_loading = false;
            }
            TileTask::Load(None) => {
                entry.stale = entry.unknown;
                entry.is_loading = false;
            }
            TileTask::Downsample(Downsampling { parts, done, has_script_failure, .. }) => {
                done.into_iter().for_each(|(at, part)| entry.paste(at * part.across, part));
                entry.tile.get_or_insert_with(|| Tile::new(job.key.level).into());
                entry.unknown = entry.unknown & !parts;
                entry.pending = entry.pending & !parts;
                entry.is_flawed |= has_script_failure || outcome != Outcome::Completed;
                self.mark_unsaved_if_current(job.key);
            }
        }
    }

    fn mark_unsaved_if_current(&mut self, key: TileKey) {
        if self
            .entries
            .get(&key)
            .is_some_and(|it| it.is_current() && it.origin == Origin::Cells && !it.is_flawed)
        {
            self.unsaved.insert(key);
        }
    }

    /// Marks every current tile as unsaved, for a new file that has none.
    pub fn mark_all_unsaved(&mut self) {
        let keys = Vec::from_iter(self.entries.keys().copied());
        keys.into_iter().for_each(|key| self.mark_unsaved_if_current(key));
    }

    pub fn unsaved_count(&self) -> usize {
        self.unsaved.len()
    }

    /// Returns the unsaved tiles, for a save that has every edit so far.
    pub fn take_unsaved(&mut self) -> Vec<(TileKey, Arc<Tile>)> {
        let with_tile = |key| Some((key, self.entries.get(&key)?.tile.clone()?));
        self.unsaved.drain().filter_map(with_tile).collect()
    }

    /// Drops a few of the least recently used tiles that are not needed, if it has more than `limit`.
    /// Returns whether it still has.
    pub fn trim(
        &mut self,
        limit: usize,
        is_needed: impl Fn(TileKey) -> bool,
        can_save: bool,
    ) -> bool {
        self.now += 1;
        if self.entries.len() <= limit {
            return false;
        }
        let keeps_unsaved = can_save && self.unsaved.len() <= MAX_UNSAVED;
        let is_spare = |key: &TileKey, entry: &Entry| {
            let is_busy =
                entry.is_loading || entry.pending.any() || entry.last_used + 2 >= self.now;
            !(is_busy || is_needed(*key) || keeps_unsaved && self.unsaved.contains(key))
        };
        let spare = self.entries.iter().filter(|(key, entry)| is_spare(key, entry));
        let mut spare = Vec::from_iter(spare.map(|(&key, entry)| (entry.last_used, key)));
        spare.sort_unstable_by_key(|(last_used, key)| (*last_used, key.order()));
        for (_, key) in spare.into_iter().take((self.entries.len() - limit).min(MAX_DROPS)) {
            self.entries.remove(&key);
            self.unsaved.remove(&key);
        }
        self.entries.len() > limit
    }
}
