//! Which cells read a cell that has changed.

use glam::IVec3;
use quarry_voxel::{Bits, CHUNK, SIDE, row_index};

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

    /// Wakes one of the chunk's cells.
    pub fn keep_awake(&mut self, cell: IVec3) {
        self.awake[13].get_or_insert_default().insert(cell);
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
