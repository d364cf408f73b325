//! What has gone wrong in reading one database.

use std::collections::{BTreeSet, VecDeque};

use parking_lot::Mutex;

use super::{StorageError, StorageErrorKind};

#[derive(Default)]
pub(crate) struct Incidents(Mutex<State>);

#[derive(Default)]
struct State {
    /// The kinds of error that have been reported. Each is reported once.
    reported: Vec<StorageErrorKind>,
    /// Errors that the world has not taken yet.
    waiting: Vec<StorageError>,
    /// The chunks that have failed to load since their record was stored.
    failed: BTreeSet<i64>,
    /// The chunks whose failure may pass, in the order in which to try them again.
    unread: VecDeque<i64>,
}

impl Incidents {
    /// Reports an error, unless one of its kind has been.
    pub(crate) fn report(&self, error: StorageError) {
        let mut state = self.0.lock();
        if !state.reported.contains(&error.kind) {
            state.reported.push(error.kind);
            state.waiting.push(error);
        }
    }

    /// Reports no more errors of a kind, since the world has heard of their cause.
    pub(crate) fn silence(&self, kind: StorageErrorKind) {
        let mut state = self.0.lock();
        state.reported.push(kind);
        state.waiting.retain(|error| error.kind != kind);
    }

    pub(crate) fn take_reports(&self) -> Vec<StorageError> {
        std::mem::take(&mut self.0.lock().waiting)
    }

    /// Records that a chunk did not load.
    pub(crate) fn note_failure(&self, key: i64, may_pass: bool) {
        let mut state = self.0.lock();
        state.failed.insert(key);
        if may_pass && !state.unread.contains(&key) {
            state.unread.push_back(key);
        }
    }

    pub(crate) fn has_failed(&self, key: i64) -> bool {
        self.0.lock().failed.contains(&key)
    }

    pub(crate) fn unread_count(&self) -> usize {
        self.0.lock().unread.len()
    }

    /// Takes the chunk whose turn it is to be read again.
    pub(crate) fn pop_unread(&self) -> Option<i64> {
        self.0.lock().unread.pop_front()
    }

    /// Records that new records hide those of some chunks. If they are `replaced`, the old ones are gone.
    pub(crate) fn note_stored(&self, keys: impl Iterator<Item = i64>, replaced: bool) {
        let mut state = self.0.lock();
        if !state.failed.is_empty() {
            let keys = BTreeSet::from_iter(keys);
            state.unread.retain(|key| !keys.contains(key));
            state.failed.retain(|key| !replaced || !keys.contains(key));
        }
    }
}
