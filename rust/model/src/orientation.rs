//! The 48 ways to turn and mirror a grid.

use glam::{I64Vec3, IVec3};
use quarry_voxel::CellBox;

use crate::Cells;

/// A rotation or reflection of a grid: each axis of the result is an axis of the original, or its
/// opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orientation {
    pub(crate) axes: [usize; 3],
    pub(crate) signs: IVec3,
}

impl Orientation {
    /// The orientation that changes nothing.
    pub const SAME: Self = Self { axes: [0, 1, 2], signs: IVec3::ONE };

    /// Returns `turns` quarter turns about an axis, anticlockwise as seen from its positive end.
    pub fn about(axis: usize, turns: usize) -> Self {
        let mut quarter = Self::SAME;
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        quarter.axes.swap(next, last);
        quarter.signs[next] = -1;
        (0..turns).fold(Self::SAME, |turned, _| quarter.after(turned))
    }

    /// Returns GridMap's orientation of an index from 0 to 23: one of six tilts, and then some
    /// turns about z.
    pub fn of_grid_map(index: usize) -> Self {
        let (about_y, about_x) = [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 2)][index / 4];
        Self::about(2, index % 4).after(Self::about(0, about_x)).after(Self::about(1, about_y))
    }

    /// Decodes MagicaVoxel's rotation byte: two bits for each of the first two axes, and then a
    /// sign for each of the three.
    pub(crate) fn of_vox(byte: u8) -> Option<Self> {
        let [first, second] = [byte & 3, byte >> 2 & 3].map(usize::from);
        let signs = IVec3::from([4, 5, 6].map(|bit| if byte >> bit & 1 == 1 { -1 } else { 1 }));
        let is_valid = first != second && first.max(second) < 3;
        is_valid.then(|| Self { axes: [first, second, 3 - first - second], signs })
    }

    /// Applies the orientation to a vector.
    #[inline]
    pub fn apply(self, vector: IVec3) -> IVec3 {
        IVec3::from(self.axes.map(|axis| vector[axis])) * self.signs
    }

    pub(crate) fn apply_wide(self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from(self.axes.map(|axis| vector[axis])) * self.signs.as_i64vec3()
    }

    /// Returns the orientation that applies `other`, and then this one.
    pub(crate) fn after(self, other: Self) -> Self {
        Self { axes: self.axes.map(|axis| other.axes[axis]), signs: self.apply(other.signs) }
    }

    fn inverse(self) -> Self {
        let mut inverse = Self::SAME;
        for (to, from) in self.axes.into_iter().enumerate() {
            inverse.axes[from] = to;
            inverse.signs[from] = self.signs[to];
        }
        inverse
    }
}

/// A view of a model's cells, reoriented and moved so that their box starts at a given cell.
pub struct OrientedCells<'a> {
    cells: &'a Cells,
    back: Orientation,
    /// Where the model's cell (0, 0, 0) lands.
    origin: IVec3,
    /// The box of the reoriented cells.
    pub bounds: CellBox,
}

impl<'a> OrientedCells<'a> {
    /// Creates a view whose box starts at `from`.
    pub fn new(cells: &'a Cells, orientation: Orientation, from: IVec3) -> Self {
        let size = orientation.apply(cells.size());
        let origin = from.saturating_sub((size + 1).min(IVec3::ZERO));
        Self {
            cells,
            back: orientation.inverse(),
            origin,
            bounds: CellBox::sized(from, size.abs()),
        }
    }

    /// Returns the palette index at a cell of [`Self::bounds`].
    pub fn get(&self, cell: IVec3) -> u8 {
        self.cells.get(self.back.apply(cell - self.origin))
    }
}
