//! Step one: from rows of bits, the cubes that the ground passes through and the edges that it crosses.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x32, u16x8, u16x32};
use quarry_voxel::{AIR, CellBox, SIDE, SOLID};

use super::field::{FIELD, FIRST_CORNER, Planes, Site};

/// The cells along each side that can be a corner: those of the chunk, and one more at each end.
const SPAN: usize = SIDE + 2;
/// Bit rows are numbered as sites are, and some before the first are always clear.
const MARGIN: usize = FIELD + 1;
const ROWS: usize = SPAN * FIELD;

/// For each byte, which of its bits are set.
static SET_BITS: [[Site; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0_usize);
    while byte < 256 {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as Site;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// Sites, in order.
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

    /// Lists the set bits of some rows. How many a row has is too irregular to predict, so it has no
    /// branch: each byte writes eight sites, and keeps as many as it has bits.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, rows: &[u64; ROWS], busy: &mut [u16; 2048]) {
        let mut busy_count = 0;
        for (row, &bits) in rows.iter().enumerate() {
            busy[busy_count % busy.len()] = row as u16;
            busy_count += usize::from(bits != 0);
        }
        let mut count: Site = 0;
        for &row in &busy[..busy_count] {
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

#[derive(Zeroable)]
pub struct Found {
    /// The cubes with both ground and air among their corners.
    pub cubes: Sites,
    /// By axis, the edges of those cubes that have one solid end.
    pub edges: [Sites; 3],
    solid: [u64; ROWS + MARGIN],
    ground: [u64; ROWS + MARGIN],
    active: [u64; MARGIN + ROWS],
    crossed: [[u64; ROWS]; 3],
    busy: [u16; 2048],
}

impl Found {
    /// Searches some cubes, which are measured from the chunk's corner and start at -1 or later.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, field: &Planes, cubes: CellBox) {
        let (first, end) = ((cubes.min + 1).as_usizevec3(), (cubes.max + 1).as_usizevec3());
        for y in first.y..=end.y {
            for row in y * FIELD + first.z..=y * FIELD + end.z {
                let place = row * FIELD + FIRST_CORNER;
                let (densities, types) =
                    (&field.densities[place..][..SPAN], &field.types[place..][..SPAN]);
                let (mut solid, mut ground) = (0, 0);
                for x in [0, SPAN - SIDE] {
                    let densities = u8x32::from_slice(simd, &densities[x..][..SIDE]);
                    solid |= densities.simd_ge(SOLID).to_bitmask() << x;
                    ground |=
                        u16x32::from_slice(simd, &types[x..][..SIDE]).simd_ne(AIR).to_bitmask()
                            << x;
                }
                (self.solid[row], self.ground[row]) = (solid, ground);
            }
        }

        self.active.fill(0);
        let (solid, ground, within) = (&self.solid, &self.ground, (1 << end.x) - (1 << first.x));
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
            let (beside_y, beside_z) = (own | before_z, own | before_y);
            along_x[row] = (solid[row] ^ solid[row] >> 1) & (beside_y | before_y | before_both);
            along_y[row] = (solid[row] ^ solid[row + FIELD]) & (beside_y | beside_y << 1);
            along_z[row] = (solid[row] ^ solid[row + 1]) & (beside_z | beside_z << 1);
        }

        self.cubes.list(simd, self.active.last_chunk().expect("it has as many"), &mut self.busy);
        for (edges, rows) in self.edges.iter_mut().zip(&self.crossed) {
            edges.list(simd, rows, &mut self.busy);
        }
    }
}
