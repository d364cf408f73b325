//! Which cells read a cell that has changed.

use glam::IVec3;
use quarry_voxel::{Bits, CHUNK, Liquid, SIDE, SIDES, chunk_of, place_in_chunk, row_index};

use crate::side::{DOWN, LEVEL};
use crate::{LiquidGrid, rules};

/// Gathers the cells that changes in one chunk wake, in that chunk and those around it.
pub struct Waker {
    chunk: IVec3,
    /// By chunk: x fastest, then z, then y.
    awake: [Option<Bits>; 27],
}

impl Waker {
    /// Starts with no cell awake.
    pub fn new(chunk: IVec3) -> Self {
        Self { chunk, awake: Default::default() }
    }

    /// Wakes a cell that is measured from the chunk's corner.
    #[inline(always)]
    pub(crate) fn wake(&mut self, cell: IVec3) {
        let chunk = (13 + chunk_of(cell).dot(IVec3::new(1, 9, 3))) as usize;
        self.awake[chunk].get_or_insert_default().insert(cell);
    }

    /// Wakes the cells whose outcome may change when one in a grid gets a new liquid.
    #[inline(always)]
    pub(crate) fn wake_after_flow(&mut self, grid: &LiquidGrid, cell: IVec3, new: Liquid) {
        if new.is_source() {
            let (row, x) = place_in_chunk(cell);
            return self.wake_around(&[(row as u16, 1 << x)]);
        }
        let index = LiquidGrid::index(cell);
        let own = grid.get(index);
        let beside = |side| grid.get(LiquidGrid::beside(index, side));
        self.wake(cell);
        if rules::rests(own, beside(DOWN)) {
            // Liquid feeds only what is lower than itself.
            let level = own.liquid().level().max(new.level());
            let is_fed = |&side: &usize| {
                own.opens_to(side, beside(side)) && beside(side).liquid().level() < level
            };
            LEVEL.into_iter().filter(is_fed).for_each(|side| self.wake(cell + SIDES[side]));
        }
        if new.type_id() != own.liquid().type_id() {
            for side in (0..SIDES.len()).filter(|&side| own.opens_to(side, beside(side))) {
                let next = beside(side).liquid();
                let may_react = new.is_wet() && next.is_wet() && next.type_id() != new.type_id();
                if may_react || side == DOWN {
                    self.wake(cell + SIDES[side]);
                }
            }
        }
    }

    /// Wakes all that reads some changed cells, given as bits with their rows' numbers. A cell reads itself, its six
    /// neighbours, and the cells under those beside it.
    pub fn wake_around(&mut self, rows: &[(u16, u32)]) {
        for &(row, cells) in rows {
            let y = i32::from(row) / CHUNK;
            let z = i32::from(row) % CHUNK;
            let padded = u64::from(cells) << 1;
            for y in [y, y + 1] {
                self.add_row(y, z, padded << 1 | padded | padded >> 1);
                self.add_row(y, z - 1, padded);
                self.add_row(y, z + 1, padded);
            }
            self.add_row(y - 1, z, padded);
        }
    }

    /// Wakes the cells of a row, with a bit for each x from -1.
    #[inline(always)]
    fn add_row(&mut self, y: i32, z: i32, cells: u64) {
        let middle = (13 + 9 * y.div_euclid(CHUNK) + 3 * z.div_euclid(CHUNK)) as usize;
        let row = row_index((y & (CHUNK - 1)) as usize, (z & (CHUNK - 1)) as usize);
        let parts =
            [(cells as u32) << (SIDE - 1), (cells >> 1) as u32, (cells >> (SIDE + 1)) as u32];
        for (awake, part) in
            self.awake[middle - 1..].iter_mut().zip(parts).filter(|(_, part)| *part != 0)
        {
            awake.get_or_insert_default().0[row] |= part;
        }
    }

    /// Returns each chunk that has awake cells, with those.
    pub fn finish(self) -> Vec<(IVec3, Bits)> {
        let at = |index: i32| self.chunk + IVec3::new(index % 3, index / 9, index / 3 % 3) - 1;
        (0..).zip(self.awake).filter_map(|(index, awake)| Some((at(index), awake?))).collect()
    }
}
