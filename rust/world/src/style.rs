//! The two ways to draw cells, and the layers that a chunk is drawn in.

use std::ops::BitOrAssign;

pub use quarry_voxel::Style;

/// One of a chunk's two meshes. Each is made again only when its own cells change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// The marched surface, which is empty in the blocky style.
    Ground,
    /// All cubes.
    Cubes,
}

impl Layer {
    /// Both, in the order of any array that has something for each.
    pub const ALL: [Self; 2] = [Self::Ground, Self::Cubes];
}

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layers(u8);

impl Layers {
    pub const BOTH: Self = Self(0b11);

    pub fn has(self, layer: Layer) -> bool {
        self.0 & Self::from(layer).0 != 0
    }
}

impl From<Layer> for Layers {
    fn from(layer: Layer) -> Self {
        Self(1 << layer as u8)
    }
}

impl BitOrAssign for Layers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
