//! What passes between a world and its owner in one frame: a budget, and events.

use std::time::Duration;

use glam::IVec3;
use quarry_mesh::collider::Triangle;
use quarry_voxel::CellBox;

use crate::{Change, Debris, TileKey};

/// The most that a frame uploads.
const MAX_UPLOAD_BYTES: usize = 32 << 20;
const MAX_UPLOADS: usize = 512;

/// What the owner of the screen must do, or be told.
pub enum Event<'a, M> {
    /// By layer, draw each of these for the chunk, in place of whatever it had. One may be empty.
    Meshes(IVec3, [Option<M>; 2]),
    /// Draw these cracks on the chunk's cubes, as [`World::cracks`] gives them.
    Cracks(IVec3, Option<Vec<u8>>),
    /// Draw this for a tile of distant terrain, in place of whatever it had. It may be empty.
    Tile(TileKey, M),
    /// Let this tile of the chunk collide as these triangles, from the chunk's corner. There may be none.
    Collider(IVec3, usize, &'a [Triangle]),
    /// An edit has changed the colliders of these cells.
    Disturbed(CellBox),
    /// A loose piece has left the cells, the meshes and the colliders. Unless it is a crumb, let this stand in for it.
    Detached(Change, Option<Debris<M>>),
    /// Let go of every collider.
    NoColliders,
    /// The chunk has just had its first mesh.
    Loaded(IVec3),
    /// Stop drawing the chunk.
    Unloaded(IVec3),
    /// All work is done, and there was some.
    Settled,
    /// Memory ran short, so anchors now see this many cells at most.
    ViewLimited(i32),
    /// A job panicked, or an audit failed. Either is a bug.
    Failed(&'a str),
}

/// The caller's side of one frame.
pub struct Frame<'a, M> {
    /// The time since any fixed moment. It is read again as the frame goes on.
    pub clock: &'a dyn Fn() -> Duration,
    /// How long the frame may take, `on_event` included.
    pub budget: Duration,
    /// Applies one event.
    pub on_event: &'a mut dyn FnMut(Event<M>),
}

/// A frame, and what it has spent.
pub struct Spending<'a, M> {
    pub frame: Frame<'a, M>,
    pub start: Duration,
    pub uploads: usize,
    pub bytes: usize,
}

impl<'a, M> Spending<'a, M> {
    pub fn new(frame: Frame<'a, M>) -> Self {
        Self { start: (frame.clock)(), frame, uploads: 0, bytes: 0 }
    }

    /// Whether less than this share of the time is gone.
    pub fn within(&self, percent: u32) -> bool {
        (self.frame.clock)().saturating_sub(self.start) < self.frame.budget * percent / 100
    }

    pub fn can_upload(&self) -> bool {
        self.uploads < MAX_UPLOADS && self.bytes < MAX_UPLOAD_BYTES && self.within(100)
    }

    pub fn emit(&mut self, event: Event<M>) {
        (self.frame.on_event)(event);
    }
}
