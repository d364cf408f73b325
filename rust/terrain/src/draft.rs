//! A chunk on its way through the stages.

use quarry_voxel::{Cell, Chunk, DenseChunk};

/// Most chunks are all air or all rock, and stay one value until a stage has detail to add.
pub enum Draft {
    Uniform(Cell),
    Dense(DenseChunk),
}

impl Draft {
    /// Whether it is known to be empty throughout.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Uniform(Cell::EMPTY))
    }

    /// Every cell, to be written.
    #[inline(always)]
    pub fn cells(&mut self) -> &mut DenseChunk {
        if let Self::Uniform(cell) = *self {
            *self = Self::Dense(DenseChunk::filled(cell));
        }
        match self {
            Self::Dense(cells) => cells,
            Self::Uniform(_) => unreachable!("it was just made dense"),
        }
    }

    /// Keeps the denser of each two cells, and its own if they are equal.
    pub fn add(&mut self, mut other: Self) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            let (own, other) = (self.cells(), other.cells());
            let densities =
                own.densities.as_flattened_mut().iter_mut().zip(other.densities.as_flattened());
            let types = own.types.as_flattened_mut().iter_mut().zip(other.types.as_flattened());
            for ((density, &other_density), (type_id, &other_type)) in densities.zip(types) {
                if other_density > *density {
                    (*density, *type_id) = (other_density, other_type);
                }
            }
        }
    }

    #[inline(always)]
    pub fn pack(&self) -> Chunk {
        match self {
            Self::Uniform(cell) => Chunk::filled(*cell),
            Self::Dense(cells) => cells.pack(),
        }
    }
}
