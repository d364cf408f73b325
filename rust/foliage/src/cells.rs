//! The cells in and around one chunk, which are loaded only as they are read.

use std::cell::OnceCell;

use glam::IVec3;
use quarry_mesh::CORNERS;
use quarry_voxel::{Cell, CellBox, Chunk, chunk_of};

/// Reads a chunk and its neighbours. Sparse foliage seldom needs more than the chunk itself.
pub struct Cells<'a> {
    center: IVec3,
    world: CellBox,
    chunks: [OnceCell<Chunk>; 27],
    load: &'a dyn Fn(IVec3) -> Chunk,
}

impl<'a> Cells<'a> {
    /// Returns the cells around a chunk of a world, given a function from a chunk's coordinate to its cells.
    pub fn new(center: IVec3, world: CellBox, load: &'a dyn Fn(IVec3) -> Chunk) -> Self {
        Self { center, world, chunks: Default::default(), load }
    }

    pub(crate) fn world(&self) -> CellBox {
        self.world
    }

    /// Returns the chunk that has a cell.
    #[inline]
    pub(crate) fn chunk(&self, cell: IVec3) -> &Chunk {
        let at = chunk_of(cell);
        let index = (at - self.center + 1).dot(IVec3::new(1, 9, 3));
        self.chunks[index as usize].get_or_init(|| (self.load)(at))
    }

    /// Returns a cell. Beyond the world's sides and underside the outermost cells repeat, as they do for meshes.
    #[inline]
    pub(crate) fn get(&self, cell: IVec3) -> Cell {
        let cell = cell.max(self.world.min).min(self.world.max - IVec3::new(1, 0, 1));
        self.chunk(cell).get(cell)
    }

    /// Returns the cells at the corners of a marched cube.
    #[inline]
    pub(crate) fn corners(&self, cube: IVec3) -> [Cell; 8] {
        if chunk_of(cube) == chunk_of(cube + 1)
            && self.world.contains(cube)
            && self.world.contains(cube + 1)
        {
            let chunk = self.chunk(cube);
            return CORNERS.map(|corner| chunk.get(cube + corner));
        }
        CORNERS.map(|corner| self.get(cube + corner))
    }
}
