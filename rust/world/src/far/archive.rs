//! The tiles that are in memory, what is out of date in each, and the work that mends that.

use std::sync::Arc;

use glam::IVec2;
use quarry_mesh::far::{FINEST, TEXELS, Tile};
use quarry_voxel::{CHUNK, CellBox};
use rustc_hash::{FxHashMap, FxHashSet};

use super::job::{Job, Survey, Task};
use super::key::{CHUNK_LEVEL, COARSEST, QUARTERS, TileKey};
use super::marks::Marks;
use crate::store::Store;

/// A tile that waits to be stored stays in memory, unless more than this many do.
pub const MAX_UNSAVED: usize = 512;
/// The most tiles that one trim frees.
const MAX_DROPS: usize = 4;

#[derive(Default)]
pub struct Archive {
    entries: FxHashMap<TileKey, Entry>,
    /// Tiles that are up to date, and not so in the world's file.
    pub unsaved: FxHashSet<TileKey>,
    /// Jobs hold it weakly.
    life: Arc<()>,
    /// Counts trims.
    now: u64,
}

struct Entry {
    /// Once any of it is known.
    tile: Option<Arc<Tile>>,
    is_loading: bool,
    /// Parts that it has never had, those that must be made, and those that a job is making.
    unknown: Marks,
    stale: Marks,
    pending: Marks,
    /// Whether a script failed on one of its chunks, so that it must not be stored.
    is_flawed: bool,
    /// The revision of the last edit to it.
    edited: u64,
    used: u64,
}

impl Entry {
    fn whole(&self) -> Option<&Arc<Tile>> {
        self.tile.as_ref().filter(|_| !self.unknown.any())
    }

    fn is_current(&self) -> bool {
        !self.is_loading && !(self.stale | self.pending).any()
    }

    /// Whoever shares the old tile keeps it, and can tell by that whether anything has changed.
    fn paste(&mut self, first: IVec2, part: Tile) {
        let tile = self.tile.get_or_insert_with(|| Tile::new(part.level).into());
        if !tile.has(first, &part) {
            Arc::make_mut(tile).paste(first, part);
        }
    }
}

/// What making a tile may draw on.
pub struct Means<'a> {
    pub store: &'a Store,
    /// Whether there is room and time for another step, after some number of them.
    pub can_go_on: &'a dyn Fn(usize) -> bool,
    pub steps: usize,
    pub queue: &'a dyn Fn(Job),
    /// Whether finer tiles are made on the way, even where that is not needed.
    pub makes_all: bool,
}

impl Means<'_> {
    fn has_room(&self) -> bool {
        (self.can_go_on)(self.steps)
    }

    fn submit(&mut self, job: Job) {
        self.steps += 1;
        (self.queue)(job);
    }
}

impl Archive {
    /// A tile that has all its parts, if not with every edit.
    pub fn whole(&self, key: TileKey) -> Option<&Arc<Tile>> {
        self.entries.get(&key)?.whole()
    }

    /// Whether it has every edit too.
    pub fn is_current(&self, key: TileKey) -> bool {
        self.entries.get(&key).is_some_and(Entry::is_current)
    }

    pub fn is_edited_since(&self, key: TileKey, revision: u64) -> bool {
        self.entries.get(&key).is_some_and(|entry| entry.edited > revision)
    }

    /// These cells have changed.
    pub fn outdate(&mut self, cells: CellBox, revision: u64) {
        if self.entries.is_empty() {
            return;
        }
        for key in (FINEST..=COARSEST).flat_map(|level| TileKey::covering(cells, level)) {
            if let Some(entry) = self.entries.get_mut(&key) {
                (entry.stale, entry.edited) = (entry.stale | Marks::of(key, cells), revision);
                self.unsaved.remove(&key);
            }
        }
    }

