//! The state of each resident chunk's mesh, and the rules for replacing it.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use glam::IVec3;
use quarry_mesh::Stride;
use rustc_hash::FxHashMap;

use crate::dirty::{Dirty, Group};
use crate::job::{Part, Stamp, Summary};
use crate::style::{Layer, Layers};

/// A chunk has at most one job, and may wait in one dirty group for the next.
#[derive(Default)]
pub struct Slots {
    slots: FxHashMap<IVec3, Slot>,
    pub dirty: Dirty,
    /// Shown chunks whose cracks are out of date.
    pub cracked: BTreeSet<[i32; 3]>,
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
    /// The layers that its next job makes.
    outdated: Layers,
    job: Option<Purpose>,
    shown: Option<Shown>,
    /// Whether it has had damage in this life.
    may_have_cracks: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Load,
    Edit,
    /// The same cells at another stride.
    Ring,
}

#[derive(Clone, Copy)]
struct Shown {
    revision: u64,
    stride: Stride,
    /// By layer.
    meshes: [Summary; 2],
}

#[derive(Default)]
pub struct Totals {
    /// Chunks that have been shown, whether or not they have anything to draw.
    pub loaded: usize,
    pub meshes: usize,
    pub triangles: usize,
    pub bytes: usize,
    /// Chunks with a job that will be accepted.
    pub running: usize,
    pub coalesced: u64,
}

impl Totals {
    fn replace(&mut self, old: Option<Shown>, new: Option<Shown>) {
        let swap = |total: &mut usize, part: fn(Summary) -> usize| {
            let sum = |shown: Shown| shown.meshes.map(part).iter().sum();
            *total = *total + new.map_or(0, sum) - old.map_or(0, sum);
        };
        self.loaded = self.loaded + usize::from(new.is_some()) - usize::from(old.is_some());
        swap(&mut self.meshes, |mesh| usize::from(mesh.surfaces > 0));
        swap(&mut self.triangles, |mesh| mesh.triangles);
        swap(&mut self.bytes, |mesh| mesh.bytes);
    }
}

impl Slots {
    /// Begins a life of a chunk, and returns the stamp for its first job.
    pub fn admit(&mut self, chunk: IVec3, revision: u64) -> Stamp {
        self.totals.running += 1;
        self.begin_life(chunk, revision).start(chunk, Purpose::Load)
    }

    fn begin_life(&mut self, chunk: IVec3, revision: u64) -> &mut Slot {
        self.last_epoch += 1;
        let (epoch, outdated) = (Arc::new(self.last_epoch), Layers::BOTH);
        let slot =
            Slot { epoch, revision, outdated, job: None, shown: None, may_have_cracks: false };
        self.slots.entry(chunk).insert_entry(slot).into_mut()
    }

    /// Ends a chunk's life, and returns whether it had been shown.
    pub fn remove(&mut self, chunk: IVec3) -> bool {
        let Some(slot) = self.slots.remove(&chunk) else { return false };
        self.dirty.remove(chunk);
        self.cracked.remove(&chunk.to_array());
        self.totals.running -= usize::from(slot.job.is_some());
        self.totals.replace(slot.shown, None);
        slot.shown.is_some()
    }

    /// Every chunk, shown or not.
    fn chunks(&self) -> Vec<IVec3> {
        self.slots.keys().copied().collect()
    }

    pub fn outdate_all(&mut self, revision: u64) {
        self.outdate(self.chunks().into_iter().map(|chunk| (chunk, Layers::BOTH)), revision);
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
        let start = |&chunk| Some(self.slots.get_mut(&chunk)?.start(chunk, Purpose::Edit));
        Some((group.chunks.iter().filter_map(start).collect(), group.since))
    }

    /// Whether a chunk is shown with less than every cell.
    pub fn is_coarse(&self, chunk: IVec3) -> bool {
        self.slots
            .get(&chunk)
            .and_then(|slot| slot.shown)
            .is_some_and(|it| it.stride != Stride::One)
    }

    /// Whether a chunk has a job.
    pub fn is_busy(&self, chunk: IVec3) -> bool {
        self.slots.get(&chunk).is_some_and(|slot| slot.job.is_some())
    }

    /// Starts the job that brings a chunk with none to a stride, unless it is there or waits for one anyway.
    pub fn start_ring(&mut self, chunk: IVec3, stride: Stride) -> Option<Stamp> {
        let slot = self
            .slots
            .get_mut(&chunk)
            .filter(|it| it.shown.is_some_and(|it| it.stride != stride))?;
        slot.outdated |= Layer::Cubes.into();
        (!self.dirty.contains(chunk)).then(|| {
            self.totals.running += 1;
            slot.start(chunk, Purpose::Ring)
        })
    }

