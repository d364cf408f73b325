//! Sky light and block light, as pure functions of the cells.
//!
//! Sky light is 15 in each cell that has the sky straight above it, and a lamp's cell has the lamp's
//! level in each of red, green and blue. Each falls by one with every step through open cells.
//!
//! So light reaches 14 cells, and a chunk with its halo depends on a *window* of 62 cells a side. A row
//! of that fits in one `u64`, and the whole window is flooded afresh for each chunk:
//!
//! ```text
//! a chunk -> ChunkMasks;  27 of those, and the sky above them -> LightSolver -> LightField
//! ```
//!
//! No level is stored, so there is no pass that removes light, and no border that can go stale.
//! This crate depends on `quarry-voxel` alone. It has no threads, and calls no engine.

mod chunk_light;
mod coarse;
mod field;
mod flood;
mod masks;
mod packed;
mod solver;
mod table;
mod window;

pub use chunk_light::ChunkLight;
pub use field::{FIELD_SIDE, FIELD_STRIDES, FieldBits, LightField};
pub use masks::{ChunkMasks, SkyMask};
pub use packed::{CellLight, VertexLight};
pub use solver::{LightInput, LightSolver};
pub use table::{LightTable, Optics};

/// The level of direct sky light, and of the brightest lamp.
pub const MAX_LEVEL: u8 = 15;
/// A cell's light depends on no cell that is further than this, except those straight above.
pub const REACH: i32 = MAX_LEVEL as i32 - 1;

/// Sky light, and then red, green and blue block light.
const CHANNELS: usize = 4;
/// The bits in a level.
const LEVEL_BITS: usize = 4;

/// The light in one cell. Each level is from 0 to [`MAX_LEVEL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Light {
    /// The level of sky light.
    pub sky: u8,
    /// The levels of red, green and blue block light.
    pub block: [u8; 3],
}

impl Light {
    /// The light under an open sky, far from any lamp.
    pub const DAY: Self = Self { sky: MAX_LEVEL, block: [0; 3] };

    /// Returns the greater level in each channel.
    pub fn max(self, other: Self) -> Self {
        Self {
            sky: self.sky.max(other.sky),
            block: [0, 1, 2].map(|at| self.block[at].max(other.block[at])),
        }
    }

    /// Returns the light at an x, given each bit of the levels along its row for the first channels.
    #[inline]
    fn from_bits(channels: impl Iterator<Item = [u64; LEVEL_BITS]>, x: i32) -> Self {
        let mut levels = [0; CHANNELS];
        for (level, bits) in levels.iter_mut().zip(channels) {
            *level = bits.into_iter().rfold(0, |level, row| level << 1 | (row >> x & 1) as u8);
        }
        let [sky, block @ ..] = levels;
        Self { sky, block }
    }
}
