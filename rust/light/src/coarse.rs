//! Light for the blocks of coarse octants, whose faces may look into cells that are really opaque.

use std::ops::Range;

use crate::LEVEL_BITS;
use crate::field::{FIELD_SIDE, LightField, WHOLE_ROW};

/// Returns the coordinates of each block of `N` cells along one axis of the field. The halo's blocks are one cell thick.
#[inline(always)]
fn blocks<const N: usize>() -> impl Iterator<Item = Range<usize>> {
    let count = (FIELD_SIDE - 2) / N + 2;
    (0..count).map(|at| (at * N + 1).saturating_sub(N)..(at * N + 1).min(FIELD_SIDE))
}

/// Returns all cells of the blocks along a row that have any of some cells.
#[inline(always)]
fn whole_blocks<const N: usize>(cells: u64) -> u64 {
    let block = (1 << N) - 1;
    let firsts = (u64::from(u32::MAX) / block) << 1;
    let any = (0..N).fold(0, |any, shift| any | cells >> shift);
    ((any & firsts) * block) | cells & WHOLE_ROW
}

impl LightField {
    /// Gives each cell the greatest light in its block of `N` a side, to the nearest odd level above. Fewer
    /// levels let more faces merge. A block is open if any of its cells is.
    #[inline(always)]
    pub(crate) fn coarsen<const N: usize>(&mut self) {
        for ys in blocks::<N>() {
            for zs in blocks::<N>() {
                // A halo block's rows are repeated, so that every block has as many.
                let place = |at: usize| {
                    ((ys.start + at / N).min(ys.end - 1), (zs.start + at % N).min(zs.end - 1))
                };
                let rows = || (0..N * N).map(place);
                let open = whole_blocks::<N>(rows().fold(0, |any, (y, z)| any | self.open[y][z]));
                rows().for_each(|(y, z)| self.open[y][z] = open);
                for planes in &mut self.planes[..self.channels] {
                    // From the highest bit down, only the cells that have matched the maximum so far count.
                    let mut greatest = [0; LEVEL_BITS];
                    for bit in (1..LEVEL_BITS).rev() {
                        let candidates = rows().fold(0, |any, (y, z)| {
                            let bits = planes.row(y, z);
                            any | (bit + 1..LEVEL_BITS).fold(bits[bit], |cells, higher| {
                                cells & (bits[higher] | !greatest[higher])
                            })
                        });
                        greatest[bit] = whole_blocks::<N>(candidates);
                        greatest[0] |= greatest[bit];
                    }
                    rows().for_each(|(y, z)| planes.set_row(y, z, greatest));
                }
            }
        }
    }
}
