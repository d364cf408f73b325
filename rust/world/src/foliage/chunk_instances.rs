//! The instances of one kind in the chunks near bodies or anchors, which get colliders or scenes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::IVec3;
use quarry_foliage::{Instance, InstanceKey};
use quarry_jobs::{CancelSource, CancelToken, Job, Step};
use quarry_voxel::CellBox;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FoliageId;
use super::placer::{Filters, Placer, Sources};
use super::reader::ChunkReader;
use crate::frame::FoliageEvent;

/// The most scenes of one kind that a frame adds or frees.
const SCENES_PER_FRAME: usize = 32;

/// What the instances of a [`ChunkInstances`] are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Colliders,
    Scenes,
}

/// Places the instances of one chunk.
pub struct ChunkJob {
    pub kind: FoliageId,
    pub purpose: Purpose,
    chunk: IVec3,
    token: CancelToken,
    placer: Arc<Placer>,
    filters: Filters,
    reader: ChunkReader,
    instances: Vec<Instance>,
}

impl Job for ChunkJob {
    fn step(&mut self) -> Step {
        let cells = CellBox::of_chunk(self.chunk);
        let candidates = self.placer.candidates(cells, &self.reader);
        self.instances = self.placer.place(&candidates, cells, &self.filters, &self.reader);
        // A lamp must not make a collider or a scene look new.
        self.instances.iter_mut().for_each(|instance| instance.light = Default::default());
        Step::Done
    }

    fn is_cancelled(&self) -> bool {
        self.token.is_cancelled()
    }
}

#[derive(Default)]
struct Entry {
    job: Option<CancelSource>,
    /// The instances that were last placed, if any job has ended.
    placed: Option<Vec<Instance>>,
}

pub struct ChunkInstances {
    purpose: Purpose,
    wanted: FxHashMap<IVec3, Entry>,
    /// The wanted chunks that need a job.
    stale: BTreeSet<[i32; 3]>,
    /// What the engine has for each chunk.
    delivered: FxHashMap<IVec3, FxHashMap<InstanceKey, glam::DAffine3>>,
    /// The chunks for which that may not be what is wanted.
    undelivered: BTreeSet<[i32; 3]>,
}

impl ChunkInstances {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            wanted: FxHashMap::default(),
            stale: BTreeSet::new(),
            delivered: FxHashMap::default(),
            undelivered: BTreeSet::new(),
        }
    }

    /// Sets which chunks are wanted.
    pub fn plan(&mut self, chunks: &FxHashSet<IVec3>) {
        for (chunk, _) in self.wanted.extract_if(|chunk, _| !chunks.contains(chunk)) {
            self.stale.remove(&chunk.to_array());
            self.undelivered
                .extend(self.delivered.contains_key(&chunk).then_some(chunk.to_array()));
        }
        for &chunk in chunks {
            self.wanted.entry(chunk).or_insert_with(|| {
                self.stale.insert(chunk.to_array());
                Entry::default()
            });
        }
    }

    /// Has the wanted chunks of a box of cells placed again.
    pub fn invalidate(&mut self, cells: CellBox) {
        let chunks = cells.chunks();
        let affected = match chunks.volume() < self.wanted.len() as u64 {
            true => Vec::from_iter(chunks.iter()),
            false => self.wanted.keys().copied().filter(|&chunk| chunks.contains(chunk)).collect(),
        };
        for chunk in affected {
            if let Some(entry) = self.wanted.get_mut(&chunk) {
                entry.job = None;
                self.stale.insert(chunk.to_array());
            }
        }
    }

    /// Returns whether a chunk's instances have been delivered, if only as they were before some edit.
    pub fn has(&self, chunk: IVec3) -> bool {
        self.wanted.get(&chunk).is_some_and(|entry| entry.placed.is_some())
            && !self.undelivered.contains(&chunk.to_array())
    }

    pub fn next_stale(&self) -> Option<IVec3> {
        self.stale.first().copied().map(IVec3::from)
    }

    /// Returns the job of a wanted chunk.
    pub fn start(
        &mut self,
        kind: FoliageId,
        chunk: IVec3,
        placer: &Arc<Placer>,
        sources: &mut Sources,
    ) -> ChunkJob {
        self.stale.remove(&chunk.to_array());
        ChunkJob {
            kind,
            purpose: self.purpose,
            chunk,
            token: self
                .wanted
                .entry(chunk)
                .or_default()
                .job
                .insert(CancelSource::default())
                .token(),
            placer: placer.clone(),
            filters: placer.filters(chunk, false, sources),
            reader: ChunkReader::around(sources.map, chunk),
            instances: Vec::new(),
        }
    }

    pub fn finish(&mut self, job: ChunkJob) {
        if let Some(entry) = self.wanted.get_mut(&job.chunk)
            && entry.job.take_if(|source| source.issued(&job.token)).is_some()
        {
            if !job.instances.is_empty() || self.delivered.contains_key(&job.chunk) {
                self.undelivered.insert(job.chunk.to_array());
            }
            entry.placed = Some(job.instances);
        }
    }

    /// Tells the engine of the colliders of each chunk that has changed, or of a frame's worth of scenes.
    pub fn deliver(&mut self, placer: &Placer, emit: &mut dyn FnMut(FoliageEvent)) {
        let mut scenes_left = SCENES_PER_FRAME;
        while let Some(chunk) = self.undelivered.pop_first().map(IVec3::from) {
            let placed =
                self.wanted.get(&chunk).and_then(|it| it.placed.as_deref()).unwrap_or_default();
            let new = Vec::from_iter(placed.iter().map(|it| (it.key(), placer.pose.transform(it))));
            let old = self.delivered.entry(chunk).or_default();
            let added = new.iter().filter(|(key, transform)| old.get(key) != Some(transform));
            let added = added.map(|&(key, transform)| (key, Some(transform)));
            let kept = FxHashSet::from_iter(new.iter().map(|(key, _)| key));
            let freed = old.keys().filter(|key| !kept.contains(key)).map(|&key| (key, None));
            let mut changes = Vec::from_iter(freed.chain(added));
            let is_cut_short = self.purpose == Purpose::Scenes && changes.len() > scenes_left;
            match self.purpose {
                _ if changes.is_empty() => {}
                Purpose::Colliders => {
                    emit(FoliageEvent::Colliders(chunk, new.iter().map(|it| it.1).collect()))
                }
                Purpose::Scenes => {
                    changes.truncate(scenes_left);
                    scenes_left -= changes.len();
                    changes.iter().for_each(|&(key, place)| emit(FoliageEvent::Scene(key, place)));
                }
            }
            for (key, transform) in changes {
                _ = match transform {
                    Some(transform) => old.insert(key, transform),
                    None => old.remove(&key),
                };
            }
            if old.is_empty() {
                self.delivered.remove(&chunk);
            }
            if is_cut_short {
                self.undelivered.insert(chunk.to_array());
                break;
            }
        }
    }

    /// Starts again, after the engine has freed all that it had.
    pub fn forget_delivered(&mut self) {
        self.undelivered.extend(self.delivered.drain().map(|(chunk, _)| chunk.to_array()));
    }

    /// Returns whether there is nothing to start or deliver. Jobs may still be running.
    pub fn is_idle(&self) -> bool {
        self.stale.is_empty() && self.undelivered.is_empty()
    }
}
