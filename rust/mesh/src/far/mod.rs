//! Distant terrain: a mip chain of the real cells as they are seen from outside, and its meshes.
//!
//! A [`Tile`] is a square of [`Plot`]s, each of which sums up all cells over a square of ground. [`survey`]
//! makes the finest level from a column of chunks, and [`Tile::halved`] each next one. Only the width of
//! things is lost on the way. Heights stay exact, where coarse cubes would round a forest up to a cliff.

mod boxes;
mod buffer;
mod ground;
mod survey;
mod tile;

use std::ops::Range;

use glam::IVec2;
use quarry_voxel::CellBox;

pub use buffer::FarMesh;
pub use survey::{Relief, survey};
pub use tile::{FINEST, HEIGHT_STEPS, Lump, MAX_LUMPS, PLOTS, Plot, Tile};

/// What else draws a plot's cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Cover {
    /// Near chunks do, between these heights, which may be none.
    Near(Range<i32>),
    /// A finer tile draws all of them.
    Finer,
}

impl Cover {
    /// Nothing does.
    pub const NONE: Self = Self::Near(0..0);

    fn heights(&self) -> Range<i32> {
        if let Self::Near(heights) = self { heights.clone() } else { 0..0 }
    }
}

/// Where a tile is to be drawn.
pub struct Setting<'a> {
    /// The world, with x and z measured from the tile's corner.
    pub world: CellBox,
    /// Whether near chunks are smooth, and so begin and end half a cell further on.
    pub is_smooth: bool,
    /// That of each plot, and of those just beyond the tile.
    pub cover: &'a dyn Fn(IVec2) -> Cover,
}

impl FarMesh {
    /// Replaces it with all of a whole tile that is not covered.
    ///
    /// It reads no other tile. Instead the ground has a wall going down wherever it ends, and so has the
    /// ground that near chunks draw, so nothing can be seen through a step between them. No wall stands
    /// where near chunks are on both sides of it.
    pub fn mesh(&mut self, tile: &Tile, setting: &Setting) {
        let site = ground::Site::new(tile, setting);
        self.start(site.range());
        site.add_ground(self);
        site.add_boxes(self);
        self.finish();
    }
}
