//! A volume that is a table of depths.

use glam::IVec3;

use crate::{CellBox, RAMP_REACH, index_in};

/// The steps of a depth in one cell.
pub const STEPS: i16 = 128;
/// The depth at which the ramp ends.
pub const RAMP: i16 = RAMP_REACH as i16 * STEPS;

/// How deep in a volume each cell of a box is. Beyond the box, all is outside.
pub struct DepthGrid {
    cells: CellBox,
    depths: Vec<i16>,
}

impl DepthGrid {
    /// Takes depths as [`Self::depths`] gives them, if there is one for each cell.
    pub fn new(cells: CellBox, depths: Vec<i16>) -> Option<Self> {
        (cells.volume() == depths.len() as u64).then_some(Self { cells, depths })
    }

    /// Returns the box, which includes the ramp.
    pub fn cells(&self) -> CellBox {
        self.cells
    }

    /// Returns the depths in 1/128 of a cell, in the order of [`index_in`]. They are negative outside.
    pub fn depths(&self) -> &[i16] {
        &self.depths
    }

    /// Returns the depths of eight cells along x, in cells.
    #[inline(always)]
    pub(super) fn run(&self, first: IVec3) -> [f64; 8] {
        let depth = |cell| self.depths[index_in(self.cells.min, self.cells.size(), cell)];
        let mut run = [-RAMP; 8];
        if self.cells.contains(first) && first.x + 8 <= self.cells.max.x {
            run.copy_from_slice(
                &self.depths[index_in(self.cells.min, self.cells.size(), first)..][..8],
            );
        } else {
            let cells = (0..).map(|x| first + IVec3::X * x).zip(&mut run);
            cells
                .filter(|(cell, _)| self.cells.contains(*cell))
                .for_each(|(cell, it)| *it = depth(cell));
        }
        run.map(|it| f64::from(it) / f64::from(STEPS))
    }

    /// Gives the cells beyond the ramp depths of their own, by steps along the axes. Returns the greatest, in cells.
    pub(super) fn deepen(&mut self) -> f64 {
        let size = self.cells.size().as_usizevec3();
        let depths = &mut self.depths;
        depths.iter_mut().filter(|it| **it >= RAMP).for_each(|it| *it = i16::MAX);
        for stride in [1, size.x, size.x * size.z] {
            // The box's sides are outside, so no step that wraps around it comes from the inside.
            let pairs = (stride..depths.len()).map(|at| (at, at - stride));
            for (at, from) in pairs.clone().chain(pairs.rev().map(|(at, from)| (from, at))) {
                if depths[at] > RAMP {
                    depths[at] = depths[at].min(depths[from].saturating_add(STEPS).max(RAMP));
                }
            }
        }
        f64::from(depths.iter().copied().fold(0, i16::max)) / f64::from(STEPS)
    }
}
