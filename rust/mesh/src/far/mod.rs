//! Distant terrain: a mip chain of the real cells as they are seen from outside, and its meshes.
//!
//! A [`Tile`] is a square of [`Texel`]s, each of which summarises all cells over a square of ground. [`downsample`]
//! makes the finest level from a column of chunks, and [`Tile::halved`] each next one. Only the width of
//! things is lost on the way. Heights stay exact, where coarse cubes would round a forest up to a cliff.

mod boxes;
mod buffer;
mod downsample;
mod ground;
mod key;
mod liquid;
mod strata;
mod tile;

use std::ops::Range;

use glam::IVec2;
use quarry_voxel::{BlockTable, CellBox};

pub use boxes::is_speck;
pub use buffer::FarMesh;
pub use downsample::{HeightField, downsample};
pub use key::{CHUNK_LEVEL, COARSEST, QUARTERS, TileKey};
pub use strata::{Band, MAX_BANDS};
pub use tile::{
    CANOPY_LEVEL, FINEST, HEIGHT_STEPS, LiquidSurface, MAX_PROXY_BOXES, ProxyBox, TEXELS, Texel,
    Tile, heaviest,
};

/// What draws a texel's cells in place of the tile that is being meshed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cover<'a> {
    /// Near chunks draw the cells within these ranges of height, which are sorted and may be none.
    Near(&'a [Range<i32>]),
    /// A finer tile draws all of the texel's cells.
    Finer,
}

impl<'a> Cover<'a> {
    /// Nothing else draws any of the texel's cells.
    pub const NONE: Self = Self::Near(&[]);
    /// Near chunks draw all of the texel's cells.
    pub const ALL: Self = Self::Near(std::slice::from_ref(&(i32::MIN..i32::MAX)));

    fn heights(self) -> &'a [Range<i32>] {
        if let Self::Near(heights) = self { heights } else { &[] }
    }
}

/// The properties of the world that a tile's mesh depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    /// The world's bounds, with x and z relative to the tile's corner.
    pub world: CellBox,
    /// Whether near chunks are smooth, and so begin and end half a cell further on.
    pub is_smooth: bool,
    /// Whether the world's lowest layer is solid. If not, a texel that has no other ground draws none.
    pub has_floor: bool,
}

impl FarMesh {
    /// Replaces the mesh with the uncovered part of a whole tile. `cover` is also asked for the ring of
    /// texels around the tile.
    ///
    /// Meshing reads no other tile. Instead the ground has a wall going down wherever it ends, and so has
    /// the ground that near chunks draw, so nothing can be seen through a step between them. No wall
    /// stands where near chunks are on both sides of it.
    pub fn mesh<'a>(
        &mut self,
        tile: &'a Tile,
        setting: Setting,
        blocks: &BlockTable,
        cover: impl Fn(IVec2) -> Cover<'a>,
    ) {
        let mesher = ground::TileMesher::new(tile, setting, cover);
        self.start(mesher.range());
        mesher.add_ground(self);
        mesher.add_boxes(self);
        mesher.add_liquids(blocks, &mut self.liquids);
        self.finish();
    }
}

/// Returns each corner of a tile's texels, with the height at which ground, canopy or liquid is drawn there.
pub fn drawn_heights(tile: &Tile, setting: Setting) -> Vec<(IVec2, f32)> {
    let mesher = ground::TileMesher::new(tile, setting, |_| Cover::NONE);
    let liquid = |at| tile.get(at).liquid.map_or(f32::MIN, |it| f32::from(it.y) + 1.0);
    mesher.world_texels().map(|at| (at, mesher.height(at).max(liquid(at)))).collect()
}
