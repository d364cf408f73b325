//! The one owner of a server's RID.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::classes::{PhysicsServer3D, RenderingServer};
use godot::prelude::*;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// How many RIDs have an owner.
pub fn live_rids() -> usize {
    LIVE.load(Relaxed)
}

/// Frees its RID when it is dropped.
pub struct OwnedRid {
    rid: Rid,
    free: fn(Rid),
}

impl OwnedRid {
    pub fn rendering(rid: Rid) -> Self {
        Self::new(rid, |rid| RenderingServer::singleton().free_rid(rid))
    }

    pub fn physics(rid: Rid) -> Self {
        Self::new(rid, |rid| PhysicsServer3D::singleton().free_rid(rid))
    }

    fn new(rid: Rid, free: fn(Rid)) -> Self {
        LIVE.fetch_add(1, Relaxed);
        Self { rid, free }
    }

    pub fn get(&self) -> Rid {
        self.rid
    }
}

impl Drop for OwnedRid {
    fn drop(&mut self) {
        (self.free)(self.rid);
        LIVE.fetch_sub(1, Relaxed);
    }
}