    /// Takes a job's result, unless it is from another life or older than what is shown. Returns
    /// whether it is the chunk's first.
    ///
    /// A result that a later edit has outdated is taken, and the chunk stays dirty. Such a result
    /// comes two frames after its own edit at the soonest, and turning it down would let a player
    /// who digs every frame see nothing change.
    pub fn accept<M>(&mut self, part: &Part<M>) -> Option<bool> {
        let (stamp, new) = (&part.stamp, part.summaries);
        let slot = self.slots.get_mut(&stamp.chunk).filter(|slot| *slot.epoch == stamp.epoch)?;
        if slot.shown.is_some_and(|shown| shown.revision > stamp.revision) {
            return None;
        }
        self.totals.running -= usize::from(slot.job.take().is_some());
        let kept = slot.shown.map_or(new, |shown| shown.meshes);
        let meshes =
            Layer::ALL.map(|it| if stamp.layers.has(it) { new } else { kept }[it as usize]);
        let shown = Shown { revision: stamp.revision, stride: stamp.stride, meshes };
        let old = slot.shown.replace(shown);
        // A new style or catalog changes which cells are cubes.
        slot.may_have_cracks |= part.has_damage;
        if slot.may_have_cracks && stamp.layers.has(Layer::Cubes) {
            self.cracked.insert(stamp.chunk.to_array());
        }
        self.totals.replace(old, Some(shown));
        Some(old.is_none())
    }

    /// Whether a chunk is shown with every edit to it up to a revision.
    pub fn shows(&self, chunk: IVec3, revision: u64) -> bool {
        self.slots.get(&chunk).is_some_and(|slot| {
            slot.shown.is_some_and(|shown| shown.revision >= slot.revision.min(revision))
        })
    }

    /// Whether a chunk is shown, but not with every edit.
    pub fn is_behind(&self, chunk: IVec3) -> bool {
        self.slots
            .get(&chunk)
            .is_some_and(|slot| slot.shown.is_some_and(|it| it.revision < slot.revision))
    }

    /// That of the last edit that a chunk's meshes read.
    pub fn revision(&self, chunk: IVec3) -> u64 {
        self.slots.get(&chunk).map_or(0, |slot| slot.revision)
    }

    /// Whether a chunk's first job is under way.
    pub fn is_loading(&self, chunk: IVec3) -> bool {
        self.slots.get(&chunk).is_some_and(|slot| slot.job == Some(Purpose::Load))
    }

    /// What a chunk shows, if no edit has outdated that.
    pub fn clean(&self, chunk: IVec3) -> Option<[Summary; 2]> {
        Some(self.slots.get(&chunk)?.shown.filter(|_| self.shows(chunk, u64::MAX))?.meshes)
    }

    /// Every chunk that has been shown.
    pub fn shown(&self) -> impl Iterator<Item = IVec3> {
        self.slots.iter().filter(|(_, slot)| slot.shown.is_some()).map(|(&chunk, _)| chunk)
    }

    /// These meshes of these chunks read a cell that changed at this revision.
    pub fn outdate(&mut self, chunks: impl Iterator<Item = (IVec3, Layers)>, revision: u64) {
        let mut resident = Vec::new();
        for (chunk, layers) in chunks {
            let Some(slot) = self.slots.get_mut(&chunk) else { continue };
            slot.revision = revision;
            slot.outdated |= layers;
            if slot.job == Some(Purpose::Load) {
                // That job may be far back in the queue. A new life cancels it, and lets the chunk
                // go with the rest of its edit.
                self.totals.running -= 1;
                self.begin_life(chunk, revision);
            } else if slot.job == Some(Purpose::Ring) {
                // So may this one. The edit's job takes over its work.
                self.cancel(chunk);
            }
            resident.push(chunk);
        }
        self.totals.coalesced += self.dirty.add(&resident, self.now) as u64;
    }

    /// Cancels the jobs that would keep the groups of these chunks from starting now. Their chunks are dirty again.
    pub fn interrupt(&mut self, chunks: impl Iterator<Item = IVec3>) {
        let mut waiting = Vec::from_iter(chunks);
        waiting.extend(self.dirty.companions(&waiting));
        for chunk in waiting {
            if self.slots.get(&chunk).is_some_and(|slot| slot.job == Some(Purpose::Edit)) {
                self.cancel(chunk);
                self.dirty.add(&[chunk], self.now);
            }
        }
    }

    /// Gives a chunk that has a job a new epoch, so that the job's result will not count.
    fn cancel(&mut self, chunk: IVec3) {
        let Some(slot) = self.slots.get_mut(&chunk) else { return };
        (self.totals.running, self.last_epoch) = (self.totals.running - 1, self.last_epoch + 1);
        (slot.job, slot.epoch, slot.outdated) = (None, Arc::new(self.last_epoch), Layers::BOTH);
    }

    pub fn crack(&mut self, chunk: IVec3) {
        // A job that is under way may have missed it, so it is looked at once the chunk is shown.
        if let Some(slot) = self.slots.get_mut(&chunk) {
            slot.may_have_cracks = true;
            self.cracked.extend(slot.shown.map(|_| chunk.to_array()));
        }
    }
}

impl Slot {
    fn start(&mut self, chunk: IVec3, purpose: Purpose) -> Stamp {
        self.job = Some(purpose);
        Stamp {
            chunk,
            layers: mem::take(&mut self.outdated),
            stride: Stride::One,
            tiles: 0,
            epoch: *self.epoch,
            revision: self.revision,
            life: Arc::downgrade(&self.epoch),
        }
    }
}
