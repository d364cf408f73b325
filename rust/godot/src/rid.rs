//! Ownership of RIDs in the rendering, physics and navigation servers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use godot::classes::{PhysicsServer3D, RenderingServer};
use godot::prelude::*;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// Returns the number of RIDs that are currently owned.
pub fn live_rids() -> usize {
    LIVE.load(Relaxed)
}

/// A server RID that is freed on drop.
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

    pub fn navigation(rid: Rid) -> Self {
        Self::new(rid, |rid| _ = crate::navigation::call("free_rid", vslice![rid]))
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
