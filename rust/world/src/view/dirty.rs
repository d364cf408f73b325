//! Chunks whose meshes edits have invalidated, in groups that must change on screen together.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use glam::IVec3;
use rustc_hash::FxHashMap;

/// An edit that invalidates more chunks than this shows a chunk at a time.
const MAX_EDIT: usize = 27;
/// Edits that share a chunk join one group, up to this many chunks: about a frame's uploads. Past
/// that the newest edit takes its chunks out of the older groups.
const MAX_GROUP: usize = 64;

/// Chunks that are meshed from one snapshot, and shown in one frame.
pub struct DirtyGroup {
    pub chunks: Vec<IVec3>,
    /// When its oldest edit was made.
    pub since: Duration,
    /// Whether the group is left to the workers, because it is slow to mesh or nobody waits for it.
    pub is_bulk: bool,
}

/// The groups that wait for a job. A chunk is in one at most.
#[derive(Default)]
pub struct DirtyGroups {
    /// By id. Ids grow with time, so this is the order of the queue.
    groups: BTreeMap<u64, DirtyGroup>,
    group_of: FxHashMap<IVec3, u64>,
    next_id: u64,
}

impl DirtyGroups {
    /// Adds the chunks of one edit, and returns how many of them were waiting already.
    pub fn add(&mut self, chunks: &[IVec3], is_bulk: bool, now: Duration) -> usize {
        let mut ids: Vec<_> = chunks.iter().filter_map(|c| self.group_of.get(c).copied()).collect();
        let coalesced = ids.len();
        ids.sort_unstable();
        ids.dedup();
        if chunks.len() > MAX_EDIT {
            for &chunk in chunks {
                if !self.contains(chunk) {
                    self.insert(
                        None,
                        DirtyGroup { chunks: vec![chunk], since: now, is_bulk: true },
                    );
                }
            }
        } else if coalesced < chunks.len() || ids.len() > 1 {
            self.join(chunks, &ids, is_bulk, now);
        }
        coalesced
    }

    fn join(&mut self, chunks: &[IVec3], ids: &[u64], is_bulk: bool, now: Duration) {
        let since = ids.first().map_or(now, |oldest| self.groups[oldest].since);
        chunks.iter().for_each(|&chunk| self.remove(chunk));
        let mut group = DirtyGroup { chunks: chunks.to_vec(), since, is_bulk };
        let others = ids.iter().filter_map(|id| self.groups.get(id));
        if chunks.len() + others.map(|other| other.chunks.len()).sum::<usize>() <= MAX_GROUP {
            let others = ids.iter().filter_map(|id| self.groups.remove(id));
            for other in others {
                group.chunks.extend(other.chunks);
                group.is_bulk |= other.is_bulk;
            }
        }
        // The group keeps an old place in the queue if one is free, so more edits cannot put it off.
        self.insert(ids.iter().copied().find(|id| !self.groups.contains_key(id)), group);
    }

    fn insert(&mut self, id: Option<u64>, group: DirtyGroup) {
        self.next_id += 1;
        let id = id.unwrap_or(self.next_id);
        self.group_of.extend(group.chunks.iter().map(|&chunk| (chunk, id)));
        self.groups.insert(id, group);
    }

    /// Takes one chunk out of its group.
    pub fn remove(&mut self, chunk: IVec3) {
        if let Some(id) = self.group_of.remove(&chunk)
            && let Some(group) = self.groups.get_mut(&id)
        {
            group.chunks.retain(|&other| other != chunk);
            if group.chunks.is_empty() {
                self.groups.remove(&id);
            }
        }
    }

    /// Takes out the oldest group from `cursor` on that is `wanted`, and moves the cursor past it.
    pub fn take(
        &mut self,
        cursor: &mut u64,
        mut wanted: impl FnMut(&DirtyGroup) -> bool,
    ) -> Option<DirtyGroup> {
        let (&id, _) = self.groups.range(*cursor..).find(|(_, group)| wanted(group))?;
        *cursor = id + 1;
        let group = self.groups.remove(&id)?;
        group.chunks.iter().for_each(|chunk| _ = self.group_of.remove(chunk));
        Some(group)
    }

    /// Returns every chunk that shares a group with any of these.
    pub fn grouped_with(&self, chunks: &[IVec3]) -> Vec<IVec3> {
        let ids = BTreeSet::from_iter(chunks.iter().filter_map(|chunk| self.group_of.get(chunk)));
        ids.into_iter().flat_map(|id| &self.groups[id].chunks).copied().collect()
    }

    pub fn contains(&self, chunk: IVec3) -> bool {
        self.group_of.contains_key(&chunk)
    }

    /// Returns how many chunks wait.
    pub fn len(&self) -> usize {
        self.group_of.len()
    }

    pub fn waiting_since(&self) -> Option<Duration> {
        self.groups.values().map(|group| group.since).min()
    }
}
