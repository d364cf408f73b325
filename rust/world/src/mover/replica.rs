//! Copies of the chunks that walkers have read, so that they can move without their world at hand.

use glam::IVec3;
use quarry_voxel::CellBox;
use rustc_hash::FxHashMap;

use super::surroundings::{Nearby, Surroundings};
use super::walk::Walker;
use crate::shared_chunk::SharedChunk;
use crate::{Staged, Style, World};

/// A world as it was when it was last renewed. Its owner renews it after each change.
#[derive(Default)]
pub struct Replica {
    style: Style,
    bounds: CellBox,
    chunks: FxHashMap<IVec3, SharedChunk>,
}

/// One chunk for a [`Replica`].
pub struct Loan(SharedChunk);

impl<M: Staged> World<M> {
    /// A chunk as it is now.
    pub fn lend(&mut self, chunk: IVec3) -> Loan {
        Loan(self.store.share(chunk))
    }
}

impl Replica {
    /// Lets go of its chunks.
    pub fn clear(&mut self) {
        self.chunks.clear();
    }

    /// Starts again from a world as it is now.
    pub fn renew<M: Staged>(&mut self, world: &World<M>) {
        self.clear();
        (self.style, self.bounds) = (world.style(), world.bounds());
    }

    /// Moves a character by its velocity for some time. `borrow` gets a chunk from the world. Each
    /// walker keeps its own `nearby` from tick to tick.
    pub fn walk(
        &mut self,
        (walker, nearby): (&mut Walker, &mut Nearby),
        seconds: f64,
        mut borrow: impl FnMut(IVec3) -> Loan,
    ) {
        let Self { style, bounds, chunks } = self;
        if !walker.is_free {
            nearby.outdate();
        }
        let mut add = |grid: &mut _, at| {
            chunks.entry(at).or_insert_with(|| borrow(at).0).add_to(grid, *style);
        };
        walker.tick(&mut Surroundings::new((*style, *bounds), &mut add, nearby), seconds);
        nearby.trim();
    }
}
