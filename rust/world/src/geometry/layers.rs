//! The meshes that a chunk is drawn as.

use std::ops::BitOrAssign;

use quarry_mesh::{HALO, cubes_reading};
use quarry_voxel::{CellBox, ChunkChange, Style};

/// One of a chunk's meshes. Each is rebuilt only when the cells that it shows change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// The marched surface, which is empty in the blocky style.
    Ground,
    /// All cubes and shapes.
    Cubes,
    /// The surfaces of liquids.
    Liquid,
}

impl Layer {
    /// The number of layers.
    pub const COUNT: usize = 3;
    /// Every layer, in the order of any array that has an entry for each.
    pub const ALL: [Self; Self::COUNT] = [Self::Ground, Self::Cubes, Self::Liquid];
    /// The layers that show blocks and ground. Liquids depend on those too.
    pub(crate) const SOLID: [Self; 2] = [Self::Ground, Self::Cubes];

    /// Returns the layer that a style draws the ground in.
    pub(crate) fn of_ground(style: Style) -> Self {
        if style == Style::Smooth { Self::Ground } else { Self::Cubes }
    }

    /// Returns the cells whose geometry in this layer depends on a cell of its own kind that changed.
    pub(crate) fn affected_by(self, change: &ChunkChange) -> CellBox {
        match self {
            Self::Ground => cubes_reading(change.ground),
            Self::Cubes => change.cubes.grown(HALO),
            Self::Liquid => change.liquid.cells.grown(HALO),
        }
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layers(u8);

impl Layers {
    pub const ALL: Self = Self((1 << Layer::COUNT) - 1);

    pub fn contains(self, others: Self) -> bool {
        others.0 & !self.0 == 0
    }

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
