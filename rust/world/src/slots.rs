//! The state of each resident chunk's mesh, and the rules for replacing it.

use std::sync::Arc;
use std::time::Duration;

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::dirty::{Dirty, Group};
use crate::job::{Size, Stamp};
use crate::store::Watcher;

/// A chunk has at most one job, and may wait in one dirty group for the next.
#[derive(Default)]
pub struct Slots {
    slots: FxHashMap<IVec3, Slot>,
    pub dirty: Dirty,
    last_epoch: u64,
    /// The time of the latest frame.
    pub now: Duration,
    pub totals: Totals,
}

struct Slot {
    /// Which life of the chunk this is. Jobs hold it weakly, so dropping it cancels them.
    epoch: Arc<u64>,
    /// The revision of the last edit that its mesh depends on.
    revision: u64,
    job: Option<Purpose>,
    shown: Option<Shown>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Load,
    Edit,
}

#[derive(Clone, Copy)]
struct Shown {
    revision: u64,
    quads: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Totals {
    /// Chunks that have been shown, whether or not they have anything to draw.
    pub loaded: usize,
    pub meshes: usize,
    pub quads: usize,
    pub bytes: usize,
    /// Chunks with a job that will be accepted.
    pub running: usize,
    pub coalesced: u64,
}

impl Totals {
    fn replace(&mut self, old: Option<Shown>, new: Option<Shown>) {
        let swap = |total: &mut usize, part: fn(Shown) -> usize| {
            *total = *total + new.map_or(0, part) - old.map_or(0, part);
        };
        swap(&mut self.loaded, |_| 1);
        swap(&mut self.meshes, |shown| usize::from(shown.quads > 0));
        swap(&mut self.quads, |shown| shown.quads);
        swap(&mut self.bytes, |shown| shown.bytes);
    }
}

impl Slots {
    /// Begins a life of a chunk, and returns the stamp for its first job.
    pub fn admit(&mut self, chunk: IVec3, revision: u64) -> Stamp {
        self.totals.running += 1;
        self.begin_life(chunk, revision, Some(Purpose::Load))
    }

    fn begin_life(&mut self, chunk: IVec3, revision: u64, job: Option<Purpose>) -> Stamp {
        self.last_epoch += 1;
        let slot = Slot { epoch: Arc::new(self.last_epoch), revision, job, shown: None };
        let stamp = slot.stamp(chunk);
        self.slots.insert(chunk, slot);
        stamp
    }

    /// Ends a chunk's life, and returns whether it had been shown.
    pub fn remove(&mut self, chunk: IVec3) -> bool {
        let Some(slot) = self.slots.remove(&chunk) else { return false };
        self.dirty.remove(chunk);
        self.totals.running -= usize::from(slot.job.is_some());
        self.totals.replace(slot.shown, None);
        slot.shown.is_some()
    }

    /// Every chunk, shown or not.
    pub fn chunks(&self) -> Vec<IVec3> {
        self.slots.keys().copied().collect()
    }

    /// Ends every life, and returns the chunks that had been shown.
    pub fn clear(&mut self) -> Vec<IVec3> {
        self.chunks().into_iter().filter(|&chunk| self.remove(chunk)).collect()
    }

    /// Starts the oldest dirty group from `cursor` on that is `wanted` and has no job running.
    /// Returns its stamps, and when its oldest edit was made.
    pub fn start_group(
        &mut self,
        cursor: &mut u64,
        mut wanted: impl FnMut(&Group) -> bool,
    ) -> Option<(Vec<Stamp>, Duration)> {
        let is_free = |chunk: &IVec3| self.slots.get(chunk).is_some_and(|slot| slot.job.is_none());
        let group =
            self.dirty.take(cursor, |group| group.chunks.iter().all(is_free) && wanted(group))?;
        self.totals.running += group.chunks.len();
        let start = |&chunk| {
            let slot = self.slots.get_mut(&chunk)?;
            slot.job = Some(Purpose::Edit);
            Some(slot.stamp(chunk))
        };
        Some((group.chunks.iter().filter_map(start).collect(), group.since))
    }

    /// Takes a job's result, unless it is from another life or older than what is shown. Returns
    /// whether it is the chunk's first.
    ///
    /// A result that a later edit has outdated is taken, and the chunk stays dirty. Such a result
    /// comes two frames after its own edit at the soonest, and turning it down would let a player
    /// who digs every frame see nothing change.
    pub fn accept(&mut self, stamp: &Stamp, size: Size) -> Option<bool> {
        let slot = self.slots.get_mut(&stamp.chunk).filter(|slot| *slot.epoch == stamp.epoch)?;
        if slot.shown.is_some_and(|shown| shown.revision > stamp.revision) {
            return None;
        }
        self.totals.running -= usize::from(slot.job.take().is_some());
        let shown = Shown { revision: stamp.revision, quads: size.quads, bytes: size.bytes };
        let old = slot.shown.replace(shown);
        self.totals.replace(old, Some(shown));
        Some(old.is_none())
    }

    /// Whether a chunk is shown with every edit to it up to a revision.
    pub fn shows(&self, chunk: IVec3, revision: u64) -> bool {
        self.slots.get(&chunk).is_some_and(|slot| {
            slot.shown.is_some_and(|shown| shown.revision >= slot.revision.min(revision))
        })
    }

    /// Every chunk that has been shown.
    pub fn shown(&self) -> impl Iterator<Item = IVec3> {
        self.slots.iter().filter(|(_, slot)| slot.shown.is_some()).map(|(&chunk, _)| chunk)
    }
}

impl Slot {
    fn stamp(&self, chunk: IVec3) -> Stamp {
        Stamp {
            chunk,
            epoch: *self.epoch,
            revision: self.revision,
            life: Arc::downgrade(&self.epoch),
        }
    }
}

impl Watcher for Slots {
    fn outdate(&mut self, chunks: &[IVec3], revision: u64) {
        let mut resident = Vec::with_capacity(chunks.len());
        for &chunk in chunks {
            let Some(slot) = self.slots.get_mut(&chunk) else { continue };
            slot.revision = revision;
            if slot.job == Some(Purpose::Load) {
                // That job may be far back in the queue. A new life cancels it, and lets the chunk
                // go with the rest of its edit.
                self.totals.running -= 1;
                self.begin_life(chunk, revision, None);
            }
            resident.push(chunk);
        }
        self.totals.coalesced += self.dirty.add(&resident, self.now) as u64;
    }
}
