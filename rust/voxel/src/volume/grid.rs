//! A volume that is a table of depths.

use glam::IVec3;

use crate::{CellBox, RAMP_REACH, index_in};

/// The steps of a depth in one cell.
pub const STEPS: i16 = 128;
/// The depth at which the ramp ends.
pub const RAMP: i16 = RAMP_REACH as i16 * STEPS;
/// The nearest cell of the ramp to a deeper one is about this many cells short of the ramp's end.
const RAMP_SHORTFALL: f32 = 0.55;
/// The deepest point of a thick volume lies between cells, and about this many cells deeper than any.
const PEAK: f64 = 0.45;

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

    /// Gives the cells beyond the ramp depths of their own. Returns the greatest, in cells.
    ///
    /// The depths come from a Euclidean distance transform, one axis at a time. While it runs, a cell beyond the ramp
    /// holds [`RAMP`] plus its squared distance from the ramp, so no depth is more than about 180 cells.
    pub(super) fn deepen(&mut self) -> f64 {
        let size = self.cells.size().as_usizevec3();
        let depths = &mut self.depths;
        depths.iter_mut().filter(|it| **it >= RAMP).for_each(|it| *it = i16::MAX);
        let mut line = Line::default();
        for (stride, count) in [(1, size.x), (size.x, size.z), (size.x * size.z, size.y)] {
            for block in depths.chunks_mut(stride * count) {
                (0..stride).for_each(|first| line.transform(&mut block[first..], stride));
            }
        }
        for depth in depths.iter_mut().filter(|it| **it > RAMP) {
            let beyond = f32::from(*depth - RAMP).sqrt() - RAMP_SHORTFALL;
            *depth = RAMP + (beyond * f32::from(STEPS)) as i16;
        }
        let deepest = depths.iter().copied().fold(0, i16::max);
        f64::from(deepest) / f64::from(STEPS) + if deepest > RAMP { PEAK } else { 0.0 }
    }
}

/// The buffers for one line of the distance transform.
#[derive(Default)]
struct Line {
    /// The parabolas that are lowest somewhere, in order.
    envelope: Vec<Parabola>,
}

/// The squared distance along a line from one cell's nearest point of the ramp.
#[derive(Clone, Copy)]
struct Parabola {
    vertex: f32,
    height: f32,
    /// The place from which it is lower than the one before.
    start: f32,
}

impl Line {
    /// Gives every `stride`th cell the least squared distance by way of any other.
    fn transform(&mut self, cells: &mut [i16], stride: usize) {
        if cells.iter().step_by(stride).all(|&it| it < RAMP) {
            return;
        }
        self.envelope.clear();
        for (at, &depth) in cells.iter().step_by(stride).enumerate() {
            let height = f32::from(depth.max(RAMP) - RAMP);
            let mut new = Parabola { vertex: at as f32, height, start: f32::MIN };
            while let Some(last) = self.envelope.last() {
                let gap = new.vertex - last.vertex;
                new.start = last.vertex + (gap + (new.height - last.height) / gap) / 2.0;
                if new.start > last.start {
                    break;
                }
                self.envelope.pop();
            }
            self.envelope.push(new);
        }
        let mut lowest = &self.envelope[..];
        for (at, depth) in cells.iter_mut().step_by(stride).enumerate().filter(|it| *it.1 > RAMP) {
            while lowest.get(1).is_some_and(|next| next.start <= at as f32) {
                lowest = &lowest[1..];
            }
            let squared = lowest[0].height + (at as f32 - lowest[0].vertex).powi(2);
            *depth = RAMP.saturating_add(squared as i16);
        }
    }
}
