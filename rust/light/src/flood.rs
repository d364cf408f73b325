//! Spreading one channel of light through the window, a level at a time.
//!
//! The cells of level `n` or more are those of `n + 1` or more, and their open neighbours. So a step is
//! a few ORs for each row. It visits only groups of rows that lie beside the last step's new cells, that
//! still have dark ones, and from which light can still reach the chunk.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u64x8};

use crate::MAX_LEVEL;
use crate::field::{FIRST_GROUP, FIRST_LAYER, Planes};
use crate::window::{WINDOW, WindowBits, WindowCells, within_reach};

/// The rows that are worked on at once.
pub const GROUP: usize = 8;
const GROUPS_IN_LAYER: usize = WINDOW / GROUP;
const GROUPS: usize = WINDOW * GROUPS_IN_LAYER;

/// The state of a flood.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Flood {
    /// The cells that light can enter.
    pub open: WindowBits,
    /// The cells that have any light so far.
    pub lit: WindowBits,
    /// The cells that a step adds to each group in its list.
    fresh: [[u64; GROUP]; GROUPS],
    /// The groups that a step visits, numbered across layers.
    list: [u16; GROUPS + GROUPS_IN_LAYER],
    /// For each layer, a bit for each row that the last step changed.
    changed: [u64; WINDOW],
    /// For each layer, a bit for each row that may still have open cells with no light.
    unfinished: [u64; WINDOW],
}

impl Flood {
    /// Starts from the cells in [`Self::lit`], which get the greatest level.
    #[inline(always)]
    pub fn start_from_lit<S: Simd>(&mut self, simd: S, planes: &mut Planes) {
        for y in 0..WINDOW {
            let mut changed = 0;
            let mut unfinished = 0;
            for first in (0..WINDOW).step_by(GROUP) {
                let lit = load(simd, &self.lit.0[y], first);
                let open = load(simd, &self.open.0[y], first);
                changed |= lit.simd_ne(0).to_bitmask() << first;
                unfinished |= lit.simd_ne(open).to_bitmask() << first;
            }
            self.changed[y] = changed;
            self.unfinished[y] = unfinished;
        }
        planes.fill_brightest(&self.lit);
    }

    /// Starts with no light.
    #[inline(always)]
    pub fn start_dark(&mut self, planes: &mut Planes) {
        self.lit.0.as_flattened_mut().fill(0);
        self.changed.fill(0);
        self.unfinished.fill(u64::MAX);
        planes.clear();
    }

    /// Gives a level to some cells, unless they have light already. Levels must come in falling order.
    #[inline(always)]
    pub fn light(
        &mut self,
        WindowCells { y, z, cells }: WindowCells,
        level: u8,
        planes: &mut Planes,
    ) {
        let [y, z] = [y, z].map(usize::from);
        let fresh = cells & !self.lit.0[y][z];
        self.lit.0[y][z] |= fresh;
        self.changed[y] |= 1 << z;
        planes.add_row(y, z, fresh, level);
    }

    /// Keeps light out of some cells, until they are [opened](Self::open).
    #[inline(always)]
    pub fn close(&mut self, WindowCells { y, z, cells }: WindowCells) {
        self.open.0[usize::from(y)][usize::from(z)] &= !cells;
    }

    /// Lets the next step light some cells from any neighbour that is lit already.
    #[inline(always)]
    pub fn open(&mut self, WindowCells { y, z, cells }: WindowCells) {
        let y = usize::from(y);
        self.open.0[y][usize::from(z)] |= cells;
        self.changed[y] |= 1 << z;
        self.unfinished[y] |= 1 << z;
    }

    /// Gives a level to the dark open cells that lie beside lit ones.
    #[inline(always)]
    pub fn spread<S: Simd>(&mut self, simd: S, level: u8, planes: &mut Planes) {
        debug_assert!(level < MAX_LEVEL);
        let reach = within_reach(level - 1);
        let count = self.list_groups(reach);
        self.changed.fill(0);
        let list = &self.list[..count];
        let lit = self.lit.0.as_flattened_mut();
        let open = self.open.0.as_flattened();
        // A row at the window's edge has a row of another layer for a neighbour. Both are out of reach.
        for (&group, fresh) in list.iter().zip(&mut self.fresh) {
            let first = usize::from(group) * GROUP;
            let around = &lit[first - WINDOW..first + WINDOW + GROUP];
            let own = load(simd, around, WINDOW);
            let beside = own << 1
                | own >> 1
                | load(simd, around, WINDOW - 1)
                | load(simd, around, WINDOW + 1)
                | load(simd, around, 0)
                | load(simd, around, 2 * WINDOW);
            (beside & load(simd, open, first) & !own & reach).store_array(fresh);
        }
        let changed: &mut [u8] = bytemuck::cast_slice_mut(&mut self.changed);
        let unfinished: &mut [u8] = bytemuck::cast_slice_mut(&mut self.unfinished);
        for (&group, fresh) in list.iter().zip(&self.fresh) {
            let group = usize::from(group) % GROUPS;
            let first = group * GROUP;
            let fresh = u64x8::load_array_ref(simd, fresh);
            let now_lit = load(simd, lit, first) | fresh;
            now_lit.store_slice(&mut lit[first..first + GROUP]);
            changed[group] = fresh.simd_ne(0).to_bitmask() as u8;
            unfinished[group] =
                (load(simd, open, first) & !now_lit & reach).simd_ne(0).to_bitmask() as u8;
            let layer = (group / GROUPS_IN_LAYER).wrapping_sub(FIRST_LAYER);
            planes.add_group(
                layer,
                (group % GROUPS_IN_LAYER).wrapping_sub(FIRST_GROUP),
                fresh,
                level,
            );
        }
    }

    /// Lists the groups that may change within some coordinates of the window, and returns how many there are.
    #[inline(always)]
    fn list_groups(&mut self, reach: u64) -> usize {
        let mut count = 0;
        for y in reach.trailing_zeros() as usize..WINDOW - reach.leading_zeros() as usize {
            let own = self.changed[y];
            let beside = own | own << 1 | own >> 1 | self.changed[y - 1] | self.changed[y + 1];
            let rows = beside & self.unfinished[y] & reach;
            if rows == 0 {
                continue;
            }
            for (group, rows) in rows.to_le_bytes().into_iter().enumerate() {
                self.list[count] = (y * GROUPS_IN_LAYER + group) as u16;
                count += usize::from(rows != 0);
            }
        }
        count
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[u64], first: usize) -> u64x8<S> {
    u64x8::from_slice(simd, &rows[first..first + GROUP])
}
