//! Which rows of a chunk are looked at.

use std::{array, iter};

use quarry_voxel::{Bits, SIDE};

/// Some rows of a chunk.
pub struct RowSet {
    /// A bit for each z, by y.
    pub layers: [u32; SIDE],
    /// A bit for each x that is looked at in any of the rows.
    pub(crate) columns: u32,
    pub(crate) halo: Halo,
}

/// Which cells are read around those that are looked at.
#[derive(Clone, Copy)]
pub(crate) enum Halo {
    /// All 26.
    Whole,
    /// The six that share a side, and those under the wet ones among them.
    Flow,
}

impl RowSet {
    /// Returns the rows that have any of some awake cells.
    #[inline(always)]
    pub(crate) fn of(cells: &Bits) -> Self {
        let mut set = Self { layers: [0; SIDE], columns: 0, halo: Halo::Flow };
        for (layer, rows) in set.layers.iter_mut().zip(cells.0.as_chunks::<SIDE>().0) {
            if *rows == [0; SIDE] {
                continue;
            }
            for (z, &row) in rows.iter().enumerate() {
                set.columns |= row;
                *layer |= (1 << z) & u32::from(row != 0).wrapping_neg();
            }
        }
        set
    }

    /// Returns all of each row whose y and z pass a test, with every cell around it.
    pub fn whole(test: impl Fn(usize, usize) -> bool) -> Self {
        let layer = |y| (0..SIDE).fold(0, |bits, z| bits | u32::from(test(y, z)) << z);
        Self { layers: array::from_fn(layer), columns: u32::MAX, halo: Halo::Whole }
    }

    /// Returns the numbers of those cells that lie in the rows, in order.
    #[inline(always)]
    pub(crate) fn numbers(&self, cells: &Bits) -> impl Iterator<Item = usize> {
        let rows = (0..SIDE).flat_map(|y| ones(self.layers[y]).map(move |z| y * SIDE + z));
        rows.flat_map(|row| ones(cells.0[row]).map(move |x| row * SIDE + x))
    }
}

/// Returns the place of each bit that is set, from the lowest.
#[inline(always)]
pub(crate) fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
