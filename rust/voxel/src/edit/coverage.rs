//! How much of each cell a shape covers, a row at a time. It is all that a stroke knows of a shape.
//!
//! Coverage is the density that filling the shape would give an empty cell: 0 beyond the ramp, 255
//! deep inside, and solid exactly where the cell's centre is in the shape. Depth changes no faster
//! than distance does, so one sample shows most bricks of 8 x 4 x 4 cells to be all 0 or all 255.
//! Only the bricks near the surface are evaluated, eight cells at a time.

use fearless_simd::{f64x8, prelude::*, u8x32};
use glam::IVec3;

use super::lanes::{mask, to_densities};
use super::patch::Target;
use crate::shape::Overlap;
use crate::{CellBox, RAMP_REACH, SIDE, Shape};

const BRICK: IVec3 = IVec3::new(8, 4, 4);
const BRICKS_IN_ROW: usize = SIDE / BRICK.x as usize;
const BRICKS_ACROSS: usize = SIDE / BRICK.y as usize;

/// A depth that has the highest density that is not solid.
const JUST_OUTSIDE: f64 = -1.0 / 1024.0;

/// Anything that knows how deep in it each cell lies.
pub trait DepthField {
    /// Returns a function that classifies a box of cells of one size, given its first cell.
    fn classifier(&self, size: IVec3) -> impl Fn(IVec3) -> Overlap;

    /// Returns how many cells inside the centres of eight cells along x are; negative outside.
    fn depths<S: Simd>(&self, simd: S, first: IVec3) -> f64x8<S>;
}

impl DepthField for Shape {
    #[inline]
    fn classifier(&self, size: IVec3) -> impl Fn(IVec3) -> Overlap {
        let probe = self.probe(size);
        move |first| probe.overlap(first)
    }

    #[inline(always)]
    fn depths<S: Simd>(&self, simd: S, first: IVec3) -> f64x8<S> {
        Shape::depths(self, simd, first)
    }
}

/// A shape's coverage of the cells of one target.
pub struct Coverage<'a, F = Shape> {
    shape: &'a F,
    target: Target<'a>,
    /// Indexed by y, z and x. Bricks that miss the target count as outside.
    bricks: [[[Overlap; BRICKS_IN_ROW]; BRICKS_ACROSS]; BRICKS_ACROSS],
}

impl<'a, F: DepthField> Coverage<'a, F> {
    pub fn new(shape: &'a F, target: Target<'a>) -> Self {
        let mut bricks = [[[Overlap::Outside; BRICKS_IN_ROW]; BRICKS_ACROSS]; BRICKS_ACROSS];
        let classify = shape.classifier(BRICK);
        let CellBox { min, max } = target.local;
        CellBox::new(min / BRICK, (max - 1) / BRICK + 1).each(|brick| {
            let at = brick.as_usizevec3();
            bricks[at.y][at.z][at.x] = classify(target.origin + brick * BRICK);
        });
        Self { shape, target, bricks }
    }

    #[inline(always)]
    fn bricks(&self, row: usize) -> [Overlap; BRICKS_IN_ROW] {
        self.bricks[row / SIDE / BRICK.y as usize][row % SIDE / BRICK.z as usize]
    }

    /// Returns true only if the coverage of a whole row is 0.
    #[inline(always)]
    pub fn misses(&self, row: usize) -> bool {
        self.bricks(row) == [Overlap::Outside; BRICKS_IN_ROW]
    }

    /// Returns the coverage of a row, with 0 for the cells outside the target.
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> u8x32<S> {
        let bricks = self.bricks(row);
        let coverage = if bricks == [Overlap::Inside; BRICKS_IN_ROW] {
            u8x32::splat(simd, u8::MAX)
        } else {
            let deep = f64x8::splat(simd, RAMP_REACH.into());
            let mut depths = [deep; BRICKS_IN_ROW];
            for brick in 0..BRICKS_IN_ROW {
                depths[brick] = match bricks[brick] {
                    Overlap::Inside => deep,
                    Overlap::Outside => -deep,
                    Overlap::Surface => {
                        let first = self.target.cell_at(row, brick * BRICK.x as usize);
                        let depth = self.shape.depths(simd, first);
                        // A centre that is outside by less than rounding can tell is still outside.
                        depth.simd_lt(0.0).select(depth.min(JUST_OUTSIDE), depth)
                    }
                };
            }
            let left = depths[0].narrow(depths[1]);
            let right = depths[2].narrow(depths[3]);
            to_densities(left * 64.0 + 127.5, right * 64.0 + 127.5)
        };
        mask(simd, self.target.local.x_bits()).select(coverage, u8x32::splat(simd, 0))
    }
}
