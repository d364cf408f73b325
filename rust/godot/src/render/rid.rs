//! The one owner of a rendering server RID.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::classes::RenderingServer;
use godot::prelude::*;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// How many RIDs have an owner.
pub fn live_rids() -> usize {
    LIVE.load(Relaxed)
}

/// Frees its RID when it is dropped.
pub struct OwnedRid(Rid);

impl OwnedRid {
    pub fn new(rid: Rid) -> Self {
        LIVE.fetch_add(1, Relaxed);
        Self(rid)
    }

    pub fn get(&self) -> Rid {
        self.0
    }
}

impl Drop for OwnedRid {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
        LIVE.fetch_sub(1, Relaxed);
    }
}
