//! The result of a flood: the light in a chunk and its halo.

use std::array;

use bytemuck::Zeroable;
use fearless_simd::{mask32x8, prelude::*, u32x8, u64x8};
use glam::IVec3;
use quarry_voxel::SIDE;

use crate::flood::GROUP;
use crate::packed::{CellLight, channel_shift};
use crate::window::{MARGIN, WindowBits};
use crate::{CHANNELS, LEVEL_BITS, Light};

/// Cells along the side of a chunk with its halo of one.
pub const FIELD_SIDE: usize = SIDE + 2;
/// A set of the cells of a chunk and its halo: 34 bits in each of 34 x 34 rows, as `[y][z]`.
pub type FieldBits = [[u64; FIELD_SIDE]; FIELD_SIDE];

/// The window's coordinate of the field's first cell.
pub(crate) const FIRST_LAYER: usize = MARGIN - 1;
/// The window's first group of rows that has any of the field's, and how many do.
pub(crate) const FIRST_GROUP: usize = FIRST_LAYER / GROUP;
const GROUPS: usize = (FIRST_LAYER + FIELD_SIDE).div_ceil(GROUP) - FIRST_GROUP;
/// The rows of that group that come before the field's.
const SKIPPED_ROWS: usize = FIRST_LAYER % GROUP;
pub(crate) const WHOLE_ROW: u64 = (1 << FIELD_SIDE) - 1;

/// One channel's levels. For each layer of the field and each bit of a level, it has the window's rows.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Planes([[[u64; GROUPS * GROUP]; LEVEL_BITS]; FIELD_SIDE]);

impl Planes {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.as_flattened_mut().as_flattened_mut().fill(0);
    }

    /// Gives some cells the greatest level, and all others none.
    #[inline(always)]
    pub fn fill_brightest(&mut self, cells: &WindowBits) {
        for (planes, rows) in self.0.iter_mut().zip(&cells.0[FIRST_LAYER..]) {
            planes.fill(*rows[FIRST_GROUP * GROUP..].first_chunk().expect("the window is larger"));
        }
    }

    /// Gives a level to some dark cells of one of the window's rows, if that is in the field.
    #[inline(always)]
    pub fn add_row(&mut self, y: usize, z: usize, cells: u64, level: u8) {
        let planes = self.0.get_mut(y.wrapping_sub(FIRST_LAYER)).into_iter().flatten();
        let rows = planes.filter_map(|rows| rows.get_mut(z.wrapping_sub(FIRST_GROUP * GROUP)));
        rows.enumerate().for_each(|(bit, row)| *row |= cells * u64::from(level >> bit & 1));
    }

    /// Does the same for a group of rows. The layer and the group are counted from the field's first.
    #[inline(always)]
    pub fn add_group<S: Simd>(&mut self, layer: usize, group: usize, cells: u64x8<S>, level: u8) {
        if layer < FIELD_SIDE && group < GROUPS {
            for (bit, rows) in self.0[layer].iter_mut().enumerate() {
                if level >> bit & 1 == 1 {
                    let rows = &mut rows[group * GROUP..][..GROUP];
                    (u64x8::from_slice(cells.token(), rows) | cells).store_slice(rows);
                }
            }
        }
    }

    /// Returns each bit of the levels in one of the field's rows.
    #[inline(always)]
    pub fn row(&self, y: usize, z: usize) -> [u64; LEVEL_BITS] {
        array::from_fn(|bit| self.0[y][bit][z + SKIPPED_ROWS] >> FIRST_LAYER & WHOLE_ROW)
    }

    #[inline(always)]
    pub fn set_row(&mut self, y: usize, z: usize, bits: [u64; LEVEL_BITS]) {
        for (rows, bits) in self.0[y].iter_mut().zip(bits) {
            rows[z + SKIPPED_ROWS] = bits << FIRST_LAYER;
        }
    }
}

/// The light in a chunk and its halo.
#[derive(Zeroable)]
pub struct LightField {
    /// By channel. Only the first `channels` are filled, and the others are dark.
    pub(crate) planes: [Planes; CHANNELS],
    pub(crate) channels: usize,
    pub(crate) open: FieldBits,
    lit: FieldBits,
    not_day: FieldBits,
    /// Each cell's light, with room for a vector to overhang the last row.
    cells: [u32; FIELD_SIDE.pow(3) + 8],
    hash: u64,
}

