//! Step one: from rows of bits, the cubes that the ground passes through and the edges that it crosses.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x32, u16x8, u16x32};
use quarry_voxel::{CellBox, SIDE, SOLID};

use super::field::{FIELD, FIRST_CORNER, Planes, Site, is_ground};

/// The cells along each side that can be a corner: those of the chunk, and one more at each end.
const SPAN: usize = SIDE + 2;
/// The number of bit rows before the first, which are always clear. Rows are numbered as sites are.
const MARGIN: usize = FIELD + 1;
const ROWS: usize = SPAN * FIELD;

/// For each byte, which of its bits are set.
static SET_BITS: [[Site; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0_usize;
    while byte < 256 {
        let mut rest = byte;
        let mut count = 0;
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as Site;
            rest &= rest - 1;
            count += 1;
        }
        byte += 1;
    }
    table
};

/// A list of sites, in ascending order.
#[derive(Zeroable)]
pub struct Sites {
    sites: [Site; (1 << Site::BITS) + 8],
    count: usize,
}

impl Sites {
    #[inline(always)]
    pub fn as_slice(&self) -> &[Site] {
        &self.sites[..self.count]
    }

    /// Lists the set bits of the rows. How many a row has is too irregular to predict, so this has no
    /// branch: each byte writes eight sites, and keeps as many as it has bits.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, rows: &[u64; ROWS], nonempty: &mut [u16; 2048]) {
        let mut nonempty_count = 0;
        for (row, &bits) in rows.iter().enumerate() {
            nonempty[nonempty_count % nonempty.len()] = row as u16;
            nonempty_count += usize::from(bits != 0);
        }
        let mut count: Site = 0;
        for &row in &nonempty[..nonempty_count] {
            let first = u16x8::splat(simd, row * FIELD as Site);
            let bytes = rows[usize::from(row)].to_le_bytes();
            for (at, &byte) in (0..).step_by(8).zip(&bytes[..SPAN.div_ceil(8)]) {
                let sites = u16x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + first + at;
                sites.store_slice(&mut self.sites[usize::from(count)..][..8]);
                count += byte.count_ones() as Site;
            }
        }
        self.count = count.into();
    }
}

/// The cubes and the edges that the ground passes through, and the bit rows that they are found from.
#[derive(Zeroable)]
pub struct Crossings {
    /// The cubes with both ground and air among their corners.
    pub cubes: Sites,
    /// For each axis, the edges of `cubes` that have one solid end.
    pub edges: [Sites; 3],
    solid: [u64; ROWS + MARGIN],
    ground: [u64; ROWS + MARGIN],
    active: [u64; MARGIN + ROWS],
    crossed: [[u64; ROWS]; 3],
    nonempty: [u16; 2048],
}

impl Crossings {
    /// Searches a box of cubes, which is relative to the chunk's corner and starts at -1 or later.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, field: &Planes, cubes: CellBox) {
        let first = (cubes.min + 1).as_usizevec3();
        let end = (cubes.max + 1).as_usizevec3();
        for y in first.y..=end.y {
            for row in y * FIELD + first.z..=y * FIELD + end.z {
                let index = row * FIELD + FIRST_CORNER;
                let densities = &field.densities[index..][..SPAN];
                let types = &field.types[index..][..SPAN];
                let mut solid = 0;
                let mut ground = 0;
                for x in [0, SPAN - SIDE] {
                    let densities = u8x32::from_slice(simd, &densities[x..][..SIDE]);
                    solid |= densities.simd_ge(SOLID).to_bitmask() << x;
                    ground |=
                        is_ground(u16x32::from_slice(simd, &types[x..][..SIDE])).to_bitmask() << x;
                }
                self.solid[row] = solid;
                self.ground[row] = ground;
            }
        }

        self.active.fill(0);
        let solid = &self.solid;
        let ground = &self.ground;
        let within = (1 << end.x) - (1 << first.x);
        for y in first.y..end.y {
            for row in y * FIELD + first.z..(y * FIELD + end.z).min(ROWS) {
                let air = !(solid[row] & solid[row + 1] & solid[row + FIELD] & solid[row + MARGIN]);
                let ground =
                    ground[row] | ground[row + 1] | ground[row + FIELD] | ground[row + MARGIN];
                self.active[MARGIN + row] = (air | air >> 1) & (ground | ground >> 1) & within;
            }
        }

        let [along_x, along_y, along_z] = &mut self.crossed;
        for row in 0..ROWS {
            // An edge belongs to four cubes: its own, and those before it on the other two axes.
            let [own, before_z, before_y, before_both] =
                [MARGIN, FIELD, 1, 0].map(|offset| self.active[row + offset]);
            let beside_y = own | before_z;
            let beside_z = own | before_y;
            along_x[row] = (solid[row] ^ solid[row] >> 1) & (beside_y | before_y | before_both);
            along_y[row] = (solid[row] ^ solid[row + FIELD]) & (beside_y | beside_y << 1);
            along_z[row] = (solid[row] ^ solid[row + 1]) & (beside_z | beside_z << 1);
        }

        self.cubes.list(
            simd,
            self.active.last_chunk().expect("the rows follow the margin"),
            &mut self.nonempty,
        );
        for (edges, rows) in self.edges.iter_mut().zip(&self.crossed) {
            edges.list(simd, rows, &mut self.nonempty);
        }
    }
}
