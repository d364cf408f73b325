//! One byte for each cell of a chunk, stored by rows.
//!
//! Most rows of terrain repeat one value. Those cost only their entry in an index, and yet any row
//! is read in one step, with nothing to decode.

use std::hint::select_unpredictable;
use std::mem;
use std::sync::Arc;

use crate::{ROWS, SIDE};

/// The bytes of 32 cells along x.
pub type Row = [u8; SIDE];

/// Index entries below this name a row of that one value; the rest name a stored row.
pub const FIRST_STORED: u16 = 256;

pub static PLAIN_ROWS: [Row; 256] = {
    let mut rows = [[0; SIDE]; 256];
    let mut value = 0;
    while value < rows.len() {
        rows[value] = [value as u8; SIDE];
        value += 1;
    }
    rows
};

/// One byte for each cell of a chunk. A clone shares its rows until either is written.
#[derive(Clone, Debug)]
pub enum Plane {
    Uniform(u8),
    Mixed(Arc<Rows>),
}

#[derive(Clone, Debug)]
pub struct Rows {
    pub index: [u16; ROWS],
    pub stored: Vec<Row>,
}

impl Rows {
    #[inline(always)]
    fn with_room(index: [u16; ROWS], rows: &[Row]) -> Arc<Self> {
        // One size for all, so that the allocator hands the same warm block out again.
        let mut stored = Vec::with_capacity(ROWS + 1);
        stored.extend_from_slice(rows);
        Arc::new(Self { index, stored })
    }

    /// Returns whether four rows from this one on are stored as zero.
    #[inline(always)]
    pub fn are_zero(&self, at: usize) -> bool {
        self.index[at..at + 4] == [0; 4]
    }

    #[inline(always)]
    pub fn row(&self, at: usize) -> &Row {
        let entry = self.index[at];
        let (rows, entry) = select_unpredictable(
            entry < FIRST_STORED,
            (&PLAIN_ROWS[..], entry),
            (&self.stored[..], entry.wrapping_sub(FIRST_STORED)),
        );
        &rows[usize::from(entry)]
    }

    /// Replaces one row. Which rows a shape changes is too irregular to predict, so this has no branch:
    /// it pushes a row in any case, and removes it again if that was not needed.
    #[inline(always)]
    pub fn set_row(&mut self, at: usize, bytes: Row) {
        let (entry, end) = (self.index[at], self.stored.len());
        let is_plain = entry < FIRST_STORED;
        let is_new = is_plain & (bytes != [entry as u8; SIDE]);
        self.stored.push(bytes);
        self.stored[select_unpredictable(is_plain, end, entry.wrapping_sub(FIRST_STORED).into())] =
            bytes;
        self.stored.truncate(end + usize::from(is_new));
        self.index[at] = select_unpredictable(is_new, FIRST_STORED + end as u16, entry);
    }
}

impl Plane {
    #[inline(always)]
    pub fn row(&self, at: usize) -> &Row {
        match self {
            Self::Uniform(value) => &PLAIN_ROWS[usize::from(*value)],
            Self::Mixed(rows) => rows.row(at),
        }
    }

    /// Replaces one row. Writing a row as it was leaves the plane shared.
    #[inline(always)]
    pub fn set_row(&mut self, at: usize, bytes: Row) {
        if *self.row(at) != bytes {
            if let Self::Uniform(value) = *self {
                *self =
                    Self::Mixed(Arc::new(Rows { index: [value.into(); ROWS], stored: Vec::new() }));
            }
            self.own_rows().set_row(at, bytes);
        }
    }

    /// Returns true only if a row is all zero. It reads just the index.
    #[inline(always)]
    pub fn is_zero(&self, at: usize) -> bool {
        match self {
            Self::Uniform(value) => *value == 0,
            Self::Mixed(rows) => rows.index[at] == 0,
        }
    }

