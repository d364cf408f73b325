//! The result of a flood: the light in a chunk and its halo.

use std::array;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8, u64x8};
use glam::IVec3;
use quarry_voxel::SIDE;

use crate::flood::GROUP;
use crate::packed::{CellLight, OPEN_BIT, channel_shift};
use crate::window::{MARGIN, WindowBits};
use crate::{CHANNELS, LEVEL_BITS, Light};

/// Cells along the side of a chunk with its halo of one.
pub const FIELD_SIDE: usize = SIDE + 2;
/// What a step along x, y and z adds to the index of a cell of a field.
pub const FIELD_STRIDES: [usize; 3] = [LANES, LANES * FIELD_SIDE, 1];
/// The cells along z, rounded up to whole vectors.
const LANES: usize = FIELD_SIDE.next_multiple_of(GROUP);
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
#[repr(C)]
pub struct LightField {
    /// By channel. Only the first `channels` are filled, and the others are dark.
    pub(crate) planes: [Planes; CHANNELS],
    /// Each cell's light, as `[y][x][z]`.
    cells: [[[u32; LANES]; FIELD_SIDE]; FIELD_SIDE],
    /// As `[y][z]`. The rows that fill the last vector are empty.
    pub(crate) open: [[u64; LANES]; FIELD_SIDE],
    lit: FieldBits,
    not_day: FieldBits,
    pub(crate) channels: usize,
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

    /// Returns the light of one cell, by its index in steps of [`FIELD_STRIDES`] from the first.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> CellLight {
        CellLight(self.cells.as_flattened().as_flattened()[index])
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
            for (own, row) in layer[..FIELD_SIDE].iter_mut().zip(&rows[FIRST_LAYER..]) {
                *own = row >> FIRST_LAYER & WHOLE_ROW;
            }
        }
    }

    /// Derives all else from the planes and the open cells.
    #[inline(always)]
    pub(crate) fn finish<S: Simd>(&mut self, simd: S) {
        let mut hashes = [u32x8::splat(simd, 0); LANES / GROUP];
        let mut any_light = 0;
        for y in 0..FIELD_SIDE {
            let LayerLight { any, colored_rows } = self.classify_layer(y);
            any_light |= any;
            for (group, hash) in hashes.iter_mut().enumerate() {
                let sum = match colored_rows >> (group * GROUP) & 255 != 0 {
                    true => self.expand::<S, CHANNELS>(simd, y, group * GROUP),
                    false => self.expand::<S, 1>(simd, y, group * GROUP),
                };
                *hash = mix(*hash, sum);
            }
        }
        let combine = |hash: u64, part: u32| {
            (hash.rotate_left(23) ^ u64::from(part)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.hash = hashes.into_iter().flat_map(<[u32; GROUP]>::from).fold(1, combine);
        self.channels *= usize::from(any_light != 0);
    }

    /// Fills one layer of [`Self::lit`] and [`Self::not_day`].
    #[inline(always)]
    fn classify_layer(&mut self, y: usize) -> LayerLight {
        let [sky, colors @ ..] = &self.planes;
        let mut colored = [0; FIELD_SIDE];
        for rows in colors[..self.channels - 1].iter().flat_map(|planes| &planes.0[y]) {
            colored
                .iter_mut()
                .zip(&rows[SKIPPED_ROWS..])
                .for_each(|(colored, row)| *colored |= row);
        }
        let mut any = 0;
        let mut colored_rows = 0;
        for (z, colored) in colored.into_iter().enumerate() {
            let colored = colored >> FIRST_LAYER & WHOLE_ROW;
            let [a, b, c, d] = sky.row(y, z);
            let lit = a | b | c | d | colored;
            any |= lit;
            colored_rows |= u64::from(colored != 0) << z;
            self.lit[y][z] = self.open[y][z] & lit;
            self.not_day[y][z] = self.open[y][z] & !(a & b & c & d & !colored);
        }
        LayerLight { any, colored_rows }
    }

    /// Turns the first `N` channels of a group of rows into a word for each cell, with the rows side by
    /// side. Returns a hash of each row.
    #[inline(always)]
    fn expand<S: Simd, const N: usize>(&mut self, simd: S, y: usize, first_z: usize) -> u32x8<S> {
        let open = u64x8::from_slice(simd, &self.open[y][first_z..][..GROUP]);
        let mut nibbles = [[[u32x8::splat(simd, 0); 2]; LEVEL_BITS]; N];
        for (nibbles, planes) in nibbles.iter_mut().zip(&self.planes) {
            let mut bits = [open; LEVEL_BITS];
            for (bits, rows) in bits.iter_mut().zip(&planes.0[y]) {
                *bits &= u64x8::from_slice(simd, &rows[SKIPPED_ROWS + first_z..][..GROUP])
                    >> FIRST_LAYER as u32;
            }
            interleave(&mut bits);
            for (halves, words) in nibbles.iter_mut().zip(bits) {
                *halves = split(words);
            }
        }
        let mut open = split(open);
        let mut hash = mix(open[0] * MIXER, open[1]);
        for &[low, high] in nibbles.as_flattened() {
            hash = mix(hash, low ^ (high * MIXER));
        }
        for (number, cells) in self.cells[y].chunks_mut(LEVEL_BITS).enumerate() {
            let half = number * LEVEL_BITS / SIDE;
            let shift = (number * LEVEL_BITS % SIDE) as u32;
            for (x, cells) in cells.iter_mut().enumerate() {
                let mut cell = (open[half] & 1) << OPEN_BIT as u32;
                open[half] >>= 1;
                for (channel, nibbles) in nibbles.iter().enumerate() {
                    cell |= (nibbles[x][half] >> shift & 15) << channel_shift(channel) as u32;
                }
                cell.store_slice(&mut cells[first_z..][..GROUP]);
            }
        }
        hash
    }
}

/// An odd factor with no pattern in its bits.
const MIXER: u32 = 0x9e37_79b1;

#[inline(always)]
fn mix<S: Simd>(hash: u32x8<S>, word: u32x8<S>) -> u32x8<S> {
    let product = (hash ^ word) * MIXER;
    product ^ product >> 15
}

/// Turns the four bits of the levels along some rows into nibbles: word `k` gets the level of each fourth cell from `k` on.
#[inline(always)]
fn interleave<S: Simd>(bits: &mut [u64x8<S>; LEVEL_BITS]) {
    for (low, high) in [(0, 2), (1, 3), (0, 1), (2, 3)] {
        let step = (high - low) as u32;
        let swapped = (bits[low] >> step ^ bits[high]) & (u64::MAX / ((1 << step) + 1));
        bits[low] ^= swapped << step;
        bits[high] ^= swapped;
    }
}

/// Returns the low halves of some words, and their high halves.
#[inline(always)]
fn split<S: Simd>(words: u64x8<S>) -> [u32x8<S>; 2] {
    let (first, second) = words.split();
    first.bitcast::<u32x8<S>>().deinterleave(second.bitcast::<u32x8<S>>()).into()
}

/// What one layer of a field holds.
struct LayerLight {
    /// The x of each cell that has any light.
    any: u64,
    /// The z of each row that has any block light.
    colored_rows: u64,
}
