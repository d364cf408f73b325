//! A bit set of one chunk's cells, and its decomposition into few boxes.

use glam::{IVec3, UVec3};

use crate::{CHUNK, CellBox, ROWS, SIDE, place_in_chunk, row_index};

/// A set of one chunk's cells: a bit for each cell, in rows along x.
#[derive(Clone)]
pub struct Bits(pub Box<[u32; ROWS]>);

impl Default for Bits {
    fn default() -> Self {
        Self(Box::new([0; ROWS]))
    }
}

impl Bits {
    /// Returns whether the set has a cell. Only the position within a chunk counts, so a world cell will do.
    #[inline]
    pub fn contains(&self, cell: IVec3) -> bool {
        self.0[place_in_chunk(cell).0] >> (cell.x & (CHUNK - 1)) & 1 == 1
    }

    /// Adds a cell to the set.
    #[inline]
    pub fn insert(&mut self, cell: IVec3) {
        self.0[place_in_chunk(cell).0] |= 1 << (cell.x & (CHUNK - 1));
    }

    /// Adds every cell of another set.
    pub fn add(&mut self, others: &Self) {
        self.0.iter_mut().zip(others.0.iter()).for_each(|(own, other)| *own |= other);
    }

    /// Returns each run of cells along x as a box, given the chunk's first cell.
    pub fn runs(&self, corner: IVec3) -> impl Iterator<Item = CellBox> {
        self.0.iter().enumerate().filter(|(_, row)| **row != 0).flat_map(move |(at, &row)| {
            let first = corner + IVec3::new(0, (at / SIDE) as i32, (at % SIDE) as i32);
            let end = move |x| first + IVec3::new(x, 1, 1);
            runs(row).map(move |(from, to)| CellBox { min: first + IVec3::X * from, max: end(to) })
        })
    }

    /// Returns the box around the set's cells, given the chunk's first cell.
    pub fn bounds(&self, corner: IVec3) -> CellBox {
        let mut bounds = BitBounds::default();
        self.0.iter().enumerate().for_each(|(row, &cells)| bounds.add(row, cells));
        bounds.to_box(corner)
    }

    /// Splits the set greedily into boxes that are as wide, then as deep and then as tall as they can be.
    pub fn into_boxes(self, corner: IVec3) -> Vec<CellBox> {
        let mut rows = self.0;
        let mut boxes = Vec::new();
        for (y, z) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |z| (y, z))) {
            for (start, end) in runs(rows[row_index(y, z)]) {
                let run = u32::MAX >> (CHUNK - (end - start)) << start;
                let has = |y, z| rows[row_index(y, z)] & run == run;
                let depth = (z..SIDE).take_while(|&z| has(y, z)).count();
                let height = (y..SIDE).take_while(|&y| (z..z + depth).all(|z| has(y, z))).count();
                for y in y..y + height {
                    rows[row_index(y, z)..][..depth].iter_mut().for_each(|row| *row &= !run);
                }
                let min = corner + IVec3::new(start, y as i32, z as i32);
                boxes.push(CellBox::sized(
                    min,
                    IVec3::new(end - start, height as i32, depth as i32),
                ));
            }
        }
        boxes
    }
}

/// Finds the box around some of a chunk's cells, as a bit for each x, y and z that has one.
#[derive(Clone, Copy, Default)]
pub struct BitBounds(UVec3);

impl BitBounds {
    /// Adds the cells of a row whose bits are set.
    #[inline(always)]
    pub fn add(&mut self, row: usize, cells: u32) {
        let any = u32::from(cells != 0);
        self.0 |= UVec3::new(cells, any << (row / SIDE), any << (row % SIDE));
    }

    /// Returns the box, given the chunk's first cell.
    pub fn to_box(self, corner: IVec3) -> CellBox {
        if self.0.x == 0 {
            return CellBox::EMPTY;
        }
        let min = self.0.map(u32::trailing_zeros).as_ivec3();
        let max = CHUNK - self.0.map(u32::leading_zeros).as_ivec3();
        CellBox { min: corner + min, max: corner + max }
    }
}

/// Returns the runs of set bits in a row: the first bit of each, and one past its last.
fn runs(mut row: u32) -> impl Iterator<Item = (i32, i32)> {
    std::iter::from_fn(move || {
        let start = (row != 0).then(|| row.trailing_zeros())?;
        let end = start + (row >> start).trailing_ones();
        row &= u32::MAX.unbounded_shl(end);
        Some((start as i32, end as i32))
    })
}

/// Joins the boxes that meet end to end, along each of some axes in turn.
pub fn join_boxes(boxes: &mut Vec<CellBox>, axes: impl IntoIterator<Item = usize>) {
    for axis in axes {
        let cross_section = |it: &CellBox| {
            [1, 2].map(|step| (it.min[(axis + step) % 3], it.max[(axis + step) % 3]))
        };
        boxes.sort_unstable_by_key(|it| (cross_section(it), it.min[axis]));
        boxes.dedup_by(|next, kept| {
            let meets =
                next.min[axis] == kept.max[axis] && cross_section(next) == cross_section(kept);
            if meets {
                kept.max = next.max;
            }
            meets
        });
    }
}