    /// Replaces some rows, given with their numbers. If none differs, the plane stays shared.
    pub fn set_rows<'a>(&mut self, mut new_rows: impl Iterator<Item = (usize, &'a Row)>) {
        let Some((at, first)) = new_rows.find(|&(at, row)| self.row(at) != row) else { return };
        if let Self::Mixed(rows) = self
            && Arc::strong_count(rows) > 1
        {
            // An exact copy would have to be copied again, to make room for the first row.
            let mut stored = Vec::with_capacity(2 * rows.stored.len());
            stored.extend_from_slice(&rows.stored);
            *rows = Arc::new(Rows { index: rows.index, stored });
        }
        self.set_row(at, *first);
        let rows = self.own_rows();
        for (at, row) in new_rows {
            if rows.row(at) != row {
                rows.set_row(at, *row);
            }
        }
    }

    /// Replaces some rows, given in order with their numbers, and packs the plane as tightly as it can be.
    pub fn repack<'a>(
        &mut self,
        new_rows: impl Iterator<Item = (usize, &'a Row)> + Clone,
        builder: &mut PlaneBuilder,
    ) {
        if let Self::Uniform(value) = *self
            && new_rows.clone().all(|(_, row)| *row == [value; SIDE])
        {
            return;
        }
        let mut next = 0;
        for (at, row) in new_rows {
            (next..at).for_each(|kept| builder.add(kept, *self.row(kept)));
            builder.add(at, *row);
            next = at + 1;
        }
        (next..ROWS).for_each(|kept| builder.add(kept, *self.row(kept)));
        *self = builder.finish_with(|index, rows| Arc::new(Rows { index, stored: rows.to_vec() }));
    }

    /// Returns the plane's rows for writing, with capacity for all of them until [`Self::shrink`].
    pub fn rows_mut(&mut self) -> &mut Rows {
        if !matches!(self, Self::Mixed(rows) if Arc::strong_count(rows) == 1) {
            self.unshare();
        }
        self.own_rows()
    }

    fn own_rows(&mut self) -> &mut Rows {
        match self {
            Self::Mixed(rows) => Arc::make_mut(rows),
            Self::Uniform(_) => unreachable!("it was just made mixed"),
        }
    }

    /// Gives the plane its own copy of the rows, with capacity to grow.
    fn unshare(&mut self) {
        let (index, old) = match self {
            Self::Uniform(value) => ([u16::from(*value); ROWS], &[][..]),
            Self::Mixed(rows) => (rows.index, &rows.stored[..]),
        };
        *self = Self::Mixed(Rows::with_room(index, old));
    }

    /// Returns whether some rows all have the same one value.
    #[inline(always)]
    pub fn are_alike<const N: usize>(&self, at: [usize; N]) -> bool {
        let Self::Mixed(rows) = self else { return true };
        at.iter().fold(true, |alike, &other| alike & (rows.index[other] == rows.index[at[0]]))
    }

    /// Frees the capacity that was kept for more rows.
    pub fn shrink(&mut self) {
        if let Self::Mixed(rows) = self
            && let Some(rows) = Arc::get_mut(rows)
        {
            // Shrinking in place would leave a hole behind each plane, too small for the next.
            if rows.stored.capacity() > rows.stored.len() {
                rows.stored = rows.stored.clone();
            }
            if rows.stored.is_empty() && rows.index == [rows.index[0]; ROWS] {
                *self = Self::Uniform(rows.index[0] as u8);
            }
        }
    }

    #[inline]
    pub fn uniform(&self) -> Option<u8> {
        match self {
            Self::Uniform(value) => Some(*value),
            Self::Mixed(_) => None,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Mixed(rows) => size_of::<Rows>() + rows.stored.capacity() * SIDE,
        }
    }
}

/// Builds a plane a row at a time, as compactly as it can. Each row is added at most once, in any
/// order, and rows that are not added are zero.
pub struct PlaneBuilder {
    index: [u16; ROWS],
    stored: [Row; ROWS],
    count: usize,
}

impl PlaneBuilder {
    #[inline(always)]
    pub const fn new() -> Self {
        Self { index: [0; ROWS], stored: [[0; SIDE]; ROWS], count: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, at: usize, bytes: Row) {
        let plain = bytes == [bytes[0]; SIDE];
        self.index[at] =
            select_unpredictable(plain, bytes[0].into(), FIRST_STORED + self.count as u16);
        self.stored[self.count % ROWS] = bytes;
        self.count += usize::from(!plain);
    }

    #[inline(always)]
    pub fn add_plain(&mut self, at: usize, value: u8) {
        self.index[at] = value.into();
    }

    /// Returns the plane, and resets the builder.
    #[inline(always)]
    pub fn finish(&mut self) -> Plane {
        self.finish_with(Rows::with_room)
    }

    #[inline(always)]
    fn finish_with(&mut self, store: impl FnOnce([u16; ROWS], &[Row]) -> Arc<Rows>) -> Plane {
        let (index, count) = (mem::replace(&mut self.index, [0; ROWS]), mem::take(&mut self.count));
        if count == 0 && index == [index[0]; ROWS] {
            return Plane::Uniform(index[0] as u8);
        }
        Plane::Mixed(store(index, &self.stored[..count]))
    }
}
