//! A chunk's samples with two rings of cells around it: all that the smooth mesher reads.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use glam::IVec3;
use quarry_voxel::{BlockTable, Cell, CellBox, Chunk, SIDE, TypeId, row_index};

use super::Sample;
use crate::Neighborhood;
use crate::neighborhood::extend_sides;

const HALO: usize = 2;
/// Cells along the side of a chunk with its halo.
pub const FIELD: usize = SIDE + 2 * HALO;
/// What a step along each axis adds to a place in the field.
pub const STRIDES: [usize; 3] = [1, FIELD * FIELD, FIELD];

/// A cube, or the edges that start at its first corner, by the place of the cell diagonally before
/// that corner. So everything that is read of it lies at a positive offset.
pub type Site = u16;
/// From a site to its cube's first corner.
pub const FIRST_CORNER: usize = STRIDES[0] + STRIDES[1] + STRIDES[2];
/// Room for all that is read at any site, so that no read needs a check.
pub const ROOM: usize = (1 << Site::BITS) + 4 * FIRST_CORNER;

/// The samples of a chunk and its halo, as two planes: x fastest, then z, then y.
pub struct Field(pub(super) Box<Planes>);

#[derive(Zeroable)]
pub(super) struct Planes {
    pub densities: [u8; ROOM],
    pub types: [TypeId; ROOM],
}

impl Default for Field {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Field {
    #[inline]
    fn place(cell: IVec3) -> usize {
        let padded = (cell + HALO as i32).as_usizevec3();
        padded.x + padded.y * STRIDES[1] + padded.z * STRIDES[2]
    }

    /// The sample of a cell, which is measured from the chunk's corner.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Sample {
        self.0.sample(Self::place(cell))
    }

    /// Replaces it.
    pub fn set(&mut self, cell: IVec3, sample: Sample) {
        self.0.put(Self::place(cell), sample);
    }

    /// Replaces every sample with those of a chunk and its neighbours. Returns whether any cell of
    /// the chunk itself is a cube.
    pub fn gather(&mut self, level: Level, chunks: &Neighborhood, blocks: &BlockTable) -> bool {
        dispatch!(level, simd => self.0.gather(simd, chunks, blocks))
    }

    /// Repeats the outermost cells of a world beyond its sides, so that the ground runs level up to
    /// those. The world is measured from the chunk's corner, and has some of its cells.
    pub fn extend_sides(&mut self, world: CellBox) {
        extend_sides::<_, FIELD>(&mut self.0.densities, world);
        extend_sides::<_, FIELD>(&mut self.0.types, world);
    }
}

impl Planes {
    #[inline(always)]
    pub fn sample(&self, place: usize) -> Sample {
        Sample { density: self.densities[place], ground: self.types[place] }
    }

    #[inline(always)]
    fn put(&mut self, place: usize, sample: Sample) {
        (self.densities[place], self.types[place]) = (sample.density, sample.ground);
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, chunks: &Neighborhood, blocks: &BlockTable) -> bool {
        // Along y and z: the cells that are wanted of each of three chunks, and where they go.
        let parts = [(SIDE - HALO..SIDE, 0), (0..SIDE, HALO), (0..HALO, HALO + SIDE)];
        for (at, three) in chunks.0.as_chunks::<3>().0.iter().enumerate() {
            let ((ys, to_y), (zs, to_z)) = (&parts[at / 3], &parts[at % 3]);
            let to = to_y * STRIDES[1] + to_z * STRIDES[2];
            self.copy::<SIDE>(three[1], 0, [ys, zs], to + HALO);
            self.copy::<HALO>(three[0], SIDE - HALO, [ys, zs], to);
            self.copy::<HALO>(three[2], 0, [ys, zs], to + HALO + SIDE);
        }
        self.take_out_cubes(simd, blocks)
    }

    /// Copies `N` cells from `x` on, of some rows of a chunk, to a place.
    #[inline(always)]
    fn copy<const N: usize>(
        &mut self,
        chunk: &Chunk,
        x: usize,
        [ys, zs]: [&Range<usize>; 2],
        to: usize,
    ) {
        for (y, to) in ys.clone().zip((to..).step_by(STRIDES[1])) {
            let rows = row_index(y, zs.start)..row_index(y, zs.end);
            let densities = self.densities[to..].as_chunks_mut::<FIELD>().0;
            let types = self.types[to..].as_chunks_mut::<FIELD>().0;
            chunk.copy_rows::<N, FIELD>(rows, x, densities, types);
        }
    }

    #[inline(always)]
    fn take_out_cubes<S: Simd>(&mut self, simd: S, blocks: &BlockTable) -> bool {
        let mut has_cubes = false;
        for first in (0..FIELD * FIELD * FIELD).step_by(SIDE) {
            let types = u16x32::from_slice(simd, &self.types[first..][..SIDE]);
            let mut doubtful = blocks.non_ground().candidates(types).to_bitmask();
            while doubtful != 0 {
                let place = first + doubtful.trailing_zeros() as usize;
                let cell = Cell::new(self.densities[place], self.types[place]);
                self.put(place, Sample::of(cell, blocks.form(cell.type_id())));
                let is_own =
                    || STRIDES.iter().all(|s| (HALO..HALO + SIDE).contains(&(place / s % FIELD)));
                has_cubes = has_cubes || (self.types[place] != cell.type_id() && is_own());
                doubtful &= doubtful - 1;
            }
        }
        has_cubes
    }
}
