//! A chunk's types with the ring of cells around it: all that the blocky mesher reads.

use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32};
use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CellBox, Channel, Orientation, Placed, SIDE, TypeId};

use crate::Neighborhood;
use crate::neighborhood::{extend_sides, prefetch};
use crate::palette::Palette;

/// How many cells beyond a chunk its mesh depends on, diagonals included.
pub const HALO: i32 = 1;
/// Cells along the side of a chunk with its halo.
pub const PADDED: usize = SIDE + 2 * HALO as usize;

/// The index of each cell's orientation, as `[y][z][x]`.
pub type PaddedOrientations = [[[u8; PADDED]; PADDED]; PADDED];

/// The blocks of a chunk and its halo.
#[derive(Clone)]
pub struct PaddedTypes {
    /// Each cell's type, as `[y][z][x]`. The chunk's first cell is at `[1][1][1]`.
    pub ids: Box<[[[TypeId; PADDED]; PADDED]; PADDED]>,
    /// Stale unless `has_orientations`.
    orientations: Box<PaddedOrientations>,
    has_orientations: bool,
}

impl Default for PaddedTypes {
    fn default() -> Self {
        Self {
            ids: bytemuck::zeroed_box(),
            orientations: bytemuck::zeroed_box(),
            has_orientations: false,
        }
    }
}

impl PaddedTypes {
    /// Replaces every cell with those of a chunk and its neighbours.
    pub fn gather(&mut self, level: Level, chunks: &Neighborhood) {
        let strips = chunks.strips::<{ HALO as usize }>();
        prefetch(&strips, &[Channel::Type]);
        let padded = self.ids.as_flattened_mut();
        dispatch!(level, _ => for strip in &strips {
            for (rows, target) in strip.layers() {
                strip.chunks.copy_types(rows, &mut padded[target..]);
            }
        });
        self.has_orientations = chunks.0.iter().any(|chunk| chunk.has_orientations());
        let padded = self.orientations.as_flattened_mut();
        for strip in strips.iter().filter(|_| self.has_orientations) {
            for (rows, target) in strip.layers() {
                strip.chunks.copy_orientations(rows, &mut padded[target..]);
            }
        }
    }

    /// Repeats the outermost cells of a world beyond its sides, so that those have no faces and cast
    /// no shade. `world` is relative to the chunk's corner, and must overlap the chunk.
    pub fn extend_sides(&mut self, world: CellBox) {
        extend_sides::<_, PADDED>(self.ids.as_flattened_mut().as_flattened_mut(), world);
        if self.has_orientations {
            extend_sides::<_, PADDED>(
                self.orientations.as_flattened_mut().as_flattened_mut(),
                world,
            );
        }
    }

    /// Returns every row, to be filled with upright blocks.
    pub(crate) fn upright_rows(&mut self) -> impl Iterator<Item = &mut [TypeId; PADDED]> {
        self.has_orientations = false;
        self.ids.as_flattened_mut().iter_mut()
    }

    /// Returns the type of a cell that is relative to the chunk's corner.
    #[inline(always)]
    pub(crate) fn type_at(&self, cell: IVec3) -> TypeId {
        let at = (cell + HALO).as_usizevec3();
        self.ids[at.y][at.z][at.x]
    }

    /// Sets the type of a cell that is relative to the chunk's corner.
    pub fn set_type(&mut self, cell: IVec3, type_id: TypeId) {
        let at = (cell + HALO).as_usizevec3();
        self.ids[at.y][at.z][at.x] = type_id;
    }

    /// Turns the ground to air, and leaves what the smooth style draws as cubes and shapes.
    pub fn take_out_ground(&mut self, level: Level, table: &BlockTable) {
        dispatch!(level, simd => {
            let cubes = Palette::non_ground(simd, table, self.as_flattened(), PADDED);
            self.retain(simd, |types| cubes.members(types));
        });
    }

    /// Turns to air every cell that is not in the mask that `keep` gives for its run of cells.
    #[inline(always)]
    pub(super) fn retain<S: Simd>(&mut self, simd: S, keep: impl Fn(u16x32<S>) -> mask16x32<S>) {
        let cells = self.ids.as_flattened_mut().as_flattened_mut();
        // The last run overlaps the one before it, which does no harm.
        for run in 0..cells.len().div_ceil(SIDE) {
            let start = (run * SIDE).min(cells.len() - SIDE);
            let run = &mut cells[start..][..SIDE];
            let types = u16x32::from_slice(simd, run);
            keep(types).select(types, u16x32::splat(simd, AIR)).store_slice(run);
        }
    }

    /// Returns the orientations, unless every cell is upright.
    #[inline(always)]
    pub(super) fn orientations(&self) -> Option<&PaddedOrientations> {
        self.has_orientations.then_some(&self.orientations)
    }

    /// Returns the block at an index of [`Self::as_flattened`].
    #[inline(always)]
    pub(crate) fn placed_at(&self, index: usize) -> Placed {
        let turn = self.orientations().map_or(0, |it| it.as_flattened().as_flattened()[index]);
        let orientation = Orientation::new(turn).unwrap_or_default();
        Placed { type_id: self.as_flattened()[index], orientation }
    }

    /// Returns the block in a cell that is relative to the chunk's corner, unless it is beyond the halo.
    #[inline(always)]
    pub(crate) fn placed(&self, cell: IVec3) -> Option<Placed> {
        let at = (cell + HALO).as_uvec3().as_usizevec3();
        (at.max_element() < PADDED).then(|| self.placed_at((at.y * PADDED + at.z) * PADDED + at.x))
    }

    /// Returns the cells as one list: x fastest, then z, then y.
    #[inline(always)]
    pub(crate) fn as_flattened(&self) -> &[TypeId] {
        self.ids.as_flattened().as_flattened()
    }
}
