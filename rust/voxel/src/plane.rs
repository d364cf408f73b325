//! One byte for each cell of a chunk, stored by rows.
//!
//! Most rows of terrain repeat one value. Those cost only their entry in an index, and yet any row
//! is read in one step, with nothing to decode.

use std::hint::select_unpredictable;

use crate::{ROWS, SIDE};

/// The bytes of 32 cells along x.
pub type Row = [u8; SIDE];

/// Index entries below this name a row of that one value; the rest name a stored row.
const FIRST_STORED: u16 = 256;

static PLAIN_ROWS: [Row; 256] = {
    let mut rows = [[0; SIDE]; 256];
    let mut value = 0;
    while value < rows.len() {
        rows[value] = [value as u8; SIDE];
        value += 1;
    }
    rows
};

#[derive(Clone, Debug)]
pub enum Plane {
    Uniform(u8),
    Mixed { index: Box<[u16; ROWS]>, stored: Vec<Row> },
}

impl Plane {
    /// Stores the rows that `row` gives, as compactly as it can.
    #[inline(always)]
    pub fn pack(row: impl Fn(usize) -> Row) -> Self {
        let mut index = [0; ROWS];
        let mut varied = [0; ROWS];
        let mut count = 0;
        for (at, entry) in index.iter_mut().enumerate() {
            let bytes = row(at);
            let plain = bytes == [bytes[0]; SIDE];
            *entry = select_unpredictable(plain, bytes[0].into(), FIRST_STORED + count as u16);
            varied[count % ROWS] = at as u16;
            count += usize::from(!plain);
        }
        if count == 0 && index == [index[0]; ROWS] {
            return Self::Uniform(index[0] as u8);
        }
        let mut stored = Vec::with_capacity(count);
        for &at in &varied[..count] {
            stored.push(row(at.into()));
        }
        let index = Box::new(index);
        Self::Mixed { index, stored }
    }

    #[inline(always)]
    pub fn row(&self, at: usize) -> &Row {
        match self {
            Self::Uniform(value) => &PLAIN_ROWS[usize::from(*value)],
            Self::Mixed { index, stored } => {
                let (rows, entry) = select_unpredictable(
                    index[at] < FIRST_STORED,
                    (&PLAIN_ROWS[..], index[at]),
                    (&stored[..], index[at].wrapping_sub(FIRST_STORED)),
                );
                &rows[usize::from(entry)]
            }
        }
    }

    pub fn set_row(&mut self, at: usize, bytes: Row) {
        if *self.row(at) == bytes {
            return;
        }
        if let Self::Uniform(value) = *self {
            *self = Self::Mixed { index: Box::new([value.into(); ROWS]), stored: Vec::new() };
        }
        if let Self::Mixed { index, stored } = self {
            if let Some(own) = index[at].checked_sub(FIRST_STORED) {
                stored[usize::from(own)] = bytes;
            } else {
                index[at] = FIRST_STORED + stored.len() as u16;
                stored.push(bytes);
            }
        }
    }

    #[inline]
    pub fn uniform(&self) -> Option<u8> {
        match self {
            Self::Uniform(value) => Some(*value),
            Self::Mixed { .. } => None,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Mixed { index, stored } => size_of_val(&**index) + stored.capacity() * SIDE,
        }
    }
}
