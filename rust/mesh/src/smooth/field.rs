//! A chunk's samples with two rings of cells around it: all that the smooth mesher reads.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, mask8x32, mask16x32, prelude::*, u8x32, u16x32};
use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, Cell, CellBox, Channel, Form, SIDE, TypeId};

use super::Sample;
use crate::Neighborhood;
use crate::neighborhood::{extend_sides, prefetch};
use crate::palette::{Palette, TypeClass};

const HALO: usize = 2;
/// Cells along the side of a chunk with its halo.
pub const FIELD: usize = SIDE + 2 * HALO;
/// Cells in a chunk with its halo.
const VOLUME: usize = FIELD.pow(3);
/// What a step along each axis adds to an index into the field.
pub const STRIDES: [usize; 3] = [1, FIELD * FIELD, FIELD];

/// Names a cube, or the edges that start at its first corner, by the index of the cell diagonally
/// before that corner. So everything that is read for a cube lies at a positive offset.
pub type Site = u16;
/// The offset from a site to its cube's first corner.
pub const FIRST_CORNER: usize = STRIDES[0] + STRIDES[1] + STRIDES[2];
/// The length of a plane: enough for all that is read at any site, so no read needs a bounds check.
pub const ROOM: usize = (1 << Site::BITS) + 4 * FIRST_CORNER;

/// The samples of a chunk and its halo, as two planes: x fastest, then z, then y.
pub struct Field(pub(super) Box<Planes>);

#[derive(Zeroable)]
pub(super) struct Planes {
    pub densities: [u8; ROOM],
    /// The type of each cell that is ground, and air for any other.
    pub types: [TypeId; ROOM],
    /// Whether each cell holds a shape. It is all false unless `has_shapes`.
    pub shapes: [bool; ROOM],
    pub has_shapes: bool,
}

impl Default for Field {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Field {
    #[inline]
    fn index(cell: IVec3) -> usize {
        let padded = (cell + HALO as i32).as_usizevec3();
        padded.x + padded.y * STRIDES[1] + padded.z * STRIDES[2]
    }

    /// Returns the sample of a cell, which is relative to the chunk's corner.
    #[inline]
    pub fn get(&self, cell: IVec3) -> Sample {
        self.0.sample(Self::index(cell))
    }

    /// Returns the densities of the cells along an axis, from one on.
    #[inline]
    pub fn densities_along(&self, first: IVec3, axis: usize) -> impl Iterator<Item = u8> {
        self.0.densities[Self::index(first)..].iter().step_by(STRIDES[axis]).copied()
    }

    /// Replaces the sample of a cell, which is relative to the chunk's corner.
    pub fn set(&mut self, cell: IVec3, sample: Sample) {
        self.0.put(Self::index(cell), sample);
    }

    /// Returns the densities of 33 cells along x.
    #[inline(always)]
    pub(crate) fn densities(&self, first: IVec3) -> &[u8; SIDE + 1] {
        self.0.densities[Self::index(first)..].first_chunk().expect("the field has room")
    }

    /// Returns how density falls along each axis at a cell.
    pub(crate) fn fall_at(&self, cell: IVec3) -> IVec3 {
        super::vertices::fall_at(&self.0, Self::index(cell))
    }

    /// Returns the densities and types of every row, to be filled with ground and air alone.
    pub(crate) fn ground_rows(
        &mut self,
    ) -> impl Iterator<Item = (&mut [u8; FIELD], &mut [TypeId; FIELD])> {
        self.0.clear_shapes();
        let Planes { densities, types, .. } = &mut *self.0;
        densities[..VOLUME].as_chunks_mut().0.iter_mut().zip(types.as_chunks_mut().0)
    }

    /// Replaces every sample with those of a chunk and its neighbours. Returns whether any cell of
    /// the chunk itself is a cube.
    pub fn gather(&mut self, level: Level, chunks: &Neighborhood, table: &BlockTable) -> bool {
        let strips = chunks.strips::<HALO>();
        prefetch(&strips, &[Channel::Density, Channel::Type]);
        let densities = self.0.densities.as_chunks_mut::<FIELD>().0;
        let types = self.0.types.as_chunks_mut::<FIELD>().0;
        dispatch!(level, _ => for strip in &strips {
            for (rows, target) in strip.layers() {
                strip.chunks.copy_densities(rows.clone(), &mut densities[target..]);
                strip.chunks.copy_types(rows, &mut types[target..]);
            }
        });
        dispatch!(level, simd => self.0.take_out_cubes(simd, table))
    }