impl LightField {
    /// Returns whether no cell has any light. If so, only [`Self::light`] and [`Self::hash`] mean anything.
    #[inline]
    pub fn is_dark(&self) -> bool {
        self.channels == 0
    }

    /// Returns a number that changes whenever the light in an open cell does.
    pub fn hash(&self) -> u64 {
        if self.is_dark() { 0 } else { self.hash }
    }

    /// Returns the light in a cell that is relative to the chunk's corner. An opaque cell has only what it gives itself.
    #[inline]
    pub fn light(&self, cell: IVec3) -> Light {
        let at = (cell + 1).as_usizevec3();
        Light::from_bits(
            self.planes[..self.channels].iter().map(|it| it.row(at.y, at.z)),
            cell.x + 1,
        )
    }

    /// Returns the light of one cell, by its index: x runs fastest, then z, then y.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> CellLight {
        CellLight(self.cells[index])
    }

    /// Returns the open cells that have any light.
    #[inline(always)]
    pub fn lit(&self) -> &FieldBits {
        &self.lit
    }

    /// Returns the open cells whose light is anything but [`Light::DAY`].
    #[inline(always)]
    pub fn not_day(&self) -> &FieldBits {
        &self.not_day
    }

    #[inline(always)]
    pub(crate) fn set_open(&mut self, window: &WindowBits) {
        for (layer, rows) in self.open.iter_mut().zip(&window.0[FIRST_LAYER..]) {
            *layer = array::from_fn(|z| rows[FIRST_LAYER + z] >> FIRST_LAYER & WHOLE_ROW);
        }
    }

    /// Derives all else from the planes and the open cells.
    #[inline(always)]
    pub(crate) fn finish<S: Simd>(&mut self, simd: S) {
        let mut any_light = 0;
        let mut hashes = [0; 4];
        for y in 0..FIELD_SIDE {
            let [sky, colors @ ..] = &self.planes;
            let mut lit = [0; FIELD_SIDE];
            let mut colored = [0; FIELD_SIDE];
            for planes in &colors[..self.channels - 1] {
                for (z, colored) in colored.iter_mut().enumerate() {
                    *colored |= planes.row(y, z).into_iter().fold(0, |any, bits| any | bits);
                }
            }
            let mut day = [0; FIELD_SIDE];
            for z in 0..FIELD_SIDE {
                let [a, b, c, d] = sky.row(y, z);
                lit[z] = a | b | c | d | colored[z];
                day[z] = a & b & c & d & !colored[z];
                any_light |= lit[z];
                self.lit[y][z] = lit[z] & self.open[y][z];
                self.not_day[y][z] = self.open[y][z] & !day[z];
            }
            for z in 0..FIELD_SIDE {
                let open = self.open[y][z];
                let mut row = [u32x8::splat(simd, 0); FIELD_SIDE.div_ceil(8)];
                add_where(&mut row, open, CellLight::DARK.0);
                mix(&mut hashes[z % 4], open ^ day[z].rotate_left(29));
                if lit[z] == day[z] {
                    add_where(&mut row, day[z], CellLight::DAY.0);
                } else {
                    let channels = if colored[z] == 0 { 1 } else { CHANNELS };
                    for (channel, planes) in self.planes[..channels].iter().enumerate() {
                        for (bit, cells) in planes.row(y, z).into_iter().enumerate() {
                            add_where(&mut row, cells & open, 1 << bit << channel_shift(channel));
                            mix(&mut hashes[bit], cells & open);
                        }
                    }
                }
                let out = &mut self.cells[(y * FIELD_SIDE + z) * FIELD_SIDE..][..8 * row.len()];
                row.iter().zip(out.as_chunks_mut().0).for_each(|(part, out)| part.store_array(out));
            }
        }
        self.hash = 0;
        hashes.into_iter().for_each(|part| mix(&mut self.hash, part));
        self.channels *= usize::from(any_light != 0);
    }
}

/// Sets some bits in each of a row's cells that is in a set.
#[inline(always)]
fn add_where<S: Simd, const N: usize>(row: &mut [u32x8<S>; N], cells: u64, bits: u32) {
    for (number, part) in row.iter_mut().enumerate() {
        let is_set = mask32x8::from_bitmask(part.token(), cells >> (8 * number) & 255);
        *part = is_set.select(*part | bits, *part);
    }
}

#[inline(always)]
fn mix(hash: &mut u64, word: u64) {
    *hash = (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
}