    /// Starts on a tile, by looking for it in the world's files.
    pub fn open(&mut self, key: TileKey, means: &mut Means) {
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.used = self.now;
        } else if means.has_room() {
            let cells = key.cells(means.store.bounds());
            let (unknown, is_loading) =
                (Marks::of(key, cells), means.store.source().shelves.may_have_tiles());
            let mut stale = unknown;
            if is_loading {
                let edited = means.store.modified_in(cells.chunks());
                let edited =
                    edited.into_iter().map(|(at, _)| Marks::of(key, CellBox::of_chunk(at)));
                stale = unknown & edited.fold(Marks::default(), |all, one| all | one);
                means.submit(self.job(key, means.store, Task::Load(None)));
            }
            let (pending, used) = (Marks::default(), self.now);
            let entry = Entry {
                tile: None,
                is_loading,
                unknown,
                stale,
                pending,
                is_flawed: false,
                edited: 0,
                used,
            };
            self.entries.insert(key, entry);
        }
    }

    fn job(&self, key: TileKey, store: &Store, task: Task) -> Job {
        Job {
            key,
            source: store.source().clone(),
            life: Arc::downgrade(&self.life),
            task,
            failure: None,
        }
    }

    /// Does or hands out what it can of the work that a tile needs.
    pub fn advance(&mut self, key: TileKey, means: &mut Means) {
        self.open(key, means);
        if self.entries.get(&key).is_none_or(|it| it.is_loading || !it.stale.any()) {
            return;
        }
        let needs_children = key.level > CHUNK_LEVEL || means.makes_all && key.level > FINEST;
        for quarter in QUARTERS.into_iter().filter(|_| key.level > FINEST) {
            let parts = Marks::of(key, key.child(quarter).cells(means.store.bounds()));
            let entry = &self.entries[&key];
            if (entry.stale & parts).any() && !(entry.pending & parts).any() && means.has_room() {
                if needs_children {
                    self.advance(key.child(quarter), means);
                }
                means.steps += usize::from(self.take_from_child(key, quarter, parts));
            }
        }
        for z in (0..TEXELS as usize).filter(|_| !needs_children) {
            let Some(entry) = self.entries.get_mut(&key) else { return };
            if entry.stale.0[z] & !entry.pending.0[z] == 0 {
                continue;
            } else if !means.has_room() {
                return;
            }
            let parts = (entry.stale & !entry.pending).row(z);
            (entry.stale, entry.pending) = (entry.stale & !parts, entry.pending | parts);
            let mut row = key.cells(means.store.bounds()).chunks();
            row.min.z = key.corner().z / CHUNK + z as i32;
            row.max.z = row.min.z + 1;
            let modified =
                means.store.modified_in(row).into_iter().map(|(at, cells)| (at, cells.clone()));
            means.submit(self.job(
                key,
                means.store,
                Task::Survey(Survey::new(parts, modified.collect())),
            ));
        }
    }

    /// Halves a child into its quarter, if that is any gain, and returns whether it was.
    fn take_from_child(&mut self, key: TileKey, quarter: IVec2, parts: Marks) -> bool {
        let [Some(entry), Some(child)] = self.entries.get_disjoint_mut([&key, &key.child(quarter)])
        else {
            return false;
        };
        if let Some(tile) =
            child.whole().filter(|_| child.is_current() || (entry.unknown & parts).any())
        {
            entry.paste(quarter * TEXELS / 2, tile.halved());
            entry.unknown = entry.unknown & !parts;
            entry.stale = if child.is_current() { entry.stale & !parts } else { entry.stale };
            entry.is_flawed |= child.is_flawed;
            self.note_if_done(key);
            return true;
        }
        false
    }

    /// Takes a job's result, unless it was meant for an earlier archive.
    pub fn accept(&mut self, job: Job) {
        let Some(entry) = self.entries.get_mut(&job.key).filter(|_| job.life.strong_count() > 0)
        else {
            return;
        };
        match job.task {
            Task::Load(Some((tile, outdated))) => {
                entry.stale = entry.stale | outdated & entry.unknown;
                (entry.tile, entry.unknown, entry.is_loading) =
                    (Some(tile.into()), Marks::default(), false);
            }
            Task::Load(None) => (entry.stale, entry.is_loading) = (entry.unknown, false),
            Task::Survey(Survey { parts, made, is_flawed, .. }) => {
                made.into_iter().for_each(|(at, part)| entry.paste(at * part.across, part));
                entry.tile.get_or_insert_with(|| Tile::new(job.key.level).into());
                (entry.unknown, entry.pending) = (entry.unknown & !parts, entry.pending & !parts);
                entry.is_flawed |= is_flawed || job.failure.is_some();
                self.note_if_done(job.key);
            }
        }
    }

    fn note_if_done(&mut self, key: TileKey) {
        if self.entries.get(&key).is_some_and(|entry| entry.is_current() && !entry.is_flawed) {
            self.unsaved.insert(key);
        }
    }

    /// Says that the world has a new file, which has none of these.
    pub fn note_all(&mut self) {
        Vec::from_iter(self.entries.keys().copied())
            .into_iter()
            .for_each(|key| self.note_if_done(key));
    }

    /// The tiles for a save that has every edit so far.
    pub fn take_unsaved(&mut self) -> Vec<(TileKey, Arc<Tile>)> {
        let with_tile = |key| Some((key, self.entries.get(&key)?.tile.clone()?));
        self.unsaved.drain().filter_map(with_tile).collect()
    }

    /// Lets go of the tiles that were used longest ago, if it has more than some number that are not needed.
    pub fn trim(&mut self, limit: usize, is_needed: impl Fn(TileKey) -> bool, can_save: bool) {
        self.now += 1;
        if self.entries.len() <= limit {
            return;
        }
        let keeps_unsaved = can_save && self.unsaved.len() <= MAX_UNSAVED;
        let is_spare = |key: &TileKey, entry: &Entry| {
            let is_busy = entry.is_loading || entry.pending.any() || entry.used + 2 >= self.now;
            !(is_busy || is_needed(*key) || keeps_unsaved && self.unsaved.contains(key))
        };
        let spare = self.entries.iter().filter(|(key, entry)| is_spare(key, entry));
        let mut spare = Vec::from_iter(spare.map(|(&key, entry)| (entry.used, key)));
        spare.sort_unstable_by_key(|(used, key)| (*used, key.order()));
        for (_, key) in spare.into_iter().take((self.entries.len() - limit).min(MAX_DROPS)) {
            self.entries.remove(&key);
            self.unsaved.remove(&key);
        }
    }
}