    /// Repeats the outermost cells of a world beyond its sides, so that the ground runs level up to
    /// those. `world` is relative to the chunk's corner, and must overlap the chunk.
    pub fn extend_sides(&mut self, world: CellBox) {
        extend_sides::<_, FIELD>(&mut self.0.densities, world);
        extend_sides::<_, FIELD>(&mut self.0.types, world);
        if self.0.has_shapes {
            extend_sides::<_, FIELD>(&mut self.0.shapes, world);
        }
    }
}

impl Planes {
    #[inline(always)]
    pub fn sample(&self, index: usize) -> Sample {
        Sample {
            density: self.densities[index],
            ground: self.types[index],
            is_shape: self.has_shapes && self.shapes[index],
        }
    }

    #[inline(always)]
    fn put(&mut self, index: usize, sample: Sample) {
        self.densities[index] = sample.density;
        self.types[index] = sample.ground;
        self.shapes[index] = sample.is_shape;
        self.has_shapes |= sample.is_shape;
    }

    #[inline(always)]
    fn clear_shapes(&mut self) {
        if std::mem::take(&mut self.has_shapes) {
            self.shapes[..VOLUME].fill(false);
        }
    }

    /// Replaces each cell that is a cube with its sample. Returns whether the chunk itself has any.
    #[inline(always)]
    fn take_out_cubes<S: Simd>(&mut self, simd: S, table: &BlockTable) -> bool {
        self.clear_shapes();
        let cubes = Palette::non_ground(simd, table, &self.types[..VOLUME], FIELD);
        if cubes.is_empty() {
            return false;
        }
        let mut has_cubes = false;
        for y in HALO..HALO + SIDE {
            for z in HALO..HALO + SIDE {
                let own = &self.types[y * STRIDES[1] + z * STRIDES[2] + HALO..][..SIDE];
                has_cubes = has_cubes || cubes.members(u16x32::from_slice(simd, own)).any_true();
            }
        }
        let shapes = cubes.narrowed(TypeClass::Form(Form::Shape));
        if !shapes.is_empty() {
            self.has_shapes = true;
            for (run, types) in self.types[..VOLUME].as_chunks().0.iter().enumerate() {
                let mut bits = shapes.members(u16x32::load_array_ref(simd, types)).to_bitmask();
                while bits != 0 {
                    self.shapes[run * SIDE + bits.trailing_zeros() as usize] = true;
                    bits &= bits - 1;
                }
            }
        }
        let density_runs = self.densities[..VOLUME].as_chunks_mut::<SIDE>().0;
        let type_runs = self.types[..VOLUME].as_chunks_mut::<SIDE>().0;
        let opaque_cubes = cubes.narrowed(TypeClass::Form(Form::Block));
        let [opaque_density, clear_density] = [Form::Block, Form::ClearBlock]
            .map(|form| u8x32::splat(simd, Sample::of(Cell::EMPTY, form).density));
        for (densities, type_run) in density_runs.iter_mut().zip(type_runs) {
            let types = u16x32::load_array_ref(simd, type_run);
            let is_cube = cubes.members(types);
            if is_cube.any_true() {
                is_cube.select(u16x32::splat(simd, AIR), types).store_array(type_run);
                let of_cube =
                    narrow(opaque_cubes.members(types)).select(opaque_density, clear_density);
                let of_ground = u8x32::load_array_ref(simd, densities);
                narrow(is_cube).select(of_cube, of_ground).store_array(densities);
            }
        }
        has_cubes
    }
}

/// Turns a mask of types into a mask of the same cells' densities.
#[inline(always)]
fn narrow<S: Simd>(mask: mask16x32<S>) -> mask8x32<S> {
    mask8x32::from_bitmask(mask.token(), mask.to_bitmask())
}

/// Returns a mask of the samples that are ground, given their types. Air and cubes have no type.
#[inline(always)]
pub fn is_ground<S: Simd, V: SimdInt<S, Element = TypeId>>(types: V) -> V::Mask {
    types.simd_ne(AIR)
}
