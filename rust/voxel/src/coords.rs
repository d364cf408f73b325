//! Cell and chunk coordinates. Division floors throughout, so negative space is like any other.

use glam::{DVec3, IVec3};

/// Cells along a chunk's side.
pub const CHUNK: i32 = 32;
/// Cells along a chunk's side, as an index: [`CHUNK`] as a `usize`.
pub const SIDE: usize = CHUNK as usize;
/// Rows in a chunk. A row runs along x.
pub const ROWS: usize = SIDE * SIDE;
/// No world has cells further than this from the origin in x or z.
pub const HORIZONTAL_LIMIT: i32 = 1 << 28;
/// No world has cells further than this from the origin in y.
pub const VERTICAL_LIMIT: i32 = 1 << 15;

/// Coordinates are clamped to this: outside every world, yet safe to add to and subtract.
const FAR: i32 = 1 << 29;

/// Returns the coordinate of the chunk that holds a cell.
#[inline]
pub fn chunk_of(cell: IVec3) -> IVec3 {
    cell >> CHUNK.ilog2()
}

/// Returns the cell that holds a point, which is measured in cells.
#[inline]
pub fn cell_at(point: DVec3) -> IVec3 {
    // Without SSE 4.1, `floor` is a library call.
    let truncated = point.as_ivec3();
    truncated.saturating_sub(IVec3::from(truncated.as_dvec3().cmpgt(point)))
}

/// Returns a row's number in its chunk: z runs faster than y.
#[inline(always)]
pub const fn row_index(y: usize, z: usize) -> usize {
    y * SIDE + z
}

/// Returns the number of a cell's row in its chunk, and the cell's x in that row.
#[inline]
pub fn place_in_chunk(cell: IVec3) -> (usize, usize) {
    let local = (cell & (CHUNK - 1)).as_usizevec3();
    (row_index(local.y, local.z), local.x)
}

/// Returns a cell's number within its chunk: x runs fastest, then z, then y.
#[inline]
pub fn index_in_chunk(cell: IVec3) -> usize {
    let (row, x) = place_in_chunk(cell);
    row * SIDE + x
}

/// Returns the cell with a number, measured from its chunk's corner.
#[inline]
pub fn cell_in_chunk(index: usize) -> IVec3 {
    IVec3::from([index % SIDE, index / ROWS, index / SIDE % SIDE].map(|it| it as i32))
}

/// A box of cells, or of chunks, with an exclusive upper bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellBox {
    /// The first cell.
    pub min: IVec3,
    /// One past the last cell, on each axis.
    pub max: IVec3,
}

impl CellBox {
    /// The box with no cells.
    pub const EMPTY: Self = Self { min: IVec3::ZERO, max: IVec3::ZERO };

    /// Returns the cells from `min` up to `max`, less any that are far outside every world.
    #[inline]
    pub fn new(min: IVec3, max: IVec3) -> Self {
        let near = |cell: IVec3| cell.clamp(IVec3::splat(-FAR), IVec3::splat(FAR));
        Self { min: near(min), max: near(max).max(near(min)) }
    }

    /// Returns the box of `size` cells that starts at `from`.
    #[inline]
    pub fn sized(from: IVec3, size: IVec3) -> Self {
        Self::new(from, from.saturating_add(size))
    }

    /// Returns the cells of one chunk.
    #[inline]
    pub fn of_chunk(chunk: IVec3) -> Self {
        Self::sized(chunk * CHUNK, IVec3::splat(CHUNK))
    }

    /// Returns the cells that a box of points overlaps. A flat box overlaps one layer of cells.
    pub fn covering(low: DVec3, high: DVec3) -> Self {
        let min = cell_at(low);
        Self::new(
            min,
            IVec3::ZERO.saturating_sub(cell_at(-high)).max(min.saturating_add(IVec3::ONE)),
        )
    }

    /// Returns the cells of a world between two heights.
    pub fn world(min_height: i32, max_height: i32) -> Self {
        Self::new(
            IVec3::new(-HORIZONTAL_LIMIT, min_height, -HORIZONTAL_LIMIT),
            IVec3::new(HORIZONTAL_LIMIT, max_height, HORIZONTAL_LIMIT),
        )
    }

    /// Returns the number of cells along each side.
    #[inline]
    pub fn size(self) -> IVec3 {
        self.max - self.min
    }

    /// Returns the number of cells in the box, up to `u64::MAX`.
    pub fn volume(self) -> u64 {
        let size = self.size().as_u64vec3();
        (size.x * size.y).saturating_mul(size.z)
    }

    /// Returns whether the box has no cells.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.max.cmple(self.min).any()
    }

    /// Returns whether a cell is in the box.
    #[inline]
    pub fn contains(self, cell: IVec3) -> bool {
        (cell.cmpge(self.min) & cell.cmplt(self.max)).all()
    }

    /// Returns the cells that are in both boxes.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    /// Returns the smallest box that holds both boxes.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (_, true) => self,
            (true, false) => other,
            (false, false) => Self::new(self.min.min(other.min), self.max.max(other.max)),
        }
    }

    /// Returns the cells of a world's box that edits can change: all but its lowest layer.
    pub fn editable(self) -> Self {
        Self::new(self.min + IVec3::Y, self.max)
    }

    /// Returns the box with `cells` more on every side. An empty box stays empty.
    pub fn grown(self, cells: i32) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::new(self.min - cells, self.max + cells)
    }

    /// Returns the box in coordinates relative to a corner.
    #[inline]
    pub fn seen_from(self, corner: IVec3) -> Self {
        Self::new(self.min - corner, self.max - corner)
    }

    /// Returns a bit for each x of the box, which must lie in one chunk and be relative to its corner.
    #[inline]
    pub fn x_bits(self) -> u32 {
        ((1_u64 << self.max.x) - (1 << self.min.x)) as u32
    }

    /// Returns the coordinates of the chunks that hold the box's cells.
    pub fn chunks(self) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::new(chunk_of(self.min), chunk_of(self.max - 1) + 1)
    }

    /// Returns every cell: x fastest, then z, then y.
    pub fn iter(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = if self.is_empty() { Self::EMPTY } else { self };
        (min.y..max.y).flat_map(move |y| {
            (min.z..max.z).flat_map(move |z| (min.x..max.x).map(move |x| IVec3::new(x, y, z)))
        })
    }

    /// Visits every cell in the order of [`Self::iter`]. In a small hot loop this is several times as fast.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(IVec3)) {
        for y in self.min.y..if self.is_empty() { self.min.y } else { self.max.y } {
            for z in self.min.z..self.max.z {
                for x in self.min.x..self.max.x {
                    visit(IVec3::new(x, y, z));
                }
            }
        }
    }

    /// Returns the first cell of every row.
    pub fn rows(self) -> impl Iterator<Item = IVec3> {
        Self::new(self.min, self.max.with_x(self.max.x.min(self.min.x + 1))).iter()
    }

    /// Visits each of [`Self::rows`], as fast as [`Self::each`] does.
    #[inline(always)]
    pub fn each_row(self, visit: impl FnMut(IVec3)) {
        Self::new(self.min, self.max.with_x(self.max.x.min(self.min.x + 1))).each(visit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_coordinates_floor() {
        let cells = [-0.000_001, -0.5, -1.0, -32.0, -32.001].map(|x| cell_at(DVec3::splat(x)));
        assert_eq!(cells.map(|cell| cell.x), [-1, -1, -1, -32, -33]);
        assert_eq!(cells.map(|cell| chunk_of(cell).z), [-1, -1, -1, -1, -2]);
    }

    #[test]
    fn extreme_boxes_do_not_overflow() {
        let all = CellBox::new(IVec3::MIN, IVec3::MAX).grown(2);
        assert_eq!(all.volume(), u64::MAX);
        assert!(CellBox::sized(IVec3::MAX, IVec3::MAX).is_empty());
        let flat = CellBox::new(all.min, all.max.with_x(all.min.x));
        assert_eq!(flat.iter().count() + flat.rows().count(), 0);
    }

    #[test]
    fn a_box_lists_its_cells_with_x_fastest_then_z() {
        let cells: Vec<_> = CellBox::sized(IVec3::NEG_ONE, IVec3::splat(2)).iter().collect();
        let start = [[-1, -1, -1], [0, -1, -1], [-1, -1, 0], [0, -1, 0], [-1, 0, -1]];
        assert_eq!(cells[..5], start.map(IVec3::from));
    }
}
